//! Assembly on the streams that servers really send, and against the streams that replay writes.

use proptest::prelude::*;
use serde_json::{Value, json};

use super::{APIS, Reply, stream};
use crate::input::json::{Node, write};
use crate::input::sse;
use crate::model::{Arguments, Call, Message, Part, Role, Text};

/// The response of `events`, and whether it is whole.
fn assembled(events: &[Value]) -> (Value, bool) {
    let text: String = events.iter().map(|event| format!("data: {event}\n\n")).collect();
    let stream = stream::assemble(&sse::events(&text), &mut Vec::new()).unwrap();
    (stream.response.to_serde(), stream.is_whole)
}

fn chunk(delta: Value) -> Value {
    json!({"id": "r", "choices": [{"index": 0, "delta": delta, "finish_reason": null}]})
}

fn chat_calls(fragments: &[Value]) -> Value {
    let chunks: Vec<_> = fragments.iter().map(|it| chunk(json!({"tool_calls": [it]}))).collect();
    assembled(&chunks).0["choices"][0]["message"]["tool_calls"].clone()
}

fn fragment(index: Value, id: Value, name: Value, arguments: &str) -> Value {
    json!({"index": index, "id": id, "function": {"name": name, "arguments": arguments}})
}

#[test]
fn chat_calls_merge_by_index_or_else_by_id() {
    let call =
        |id, arguments| json!({"id": id, "function": {"name": "ls", "arguments": arguments}});
    let both = json!([call("a", "{1}"), call("b", "{2}")]);
    let opening = |index: Value, id: &str| fragment(index, id.into(), "ls".into(), "{");
    let rest = |index: Value, text| fragment(index, Value::Null, Value::Null, text);
    let (zero, one) = (json!(0), json!(7));
    let interleaved =
        [opening(zero.clone(), "a"), opening(one.clone(), "b"), rest(one, "2}"), rest(zero, "1}")];
    assert_eq!(chat_calls(&interleaved), both);
    for same in [json!(0), Value::Null] {
        let at = || same.clone();
        let repeated = fragment(at(), "a".into(), "ls".into(), "1}");
        let blank = fragment(at(), "".into(), "".into(), "2}");
        assert_eq!(chat_calls(&[opening(at(), "a"), repeated, opening(at(), "b"), blank]), both);
    }
}

#[test]
fn chat_keeps_reasoning_the_finish_reason_and_late_usage() {
    let mut last = chunk(json!({"content": "b"}));
    last["choices"][0]["finish_reason"] = "stop".into();
    let filter = json!({"id": "", "object": "", "choices": []});
    let usage = json!({"choices": [], "usage": {"completion_tokens": 2}});
    let first = chunk(json!({"role": "assistant", "content": "a", "reasoning_content": "x"}));
    let more = chunk(json!({"role": "assistant", "content": null, "reasoning_content": "y"}));
    let (response, is_whole) = assembled(&[filter, first.clone(), more, last.clone(), usage]);
    let message = json!({"role": "assistant", "content": "ab", "reasoning_content": "xy"});
    let choices = json!([{"index": 0, "message": message, "finish_reason": "stop"}]);
    let usage = json!({"completion_tokens": 2});
    let wanted =
        json!({"id": "r", "object": "chat.completion", "choices": choices, "usage": usage});
    assert_eq!((response, is_whole), (wanted, true));
    assert!(!assembled(std::slice::from_ref(&first)).1);
    assert!(!assembled(&[first, last, json!({"error": {"message": "overloaded"}})]).1);
}

#[test]
fn anthropic_usage_is_cumulative_and_a_signature_is_replaced() {
    let start = |index: u8, block| json!({"type": "content_block_start", "index": index, "content_block": block});
    let delta =
        |index: u8, delta| json!({"type": "content_block_delta", "index": index, "delta": delta});
    let call = json!({"type": "tool_use", "id": "t", "name": "ls", "input": {}});
    let events = [
        json!({"type": "message_start", "message": {"usage": {"input_tokens": 5, "output_tokens": 1}}}),
        start(0, json!({"type": "thinking", "thinking": "", "signature": "old"})),
        delta(0, json!({"type": "thinking_delta", "thinking": "Hm."})),
        delta(0, json!({"type": "signature_delta", "signature": "new"})),
        start(1, json!({"type": "text", "text": "", "citations": null})),
        delta(1, json!({"type": "citations_delta", "citation": {"n": 1}})),
        json!({"type": "ping"}),
        start(2, call.clone()),
        delta(2, json!({"type": "input_json_delta", "partial_json": ""})),
        json!({"type": "message_delta", "delta": {"stop_reason": "tool_use"}, "usage": {"input_tokens": null, "output_tokens": 9}}),
        json!({"type": "message_stop"}),
    ];
    let (response, is_whole) = assembled(&events);
    let thinking = json!({"type": "thinking", "thinking": "Hm.", "signature": "new"});
    let text = json!({"type": "text", "text": "", "citations": [{"n": 1}]});
    assert_eq!(response["content"], json!([thinking, text, call]));
    assert_eq!(response["usage"], json!({"input_tokens": 5, "output_tokens": 9}));
    assert!(is_whole && response["stop_reason"] == "tool_use" && !assembled(&events[..10]).1);
}

#[test]
fn responses_items_stand_in_for_an_empty_output() {
    let call = |arguments| json!({"type": "function_call", "call_id": "c", "arguments": arguments});
    let item = |kind, at: u8, item| json!({"type": format!("response.output_item.{kind}"), "output_index": at, "item": item});
    let delta = |at: u8| json!({"type": "response.function_call_arguments.delta", "output_index": at, "delta": "{"});
    let end = json!({"type": "response.completed", "response": {"id": "r", "output": []}});
    let events = [
        item("added", 1, call("")),
        item("added", 0, call("")),
        delta(0),
        delta(1),
        item("done", 0, call("{}")),
        end,
    ];
    let (response, is_whole) = assembled(&events);
    assert_eq!(response["output"], json!([call("{}"), call("{")]));
    assert!(is_whole && response["id"] == "r" && !assembled(&events[..5]).1);
}

proptest! {
    #![proptest_config(crate::seeded(64))]

    #[test]
    fn a_response_survives_its_stream_and_no_prefix_passes_for_it(
        text in "(\\PC|\n|\r|data: \\[DONE\\]){0,60}",
        paths in prop::collection::vec("\\PC{0,40}", 0..3),
        cut: prop::sample::Index,
    ) {
        let call = |(index, path): (usize, &String)| Part::Call(Call {
            id: Some(format!("c{index}").into()),
            name: "read".into(),
            arguments: Arguments::Json(Node::object([("path", path.as_str().into())])),
            ..Call::default()
        });
        let said = (!text.is_empty()).then(|| Part::Text(Text { text: text.into(), ..Text::default() }));
        let parts = said.into_iter().chain(paths.iter().enumerate().map(call)).collect();
        let message = Message { role: Role::Assistant, parts, ..Message::default() };
        let reply = Reply { message, number: 1, model: "m".into(), is_cut_off: false };
        let options = Node::object([("include_usage", true.into())]);
        for api in APIS {
            let response = (api.respond)(&reply);
            let sent = api.stream(&response, &Node::object([("stream_options", options.clone())]));
            let (again, _) = api.read_response(&sent).unwrap();
            prop_assert!(again == response, "{}\n{}", write::compact(&again), write::compact(&response));
            // Only usage and `[DONE]` follow a chat reply's last chunk.
            let before = &sent[..sent.floor_char_boundary(cut.index(sent.trim_end().len()))];
            prop_assert!(!api.ends_stream(before));
            if let Some((early, _)) = api.read_response(before) {
                prop_assert!(api.sends_done && early.get("choices") == response.get("choices"));
            }
        }
    }
}
