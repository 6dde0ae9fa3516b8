//! What `show --format json` prints. These shapes are a public promise, apart from the views'.

use serde::Serialize;

use crate::analysis::{self, Claim, Ending, Outcome, Tests, Vocabulary, analyse, prompt_text};
use crate::json::{self, Node};
use crate::model::{self, Transcript};
use crate::text::inert_json;
use crate::view::{Masked, plain};

const VERSION: u64 = 1;

#[derive(Debug, Serialize)]
struct Summary {
    version: u64,
    format: Option<&'static str>,
    conversations: Vec<Conversation>,
}

#[derive(Debug, Serialize)]
struct Conversation {
    number: usize,
    messages: usize,
    requests: usize,
    /// For a subagent, the id of the call that started it.
    started_by: Option<String>,
    steps: Vec<Step>,
    tasks: Vec<Task>,
}

#[derive(Debug, Serialize)]
struct Step {
    number: usize,
    call_id: Option<String>,
    tool: String,
    outcome: Outcome,
}

#[derive(Debug, Serialize)]
struct Task {
    prompt: Option<String>,
    answer: Option<String>,
    changed: Vec<String>,
    tests: Tests,
    claim: Claim,
    ending: Ending,
}

/// Each conversation's steps and verdicts.
pub fn steps_and_tasks(masked: &Masked, vocabulary: &Vocabulary) -> String {
    let Transcript { format, conversations, .. } = &masked.transcript;
    let conversations = conversations.iter().map(|c| Conversation::new(c, vocabulary)).collect();
    let summary = Summary { version: VERSION, format: *format, conversations };
    inert_json(serde_json::to_string_pretty(&summary).unwrap_or_default()) + "\n"
}

impl Conversation {
    fn new(conversation: &model::Conversation, vocabulary: &Vocabulary) -> Self {
        let run = analyse(conversation, vocabulary);
        let step = |step: &analysis::Step<'_>| Step {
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
        Self {
            number: conversation.number,
            messages: conversation.timeline.len(),
            requests: conversation.requests.len(),
            started_by: conversation.started_by.as_deref().map(str::to_owned),
            steps: run.steps.iter().map(step).collect(),
            tasks: run.tasks.iter().map(task).collect(),
        }
    }
}

/// A request of the first conversation and its response, as they were recorded.
pub fn exchange(masked: &mut Masked, index: usize) -> String {
    let request = &masked.transcript.conversations[0].requests[index];
    let exchange = Node::object([
        ("version", VERSION.into()),
        ("request", request.raw_request.clone()),
        ("response", request.raw_response.clone()),
    ]);
    inert_json(json::write::pretty(&masked.node(&exchange))) + "\n"
}
