//! The formats: how each is recognised, read into the model, and written from it.

mod anthropic;
mod atif;
mod chat;
mod claude_code;
mod codex;
mod course;
mod detect;
pub mod read;
mod responses;
pub mod schema;
mod write;

pub use chat::respellings;
pub use course::{RESENT_UNDER, course_objections, looks_like_course};
pub use detect::unknown::shows_signs;
pub use read::input::{Input, Record};
pub use write::{Conversion, Converted, convert, repair};

use self::detect::{lists, unknown};
use self::schema::Schema;
use self::write::Job;
use self::write::losses::Losses;
use crate::input::json::Node;
use crate::model::Transcript;

/// In the order of detection: the first that recognises a file reads it.
pub static FORMATS: &[&Format] = &[
    &course::FORMAT,
    &atif::FORMAT,
    &codex::FORMAT,
    &claude_code::FORMAT,
    &responses::FORMAT,
    &anthropic::FORMAT,
    &chat::CAMEL,
    &chat::CHAT,
];

/// How the formats that are a list of messages spell one. The first that fits a call has it.
static SHAPES: [&lists::Shape; 3] = [&chat::SHAPE, &anthropic::SHAPE, &responses::SHAPE];

/// Writes the job's conversations, or says what the user must supply first.
type Writer = fn(&Job<'_>, &mut Losses) -> Result<String, String>;

pub struct Format {
    pub name: &'static str,
    schema: &'static Schema,
    recognises: fn(&Input<'_>) -> bool,
    read: fn(&Input<'_>) -> Transcript,
    write: Option<Writer>,
}

impl Format {
    pub fn named(name: &str) -> Option<&'static Self> {
        FORMATS.iter().copied().find(|format| format.name == name)
    }

    /// The JSON Schema, as it stands in `schema/`.
    pub fn schema(&self) -> &'static str {
        self.schema.text
    }

    pub fn is_writable(&self) -> bool {
        self.write.is_some()
    }
}

impl std::fmt::Debug for Format {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(self.name)
    }
}

/// Reads `input` as `format`, or as the one that it is recognised to be.
pub fn read(input: &Input<'_>, format: Option<&'static Format>) -> Transcript {
    if let Some(refusal) = course::refuse_trajectory(input) {
        return Transcript { problems: vec![refusal], ..Transcript::default() };
    }
    let recognised = || FORMATS.iter().copied().find(|format| (format.recognises)(input));
    let chosen = format.or_else(recognised);
    if format.is_none() && chosen.is_some_and(|format| is_list_format(format.name)) {
        let problems: Vec<_> = course::refuse_wrapped(input).into_iter().collect();
        if !problems.is_empty() {
            return Transcript { problems, ..Transcript::default() };
        }
    }
    let mut transcript = chosen.map(|format| (format.read)(input)).unwrap_or_default();
    transcript.conversations.retain(|conversation| !conversation.timeline.is_empty());
    for (index, conversation) in transcript.conversations.iter_mut().enumerate() {
        conversation.number = index + 1;
    }
    let is_empty = transcript.conversations.is_empty();
    if !is_empty || transcript.header.is_some() {
        transcript.format = chosen.map(|format| format.name);
    }
    // The messages may be in what did not parse, which has its own finding.
    if is_empty && input.gaps.is_empty() {
        transcript.problems.retain(|problem| !problem.loses_content());
        transcript.problems.extend(unknown::explain(input, chosen, recognised()));
    }
    transcript
}

fn is_list_format(name: &str) -> bool {
    name == chat::CAMEL.name || SHAPES.iter().any(|shape| shape.name == name)
}

/// Whether each of several values is a conversation that stands alone, as in a data set.
pub fn has_conversation_a_value(transcript: &Transcript, values: &[Node]) -> bool {
    let is_log =
        !transcript.format.is_some_and(|name| is_list_format(name) || name == atif::FORMAT.name)
            || transcript.conversations.iter().any(|each| !each.requests.is_empty());
    let spans = transcript.conversations.iter().map(|conversation| conversation.span);
    !is_log && values.len() > 1 && spans.eq(values.iter().map(|value| value.span))
}

/// The format, unless more of the file could still change it: plain text fits `chat` and others.
pub fn settled(transcript: &Transcript) -> Option<&'static Format> {
    transcript.format.filter(|&name| name != chat::CHAT.name).and_then(Format::named)
}

/// Of the formats of two parts of a file, the one to name the file by.
pub fn more_telling(
    first: Option<&'static str>,
    next: Option<&'static str>,
) -> Option<&'static str> {
    first.filter(|&name| name != chat::CHAT.name).or(next).or(first)
}
