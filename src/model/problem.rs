//! A problem that a reader found and recovered from.

use crate::input::json::Span;

#[derive(Clone, Debug)]
pub struct Problem {
    pub kind: ProblemKind,
    pub span: Span,
    pub message: String,
    pub help: String,
}

/// Each kind is reported by the rule of the same name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProblemKind {
    Syntax,
    UnknownFormat,
    Schema,
    NonstandardJson,
    Layout,
    MixedDialect,
    UnknownRecord,
    AmbiguousResponse,
    EmptyToolCalls,
}

impl ProblemKind {
    pub fn loses_content(self) -> bool {
        matches!(self, Self::Syntax | Self::UnknownFormat)
    }
}

impl Problem {
    pub fn new(
        kind: ProblemKind,
        span: Span,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Self {
        Self { kind, span, message: message.into(), help: help.into() }
    }

    /// True if some of the file could not be read.
    pub fn loses_content(&self) -> bool {
        self.kind.loses_content()
    }
}
