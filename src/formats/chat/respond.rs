//! Writes a chat completion, and the chunks that stream it.

use super::{Target, compose};
use crate::formats::Losses;
use crate::formats::wire::Reply;
use crate::formats::wire::stream::pieces;
use crate::formats::write::json::{self, strings};
use crate::formats::write::plan::Item;
use crate::input::json::Node;
use crate::model::Message;

/// Writes the choices, model and usage of the response whose message is `written`.
pub fn write_response(message: &Message, written: &Node, is_cut_off: bool) -> Node {
    let reason = match written
        .get_any(&["tool_calls", "function_call"])
        .filter(|_| message.calls().next().is_some())
    {
        _ if is_cut_off => "length",
        Some(_) => "tool_calls",
        None => "stop",
    };
    let choice = Node::object([
        ("index", 0.into()),
        ("message", written.clone()),
        ("finish_reason", reason.into()),
    ]);
    let usage = message.usage.map(|usage| {
        let cached = usage.cached.map(Node::from);
        json::object([
            ("prompt_tokens", usage.input.map(Node::from)),
            ("completion_tokens", usage.output.map(Node::from)),
            ("prompt_tokens_details", json::nonempty_object([("cached_tokens", cached)])),
        ])
    });
    let model = message.model.clone().map(Node::from);
    json::object([("model", model), ("choices", Some(Node::array([choice]))), ("usage", usage)])
}

pub(super) fn respond(reply: &Reply) -> Node {
    let message = &reply.message;
    let item = Item::Message(message, reply.call_ids());
    let written = compose::message(&item, Target::Chat, &mut Losses::default()).map(|it| it.1);
    let written = written.unwrap_or_else(|| strings(&[("role", "assistant"), ("content", "")]));
    let (input, output) = reply.tokens();
    let usage = Node::object([
        ("prompt_tokens", input.into()),
        ("completion_tokens", output.into()),
        ("total_tokens", input.saturating_add(output).into()),
    ]);
    write_response(message, &written, reply.is_cut_off)
        .with("id", format!("chatcmpl-replay-{}", reply.number).into())
        .with("object", "chat.completion".into())
        .with("created", reply.created().into())
        .with("model", reply.model.clone().into())
        .with("usage", usage)
}

pub(super) fn chunks(response: &Node, request: &Node) -> Vec<Node> {
    let head = response.without(&["usage"]).with("object", "chat.completion.chunk".into());
    let mut chunks = Vec::new();
    for (index, choice) in (0..).zip(response.list("choices")) {
        let deltas = choice.get("message").map(deltas).unwrap_or_default();
        let reason = choice.get("finish_reason").cloned().unwrap_or("stop".into());
        let deltas = deltas.into_iter().map(|delta| (delta, Node::default()));
        for (delta, reason) in deltas.chain([(Node::from_members([]), reason)]) {
            let choice = Node::object([
                ("index", index.into()),
                ("delta", delta),
                ("finish_reason", reason),
            ]);
            chunks.push(head.with("choices", Node::array([choice])));
        }
    }
    let is_wanted = request.at("/stream_options/include_usage").and_then(Node::as_bool);
    if let Some(usage) = response.get("usage").filter(|_| is_wanted == Some(true)) {
        chunks.push(head.with("choices", Node::array([])).with("usage", usage.clone()));
    }
    chunks
}

fn deltas(message: &Node) -> Vec<Node> {
    let (first, text) = (message.without(&["tool_calls"]), message.str("content"));
    let mut deltas = vec![if text.is_some() { first.with("content", "".into()) } else { first }];
    deltas.extend(pieces(text.unwrap_or_default()).map(|it| Node::object([("content", it)])));
    for (index, call) in (0..).zip(message.list("tool_calls")) {
        let delta = |fragment: Node| {
            Node::object([("tool_calls", Node::array([fragment.with("index", index.into())]))])
        };
        let function = call.get("function");
        let Some((function, arguments)) = function.and_then(|it| Some((it, it.str("arguments")?)))
        else {
            deltas.push(delta(call.clone()));
            continue;
        };
        deltas.push(delta(call.with("function", function.with("arguments", "".into()))));
        let fragment = |piece| Node::object([("function", Node::object([("arguments", piece)]))]);
        deltas.extend(pieces(arguments).map(fragment).map(delta));
    }
    deltas
}
