//! Steps and verdicts as plain data. The library returns these, and `show --format json` prints them.

use serde::Serialize;

use super::Analysis;
use crate::analysis::{self, Claim, Ending, Outcome, Tests, prompt_text};
use crate::text::ansi::plain;

/// What happened in one conversation of a recording. Secrets are masked.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Conversation {
    /// From 1, within its file.
    pub number: usize,
    /// How many messages it has, counting a resent one once.
    pub messages: usize,
    /// How many requests it has; 0 if the format records only messages.
    pub requests: usize,
    /// For a subagent, the id of the call that started it.
    pub started_by: Option<String>,
    /// In the order of their calls.
    pub steps: Vec<Step>,
    /// One for each prompt that a person typed.
    pub tasks: Vec<Task>,
}

/// One tool call with its result.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Step {
    /// From 1, within its conversation.
    pub number: usize,
    /// The call's id, if it has one.
    pub call_id: Option<String>,
    /// The tool's name.
    pub tool: String,
    /// How it ended.
    pub outcome: Outcome,
}

/// A prompt, and the verdict on what followed it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Task {
    /// `None` if the conversation starts without one.
    pub prompt: Option<String>,
    /// The model's final answer.
    pub answer: Option<String>,
    /// The paths of the files that its steps changed.
    pub changed: Vec<String>,
    /// What the last test run shows.
    pub tests: Tests,
    /// Whether that supports the answer.
    pub claim: Claim,
    /// Whether the model finished.
    pub ending: Ending,
}

impl Analysis {
    pub fn summary(&self) -> Conversation {
        let Self { conversation, run } = self;
        let step = |step: &analysis::Step| Step {
            number: step.number,
            call_id: step.call.id.as_deref().map(str::to_owned),
            tool: step.call.name.to_string(),
            outcome: step.outcome,
        };
        let task = |task: &analysis::Task| Task {
            prompt: task.prompt.map(|id| plain(&prompt_text(&conversation[id])).into()),
            answer: task.answer.as_ref().map(|(text, _)| plain(text).into()),
            changed: task.changed.clone(),
            tests: task.tests,
            claim: task.claim,
            ending: task.ending,
        };
        Conversation {
            number: conversation.number,
            messages: conversation.timeline.len(),
            requests: conversation.requests.len(),
            started_by: conversation.started_by.as_deref().map(str::to_owned),
            steps: run.steps.iter().map(step).collect(),
            tasks: run.tasks.iter().map(task).collect(),
        }
    }
}
