//! Groups equal messages into classes, so that requests can be compared as lists of numbers.

use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Index;

use foldhash::HashMap;
use foldhash::fast::RandomState;

use crate::input::json::write;
use crate::model::{Call, Message, Part, ToolResult};

pub type Class = u32;

/// Indexing by class gives the first message that was seen of it.
#[derive(Default)]
pub struct Classes {
    first: Vec<Message>,
    by_hash: HashMap<u64, Vec<Class>>,
    hasher: RandomState,
}

impl Classes {
    /// Returns the class of `message`, adding one if no earlier message equals it.
    pub fn of(&mut self, message: &Message) -> Class {
        let alike = self.by_hash.entry(hash(message, &self.hasher)).or_default();
        let same = alike.iter().copied().find(|&c| are_equal(&self.first[c as usize], message));
        same.unwrap_or_else(|| {
            alike.push(self.first.len() as Class);
            self.first.push(message.clone());
            self.first.len() as Class - 1
        })
    }
}

impl Index<Class> for Classes {
    type Output = Message;

    fn index(&self, class: Class) -> &Message {
        &self.first[class as usize]
    }
}

/// Visits the parts of a message that equality compares. Unknown fields and reasoning, which
/// agents add and strip as they resend, are ignored, and so is how the text is split into parts.
fn meaning(message: &Message, mut visit: impl FnMut(&str)) {
    fn attachments(parts: &[Part], visit: &mut impl FnMut(&str)) {
        for part in parts {
            match part {
                Part::Media(media) => visit(&media.source),
                Part::Opaque(node) => visit(&write::compact(node)),
                _ => {}
            }
        }
    }
    visit(message.role.name());
    visit(&message.text());
    attachments(&message.parts, &mut visit);
    for call in message.calls() {
        visit(call.id.as_deref().unwrap_or_default());
        visit(&call.name);
        visit(&call.arguments.text());
    }
    for result in message.results() {
        visit(result.call_id.as_deref().unwrap_or_default());
        visit(&result.text());
        attachments(&result.content, &mut visit);
    }
}

fn hash(message: &Message, state: &RandomState) -> u64 {
    let mut hasher = state.build_hasher();
    meaning(message, |text| text.hash(&mut hasher));
    hasher.finish()
}

fn are_equal(a: &Message, b: &Message) -> bool {
    let texts = |message| {
        let mut texts = Vec::new();
        meaning(message, |text| texts.push(text.to_owned()));
        texts
    };
    texts(a) == texts(b)
}

/// A message's calls without their ids, in a form that ignores how arguments are formatted.
pub fn call_contents(message: &Message) -> String {
    let content = |call: &Call| match call.arguments.object() {
        Some(object) => format!("{} {}\n", call.name, write::compact(&object)),
        None => format!("{} {}\n", call.name, call.arguments.text()),
    };
    message.calls().map(content).collect()
}

/// True if two messages differ at most in call ids, surrounding whitespace and argument formatting.
pub fn equal_but_for_ids(a: &Message, b: &Message) -> bool {
    a.role == b.role
        && a.text().trim() == b.text().trim()
        && a.results().map(ToolResult::text).eq(b.results().map(ToolResult::text))
        && a.calls().count() == b.calls().count()
        && a.calls().zip(b.calls()).all(|(a, b)| {
            let same_object =
                || a.arguments.object().is_some_and(|a| Some(a) == b.arguments.object());
            a.name == b.name && (a.arguments == b.arguments || same_object())
        })
}

pub fn have_same_ids(a: &Message, b: &Message) -> bool {
    a.calls().map(|call| &call.id).eq(b.calls().map(|call| &call.id))
}
