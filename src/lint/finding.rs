//! What a rule reports. Lines and columns are computed later, and only for what is printed.

use super::fix::{Fix, Safety};
use super::{Level, RuleId};
use crate::input::json::{Span, Str};

#[derive(Clone, Debug)]
pub struct Finding {
    /// Set by [`RuleId::run`], as is `level`.
    pub rule: RuleId,
    pub level: Level,
    pub span: Span,
    pub message: String,
    /// What to do about it.
    pub help: String,
    pub conversation: Option<usize>,
    pub call_id: Option<Str>,
    /// Other places that explain this one, each with a label.
    pub related: Vec<(Span, String)>,
    /// Present if turnlint can fix it.
    pub fix: Option<Fix>,
}

impl Finding {
    pub fn new(span: Span, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self {
            rule: RuleId::Syntax,
            level: Level::Error,
            span,
            message: message.into(),
            help: help.into(),
            conversation: None,
            call_id: None,
            related: Vec::new(),
            fix: None,
        }
    }

    pub fn about_call(self, id: &Option<Str>) -> Self {
        Self { call_id: id.clone(), ..self }
    }

    pub fn related(mut self, span: Span, label: impl Into<String>) -> Self {
        self.related.push((span, label.into()));
        self
    }

    pub fn with_fix(self, fix: impl Into<Option<Fix>>) -> Self {
        Self { fix: fix.into(), ..self }
    }

    /// True if it has a fix that `safety` allows.
    pub fn has_fix(&self, safety: Safety) -> bool {
        self.fix.is_some_and(|fix| fix.safety <= safety)
    }

    /// Lowers the level below the rule's default, unless the user has chosen one.
    pub fn at_most(self, level: Level) -> Self {
        Self { level, ..self }
    }
}
