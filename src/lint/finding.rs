//! What a rule reports. Rules never print, and never count lines.

use super::Level;
use crate::input::json::{Span, Str};

#[derive(Clone, Debug)]
pub struct Finding {
    /// Set by the linter, as is `level`.
    pub rule: &'static str,
    pub level: Level,
    pub span: Span,
    pub message: String,
    /// What to do about it.
    pub help: String,
    pub conversation: Option<usize>,
    pub call_id: Option<Str>,
    /// Other places that explain this one, each with a label.
    pub related: Vec<(Span, String)>,
}

impl Finding {
    pub fn new(span: Span, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self {
            rule: "",
            level: Level::Error,
            span,
            message: message.into(),
            help: help.into(),
            conversation: None,
            call_id: None,
            related: Vec::new(),
        }
    }

    pub fn about_call(self, id: &Option<Str>) -> Self {
        Self { call_id: id.clone(), ..self }
    }

    pub fn related(mut self, span: Span, label: impl Into<String>) -> Self {
        self.related.push((span, label.into()));
        self
    }

    /// For a fault that matters less in this format than the rule's default says.
    pub fn at_most(self, level: Level) -> Self {
        Self { level, ..self }
    }
}
