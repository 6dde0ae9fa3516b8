//! Brings messages into the model's form: a batch of calls in one, and each result in its own.

use crate::input::json::Node;
use crate::model::{Message, Part, Role};

/// Takes the results out of a message. They follow what stood before them, and what stands after
/// them is another message, unless a call is still open. `places` are the values that the results
/// were read from, in order.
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
        said.push(part);
    }
    flush(&mut said, &mut results);
    let speaker = out[first..].iter().position(|piece| piece.role == message.role).unwrap_or(0);
    if let Some(piece) = out.get_mut(first + speaker) {
        (piece.usage, piece.extras, piece.sealed) = (message.usage, message.extras, message.sealed);
    }
}

/// Adds a later record of the same message. Its usage replaces the earlier figure.
pub fn join(message: &mut Message, more: Message) {
    message.parts.extend(more.parts);
    message.sealed.extend(more.sealed);
    message.extras.extend(more.extras);
    message.usage = more.usage.or(message.usage);
    message.model = message.model.take().or(more.model);
}

/// Whether a logged response's message is already the last of its list.
pub fn is_listed(reply: &Message, messages: &[Message]) -> bool {
    messages.last().is_some_and(|last| {
        last.role == reply.role
            && last.text() == reply.text()
            && last.calls().map(|call| &call.id).eq(reply.calls().map(|call| &call.id))
    })
}
