//! Renders pieces: parts of recordings, such as steps or a verdict, that share one page.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use minijinja::value::{Serde, merge_maps};
use minijinja::{Value, context};
use serde::Serialize;

use super::anchors::{Anchors, IdAllocator, Ids};
use super::filters::PieceState;
use super::outline::{Detail, Outline};
use crate::render::view::{self, Chart, Conversation, Entry, Include, Recording, Step, Tool};
use crate::render::{Error, Target, Theme};
use crate::text::strings::Strings;

#[derive(Clone, Debug)]
pub struct Piece<'a> {
    pub recording: &'a Recording,
    /// The conversation's number. `None` means all for [`Show::Everything`], and else the first.
    pub conversation: Option<usize>,
    pub show: Show,
}

/// Which part of a recording a piece shows. An out-of-range number shows nothing.
#[derive(Clone, Debug)]
pub enum Show {
    Everything,
    /// The recording's heading and only these steps, with their task and requests.
    Excerpt(Vec<usize>),
    Steps(Selection),
    /// A task's prompt. `None` means the last task.
    Prompt {
        task: Option<usize>,
    },
    /// A task's answer and verdict. `None` means the last task.
    Verdict {
        task: Option<usize>,
    },
    /// The steps that changed files in a task. `None` means every task.
    Changes {
        task: Option<usize>,
    },
    Tools,
    Context,
    Request(usize),
}

/// The steps that an author selected, and how to show them.
#[derive(Clone, Debug)]
pub struct Selection {
    pub numbers: Vec<usize>,
    /// The author's notes by step, already in the output format. So is the question, `ask`.
    pub notes: BTreeMap<usize, String>,
    pub ask: Option<String>,
    /// True if the calls are shown before the question.
    pub shows_calls: bool,
    /// The steps that start folded. The others start open.
    pub folded: Vec<usize>,
    /// The lines of each result to show. Empty for all of them.
    pub lines: Vec<RangeInclusive<usize>>,
}

#[derive(Debug, Default)]
pub struct Pieces {
    /// The rendered text of each piece, in order.
    pub markup: Vec<String>,
    pub outline: Outline,
    /// CSS that the pieces need beside the page's own.
    pub style: String,
    ids: IdAllocator,
}

/// The context passed to the templates `piece.html` and `piece.md`.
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
    /// Reserves an id for another element on the page: `wanted`, with a suffix if that is taken.
    pub fn unique_id(&mut self, wanted: &str) -> String {
        self.ids.unique(wanted)
    }
}

impl Theme {
    /// Renders all the pieces of one page together, so that a link can point to a later piece.
    /// No piece gets one of the ids in `taken`.
    pub fn pieces(
        &self,
        pieces: &[Piece<'_>],
        taken: &[&str],
        target: Target,
    ) -> Result<Pieces, Error> {
        let mut done = Pieces { ids: IdAllocator::without(taken), ..Pieces::default() };
        let mut on_page: HashMap<*const Recording, Arc<Ids>> = HashMap::default();
        let mut planned = Vec::new();
        for piece in pieces {
            let content = Content::of(piece, self.strings());
            let own = done.ids.ids_for(content.anchors().into_iter());
            let page = Arc::make_mut(on_page.entry(piece.recording).or_default());
            for (anchor, id) in &own {
                page.entry(anchor.clone()).or_insert_with(|| id.clone());
            }
            planned.push((content, own));
        }
        done.outline = self.outline(pieces, &planned);
        for (piece, (content, own)) in pieces.iter().zip(planned) {
            let page = Arc::clone(&on_page[&std::ptr::from_ref(piece.recording)]);
            let state =
                PieceState::context(target, Anchors { own, page }, piece.recording.masker.clone());
            let context = merge_maps([Value::from(Serde(&content)), state.clone()]);
            let mut markup = self.render_value(&target.template("piece"), context)?;
            if let (
                Show::Steps(Selection { shows_calls: true, .. }),
                Content::Entries { entries, .. },
            ) = (&piece.show, &content)
            {
                let steps: Vec<_> =
                    entries.iter().flat_map(Entry::steps).map(Step::without_result).collect();
                let context = merge_maps([context! { steps => Value::from(Serde(steps)) }, state]);
                markup.insert_str(0, &self.render_value(&target.template("calls"), context)?);
            }
            done.markup.push(target.finish(markup));
        }
        Ok(done)
    }

    /// Makes the outline. From the first question on, it gives no answer away.
    fn outline(&self, pieces: &[Piece<'_>], planned: &[(Content<'_>, Ids)]) -> Outline {
        let has_question =
            |content: &Content<'_>| matches!(content, Content::Entries { ask: Some(_), .. });
        let planned = pieces.iter().map(|piece| std::ptr::from_ref(piece.recording)).zip(planned);
        let mut hidden = HashSet::default();
        let mut outline = Outline::default();
        let mut detail =
            if self.course.hides_spoilers { Detail::Actions } else { Detail::Outcomes };
        for (recording, (content, ids)) in planned {
            if has_question(content) {
                hidden.extend(ids.keys().map(|anchor| (recording, anchor.as_str())));
                detail = Detail::Tools;
            }
            let detail = |step: Option<&str>| match step {
                Some(anchor) if hidden.contains(&(recording, anchor)) => Detail::Numbers,
                _ => detail,
            };
            for (conversation, entries) in content.sections() {
                conversation.inspect(|it| outline.add_conversation(it, ids, self.strings()));
                outline.add(entries, ids, detail, self.strings());
            }
        }
        outline
    }
}

impl<'a> Content<'a> {
    fn of(piece: &'a Piece<'a>, strings: &Strings) -> Self {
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
                let conversations = vec![Cow::Owned(conversation.excerpt(numbers, strings))];
                Self::Recording { recording, conversations }
            }
            Show::Steps(Selection { numbers, notes, ask, folded, lines, .. }) => {
                let mut entries = conversation.selection(numbers, Include::Nothing);
                for step in entries.iter_mut().flat_map(Entry::steps_mut) {
                    step.note = notes.get(&step.number).cloned();
                    step.open = !folded.contains(&step.number);
                    if !lines.is_empty() {
                        view::trim(&mut step.result, lines, strings);
                        step.failures = view::folds::failure_lines(&step.result);
                    }
                }
                Self::Entries { entries, ask: ask.as_deref() }
            }
            Show::Prompt { task } => entries(conversation.prompt(*task)),
            Show::Verdict { task } => entries(conversation.conclusion(*task)),
            Show::Changes { task } => Self::Changes { steps: conversation.changes(*task) },
            Show::Tools => Self::Tools { tools: &conversation.tools },
            Show::Context => Self::Chart { chart: conversation.chart.as_ref() },
            Show::Request(number) => entries(
                conversation.request_in_full(*number).map(Entry::Request).into_iter().collect(),
            ),
        }
    }

    /// Returns the entries of each conversation, with the conversation if it gets a heading.
    fn sections(&self) -> Vec<(Option<&Conversation>, &[Entry])> {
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
        for (conversation, entries) in self.sections() {
            anchors.extend(conversation.map(|conversation| conversation.anchor.as_str()));
            for entry in entries {
                match entry {
                    Entry::Steps { steps } => anchors.extend(steps.iter().map(|s| &*s.anchor)),
                    Entry::Request(request) => anchors.push(&request.anchor),
                    Entry::Verdict(verdict) => anchors.push(&verdict.anchor),
                    Entry::Message(message) => anchors.extend(message.anchor.as_deref()),
                }
            }
        }
        anchors
    }
}
