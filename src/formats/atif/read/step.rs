//! Reads one step as a message, followed by a message for each of its results.

use crate::formats::atif::{FREE_TEXT, INJECTED, IS_ERROR, ORPHAN_OF};
use crate::formats::read::fields;
use crate::formats::write::plan::FREE_TEXT_KEY;
use crate::input::json::Node;
use crate::model::{Arguments, Call, Flag, MediaKind, Message, Part, Role, Usage};

#[rustfmt::skip]
const KEYS: &[&str] = &[
    "step_id", "source", "message", "timestamp", "model_name", "reasoning_content", "tool_calls",
    "observation", "metrics", "extra",
];
const METRICS: [&str; 3] = ["prompt_tokens", "cached_tokens", "completion_tokens"];

pub fn results(step: &Node) -> &[Node] {
    step.get("observation").map_or(&[], |observation| observation.list("results"))
}

fn extra<'a>(node: &'a Node, key: &str) -> Option<&'a Node> {
    node.get("extra")?.get(key)
}

fn is_marked(node: &Node, key: &str) -> bool {
    extra(node, key).and_then(Node::as_bool) == Some(true)
}

pub(super) fn read(step: &Node, out: &mut Vec<Message>) {
    if !step.is_object() {
        return;
    }
    let calls = step.list("tool_calls");
    let role = match step.str("source").unwrap_or_default() {
        source if source.eq_ignore_ascii_case("agent") || !calls.is_empty() => Role::Assistant,
        source => fields::speaker(source),
    };
    let reasoning = fields::text(step, "reasoning_content").filter(|text| !text.text.is_empty());
    let mut parts: Vec<Part> = reasoning.map(Part::Reasoning).into_iter().collect();
    parts.extend(fields::read_content(step.get("message"), read_part));
    // A terminal screen is the output of all the step's commands, so it names no single call.
    let is_joint = |result: &Node| {
        result.get("source_call_id").is_none()
            && result.get("content").is_some()
            && extra(result, ORPHAN_OF).is_none()
    };
    let shares_output = results(step).iter().any(is_joint);
    let calls = calls.iter().filter(|call| call.is_object());
    parts.extend(calls.map(|call| Part::Call(Call { shares_output, ..read_call(call) })));
    let metrics = step.get("metrics").cloned().unwrap_or_default();
    let [input, cached, output] = METRICS.map(|key| metrics.get(key).and_then(Node::as_u64));
    let time = step.get("timestamp").and_then(fields::time);
    let mut extras: Vec<_> =
        fields::extras(step, KEYS).chain(fields::extras(&metrics, &METRICS)).collect();
    extras
        .extend(step.get("extra").into_iter().flat_map(|extra| fields::extras(extra, &[INJECTED])));
    out.push(Message {
        injected: is_marked(step, INJECTED),
        model: step.string("model_name"),
        time,
        usage: Some(Usage { input, cached, output }).filter(|usage| *usage != Usage::default()),
        extras,
        ..fields::message(step, role, parts)
    });
    let (answers, others): (Vec<_>, Vec<_>) =
        results(step).iter().partition(|result| result.get("source_call_id").is_some());
    out.extend(answers.into_iter().chain(others).filter_map(read_result));
}

fn read_call(node: &Node) -> Call {
    let (id, name) = (node.get("tool_call_id"), node.get("function_name"));
    let call = fields::with_checked_arguments(fields::call(node, id, name, node.get("arguments")));
    let text = node.get("arguments").and_then(|arguments| arguments.string(FREE_TEXT_KEY));
    match text.filter(|_| is_marked(node, FREE_TEXT)) {
        Some(text) => Call { arguments: Arguments::Free(text), ..call },
        None => call,
    }
}

/// Reads an observation. One that names no call is a message from the agent to the model.
fn read_result(node: &Node) -> Option<Message> {
    let content: Vec<_> = fields::read_content(node.get("content"), read_part).collect();
    let extras = node.get("extra").into_iter().flat_map(|extra| fields::extras(extra, &[IS_ERROR]));
    let message = match node.get("source_call_id") {
        None if content.is_empty() => return None,
        None => Message { injected: true, ..fields::message(node, Role::User, content) },
        Some(id) => {
            let failed = is_marked(node, IS_ERROR) || is_marked(node, "is_error");
            let result = fields::result(node, Some(id), content, failed.then_some(Flag::Failed));
            fields::message(node, Role::Tool, vec![Part::Result(result)])
        }
    };
    Some(Message { extras: extras.collect(), ..message })
}

fn read_part(part: &Node) -> Part {
    let path = || part.get("source")?.string("path");
    let known = match part.str("type") {
        Some("image") => fields::media(part, MediaKind::Image, path()),
        Some("audio") => fields::media(part, MediaKind::Audio, path()),
        _ => fields::text(part, "text").map(Part::Text),
    };
    fields::part_or_opaque(part, known)
}
