//! The lists of messages as the file stores them: each request's, or else the timeline.

use crate::analysis::pairing::{self, Pair, Placed};
use crate::json::{Node, Span};
use crate::model::{Conversation, MessageId, ToolResult};

pub struct List<'a> {
    pub conversation: &'a Conversation,
    messages: &'a [MessageId],
    /// A request's own copy of each message.
    sent: Option<&'a [Node]>,
    pub pairs: Vec<Pair<'a>>,
}

impl<'a> List<'a> {
    /// None if part of the conversation is unreadable, since a result may lie there.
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
                let pairs = pairing::pair(conversation, messages).pairs;
                Self { conversation, messages, sent, pairs }
            })
    }

    /// The calls of each message, with their results.
    pub fn batches(&self) -> impl Iterator<Item = &[Pair<'a>]> {
        self.pairs.chunk_by(|one, next| one.call.position == next.call.position)
    }

    pub fn message(&self, position: usize) -> &'a Node {
        self.sent.map_or(&self.conversation[self.messages[position]].raw, |sent| &sent[position])
    }

    /// Where this list has the result: a whole message, or a part of one.
    pub fn place(&self, result: Placed<'_, ToolResult>) -> Option<Span> {
        let copy = self.message(result.position).span;
        if result.item.span == self.conversation[result.message].span() {
            return Some(copy);
        }
        (self.sent.is_none() || copy.contains(result.item.span)).then_some(result.item.span)
    }
}

/// Whether a result is tied to its call by an id of their own, and so can stand anywhere.
pub fn is_tied_by_id(pair: &Pair<'_>) -> bool {
    let is_shared = matches!(pair.same_id, Some((_, pairing::IdUse::Open)));
    let id = &pair.call.item.id;
    id.is_some() && !is_shared && pair.result.is_none_or(|result| result.item.call_id == *id)
}

/// The result, if it follows its call with no turn between them.
pub fn result_on_time<'a>(pair: &Pair<'a>) -> Option<Placed<'a, ToolResult>> {
    pair.result
        .filter(|result| pair.interrupted_by.is_none() && result.position > pair.call.position)
}
