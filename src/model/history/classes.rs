//! Groups equal messages into classes, so that requests can be compared as lists of numbers.

use std::ops::Index;

use foldhash::HashMap;

use crate::input::json::write;
use crate::model::{Call, Message, Part, ToolResult};

pub type Class = u32;

/// Indexing by class gives the first message that was seen of it.
#[derive(Default)]
pub struct Classes {
    first: Vec<Message>,
    /// Keyed by each class's [`meaning`].
    by_meaning: HashMap<Vec<u8>, Class>,
    /// The buffer for a key, reused so that a resent message allocates nothing.
    key: Vec<u8>,
}

impl Classes {
    /// Returns the class of `message`, adding one if no earlier message equals it.
    pub fn of(&mut self, message: &Message) -> Class {
        /// Ends each text of a key. It never occurs in UTF-8.
        const END: u8 = 0xff;
        self.key.clear();
        meaning(message, |text| {
            self.key.extend_from_slice(text.as_bytes());
            self.key.push(END);
        });
        self.by_meaning.get(&self.key).copied().unwrap_or_else(|| {
            let class = self.first.len() as Class;
            self.by_meaning.insert(self.key.clone(), class);
            self.first.push(message.clone());
            class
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
