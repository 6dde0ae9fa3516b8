//! The formats: how each is recognised, read into the model, and written from it.

mod anthropic;
mod atif;
mod bedrock;
mod chat;
mod claude_code;
mod codex;
mod copilot_cli;
mod course;
mod detect;
mod gemini;
mod gemini_cli;
mod inspect;
mod langchain;
mod opencode;
mod otel;
mod pi;
mod qwen_code;
pub mod read;
mod responses;
pub mod schema;
mod sharegpt;
pub mod wire;
mod write;

pub use chat::respellings;
pub use claude_code::files as session_files;
pub use course::course_objections;
pub use detect::unknown::shows_signs;
pub use detect::{has_conversation_per_record, more_specific, settled};
pub use read::input::{Input, Record};
pub use write::losses::Losses;
pub use write::plan::FREE_TEXT_KEY;
pub use write::{Conversion, ConvertError, Converted, convert, repair};

use self::detect::Confidence;
use self::detect::lists::Shape;
use self::schema::Schema;
use self::write::Job;
use self::write::repair::Repair;
use self::write::settings::Names;
use crate::model::{Problem, Transcript};

/// Every format. If several match a file equally well, the first reads it.
pub static FORMATS: &[&Format] = &[
    &course::FORMAT,
    &atif::FORMAT,
    &codex::FORMAT,
    &claude_code::FORMAT,
    &gemini_cli::FORMAT,
    &qwen_code::FORMAT,
    &pi::FORMAT,
    &opencode::FORMAT,
    &copilot_cli::FORMAT,
    &inspect::FORMAT,
    &otel::FORMAT,
    &sharegpt::FORMAT,
    &gemini::FORMAT,
    &bedrock::FORMAT,
    &responses::FORMAT,
    &anthropic::FORMAT,
    &chat::CAMEL,
    &chat::CHAT,
    &langchain::FORMAT,
];

/// Describes one format. Code outside `formats` uses these fields, and never tests its name.
pub struct Format {
    pub name: &'static str,
    schema: &'static Schema,
    layout: Layout,
    /// How well a file matches. `None` if it does not.
    detect: fn(&Input<'_>) -> Option<Confidence>,
    /// Keys and values that identify a file that does not parse.
    signs: &'static [&'static str],
    /// How a line starts that the format's exporter prints before the JSON.
    banner: Option<&'static str>,
    /// True if its files may be zip archives.
    is_archived: bool,
    read: fn(&Input<'_>) -> Transcript,
    /// Rejects a variant of this format that would be misread as the detected format.
    refuse: fn(&Input<'_>, Option<&Format>) -> Option<Problem>,
    /// Given a file's first bytes, the key under which its requests resend their messages.
    resent_under: fn(&[u8]) -> Option<&'static str>,
    write: Option<Writer>,
    /// True if a file holds one conversation, and ends in a reply.
    pub is_one_run: bool,
    /// True if it groups tools in namespaces.
    has_namespaces: bool,
    /// The format's keys for the request settings that all providers share.
    settings: Option<&'static Names>,
    /// How fixes add results. `None` for an agent's own log, which the agent may still use.
    pub repair: Option<Repair>,
}

type Writer = fn(&Job<'_>, &mut Losses) -> Result<String, ConvertError>;

/// How a format's conversations are laid out in a file.
#[derive(Clone, Copy)]
enum Layout {
    /// Each is a list of messages of this shape, under any wrapper.
    Lists(&'static Shape),
    /// Each is one record.
    Documents,
    /// Each takes many records.
    Records,
}

impl Format {
    /// Makes a read-only format with defaults, for use with `..Format::new(…)`.
    const fn new(
        name: &'static str,
        schema: &'static Schema,
        detect: fn(&Input<'_>) -> Option<Confidence>,
        read: fn(&Input<'_>) -> Transcript,
    ) -> Self {
        Self {
            name,
            schema,
            detect,
            read,
            layout: Layout::Records,
            signs: &[],
            banner: None,
            is_archived: false,
            refuse: |_, _| None,
            resent_under: |_| None,
            write: None,
            is_one_run: false,
            has_namespaces: false,
            settings: None,
            repair: None,
        }
    }

    /// The format that `transcript` was read as.
    pub fn of(transcript: &Transcript) -> Option<&'static Self> {
        Self::named(transcript.format?)
    }

    fn shape(&self) -> Option<&'static Shape> {
        if let Layout::Lists(shape) = self.layout { Some(shape) } else { None }
    }

    /// True if both are lists of the same shape, as the dialects of chat are.
    fn has_shape_of(&self, other: &Self) -> bool {
        self.shape().zip(other.shape()).is_some_and(|(own, other)| own.name == other.name)
    }

    pub fn named(name: &str) -> Option<&'static Self> {
        FORMATS.iter().copied().find(|format| format.name == name)
    }

    /// The text of the format's JSON Schema, from `schema/`.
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
