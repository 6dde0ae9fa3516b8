//! Follows a command that may run tests until its report is whole, which may be steps later: in a
//! poll, on a terminal's screen, or in a log that the command wrote.

use std::borrow::Cow;

use super::output::CommandOutput;
use super::terminal;
use crate::analysis::events::{EventKind, TestRun};
use crate::analysis::files::Files;
use crate::analysis::shell::effects::{Effect, Stage, test_stage};
use crate::analysis::shell::{Filter, Missing};
use crate::analysis::test_reports::runners::Runs;
use crate::analysis::test_reports::selection::Selection;
use crate::analysis::test_reports::{Circumstances, Summary};
use crate::analysis::{Doubt, Step, TestReport};
use crate::text::split_at;

/// The most commands that are followed at once.
const MAX_PROCESSES: usize = 16;
/// Labels that precede the path of a file in which a tool has saved a command's output.
const SAVED_OUTPUT: &[&str] = &["Output is being written to: ", "Full output saved to: "];

/// A command, with what it has printed so far.
pub struct Process {
    runs: Runs,
    /// The number of events before it started.
    started: Option<usize>,
    pub summary: Summary,
    selection: Selection,
    filter: Filter,
    /// The exit code of the whole script is that of the tests.
    owns_exit_code: bool,
    /// The end of the output is that of the tests.
    is_last: bool,
    /// The text before the tests' exit code, if the script prints that.
    status_label: Option<String>,
    /// It changes files between test runs, whose reports cannot be told apart.
    edits_between_runs: bool,
    /// The id to poll it by, while it is running.
    id: Option<String>,
    has_failed: bool,
    has_echoed_failure: bool,
    missing: Missing,
    /// The keys of the files that its output goes to.
    logs: Vec<String>,
    /// What was typed, if it runs in a terminal.
    typed: Option<String>,
    /// The last line of the output so far, if it may not be whole.
    partial_line: String,
}

impl Process {
    /// `None` if none of the stages can run tests.
    pub fn start(stages: &[Stage], typed: Option<&str>, files: &Files) -> Option<Self> {
        let at = test_stage(stages)?;
        let (stage, later) = (&stages[at], &stages[at + 1..]);
        let alike = || stages.iter().filter(|other| other.runs == stage.runs);
        let mut selection =
            alike().fold(stage.selection.clone(), |all, it| all.merge(&it.selection));
        selection.folder = files.key("", &stage.folder);
        let log = |effect: &Effect| match effect {
            Effect::Logs(path) => Some(files.key(&stage.folder, path)),
            _ => None,
        };
        let logs: Vec<String> = stage.effects.iter().filter_map(log).collect();
        let viewers = later.iter().filter(|later| reads_any(later, &logs, files));
        let mut changes: Vec<bool> = stages
            .iter()
            .filter(|it| it.runs == stage.runs || it.changes_files())
            .map(|it| it.runs != stage.runs)
            .collect();
        changes.dedup();
        let owns_exit_code = later.is_empty()
            || stage.runs == Runs::Anything && later.iter().all(|it| it.runs == Runs::Anything);
        Some(Self {
            runs: stage.runs,
            started: None,
            summary: Summary::default(),
            selection,
            filter: viewers.map(|it| it.filter).min().unwrap_or_default().max(stage.filter),
            owns_exit_code,
            is_last: owns_exit_code
                || later.iter().all(|it| it.program == "echo" || reads_any(it, &logs, files)),
            status_label: later.first().and_then(|it| it.status_label.clone()),
            edits_between_runs: changes.windows(3).any(|three| three == [false, true, false]),
            id: None,
            has_failed: false,
            has_echoed_failure: false,
            missing: Missing::None,
            logs,
            typed: typed.map(str::to_owned),
            partial_line: String::new(),
        })
    }

    /// Reads more output. `has_failed` says that an exit code or a flag reports a failure.
    pub fn read(&mut self, output: &CommandOutput<'_>, has_failed: bool, files: &Files) {
        let saved = SAVED_OUTPUT.iter().find_map(|label| split_at(&output.text, label));
        let saved = saved.and_then(|(_, rest)| rest.lines().next());
        self.logs.extend(saved.map(|path| files.key("", path.trim().trim_end_matches('.'))));
        // Harbor's converter follows the output with a second copy.
        let text =
            split_at(&output.text, "\n\n[stdout]\n").map_or(&*output.text, |(first, _)| first);
        let mut whole = Cow::from(std::mem::take(&mut self.partial_line));
        whole += text;
        let text = whole;
        let end = if output.process.is_some() {
            text.rfind('\n').map_or(0, |at| at + 1)
        } else {
            text.len()
        };
        self.summary.read(&text[..end], self.runs);
        self.partial_line = text[end..].chars().take(1000).collect();
        // A saved output is shown only from its start.
        let is_cut = saved.is_some() && output.process.is_none();
        self.missing =
            self.missing.max(if is_cut { Missing::Any } else { self.filter.missing(&text) });
        let echoed = self.status_label.as_ref().and_then(|label| echoed_code(&text, label));
        self.has_echoed_failure |= echoed.is_some_and(|code| code != 0);
        // The exit code of `grep` says only whether it matched.
        self.has_failed = (has_failed && self.owns_exit_code || self.has_echoed_failure)
            && self.filter != Filter::Lines
            || self.is_last && self.summary.ends_badly;
        // Only the first result is sure to give the id.
        self.id = output
            .process
            .as_ref()
            .map(|new| self.id.take().filter(|_| new.is_empty()).unwrap_or(new.clone()));
    }

    /// Prepares a running command for the output of this poll.
    pub fn resumed(mut self, poll: &Step) -> Self {
        let input = poll.arguments.as_ref().and_then(|arguments| arguments.str("chars"));
        let is_new_command = input.is_some_and(|input| input.ends_with('\n') && input.len() > 2);
        if is_new_command {
            self.started = None;
        }
        // `TaskOutput` returns all the output each time.
        if is_new_command || poll.call.name == "TaskOutput" {
            self.restart();
        }
        self
    }

    /// Forgets the output so far, because all of it is about to be read again.
    fn restart(&mut self) {
        (self.summary, self.missing) = Default::default();
        self.partial_line.clear();
    }

    /// The report so far. `None` if no tests have run.
    pub fn report(&self) -> Option<TestReport> {
        let Self { runs, missing, has_failed, .. } = *self;
        let report = self.summary.report(Circumstances {
            runs,
            is_running: self.id.is_some(),
            missing,
            has_failed,
        })?;
        let is_ambiguous = self.edits_between_runs && self.summary.is_mixed();
        Some(if is_ambiguous { TestReport::Unknown(Doubt::Unreadable) } else { report })
    }

    /// The evidence so far, to be added after `events` events.
    pub fn evidence(&mut self, events: usize) -> Option<EventKind> {
        let started = *self.started.get_or_insert(events);
        let Some(report) = self.report() else {
            let is_quiet_run = self.runs == Runs::Maybe && !self.has_failed;
            return (is_quiet_run || self.summary.may_count_passes).then_some(EventKind::Unseen);
        };
        let mut selection = self.selection.clone();
        selection.is_deselected = self.summary.is_deselected;
        Some(EventKind::Tests(TestRun {
            report,
            started_ago: events - started,
            selection,
            could_not_start: report == TestReport::Unknown(Doubt::NotStarted)
                || self.summary.failed_to_load(),
            failures: self.summary.failures(),
            is_baseline: false,
        }))
    }
}

/// The commands whose report may still come, oldest first.
#[derive(Default)]
pub struct Processes(Vec<Process>);

impl Processes {
    /// Keeps a command if it is still running, or if its report is only in a log.
    pub fn keep(&mut self, process: Process) {
        let is_conclusive = process.report().is_some_and(TestReport::is_conclusive);
        if process.id.is_some() || !process.logs.is_empty() && !is_conclusive {
            self.0.drain(..self.0.len().saturating_sub(MAX_PROCESSES - 1));
            self.0.push(process);
        }
    }

    /// Takes the running command with this id. An empty id stands for the latest one.
    pub fn polled(&mut self, id: &str) -> Option<Process> {
        let is_it = |it: &Process| {
            it.id.as_ref().is_some_and(|own| own == id || own.is_empty() || id.is_empty())
        };
        Some(self.0.remove(self.0.iter().rposition(is_it)?))
    }

    /// Takes the command whose log the stages read, ready to read what they printed.
    pub fn logged(&mut self, stages: &[Stage], files: &Files) -> Option<Process> {
        let viewer =
            |process: &Process| stages.iter().find(|stage| reads_any(stage, &process.logs, files));
        let mut process =
            self.0.remove(self.0.iter().rposition(|process| viewer(process).is_some())?);
        process.filter = viewer(&process)?.filter;
        process.owns_exit_code = false;
        process.restart();
        Some(process)
    }

    /// Takes the command that is running in the terminal, with its part of the screen.
    pub fn on_screen<'a>(&mut self, screen: &'a str) -> Option<(Process, terminal::Part<'a>)> {
        let at = self.0.iter().rposition(|it| it.typed.is_some() && it.id.is_some())?;
        let mut process = self.0.remove(at);
        let part = terminal::part_of(screen, process.typed.as_deref().unwrap_or(""));
        if part.is_whole {
            process.restart();
        }
        Some((process, part))
    }
}

/// The number after `label` at the start of a line. With no label, it must be on the last line.
fn echoed_code(output: &str, label: &str) -> Option<u8> {
    let lines = output.trim_end().lines().rev().take(if label.is_empty() { 1 } else { usize::MAX });
    let mut rests = lines.filter_map(|line| line.strip_prefix(label));
    rests.find_map(|rest| rest.trim_start().split([' ', ')', ']', '.']).next()?.parse().ok())
}

fn reads_any(stage: &Stage, keys: &[String], files: &Files) -> bool {
    let is_log = |effect: &Effect| matches!(effect, Effect::Reads(path) if keys.contains(&files.key(&stage.folder, path)));
    !keys.is_empty() && stage.effects.iter().any(is_log)
}
