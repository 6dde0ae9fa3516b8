//! Calls, results and reasoning that a run wrote as text.

use serde_json::json;

use super::*;
use crate::support::make::{course, lines, result, run_of, says, user};

const TAGGED: &str =
    "<tool_call>\n{\"name\": \"ls\", \"arguments\": {\"all\": true}}\n</tool_call>";
const FENCED: &str = "Try this:\n```bash\nls\n```";

fn system(text: &str) -> Value {
    json!({"role": "system", "content": text})
}

#[test]
fn each_markup_gives_the_same_call() {
    for markup in [
        TAGGED,
        "<tool_call>{'name': 'ls', 'arguments': {'all': True}}",
        "<tool_call>\n```json\n{\"tool\": \"ls\", \"input\": {\"all\": true}}\n```\n</tool_call>",
        "<tool_call>\n<function=ls>\n<parameter=all>\ntrue\n</parameter>\n</function>\n</tool_call>",
        "<function=ls>\n<parameter=all>true</parameter>\n</function>",
        "<tool_call>ls\n<arg_key>all</arg_key>\n<arg_value>true</arg_value>\n</tool_call>",
    ] {
        let reply = says(&format!("<think>Hm.</think>\nLooking.\n{markup}"));
        let run = json!([
            system(
                r#"<tools>{"name": "ls", "parameters": {"properties": {"all": {"type": "boolean"}}}}</tools>"#
            ),
            user("Go."),
            reply,
            user("<tool_response>\na.txt\n</tool_response>"),
            says("Done.")
        ]);
        let step = &shown(&run)["conversations"][0]["steps"][0];
        assert_eq!(
            json!([step["tool"], step["arguments"], step["result"]]),
            json!(["ls", {"all": true}, "a.txt"]),
            "{markup}"
        );
        assert_eq!((prompts(&run), findings(&run)), ("Go.".into(), vec![]));
        let written =
            convert(&run, "atif").says("a call in the text of a reply is now a tool call").json();
        assert_eq!(
            [&written["steps"][2]["reasoning_content"], &written["steps"][2]["message"]],
            ["Hm.", "Looking."]
        );
    }
}

/// The first step of a run whose one reply is followed by `answer`.
fn first_step(reply: &str, answer: &str) -> Value {
    let run = json!([user("Go."), says(reply), user(answer), says("Done.")]);
    shown(run)["conversations"][0]["steps"][0].take()
}

#[test]
fn an_element_is_text_unless_its_tool_says_otherwise() {
    let reply = "<function=write>\n<parameter=content>\n1.10\n</parameter>\n<parameter=path>v";
    assert_eq!(
        first_step(reply, "Result: ok")["arguments"],
        json!({"content": "1.10", "path": "v"})
    );
}

#[test]
fn tags_inside_a_call_or_a_result_are_text() {
    let quoted = "Write ``` and <tool_call>x</tool_call>.";
    let call = json!({"name": "write", "arguments": {"text": quoted}});
    let printed = "a <tool_response>b</tool_response> c";
    let step = first_step(
        &format!("A ``` starts a fence. <tool_call>{call}</tool_call>"),
        &format!("<tool_response>{printed}</tool_response>"),
    );
    assert_eq!([&step["arguments"]["text"], &step["result"]], [quoted, printed]);
}

#[test]
fn a_result_is_known_by_its_label_and_keeps_its_own_keys() {
    for label in ["Observation:", "Tool result:", "Output of ls:", "FUNCTION RESPONSE:"] {
        assert_eq!(first_step(&format!("So: {TAGGED}"), &format!("{label} a"))["outcome"], "ok");
    }
    let file = r#"{"name": "a.txt", "content": "Hi.", "size": 3}"#;
    assert_eq!(
        first_step(TAGGED, &format!("<tool_response>{file}</tool_response>"))["result"],
        file
    );
}

#[test]
fn an_answered_tag_that_cannot_be_read_is_reported() {
    let run =
        json!([user("Go."), says("<tool_call>ls, please</tool_call>"), user("Result: a.txt")]);
    assert_eq!(flaws(run), ["invalid-arguments"]);
}

#[test]
fn a_password_in_an_element_is_found_and_redacted() {
    let password = crate::support::private::password();
    for element in [
        format!("<function=login>\n<parameter=password>\n{password}\n</parameter>\n</function>"),
        format!("<function=login><parameter=password>{password}</parameter></function>"),
        format!("login\n<arg_key>password</arg_key>\n<arg_value>{password}</arg_value>"),
    ] {
        let reply = says(&format!("<tool_call>{element}</tool_call>"));
        let text = json!([user("Go."), reply, user("Result: ok")]);
        assert_eq!(flaws(&text), ["secret"], "{element}");
        assert!(!run(&text, "redact", "").exits(0).out.contains(&password));
    }
}

#[test]
fn one_turn_may_answer_several_calls() {
    let answers =
        user("<tool_response>one</tool_response>\n<tool_response>Error: two</tool_response>");
    let messages = [user("Go."), says(&TAGGED.repeat(2)), answers, says("Done.")];
    for text in [json!(messages).to_string(), lines(&course(&messages))] {
        assert_eq!((results(&text), outcomes(&text)), ("one Error: two".into(), "ok error".into()));
        assert_eq!(outcomes(convert(&text, "anthropic").out), "ok error");
        assert_eq!(flaws(&text), NONE);
    }
    assert_eq!(results(json!([user("Go."), says(TAGGED), result("any", "a.txt")])), "a.txt");
}

#[test]
fn a_tagged_call_is_checked_like_any_other() {
    let tools = system(r#"Reply in <tool_call> tags. <tools>[{"name": "pwd"}]</tools>"#);
    assert_eq!(
        flaws(json!([tools, user("Go."), says(&format!("So:\n{TAGGED}"))])),
        ["dangling-call", "unknown-tool"]
    );
    let broken = says(r#"<tool_call>{"name": "ls", "arguments": {"a": }</tool_call>"#);
    assert_eq!(
        flaws(json!([user("Go."), broken, user("<tool_response>No.</tool_response>")])),
        ["invalid-arguments"]
    );
}

#[test]
fn markup_stays_prose_unless_the_run_shows_the_protocol() {
    let mut with_calls = run_of(&["a"]);
    with_calls.extend([says(TAGGED), user("<returncode>0</returncode>")]);
    assert_eq!(outcomes(json!(with_calls)), "ok");
    for messages in [
        json!([
            user("How is a call written?"),
            says(&format!("Like this:\n{TAGGED}")),
            user("Thanks.")
        ]),
        json!([system("Use <tool_call>."), user("How?"), says(&format!("```\n{TAGGED}\n```"))]),
        json!([system("Explain <tool_call>."), user("How?"), says(&format!("{TAGGED} is one."))]),
        json!([
            user("How do I list files?"),
            says(FENCED),
            user("Output: a.txt. And hidden ones?"),
            says(FENCED)
        ]),
        json!([
            system(&format!("Format commands so. {FENCED}")),
            user("List."),
            says(FENCED),
            user("And?"),
            says(FENCED)
        ]),
    ] {
        assert_eq!(
            (outcomes(&messages), findings(&messages)),
            (String::new(), vec![]),
            "{messages}"
        );
    }
}

#[test]
fn a_fenced_command_is_a_step_and_a_closing_block_is_not() {
    let run = json!([
        user("Go."),
        says(FENCED),
        user("<returncode>2</returncode>\n<output>\nno\n</output>"),
        says(FENCED)
    ]);
    assert_eq!(
        (outcomes(&run), column(&shown(&run), "tasks", "answer")),
        ("error".into(), FENCED.into())
    );
    let action = "```bash-action\nls\n```";
    let unmarked = json!([system(action), user("Go."), says(action), user("a.txt"), says("Done.")]);
    assert_eq!((results(&unmarked), prompts(&unmarked)), ("a.txt".into(), "Go.".into()));
}

#[test]
fn mini_swe_agents_errors_and_its_exit_are_understood() {
    let run = json!({"messages": [
        system(FENCED), user("Go."), says(&FENCED.repeat(2)), user("Please always provide EXACTLY ONE action in triple backticks."),
        says(FENCED), user("The last command <command>ls</command> timed out."),
        says("Done.\n```bash\necho COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT\n```"),
        {"role": "exit", "content": "", "extra": {"exit_status": "Submitted"}},
    ]});
    assert_eq!(
        (outcomes(&run), prompts(&run), findings(&run)),
        ("error unanswered".into(), "Go.".into(), vec![])
    );
    assert_eq!(column(&shown(&run), "tasks", "ending"), "answered");
}

#[test]
fn the_other_dialect_keeps_the_text() {
    assert_eq!(convert(fixture("chat/cart.json"), "camel").json(), parsed("chat/cart.json"));
    let cut = run(fixture("chat/cart.json"), "convert", "--steps 2-3").exits(0).out;
    assert_eq!((outcomes(&cut), flaws(&cut)), ("ok ok".into(), vec![]));
}
