//! Claude Code's session logs, and its `--output-format stream-json`. There is one record per line;
//! some hold an Anthropic message, or one block of it.

mod branches;
pub mod files;
mod read;
mod session;
mod threads;

use super::Format;
use super::read::fields::is_set;
use super::schema::{Definition, Schema};
use crate::input::json::Node;

static SCHEMA: Schema = Schema::new(include_str!("../../../schema/claude-code.schema.json"));
static RECORD: Definition = Definition::new(&SCHEMA, "record", "this record");

pub(super) static FORMAT: Format = Format {
    signs: &["parentUuid", "leafUuid", "sessionId", "isSidechain"],
    ..Format::new("claude-code", &SCHEMA, |input| input.match_records(is_record), read::read)
};

fn is_record(node: &Node) -> bool {
    is_turn(node)
        && node.get("message").is_some_and(|message| {
            message.get("content").is_some()
                || message.is_object()
                    && message.get("parts").is_none()
                    && node.get_any(&["uuid", "sessionId"]).is_some()
        })
}

fn is_turn(record: &Node) -> bool {
    matches!(record.str("type"), Some("user" | "assistant"))
}

fn is_compaction(record: &Node) -> bool {
    record.str("subtype") == Some("compact_boundary")
}

/// True if Claude Code wrote this record's text itself.
fn is_injected(record: &Node) -> bool {
    ["isMeta", "isCompactSummary", "isSynthetic", "isApiErrorMessage"]
        .iter()
        .any(|key| is_set(record, key))
        || record.at("/message/model").and_then(Node::as_str) == Some("<synthetic>")
}

fn message_id(record: &Node) -> Option<&str> {
    record.get("message")?.str("id")
}
