use serde_json::json;

use super::*;
use crate::support::make::lines;

fn event(payload: Value) -> Value {
    json!({"type": "event_msg", "payload": payload})
}

fn typed(text: &str) -> Value {
    event(json!({"type": "user_message", "message": text}))
}

fn item(role: &str, text: &str) -> Value {
    let content = json!([{"type": "input_text", "text": text}]);
    json!({"type": "response_item", "payload": {"type": "message", "role": role, "content": content}})
}

fn and_then(more: &[Value]) -> String {
    fixture("codex/rollout.jsonl") + &lines(more)
}

#[test]
fn usage_is_the_last_total() {
    assert_eq!(tokens(fixture("codex/rollout.jsonl")), [400, 200, 45]);
}

#[test]
fn text_that_is_stored_twice_is_read_once() {
    let chat = convert(fixture("codex/rollout.jsonl"), "chat").out;
    for text in ["Halve the child fare.", "Plan, then patch.", "The fare is halved"] {
        assert_eq!(chat.matches(text).count(), 1, "{text}");
    }
    let differing = and_then(&[typed("Again."), item("user", "Again. [cited]")]);
    assert_eq!(prompts(differing), "Halve the child fare. Again. [cited]");
}

#[test]
fn an_event_stands_in_for_a_missing_item() {
    let reply = event(json!({"type": "agent_message", "message": "Done twice."}));
    let shown = shown(and_then(&[typed("Halve the child fare."), reply]));
    assert_eq!(shown["conversations"][0]["tasks"][1]["prompt"], "Halve the child fare.");
    assert_eq!(shown["conversations"][0]["tasks"][1]["answer"], "Done twice.");
}

#[test]
fn markup_is_injected_unless_it_was_typed() {
    let added = and_then(&[item("user", "<new_context>x</new_context>")]);
    assert_eq!(prompts(added), "Halve the child fare.");
    let pasted = and_then(&[item("user", "<p>x</p>"), typed("<p>x</p>")]);
    assert_eq!(prompts(pasted), "Halve the child fare. <p>x</p>");
}

#[test]
fn a_compaction_repeats_nothing() {
    let history = [item("user", "Halve the child fare.")["payload"].take()];
    let payload = json!({"message": "It is halved.", "replacement_history": history});
    let log = and_then(&[json!({"type": "compacted", "payload": payload})]);
    assert_eq!(prompts(&log), "Halve the child fare.");
    run(log, "show", "").says("saw a summary").says("It is halved.");
}

#[test]
fn turns_that_were_rolled_back_are_left_out() {
    let back = event(json!({"type": "thread_rolled_back", "num_turns": 1}));
    let log = and_then(&[typed("Undo it."), item("assistant", "Undone."), back, typed("Ship it.")]);
    assert_eq!(prompts(&log), "Halve the child fare. Ship it.");
    run(&log, "show", "").says("1 turn that the user rolled back");
    convert(&log, "chat").says("left out: turns that were rolled back");
}

#[test]
fn events_tell_of_failure_and_refusal() {
    let log = and_then(&[
        event(json!({"type": "mcp_tool_call_end", "call_id": "c1", "result": {"Err": "gone"}})),
        event(json!({"type": "patch_apply_end", "call_id": "c3", "status": "declined"})),
    ]);
    assert_eq!(outcomes(log), "error error denied ok");
}

#[test]
fn the_oldest_rollouts_have_bare_items() {
    let header = json!({"id": "s1", "timestamp": "2026-03-02T10:00:00Z", "instructions": null});
    let items = records(&fixture("codex/rollout.jsonl"))
        .into_iter()
        .filter(|r| r["type"] == "response_item");
    let start = [header, json!({"record_type": "state"})];
    let log = lines(&start) + &lines(&items.map(|mut r| r["payload"].take()).collect::<Vec<_>>());
    assert_eq!(shown(&log)["format"], "codex");
    assert_eq!(outcomes(&log), "ok error ok ok");
    assert_eq!(findings(&log), NONE);
}
