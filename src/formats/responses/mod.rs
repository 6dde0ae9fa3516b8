//! OpenAI's Responses API: a flat list of items, in which a call or a result is an item of its own.

mod hosted;
mod items;
mod read;
mod write;

pub(super) use items::{Items, is_item, read_content};
pub(super) use read::read_usage;

use super::detect::lists::{List, Shape};
use super::schema::{Definition, Schema};
use super::write::settings::Names;
use super::{Format, Input};
use crate::input::json::Node;

static SCHEMA: Schema = Schema::new(include_str!("../../../schema/responses.schema.json"));
static ITEM: Definition = Definition::new(&SCHEMA, "item", "this item");
static TOOL: Definition = Definition::new(&SCHEMA, "tool", "this tool");

pub(super) static FORMAT: Format = Format {
    name: "responses",
    schema: &SCHEMA,
    recognises,
    read: read::read,
    write: Some(write::write),
};

/// Words that give away a damaged file, where they stand in quotes.
pub(super) const SIGNS: &[&str] =
    &["function_call", "function_call_output", "custom_tool_call", "output_text"];

pub(super) static SETTINGS: Names = Names {
    max_tokens: &["max_output_tokens"],
    stop: &[],
    temperature: &["temperature"],
    top_p: &["top_p"],
    parallel_calls: &["parallel_tool_calls"],
};

pub(super) static SHAPE: Shape = Shape {
    name: "responses",
    is_entry: is_item,
    speaks: |_| false,
    traffic: |item| items::is_traffic(item).into(),
};

fn recognises(input: &Input<'_>) -> bool {
    let lists = input.lists();
    lists.calls_in(&SHAPE).unwrap_or_else(|| {
        lists.found.iter().any(shows_signs) || read::lone_prompts(input).is_some()
    })
}

/// For a conversation without calls, which other formats may fit as well.
fn shows_signs(list: &List<'_>) -> bool {
    let is_own_part = |part: &Node| {
        matches!(
            part.str("type"),
            Some("input_text" | "output_text" | "input_image" | "input_file")
        )
    };
    let is_own = |item: &Node| match item.get("role") {
        Some(_) => item.list("content").iter().any(is_own_part),
        None => is_item(item),
    };
    let is_request = list.pointer.ends_with("/input")
        && (list.wrappers.last().is_some_and(|w| w.get_any(&["model", "instructions"]).is_some())
            || list.messages.iter().any(|item| item.str("type") == Some("message")));
    is_request
        || list.messages.iter().any(is_own)
        || list.neighbours().any(|node| node.str("object") == Some("response"))
}
