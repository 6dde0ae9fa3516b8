//! What the fixes need to know about each format: how a result is written, and where it goes.
//!
//! An agent's own log is left alone: its records are chained, and the agent may still be using it.

use crate::input::json::{Node, Span};
use crate::model::Call;

/// Where a batch of calls takes results.
pub enum Opening<'a> {
    /// As entries after this one.
    After(Span, Vec<Node>),
    /// In this member of an object, which may not have it yet.
    Member { object: &'a Node, key: &'static str, value: Node },
}

/// A result that says `text`, for `call`, which is written as `raw` in `message`.
/// `None` for a kind of call whose result is not text.
pub fn stand_in(format: &str, call: &Call, raw: &Node, message: &Node, text: &str) -> Option<Node> {
    let (id, name) = (call.id.as_deref()?, call.name.as_str());
    let of_texts = |fields: &[(&str, &str)]| {
        Node::object(fields.iter().map(|&(key, value)| (key, Node::from(value))))
    };
    Some(match (format, raw.str("type")) {
        ("camel", Some("tool-call")) => Node::object([
            ("type", "tool-result".into()),
            ("toolCallId", id.into()),
            ("toolName", name.into()),
            ("output", of_texts(&[("type", "text"), ("value", text)])),
        ]),
        ("camel" | "chat" | "course", _) if message.get("toolCalls").is_some() => {
            let (role, content) = (("role", "tool"), ("content", text));
            match message.get("id") {
                Some(_) => {
                    of_texts(&[("id", &format!("{id}-result")), role, ("toolCallId", id), content])
                }
                None => of_texts(&[role, ("toolCallId", id), ("toolName", name), content]),
            }
        }
        ("camel" | "chat" | "course", _) if message.get("tool_calls").is_some() => {
            of_texts(&[("role", "tool"), ("tool_call_id", id), ("content", text)])
        }
        ("anthropic", Some("tool_use")) => {
            of_texts(&[("type", "tool_result"), ("tool_use_id", id), ("content", text)])
        }
        ("responses", Some(kind @ ("function_call" | "custom_tool_call"))) => {
            of_texts(&[("type", &format!("{kind}_output")), ("call_id", id), ("output", text)])
        }
        ("atif", _) => of_texts(&[("source_call_id", id), ("content", text)]),
        _ => return None,
    })
}

/// Where `results` go when the calls of `message`, which end with `last`, have none so far.
pub fn opening<'a>(
    format: &str,
    message: &'a Node,
    last: &Call,
    results: Vec<Node>,
) -> Option<Opening<'a>> {
    let are_messages = results.iter().all(|result| result.get("role").is_some());
    let in_message = |role: &str, parts| {
        let holder = Node::object([("role", role.into()), ("content", Node::array(parts))]);
        Opening::After(message.span, vec![holder])
    };
    Some(match format {
        "camel" | "chat" | "course" if are_messages => Opening::After(message.span, results),
        "camel" => in_message("tool", results),
        "anthropic" => in_message("user", results),
        "responses" => Opening::After(last.span, results),
        "atif" => {
            let earlier = message.get("observation").map_or(&[][..], |seen| seen.list("results"));
            match earlier.last() {
                Some(last) => Opening::After(last.span, results),
                None => {
                    let value = Node::object([("results", Node::array(results))]);
                    Opening::Member { object: message, key: "observation", value }
                }
            }
        }
        _ => return None,
    })
}
