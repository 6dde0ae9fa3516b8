//! The choices that apply to one file.

use foldhash::HashMap;
use serde::Serialize;

use crate::analysis::Vocabulary;
use crate::privacy::Policy;
use crate::source::Limits;

#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// Rules whose level is not their default; `None` turns one off.
    pub levels: HashMap<&'static str, Option<Level>>,
    /// Calls at the very end need no result yet.
    pub allow_pending: bool,
    pub limits: Limits,
    pub vocabulary: Vocabulary,
    pub privacy: Policy,
    pub course_title: Option<String>,
}

/// How much a finding matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Level {
    /// Worth knowing; never fails a run.
    Note,
    /// Fails a run under `--strict`.
    Warning,
    /// Fails a run.
    Error,
}

impl Level {
    /// `note`, `warning` or `error`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}
