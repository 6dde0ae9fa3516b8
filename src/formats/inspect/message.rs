//! Reads one message, even if it breaks the schema.

use crate::formats::read::fields::{self, is_set, text};
use crate::formats::read::turns;
use crate::input::json::Node;
use crate::model::{Call, Flag, MediaKind, Message, Part, Role, ToolResult};

const KEYS: &[&str] =
    &["role", "content", "source", "model", "tool_calls", "tool_call_id", "function", "error"];

/// Reads a message, lets `complete` add to it, and then splits the provider's results out.
pub(super) fn read(node: &Node, complete: impl FnOnce(&mut Message), out: &mut Vec<Message>) {
    let (role, extras) =
        (fields::role(node.str("role").unwrap_or_default()), fields::extras(node, KEYS).collect());
    if role == Role::Tool {
        return out.push(Message { extras, ..fields::answer(node, read_result(node)) });
    }
    let mut message = Message {
        // Such a message carries what a result cannot hold, such as an image.
        injected: role == Role::User && node.get("tool_call_id").is_some(),
        model: node.string("model"),
        extras,
        ..fields::message(node, role, Vec::new())
    };
    let mut results = Vec::new();
    for part in node.get("content").map_or(&[][..], Node::one_or_many) {
        match part.str("type").unwrap_or_default() {
            "reasoning" => {
                let is_sealed = is_set(part, "redacted");
                message
                    .sealed
                    .extend((is_sealed || part.get("signature").is_some()).then(|| part.clone()));
                let readable =
                    text(part, "reasoning").filter(|it| !is_sealed && !it.text.is_empty());
                message.parts.extend(readable.or(text(part, "summary")).map(Part::Reasoning));
            }
            // The provider ran this tool, and the part holds its result too.
            "tool_use" => {
                let call =
                    fields::call(part, part.get("id"), part.get("name"), part.get("arguments"));
                let call = Call {
                    built_in: true,
                    anonymous: call.id.is_none(),
                    ..fields::with_checked_arguments(call)
                };
                let error = part.get("error").filter(|it| it.as_str() != Some(""));
                let content =
                    error.or(part.get("result")).map(fields::any_text).into_iter().collect();
                let result =
                    fields::result(part, part.get("id"), content, error.map(|_| Flag::Failed));
                let result = ToolResult { anonymous: call.anonymous, ..result };
                message.parts.extend([Part::Call(call), Part::Result(result)]);
                results.push(part);
            }
            _ if part.as_str() == Some("") => {}
            _ => message.parts.push(read_part(part)),
        }
    }
    let call = |it: &Node| {
        Part::Call(fields::call(it, it.get("id"), it.get("function"), it.get("arguments")))
    };
    message.parts.extend(node.list("tool_calls").iter().map(call));
    complete(&mut message);
    turns::split_results(message, &results, out);
}

fn read_result(node: &Node) -> ToolResult {
    let error = node.get("error").or(node.get("tool_error"));
    let cause = error.map(|it| it.get("message").unwrap_or(it)).map(fields::any_text);
    let content =
        cause.into_iter().chain(fields::read_content(node.get("content"), read_part)).collect();
    let flag = error
        .map(|it| if it.str("type") == Some("approval") { Flag::Denied } else { Flag::Failed });
    ToolResult {
        tool_name: text(node, "function"),
        ..fields::result(node, node.get("tool_call_id"), content, flag)
    }
}

fn read_part(part: &Node) -> Part {
    let known = match part.str("type").unwrap_or_default() {
        kind @ ("image" | "audio" | "video" | "document") => {
            fields::media(part, MediaKind::of(kind), part.string(kind))
        }
        _ if is_set(part, "refusal") => text(part, "text").map(Part::Refusal),
        _ => text(part, "text").map(Part::Text),
    };
    fields::part_or_opaque(part, known)
}
