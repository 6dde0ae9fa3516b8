//! Codex CLI rollouts, and the events of `codex exec --json`. A rollout has one record per line;
//! some hold a Responses API item.

mod exec;
mod mirrors;
mod read;
mod tokens;

use super::schema::{Definition, Schema};
use super::{Format, Input};
use crate::input::json::Node;
use crate::model::Transcript;

static SCHEMA: Schema = Schema::new(include_str!("../../../schema/codex.schema.json"));
static RECORD: Definition = Definition::new(&SCHEMA, "record", "this record");

pub(super) static FORMAT: Format = Format {
    signs: &["session_meta", "response_item", "event_msg", "turn_context", "thread.started"],
    ..Format::new(
        "codex",
        &SCHEMA,
        |input| input.match_records(|it| is_record(it) || exec::is_event(it)),
        read,
    )
};

const RECORD_TYPES: &[&str] = &["session_meta", "response_item", "event_msg", "turn_context"];

fn read(input: &Input<'_>) -> Transcript {
    match input.whole_records().find(|it| is_record(it) || exec::is_event(it)) {
        Some(first) if exec::is_event(first) => exec::READER.read(input),
        _ => read::read(input),
    }
}

fn is_record(node: &Node) -> bool {
    node.str("type").is_some_and(|kind| RECORD_TYPES.contains(&kind))
        && node.get("payload").is_some()
        || is_bare_header(node)
}

/// True for the header of the oldest rollouts, whose items are not wrapped in records.
fn is_bare_header(node: &Node) -> bool {
    node.member("instructions").is_some()
        && node.str("id").is_some()
        && node.str("timestamp").is_some()
        && node.members().iter().all(|member| !member.value.is_array() && member.key != "input")
        && node.members().len() <= 4
}

/// Returns a record's type and payload.
fn open(record: &Node) -> Option<(&str, &Node)> {
    match record.get("payload") {
        Some(payload) => Some((record.str("type")?, payload)),
        None if is_bare_header(record) => Some(("session_meta", record)),
        None if record.get("role").is_some() || super::responses::is_item(record) => {
            Some(("response_item", record))
        }
        None => Some((record.str("type").or(record.str("record_type"))?, record)),
    }
}
