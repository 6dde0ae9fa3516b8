//! The model that every reader produces. Nothing here knows a format's key names.

mod conversation;
pub mod history;
mod loss;
mod message;
pub mod pairing;
mod problem;

pub use conversation::{
    Changes, Conversation, Lateness, MessageId, PairingRules, Remark, Request, Rewrite, Tool,
    ToolKind, Toolset,
};
pub use loss::Loss;
pub use message::{
    Arguments, Call, Flag, Media, MediaKind, Message, NO_RESULT, Part, Role, Text, ToolResult,
    Usage,
};
pub use problem::{Problem, ProblemKind};

use crate::input::json::{Node, Span, Str};

#[derive(Debug, Default)]
pub struct Transcript {
    /// The format's public name. `None` when the file was not understood.
    pub format: Option<&'static str>,
    /// True if the file is a transcript of a kind that cannot be read.
    pub is_refused: bool,
    pub header: Option<Header>,
    pub conversations: Vec<Conversation>,
    /// The JSON pointer of the message list that was read, when a wrapper holds it.
    pub messages_at: Option<String>,
    /// True if the messages were taken out of an archive, a stream or a log with a header, so that
    /// the file is not itself in their format.
    pub is_unpacked: bool,
    /// The texts that the file holds only in pieces, as a stream does, or encoded.
    pub joined: Vec<Vec<Text>>,
    /// What went wrong while reading. Everything else was still read.
    pub problems: Vec<Problem>,
}

impl Transcript {
    /// True if any conversation could be read.
    pub fn is_understood(&self) -> bool {
        !self.conversations.is_empty()
    }
}

/// A recording's metadata.
#[derive(Clone, Debug, Default)]
pub struct Header {
    pub provenance: Option<Provenance>,
    pub agent: Option<Text>,
    pub agent_version: Option<Text>,
    pub agent_license: Option<Text>,
    pub recorded_on: Option<Text>,
    pub configuration: Option<Text>,
    pub task: Option<Text>,
    pub note: Option<Text>,
    /// `None` where the format has no such list.
    pub redactions: Option<Redactions>,
    pub raw: Node,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Provenance {
    /// Written as an example; no agent ran.
    MadeSample,
    TeacherRecording,
}

#[derive(Clone, Debug, Default)]
pub struct Redactions {
    pub reasons: Vec<Str>,
    /// The span of the list.
    pub span: Span,
}
