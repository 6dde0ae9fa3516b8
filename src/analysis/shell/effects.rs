//! What a call is expected to do, before its result says whether it did.

use super::{Condition, Filter};
use crate::analysis::test_reports::runners::Runs;
use crate::analysis::test_reports::selection::Selection;
use crate::analysis::{Change, FileEdit};
use crate::input::json::Str;

/// An effect on files. A path may hold a wildcard or an unknown variable.
#[derive(Debug, PartialEq)]
pub enum Effect {
    Changes(FileEdit),
    /// Replaces a file with content that the recording does not show.
    Overwrites(String),
    Copies {
        from: String,
        to: String,
    },
    /// Saves output that only describes the project, such as a test report or a diff.
    Logs(String),
    Reads(String),
    /// Names a file for a program's output, as in `cc -o demo`.
    Generates(String),
    MakesFolder(String),
    RemovesFolder(String),
    /// Changes files that it does not name, as `git reset --hard` does.
    Unnamed,
    /// Sets the uncommitted changes aside, as `git stash` does.
    Stashes,
    Unstashes,
}

impl Effect {
    pub fn change(path: &str, change: Change) -> Self {
        Self::Changes(FileEdit { path: path.to_owned(), change })
    }

    pub fn changes_files(&self) -> bool {
        !matches!(self, Self::Logs(_) | Self::Reads(_) | Self::Generates(_) | Self::MakesFolder(_))
    }

    pub fn is_unnamed(&self) -> bool {
        matches!(self, Self::Unnamed | Self::Stashes | Self::Unstashes)
    }
}

/// One pipeline of a shell script. A call to any other kind of tool is a single stage.
#[derive(Debug, Default)]
pub struct Stage {
    /// The first program of the pipeline.
    pub program: Str,
    /// The working directory. Empty for the one that the agent started in.
    pub folder: Str,
    pub condition: Condition,
    pub effects: Vec<Effect>,
    pub runs: Runs,
    /// The tests that it asks for, if it runs any.
    pub selection: Selection,
    pub filter: Filter,
    /// Its exit code is that of a later command in the pipeline.
    pub is_piped: bool,
    /// The text that it prints before an exit code, as in `echo "exit: $?"`.
    pub status_label: Option<String>,
}

impl Stage {
    pub fn changes_files(&self) -> bool {
        self.effects.iter().any(Effect::changes_files)
    }
}

/// The index of the stage that is taken to have printed a step's test report. Among programs that
/// may run anything it is the first, so that a change after any of them counts as untested.
pub fn test_stage(stages: &[Stage]) -> Option<usize> {
    match stages.iter().map(|stage| stage.runs).max()? {
        Runs::Nothing => None,
        Runs::Anything => stages.iter().position(|stage| stage.runs == Runs::Anything),
        runs => stages.iter().rposition(|stage| stage.runs == runs),
    }
}
