//! What stands around and among messages: data sets, logs, other formats and junk.

use serde_json::json;

use super::*;
use crate::support::make::{asks, course, lines, result, run_of, says, user};

fn conversations(content: impl ToString) -> usize {
    shown(content)["conversations"].as_array().unwrap().len()
}

fn uses(id: &str) -> Value {
    json!({"role": "assistant", "content": [{"type": "tool_use", "id": id, "name": "ls", "input": {}}]})
}

#[test]
fn each_row_of_a_wrapped_data_set_is_a_conversation() {
    let (sound, flawed) = (run_of(&["a", "b"]), vec![user("Go."), asks(&["c"]), says("Done.")]);
    let sets = [
        json!({"data": [{"messages": sound}, {"messages": flawed}]}),
        json!({"set": {"rows": [sound, flawed]}}),
        json!({"splits": [{"rows": [{"run": {"log": sound}}, {"run": {"log": flawed}}]}]}),
    ];
    for set in sets {
        assert_eq!(flaws(&set), ["dangling-call:c"], "{set}");
        assert_eq!(records(&run(&set, "convert", "--to camel --strict").exits(0).out).len(), 2);
    }
    let shared = json!({"tools": [{"type": "function"}], "data": [[user("A.")], [user("B.")]]});
    assert_eq!(flaws(shared), ["schema"]);
}

#[test]
fn unread_neighbours_in_an_array_are_a_loss() {
    let log = json!({"events": [{"at": 1}, {"messages": run_of(&["a"])}]});
    assert_eq!(flaws(&log), NONE);
    run(&log, "convert", "--to camel --strict").exits(1).says("the other items of an array");
}

#[test]
fn another_format_among_the_lines_or_messages_is_named() {
    let chat = json!({"messages": run_of(&["a"])});
    let anthropic = json!({"messages": [user("Go."), uses("b")]});
    let inside = json!([user("Go."), asks(&["a"]), result("a", "x"), uses("b"), result("b", "x")]);
    let among = |first: &Value, second: &Value| lines(&[first.clone(), second.clone()]);
    for (text, named) in [
        (among(&chat, &anthropic), "format `anthropic`"),
        (
            among(
                &json!([uses("b"), {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "b"}]}]),
                &chat,
            ),
            "format `chat`",
        ),
        (inside.to_string(), "result of `anthropic`"),
    ] {
        assert_eq!(flaws(&text), ["unknown-format"], "{text}");
        run(&text, "check", "").says(named);
    }
}

#[test]
fn wrapped_course_records_are_refused_by_name() {
    let all = course(&run_of(&["a", "b"]));
    let enveloped: Vec<_> = all.iter().map(|record| json!({"record": record})).collect();
    let apart = json!({"header": all[0], "exchanges": all[1..]});
    for text in [json!({"records": all}).to_string(), apart.to_string(), lines(&enveloped)] {
        assert_eq!(flaws(&text), ["unknown-format"]);
        Folder::with(&text).run("check .").exits(1).says("record of a course recording");
    }
}

#[test]
fn damage_at_the_start_hides_no_transcript_in_a_folder() {
    let text = json!(run_of(&["a"])).to_string();
    let wide: Vec<u8> = text.chars().flat_map(|c| u32::from(c).to_le_bytes()).collect();
    let folder = Folder::new();
    folder
        .write("comment.json", text.replacen('[', "[ // first run\n", 1))
        .write("headless.json", &text[9..])
        .write("prefixed.jsonl", format!("12:00 INFO {text}\n"))
        .write("wide.json", wide)
        .write("prose.txt", "Each message has a \"role\".");
    for format in ["course", "chat", "camel", "anthropic", "responses", "atif", "codex"] {
        folder.write(&format!("{format}.json"), folder.run(&format!("schema {format}")).out);
    }
    let summary = &folder.run("check . --format json").exits(1).json()["summary"];
    assert_eq!((&summary["files"], &summary["skipped"]), (&json!(4), &json!(8)));
}

#[test]
fn a_list_with_a_call_is_read_however_much_junk_it_has() {
    let junk = json!([user("Go."), asks(&["a"]), says("Done."), null, null, null, null]);
    let found = flaws(json!({"talk": [user("Hi."), says("Hi.")], "messages": junk}));
    assert_eq!(found, ["dangling-call:a", "schema", "schema", "schema", "schema"]);
}

#[test]
fn a_slip_in_a_message_is_one_finding() {
    let typos: [fn(&mut Value); 7] = [
        |run| run["messages"][1] = run["messages"][1].to_string().into(),
        |run| run["messages"][2] = Value::Null,
        |run| run["messages"][1]["tool_calls"] = "[]".into(),
        |run| run["messages"][1]["tool_calls"][0] = "ls".into(),
        |run| {
            run["messages"][1]["role"] = "user".into();
            run["messages"][1]["content"] = "Look.".into();
        },
        |run| run["messages"][1]["tool_calls"][0]["function"] = json!({"name": "ls", "args": "{}"}),
        |run| run["tools"] = r#"[{"name": "ls"}]"#.into(),
    ];
    for typo in typos {
        let mut run = json!({"messages": run_of(&["a", "b"])});
        typo(&mut run);
        assert_eq!(flaws(&run), ["schema"], "{run}");
    }
}

fn logged(sent: &[Value], reply: &Value) -> Value {
    let response = json!({"choices": [{"message": reply}], "usage": {"prompt_tokens": 5}});
    json!({"request": {"model": "m", "messages": sent}, "response": response})
}

#[test]
fn a_log_of_requests_is_a_conversation_a_run() {
    let (one, other) = (run_of(&["a", "b"]), run_of(&["c", "d"]));
    let turn = |end: usize| [&one, &other].map(|run| logged(&run[..end], &run[end]));
    let log = [turn(1), turn(3), turn(5)].concat();
    assert_eq!(flaws(lines(&log)), NONE);
    assert_eq!(conversations(lines(&log)), 2);
    assert_eq!(flaws(lines(&log[..5])), ["dangling-call:d"]);
    let atif =
        run(lines(&log), "convert", "--to atif --conversation 1").says("where each request began");
    assert_eq!(atif.json()["final_metrics"]["total_prompt_tokens"], 15);
}

#[test]
fn a_logged_request_keeps_its_time_under_any_usual_key() {
    for key in ["timestamp", "ts"] {
        let mut record = logged(&[user("Hello.")], &says("Hi."));
        record[key] = json!("2026-03-02T10:11:12Z");
        assert!(run(record, "show", "--request 1").exits(0).out.contains("10:11:12"), "{key}");
    }
}

#[test]
fn a_request_with_less_history_still_answers_the_reply_before() {
    let run = run_of(&["a"]);
    assert_eq!(flaws(lines(&[logged(&run[..1], &run[1]), logged(&run[1..3], &run[3])])), NONE);
    let call = json!({"type": "function_call", "call_id": "a", "name": "ls", "arguments": "{}"});
    let output = json!({"type": "function_call_output", "call_id": "a", "output": "x"});
    let stored = [
        json!({"request": {"input": [user("Go.")]}, "response": {"output": [call]}}),
        json!({"request": {"previous_response_id": "r1", "input": [output]}}),
    ];
    assert_eq!(flaws(lines(&stored)), NONE);
}

#[test]
fn a_record_around_each_message_is_opened() {
    let messages = [user("Go."), asks(&["a", "b"]), result("a", "x"), says("Done.")];
    let mut log: Vec<_> =
        messages.iter().map(|message| json!({"at": 1, "said": message})).collect();
    log.push(json!({"event": "end"}));
    for text in [lines(&log), json!(log).to_string()] {
        assert_eq!(flaws(&text), ["dangling-call:b"]);
        convert(&text, "camel").says("around each message");
        let folder = Folder::with(&text);
        folder.run("check input.json --fix --unsafe-fixes");
        assert_eq!(folder.read("input.json"), text);
    }
}

#[test]
fn the_format_of_most_calls_reads_a_file() {
    let block = json!({"type": "tool_use", "id": "x", "name": "ls", "input": {}});
    let odd_one = json!([user("Go."), {"role": "assistant", "content": [block]}]);
    let rows = [odd_one, json!(run_of(&["a"])), json!(run_of(&["b"]))];
    assert_eq!(shown(lines(&rows))["format"], "chat");
    assert_eq!(flaws(lines(&rows)), ["unknown-format"]);
}

#[test]
fn a_weak_match_is_not_reported_as_a_broken_chat() {
    let turn = |role| json!({"role": role, "content": {"words": "Hello."}});
    let other = json!({"contents": [turn("user"), turn("assistant"), turn("user")]});
    assert_eq!(findings(&other), ["unrecognised transcript format"]);
    Folder::with(other.to_string()).run("check .").exits(1);
    assert!(run(&other, "check", "--from chat").exits(1).out.contains("[schema]"));
    assert_eq!(flaws(json!([user("Hello."), turn("model")]))[0], "schema");
}
