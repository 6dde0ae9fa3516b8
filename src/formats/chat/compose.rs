//! Writes a message of either dialect from the model.

use super::write::Target;
use crate::formats::Losses;
use crate::formats::read::error_markers;
use crate::formats::write::json::{self, strings};
use crate::formats::write::media::{self, Place};
use crate::formats::write::plan::{self, Item, PlannedResult};
use crate::input::json::{Member, Node, Str, write};
use crate::model::{Arguments, Call, Loss, Media, MediaKind, Message, Part, Role};

/// Writes one message. `None` for a reply with no parts that the target can hold.
pub(super) fn message<'a>(
    entry: &Item<'a>,
    to: Target,
    losses: &mut Losses,
) -> Option<(&'a Message, Node)> {
    match entry {
        Item::Message(message, ids) => Some((*message, said(message, ids, to, losses)?)),
        Item::Result(answer) => Some((answer.message, result(answer, to, losses))),
    }
}

fn said(message: &Message, ids: &[Str], to: Target, losses: &mut Losses) -> Option<Node> {
    plan::drop_sealed(message.sealed.len(), losses);
    let listed = message.raw.get_any(&["tool_calls", "toolCalls"]);
    losses.add_if(
        to == Target::Chat
            && listed.is_some_and(|it| it.items().is_empty())
            && message.raw.get("role").is_some(),
        Loss::EmptyCalls,
    );
    let (mut shown, mut reasoning, mut refusals) = (Vec::new(), Vec::new(), Vec::new());
    let is_reply = message.role == Role::Assistant;
    for part in &message.parts {
        match part {
            Part::Reasoning(text) if is_reply => reasoning.push(text.text.as_str()),
            Part::Refusal(text) if is_reply => refusals.push(text.text.as_str()),
            Part::Call(_) => {}
            _ => shown.push(part),
        }
    }
    if is_reply && message.parts.is_empty() {
        losses.add(Loss::EmptyMessage);
        return None;
    }
    let content = match content(shown, message.role == Role::User, to, losses) {
        empty if empty.as_str() == Some("") && !ids.is_empty() && to != Target::Camel => {
            Node::default()
        }
        content => content,
    };
    let mut members =
        vec![Member::new("role", message.role.name()), Member::new("content", content)];
    let reasoning_key = if to == Target::Camel { "reasoningContent" } else { "reasoning_content" };
    for (key, texts) in [(reasoning_key, reasoning), ("refusal", refusals)] {
        members.extend((!texts.is_empty()).then(|| Member::new(key, texts.join("\n\n"))));
    }
    if !ids.is_empty() {
        let calls = message.calls().zip(ids).map(|(each, id)| call(each, id, to, losses));
        members.push(Member::new(to.dialect().calls_key(), Node::array(calls)));
    }
    Some(Node::from_members(members))
}

fn call(call: &Call, id: &Str, to: Target, losses: &mut Losses) -> Node {
    let (kind, key, given) = match &call.arguments {
        Arguments::Free(text) if to == Target::Chat => ("custom", "input", text.to_string()),
        Arguments::Free(_) => {
            ("function", "arguments", write::spaced(&plan::arguments_object(call, losses)))
        }
        arguments => ("function", "arguments", arguments.text().into_owned()),
    };
    let body = Node::object([("name", call.name.clone().into()), (key, given.into())]);
    Node::object([("id", id.clone().into()), ("type", kind.into()), (kind, body)])
}

/// Writes a result. In chat it holds only text, and has no tool name.
fn result(answer: &PlannedResult<'_>, to: Target, losses: &mut Losses) -> Node {
    let name = answer.call.map(|call| call.name.clone()).filter(|_| to == Target::Camel);
    let parts = error_markers::written(answer.result, None, losses);
    json::object([
        ("role", Some("tool".into())),
        (to.dialect().call_id_key(), Some(answer.id.clone().into())),
        (to.dialect().tool_name_key(), name.map(Node::from)),
        ("content", Some(content(&parts, to == Target::Camel, to, losses))),
    ])
}

/// Writes content. Text-only content is one string in camelCase, whose readers expect no list.
fn content<'a>(
    parts: impl IntoIterator<Item = &'a Part>,
    takes_media: bool,
    to: Target,
    losses: &mut Losses,
) -> Node {
    json::content(parts, "text", to == Target::Camel, losses, |media, losses| {
        takes_media.then(|| attachment(media, losses))?
    })
}

fn typed(kind: &str, value: Node) -> Node {
    Node::object([("type", kind.into()), (kind, value)])
}

fn attachment(media: &Media, losses: &mut Losses) -> Option<Node> {
    let source = || Node::from(media.source.clone());
    Some(match (media.kind, media::place(media)) {
        (MediaKind::Image, Place::Embedded { .. } | Place::Web) => {
            typed("image_url", Node::object([("url", source())]))
        }
        (MediaKind::Audio, Place::Embedded { media_type, base64 }) => {
            let format = match media_type {
                "audio/wav" => "wav",
                "audio/mp3" | "audio/mpeg" => "mp3",
                _ => return None,
            };
            typed("input_audio", strings(&[("data", base64), ("format", format)]))
        }
        (MediaKind::File, Place::Embedded { .. }) => {
            let name = media::file_name(media, losses);
            typed("file", Node::object([("filename", name.into()), ("file_data", source())]))
        }
        _ => return None,
    })
}
