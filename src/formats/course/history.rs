//! Builds one timeline from requests that each send their own version of it.

use foldhash::HashMap;

use super::align::{self, Gap};
use super::classes::{Class, Classes, only_tidied};
use crate::input::json::Node;
use crate::model::{Changes, Conversation, Message, MessageId, Problem, Rewrite, Role};

/// A message as a request sent it.
#[derive(Clone, Copy)]
struct Slot {
    class: Class,
    id: MessageId,
    /// The timeline message that it is a version of.
    original: MessageId,
}

#[derive(Default)]
pub(super) struct History {
    pub conversation: Conversation,
    classes: Classes,
    /// What the last request sent, and then its reply.
    previous: Vec<Slot>,
    ends_with_reply: bool,
    dropped: Dropped,
}

/// Messages that a request left out, and a later one may send again.
#[derive(Default)]
struct Dropped {
    /// By class and the original that stood before: the same words elsewhere are a new message.
    slots: HashMap<(Class, Option<MessageId>), Slot>,
    /// A model's turns come from responses, so one in a request is an old one wherever it stands.
    turns: HashMap<Class, Option<MessageId>>,
}

impl Dropped {
    fn add(&mut self, slot: Slot, before: Option<MessageId>, is_turn: bool) {
        self.slots.insert((slot.class, before), slot);
        self.turns.extend(is_turn.then_some((slot.class, before)));
    }

    fn take(&mut self, class: Class, before: Option<MessageId>) -> Option<Slot> {
        let was_before = self.turns.remove(&class);
        self.slots.remove(&(class, before)).or_else(|| self.slots.remove(&(class, was_before?)))
    }
}

/// One request, while it is being compared.
struct Sending<'a> {
    nodes: &'a [Node],
    classes: Vec<Class>,
    slots: Vec<Slot>,
    changes: Changes,
    /// New messages that stand among old ones, such as a compaction's summary.
    inserted: usize,
}

impl History {
    /// Takes in a request's messages. Gives their ids, and how they differ from the last request's.
    pub fn send(
        &mut self,
        nodes: &[Node],
        problems: &mut Vec<Problem>,
    ) -> (Vec<MessageId>, Changes) {
        let classes = nodes.iter().map(|node| self.classes.of(node, problems)).collect();
        let slots = Vec::with_capacity(nodes.len() + 1);
        let mut sending =
            Sending { nodes, classes, slots, changes: Changes::default(), inserted: 0 };
        let previous = std::mem::take(&mut self.previous);
        let old: Vec<Class> = previous.iter().map(|slot| slot.class).collect();
        let mut reached = 0;
        for gap in align::gaps(&old, &sending.classes) {
            sending.slots.extend(&previous[reached..gap.old.start]);
            reached = gap.old.end;
            self.cross(&gap, &previous, &mut sending);
        }
        self.extend_timeline(&mut sending);
        let ids = sending.slots.iter().map(|slot| slot.id).collect();
        (self.previous, self.ends_with_reply) = (sending.slots, false);
        (ids, sending.changes)
    }

    /// Takes in the reply to the last request. `finish` adds what the response says about it.
    pub fn reply(
        &mut self,
        node: &Node,
        problems: &mut Vec<Problem>,
        finish: impl FnOnce(Message) -> Message,
    ) -> MessageId {
        let class = self.classes.of(node, problems);
        // A record that was copied or moved gives a reply that the timeline has already.
        let known =
            self.dropped.slots.remove(&(class, self.previous.last().map(|slot| slot.original)));
        let slot = known.unwrap_or_else(|| {
            let id = self.conversation.push(finish(self.classes.message_at(class, node)));
            Slot { class, id, original: id }
        });
        self.previous.push(slot);
        self.ends_with_reply = true;
        slot.id
    }

    fn cross(&mut self, gap: &Gap, previous: &[Slot], sending: &mut Sending<'_>) {
        let is_last = gap.old.end == previous.len();
        let old = &previous[gap.old.clone()];
        let partners = align::rewrites(
            &old.iter().map(|slot| &self.conversation[slot.id]).collect::<Vec<_>>(),
            &gap.new.clone().map(|at| self.classes.first(sending.classes[at])).collect::<Vec<_>>(),
            is_last && self.ends_with_reply,
        );
        let mut kept = vec![false; old.len()];
        partners.iter().flatten().for_each(|&index| kept[index] = true);
        let replaces_several = kept.iter().filter(|&&kept| !kept).count() > 1;
        let is_old = |&at: &usize| {
            partners[at - gap.new.start].is_some()
                || self.dropped.turns.contains_key(&sending.classes[at])
        };
        let last_old = gap.new.clone().rfind(is_old);
        for (at, partner) in gap.new.clone().zip(partners) {
            let (class, before) =
                (sending.classes[at], sending.slots.last().map(|slot| slot.original));
            if let Some(slot) = self.dropped.take(class, before) {
                partner.into_iter().for_each(|index| kept[index] = false);
                sending.changes.restored.push(slot.id);
                sending.slots.push(slot);
                continue;
            }
            let mut message = self.classes.message_at(class, &sending.nodes[at]);
            let slot = match partner {
                Some(index) => {
                    let is_reply = is_last && self.ends_with_reply && index + 1 == old.len();
                    self.rewrite(old[index], class, message, is_reply, &mut sending.changes)
                }
                None => {
                    let among_old = !is_last || Some(at) < last_old;
                    let is_summary = replaces_several
                        && at == gap.new.start
                        && !(gap.new.len() == 1 && self.starts_afresh(old, &message));
                    message.injected = message.role == Role::User && (among_old || is_summary);
                    let id = self.conversation.store(message);
                    sending.inserted += usize::from(among_old);
                    sending.changes.new.push(id);
                    Slot { class, id, original: id }
                }
            };
            sending.slots.push(slot);
        }
        for at in gap.old.clone().filter(|at| !kept[at - gap.old.start]) {
            let before = at.checked_sub(1).map(|before| previous[before].original);
            let is_turn = self.conversation[previous[at].id].role == Role::Assistant;
            self.dropped.add(previous[at], before, is_turn);
            sending.changes.dropped.push(previous[at].id);
        }
    }

    /// Whether `message`, alone in place of `old`, is a new prompt after an answer and a cleared history.
    fn starts_afresh(&self, old: &[Slot], message: &Message) -> bool {
        let Some(last) = old.last().map(|slot| &self.conversation[slot.id]) else { return false };
        let is_quoted = message.text().contains(last.text().trim());
        last.role == Role::Assistant && last.calls().next().is_none() && !is_quoted
    }

    fn rewrite(
        &mut self,
        old: Slot,
        class: Class,
        message: Message,
        is_reply: bool,
        changes: &mut Changes,
    ) -> Slot {
        let before = &self.conversation[old.id];
        if before.role == Role::Assistant && only_tidied(before, &message) {
            return Slot { class, ..old };
        }
        let known: foldhash::HashSet<_> = before.calls().map(|call| &call.id).collect();
        let has_other_calls = message.calls().any(|call| !known.contains(&call.id));
        let message = Message { usage: before.usage, injected: before.injected, ..message };
        let id = self.conversation.store(message);
        let mut rewrite = Rewrite { original: old.original, before: old.id, after: id };
        if !is_reply {
            changes.rewritten.push(rewrite);
            return Slot { class, id, original: old.original };
        }
        // The results to come answer the calls that were sent back, so that version is the history.
        let last = self.conversation.timeline.last_mut().filter(|last| **last == old.original);
        if let Some(last) = last.filter(|_| has_other_calls) {
            (*last, rewrite.original) = (id, id);
        }
        changes.reply_changed = Some(rewrite);
        Slot { class, id, original: rewrite.original }
    }

    /// Results go straight after their calls. A summary stands ahead of them in its request, and a
    /// request on the side (for a title, say) ahead of them in the file, but neither came between.
    fn extend_timeline(&mut self, sending: &mut Sending<'_>) {
        let new = &mut sending.changes.new;
        let is_result = |id: &&MessageId| self.conversation[**id].role == Role::Tool;
        let results = new[sending.inserted..].iter().take_while(is_result).count();
        new[..sending.inserted + results].rotate_left(sending.inserted);
        let timeline = &mut self.conversation.timeline;
        let follows = new[..results].first().and_then(|&first| {
            let sent_at = sending.slots.iter().rposition(|slot| slot.id == first)?;
            let before = sending.slots[..sent_at].last()?.original;
            timeline.iter().rposition(|&id| id == before)
        });
        let at = follows.map_or(timeline.len(), |before| before + 1);
        timeline.splice(at..at, new[..results].iter().copied());
        timeline.extend(&new[results..]);
    }
}
