//! Gemini's API: each message is a list of parts, whose keys say what they are. Every key has a
//! camelCase spelling and a snake_case one.

mod adk;
mod content;
mod request;

pub(super) use content::{read_content, read_into};
pub(super) use request::{read_usage, usage};

use super::detect::Confidence;
use super::detect::lists::{List, Shape};
use super::read::list::ListReader;
use super::schema::{Definition, Schema};
use super::write::settings::Names;
use super::{Format, Input, Layout};
use crate::input::json::{Node, Span};
use crate::model::{Lateness, PairingRules, Transcript};

static SCHEMA: Schema = Schema::new(include_str!("../../../schema/gemini.schema.json"));
static CONTENT: Definition = Definition::new(&SCHEMA, "content", "this message");
static EVENT: Definition = Definition::new(&SCHEMA, "event", "this event");
static TOOL: Definition = Definition::new(&SCHEMA, "tool", "this tool");

pub(super) static FORMAT: Format = Format {
    layout: Layout::Lists(&SHAPE),
    signs: &["functionCall", "functionResponse", "function_response"],
    settings: Some(&Names {
        max_tokens: &["maxOutputTokens", "max_output_tokens"],
        stop: &["stopSequences", "stop_sequences"],
        temperature: &["temperature"],
        top_p: &["topP", "top_p"],
        parallel_calls: &[],
    }),
    ..Format::new("gemini", &SCHEMA, detect, read)
};

pub(super) const CALL: &[&str] = &["functionCall", "function_call"];
pub(super) const RESULT: &[&str] = &["functionResponse", "function_response"];

static SHAPE: Shape = Shape {
    name: "gemini",
    is_entry: has_own_parts,
    is_message: has_own_parts,
    tool_part_count: |message| {
        let is_about_tool = |part: &&Node| part.get_any(CALL).or(part.get_any(RESULT)).is_some();
        message.list("parts").iter().filter(is_about_tool).count()
    },
};

static READER: ListReader = ListReader {
    shape: &SHAPE,
    message: &CONTENT,
    request: request::REQUEST,
    pairing: PairingRules { lateness: Lateness::Forbidden, any_order: false, continues: false },
    read_field: |member, _, fields| request::read_field(member, fields),
    read_messages: |list, _, out| list.iter().for_each(|it| content::read_into(it, |_| {}, out)),
    read_response: request::read_response,
};

/// True for a message whose parts are Gemini's. Without a role, it must have nothing else.
fn has_own_parts(node: &Node) -> bool {
    let Some(first) = node.get("parts").and_then(|parts| parts.one_or_many().first()) else {
        return false;
    };
    let is_own = first.get("type").is_none() && first.get_any(content::PART_KEYS).is_some();
    match node.str("role") {
        Some("user" | "model" | "system" | "function" | "tool" | "assistant" | "") => {
            (is_own || first.as_str().is_some()) && node.get("content").is_none()
        }
        Some(_) => false,
        None => is_own && node.values().filter(|it| !it.is_null()).count() == 1,
    }
}

fn detect(input: &Input<'_>) -> Option<Confidence> {
    let has_signs =
        || input.lists().messages().any(has_own_parts) || READER.bare_responses(input).is_some();
    input.match_records(adk::is_record).or_else(|| input.lists().match_shape(&SHAPE, has_signs))
}

fn read(input: &Input<'_>) -> Transcript {
    if input.match_records(adk::is_record).is_some() {
        return adk::READER.read(input);
    }
    if READER.bare_responses(input).is_none() {
        return READER.read(input);
    }
    // A stream may be saved with a chunk on each line, and ends with the one that says why.
    let ends = |chunk: &&Node| chunk.is_array() || request::finish_reason(chunk).is_some();
    let join = |chunks: &[&Node]| match chunks {
        [only] => (*only).clone(),
        _ => {
            let span = chunks.iter().map(|it| it.span).fold(Span::default(), Span::cover);
            Node { span, ..Node::array(chunks.iter().flat_map(|it| it.one_or_many()).cloned()) }
        }
    };
    let responses: Vec<_> = input.lists().others.split_inclusive(ends).map(join).collect();
    READER.read_lists(input, &responses.iter().map(List::none_in).collect::<Vec<_>>(), &[])
}
