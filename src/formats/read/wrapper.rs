//! Reads the object around a list of messages, for all the formats that have one.

use foldhash::HashSet;

use super::fields;
use super::log::{self, Logged, Row};
use crate::formats::Input;
use crate::formats::detect::lists::{List, Shape};
use crate::formats::detect::{envelopes, mixed, unknown};
use crate::formats::schema::Definition;
use crate::input::json::{Node, Span};
use crate::model::{
    Conversation, Loss, Message, MessageId, Part, Problem, ProblemKind, Role, Tool, Transcript,
};
use crate::text::quote;

/// A format's keys for the request fields other than messages.
pub struct Request {
    pub model: &'static str,
    pub instructions: Option<&'static str>,
    pub tools: &'static [&'static str],
    /// The keys that are model settings.
    pub settings: &'static [&'static str],
    pub tool: &'static Definition,
    pub read_tool: fn(&Node, &mut Vec<Tool>),
    pub read_part: fn(&Node) -> Part,
}

/// Reads a conversation from each list. `strays` are the values between them that hold none.
pub fn read_lists<'a>(
    input: &Input<'_>,
    shape: &Shape,
    lists: &[List<'a>],
    strays: &[&Node],
    mut read: impl FnMut(&List<'a>, &mut Vec<Problem>) -> (Conversation, Logged<'a>),
) -> Transcript {
    let (mut rows, mut refusals) = (Vec::new(), Vec::new());
    for list in lists {
        if let Some(refusal) = mixed::conversation(list, shape).filter(|_| lists.len() > 1) {
            refusals.push(refusal);
            continue;
        }
        let mut problems = Vec::new();
        let (mut conversation, logged) = read(list, &mut problems);
        conversation.span = list.span;
        let unreadable = list.messages.iter().filter(|entry| !entry.is_object());
        conversation.gaps.extend(unreadable.map(|entry| entry.span));
        conversation.gaps.extend(mixed::messages(list, shape, &mut problems));
        conversation.gaps.extend(input.gaps_in(list.span));
        conversation.gaps.sort_unstable();
        if list.has_siblings {
            conversation.omit(Loss::WrapperItems);
        }
        rows.push(Row { list, conversation, logged, problems });
    }
    let mut transcript = log::transcript(input, shape, rows);
    transcript.problems.append(&mut refusals);
    // Data set rows share their wrapper, so report each of its problems once.
    let mut told = HashSet::default();
    transcript.problems.retain(|problem| told.insert((problem.span, problem.message.clone())));
    if let Some(events) = &input.lists().events {
        envelopes::note_rest(events, &mut transcript);
    }
    transcript.problems.extend(strays.iter().copied().map(unknown::stray_value));
    let pointer = lists.first().map(|list| list.pointer.clone());
    transcript.messages_at = pointer.filter(|pointer| !pointer.is_empty());
    transcript
}

/// True if a string looks like JSON, as opposed to a setting such as `"tools": "all"`.
fn looks_like_json(text: &str) -> bool {
    text.trim_start().starts_with(['[', '{'])
}

/// A conversation whose timeline is `messages`.
pub fn conversation_of(messages: Vec<Message>) -> Conversation {
    let timeline = (0..messages.len() as u32).map(MessageId).collect();
    Conversation { pool: messages, timeline, ..Conversation::default() }
}

/// Adds the tools that became available during a conversation, if it lists any others.
pub fn add_tools(conversation: &mut Conversation, added: Vec<Tool>) {
    if !conversation.tools.is_empty() && !added.is_empty() {
        conversation.tools = conversation.tools.iter().cloned().chain(added).collect();
    }
}

impl Request {
    /// Builds a conversation from `messages` and from `holders`, the objects around them, nearest
    /// first. `read` holds the spans that the messages came from, which are skipped.
    pub fn read<'a>(
        &self,
        mut messages: Vec<Message>,
        holders: impl Iterator<Item = &'a Node>,
        read: &[Span],
        problems: &mut Vec<Problem>,
    ) -> Conversation {
        let mut around = Conversation::default();
        let (mut tools, mut instructions) = (Vec::new(), None);
        for member in holders.flat_map(Node::members) {
            let (key, value) = (member.key.as_str(), &member.value);
            if value.is_null() || read.iter().any(|&span| value.span.contains(span)) {
                continue;
            }
            let holds_objects = value.items().iter().any(Node::is_object);
            if key == self.model && value.as_str().is_some() {
                around.model = around.model.take().or(value.as_string().cloned());
            } else if Some(key) == self.instructions && (value.as_str().is_some() || holds_objects)
            {
                instructions.get_or_insert(value);
            } else if self.tools.contains(&key) && holds_objects {
                if tools.is_empty() {
                    value.items().iter().for_each(|tool| self.tool.check(tool, problems));
                    value.items().iter().for_each(|tool| (self.read_tool)(tool, &mut tools));
                }
            } else if self.tools.contains(&key) && self.is_one_tool(value) {
                let message = format!("{} must be an array, not an object", quote(key));
                let help = "put it in [ ]";
                problems.push(Problem::new(ProblemKind::Schema, value.span, message, help));
            } else if self.tools.contains(&key) && value.as_str().is_some_and(looks_like_json) {
                let message = format!("{} must be an array, not a string", quote(key));
                let help = "write the list itself, and not its JSON text";
                problems.push(Problem::new(ProblemKind::Schema, value.span, message, help));
                around.extras.push(member.clone());
            } else if !self.settings.contains(&key) {
                around.extras.push(member.clone());
            } else if around.settings.iter().all(|setting| setting.key != key) {
                around.settings.push(member.clone());
            }
        }
        if let Some(value) = instructions {
            let parts = fields::read_content(Some(value), self.read_part).collect();
            let message = fields::message(value, Role::System, parts);
            if !message.parts.is_empty() && !messages.is_empty() {
                messages.insert(0, message);
            }
        }
        let Conversation { pool, timeline, .. } = conversation_of(messages);
        Conversation { pool, timeline, tools: tools.into(), ..around }
    }

    /// True for a single tool definition, as opposed to a map of tools by name, which is valid.
    fn is_one_tool(&self, value: &Node) -> bool {
        let mut tools = Vec::new();
        (self.read_tool)(value, &mut tools);
        tools.iter().any(|tool| !tool.name.is_empty())
    }
}
