//! Logs of requests with their responses, as a proxy writes them: one run takes many records.

use std::hash::{BuildHasher, Hash, Hasher};

use foldhash::HashMap;
use foldhash::quality::FixedState;

use super::wrapper::RESPONSE_DETAILS;
use crate::formats::detect::lists::List;
use crate::input::json::{Span, Str};
use crate::model::{Call, Conversation, Message, Part, Role};

/// Whether a conversation was put together from a request and its response, of which `list` is one.
pub fn has_two_halves(list: &List<'_>, conversation: &Conversation) -> bool {
    let (Some(first), Some(last)) = (list.messages.first(), list.messages.last()) else {
        return false;
    };
    let listed = Span::new(first.span.start, last.span.end);
    let is_apart = |message: &Message| !listed.contains(message.span());
    let mut turns = conversation.messages().filter(|message| !message.role.gives_instructions());
    let (reply, prompt) = (turns.next_back(), turns.next());
    reply.is_some_and(|reply| reply.role == Role::Assistant)
        && reply.into_iter().chain(prompt).any(is_apart)
}

/// Whether a later record may go on where this conversation ends.
pub fn is_exchange(conversation: &Conversation) -> bool {
    conversation.omitted.contains(&RESPONSE_DETAILS)
}

pub fn join(conversations: &mut Vec<Conversation>) {
    if conversations.len() > 1 && conversations.iter().any(is_exchange) {
        drop_resent(conversations);
        excuse_answered(conversations);
    }
}

/// An exchange that a later request sends again in full, reply and all, is part of that one.
fn drop_resent(conversations: &mut Vec<Conversation>) {
    let mut ending_in: HashMap<u64, usize> = HashMap::default();
    let mut is_resent = vec![false; conversations.len()];
    for index in 0..conversations.len() {
        let (earlier, rest) = conversations.split_at_mut(index);
        let later = &mut rest[0];
        let (mut so_far, mut resent) = (0, None);
        for message in later.messages() {
            resent = ending_in.get(&so_far).map(|&found| (so_far, found)).or(resent);
            so_far = digest(so_far, message);
        }
        if let Some((key, found)) = resent {
            ending_in.remove(&key);
            is_resent[found] = true;
            for (copy, first) in later.pool.iter_mut().zip(&earlier[found].pool) {
                copy.usage = copy.usage.or(first.usage);
                copy.model = copy.model.take().or_else(|| first.model.clone());
                copy.time = copy.time.take().or_else(|| first.time.clone());
            }
            later.omit("the earlier requests of the log, whose messages the last one resends");
        }
        if is_exchange(later) {
            ending_in.insert(so_far, index);
        }
    }
    let mut is_resent = is_resent.into_iter();
    conversations.retain(|_| is_resent.next() != Some(true));
}

/// Of what was said and done, however it was spelled.
fn digest(before: u64, message: &Message) -> u64 {
    let mut hasher = FixedState::default().build_hasher();
    (before, &message.role, message.text()).hash(&mut hasher);
    for call in message.calls() {
        (&call.id, &call.name, call.arguments.text()).hash(&mut hasher);
    }
    message.results().for_each(|result| (&result.call_id, result.text()).hash(&mut hasher));
    hasher.finish()
}

/// A request that shortens its history, or leaves it with the provider, still answers the calls of
/// the reply before it.
fn excuse_answered(conversations: &mut [Conversation]) {
    // By id, the call that a later record answers; `None` where that call is stored elsewhere.
    let mut answered: HashMap<Str, Option<Call>> = HashMap::default();
    for conversation in conversations.iter_mut().rev() {
        let has_reply = is_exchange(conversation);
        let reply = conversation.pool.last_mut().filter(|_| has_reply);
        for part in reply.into_iter().flat_map(|reply| &mut reply.parts) {
            let Part::Call(call) = part else { continue };
            let is_same = |copy: &Call| {
                copy.name == call.name && copy.arguments.object() == call.arguments.object()
            };
            let answer = call.id.as_ref().and_then(|id| answered.get(id));
            call.shares_output |= answer.is_some_and(|copy| copy.as_ref().is_none_or(is_same));
        }
        let calls = conversation.messages().flat_map(Message::calls);
        let calls: HashMap<_, _> =
            calls.filter_map(|call| Some((call.id.as_ref()?, call))).collect();
        for result in conversation.messages().flat_map(Message::results) {
            let answer = |id: &Str| (id.clone(), calls.get(id).map(|&call| call.clone()));
            answered.extend(result.call_id.as_ref().map(answer));
        }
    }
}
