//! Normalises messages for the model: one message per batch of calls, and one per result.

use crate::input::json::Node;
use crate::model::{Message, Part, Role};

/// Appends to one of a message's lists, and leaves a short one no spare room. Most hold one item,
/// and in a long log the room for four that a `Vec` reserves would exceed the text.
pub fn append<T>(list: &mut Vec<T>, more: impl IntoIterator<Item = T>) {
    for item in more {
        list.reserve_exact(usize::from(list.len() < 4));
        list.push(item);
    }
}

/// Splits each result of a message into its own message, keeping the order. Parts after a result
/// start a new message, unless a call is still open. `places` holds each result's source node.
pub fn split_results(mut message: Message, places: &[&Node], out: &mut Vec<Message>) {
    if places.is_empty() {
        return out.push(message);
    }
    let (first, parts) = (out.len(), std::mem::take(&mut message.parts));
    let piece = |role: &Role, parts, raw: &Node| Message {
        role: role.clone(),
        parts,
        injected: message.injected && *role != Role::Tool,
        model: message.model.clone(),
        time: message.time.clone(),
        raw: raw.clone(),
        ..Message::default()
    };
    let mut flush = |said: &mut Vec<Part>, results: &mut Vec<Message>| {
        if !said.is_empty() {
            out.push(piece(&message.role, std::mem::take(said), &message.raw));
        }
        out.append(results);
    };
    let (mut said, mut results, mut open) = (Vec::new(), Vec::new(), 0_usize);
    let mut places = places.iter().copied();
    for part in parts {
        match part {
            Part::Result(_) => {
                open = open.saturating_sub(1);
                let raw = places.next().unwrap_or(&message.raw);
                results.push(Message { model: None, ..piece(&Role::Tool, vec![part], raw) });
                continue;
            }
            Part::Call(_) => open += 1,
            _ if open == 0 && !results.is_empty() => flush(&mut said, &mut results),
            _ => {}
        }
        append(&mut said, [part]);
    }
    flush(&mut said, &mut results);
    let speaker = out[first..].iter().position(|piece| piece.role == message.role).unwrap_or(0);
    if let Some(piece) = out.get_mut(first + speaker) {
        (piece.usage, piece.extras, piece.sealed) = (message.usage, message.extras, message.sealed);
    }
}

/// Lets the calls of the last reply go without results, because the run was stopped there.
pub fn stop(messages: &mut [Message]) {
    let last = messages.iter_mut().rfind(|message| message.role == Role::Assistant);
    last.into_iter().flat_map(Message::calls_mut).for_each(|call| call.may_stay_open = true);
}

/// Merges a later record into the same message. Its usage replaces the earlier usage.
pub fn join(message: &mut Message, more: Message) {
    append(&mut message.parts, more.parts);
    append(&mut message.sealed, more.sealed);
    append(&mut message.items, more.items);
    append(&mut message.extras, more.extras);
    message.time = message.time.take().or(more.time);
    message.usage = more.usage.or(message.usage);
    message.model = message.model.take().or(more.model);
}

/// True if a logged response's message is already the last of `messages`.
pub fn is_listed(reply: &Message, messages: &[Message]) -> bool {
    messages.last().is_some_and(|last| {
        last.role == reply.role
            && last.text() == reply.text()
            && last.calls().map(|call| &call.id).eq(reply.calls().map(|call| &call.id))
    })
}
