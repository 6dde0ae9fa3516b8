//! What each writer must change for its consumers, and that it says so.

use serde_json::json;

use super::*;
use crate::support::make::{asks, call, calls, result, run_of, says, user};
use crate::support::sample;

#[test]
fn anthropic_gets_valid_unique_ids() {
    let done = convert(json!(run_of(&["ls:0", "ls_0_1", "a", "a"])), "anthropic");
    let request = done.says("does not allow was replaced").says("used before was replaced").json();
    let id = |turn: usize, key| request["messages"][turn]["content"][0][key].as_str().unwrap();
    let expected = ["ls_0_2", "ls_0_1", "a", "a_3"];
    assert_eq!([1, 3, 5, 7].map(|turn| id(turn, "id")), expected);
    assert_eq!([2, 4, 6, 8].map(|turn| id(turn, "tool_use_id")), expected);
}

#[test]
fn responses_gets_short_ids() {
    let done = convert(json!(run_of(&[&"x".repeat(80)])), "responses");
    assert!(done.json()["input"][1]["call_id"].as_str().unwrap().len() <= 64);
    assert_eq!(flaws(done.out), NONE);
}

#[test]
fn a_renamed_tool_is_renamed_in_the_choice_and_a_call_gets_a_name() {
    let tool = json!({"type": "function", "function": {"name": "fs.read"}});
    let unnamed = calls(&[call("c1", "", json!({}))]);
    let request = json!({"messages": [user("Go."), unnamed, result("c1", "a")], "tools": [tool], "tool_choice": tool});
    let written = run(request, "convert", "--normalize").exits(0).json();
    assert_eq!(written["tool_choice"]["function"]["name"], "fs__read");
    assert_eq!(written["messages"][1]["tool_calls"][0]["function"]["name"], "unnamed");
}

#[test]
fn anthropic_gets_a_batch_of_results_in_one_message() {
    let request = convert(fixture("camel/vercel.json"), "anthropic").json();
    let expected = json!([
        {"type": "tool_result", "tool_use_id": "c1", "content": r#"{"last": "21:10"}"#},
        {"type": "tool_result", "tool_use_id": "c2", "content": "There is no such pier.", "is_error": true},
        {"type": "tool_result", "tool_use_id": "c3", "content": "[Tool call denied] Not today.", "is_error": true},
    ]);
    assert_eq!(request["messages"][2], json!({"role": "user", "content": expected}));
}

#[test]
fn a_failure_mark_turns_back_into_the_flag() {
    let chat =
        convert(fixture("anthropic/exchange.json"), "chat").says("now starts with `[Tool error]`");
    assert_eq!(chat.json()["messages"][4]["content"], "[Tool error] There is no such pier.");
    let back = convert(chat.out, "anthropic").json();
    let original = &parsed("anthropic/exchange.json")["request"]["messages"][2]["content"][1];
    assert_eq!(&back["messages"][2]["content"][1], original);
}

#[test]
fn a_late_result_moves_only_where_it_was_no_flaw() {
    let late = json!([user("Go."), asks(&["c1"]), user("Well?"), result("c1", "a"), says("Done.")]);
    assert_eq!(flaws(convert(&late, "anthropic").out), ["late-result:c1"]);
    let allowed = convert(&late, "camel").out;
    assert_eq!(flaws(convert(allowed, "anthropic").says("now follows it").out), NONE);
    assert_eq!(flaws(convert(&late, "atif").says("now follows it").out), NONE);
}

#[test]
fn other_flaws_stay() {
    let flawed = json!([
        user("Go."),
        asks(&["c1", "c2"]),
        result("c2", "a"),
        result("c2", "b"),
        result("c9", "c")
    ]);
    let expected = ["dangling-call:c1", "duplicate-result:c2", "orphan-result:c9"];
    for target in ["camel", "anthropic", "responses"] {
        assert_eq!(flaws(convert(&flawed, target).out), expected, "{target}");
    }
    assert_eq!(flaws(convert(&flawed, "atif").says("answers no call").out), expected[..2]);
}

#[test]
fn media_goes_where_the_target_has_room() {
    let lost = "left out: an image";
    let responses = convert(fixture("anthropic/exchange.json"), "responses");
    assert_eq!(responses.out.matches("data:image/png;base64,").count(), 2);
    assert!(!responses.err.contains(lost));
    assert_eq!(convert(responses.out, "anthropic").out.matches("\"image/png\"").count(), 2);
    assert_eq!(
        convert(fixture("anthropic/exchange.json"), "chat").says(lost).out.matches("data:").count(),
        1
    );
    assert!(!convert(fixture("anthropic/exchange.json"), "atif").says(lost).out.contains("data:"));
    convert(fixture("responses/exchange.json"), "atif").says("https://example.com/fares.png");
}

#[test]
fn signed_reasoning_goes_only_to_its_vendor() {
    let own =
        run(fixture("claude-code/session.jsonl"), "convert", "--to anthropic --conversation 1");
    assert_eq!(own.json()["messages"][1]["content"][0]["signature"], "c2lnbmVk");
    assert!(!own.err.contains("reasoning"));
    let other =
        convert(fixture("anthropic/exchange.json"), "responses").says("left out: reasoning");
    assert!(!other.out.contains("c2lnbmVk"));
}

#[test]
fn settings_take_the_target_s_names() {
    let request = convert(fixture("anthropic/exchange.json"), "chat").json();
    assert_eq!(
        (&request["max_completion_tokens"], &request["stop"]),
        (&json!(512), &json!(["END"]))
    );
    let done =
        convert(fixture("responses/exchange.json"), "anthropic").says("the setting `temperature`");
    assert_eq!(done.json()["max_tokens"], 512);
}

#[test]
fn required_fields_come_from_meta_or_are_listed() {
    let messages = json!(run_of(&["c1"]));
    let given = [
        ("anthropic", "--meta model=m --meta max_tokens=9", "/max_tokens", json!(9)),
        ("atif", "--meta agent=demo --meta agent_version=2", "/agent/name", json!("demo")),
    ];
    for (target, meta, place, expected) in given {
        let options = format!("--to {target} --strict");
        run(&messages, "convert", &options).exits(1).says("give it with --meta");
        let done = run(&messages, "convert", &format!("{options} {meta}")).exits(0);
        assert_eq!(done.json().pointer(place), Some(&expected));
    }
    run(&messages, "convert", "--to anthropic --meta max_tokens=many")
        .exits(2)
        .says("whole number");
    run(&messages, "convert", "--to responses --meta agent=demo").says("left out: --meta `agent`");
}

#[test]
fn atif_holds_subagents_and_the_agent_s_name() {
    let done = convert(fixture("claude-code/session.jsonl"), "atif");
    assert_eq!(done.json()["agent"]["name"], "Claude Code");
    assert_eq!(shown(done.out)["conversations"][1]["started_by"], "t2");
}

#[test]
fn a_course_request_can_be_written_for_any_provider() {
    let done = run(sample("fix-slug.jsonl"), "convert", "--to anthropic --request 2").exits(0);
    assert_eq!(shown(&done.out)["format"], "anthropic");
    assert_eq!(flaws(&done.out), NONE);
}

#[test]
fn logs_can_only_be_read() {
    run(fixture("codex/rollout.jsonl"), "convert", "--to claude-code").exits(2);
}
