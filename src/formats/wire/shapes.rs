//! Recognises requests, replies and failures by their shape.

use super::Api;
use crate::formats::detect::lists::{self, List};
use crate::formats::write::json::typed;
use crate::input::json::Node;

/// The keys under which a log keeps a response.
pub const RESPONSE_KEYS: &[&str] = &[
    "response",
    "reply",
    "completion",
    "chunks",
    "resp",
    "responses",
    "output",
    "result",
    "answer",
];
/// How many objects may lie around a body in its record.
pub const DEPTH: usize = 3;

/// Applies `find` to `node` and then to its fields. It does not look inside a message.
pub fn search<T>(
    node: &Node,
    depth: usize,
    find: &mut impl FnMut(&Node) -> Option<T>,
) -> Option<T> {
    find(node).or_else(|| {
        let depth = depth.checked_sub(1).filter(|_| !lists::is_message(node))?;
        node.values().find_map(|value| search(value, depth, find))
    })
}

pub fn is_request(node: &Node) -> bool {
    ["messages", "input"].iter().any(|key| node.list(key).first().is_some_and(lists::is_entry))
        || node.str("input").is_some() && node.get_any(&["model", "previous_response_id"]).is_some()
}

/// True for a message that is not the model's.
pub fn is_input(node: &Node) -> bool {
    lists::is_message(node) && !is_reply(node)
}

pub fn is_reply(node: &Node) -> bool {
    node.str("role") == Some("assistant")
}

/// Makes a response around a reply that was logged alone: a chat message, Anthropic's message or
/// its blocks, or the items of Responses.
pub fn response_around(reply: &Node) -> Option<Node> {
    let kind = reply.items().first().and_then(|first| first.str("type"));
    let response = match kind {
        _ if kind == Some("message") && !is_reply(&reply.items()[0]) => return None,
        Some("message" | "reasoning" | "function_call" | "custom_tool_call") => {
            Node::object([("object", "response".into()), ("output", reply.clone())])
        }
        Some("text" | "thinking" | "redacted_thinking" | "tool_use" | "server_tool_use") => {
            typed("message", [("role", "assistant".into()), ("content", reply.clone())])
        }
        _ if !is_reply(reply) => return None,
        _ if reply.get("content").is_some_and(Node::is_array) => {
            reply.with("type", "message".into())
        }
        _ => Node::object([("choices", Node::array([Node::object([("message", reply.clone())])]))]),
    };
    Some(Node { span: reply.span, ..response })
}

pub fn time(node: &Node) -> Option<crate::input::json::Str> {
    crate::formats::read::fields::time(node.get_any(&[
        "timestamp",
        "time",
        "ts",
        "created",
        "created_at",
    ])?)
}

pub fn status(node: &Node) -> Option<u64> {
    let status = node.get_any(&["status_code", "statusCode", "status"])?;
    status.get("code").unwrap_or(status).as_u64()
}

/// True for an error's body, and for a value with a status that is not a success.
pub fn is_failure(node: &Node) -> bool {
    let has_error = |it: &Node| it.get("error").is_some_and(|it| it.as_bool() != Some(false));
    has_error(node)
        || node.get("body").is_some_and(has_error)
        || status(node).is_some_and(|status| !(200..300).contains(&status))
}

/// True if `node` is, or has near its top, a message, a request, a response or an event.
pub fn is_traffic(node: &Node) -> bool {
    let is_body = |it: &Node| {
        let mut head = it.one_or_many().iter().take(2);
        is_request(it)
            || Api::of_response(it).is_some()
            || head.any(|it| lists::is_message(it) || Api::of_event(it).is_some())
    };
    search(node, DEPTH, &mut |it| is_body(it).then_some(())).is_some()
}

/// The messages of a request, which may be a bare list of them.
pub fn messages(request: &Node) -> &[Node] {
    request.get_any(&["messages", "input", "contents"]).unwrap_or(request).items()
}

pub fn list_of(request: &Node) -> List<'_> {
    let key = if request.get("input").is_some() { "/input" } else { "/messages" };
    List { messages: messages(request).into(), pointer: key.into(), ..List::none_in(request) }
}
