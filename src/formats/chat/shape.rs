//! How a message with a role is told from other values.

use super::vercel;
use crate::formats::detect::lists::Shape;
use crate::formats::read::fields::loose;
use crate::input::json::Node;

pub const MESSAGES_KEY: &str = "messages";

/// Words that give away a damaged file, where they stand in quotes.
pub const SIGNS: &[&str] = &["role", MESSAGES_KEY, "tool_calls", "toolCalls", "toolCallId"];

/// A request of any provider has a key of each list.
pub const REQUEST_SIGNS: [&[&str]; 2] =
    [&["model", "threadId"], &["tools", "functions", "system", "instructions", "runId"]];

pub static SHAPE: Shape =
    Shape { name: "chat", is_entry: |node| loose(node, "role").is_some(), speaks, traffic };

pub fn has_content(node: &Node) -> bool {
    loose(node, "content").is_some()
}

/// A list of staff has roles too, but no assistant, and its users say nothing.
fn speaks(node: &Node) -> bool {
    let Some(role) = loose(node, "role").and_then(Node::as_str) else { return false };
    let is_one_of = |roles: &[&str]| roles.iter().any(|known| known.eq_ignore_ascii_case(role));
    is_one_of(&["assistant"])
        || is_one_of(&["user", "system", "developer", "tool", "human", "model", "ai"])
            && (has_content(node) || loose(node, "parts").is_some())
}

fn traffic(message: &Node) -> usize {
    let calls = message.get_any(&["tool_calls", "toolCalls"]).map_or(0, |list| list.items().len());
    let is_result = matches!(message.str("role"), Some("tool" | "function"));
    let is_legacy_call = message.get("function_call").is_some();
    (calls + usize::from(is_result || is_legacy_call)).max(vercel::traffic(message))
}

/// Whether only a relative of the camelCase dialect writes such a message: the Vercel AI SDK,
/// AG-UI or Mistral's SDK.
pub(super) fn is_of_relative(message: &Node) -> bool {
    let has_camel_key = |part: &Node| part.get_any(&["imageUrl", "mimeType"]).is_some();
    vercel::is_message(message)
        || message.list("content").iter().any(has_camel_key)
        || matches!(message.str("role"), Some("activity" | "reasoning"))
            && message.get("id").is_some()
}
