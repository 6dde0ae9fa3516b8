//! Links from one part of a view to another.

use foldhash::HashMap;
use serde::Serialize;

use super::{Block, Conversation, Entry};
use crate::recording::{Analysis, Recording};
use crate::text::strings::{Strings, t};

/// Text that is rendered as a link if `anchor` is on the page, and as plain text otherwise.
#[derive(Clone, Debug, Serialize)]
pub struct Link {
    pub text: String,
    pub anchor: Option<String>,
}

/// Builds an anchor that is unique in its recording. The part after `:` is the preferred HTML id.
pub fn anchor(conversation: usize, kind: &str, number: usize) -> String {
    format!("{conversation}:{kind}-{number}")
}

impl Link {
    pub fn words(text: impl Into<String>) -> Self {
        Self { text: text.into(), anchor: None }
    }

    /// Joins the text of the links that make up a phrase.
    pub fn text_of(links: &[Self]) -> String {
        links.iter().map(|link| link.text.as_str()).collect()
    }

    /// Creates a link to a numbered item, such as a step or a request.
    pub fn to(conversation: usize, kind: &str, number: usize, text: String) -> Self {
        Self { text, anchor: Some(anchor(conversation, kind, number)) }
    }
}

/// Links each subagent's conversation with the step that started it, both ways.
pub fn subagents(
    recording: &Recording,
    analyses: &[&Analysis],
    views: &mut [Conversation],
    strings: &Strings,
) {
    let mut starters = Vec::new();
    for view in views.iter_mut() {
        let mut started: HashMap<&str, Vec<usize>> = HashMap::default();
        for &index in &recording.subagents()[recording.index_of(view.number)] {
            // A view of one conversation has none of its subagents.
            let call_id = analyses.get(index).and_then(|it| it.conversation.started_by.as_deref());
            call_id.into_iter().for_each(|id| started.entry(id).or_default().push(index));
        }
        for step in view.entries.iter_mut().flat_map(Entry::steps_mut) {
            let children = step.call_id.as_deref().and_then(|id| started.remove(id));
            for child in children.into_iter().flatten() {
                let number = analyses[child].conversation.number;
                step.result.iter_mut().for_each(Block::convert_to_prose);
                let words = t!(strings, "conversation-link", number = number);
                step.subagents.push(Link::to(number, "conversation", number, words));
                let words = t!(
                    strings,
                    "step-in-conversation",
                    number = step.number,
                    conversation = view.number
                );
                starters.push((child, Link::to(view.number, "step", step.number, words)));
            }
        }
    }
    for (child, link) in starters {
        views[child].started_by = Some(link);
    }
}
