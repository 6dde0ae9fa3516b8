//! What the model saw: how each request differs from the one before.

pub mod chart;
pub mod exchange;

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use serde::Serialize;

use self::chart::Load;
use super::block::diff;
use super::figures::{name, preview};
use super::link::{Link, anchor};
use super::{Block, Flaw};
use crate::analysis::Run;
use crate::input::json::{Member, Span, write};
use crate::model::{self, Changes, Conversation, MessageId, Rewrite, Role, Tool};
use crate::text::strings::{Strings, t};

const PREVIEW_CHARACTERS: usize = 70;
const LONGEST_RUN: usize = 16;
/// A longer list of dropped or restored messages leaves out those that an earlier one has.
const SHORT_LIST: usize = 6;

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
pub fn catalogue(conversation: &Conversation, run: &Run, strings: &Strings) -> Vec<Mention> {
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
            Role::System | Role::Developer => "instructions",
            Role::User if run.injected.binary_search(&id).is_ok() => "agent-text",
            Role::User => "user-message",
            Role::Assistant => "model-reply",
            Role::Tool => "result",
            Role::Other(_) => "message",
        };
        let what = t!(strings, what);
        let link = match steps.get(&id) {
            None => Link::words(what),
            Some(&(first, last)) => {
                let steps = match first == last {
                    true => t!(strings, "step-link", number = first),
                    false => t!(strings, "step-range", first = first, last = last),
                };
                let text = match message.role {
                    Role::Tool => t!(strings, "result-of-steps", steps = steps),
                    _ => t!(strings, "message-with-steps", message = what, steps = steps),
                };
                Link::to(conversation.number, "step", first, text)
            }
        };
        // Compact JSON, so that the file's layout makes no difference.
        let bytes = write::compact(&message.raw).len();
        let preview = preview(&exchange::content(message, strings), PREVIEW_CHARACTERS);
        Mention { link, preview, size: strings.size(bytes), bytes }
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
    strings: &Strings,
) -> Vec<Request> {
    let mention = |id: &MessageId| &catalogue[id.0 as usize];
    let mentions = |ids: &[MessageId]| ids.iter().map(mention).cloned().collect::<Vec<_>>();
    let rewritten = |rewrite: &Rewrite| {
        let [before, after] = [rewrite.before, rewrite.after].map(|id| &conversation[id]);
        let [old, new] = [before, after].map(|message| exchange::content(message, strings));
        let lines = match old.trim_end() == new.trim_end() {
            true => diff::lines(&old, &new, LONGEST_RUN, strings),
            false => diff::lines(old.trim_end(), new.trim_end(), LONGEST_RUN, strings),
        };
        let [size_before, size_after] =
            [rewrite.before, rewrite.after].map(|id| &mention(&id).size);
        Rewritten {
            link: mention(&rewrite.original).link.clone(),
            sizes: t!(strings, "size-change", before = size_before, after = size_after),
            diff: Block::Diff {
                path: String::new(),
                caption: String::new(),
                applied: true,
                unknown: false,
                lines,
            },
        }
    };
    let first_change = conversation.requests.iter().position(|request| {
        rewrites(request).next().is_some() || !request.changes.dropped.is_empty()
    });
    let (mut dropped, mut restored) = (HashSet::default(), HashSet::default());
    let view = |(index, request): (usize, &model::Request)| {
        let previous = index.checked_sub(1).map(|index| &conversation.requests[index]);
        let echo =
            previous.iter().flat_map(|it| &it.reply).filter(|id| request.messages.contains(id));
        let new: Vec<MessageId> = echo.chain(&request.changes.new).copied().collect();
        let messages = t!(strings, "messages", count = request.messages.len());
        let mut view = Request {
            number: request.number,
            anchor: anchor(conversation.number, "request", request.number),
            summary: t!(strings, "request-summary", count = new.len(), messages = messages),
            size: match request.usage.and_then(|usage| usage.input) {
                Some(tokens) => t!(strings, "tokens", count = tokens),
                None => strings.size(loads[index].iter().sum()),
            },
            alerts: Vec::new(),
            open: first_change == Some(index),
            new: mentions(&new),
            rewritten: rewrites(request).map(rewritten).collect(),
            dropped: mentions(&unlisted(&request.changes.dropped, &mut dropped)),
            restored: mentions(&unlisted(&request.changes.restored, &mut restored)),
            remarks: Vec::new(),
            sent: Vec::new(),
            flaws: Vec::new(),
            messages: request.messages.clone(),
            replied: !request.reply.is_empty(),
            span: request.span,
        };
        view.count_changes(request, strings);
        if let Some(previous) = previous {
            view.compare(conversation, previous, request, strings);
        }
        view.describe_reply(request, strings);
        view
    };
    conversation.requests.iter().enumerate().map(view).collect()
}

/// Adds `ids` to `listed`, and returns those to list now. Each side request drops the whole history,
/// and the next sends it again, so listing all of it each time would make a page quadratic.
fn unlisted(ids: &[MessageId], listed: &mut HashSet<MessageId>) -> Vec<MessageId> {
    ids.iter().copied().filter(|&id| listed.insert(id) || ids.len() <= SHORT_LIST).collect()
}

impl Request {
    fn count_changes(&mut self, request: &model::Request, strings: &Strings) {
        let Changes { dropped, restored, moved, .. } = &request.changes;
        let left_out = dropped.len() + restored.len() - self.dropped.len() - self.restored.len();
        if left_out > 0 {
            self.remarks.push(t!(strings, "listed-earlier", count = left_out));
        }
        let counts = [
            (self.rewritten.len(), "alert-rewritten"),
            (dropped.len(), "alert-dropped"),
            (restored.len(), "alert-sent-again"),
            (moved.len(), "alert-moved"),
        ];
        let happened = counts.into_iter().filter(|(number, _)| *number > 0);
        self.alerts.extend(happened.map(|(number, key)| t!(strings, key, count = number)));
    }

    fn compare(
        &mut self,
        conversation: &Conversation,
        old: &model::Request,
        new: &model::Request,
        strings: &Strings,
    ) {
        let instructions = |request: &model::Request| {
            let ids = request.messages.iter().copied();
            ids.filter(|&id| conversation[id].role.gives_instructions()).collect::<Vec<_>>()
        };
        let (before, after) = (instructions(old), instructions(new));
        let model = new.model.as_deref().filter(|_| old.model.is_some() && old.model != new.model);
        let rewritten = (before != after && new.stored == 0).then(String::new);
        let tools = tool_changes(&old.tools, &new.tools, strings);
        let settings = setting_changes(&old.settings, &new.settings, strings);
        let same = [
            (after.len(), &rewritten, "same-instructions"),
            (new.tools.len(), &tools, "same-tools"),
            (new.settings.len(), &settings, "same-settings"),
        ];
        let same = same.iter().filter(|(sent, how, _)| *sent > 0 && how.is_none());
        let same: Vec<String> = same.map(|(.., key)| t!(strings, key)).collect();
        if let Some((last, others)) = same.split_last() {
            let things = match others {
                [] => last.clone(),
                _ => t!(strings, "list-and", others = others.join(", "), last = last),
            };
            self.remarks.push(t!(strings, "same-as-before", things = things));
        }
        for (how, alert, remark) in [
            (model.map(name), "alert-model", "changed-model"),
            (rewritten, "alert-instructions", "changed-instructions"),
            (tools, "alert-tools", "changed-tools"),
            (settings, "alert-settings", "changed-settings"),
        ] {
            let Some(how) = how else { continue };
            self.alerts.push(t!(strings, alert));
            self.remarks.push(t!(strings, remark, how = how));
        }
    }

    fn describe_reply(&mut self, request: &model::Request, strings: &Strings) {
        if let Some(tokens) = request.usage.and_then(|usage| usage.output) {
            self.remarks.push(t!(strings, "reply-tokens", count = tokens));
        }
        if request.stored > 0 {
            self.remarks.push(t!(strings, "stored-messages", count = request.stored));
        }
        if request.reply.is_empty() {
            self.alerts.push(match request.status {
                Some(status) => t!(strings, "alert-no-reply-status", status = status),
                None => t!(strings, "alert-no-reply"),
            });
        }
        if request.is_incomplete {
            self.alerts.push(t!(strings, "alert-incomplete"));
        }
        if request.is_cut_off() {
            self.alerts.push(t!(strings, "alert-cut-off"));
        }
    }
}

fn tool_changes(old: &Arc<[Tool]>, new: &Arc<[Tool]>, strings: &Strings) -> Option<String> {
    if Arc::ptr_eq(old, new) {
        return None;
    }
    let before: HashMap<&str, &Tool> = old.iter().map(|t| (t.name.as_str(), t)).collect();
    let kept: HashSet<&str> = new.iter().map(|tool| tool.name.as_str()).collect();
    let present = new.iter().filter_map(|tool| match before.get(tool.name.as_str()) {
        None => Some((tool, "name-added")),
        Some(old) => (old.raw != tool.raw).then_some((tool, "name-redefined")),
    });
    let removed =
        old.iter().filter(|t| !kept.contains(t.name.as_str())).map(|t| (t, "name-removed"));
    joined(present.chain(removed).map(|(tool, key)| t!(strings, key, name = name(&tool.name))))
}

fn setting_changes(old: &[Member], new: &[Member], strings: &Strings) -> Option<String> {
    let before: HashMap<&str, &Member> = old.iter().map(|m| (m.key.as_str(), m)).collect();
    let kept: HashSet<&str> = new.iter().map(|member| member.key.as_str()).collect();
    let differs = |m: &&Member| before.get(m.key.as_str()).is_none_or(|old| old.value != m.value);
    let set = new.iter().filter(differs).map(|member| {
        let value = preview(&write::spaced(&member.value), 60);
        t!(strings, "name-set", name = name(&member.key), value = value)
    });
    let removed = old.iter().filter(|member| !kept.contains(member.key.as_str()));
    joined(set.chain(removed.map(|member| t!(strings, "name-removed", name = name(&member.key)))))
}

fn joined(changes: impl Iterator<Item = String>) -> Option<String> {
    Some(changes.collect::<Vec<_>>().join(", ")).filter(|all| !all.is_empty())
}
