//! The lists of messages as the file stores them: one per request, or else the timeline.

use foldhash::HashSet;

use crate::input::json::{Node, Span};
use crate::model::pairing::{self, IdUse, Pair, Pairing, Placed};
use crate::model::{Conversation, MessageId, ToolResult};

pub struct List<'a> {
    pub conversation: &'a Conversation,
    messages: &'a [MessageId],
    /// A request's own copy of each message.
    sent: Option<&'a [Node]>,
    pairing: Pairing<'a>,
}

impl<'a> List<'a> {
    /// The conversation's lists. There are none if part of it is damaged, since a result may be there.
    pub fn all(conversation: &'a Conversation) -> impl Iterator<Item = Self> {
        let resends = conversation.requests.iter().any(|request| request.sent.is_array());
        let requests = conversation
            .requests
            .iter()
            .filter(move |request| resends && request.sent.items().len() == request.messages.len());
        requests
            .map(|request| (&request.messages[..], Some(request.sent.items())))
            .chain((!resends).then_some((&conversation.timeline[..], None)))
            .filter(|_| conversation.gaps.is_empty())
            .map(move |(messages, sent)| {
                let pairing = pairing::pair(conversation, messages);
                Self { conversation, messages, sent, pairing }
            })
    }

    pub fn batches(&self) -> impl Iterator<Item = &[Pair<'a>]> {
        movable_batches(&self.pairing)
    }

    pub fn message(&self, position: usize) -> &'a Node {
        self.sent.map_or(&self.conversation[self.messages[position]].raw, |sent| &sent[position])
    }

    /// The span of this list's copy of a result, which is a message or a part of one.
    pub fn place(&self, result: Placed<'_, ToolResult>) -> Option<Span> {
        let copy = self.message(result.position).span;
        if result.item.span == self.conversation[result.message].span() {
            return Some(copy);
        }
        (self.sent.is_none() || copy.contains(result.item.span)).then_some(result.item.span)
    }
}

/// The result, if it follows its call with no turn between them.
pub fn result_on_time<'a>(pair: &Pair<'a>) -> Option<Placed<'a, ToolResult>> {
    pair.result
        .filter(|result| pair.interrupted_by.is_none() && result.position > pair.call.position)
}

/// The calls of each message, with their results. A batch is skipped unless unique ids tie its
/// results to its calls, since it would pair differently after a move.
pub fn movable_batches<'p, 'a>(pairing: &'p Pairing<'a>) -> impl Iterator<Item = &'p [Pair<'a>]> {
    let Pairing { pairs, strays } = pairing;
    let reopened = pairs.iter().filter(|pair| matches!(pair.same_id, Some((_, IdUse::Open))));
    let repeated = strays.iter().map(|stray| &stray.result.item.call_id);
    let shared: HashSet<_> = reopened.map(|pair| &pair.call.item.id).chain(repeated).collect();
    let is_tied = move |pair: &Pair<'_>| {
        let id = &pair.call.item.id;
        id.is_some()
            && !shared.contains(id)
            && pair.result.is_none_or(|result| result.item.call_id == *id)
    };
    let all = pairs.chunk_by(|one, next| one.call.position == next.call.position);
    all.filter(move |batch| batch.iter().all(&is_tied))
}
