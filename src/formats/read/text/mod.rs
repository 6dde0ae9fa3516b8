//! Finds the reasoning, calls and results that a run wrote as text, in any format.
//!
//! Text becomes a call only in a conversation that has no other calls, and that shows the protocol.
//! Each message stays one message, so that requests still point at the right ones.

mod fences;
mod markup;
mod tags;

use std::borrow::Cow;
use std::ops::Range;

pub use self::tags::{calls_in_turn, results as tagged_results};
use crate::input::json::{Places, Span};
use crate::input::{Source, embedded};
use crate::model::{Conversation, Message, Part, Role, Text, ToolResult};

pub fn read(conversation: &mut Conversation, source: &Source) {
    let has_calls = conversation.pool.iter().any(|message| message.calls().next().is_some());
    if !has_calls && !tags::read(conversation, source) {
        fences::read(conversation, source);
    }
    let Conversation { pool, tools, .. } = conversation;
    for reply in pool.iter_mut().filter(|message| message.role == Role::Assistant) {
        split_reasoning(reply);
        for call in reply.calls_mut().filter(|call| call.is_untyped) {
            let tool = tools.iter().find(|tool| tool.name == call.name);
            tool.and_then(|it| it.parameters.as_ref())
                .inspect(|schema| markup::add_types(call, schema));
        }
    }
}

/// If `text` starts with a `<think>` element: its content, and the offset of what follows.
fn thought(text: &str) -> Option<(&str, usize)> {
    let (thought, rest) = text.trim_start().strip_prefix("<think>")?.split_once("</think>")?;
    Some((thought.trim(), text.len() - rest.trim_start().len()))
}

fn split_reasoning(message: &mut Message) {
    let Some(Part::Text(said)) = message.parts.first() else { return };
    let Some((thought, rest)) = thought(&said.text) else { return };
    let piece =
        |text: &str| (!text.is_empty()).then(|| Text { text: text.into(), span: said.span });
    let parts = [piece(thought).map(Part::Reasoning), piece(&said.text[rest..]).map(Part::Text)];
    message.parts.splice(..1, parts.into_iter().flatten());
}

/// A text, with the places of its ranges in the file.
struct Located<'a> {
    said: &'a Text,
    /// `None` if the file does not hold the text as one string.
    places: Option<Places>,
}

impl<'a> Located<'a> {
    fn new(said: &'a Text, source: &Source) -> Self {
        let is_whole = |it: &Places| it.of(0..said.text.len()).end + 1 == said.span.end;
        Self { said, places: embedded::places(source, said.span).filter(is_whole) }
    }

    fn span(&self, range: Range<usize>) -> Span {
        self.places.as_ref().map_or(self.said.span, |places| places.of(range))
    }

    /// The prose in `range`, unless it is blank.
    fn prose(&self, range: Range<usize>) -> Option<Part> {
        let text = self.said.text[range].trim();
        (!text.is_empty()).then(|| Part::Text(Text { text: text.into(), span: self.said.span }))
    }
}

/// Replaces each text part of `message` for which `split` gives parts.
fn split_texts(message: &mut Message, mut split: impl FnMut(&Text) -> Option<Vec<Part>>) {
    let each = |part: Part| match &part {
        Part::Text(said) => split(said).unwrap_or_else(|| vec![part]),
        _ => vec![part],
    };
    message.parts = std::mem::take(&mut message.parts).into_iter().flat_map(each).collect();
}

/// Turns a user's message into the result that it stands for.
fn make_result(message: &mut Message) -> &mut Message {
    let (content, span) = (std::mem::take(&mut message.parts), message.span());
    let result = ToolResult { anonymous: true, content, span, ..ToolResult::default() };
    (message.role, message.injected, message.parts) =
        (Role::Tool, false, vec![Part::Result(result)]);
    message
}

/// The texts of the instructions and of the first prompt.
fn briefing(conversation: &Conversation) -> impl Iterator<Item = Cow<'_, str>> {
    conversation.messages().take_while(|it| it.role != Role::Assistant).map(Message::text)
}
