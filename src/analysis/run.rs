//! A conversation as steps and tasks.

use std::ops::Range;

use serde::Serialize;

use crate::input::json::{Node, Span};
use crate::model::{Call, MessageId, ToolResult};

#[derive(Debug, Default)]
pub struct Run {
    pub steps: Vec<Step>,
    pub tasks: Vec<Task>,
    /// Messages in the user's role that the agent wrote, in pool order.
    pub injected: Vec<MessageId>,
}

/// One call with its result.
#[derive(Debug)]
pub struct Step {
    /// From 1, in call order.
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
    /// The files that it changed: those of an edit that worked, or that a command plainly wrote.
    pub changed: Vec<String>,
    /// Those of them that it deleted, sorted.
    pub removed: Vec<String>,
    /// It changed files that the recording does not name, or may have before it failed.
    pub changed_unnamed: bool,
    /// One command ran tests and then changed a file.
    pub changed_after_tests: bool,
    /// The call ends the run, so it is no flaw that it has no result.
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

/// What a call asks for, whatever its tool is named.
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
    /// `None` when the conversation starts without one.
    pub prompt: Option<MessageId>,
    /// Indexes into the timeline.
    pub timeline: Range<usize>,
    /// Indexes into [`Run::steps`].
    pub steps: Range<usize>,
    /// The last words, and the message that holds them.
    pub answer: Option<(String, MessageId)>,
    pub changed: Vec<String>,
    pub tests: Tests,
    pub claim: Claim,
    /// The words of the answer that make the claim, and the string that holds them.
    pub claim_words: Option<(String, Span)>,
    pub ending: Ending,
    /// The numbers of the steps that the verdict rests on.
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

/// Gives an enum the words that JSON output and lessons use for it.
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
