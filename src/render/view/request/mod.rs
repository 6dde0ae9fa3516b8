//! What the model saw: how each request differs from the one before.

pub mod chart;
pub mod exchange;

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use serde::Serialize;

use self::chart::Load;
use super::block::diff;
use super::figures::{amount, name, preview, size};
use super::link::{Link, anchor};
use super::{Block, Flaw};
use crate::analysis::Run;
use crate::input::json::{Member, Span, write};
use crate::model::{self, Conversation, MessageId, Rewrite, Role, Tool};
use crate::text::{count, list};

const PREVIEW_CHARACTERS: usize = 70;
const LONGEST_RUN: usize = 16;

#[derive(Clone, Debug, Serialize)]
pub struct Request {
    pub number: usize,
    pub anchor: String,
    /// "19 messages, 3 new".
    pub summary: String,
    /// In tokens if they were recorded, and else in bytes.
    pub size: String,
    /// Unusual changes, such as "2 rewritten" or "tools changed".
    pub alerts: Vec<String>,
    /// True for the first request that rewrites or drops a message, which starts unfolded.
    pub open: bool,
    pub new: Vec<Mention>,
    pub rewritten: Vec<Rewritten>,
    pub dropped: Vec<Mention>,
    pub restored: Vec<Mention>,
    /// Sentences about the instructions, the tools, the settings and the reply.
    pub remarks: Vec<String>,
    /// Every message sent. Filled only when the request is shown on its own.
    pub sent: Vec<Mention>,
    pub flaws: Vec<Flaw>,
    #[serde(skip)]
    pub(super) messages: Vec<MessageId>,
    #[serde(skip)]
    pub(super) replied: bool,
    #[serde(skip)]
    pub(super) span: Span,
}

/// A one-line summary of a message.
#[derive(Clone, Debug, Serialize)]
pub struct Mention {
    #[serde(flatten)]
    pub link: Link,
    pub preview: String,
    pub size: String,
    #[serde(skip)]
    pub(super) bytes: usize,
}

#[derive(Clone, Debug, Serialize)]
pub struct Rewritten {
    #[serde(flatten)]
    pub link: Link,
    /// "196 B to 121 B".
    pub sizes: String,
    pub diff: Block,
}

/// Summarises each message of the pool. Empty if there are no requests.
pub fn catalogue(conversation: &Conversation, run: &Run) -> Vec<Mention> {
    if conversation.requests.is_empty() {
        return Vec::new();
    }
    let mut steps: HashMap<MessageId, (usize, usize)> = HashMap::default();
    for step in &run.steps {
        for id in [Some(step.call_message), step.result_message].into_iter().flatten() {
            steps.entry(id).or_insert((step.number, step.number)).1 = step.number;
        }
    }
    for rewrite in conversation.requests.iter().flat_map(rewrites) {
        if let Some(&numbers) = steps.get(&rewrite.original) {
            steps.entry(rewrite.after).or_insert(numbers);
        }
    }
    let mention = |(message, id): (&model::Message, u32)| {
        let id = MessageId(id);
        let what = match &message.role {
            Role::System | Role::Developer => "Instructions",
            Role::User if run.injected.binary_search(&id).is_ok() => "Text added by the agent",
            Role::User => "The user’s message",
            Role::Assistant => "The model’s reply",
            Role::Tool => "Result",
            Role::Other(_) => "Message",
        };
        let joint = if message.role == Role::Tool { "of" } else { "with" };
        let link = match steps.get(&id) {
            None => Link::words(what),
            Some(&(first, last)) => {
                let link = Link::to(conversation.number, "step", first);
                let steps = match first == last {
                    true => link.text.clone(),
                    false => format!("steps {first}–{last}"),
                };
                link.saying(format!("{what} {joint} {steps}"))
            }
        };
        // Compact JSON, so that the file's layout makes no difference.
        let bytes = write::compact(&message.raw).len();
        let preview = preview(&exchange::content(message), PREVIEW_CHARACTERS);
        Mention { link, preview, size: size(bytes), bytes }
    };
    conversation.pool.iter().zip(0..).map(mention).collect()
}

fn rewrites(request: &model::Request) -> impl Iterator<Item = &Rewrite> {
    let changes = &request.changes;
    let is_new = |reply: &&Rewrite| changes.rewritten.iter().all(|r| r.after != reply.after);
    changes.rewritten.iter().chain(changes.reply_changed.iter().filter(is_new))
}

pub fn requests(
    conversation: &Conversation,
    catalogue: &[Mention],
    loads: &[Load],
) -> Vec<Request> {
    let mention = |id: &MessageId| &catalogue[id.0 as usize];
    let mentions = |ids: &[MessageId]| ids.iter().map(mention).cloned().collect::<Vec<_>>();
    let rewritten = |rewrite: &Rewrite| {
        let [before, after] = [rewrite.before, rewrite.after].map(|id| &conversation[id]);
        let lines = diff::lines(&exchange::content(before), &exchange::content(after), LONGEST_RUN);
        Rewritten {
            link: mention(&rewrite.original).link.clone(),
            sizes: format!("{} to {}", mention(&rewrite.before).size, mention(&rewrite.after).size),
            diff: Block::Diff { path: String::new(), caption: String::new(), applied: true, lines },
        }
    };
    let first_change = conversation.requests.iter().position(|request| {
        rewrites(request).next().is_some() || !request.changes.dropped.is_empty()
    });
    let view = |(index, request): (usize, &model::Request)| {
        let previous = index.checked_sub(1).map(|index| &conversation.requests[index]);
        let echo =
            previous.iter().flat_map(|it| &it.reply).filter(|id| request.messages.contains(id));
        let new: Vec<MessageId> = echo.chain(&request.changes.new).copied().collect();
        let mut view = Request {
            number: request.number,
            anchor: anchor(conversation.number, "request", request.number),
            summary: format!("{}, {} new", count(request.messages.len(), "message"), new.len()),
            size: match request.usage.and_then(|usage| usage.input) {
                Some(tokens) => amount(tokens, "token"),
                None => size(loads[index].iter().sum()),
            },
            alerts: Vec::new(),
            open: first_change == Some(index),
            new: mentions(&new),
            rewritten: rewrites(request).map(rewritten).collect(),
            dropped: mentions(&request.changes.dropped),
            restored: mentions(&request.changes.restored),
            remarks: Vec::new(),
            sent: Vec::new(),
            flaws: Vec::new(),
            messages: request.messages.clone(),
            replied: !request.reply.is_empty(),
            span: request.span,
        };
        view.count_changes(request);
        if let Some(previous) = previous {
            view.compare(conversation, previous, request);
        }
        view.describe_reply(request);
        view
    };
    conversation.requests.iter().enumerate().map(view).collect()
}

impl Request {
    fn count_changes(&mut self, request: &model::Request) {
        let counts = [
            (self.rewritten.len(), "rewritten"),
            (self.dropped.len(), "dropped"),
            (self.restored.len(), "sent again"),
            (request.changes.moved.len(), "moved"),
        ];
        let happened = counts.into_iter().filter(|(number, _)| *number > 0);
        self.alerts.extend(happened.map(|(number, what)| format!("{number} {what}")));
    }

    fn compare(&mut self, conversation: &Conversation, old: &model::Request, new: &model::Request) {
        let instructions = |request: &model::Request| {
            let ids = request.messages.iter().copied();
            ids.filter(|&id| conversation[id].role.gives_instructions()).collect::<Vec<_>>()
        };
        let (before, after) = (instructions(old), instructions(new));
        let model = new.model.as_deref().filter(|_| old.model.is_some() && old.model != new.model);
        let changes = [
            ("model", 0, model.map(name)),
            ("instructions", after.len(), (before != after && new.stored == 0).then(String::new)),
            ("tools", new.tools.len(), tool_changes(&old.tools, &new.tools)),
            ("settings", new.settings.len(), setting_changes(&old.settings, &new.settings)),
        ];
        let same = changes.iter().filter(|(_, sent, how)| *sent > 0 && how.is_none());
        let same = list(same.map(|(what, ..)| what), "and");
        if !same.is_empty() {
            self.remarks.push(format!("Same {same} as before."));
        }
        for (what, _, how) in changes {
            let Some(how) = how else { continue };
            self.alerts.push(format!("{what} changed"));
            let colon = if how.is_empty() { "" } else { ": " };
            self.remarks.push(format!("The {what} changed{colon}{how}."));
        }
    }

    fn describe_reply(&mut self, request: &model::Request) {
        if let Some(tokens) = request.usage.and_then(|usage| usage.output) {
            self.remarks.push(format!("The reply took {}.", amount(tokens, "token")));
        }
        if request.stored > 0 {
            let stored = count(request.stored, "earlier message");
            self.remarks.push(format!("The provider adds {stored} that it stores."));
        }
        if request.reply.is_empty() {
            let status = request.status.map(|status| format!(" (status {status})"));
            self.alerts.push(format!("no reply{}", status.unwrap_or_default()));
        }
        if request.is_cut_off() {
            self.alerts.push("reply cut off at the token limit".into());
        }
    }
}

fn tool_changes(old: &Arc<[Tool]>, new: &Arc<[Tool]>) -> Option<String> {
    if Arc::ptr_eq(old, new) {
        return None;
    }
    let before: HashMap<&str, &Tool> = old.iter().map(|t| (t.name.as_str(), t)).collect();
    let kept: HashSet<&str> = new.iter().map(|tool| tool.name.as_str()).collect();
    let present = new.iter().filter_map(|tool| match before.get(tool.name.as_str()) {
        None => Some((tool, "added")),
        Some(old) => (old.raw != tool.raw).then_some((tool, "redefined")),
    });
    let removed = old.iter().filter(|t| !kept.contains(t.name.as_str())).map(|t| (t, "removed"));
    joined(present.chain(removed).map(|(tool, how)| format!("{} {how}", name(&tool.name))))
}

fn setting_changes(old: &[Member], new: &[Member]) -> Option<String> {
    let before: HashMap<&str, &Member> = old.iter().map(|m| (m.key.as_str(), m)).collect();
    let kept: HashSet<&str> = new.iter().map(|member| member.key.as_str()).collect();
    let differs = |m: &&Member| before.get(m.key.as_str()).is_none_or(|old| old.value != m.value);
    let set = new.iter().filter(differs).map(|member| {
        format!("{} is now {}", name(&member.key), preview(&write::spaced(&member.value), 60))
    });
    let removed = old.iter().filter(|member| !kept.contains(member.key.as_str()));
    joined(set.chain(removed.map(|member| format!("{} removed", name(&member.key)))))
}

fn joined(changes: impl Iterator<Item = String>) -> Option<String> {
    Some(changes.collect::<Vec<_>>().join(", ")).filter(|all| !all.is_empty())
}
