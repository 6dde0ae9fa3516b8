//! The evidence for a verdict: file changes and test runs, in the order that they happened.

use foldhash::HashMap;

use super::test_reports::selection::Selection;
use super::{Action, ChangedFile, Step, TestReport};

#[derive(Clone, Debug)]
pub struct Event {
    /// The number of the step. For a subagent's event, that of the step that started the subagent.
    pub step: usize,
    pub kind: EventKind,
}

#[derive(Clone, Debug)]
pub enum EventKind {
    Change(FileChange),
    Tests(TestRun),
    /// Work that cannot be judged: that of a subagent logged in another file, or of an unknown runner.
    Unseen,
}

#[derive(Clone, Debug)]
pub struct FileChange {
    /// `None` if the recording does not say exactly which files changed.
    pub name: Option<String>,
    /// The same for every spelling of the path. With no name, it is a pattern or empty.
    pub key: String,
    pub kind: ChangeKind,
    pub role: Role,
    pub is_test: bool,
    /// False if the command that makes it may not have run.
    pub is_certain: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChangeKind {
    /// Writes all of a file that was not seen before.
    Make,
    Edit,
    Remove,
    Stash,
    Unstash,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A project file, which may affect the tests.
    Project,
    /// Documentation: a project file that does not affect them.
    Prose,
    /// A log, the agent's note, a file outside the project, or one made and removed again.
    Scratch,
}

#[derive(Clone, Debug)]
pub struct TestRun {
    pub report: TestReport,
    /// How many events before this one the run started. It is 0 unless the report came later.
    pub started_ago: usize,
    pub selection: Selection,
    /// The runner was missing, or could not load the tests.
    pub could_not_start: bool,
    /// The tests and files that the report names as failed.
    pub failures: Vec<String>,
    /// It ran while the agent's changes were stashed, so it says nothing about them.
    pub is_baseline: bool,
}

impl Event {
    pub fn change(&self) -> Option<&FileChange> {
        match &self.kind {
            EventKind::Change(change) => Some(change),
            _ => None,
        }
    }

    pub fn change_mut(&mut self) -> Option<&mut FileChange> {
        match &mut self.kind {
            EventKind::Change(change) => Some(change),
            _ => None,
        }
    }
}

/// Lists on each step the files that it changed, once each.
pub fn list_changes(events: &[Event], steps: &mut [Step]) {
    for events in events.chunk_by(|a, b| a.step == b.step) {
        let step = &mut steps[events[0].step - 1];
        let mut places = HashMap::default();
        for change in events.iter().filter_map(Event::change) {
            let in_project = change.role != Role::Scratch;
            let Some(path) = &change.name else {
                step.changed_unnamed |= in_project;
                continue;
            };
            // The scratch files of an edit tool are listed too, as its call shows them.
            if in_project || matches!(step.action, Action::Edit(_)) {
                let at = *places.entry(path).or_insert(step.files.len());
                let is_removed = change.kind == ChangeKind::Remove;
                let file = ChangedFile { path: path.clone(), is_removed, in_project };
                step.files.splice(at..step.files.len().min(at + 1), [file]);
            }
        }
    }
}
