use serde_json::json;

use super::*;
use crate::support::make::{says, user};

fn uses(ids: &[&str]) -> Value {
    let block = |id| json!({"type": "tool_use", "id": id, "name": "ls", "input": {}});
    json!({"role": "assistant", "content": ids.iter().map(block).collect::<Vec<_>>()})
}

fn result(id: &str) -> Value {
    json!({"type": "tool_result", "tool_use_id": id, "content": "a.txt"})
}

fn gives(blocks: &[Value]) -> Value {
    json!({"role": "user", "content": blocks})
}

#[test]
fn cached_tokens_are_added_to_the_input() {
    assert_eq!(tokens(fixture("anthropic/exchange.json")), [330, 300, 40]);
}

#[test]
fn messages_of_one_role_in_a_row_are_one_turn() {
    let [a, b] = ["a", "b"].map(|id| gives(&[result(id)]));
    let messages = json!([user("Go."), uses(&["a"]), says("And:"), uses(&["b"]), a, b]);
    assert_eq!(flaws(messages), NONE);
}

#[test]
fn results_come_before_text() {
    let text = json!({"type": "text", "text": "Hurry."});
    let with = |blocks: &[Value]| json!([user("Go."), uses(&["a"]), gives(blocks)]);
    assert_eq!(flaws(with(&[result("a"), text.clone()])), NONE);
    assert_eq!(flaws(with(&[text, result("a")])), ["late-result:a"]);
}

#[test]
fn a_running_call_takes_more_results() {
    let with = |status: &str| {
        let mut block = result("a");
        block["status"] = status.into();
        block
    };
    let ends = |last| json!([user("Go."), uses(&["a"]), gives(&[with("running"), with(last)])]);
    assert_eq!(flaws(ends("failed")), NONE);
    for (last, outcome) in [("failed", "error"), ("completed", "ok"), ("running", "unanswered")] {
        assert_eq!(outcomes(ends(last)), outcome);
        assert_eq!(outcomes(convert(ends(last), "chat").says("still running").out), outcome);
    }
}

#[test]
fn a_server_tool_needs_no_offer_and_may_fail() {
    let mut log = parsed("anthropic/exchange.json");
    log["response"]["content"][0]["name"] = "bash_code_execution".into();
    log["response"]["content"][1]["content"] =
        json!({"type": "web_search_tool_result_error", "error_code": "too_many_requests"});
    assert_eq!(flaws(&log), NONE);
    assert_eq!(outcomes(&log), "ok error ok error");
    assert_eq!(flaws(convert(&log, "chat").out), NONE);
}

#[test]
fn each_fault_is_one_finding() {
    let faults = [
        ("/request/messages/1/content/1/input", json!("north"), "schema"),
        ("/request/messages/1/content/1/id", json!(null), "missing-call-id"),
        ("/request/messages/1/role", json!("Assistant"), "schema"),
        ("/request/messages/2/role", json!("tool"), "schema"),
        ("/request/messages/1/content/1/name", json!("sailing"), "unknown-tool:t1"),
        ("/request/messages/1/content/1/input/pier", json!(1), "arguments-schema:t1"),
    ];
    for (place, value, expected) in faults {
        let mut log = parsed("anthropic/exchange.json");
        *log.pointer_mut(place).unwrap() = value;
        assert_eq!(flaws(log), [expected], "{place}");
    }
}

#[test]
fn talk_without_calls_is_recognised_by_its_signs() {
    let messages = json!([user("Hi."), says("Hello.")]);
    assert_eq!(shown(json!({"system": "Be brief.", "messages": messages}))["format"], "anthropic");
    assert_eq!(shown(json!({"messages": messages}))["format"], "chat");
    assert_eq!(shown(&parsed("anthropic/exchange.json")["response"])["format"], "anthropic");
}
