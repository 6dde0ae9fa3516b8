//! What a reader is shown, whatever the medium. These types are the templates' context, which
//! `docs/templates.md` promises to keep.
//!
//! Secrets are masked first, on the whole transcript, so no later cut can split one. No string
//! here holds a terminal code.

mod about;
mod block;
mod figures;
mod flaws;
mod link;
mod request;
mod select;
mod step;
mod timeline;
mod verdict;

use std::sync::Arc;

use serde::Serialize;

pub use about::{Tool, counted_outcomes, step_counts};
pub use block::diff::{DiffLine, Mark};
pub use block::fields::Row;
pub use block::{Block, Listing};
pub use flaws::Flaw;
pub use link::Link;
pub use request::chart::Chart;
pub use request::exchange::Exchange;
pub use request::{Mention, Request};
pub use select::Surroundings;
pub use step::Step;
pub use timeline::{Entry, Message, Voice};
pub use verdict::Verdict;

use self::request::chart;
use crate::privacy::Masker;
use crate::recording::{self, Analysis};
use crate::text::ansi::plain;
use about::Fact;
use flaws::Flaws;

#[derive(Clone, Debug, Serialize)]
pub struct Recording {
    /// The start of the first task.
    pub title: String,
    /// How the recording came about, in a few words.
    pub provenance: Option<String>,
    pub facts: Vec<Fact>,
    pub redactions: Vec<String>,
    /// Those that belong to no step, message or request.
    pub flaws: Vec<Flaw>,
    /// A secret was replaced by a marker.
    pub masked: bool,
    #[serde(skip)]
    pub conversations: Vec<Conversation>,
    /// Masks what decoding the Markdown of a message reveals.
    #[serde(skip)]
    pub masker: Arc<Masker>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Conversation {
    pub number: usize,
    pub anchor: String,
    #[serde(skip)]
    title: String,
    /// "12 steps, 2 failed", "10 requests" and so on.
    pub counts: Vec<String>,
    /// For a subagent, the step that started it.
    pub started_by: Option<Link>,
    pub remarks: Vec<String>,
    pub tools: Vec<Tool>,
    pub entries: Vec<Entry>,
    pub chart: Option<Chart>,
    /// Each pool message in a line.
    #[serde(skip)]
    catalogue: Vec<Mention>,
}

/// How good the news is. Views give it as a colour and a sign, beside words that say the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Tone {
    Good,
    Bad,
    Warn,
    Plain,
}

impl Recording {
    /// The view of the conversation with this number, or of all. Warnings and errors are marked
    /// where they occur.
    pub fn new(recording: &recording::Recording, number: Option<usize>) -> Self {
        let analyses: Vec<_> = recording.analyses(number).collect();
        let mut flaws = Flaws::of(recording, number);
        let view = |analysis: &&Analysis| Conversation::new(analysis, &mut flaws);
        let mut conversations: Vec<_> = analyses.iter().map(view).collect();
        link::subagents(&analyses, &mut conversations);
        let about = about::about(recording, &analyses);
        let first_title = conversations.iter().map(|c| &c.title).find(|title| !title.is_empty());
        Self {
            title: first_title.map_or("A recorded run", String::as_str).to_owned(),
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
    fn new(Analysis { conversation, run }: &Analysis, flaws: &mut Flaws) -> Self {
        let steps = step::steps(conversation, run, flaws);
        let catalogue = request::catalogue(conversation, run);
        let loads = chart::loads(conversation, &catalogue);
        Self {
            number: conversation.number,
            anchor: link::anchor(conversation.number, "conversation", conversation.number),
            title: about::title(conversation, run),
            counts: about::counts(conversation, run),
            started_by: None,
            remarks: conversation.remarks.iter().map(|remark| plain(remark).into()).collect(),
            tools: conversation.tools.iter().map(Tool::new).collect(),
            chart: chart::chart(conversation, run, &loads),
            entries: {
                let requests = request::requests(conversation, &catalogue, &loads);
                timeline::entries(conversation, run, steps, requests, flaws)
            },
            catalogue,
        }
    }
}
