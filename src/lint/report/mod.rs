//! Findings with their lines and columns, and the forms in which they are printed.

mod baseline;
mod excerpt;
pub mod github;
pub mod json;
mod locate;
mod merge;
#[cfg(feature = "cli")]
pub mod sarif;
pub mod statistics;
#[cfg(feature = "cli")]
pub mod text;

use serde::Serialize;

pub use self::baseline::{Baseline, BaselineError};
pub use self::excerpt::Excerpt;
pub use self::locate::{Detail, locate};
pub use self::merge::{Merged, PartReport};
use super::fix::Safety;
use super::{Level, RuleId};
use crate::input::Position;
use crate::privacy::Masked;

#[derive(Debug, Default)]
pub struct Report {
    /// Sorted by path.
    pub files: Vec<FileReport>,
    /// Files in folders that showed no sign of being a transcript.
    pub skipped: Vec<String>,
    /// How many files in folders were not opened.
    pub not_looked_at: usize,
    /// How many findings a baseline has removed.
    pub baselined: usize,
}

#[derive(Debug, Default)]
pub struct FileReport {
    pub path: String,
    pub format: Option<&'static str>,
    /// Present only in a report that shows notes.
    pub messages_at: Option<Masked>,
    /// The findings that the [`Detail`] asked for, in order of position.
    pub findings: Vec<Located>,
    /// Counts all findings, including those left out of `findings`.
    pub counts: Counts,
}

/// A finding that is masked and located, and so no longer needs its document.
#[derive(Debug)]
pub struct Located {
    pub rule: RuleId,
    pub level: Level,
    pub message: Masked,
    pub help: Masked,
    pub place: Place,
    pub conversation: Option<usize>,
    pub call_id: Option<Masked>,
    pub related: Vec<(Place, Masked)>,
    pub fix: Option<Safety>,
    /// What a baseline knows it by, if the [`Detail`] asked for that and a baseline may hold it.
    pub fingerprint: Option<String>,
}

impl Located {
    /// Its own place, and the related ones.
    pub fn places(&mut self) -> impl Iterator<Item = &mut Place> {
        self.related.iter_mut().map(|(place, _)| place).chain([&mut self.place])
    }
}

impl Place {
    pub fn move_to(&mut self, to: impl Fn(Position) -> Position) {
        (self.start, self.end) = (to(self.start), to(self.end));
    }
}

#[derive(Debug)]
pub struct Place {
    pub start: Position,
    /// The position just past the last character.
    pub end: Position,
    /// The JSON pointer within the top-level value that contains it; `None` outside any.
    pub pointer: Option<Masked>,
    pub excerpt: Option<Excerpt>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Counts {
    pub errors: usize,
    pub warnings: usize,
    pub notes: usize,
}

impl Counts {
    pub fn of(levels: impl IntoIterator<Item = Level>) -> Self {
        let mut counts = Self::default();
        for level in levels {
            match level {
                Level::Error => counts.errors += 1,
                Level::Warning => counts.warnings += 1,
                Level::Note => counts.notes += 1,
            }
        }
        counts
    }

    pub fn add(self, other: Self) -> Self {
        Self {
            errors: self.errors + other.errors,
            warnings: self.warnings + other.warnings,
            notes: self.notes + other.notes,
        }
    }

    fn less(self, other: Self) -> Self {
        Self {
            errors: self.errors - other.errors,
            warnings: self.warnings - other.warnings,
            notes: self.notes - other.notes,
        }
    }

    /// True if these counts fail a run. With `strict`, warnings do too.
    pub fn fail(self, strict: bool) -> bool {
        self.errors > 0 || strict && self.warnings > 0
    }
}

impl Report {
    /// Drops the findings that `detail` does not ask for. They stay in the counts.
    pub fn narrow(&mut self, detail: Detail) {
        for file in &mut self.files {
            file.findings.retain(|finding| finding.level >= detail.lowest);
            detail.truncate_by_severity(&mut file.findings, |finding| finding.level);
        }
    }

    pub fn counts(&self) -> Counts {
        self.files.iter().map(|file| file.counts).fold(Counts::default(), Counts::add)
    }
}
