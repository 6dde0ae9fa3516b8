//! Sorts the messages of all requests into classes that say the same, reading each class once.

use std::hash::{BuildHasher, Hash, Hasher};

use foldhash::HashMap;
use foldhash::fast::RandomState;

use crate::formats::chat::{CAMEL_MESSAGE, Dialect, read_message};
use crate::input::json::{Node, Span, write};
use crate::model::{Message, Part, Problem};

pub(super) type Class = u32;

#[derive(Default)]
pub(super) struct Classes {
    /// The first message of each class, and the schema's findings on the class.
    known: Vec<(Message, Vec<String>)>,
    /// By where a message's bytes first stood.
    by_offset: HashMap<u64, Class>,
    by_hash: HashMap<u64, Vec<Class>>,
    hasher: RandomState,
}

impl Classes {
    /// The class of a message. A flaw that the class has had before is not reported again.
    pub fn of(&mut self, node: &Node, problems: &mut Vec<Problem>) -> Class {
        if let Some(&class) = self.by_offset.get(&node.first_offset()) {
            return class;
        }
        let (placed, mut found) = (node.in_place(), Vec::new());
        match Dialect::of(node) {
            Some(Dialect::Camel) => CAMEL_MESSAGE.check(&placed, &mut found),
            _ => super::MESSAGE.check(&placed, &mut found),
        }
        let message = read_message(&placed, &mut found);
        let alike = self.by_hash.entry(hash(&message, &self.hasher)).or_default();
        let same = alike.iter().copied().find(|&c| says_same(&self.known[c as usize].0, &message));
        let class = same.unwrap_or_else(|| {
            alike.push(self.known.len() as Class);
            self.known.push((message, Vec::new()));
            self.known.len() as Class - 1
        });
        let reported = &mut self.known[class as usize].1;
        if !found.is_empty() {
            let earlier: foldhash::HashSet<&String> = reported.iter().collect();
            found.retain(|problem| !earlier.contains(&problem.message));
            reported.extend(found.iter().map(|problem| problem.message.clone()));
            problems.append(&mut found);
        }
        self.by_offset.insert(node.first_offset(), class);
        class
    }

    pub fn first(&self, class: Class) -> &Message {
        &self.known[class as usize].0
    }

    /// The message that `node` is, with the places of this copy.
    pub fn message_at(&self, class: Class, node: &Node) -> Message {
        match self.first(class) {
            first if first.span() == node.span && node.span != Span::default() => first.clone(),
            _ => read_message(&node.in_place(), &mut Vec::new()),
        }
    }
}

/// Hands `visit` all that counts when messages are compared: not unknown fields or reasoning, which
/// agents add and strip as they resend, nor how the text is cut into parts.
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

fn says_same(a: &Message, b: &Message) -> bool {
    let spelled_out = |message| {
        let mut texts = Vec::new();
        meaning(message, |text| texts.push(text.to_owned()));
        texts
    };
    a.raw == b.raw || spelled_out(a) == spelled_out(b)
}

/// Whether two versions of a reply differ only as agents tidy them: in outer space, or in how
/// arguments are serialised.
pub(super) fn only_tidied(a: &Message, b: &Message) -> bool {
    a.role == b.role
        && a.text().trim() == b.text().trim()
        && a.calls().count() == b.calls().count()
        && a.calls().zip(b.calls()).all(|(a, b)| {
            let same_object =
                || a.arguments.object().is_some_and(|a| Some(a) == b.arguments.object());
            a.id == b.id && a.name == b.name && (a.arguments == b.arguments || same_object())
        })
}
