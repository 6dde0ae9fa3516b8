use serde_json::{Value, json};

use super::rule;
use crate::support::make::{asks, call, calls, course, lines, result, run_of, says, user};

fn chat(middle: &[Value]) -> String {
    lines(&[&[user("Go.")], middle, &[says("Done.")]].concat())
}

fn answer(id: &str) -> Value {
    result(id, "fine")
}

/// A course recording whose last two requests leave out the messages in `range`.
fn compacted(range: std::ops::Range<usize>) -> String {
    let mut records = course(&run_of(&["a", "b", "c"]));
    for record in &mut records[3..] {
        let sent = record["request"]["messages"].as_array_mut().unwrap();
        sent.splice(range.clone(), [user("Summary so far.")]);
    }
    lines(&records)
}

#[test]
fn dangling_call() {
    rule(
        "dangling-call",
        &[
            ("in-a-batch", chat(&[asks(&["a", "b"]), answer("a")])),
            ("at-the-end", lines(&[user("Go."), asks(&["a"])])),
            (
                "resent",
                lines(&course(&[user("Go."), asks(&["a"]), asks(&["b"]), answer("b"), says("")])),
            ),
            ("cut-by-compaction", compacted(2..3)),
        ],
        &[
            ("closing-tool", lines(&[user("Go."), calls(&[call("a", "finish", json!({}))])])),
            ("pair-compacted-whole", compacted(1..3)),
        ],
    );
}

#[test]
fn orphan_result() {
    rule(
        "orphan-result",
        &[("no-call", chat(&[answer("a")])), ("cut-by-compaction", compacted(1..2))],
        &[("all-history-compacted", compacted(0..3))],
    );
}

#[test]
fn result_before_call() {
    rule(
        "result-before-call",
        &[("swapped", chat(&[answer("a"), asks(&["a", "b"]), answer("b")]))],
        &[("id-reused", chat(&[asks(&["a"]), answer("a"), asks(&["a"]), answer("a")]))],
    );
}

#[test]
fn late_result() {
    let late = chat(&[asks(&["a"]), user("Wait."), answer("a")]);
    let camel = late.replace("tool_calls", "toolCalls").replace("tool_call_id", "toolCallId");
    rule(
        "late-result",
        &[
            ("after-user", late),
            ("after-assistant", chat(&[asks(&["a", "b"]), answer("b"), says("Hm."), answer("a")])),
            ("camel", camel),
        ],
        &[("user-after-result", chat(&[asks(&["a"]), answer("a"), user("Also this.")]))],
    );
}

#[test]
fn out_of_order_result() {
    rule(
        "out-of-order-result",
        &[(
            "rotated",
            chat(&[
                asks(&["a", "b", "c", "d"]),
                answer("a"),
                answer("d"),
                answer("c"),
                answer("b"),
            ]),
        )],
        &[("ids-unsorted", chat(&[asks(&["b", "a"]), answer("b"), answer("a")]))],
    );
}

#[test]
fn duplicate_result() {
    let twice =
        [user("Go."), asks(&["a"]), answer("a"), answer("a"), says("Hm."), user("?"), says("")];
    rule(
        "duplicate-result",
        &[("twice", lines(&twice)), ("resent", lines(&course(&twice)))],
        &[("same-turn-again", lines(&course(&run_of(&["a", "a", "a"]))))],
    );
}

#[test]
fn duplicate_call_id() {
    rule(
        "duplicate-call-id",
        &[("one-batch", chat(&[asks(&["a", "a"]), answer("a"), answer("a")]))],
        &[("answered-between", lines(&run_of(&["a", "a"])))],
    );
}

#[test]
fn reused_call_id() {
    let conversation = json!({"messages": run_of(&["a"])});
    rule(
        "reused-call-id",
        &[("next-turn", lines(&run_of(&["a", "a"])))],
        &[("next-conversation", lines(&[conversation.clone(), conversation]))],
    );
}

#[test]
fn missing_call_id() {
    let legacy = [
        json!({"role": "assistant", "function_call": {"name": "ls", "arguments": "{}"}}),
        json!({"role": "function", "name": "ls", "content": "fine"}),
    ];
    let no_id = json!({"role": "tool", "content": "fine"});
    rule(
        "missing-call-id",
        &[
            ("both-empty", chat(&[asks(&[""]), answer("")])),
            ("call", chat(&[asks(&["a"]), answer("a")]).replace("\"id\":\"a\",", "")),
            ("result", chat(&[asks(&["a", "b"]), answer("a"), no_id.clone()])),
            ("stray", chat(&[no_id])),
        ],
        &[("legacy-function", chat(&legacy))],
    );
}
