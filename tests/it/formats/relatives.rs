//! AG-UI, Mistral and the Vercel AI SDK, and the variety of chat.

use serde_json::json;

use super::*;
use crate::support::make::{asks, lines, result, says, user};

fn roles(name: &str) -> String {
    let chat = convert(fixture(name), "chat").json();
    let roles = chat["messages"].as_array().unwrap().iter().map(|m| m["role"].as_str().unwrap());
    roles.collect::<Vec<_>>().join(" ")
}

#[test]
fn parts_become_calls_and_results() {
    assert_eq!(roles("camel/vercel.json"), "user assistant tool tool tool assistant");
    assert_eq!(
        roles("camel/vercel-ui.json"),
        "user assistant tool assistant tool assistant tool assistant"
    );
    assert_eq!(roles("camel/ag-ui.json"), "user assistant tool assistant");
}

#[test]
fn a_ui_part_without_output_is_a_dangling_call() {
    let pending = fixture("camel/vercel-ui.json").replace("output-available", "input-available");
    assert_eq!(flaws(pending), ["dangling-call:c2"]);
}

#[test]
fn a_text_part_needs_its_text() {
    assert_eq!(flaws(json!([{"role": "user", "parts": [{"type": "text"}]}])), ["schema"]);
}

#[test]
fn older_and_other_spellings_of_parts_are_read() {
    let invocation =
        json!({"state": "result", "toolCallId": "c1", "toolName": "ls", "args": {}, "result": "a"});
    let spellings = [
        json!([{"role": "assistant", "content": "Done.", "toolInvocations": [invocation]}]),
        json!([{"role": "assistant", "parts": [{"type": "tool-invocation", "toolInvocation": invocation}]}]),
        json!([
            {"role": "assistant", "parts": [{"type": "tool_call", "id": "c1", "name": "ls"}]},
            {"role": "tool", "parts": [{"type": "tool_call_response", "id": "c1", "response": "a"}]},
        ]),
    ];
    for messages in spellings {
        assert_eq!(outcomes(&messages), "ok", "{messages}");
        assert_eq!(flaws(&messages), NONE, "{messages}");
    }
}

#[test]
fn a_stream_of_events_is_its_last_snapshot() {
    let messages = parsed("camel/ag-ui.json")["messages"].take();
    let snapshot =
        |end| json!({"type": "MESSAGES_SNAPSHOT", "messages": messages.as_array().unwrap()[..end]});
    let log = lines(&[json!({"type": "RUN_STARTED"}), snapshot(3), snapshot(6)]);
    assert_eq!(flaws(&log), NONE);
    assert_eq!(outcomes(&log), "error");
}

#[test]
fn mistral_becomes_what_chat_takes() {
    let chat = convert(fixture("camel/mistral.json"), "chat").says("a message's `prefix`").json();
    let function = json!({"name": "sailings", "arguments": r#"{"pier": "north"}"#});
    let expected = json!({
        "role": "assistant", "content": null, "reasoning_content": "The sign says North Pier.",
        "tool_calls": [{"id": "a1B2c3D4e", "type": "function", "function": function}],
    });
    assert_eq!(chat["messages"][1], expected);
    assert_eq!(
        flaws(fixture("camel/mistral.json").replace("a1B2c3D4e", "null")),
        ["missing-call-id"]
    );
}

#[test]
fn legacy_calls_get_ids_where_they_are_needed() {
    let camel =
        convert(fixture("chat/legacy-functions.json"), "camel").says("was given one").json();
    assert_eq!(camel[1]["toolCalls"][0]["id"], "call_1");
    let expected =
        json!({"role": "tool", "toolCallId": "call_1", "toolName": "sailings", "content": "21:10"});
    assert_eq!(camel[2], expected);
}

#[test]
fn producers_add_their_own_failure_flags() {
    for (key, flag) in
        [("is_error", json!(true)), ("status", json!("error")), ("error", json!("No."))]
    {
        let mut failed = result("c1", "Nothing.");
        failed[key] = flag;
        let messages = json!([user("Go."), asks(&["c1"]), failed]);
        assert_eq!(outcomes(&messages), "error", "{key}");
        assert_eq!(outcomes(convert(&messages, "camel").out), "error", "{key}");
    }
}

#[test]
fn reasoning_is_read_once_under_any_of_its_names() {
    let pieces = json!([{"type": "reasoning.text", "text": "Hmm."}]);
    let spellings = [
        json!({"reasoning": "Hmm.", "reasoning_details": pieces}),
        json!({"reasoning_details": pieces}),
        json!({"thinking": "Hmm."}),
    ];
    for mut reply in spellings {
        reply.as_object_mut().unwrap().extend(says("Hello.").as_object().unwrap().clone());
        let atif = convert(json!([user("Hi."), reply]), "atif").json();
        assert_eq!(atif["steps"][1]["reasoning_content"], "Hmm.");
    }
}
