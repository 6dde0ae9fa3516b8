//! Recognises chat messages among other JSON values.

use super::vercel;
use crate::formats::detect::lists::Shape;
use crate::formats::read::fields::loose;
use crate::input::json::Node;

pub static SHAPE: Shape = Shape {
    name: "chat",
    is_entry: |node| loose(node, "role").is_some(),
    is_message,
    tool_part_count,
};

/// True for a chat message, as opposed to any object with a role key.
fn is_message(node: &Node) -> bool {
    let Some(role) = loose(node, "role").and_then(Node::as_str) else { return false };
    let is_one_of = |roles: &[&str]| roles.iter().any(|known| known.eq_ignore_ascii_case(role));
    is_one_of(&["assistant"])
        || is_one_of(&["user", "system", "developer", "tool", "human", "model", "ai"])
            && (loose(node, "content").is_some() || loose(node, "parts").is_some())
}

fn tool_part_count(message: &Node) -> usize {
    let calls = message.get_any(&["tool_calls", "toolCalls"]).map_or(0, |list| list.items().len());
    // A ShareGPT turn may list its calls in the same way.
    let calls = if calls > 0 && message.get("from").and(message.member("value")).is_some() {
        0
    } else {
        calls
    };
    let is_result = matches!(message.str("role"), Some("tool" | "function"));
    let is_legacy_call = message.get("function_call").is_some();
    (calls + usize::from(is_result || is_legacy_call)).max(vercel::tool_part_count(message))
}

/// True for a message that only the Vercel AI SDK, AG-UI or Mistral's SDK writes.
pub(super) fn is_from_other_sdk(message: &Node) -> bool {
    let has_camel_key = |part: &Node| part.get_any(&["imageUrl", "mimeType"]).is_some();
    vercel::is_message(message)
        || message.list("content").iter().any(has_camel_key)
        || matches!(message.str("role"), Some("activity" | "reasoning"))
            && message.get("id").is_some()
}
