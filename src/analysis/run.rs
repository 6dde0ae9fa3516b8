//! A conversation as steps and tasks.

use std::ops::Range;

use serde::Serialize;

use crate::input::json::{Node, Span};
use crate::model::{Call, MessageId, ToolResult};

#[derive(Debug, Default)]
pub struct Run {
    pub steps: Vec<Step>,
    pub tasks: Vec<Task>,
    /// User-role messages that the agent wrote itself, in the order of `Conversation::pool`.
    pub injected: Vec<MessageId>,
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
    pub changed: Vec<String>,
    /// The files in `changed` that the step deleted, sorted.
    pub removed: Vec<String>,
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
        self.changed_unnamed || !self.changed.is_empty()
    }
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

#[derive(Debug, PartialEq)]
pub struct FileEdit {
    pub path: String,
    pub change: Change,
}

#[derive(Debug, PartialEq)]
pub enum Change {
    /// Old and new text, a pair for each replacement or hunk.
    Replace(Vec<(String, String)>),
    /// The whole new content.
    Write(String),
    Delete,
    /// The recording shows that the file changed, but not how.
    Unknown,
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
    /// The sentence that claims the tests pass, and the span of the string that contains it.
    pub claim_words: Option<(String, Span)>,
    pub ending: Ending,
    /// The step numbers of the last test run and the last file change, which decide the verdict.
    pub last_test_step: Option<usize>,
    pub last_change_step: Option<usize>,
}

/// What a task's last test run shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Tests {
    /// It passed, and no file changed afterwards.
    Passed,
    /// It failed, and no file changed afterwards.
    Failed,
    /// A file changed after it.
    Stale,
    /// The task ran no tests.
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
    /// The tests failed.
    Contradicted,
    /// The recording shows neither.
    Unproven,
    /// The answer does not say that the tests pass.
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
