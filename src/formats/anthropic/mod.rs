//! Anthropic's Messages API: calls and results are blocks of a message's content.

mod blocks;
mod read;
mod write;

pub(super) use blocks::{read_message, result_ids};

use super::detect::lists::{List, Shape};
use super::schema::{Definition, Schema};
use super::write::settings::Names;
use super::{Format, Input};
use crate::input::json::Node;

static SCHEMA: Schema = Schema::new(include_str!("../../../schema/anthropic.schema.json"));
static MESSAGE: Definition = Definition::new(&SCHEMA, "message", "this message");
static TOOL: Definition = Definition::new(&SCHEMA, "tool", "this tool");

pub(super) static FORMAT: Format = Format {
    name: "anthropic",
    schema: &SCHEMA,
    recognises,
    read: read::read,
    write: Some(write::write),
};

/// Words that give away a damaged file, where they stand in quotes.
pub(super) const SIGNS: &[&str] = &["tool_use", "tool_use_id"];

pub(super) static SETTINGS: Names = Names {
    max_tokens: &["max_tokens"],
    stop: &["stop_sequences"],
    temperature: &["temperature"],
    top_p: &["top_p"],
    parallel_calls: &[],
};

/// Its messages have a role and content, so chat's shape finds them.
pub(super) static SHAPE: Shape = Shape {
    name: "anthropic",
    is_entry: |_| false,
    speaks: |_| false,
    traffic: |message| {
        let kinds = message.list("content").iter().filter_map(|block| block.str("type"));
        kinds.filter(|kind| blocks::is_call(kind) || blocks::is_result(kind)).count()
    },
};

fn recognises(input: &Input<'_>) -> bool {
    let lists = input.lists();
    lists.calls_in(&SHAPE).unwrap_or_else(|| lists.found.iter().any(shows_signs))
}

/// For a conversation without calls, which other formats may fit as well.
fn shows_signs(list: &List<'_>) -> bool {
    let is_own_block = |block: &Node| match block.str("type") {
        Some("thinking") => block.str("thinking").is_some(),
        Some("image" | "document") => block.get("source").is_some_and(|s| s.get("value").is_none()),
        kind => kind == Some("redacted_thinking"),
    };
    let has_own_tool = |wrapper: &&Node| {
        wrapper.list("tools").iter().any(|tool| tool.get("input_schema").is_some())
    };
    let is_turn = |message: &Node| {
        matches!(message.str("role"), Some("user" | "assistant"))
            && message.get("content").is_some()
    };
    let has_system = list.wrappers.last().is_some_and(|request| request.get("system").is_some());
    list.messages.iter().any(|m| read::is_response(m) || m.list("content").iter().any(is_own_block))
        || list.wrappers.iter().any(has_own_tool)
        || list.neighbours().any(read::is_response)
        || has_system && list.messages.iter().all(is_turn)
}
