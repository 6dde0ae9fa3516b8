//! A message and its parts.

use std::borrow::Cow;

use crate::input::json::{self, Member, Node, Span, Str};

#[derive(Clone, Debug, Default)]
pub struct Message {
    pub role: Role,
    /// In the order in which they were said.
    pub parts: Vec<Part>,
    /// The format marks this message as the agent's own text, not a person's.
    pub injected: bool,
    pub model: Option<Str>,
    pub time: Option<Str>,
    pub usage: Option<Usage>,
    /// Fields that the model has no place for. Writers carry or list them.
    pub extras: Vec<Member>,
    /// Reasoning as its vendor signed or encrypted it, which no other vendor accepts.
    pub sealed: Vec<Node>,
    /// The message as it was read, and so its place. The first record, where it takes several.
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
    /// No turn of the conversation: a role that is wrong, or one for the application alone.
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

/// Decoded text, with the place of the JSON string that holds it.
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

#[derive(Clone, Debug, Default)]
pub struct Call {
    /// `None` when absent or empty.
    pub id: Option<Str>,
    /// The format gives this kind of call no id, so none is missing.
    pub anonymous: bool,
    /// The provider defines the tool, so it need not be among those on offer.
    pub built_in: bool,
    /// Its output is recorded for its whole batch, so it needs no result of its own.
    pub shares_output: bool,
    /// Empty when the recording names no tool, which the schema reports.
    pub name: Str,
    pub arguments: Arguments,
    pub span: Span,
    pub name_span: Span,
    pub arguments_span: Span,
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
    /// The arguments as an object, if they are one. No arguments are an empty object.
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
    /// The format gives this kind of result no id, so none is missing.
    pub anonymous: bool,
    pub tool_name: Option<Text>,
    /// Text, media and opaque parts. Structured output is its JSON text.
    pub content: Vec<Part>,
    pub flag: Option<Flag>,
    pub span: Span,
}

/// What the format itself says about a result, apart from the result's text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flag {
    Failed,
    Denied,
    /// Progress only: the call stays open for another result.
    Running,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    /// All that the model read, cached tokens included.
    pub input: Option<u64>,
    pub cached: Option<u64>,
    pub output: Option<u64>,
}

impl ToolResult {
    pub fn text(&self) -> Cow<'_, str> {
        joined_text(&self.content)
    }
}

impl Message {
    pub fn span(&self) -> Span {
        self.raw.span
    }

    /// What was said: text and refusal parts, joined by line breaks.
    pub fn text(&self) -> Cow<'_, str> {
        joined_text(&self.parts)
    }

    pub fn calls(&self) -> impl Iterator<Item = &Call> {
        self.parts.iter().filter_map(|part| match part {
            Part::Call(call) => Some(call),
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
