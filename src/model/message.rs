//! A message and its parts.

use std::borrow::Cow;

use crate::input::json::{self, Member, Node, Span, Str};

#[derive(Clone, Debug, Default)]
pub struct Message {
    pub role: Role,
    /// In their recorded order.
    pub parts: Vec<Part>,
    /// True if the format marks this as text that the agent added, and no person typed.
    pub injected: bool,
    /// True for a reply that the next request did not send back.
    pub discarded: bool,
    /// True for a reply whose stream broke off.
    pub incomplete: bool,
    pub model: Option<Str>,
    pub time: Option<Str>,
    pub usage: Option<Usage>,
    /// Unknown fields. Writers keep them or list them as losses.
    pub extras: Vec<Member>,
    /// Reasoning as its vendor signed or encrypted it, which no other vendor accepts.
    pub sealed: Vec<Node>,
    /// The items that a reply was joined from, where a format gives each an id or a phase.
    pub items: Vec<Node>,
    /// The source JSON, which also gives the span. The first record, if there are several.
    pub raw: Node,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Role {
    System,
    Developer,
    #[default]
    User,
    Assistant,
    /// Holds results. Where a format puts results in a user message, its reader splits them out.
    Tool,
    /// Not a turn: an invalid role, or an event that only the application sees.
    Other(Str),
}

impl Role {
    pub fn name(&self) -> &str {
        match self {
            Self::System => "system",
            Self::Developer => "developer",
            Self::User => "user",
            Self::Assistant => "assistant",
            Self::Tool => "tool",
            Self::Other(name) => name,
        }
    }

    pub fn gives_instructions(&self) -> bool {
        matches!(self, Self::System | Self::Developer)
    }
}

#[derive(Clone, Debug)]
pub enum Part {
    Text(Text),
    Reasoning(Text),
    /// The model declined to answer.
    Refusal(Text),
    Media(Media),
    Call(Call),
    Result(ToolResult),
    /// A part of a kind that we do not know, kept whole.
    Opaque(Node),
}

/// Decoded text, with the span of the JSON string that holds it.
#[derive(Clone, Debug, Default)]
pub struct Text {
    pub text: Str,
    pub span: Span,
}

impl Text {
    pub fn of(node: &Node) -> Option<Self> {
        Some(Self { text: node.as_string()?.clone(), span: node.span })
    }
}

#[derive(Clone, Debug)]
pub struct Media {
    pub kind: MediaKind,
    /// A `data:` URL for embedded bytes; else the URL, path or file id, which is never opened.
    pub source: Str,
    pub raw: Node,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MediaKind {
    Image,
    Audio,
    File,
}

impl MediaKind {
    /// The kind of a media type such as `image/png`, or of a word such as `image`.
    pub fn of(name: &str) -> Self {
        match name {
            _ if name.starts_with("image") => Self::Image,
            _ if name.starts_with("audio") => Self::Audio,
            _ => Self::File,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Call {
    /// `None` when absent or empty.
    pub id: Option<Str>,
    /// True if the format gives this kind of call no id.
    pub anonymous: bool,
    /// True if the provider defines the tool, so that it need not be in the tool list.
    pub built_in: bool,
    /// True if one result covers its whole batch, so that it needs none of its own.
    pub shares_output: bool,
    /// True if the run shows why it may have no result, as when the user stopped it.
    pub may_stay_open: bool,
    /// True if other turns may come before its result, whatever the format's rule is.
    pub may_be_late: bool,
    /// True if the model wrote it in the text of its reply.
    pub in_text: bool,
    /// True if its markup has no types, so that each argument was read as a string.
    pub is_untyped: bool,
    /// The group of tools that it names one of.
    pub namespace: Option<Str>,
    /// Empty when the recording names no tool, which the schema reports.
    pub name: Str,
    pub arguments: Arguments,
    pub span: Span,
    pub name_span: Span,
    pub arguments_span: Span,
}

impl Call {
    /// Makes a call that a reply has in its text, at `span`.
    pub fn in_text(name: Str, arguments: Arguments, span: Span) -> Self {
        let (name_span, arguments_span) = (span, span);
        Self {
            anonymous: true,
            in_text: true,
            name,
            arguments,
            span,
            name_span,
            arguments_span,
            ..Self::default()
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Arguments {
    #[default]
    None,
    /// A string that should hold one JSON object, but may not.
    Encoded(Str),
    Json(Node),
    /// Free text by design, as a custom tool takes.
    Free(Str),
}

impl Arguments {
    /// Parses the arguments, if they are an object. Absent arguments give an empty object.
    pub fn object(&self) -> Option<Node> {
        match self {
            Self::None => Some(Node::from_members([])),
            Self::Encoded(text) if text.trim().is_empty() => Some(Node::from_members([])),
            Self::Encoded(text) => json::parse(text).ok().filter(Node::is_object),
            Self::Json(node) => Some(node.clone()).filter(Node::is_object),
            Self::Free(_) => None,
        }
    }

    pub fn text(&self) -> Cow<'_, str> {
        match self {
            Self::None => "{}".into(),
            Self::Encoded(text) if text.trim().is_empty() => "{}".into(),
            Self::Encoded(text) | Self::Free(text) => text.as_str().into(),
            Self::Json(node) => json::write::spaced(node).into(),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct ToolResult {
    /// `None` when absent or empty.
    pub call_id: Option<Str>,
    /// True if the format gives this kind of result no id.
    pub anonymous: bool,
    pub tool_name: Option<Text>,
    /// Text, media and opaque parts. Structured output is its JSON text.
    pub content: Vec<Part>,
    pub flag: Option<Flag>,
    pub span: Span,
}

/// A result's status as the format records it, apart from its text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flag {
    Failed,
    Denied,
    /// Progress only: the call stays open for another result.
    Running,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Usage {
    /// All input tokens, including cached ones.
    pub input: Option<u64>,
    pub cached: Option<u64>,
    pub output: Option<u64>,
}

impl Usage {
    /// Adds two usages. A count is known if either has it.
    pub fn plus(self, other: Self) -> Self {
        let add = |a: Option<u64>, b| a.into_iter().chain(b).reduce(u64::saturating_add);
        Self {
            input: add(self.input, other.input),
            cached: add(self.cached, other.cached),
            output: add(self.output, other.output),
        }
    }
}

/// The text of the placeholder that stands for a result that was not recorded.
pub const NO_RESULT: &str = "[No result was recorded for this call.]";

impl ToolResult {
    pub fn text(&self) -> Cow<'_, str> {
        joined_text(&self.content)
    }
}

impl Message {
    pub fn span(&self) -> Span {
        self.raw.span
    }

    /// The text and refusal parts, joined by line breaks.
    pub fn text(&self) -> Cow<'_, str> {
        joined_text(&self.parts)
    }

    pub fn calls(&self) -> impl Iterator<Item = &Call> {
        self.parts.iter().filter_map(|part| match part {
            Part::Call(call) => Some(call),
            _ => None,
        })
    }

    pub fn calls_mut(&mut self) -> impl Iterator<Item = &mut Call> {
        self.parts.iter_mut().filter_map(|part| match part {
            Part::Call(call) => Some(call),
            _ => None,
        })
    }

    pub fn results_mut(&mut self) -> impl Iterator<Item = &mut ToolResult> {
        self.parts.iter_mut().filter_map(|part| match part {
            Part::Result(result) => Some(result),
            _ => None,
        })
    }

    pub fn results(&self) -> impl Iterator<Item = &ToolResult> {
        self.parts.iter().filter_map(|part| match part {
            Part::Result(result) => Some(result),
            _ => None,
        })
    }
}

fn joined_text(parts: &[Part]) -> Cow<'_, str> {
    let mut texts = parts.iter().filter_map(|part| match part {
        Part::Text(text) | Part::Refusal(text) => Some(text.text.as_str()),
        _ => None,
    });
    let first = Cow::Borrowed(texts.next().unwrap_or(""));
    texts.fold(first, |mut all, next| {
        all.to_mut().push('\n');
        all.to_mut().push_str(next);
        all
    })
}
