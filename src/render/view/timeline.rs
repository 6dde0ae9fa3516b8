//! A conversation in reading order.

use foldhash::HashMap;
use serde::Serialize;

use super::flaws::Flaws;
use super::link::anchor;
use super::message::{Message, TaskStart, Voice, Writer};
use super::{Request, Step, Verdict, title};
use crate::analysis::{Run, prompt_text};
use crate::model::{self, Conversation, MessageId};
use crate::text::strings::Strings;

#[derive(Clone, Debug, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Entry {
    Message(Message),
    /// Calls that the model made at once.
    Steps {
        steps: Vec<Step>,
    },
    Request(Request),
    Verdict(Verdict),
}

pub fn entries(
    conversation: &Conversation,
    run: &Run,
    steps: Vec<Step>,
    requests: Vec<Request>,
    flaws: &mut Flaws,
    strings: &Strings,
) -> Vec<Entry> {
    let mut writer = Writer::new(run, steps, strings);
    let answers = run.tasks.iter().filter_map(|task| task.answer.as_ref());
    let answers: HashMap<MessageId, &str> =
        answers.map(|(text, id)| (*id, text.as_str())).collect();
    let mut requests = request_positions(conversation).into_iter().zip(requests).peekable();
    let mut tasks = run.tasks.iter().zip(1..).peekable();
    let mut last_started = 0;
    for (position, &id) in conversation.timeline.iter().enumerate() {
        let message = &conversation[id];
        while let Some((_, request)) = requests.next_if(|(before, _)| *before <= position) {
            writer.entries.push(Entry::Request(request));
        }
        let injected = message.injected || run.injected.binary_search(&id).is_ok();
        writer.message(id, message, injected, answers.get(&id).copied());
        writer.mark(message, flaws);
        if let Some(&(task, number)) = tasks.peek()
            && task.prompt == Some(id)
            && std::mem::replace(&mut last_started, number) < number
        {
            let anchor = anchor(conversation.number, "task", number);
            let title = title::of(&prompt_text(message));
            writer.start_task(TaskStart { task: number, title }, anchor, run.tasks.len() > 1);
        }
        while let Some((_, request)) =
            requests.next_if(|(before, request)| *before == position + 1 && !request.replied)
        {
            writer.entries.push(Entry::Request(request));
        }
        if let Some((task, number)) = tasks.next_if(|(task, _)| task.timeline.end <= position + 1) {
            let verdict = Verdict::new(conversation, run, task, number, strings);
            writer.entries.push(Entry::Verdict(verdict));
        }
    }
    let mut entries = writer.entries;
    entries.extend(requests.map(|(_, request)| Entry::Request(request)));
    for entry in entries.iter_mut() {
        match entry {
            Entry::Message(message) if message.voice == Voice::Agent => message.is_setup = true,
            Entry::Message(Message { voice: Voice::Instructions | Voice::Other, .. })
            | Entry::Request(_) => {}
            _ => break,
        }
    }
    let mut flawed = 0;
    for entry in &mut entries {
        match entry {
            Entry::Request(request) => request.flaws = flaws.take([request.span]),
            Entry::Message(message) if !message.flaws.is_empty() && message.anchor.is_none() => {
                flawed += 1;
                message.anchor = Some(anchor(conversation.number, "flaw", flawed));
            }
            _ => {}
        }
    }
    entries
}

/// For each request, the timeline position that it comes before.
fn request_positions(conversation: &Conversation) -> Vec<usize> {
    let position: HashMap<MessageId, usize> =
        conversation.timeline.iter().copied().zip(0..).collect();
    let mut reached = 0;
    let place = |request: &model::Request| {
        let after_news = request.changes.new.iter().filter_map(|id| position.get(id)).max();
        let reply = request.reply.first().and_then(|id| position.get(id).copied());
        let before = reply.or(after_news.map(|last| last + 1)).unwrap_or(0).max(reached);
        reached = before + usize::from(reply.is_some());
        before
    };
    conversation.requests.iter().map(place).collect()
}
