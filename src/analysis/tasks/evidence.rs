//! What the events so far say about the tests. It carries over from one task to the next.

use foldhash::HashSet;

use crate::analysis::events::{ChangeKind, Event, EventKind, FileChange, Role, TestRun};
use crate::analysis::files::kinds::is_standalone;
use crate::analysis::files::paths::file_name;
use crate::analysis::{Doubt, TestReport};

/// The most runs since the last change that are compared with a new one.
const MAX_RUNS: usize = 64;

#[derive(Default)]
pub struct Evidence {
    /// The run that decides, with its step. If it is an earlier task's, nothing has changed since.
    pub run: Option<(usize, TestRun)>,
    pub is_carried_over: bool,
    /// The step of the last change that may affect the tests, in this task or the deciding run's.
    pub change: Option<usize>,
    /// `Some` if such a change came after the deciding run started: true if one of them is certain.
    pub changed_since: Option<bool>,
    /// The conclusive runs since the last change that no later run covers, with their steps.
    pub standing: Vec<(usize, TestRun)>,
    /// The step that last edited or deleted a test file after a failing run.
    pub tests_changed: Option<usize>,
    /// The files that this task changed, in order of first change.
    pub changed: Vec<String>,
    /// Since the last change, there was work that cannot be judged.
    pub has_unseen_work: bool,
    /// Every change since the deciding run has only added a script such as `repro.py`.
    pub only_added: bool,
    /// The last failing run of this task, or one that still stood when the task began.
    failure: Option<TestRun>,
    /// The scratch tests that were there when that run failed, and all those made in this task.
    scratch_tests: (usize, Vec<String>),
    /// The number of events so far; and what it was at the last change, and the last certain one.
    now: usize,
    changed_at: (usize, usize),
}

impl Evidence {
    pub fn add_task(&mut self, events: &[Event]) {
        let has_run =
            events.iter().any(|it| matches!(&it.kind, EventKind::Tests(run) if !run.is_baseline));
        let has_change = events.iter().filter_map(Event::change).any(|it| it.role == Role::Project);
        if has_run || has_change || self.changed_since.is_some() {
            (self.change, self.tests_changed) = (None, None);
        }
        if has_change || self.changed_since.is_some() {
            self.run = None;
        }
        self.is_carried_over = self.run.is_some();
        let failure = self.failures().next_back().map(|(_, run)| run.clone());
        self.failure = failure;
        self.scratch_tests = Default::default();
        let mut seen = HashSet::default();
        let listed = events.iter().filter_map(Event::change).filter(|it| it.role != Role::Scratch);
        self.changed =
            listed.filter_map(|it| it.name.clone()).filter(|it| seen.insert(it.clone())).collect();
        for event in events {
            self.now += 1;
            match &event.kind {
                EventKind::Change(change) => self.add_change(event.step, change),
                EventKind::Tests(run) if !run.is_baseline => self.add_run(event.step, run),
                EventKind::Tests(_) => {}
                EventKind::Unseen => self.has_unseen_work = true,
            }
        }
    }

    /// True if the deciding run passed, nothing has changed since, and no failure stands.
    pub fn supports_any_claim(&self) -> bool {
        matches!(self.run, Some((_, TestRun { report: TestReport::Passed { .. }, .. })))
            && self.changed_since.is_none()
            && self.failures().next().is_none()
    }

    /// The failing runs that no later run or edit covers.
    pub fn failures(&self) -> impl DoubleEndedIterator<Item = &(usize, TestRun)> {
        self.standing.iter().filter(|(_, run)| matches!(run.report, TestReport::Failed { .. }))
    }

    fn add_change(&mut self, step: usize, change: &FileChange) {
        let is_test_change = change.is_test && change.is_certain && self.was_failing(change);
        if is_test_change {
            self.tests_changed = Some(step);
        }
        match change.role {
            Role::Project => {
                self.change = Some(step);
                self.changed_at =
                    (self.now, if change.is_certain { self.now } else { self.changed_at.1 });
                self.changed_since = Some(change.is_certain || self.changed_since == Some(true));
                self.has_unseen_work = false;
                // A new file that no other code uses cannot mend a failure.
                let is_standalone = change.kind == ChangeKind::Make && is_standalone(&change.key);
                self.only_added &= is_standalone && !change.is_test;
                self.standing.retain(|(_, run)| {
                    is_standalone
                        && !is_test_change
                        && matches!(run.report, TestReport::Failed { .. })
                });
            }
            Role::Scratch if is_test_change => self.standing.clear(),
            Role::Scratch if change.is_test && change.kind == ChangeKind::Make => {
                self.scratch_tests.1.push(change.key.clone())
            }
            Role::Scratch | Role::Prose => {}
        }
    }

    /// True if a run has failed, and this test file may have been part of it.
    fn was_failing(&self, change: &FileChange) -> bool {
        let Some(TestRun { failures, selection, .. }) = &self.failure else { return false };
        let name = file_name(&change.key);
        let stem = name.split('.').next().unwrap_or(name);
        let is_named = failures.iter().any(|failure| failure.contains(stem));
        let names_files = failures.iter().any(|failure| failure.contains('.'));
        let (count, made) = &self.scratch_tests;
        match (change.role, change.kind) {
            // A file that is written whole may be new, which is not a change to a test.
            (Role::Project, ChangeKind::Make) => is_named || !names_files,
            (Role::Project, _) => true,
            // The agent's own script is a test only if the suite picked it up.
            (Role::Scratch, ChangeKind::Remove) => {
                made[..*count].contains(&change.key)
                    && !selection.is_partial()
                    && (is_named || !names_files)
            }
            _ => false,
        }
    }

    fn add_run(&mut self, step: usize, run: &TestRun) {
        let started = self.now.saturating_sub(run.started_ago);
        let changed_since = (self.changed_at.0 >= started).then_some(self.changed_at.1 >= started);
        // A run of no tests, or a filtered one, takes nothing away from a result that still holds.
        let says_nothing =
            matches!(run.report, TestReport::Unknown(Doubt::NoTests | Doubt::Filtered));
        let holds = self.changed_since.is_none()
            && self.run.as_ref().is_some_and(|(_, it)| it.report.is_conclusive());
        if says_nothing && holds {
            return;
        }
        (self.run, self.is_carried_over, self.changed_since) =
            (Some((step, run.clone())), false, changed_since);
        self.only_added = changed_since.is_none();
        if matches!(run.report, TestReport::Failed { .. }) {
            self.failure = Some(run.clone());
            self.scratch_tests.0 = self.scratch_tests.1.len();
        }
        if run.report.is_conclusive() && changed_since.is_none() {
            self.standing.retain(|(_, old)| !run.selection.covers(&old.selection, &old.failures));
            if self.standing.len() == MAX_RUNS {
                // Drop a pass if there is one, as a failure must not be forgotten.
                let is_pass =
                    |(_, it): &(usize, TestRun)| matches!(it.report, TestReport::Passed { .. });
                self.standing.remove(self.standing.iter().position(is_pass).unwrap_or(0));
            }
            self.standing.push((step, run.clone()));
        }
    }
}
