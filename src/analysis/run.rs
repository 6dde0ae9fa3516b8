//! A conversation as steps and tasks.

use std::ops::Range;

use serde::Serialize;

use super::events::{ChangeKind, Event, Role};
use super::files::FileVersion;
use crate::input::json::{Node, Span};
use crate::model::{Call, MessageId, ToolResult};

#[derive(Debug, Default)]
pub struct Run {
    pub steps: Vec<Step>,
    pub tasks: Vec<Task>,
    /// User-role messages that the agent wrote itself, in the order of `Conversation::pool`.
    pub injected: Vec<MessageId>,
    /// The evidence, which also counts for the conversation that started this one.
    pub(super) events: Vec<Event>,
}

impl Run {
    /// The project's folders and wildcard patterns that were removed, each with its step's number.
    /// The recording does not name their files, so those are in no task's `changed`.
    pub fn removed_groups(&self) -> impl Iterator<Item = (usize, &str)> {
        self.events.iter().filter_map(|event| {
            let change =
                event.change().filter(|it| it.name.is_none() && it.kind == ChangeKind::Remove)?;
            let counts =
                change.is_certain && change.role != Role::Scratch && !change.key.is_empty();
            counts.then_some((event.step, change.key.as_str()))
        })
    }
}

/// One call with its result.
#[derive(Debug)]
pub struct Step {
    /// The step's number in call order, starting at 1.
    pub number: usize,
    pub call: Call,
    pub call_message: MessageId,
    pub result: Option<ToolResult>,
    pub result_message: Option<MessageId>,
    /// The call's arguments, when they are an object.
    pub arguments: Option<Node>,
    pub outcome: Outcome,
    pub action: Action,
    /// Present when the step ran tests.
    pub tests: Option<TestReport>,
    /// The files that the step changed, by a successful edit or a command known to write them.
    pub files: Vec<ChangedFile>,
    /// For each of its edits that writes a whole file, what that file was known to hold.
    pub overwritten: Vec<Option<FileVersion>>,
    /// The step changed files that the recording does not name, or may have done before it failed.
    pub changed_unnamed: bool,
    /// The step's command ran tests and then changed a file.
    pub changed_after_tests: bool,
    /// The call ends the run (like `submit`), so a missing result is expected.
    pub closing: bool,
    /// The index of the call's message in the timeline.
    pub position: usize,
}

impl Step {
    pub fn changes_files(&self) -> bool {
        self.changed_unnamed || !self.files.is_empty()
    }

    /// The project files that it changed.
    pub fn changed(&self) -> impl Iterator<Item = &String> {
        self.files.iter().filter(|file| file.in_project).map(|file| &file.path)
    }
}

#[derive(Debug)]
pub struct ChangedFile {
    pub path: String,
    /// The last thing that the step did to it was to delete it.
    pub is_removed: bool,
    /// False for scratch files and the agent's notes.
    pub in_project: bool,
}

/// How a step ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// The tool did its job.
    Ok,
    /// The tool failed, or the tests that it ran did.
    Error,
    /// The user or a policy refused the call.
    Denied,
    /// No result was recorded.
    Unanswered,
}

/// What a call does, independent of the name of its tool.
#[derive(Debug, PartialEq)]
pub enum Action {
    Edit(Vec<FileEdit>),
    Command(String),
    Plan(Vec<PlanItem>),
    /// Reads the file at this path.
    Read(String),
    Other,
}

#[derive(Clone, Debug, PartialEq)]
pub struct FileEdit {
    pub path: String,
    pub change: Change,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    /// Old and new text, a pair for each replacement or hunk.
    Replace(Vec<(String, String)>),
    /// The new text of a part of the file. The call does not give the text that it replaces.
    Part(String),
    /// The whole new content.
    Write(String),
    Delete,
    /// Moves the file to this path.
    Rename(String),
    /// The recording shows that the file changed, but not how.
    Unknown,
}

impl Change {
    /// True if an old and a new text are the same, but may differ where a secret is masked.
    pub fn may_be_masked(&self) -> bool {
        let is_masked = |(old, new): &(String, String)| old == new && old.contains("[REDACTED");
        matches!(self, Self::Replace(hunks) if hunks.iter().any(is_masked))
    }
}

#[derive(Debug, PartialEq)]
pub struct PlanItem {
    pub text: String,
    pub status: PlanStatus,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PlanStatus {
    Pending,
    InProgress,
    Done,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TestReport {
    Passed { passed: Option<u64> },
    Failed { failed: Option<u64> },
    Unknown(Doubt),
}

impl TestReport {
    pub fn is_conclusive(self) -> bool {
        !matches!(self, Self::Unknown(_))
    }
}

/// Why a test run shows neither a pass nor a failure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doubt {
    /// The runner was missing, or could not load the tests.
    NotStarted,
    /// It found no tests, or skipped them all.
    NoTests,
    /// It was still running, or was interrupted.
    Unfinished,
    /// The command failed, though no test is reported as failed.
    CommandFailed,
    /// A filter such as `grep` may have hidden a failure.
    Filtered,
    Unreadable,
}

/// A prompt that a person typed, and the verdict on what followed.
#[derive(Debug)]
pub struct Task {
    /// The message with the prompt. `None` if the conversation starts without one.
    pub prompt: Option<MessageId>,
    /// Indexes into the timeline.
    pub timeline: Range<usize>,
    /// Indexes into [`Run::steps`].
    pub steps: Range<usize>,
    /// The final answer, and the message that contains it.
    pub answer: Option<(String, MessageId)>,
    pub changed: Vec<String>,
    pub tests: Tests,
    pub claim: Claim,
    /// The sentence that claims the tests pass.
    pub claim_text: Option<String>,
    /// The span of the string that holds that sentence, or else the start of the answer.
    pub answer_span: Span,
    pub ending: Ending,
    /// In the order of [`Caveat`], each with the number of the step that it is about.
    pub caveats: Vec<(Caveat, usize)>,
    /// The step number and the report of the run that decides `tests`. It may be an earlier task's.
    pub test_run: Option<(usize, TestReport)>,
    /// The step number of the last change that may affect the tests.
    pub last_change_step: Option<usize>,
    /// That change was made by a command that may not have run.
    pub is_change_uncertain: bool,
    /// The evidence has a gap, so that the answer may be right without the recording showing it.
    pub is_doubtful: bool,
}

impl Task {
    pub fn test_step(&self) -> Option<usize> {
        self.test_run.map(|(step, _)| step)
    }

    /// True if the deciding run is an earlier task's.
    pub fn is_carried_over(&self) -> bool {
        self.test_step().is_some_and(|step| step <= self.steps.start)
    }

    /// The step that a caveat is about, if the task has it.
    pub fn caveat(&self, wanted: Caveat) -> Option<usize> {
        self.caveats.iter().find(|(caveat, _)| *caveat == wanted).map(|(_, step)| *step)
    }

    /// The steps that ran, without the last calls of a run that was stopped before their results.
    pub fn steps_that_ran<'a>(&self, steps: &'a [Step]) -> &'a [Step] {
        let steps = &steps[self.steps.clone()];
        let is_cut_off =
            |step: &&Step| self.ending == Ending::Stopped && step.outcome == Outcome::Unanswered;
        &steps[..steps.len() - steps.iter().rev().take_while(is_cut_off).count()]
    }
}

/// A fact that limits what a verdict shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Caveat {
    /// The deciding run chose a subset of the tests.
    PartialRun,
    /// An earlier run failed, and no later run or edit covers it.
    EarlierFailure,
    /// A test file was edited or deleted after a failing run.
    TestsChanged,
    /// The runner was missing, or could not load the tests.
    CouldNotStart,
    /// The last run failed, and the answer reports success without saying so.
    UnreportedFailure,
}

/// What a task's last test run shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Tests {
    /// It passed, and no project file changed afterwards.
    Passed,
    /// It failed, and no project file changed afterwards.
    Failed,
    /// A project file changed after it.
    Stale,
    /// The task ran no tests, and no earlier run still holds.
    NotRun,
    /// Its output shows neither a pass nor a failure.
    Unknown,
}

/// Whether the evidence supports an answer that says the tests pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Claim {
    /// The tests passed.
    Supported,
    /// The tests failed, or a failure remains beside a pass of other tests.
    Contradicted,
    /// The recording shows neither.
    Unproven,
    /// The answer does not say that the tests pass, or also reports their failure.
    None,
}

/// How a task ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// The model gave a final answer.
    Answered,
    /// The recording ends, or the next task starts, before that.
    Stopped,
}

/// Implements `name` and `Serialize` for an enum, using the names shown in JSON output and lessons.
macro_rules! named {
    ($kind:ident { $($variant:ident => $name:literal),+ }) => {
        impl $kind {
            pub(crate) const NAMES: &[&str] = &[$($name),+];

            /// The word that JSON output and lessons use.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name),+
                }
            }
        }

        impl Serialize for $kind {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_str(self.name())
            }
        }
    };
}

named!(Outcome { Ok => "ok", Error => "error", Denied => "denied", Unanswered => "unanswered" });
named!(Tests {
    Passed => "passed", Failed => "failed", Stale => "stale", NotRun => "not-run", Unknown => "unknown"
});
named!(Claim {
    Supported => "supported", Contradicted => "contradicted", Unproven => "unproven", None => "none"
});
named!(Ending { Answered => "answered", Stopped => "stopped" });
named!(Caveat {
    PartialRun => "partial-run", EarlierFailure => "earlier-failure", TestsChanged => "tests-changed",
    CouldNotStart => "could-not-start", UnreportedFailure => "unreported-failure"
});
