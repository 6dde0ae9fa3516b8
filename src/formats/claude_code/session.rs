//! Turns the live records of one thread into messages.

use foldhash::{HashMap, HashSet};

use super::{is_compaction, is_injected, is_set, message_id};
use crate::formats::anthropic::read_message;
use crate::formats::read::{fields, turns};
use crate::input::json::{Node, Str};
use crate::model::{Flag, Message, Part, Role};

#[derive(Default)]
pub(super) struct Session<'a> {
    pub messages: Vec<Message>,
    pub has_commands: bool,
    /// The index of each reply, by its id. A reply is logged as one record per block.
    replies: HashMap<&'a str, usize>,
    /// The index of each call's message, by call id.
    calls: HashMap<Str, usize>,
    /// Calls that have their result.
    answered: HashSet<Str>,
    /// The index of the last compaction. Messages that it kept may be logged again after it.
    compacted: usize,
    /// The indexes of the last typed prompt and the last result.
    prompted: usize,
    answered_at: usize,
}

impl<'a> Session<'a> {
    pub fn add(&mut self, record: &'a Node) {
        let time = record.get("timestamp").and_then(fields::time);
        if is_compaction(record) {
            self.compacted = self.messages.len();
            return self.messages.push(Message { time, ..fields::compaction(record) });
        }
        let role = match record.str("type") {
            Some("assistant") => Role::Assistant,
            Some("user") => Role::User,
            _ => return self.messages.extend(queued_prompt(record).map(|m| Message { time, ..m })),
        };
        let Some(node) = record.get("message").filter(|node| node.is_object()) else { return };
        let (message, results) = read_message(node);
        let injected = is_injected(record);
        let mut message = Message { role, injected, time, ..message };
        if message.role == Role::User {
            return self.add_user(record, message, &results);
        }
        message.model = message.model.filter(|_| !injected);
        message.usage = message.usage.filter(|_| !injected);
        let id = message_id(record).filter(|_| !injected);
        let earlier = id.and_then(|id| self.replies.get(id)).copied();
        let earlier = earlier.filter(|&place| self.continues(place, &message));
        let place = earlier.unwrap_or(self.messages.len());
        if place < self.compacted {
            return;
        }
        let had_parts = !message.parts.is_empty();
        message.parts.retain(|part| self.is_new(part, place));
        match earlier {
            Some(place) => turns::join(&mut self.messages[place], message),
            None if had_parts && message.parts.is_empty() => {}
            None => {
                self.replies.extend(id.map(|id| (id, place)));
                self.messages.push(message);
            }
        }
    }

    /// True if a record is part of the reply at `place`, which has its id. The id alone does not
    /// say so, because a proxy may give every reply the same one.
    fn continues(&self, place: usize, record: &Message) -> bool {
        let is_copy = |part: &Part| match part {
            Part::Call(call) => call.id.as_ref().is_some_and(|id| self.calls.contains_key(id)),
            Part::Text(_) | Part::Reasoning(_) => self.has_text(place, part),
            _ => true,
        };
        // A batch's calls are logged between the results of its earlier ones, but its text is not.
        let input = |message: &Message| message.usage.and_then(|usage| usage.input);
        let inputs = input(record).zip(input(&self.messages[place]));
        let is_batch =
            record.parts.iter().all(|part| matches!(part, Part::Call(_)) || is_copy(part))
                && inputs.is_none_or(|(new, old)| new == old);
        match () {
            _ if place < self.compacted => record.parts.iter().all(is_copy),
            _ => place >= self.prompted && (place >= self.answered_at || is_batch),
        }
    }

    fn has_text(&self, place: usize, part: &Part) -> bool {
        const COMPARED: usize = 8;
        let (Part::Text(new) | Part::Reasoning(new)) = part else { return false };
        let mut earlier =
            self.messages.get(place).into_iter().flat_map(|m| m.parts.iter().take(COMPARED));
        earlier.any(
            |part| matches!(part, Part::Text(old) | Part::Reasoning(old) if old.text == new.text),
        )
    }

    /// False for a part that was already read: some versions log a reply again as it grows.
    fn is_new(&mut self, part: &Part, place: usize) -> bool {
        match part {
            Part::Call(call) => call.id.as_ref().is_none_or(|id| {
                let is_copy =
                    self.calls.get(id).is_some_and(|&at| at == place || at < self.compacted);
                if !is_copy {
                    self.calls.insert(id.clone(), place);
                    self.answered.remove(id);
                }
                !is_copy
            }),
            _ => !self.has_text(place, part),
        }
    }

    fn add_user(&mut self, record: &Node, mut message: Message, results: &[&Node]) {
        let is_denied = record.get("toolDenialKind").is_some();
        for part in &mut message.parts {
            match part {
                Part::Result(result) if is_denied => result.flag = Some(Flag::Denied),
                Part::Text(text) => {
                    let command = typed_command(&text.text);
                    self.has_commands |= command.is_some();
                    text.text = command.unwrap_or_else(|| text.text.clone());
                }
                _ => {}
            }
        }
        // A command that Claude Code answers itself, such as /model, does not start a task.
        if let Some(command) = self.messages.last_mut().filter(|last| last.role == Role::User) {
            let output = message.text();
            command.injected |=
                ["<local-command-std", "<bash-std"].iter().any(|tag| output.starts_with(tag))
                    && command.text().starts_with(['/', '!']);
        }
        message.injected |= is_from_program(record);
        let mut pieces = Vec::new();
        turns::split_results(message, results, &mut pieces);
        for piece in pieces {
            let id = piece.results().next().and_then(|result| result.call_id.clone());
            let is_old = |id: &Str| self.calls.get(id).is_some_and(|&at| at < self.compacted);
            if !id.is_some_and(|id| !self.answered.insert(id.clone()) && is_old(&id)) {
                match piece.role {
                    Role::Tool => self.answered_at = self.messages.len(),
                    _ if !piece.injected => self.prompted = self.messages.len(),
                    _ => {}
                }
                self.messages.push(piece);
            }
        }
    }

    /// Returns the messages, after splitting provider-run results out of their replies.
    pub fn finish(self) -> Vec<Message> {
        let inside =
            |it: &Message| if it.role == Role::Assistant { it.results().count() } else { 0 };
        if self.messages.iter().all(|message| inside(message) == 0) {
            return self.messages;
        }
        let mut messages = Vec::with_capacity(self.messages.len());
        for message in self.messages {
            let inside = inside(&message);
            let raw = (inside > 0).then(|| message.raw.clone());
            let places: Vec<_> = raw.iter().cycle().take(inside).collect();
            turns::split_results(message, &places, &mut messages);
        }
        messages
    }
}

fn is_from_program(holder: &Node) -> bool {
    let origin = holder.at("/origin/kind").and_then(Node::as_str);
    matches!(origin, Some("task-notification" | "coordinator" | "peer"))
        || holder.str("commandMode") == Some("task-notification")
}

/// Reads a prompt that was typed while the model was working, which is logged as an attachment.
fn queued_prompt(record: &Node) -> Option<Message> {
    let queued = record.get("attachment").filter(|a| a.str("type") == Some("queued_command"))?;
    let content = Node::object([("content", queued.get("prompt")?.clone())]);
    let mut parts = read_message(&content).0.parts;
    parts.retain(|part| !matches!(part, Part::Call(_) | Part::Result(_)));
    let injected = is_set(queued, "isMeta") || is_from_program(queued);
    Some(Message { injected, ..fields::message(queued, Role::User, parts) })
}

/// Turns the markup of a logged command back into what was typed, such as "/review 12" or "!ls".
fn typed_command(text: &str) -> Option<Str> {
    let element = |tag: &str| {
        let (_, rest) = text.split_once(&format!("<{tag}>"))?;
        Some(rest.split_once(&format!("</{tag}>"))?.0.trim())
    };
    if text.starts_with("<bash-input>") {
        return Some(format!("!{}", element("bash-input")?).into());
    }
    let name = text.starts_with("<command-").then(|| element("command-name"))??;
    let arguments = element("command-args").unwrap_or_default();
    Some(format!("/{} {arguments}", name.trim_start_matches('/')).trim_end().into())
}
