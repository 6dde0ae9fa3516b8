//! The view: what a reader is shown, independent of the output format. These types are passed to
//! templates, so their serialized fields are a stable interface (see `docs/templates.md`).
//!
//! Secrets are masked in the whole transcript first, so that truncating text cannot split one. No
//! string in a view contains terminal escape codes.

mod about;
mod block;
mod comparison;
mod figures;
mod flaws;
mod link;
mod message;
mod overview;
mod request;
mod select;
mod step;
mod timeline;
mod title;
mod verdict;

use std::sync::Arc;

use serde::Serialize;

pub use about::{Tool, counted_outcomes, step_counts};
pub use block::diff::{DiffLine, Mark};
pub use block::fields::Row;
pub use block::folds;
pub use block::trim::trim;
pub use block::{Block, Listing};
pub use comparison::{Comparison, Side};
pub use flaws::Flaw;
pub use link::Link;
pub use message::{Message, Voice};
pub use overview::Overview;
pub use request::chart::Chart;
pub use request::exchange::Exchange;
pub use request::{Mention, Request};
pub use select::Include;
pub use step::Step;
pub use timeline::Entry;
pub use verdict::Verdict;

use self::request::chart;
use crate::analysis::prompt_text;
use crate::privacy::Masker;
use crate::recording::{self, Analysis};
use crate::text::strings::{Strings, t};
use about::Fact;
use flaws::Flaws;

#[derive(Clone, Debug, Serialize)]
pub struct Recording {
    /// The first sentence of the first prompt.
    pub title: String,
    /// Where the recording comes from, such as "A teacher’s recording".
    pub provenance: Option<String>,
    pub facts: Vec<Fact>,
    pub redactions: Vec<String>,
    /// The findings that belong to no step, message or request.
    pub flaws: Vec<Flaw>,
    /// True if a secret was replaced by a marker.
    pub masked: bool,
    #[serde(skip)]
    pub conversations: Vec<Conversation>,
    /// Masks secrets that appear only once a message's Markdown entities and escapes are decoded.
    #[serde(skip)]
    pub masker: Arc<Masker>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Conversation {
    pub number: usize,
    pub anchor: String,
    #[serde(skip)]
    pub title: String,
    /// The totals for the header, such as "12 steps, 2 failed" and "10 requests".
    pub counts: Vec<String>,
    /// Each of `counts`, split into plain text and links.
    pub totals: Vec<Vec<Link>>,
    /// For a subagent, the step that started it.
    pub started_by: Option<Link>,
    pub remarks: Vec<String>,
    pub tools: Vec<Tool>,
    pub entries: Vec<Entry>,
    pub chart: Option<Chart>,
    /// A one-line summary of each distinct message, indexed by `MessageId`.
    #[serde(skip)]
    catalogue: Vec<Mention>,
}

/// Whether a status is good or bad. It is shown as a colour and a symbol, always beside a label.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Tone {
    Good,
    Bad,
    Warn,
    Plain,
}

impl Recording {
    /// Builds the view of conversation `number`, or of all conversations if it is `None`. Lint
    /// warnings and errors are attached to the step, message or request where they occur.
    pub fn new(recording: &recording::Recording, number: Option<usize>, strings: &Strings) -> Self {
        let analyses: Vec<_> = recording.analyses(number).collect();
        let mut flaws = Flaws::of(recording, number, strings);
        let view = |analysis: &&Analysis| Conversation::new(analysis, &mut flaws, strings);
        let mut conversations: Vec<_> = analyses.iter().map(view).collect();
        link::subagents(recording, &analyses, &mut conversations, strings);
        let about = about::about(recording, &analyses, strings);
        let first_title = conversations.iter().map(|c| &c.title).find(|title| !title.is_empty());
        Self {
            title: first_title.cloned().unwrap_or_else(|| t!(strings, "untitled")),
            provenance: about.provenance,
            facts: about.facts,
            redactions: about.redactions,
            flaws: flaws.rest(),
            masked: recording.masks_secret(number),
            masker: Arc::clone(recording.masker()),
            conversations,
        }
    }
}

impl Conversation {
    fn new(
        Analysis { conversation, run }: &Analysis,
        flaws: &mut Flaws,
        strings: &Strings,
    ) -> Self {
        let steps = step::steps(conversation, run, flaws, strings);
        let catalogue = request::catalogue(conversation, run, strings);
        let loads = chart::loads(conversation, &catalogue);
        let totals = about::totals(conversation, run, strings);
        let prompt = run.tasks.iter().find_map(|task| task.prompt);
        Self {
            number: conversation.number,
            anchor: link::anchor(conversation.number, "conversation", conversation.number),
            title: title::of(&prompt.map(|id| prompt_text(&conversation[id])).unwrap_or_default()),
            counts: totals.iter().map(|links| Link::text_of(links)).collect(),
            totals,
            started_by: None,
            remarks: conversation.remarks.iter().map(|it| about::remark(it, strings)).collect(),
            tools: conversation.tools.iter().map(|tool| Tool::new(tool, strings)).collect(),
            chart: chart::chart(conversation, run, &loads, strings),
            entries: {
                let requests = request::requests(conversation, &catalogue, &loads, strings);
                timeline::entries(conversation, run, steps, requests, flaws, strings)
            },
            catalogue,
        }
    }
}
