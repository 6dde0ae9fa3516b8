//! Builds one timeline from requests that each send their own version of it. Any reader can use it.

mod align;
mod classes;
mod log;

use foldhash::{HashMap, HashSet};

use self::align::Hunk;
pub use self::classes::{Class, Classes};
use self::classes::{equal_but_for_ids, have_same_ids};
pub use self::log::{Exchange, Log};
use super::{Changes, Conversation, Loss, Message, MessageId, Request, Rewrite, Role, Toolset};
use crate::input::json::Span;

/// The requests of one conversation so far. Call `send`, `reply` and `record` for each, in order.
#[derive(Default)]
pub struct History {
    pub conversation: Conversation,
    /// What the last request sent, and then its reply.
    previous: Vec<Slot>,
    ends_with_reply: bool,
    dropped: Dropped,
    /// True once a request has changed the call ids of earlier messages.
    renames_ids: bool,
}

/// A message as a request sent it.
#[derive(Clone, Copy)]
struct Slot {
    class: Class,
    id: MessageId,
    /// The timeline message that it is a version of.
    original: MessageId,
}

/// Messages that a request left out, and a later one may send again.
#[derive(Default)]
struct Dropped {
    /// By class and preceding message: the same text in another position is a new message.
    slots: HashMap<(Class, Option<MessageId>), Slot>,
    /// The preceding message of each dropped assistant turn. Turns come from responses, so one in
    /// a request is an old one in any position.
    turns: HashMap<Class, Vec<Option<MessageId>>>,
}

impl Dropped {
    fn add(&mut self, slot: Slot, before: Option<MessageId>, is_turn: bool) {
        self.slots.insert((slot.class, before), slot);
        if is_turn {
            self.turns.entry(slot.class).or_default().push(before);
        }
    }

    fn take(&mut self, class: Class, before: Option<MessageId>) -> Option<Slot> {
        let was_before = self.turns.get_mut(&class).and_then(Vec::pop);
        self.slots.remove(&(class, before)).or_else(|| self.slots.remove(&(class, was_before?)))
    }
}

/// The inputs for comparing one request with the previous one.
struct Comparison<'a> {
    classes: &'a Classes,
    previous: &'a [Slot],
    sent: &'a [Class],
    read: &'a dyn Fn(usize) -> Message,
    /// The old index of each message that moved, by its new index.
    moves: HashMap<usize, usize>,
    moved_away: HashSet<usize>,
}

/// What comparing a request with the previous one has produced so far.
#[derive(Default)]
struct Outcome {
    slots: Vec<Slot>,
    changes: Changes,
    /// How many new messages lie among old ones, as a compaction's summary does.
    inserted: usize,
}

impl History {
    /// Adds a request's messages, given by class. `read` returns the request's own copy of the one
    /// at an index, and is called only for messages that are new or changed.
    pub fn send(
        &mut self,
        classes: &Classes,
        sent: &[Class],
        read: &dyn Fn(usize) -> Message,
    ) -> (Vec<MessageId>, Changes) {
        let previous = &std::mem::take(&mut self.previous);
        let old: Vec<Class> = previous.iter().map(|slot| slot.class).collect();
        let hunks = align::hunks(&old, sent, self.ends_with_reply, classes);
        let moves = align::moves(&old, sent, &hunks, classes);
        let moved_away = moves.values().copied().collect();
        let comparison = Comparison { classes, previous, sent, read, moves, moved_away };
        let (mut outcome, mut reached) = (Outcome::default(), 0);
        for hunk in &hunks {
            outcome.slots.extend(&previous[reached..hunk.old.start]);
            reached = hunk.old.end;
            if hunk.is_renamed {
                let (old, at) = (previous[hunk.old.start], hunk.new.start);
                let slot = self.rewrite(old, sent[at], read(at), false, &mut outcome.changes);
                outcome.slots.push(slot);
            } else {
                self.apply(hunk, &comparison, &mut outcome);
            }
        }
        self.extend_timeline(&mut outcome);
        let ids = outcome.slots.iter().map(|slot| slot.id).collect();
        (self.previous, self.ends_with_reply) = (outcome.slots, false);
        (ids, outcome.changes)
    }

    /// Adds a message of the last request's reply.
    pub fn reply(&mut self, class: Class, message: Message) -> MessageId {
        // A record that was copied or moved gives a reply that the timeline has already.
        let before = self.previous.last().map(|slot| slot.original);
        let slot = self.dropped.slots.remove(&(class, before)).unwrap_or_else(|| {
            let id = self.conversation.push(message);
            Slot { class, id, original: id }
        });
        self.previous.push(slot);
        self.ends_with_reply = true;
        slot.id
    }

    /// Numbers a request and adds it to the conversation.
    pub fn record(&mut self, request: Request) {
        let requests = &mut self.conversation.requests;
        requests.push(Request { number: requests.len() + 1, ..request });
    }

    /// Completes the conversation. `gaps` are the file's unreadable ranges, in order.
    pub fn finish(self, gaps: &[Span]) -> Conversation {
        let mut conversation = self.conversation;
        let requests = &conversation.requests;
        let (Some(first), Some(last)) = (requests.first(), requests.last()) else {
            return conversation;
        };
        let (mut names, mut tools) = (HashSet::default(), Vec::new());
        for alike in requests.chunk_by(|a, b| Toolset::ptr_eq(&a.tools, &b.tools)) {
            tools.extend(alike[0].tools.iter().filter(|tool| names.insert(&tool.name)).cloned());
        }
        conversation.tools = tools.into();
        (conversation.model, conversation.settings) = (first.model.clone(), first.settings.clone());
        conversation.span = Span::new(first.span.start, last.span.end);
        // Only damage after the last readable request can hide a message: the others were resent.
        let readable = requests.iter().rposition(|request| request.sent.is_array());
        let read_to = readable.map_or(0, |index| requests[index].span.end);
        let unreadable = requests[readable.map_or(0, |index| index + 1)..].iter().map(|it| it.span);
        let next_gap = gaps.get(gaps.partition_point(|gap| gap.start < read_to));
        conversation.gaps.extend(unreadable.chain(next_gap.copied()));
        conversation.gaps.sort_unstable();
        conversation.omit(Loss::ResponseDetails);
        conversation
    }

    /// Classifies each message of a hunk as moved, restored, rewritten, new or dropped.
    fn apply(&mut self, hunk: &Hunk, comparison: &Comparison<'_>, outcome: &mut Outcome) {
        let Comparison { classes, previous, sent, read, moves, moved_away } = comparison;
        let Outcome { slots, changes, inserted } = outcome;
        let is_last = hunk.old.end == previous.len();
        let old: Vec<usize> = hunk.old.clone().filter(|at| !moved_away.contains(at)).collect();
        let is_old_turn =
            |at: &usize| self.dropped.turns.get(&sent[*at]).is_some_and(|it| !it.is_empty());
        let new: Vec<usize> =
            hunk.new.clone().filter(|at| !moves.contains_key(at) && !is_old_turn(at)).collect();
        let reply = previous.len().checked_sub(1).filter(|_| self.ends_with_reply);
        let partners = align::rewrites(
            &old.iter().map(|&at| &self.conversation[previous[at].id]).collect::<Vec<_>>(),
            &new.iter().map(|&at| &classes[sent[at]]).collect::<Vec<_>>(),
            reply.is_some() && old.last() == reply.as_ref(),
        );
        let partners = new.iter().zip(partners).filter_map(|(&at, index)| Some((at, old[index?])));
        let partners: HashMap<usize, usize> = partners.collect();
        let mut kept: HashSet<usize> = partners.values().copied().collect();
        let replaces_several = old.len() > kept.len() + 1;
        let last_old = hunk.new.clone().rfind(|at| partners.contains_key(at) || is_old_turn(at));
        for at in hunk.new.clone() {
            let (class, before) = (sent[at], slots.last().map(|slot| slot.original));
            let slot = if let Some(&from) = moves.get(&at) {
                changes.moved.push(previous[from].id);
                previous[from]
            } else if let Some(slot) = self.dropped.take(class, before) {
                partners.get(&at).map(|partner| kept.remove(partner));
                changes.restored.push(slot.id);
                slot
            } else if let Some(&from) = partners.get(&at) {
                self.rewrite(previous[from], class, read(at), Some(from) == reply, changes)
            } else {
                let mut message = read(at);
                let among_old = !is_last || Some(at) < last_old;
                let is_summary = replaces_several
                    && at == hunk.new.start
                    && !(hunk.new.len() == 1
                        && self.is_new_prompt(&previous[hunk.old.clone()], &message));
                message.injected |= message.role == Role::User && (among_old || is_summary);
                let id = self.conversation.store(message);
                *inserted += usize::from(among_old);
                changes.new.push(id);
                Slot { class, id, original: id }
            };
            slots.push(slot);
        }
        for at in old.into_iter().filter(|at| !kept.contains(at)) {
            let before = at.checked_sub(1).map(|before| previous[before].original);
            let is_turn = self.conversation[previous[at].id].role == Role::Assistant;
            self.dropped.add(previous[at], before, is_turn);
            changes.dropped.push(previous[at].id);
            self.conversation.pool[previous[at].id.0 as usize].discarded |= Some(at) == reply;
        }
    }

    /// True if `message`, which alone replaces `old`, is a new prompt and not a summary: `old` ends
    /// with an answer, and `message` does not quote it.
    fn is_new_prompt(&self, old: &[Slot], message: &Message) -> bool {
        let Some(last) = old.last().map(|slot| &self.conversation[slot.id]) else { return false };
        let is_quoted = message.text().contains(last.text().trim());
        last.role == Role::Assistant && last.calls().next().is_none() && !is_quoted
    }

    /// Stores `message` as a new version of `old`, unless only its formatting differs.
    fn rewrite(
        &mut self,
        old: Slot,
        class: Class,
        message: Message,
        is_reply: bool,
        changes: &mut Changes,
    ) -> Slot {
        let conversation = &mut self.conversation;
        let before = &conversation[old.id];
        let is_same = before.role == Role::Assistant && equal_but_for_ids(before, &message);
        if is_same && have_same_ids(before, &message) {
            return Slot { class, ..old };
        }
        let known: HashSet<_> = before.calls().map(|call| &call.id).collect();
        let has_other_calls = message.calls().any(|call| !known.contains(&call.id));
        let message = Message { usage: before.usage, injected: before.injected, ..message };
        let id = conversation.store(message);
        let mut rewrite = Rewrite { original: old.original, before: old.id, after: id };
        // The results to come answer the calls that were sent back, so that version is the history.
        let last = conversation.timeline.last_mut().filter(|last| **last == old.original);
        if let Some(last) = last.filter(|_| is_reply && has_other_calls) {
            (*last, rewrite.original) = (id, id);
        }
        // An agent that renames all ids, for another provider say, has not changed the reply.
        let renames =
            |it: &Rewrite| !have_same_ids(&conversation[it.before], &conversation[it.after]);
        self.renames_ids |= is_reply && changes.rewritten.iter().any(renames);
        match is_reply && !(is_same && self.renames_ids) {
            true => changes.reply_changed = Some(rewrite),
            false => changes.rewritten.push(rewrite),
        }
        Slot { class, id, original: rewrite.original }
    }

    /// Adds the new messages to the timeline, with results straight after their calls. A summary
    /// comes before them in its request, and a side request (for a title, say) before them in the
    /// file, but neither happened between the call and the result.
    fn extend_timeline(&mut self, Outcome { changes, slots, inserted }: &mut Outcome) {
        let new = &mut changes.new;
        let is_result = |id: &&MessageId| self.conversation[**id].role == Role::Tool;
        let results = new[*inserted..].iter().take_while(is_result).count();
        new[..*inserted + results].rotate_left(*inserted);
        let timeline = &mut self.conversation.timeline;
        let follows = new[..results].first().and_then(|&first| {
            let sent_at = slots.iter().rposition(|slot| slot.id == first)?;
            let is_in_place = |slot: &&Slot| !changes.moved.contains(&slot.id);
            let before = slots[..sent_at].last().filter(is_in_place)?.original;
            timeline.iter().rposition(|&id| id == before)
        });
        let at = follows.map_or(timeline.len(), |before| before + 1);
        timeline.splice(at..at, new[..results].iter().copied());
        timeline.extend(&new[results..]);
    }
}
