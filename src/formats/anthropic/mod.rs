//! Anthropic's Messages API: calls and results are blocks of a message's content.

mod assemble;
mod blocks;
mod read;
mod refusals;
mod respond;
mod write;

pub(super) use blocks::{read_message, read_part, result_ids};

use super::detect::Confidence;
use super::detect::lists::{List, Shape};
use super::repair::{Insertion, Repair};
use super::schema::{Definition, Schema};
use super::wire::{Api, Provider};
use super::write::json::strings;
use super::write::settings::Names;
use super::{Format, Input, Layout};
use crate::input::json::Node;

static SCHEMA: Schema = Schema::new(include_str!("../../../schema/anthropic.schema.json"));
static MESSAGE: Definition = Definition::new(&SCHEMA, "message", "this message");
static TOOL: Definition = Definition::new(&SCHEMA, "tool", "this tool");

pub(super) static FORMAT: Format = Format {
    layout: Layout::Lists(&SHAPE),
    signs: &["tool_use", "tool_use_id"],
    write: Some(write::write),
    settings: Some(&SETTINGS),
    repair: Some(Repair {
        result: |new| {
            let fields = [("type", "tool_result"), ("tool_use_id", new.id), ("content", new.text)];
            (new.call.str("type") == Some("tool_use")).then(|| strings(&fields))
        },
        place: |items, _, results| Some(Insertion::in_message(&items[0], "user", results)),
    }),
    ..Format::new("anthropic", &SCHEMA, detect, read::read)
};

pub(super) static API: Api = Api {
    name: "anthropic-messages",
    path: "/messages",
    provider: Provider::Anthropic,
    format: &FORMAT,
    is_response: read::is_reply,
    is_event: assemble::is_event,
    ends_reply: assemble::ends_reply,
    sends_done: false,
    assemble: assemble::assemble,
    events: respond::events,
    respond: respond::respond,
};

static SETTINGS: Names = Names {
    max_tokens: &["max_tokens"],
    stop: &["stop_sequences"],
    temperature: &["temperature"],
    top_p: &["top_p"],
    parallel_calls: &[],
};

/// Counts tool blocks only. The messages have a role and content, so chat's shape finds the list.
static SHAPE: Shape = Shape {
    name: "anthropic",
    is_entry: |_| false,
    is_message: |_| false,
    tool_part_count: |message| {
        let kinds = message.list("content").iter().filter_map(|block| block.str("type"));
        kinds.filter(|kind| blocks::is_call(kind) || blocks::is_result(kind)).count()
    },
};

fn detect(input: &Input<'_>) -> Option<Confidence> {
    let lists = input.lists();
    lists.match_shape(&SHAPE, || lists.found.iter().any(shows_signs))
}

/// True if a conversation without calls has keys or blocks that only this format has.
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
