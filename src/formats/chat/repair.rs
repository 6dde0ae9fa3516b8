//! How fixes add a result in either dialect.

use crate::formats::repair::{Insertion, NewResult, Repair};
use crate::formats::write::json::strings;
use crate::input::json::Node;

pub const REPAIR: Repair = Repair {
    result: tool_message,
    place: |items, _, results| {
        are_messages(&results).then(|| Insertion::After(items[0].span, results))
    },
};

/// The Vercel AI SDK has calls and results as parts of messages.
pub const CAMEL_REPAIR: Repair = Repair {
    result: |new| match new.call.str("type") {
        Some("tool-call") => Some(
            strings(&[("type", "tool-result"), ("toolCallId", new.id), ("toolName", new.tool)])
                .with("output", strings(&[("type", "text"), ("value", new.text)])),
        ),
        _ => tool_message(new),
    },
    place: |items, _, results| match are_messages(&results) {
        true => Some(Insertion::After(items[0].span, results)),
        false => Some(Insertion::in_message(&items[0], "tool", results)),
    },
};

fn are_messages(results: &[Node]) -> bool {
    results.iter().all(|result| result.get("role").is_some())
}

fn tool_message(&NewResult { id, tool, text, message, .. }: &NewResult<'_>) -> Option<Node> {
    let (role, content) = (("role", "tool"), ("content", text));
    Some(match (message.get("toolCalls"), message.get("id")) {
        // In AG-UI, each message has an id.
        (Some(_), Some(_)) => {
            strings(&[("id", &format!("{id}-result")), role, ("toolCallId", id), content])
        }
        (Some(_), None) => strings(&[role, ("toolCallId", id), ("toolName", tool), content]),
        (None, _) => {
            message.get("tool_calls").map(|_| strings(&[role, ("tool_call_id", id), content]))?
        }
    })
}
