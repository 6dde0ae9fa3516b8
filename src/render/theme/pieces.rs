//! Renders parts of recordings that share a page.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashMap;
use minijinja::Value;
use minijinja::value::{Serde, merge_maps};
use serde::Serialize;

use super::anchors::{Anchors, IdMaker, Ids};
use super::filters::Setting;
use crate::render::view::{Chart, Conversation, Entry, Recording, Step, Surroundings, Tone, Tool};
use crate::render::{Error, Target, Theme, markdown};

#[derive(Clone, Debug)]
pub struct Piece<'a> {
    pub recording: &'a Recording,
    /// By default all of them for [`Show::Everything`], and else the first.
    pub conversation: Option<usize>,
    pub show: Show,
}

/// A number that the conversation does not have shows nothing.
#[derive(Clone, Debug)]
pub enum Show {
    Everything,
    /// The recording's heading and only these steps, with their task and requests.
    Excerpt(Vec<usize>),
    /// `notes` and `ask` are the author's, already in the target's markup.
    Steps {
        numbers: Vec<usize>,
        notes: BTreeMap<usize, String>,
        ask: Option<String>,
    },
    /// With the answer. By default the last task's.
    Verdict {
        task: Option<usize>,
    },
    /// By default those of every task.
    Changes {
        task: Option<usize>,
    },
    Tools,
    Context,
    Request(usize),
}

#[derive(Debug)]
pub struct Pieces {
    /// One for each piece.
    pub markup: Vec<String>,
    pub outline: Vec<Stop>,
    ids: IdMaker,
}

/// A line of a page's outline.
#[derive(Clone, Debug, Serialize)]
pub struct Stop {
    /// `conversation`, `step` or `verdict`.
    kind: &'static str,
    id: String,
    number: usize,
    text: String,
    status: String,
    tone: Tone,
}

/// What `piece.html` and `piece.md` are given.
#[derive(Serialize)]
#[serde(tag = "show", rename_all = "lowercase")]
enum Content<'a> {
    Recording { recording: &'a Recording, conversations: Vec<Cow<'a, Conversation>> },
    Entries { entries: Vec<Entry>, ask: Option<&'a str> },
    Changes { steps: Vec<&'a Step> },
    Tools { tools: &'a [Tool] },
    Chart { chart: Option<&'a Chart> },
}

impl Pieces {
    /// An id for something else on the page: `wanted`, with a suffix if that is taken.
    pub fn unique_id(&mut self, wanted: &str) -> String {
        self.ids.unique(wanted)
    }
}

impl Theme {
    /// Takes all the pieces of one page at once, so that a link can lead to a later piece.
    pub fn pieces(&self, pieces: &[Piece<'_>], target: Target) -> Result<Pieces, Error> {
        let mut done = Pieces { markup: Vec::new(), outline: Vec::new(), ids: IdMaker::default() };
        let mut on_page: HashMap<*const Recording, Arc<Ids>> = HashMap::default();
        let mut planned = Vec::new();
        for piece in pieces {
            let content = Content::of(piece);
            let own = done.ids.ids_for(content.anchors().into_iter());
            let page = Arc::make_mut(on_page.entry(piece.recording).or_default());
            for (anchor, id) in &own {
                page.entry(anchor.clone()).or_insert_with(|| id.clone());
            }
            done.outline.extend(content.outline(&own));
            planned.push((content, own));
        }
        for (piece, (content, own)) in pieces.iter().zip(planned) {
            let page = Arc::clone(&on_page[&std::ptr::from_ref(piece.recording)]);
            let setting =
                Setting::context(target, Anchors { own, page }, piece.recording.masker.clone());
            let context = merge_maps([Value::from(Serde(&content)), setting]);
            done.markup.push(match target {
                Target::Html => self.render_value("html/piece.html", context)?,
                Target::Markdown(flavor) => {
                    markdown::finish(&self.render_value("markdown/piece.md", context)?, flavor)
                }
            });
        }
        Ok(done)
    }
}

impl<'a> Content<'a> {
    fn of(piece: &'a Piece<'a>) -> Self {
        let Piece { recording, conversation: number, show } = piece;
        let chosen =
            recording.conversations.iter().filter(|c| number.is_none_or(|n| n == c.number));
        let entries = |entries| Self::Entries { entries, ask: None };
        let Some(conversation) = chosen.clone().next() else { return entries(Vec::new()) };
        match show {
            Show::Everything => {
                Self::Recording { recording, conversations: chosen.map(Cow::Borrowed).collect() }
            }
            Show::Excerpt(numbers) => {
                let conversations = vec![Cow::Owned(conversation.excerpt(numbers))];
                Self::Recording { recording, conversations }
            }
            Show::Steps { numbers, notes, ask } => {
                let mut entries = conversation.selection(numbers, Surroundings::Nothing);
                for step in entries.iter_mut().flat_map(Entry::steps_mut) {
                    step.note = notes.get(&step.number).cloned();
                    // Steps that the author selected start expanded.
                    step.open = true;
                }
                Self::Entries { entries, ask: ask.as_deref() }
            }
            Show::Verdict { task } => entries(conversation.conclusion(*task)),
            Show::Changes { task } => Self::Changes { steps: conversation.changes(*task) },
            Show::Tools => Self::Tools { tools: &conversation.tools },
            Show::Context => Self::Chart { chart: conversation.chart.as_ref() },
            Show::Request(number) => entries(
                conversation.request_in_full(*number).map(Entry::Request).into_iter().collect(),
            ),
        }
    }

    /// Each run of entries, with its conversation if that has a heading.
    fn runs(&self) -> Vec<(Option<&Conversation>, &[Entry])> {
        match self {
            Self::Recording { conversations, .. } => {
                let headed = conversations.len() > 1;
                conversations.iter().map(|c| (headed.then_some(&**c), &c.entries[..])).collect()
            }
            Self::Entries { entries, .. } => vec![(None, entries)],
            _ => Vec::new(),
        }
    }

    fn anchors(&self) -> Vec<&str> {
        let mut anchors = Vec::new();
        for (conversation, entries) in self.runs() {
            anchors.extend(conversation.map(|conversation| conversation.anchor.as_str()));
            for entry in entries {
                match entry {
                    Entry::Steps { steps } => anchors.extend(steps.iter().map(|s| &*s.anchor)),
                    Entry::Request(request) => anchors.push(&request.anchor),
                    Entry::Verdict(verdict) => anchors.push(&verdict.anchor),
                    Entry::Message(_) => {}
                }
            }
        }
        anchors
    }

    fn outline(&self, ids: &Ids) -> Vec<Stop> {
        // Steps behind a question are listed without the outcome, which would give it away.
        let hidden = matches!(self, Self::Entries { ask: Some(_), .. });
        let stop = |kind, anchor: &String, number, text: &str, status: &str, tone| Stop {
            kind,
            id: ids[anchor].clone(),
            number,
            text: if hidden { "…" } else { text }.to_owned(),
            status: if hidden { "" } else { status }.to_owned(),
            tone: if hidden { Tone::Plain } else { tone },
        };
        let mut stops = Vec::new();
        for (conversation, entries) in self.runs() {
            stops.extend(conversation.map(|c| {
                stop("conversation", &c.anchor, c.number, "Conversation", "", Tone::Plain)
            }));
            for entry in entries {
                let step = |s: &Step| stop("step", &s.anchor, s.number, &s.tool, &s.status, s.tone);
                stops.extend(entry.steps().iter().map(step));
                if let Entry::Verdict(v) = entry
                    && v.tone != Tone::Plain
                {
                    stops.push(stop("verdict", &v.anchor, v.task, "Verdict", v.headline, v.tone));
                }
            }
        }
        stops
    }
}
