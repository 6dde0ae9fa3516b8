//! What `show --format json` prints. These shapes are a public promise, apart from the views'.

use serde::Serialize;

use crate::analysis::{self, Claim, Ending, Outcome, Tests, Vocabulary, analyse, prompt_text};
use crate::json::{self, Node};
use crate::model::{self, Transcript};
use crate::privacy::{mask, mask_node};
use crate::text::inert_json;
use crate::view::{masked, plain};

const VERSION: u64 = 1;

#[derive(Debug, Serialize)]
pub struct Summary {
    version: u64,
    format: Option<&'static str>,
    conversations: Vec<Conversation>,
    #[serde(skip)]
    pub masked: bool,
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

impl Summary {
    pub fn new(transcript: &Transcript, vocabulary: &Vocabulary) -> Self {
        let mut any_masked = false;
        let summarise = |conversation| {
            let (conversation, changed) = masked(conversation);
            any_masked |= changed;
            Conversation::new(&conversation, vocabulary)
        };
        let conversations = transcript.conversations.iter().map(summarise).collect();
        Self { version: VERSION, format: transcript.format, conversations, masked: any_masked }
    }

    pub fn json(&self) -> String {
        inert_json(serde_json::to_string_pretty(self).unwrap_or_default()) + "\n"
    }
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
            started_by: conversation.started_by.as_deref().map(|id| mask(id).into()),
            steps: run.steps.iter().map(step).collect(),
            tasks: run.tasks.iter().map(task).collect(),
        }
    }
}

/// One request and its response as they were recorded, and whether a secret was masked.
pub fn exchange(request: &model::Request) -> (String, bool) {
    let exchange = Node::object([
        ("version", VERSION.into()),
        ("request", request.raw_request.clone()),
        ("response", request.raw_response.clone()),
    ]);
    let shown = mask_node(&exchange);
    (inert_json(json::write::pretty(&shown)) + "\n", shown != exchange)
}
