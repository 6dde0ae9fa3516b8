//! Steps and verdicts as plain data. The library returns these, and `show --format json` prints them.

use serde::{Serialize, Serializer};
use serde_json::value::RawValue;

use super::Analysis;
use crate::analysis::{self, Caveat, Claim, Ending, Outcome, Tests, prompt_text};
use crate::input::json::write;
use crate::model;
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
    /// The tokens that it used, without those of its subagents.
    pub usage: Usage,
}

/// Token counts, summed over requests. Each is `None` if the recording never gives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Usage {
    /// All input tokens, including cached ones.
    pub input_tokens: Option<u64>,
    /// The input tokens that were read from a cache.
    pub cached_tokens: Option<u64>,
    /// The tokens that the model wrote.
    pub output_tokens: Option<u64>,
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
    /// The number of its task, from 1.
    pub task: usize,
    /// The call's arguments as JSON text: an object, or a string if the call had anything else.
    #[serde(serialize_with = "as_json")]
    pub arguments: String,
    /// The text of its result, if it has one.
    pub result: Option<String>,
    /// The paths of the project files that it changed.
    pub changed: Vec<String>,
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
    /// Facts that limit what the verdict shows.
    pub caveats: Vec<Caveat>,
    /// The number of the step that decides `tests`. It may belong to an earlier task.
    pub test_step: Option<usize>,
    /// The sentence of the answer that says that the tests pass.
    pub claim_text: Option<String>,
}

/// Writes JSON text as the value that it is, so that numbers keep their digits.
fn as_json<S: Serializer>(text: &str, serializer: S) -> Result<S::Ok, S::Error> {
    match serde_json::from_str::<&RawValue>(text) {
        Ok(value) => value.serialize(serializer),
        // Standard JSON has no `NaN`.
        Err(_) => serializer.serialize_str(text),
    }
}

impl Analysis {
    pub fn summary(&self) -> Conversation {
        let Self { conversation, run } = self;
        let step = |step: &analysis::Step| Step {
            number: step.number,
            call_id: step.call.id.as_deref().map(str::to_owned),
            tool: step.call.name.to_string(),
            outcome: step.outcome,
            task: run.tasks.partition_point(|task| task.steps.end < step.number) + 1,
            arguments: match &step.arguments {
                Some(object) => write::spaced(object),
                None => write::quoted(&step.call.arguments.text()),
            },
            result: step.result.as_ref().map(|result| plain(&result.text()).into()),
            changed: step.changed().cloned().collect(),
        };
        let task = |task: &analysis::Task| Task {
            prompt: task.prompt.map(|id| plain(&prompt_text(&conversation[id])).into()),
            answer: task.answer.as_ref().map(|(text, _)| plain(text).into()),
            changed: task.changed.clone(),
            tests: task.tests,
            claim: task.claim,
            ending: task.ending,
            caveats: task.caveats.iter().map(|(caveat, _)| *caveat).collect(),
            test_step: task.test_step(),
            claim_text: task.claim_text.as_deref().map(|text| plain(text).into()),
        };
        Conversation {
            number: conversation.number,
            messages: conversation.timeline.len(),
            requests: conversation.requests.len(),
            started_by: conversation.started_by.as_deref().map(str::to_owned),
            steps: run.steps.iter().map(step).collect(),
            tasks: run.tasks.iter().map(task).collect(),
            usage: self.usage(),
        }
    }

    pub fn usage(&self) -> Usage {
        let model::Usage { input, cached, output } = self.conversation.usage();
        Usage { input_tokens: input, cached_tokens: cached, output_tokens: output }
    }
}
