use serde_json::json;

use super::*;
use crate::support::make::{lines, user};

fn output(id: &str) -> Value {
    json!({"type": "function_call_output", "call_id": id, "output": "6"})
}

#[test]
fn usage_and_time_come_from_the_response() {
    assert_eq!(tokens(fixture("responses/exchange.json")), [330, 300, 40]);
    convert(fixture("responses/exchange.json"), "atif").says("2026-03-02T10:00:00Z");
}

#[test]
fn the_items_of_one_turn_are_one_message() {
    let chat = convert(fixture("responses/exchange.json"), "chat").json();
    assert_eq!(chat["messages"][2]["reasoning_content"], "Look at both fares first.");
    assert_eq!(chat["messages"][2]["tool_calls"].as_array().unwrap().len(), 2);
}

#[test]
fn outputs_pair_by_call_id_and_not_by_id() {
    let mut log = parsed("responses/exchange.json");
    log["request"]["input"][4] = output("fc_1");
    assert_eq!(flaws(log), ["dangling-call:c1", "orphan-result:fc_1"]);
}

#[test]
fn a_stored_response_may_hold_the_call() {
    let mut request = json!({"input": [output("c1")]});
    assert_eq!(flaws(&request), ["orphan-result:c1"]);
    request["previous_response_id"] = "resp_1".into();
    assert_eq!(flaws(&request), NONE);
}

#[test]
fn the_input_may_be_a_string() {
    let request = json!({"model": "m", "instructions": "Be brief.", "input": "Hi."});
    assert_eq!(prompts(&request), "Hi.");
    let log =
        json!({"request": request, "response": parsed("responses/exchange.json")["response"]});
    assert_eq!(prompts(&log), "Hi.");
    assert_eq!(column(&shown(log), "tasks", "ending"), "answered");
}

#[test]
fn items_may_be_one_a_line() {
    let log = lines(parsed("responses/exchange.json")["request"]["input"].as_array().unwrap());
    assert_eq!(outcomes(log), "ok ok ok error");
}

#[test]
fn a_search_adds_to_the_tools_on_offer() {
    let found = json!({"type": "function", "name": "fare"});
    let request = json!({"tools": [{"type": "tool_search"}], "input": [
        user("Go."),
        {"type": "tool_search_call", "call_id": null, "arguments": {}},
        {"type": "tool_search_output", "call_id": null, "tools": [found]},
        {"type": "function_call", "call_id": "c1", "name": "fare", "arguments": "{}"},
        output("c1"),
        {"type": "hologram"},
    ]});
    assert_eq!(
        findings(&request),
        ["1 record of a type that turnlint does not know: `hologram` (1)"]
    );
    assert_eq!(outcomes(request), "ok ok");
}
