//! OpenAI's Responses API: a flat list of items, in which a call or a result is an item of its own.

mod assemble;
mod hosted;
mod items;
mod read;
mod respond;
mod write;

pub(super) use items::{Items, gives_task, is_item};
pub(super) use read::read_usage;

use super::detect::Confidence;
use super::detect::lists::{List, Shape};
use super::read::fields;
use super::repair::{Insertion, Repair};
use super::schema::{Definition, Schema};
use super::wire::{Api, Provider};
use super::write::json::strings;
use super::write::settings::Names;
use super::{Format, Input, Layout};
use crate::input::json::Node;

static SCHEMA: Schema = Schema::new(include_str!("../../../schema/responses.schema.json"));
static ITEM: Definition = Definition::new(&SCHEMA, "item", "this item");
static TOOL: Definition = Definition::new(&SCHEMA, "tool", "this tool");

pub(super) static FORMAT: Format = Format {
    layout: Layout::Lists(&SHAPE),
    signs: &["function_call", "function_call_output", "custom_tool_call", "output_text"],
    write: Some(write::write),
    has_namespaces: true,
    settings: Some(&SETTINGS),
    repair: Some(Repair {
        result: |new| {
            let kind = match new.call.str("type")? {
                "function_call" => "function_call_output",
                "custom_tool_call" => "custom_tool_call_output",
                _ => return None,
            };
            Some(strings(&[("type", kind), ("call_id", new.id), ("output", new.text)]))
        },
        place: |items, last, results| {
            let id_of =
                |item: &Node| item.get_any(items::CALL_ID).or(item.get("id")).and_then(fields::id);
            Some(Insertion::After(items.iter().find(|item| id_of(item) == last.id)?.span, results))
        },
    }),
    ..Format::new("responses", &SCHEMA, detect, read::read)
};

pub(super) static API: Api = Api {
    name: "responses",
    path: "/responses",
    provider: Provider::OpenAi,
    format: &FORMAT,
    is_response: |node| {
        let is_output = |item: &Node| is_item(item) || item.str("type") == Some("message");
        node.get("output").is_some_and(Node::is_array)
            && (node.str("object") == Some("response") || node.list("output").iter().any(is_output))
    },
    is_event: assemble::is_event,
    ends_reply: assemble::ends_reply,
    sends_done: false,
    assemble: assemble::assemble,
    events: respond::events,
    respond: respond::respond,
};

static SETTINGS: Names = Names {
    max_tokens: &["max_output_tokens"],
    stop: &[],
    temperature: &["temperature"],
    top_p: &["top_p"],
    parallel_calls: &["parallel_tool_calls"],
};

static SHAPE: Shape = Shape {
    name: "responses",
    is_entry: is_item,
    is_message: |_| false,
    tool_part_count: |item| items::is_call_or_result(item).into(),
};

fn detect(input: &Input<'_>) -> Option<Confidence> {
    let lists = input.lists();
    lists.match_shape(&SHAPE, || {
        lists.found.iter().any(shows_signs) || read::string_prompts(input).is_some()
    })
}

/// True if a conversation without calls has keys or parts that only this format has.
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
