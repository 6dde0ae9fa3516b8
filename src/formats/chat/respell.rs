//! Writes messages of one dialect in the other, or in their own, with all their fields.

use super::write::Target;
use super::{CAMEL, CHAT, Dialect, compose, shape, vercel};
use crate::formats::write::plan::Item;
use crate::formats::{Job, Losses, course};
use crate::input::json::{Member, Node, write};
use crate::model::{Arguments, Conversation, Loss, Message, Part, Role};

/// The dialect that the source's messages are in, unless they must be rebuilt.
pub(super) fn dialect(job: &Job<'_>) -> Option<Dialect> {
    match job.from.name {
        _ if job.rebuilds => None,
        name if name == CAMEL.name => Some(Dialect::Camel),
        name if name == CHAT.name || name == course::FORMAT.name => Some(Dialect::Snake),
        _ => None,
    }
}

/// True if camelCase messages are changed to what the API takes. A bare array must survive a round
/// trip through chat, so it is not.
fn adapts(job: &Job<'_>, own: Dialect, to: Target) -> bool {
    own == Dialect::Camel && to != Target::Camel && !(job.is_bare && to == Target::Chat)
}

/// True if renaming keys is enough for every message.
pub(super) fn fits(job: &Job<'_>, conversation: &Conversation, own: Dialect, to: Target) -> bool {
    let is_course = job.from.name == course::FORMAT.name;
    let stays = own == to.dialect() && (is_course || to != Target::Course);
    // A message that has results among its parts was split into several when it was read.
    let is_whole = |message: &Message| is_course || !vercel::is_message(&message.raw);
    let has_long_id = |message: &Message| {
        message
            .calls()
            .filter_map(|call| call.id.as_ref())
            .any(|id| id.len() > to.rules().id_length)
    };
    conversation.messages().all(|message| match stays {
        // A message that was cut has no source.
        _ if message.raw.is_null() && message.role == Role::Assistant => false,
        _ if job.repairs && has_long_id(message) => false,
        true => is_whole(message),
        false => {
            is_common(message, own, to) && !(adapts(job, own, to) && is_rejected_by_api(message))
        }
    })
}

/// Renames the keys of every message. `None` if renaming is not enough, and the messages must be
/// composed from the model instead.
pub(super) fn conversation<'a>(
    job: &Job<'_>,
    conversation: &'a Conversation,
    to: Target,
    losses: &mut Losses,
) -> Option<Vec<(&'a Message, Node)>> {
    let own = dialect(job).filter(|&own| fits(job, conversation, own, to))?;
    let adapts = adapts(job, own, to);
    let respelled = conversation.messages().filter_map(|message| {
        if message.role == Role::System && !message.raw.is_object() {
            return compose::message(&Item::Message(message, Vec::new()), to, losses);
        }
        let has_own_time = message.raw.get_any(&["timestamp", "createdAt", "created_at"]).is_some();
        let time = message.time.clone().filter(|_| !has_own_time);
        let (usage, model) = (message.usage, message.model.clone());
        let details = Message { time, usage, model, ..Message::default() };
        to.rules().drop_details(&details, conversation, losses);
        // A reply comes from a response, whose nulls a request does not allow.
        let has_no_calls = message.raw.get(own.calls_key()).is_some_and(|it| it.items().is_empty());
        losses.add_if(job.repairs && has_no_calls, Loss::EmptyCalls);
        let respelled = respell(
            &message.raw,
            own,
            to.dialect(),
            job.has_requests || job.repairs && has_no_calls,
        );
        Some((message, if adapts { with_calls_for_api(respelled, losses) } else { respelled }))
    });
    Some(respelled.collect())
}

/// True if a message has the shape that both dialects share.
fn is_common(message: &Message, own: Dialect, to: Target) -> bool {
    let raw = &message.raw;
    let is_common_part = |part: &Part| match part {
        Part::Call(call) if call.in_text => true,
        Part::Call(call) => {
            !call.anonymous && (to == Target::Chat || !matches!(call.arguments, Arguments::Free(_)))
        }
        Part::Result(result) => !result.anonymous || raw.str("role") == Some("user"),
        _ => true,
    };
    let has_prefix_flag = own == Dialect::Camel
        && message.role == Role::Assistant
        && raw.get("prefix").and_then(Node::as_bool).is_some();
    let is_of_mistral =
        has_prefix_flag || raw.list("content").iter().any(|part| part.get("thinking").is_some());
    !shape::is_from_other_sdk(raw) && !is_of_mistral && message.parts.iter().all(is_common_part)
}

/// True for a result without content, and for an AG-UI result whose failure is not in its text.
fn is_rejected_by_api(message: &Message) -> bool {
    let raw = &message.raw;
    message.role == Role::Tool && raw.get("content").is_none()
        || raw.get("id").is_some() && raw.str("error").is_some()
}

fn respell(raw: &Node, own: Dialect, to: Dialect, tidies: bool) -> Node {
    if !raw.is_object() {
        return raw.clone();
    }
    let renames = to.respellings(raw, Dialect::of(raw).unwrap_or(own));
    let is_no_calls =
        |member: &&Member| member.key == own.calls_key() && member.value.items().is_empty();
    let respell = |member: &Member| {
        let renamed = renames.iter().find(|(old, _)| std::ptr::eq(*old, member));
        let key = renamed.map_or(member.key.as_str(), |(_, key)| key);
        match (key, member.value.items()) {
            ("tool_call_ids", [id]) if raw.get(own.call_id_key()).is_none() => {
                Member::new(to.call_id_key(), id.clone())
            }
            _ => Member::new(key, member.value.clone()),
        }
    };
    Node::from_members(
        raw.members().iter().filter(|member| !(tidies && is_no_calls(member))).map(respell),
    )
}

fn with_calls_for_api(message: Node, losses: &mut Losses) -> Node {
    let key = Dialect::Snake.calls_key();
    if message.list(key).is_empty() {
        return message;
    }
    message.with(key, Node::array(message.list(key).iter().map(|call| for_chat_api(call, losses))))
}

/// Gives a call the `type` and the string arguments that the chat API requires.
fn for_chat_api(call: &Node, losses: &mut Losses) -> Node {
    let Some(function) = call.get("function") else { return call.clone() };
    let mut call = call.clone();
    if call.get("type").is_none() {
        losses.add(Loss::CallType);
        call = call.with("type", "function".into());
    }
    let Some(arguments) = function.get("arguments").filter(|given| given.is_object()) else {
        return call;
    };
    losses.add(Loss::EncodedArguments);
    call.with("function", function.with("arguments", write::spaced(arguments).into()))
}
