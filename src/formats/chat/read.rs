//! Reads lists of messages, with what their wrappers say about them.

use super::request::SETTINGS;
use super::{
    CAMEL_MESSAGE, CAMEL_TOOL, CHAT_MESSAGE, CHAT_TOOL, Dialect, mixed_dialects, read_message,
    read_reply, read_tool, read_usage,
};
use crate::formats::lists::List;
use crate::formats::{Input, unknown};
use crate::json::Node;
use crate::model::{Conversation, Lateness, Message, Problem, ProblemKind, Transcript};

pub(super) fn read(input: &Input<'_>, dialect: Dialect) -> Transcript {
    let mut transcript = Transcript::default();
    let responses = lone_responses(input);
    let lists = responses.as_ref().unwrap_or(&input.lists().found);
    for list in lists {
        let mut conversation = read_list(list, dialect, &mut transcript.problems);
        conversation.gaps = input.gaps_in(list.span);
        transcript.conversations.push(conversation);
    }
    if responses.is_none() {
        let strays = input.lists().others.iter().copied();
        transcript.problems.extend(strays.map(unknown::stray_value));
    }
    let messages = lists.iter().flat_map(|list| list.messages.iter());
    transcript.problems.extend(mixed_dialects(messages, dialect));
    transcript.messages_at =
        lists.first().map(|list| list.pointer.clone()).filter(|p| !p.is_empty());
    transcript
}

/// A file of responses, with no requests: each is a conversation of one message.
pub(super) fn lone_responses<'a>(input: &Input<'a>) -> Option<Vec<List<'a>>> {
    let lists = input.lists();
    if !lists.found.is_empty() || lists.others.is_empty() || input.messages_at.is_some() {
        return None;
    }
    let as_list = |&node: &&'a Node| {
        let (messages, pointer) = (Vec::new().into(), String::new());
        read_reply(node).map(|_| List { messages, wrappers: vec![node], pointer, span: node.span })
    };
    lists.others.iter().map(as_list).collect()
}

fn read_list(list: &List<'_>, dialect: Dialect, problems: &mut Vec<Problem>) -> Conversation {
    let mut conversation = Conversation { span: list.span, ..Conversation::default() };
    if dialect == Dialect::Camel {
        conversation.pairing.lateness = Lateness::Unportable;
    }
    conversation.pool.reserve(list.messages.len());
    for node in list.messages.iter() {
        conversation.push(checked_message(node, dialect, problems));
    }
    let response = logged_response(list);
    if let Some((response, (_, reply))) = response.and_then(|r| Some((r, read_reply(r)?))) {
        let message = checked_message(reply, dialect, problems);
        let is_listed = conversation.messages().next_back().is_some_and(|last| {
            last.role == message.role
                && last.text() == message.text()
                && last.calls().map(|call| &call.id).eq(message.calls().map(|call| &call.id))
        });
        if !is_listed {
            let (model, usage) = (response.string("model"), read_usage(response));
            conversation.push(Message { model, usage, ..message });
        }
    }
    read_wrappers(list, dialect, &mut conversation, problems);
    conversation
}

fn checked_message(node: &Node, dialect: Dialect, problems: &mut Vec<Problem>) -> Message {
    match Dialect::of(node).unwrap_or(dialect) {
        Dialect::Snake => CHAT_MESSAGE.check(node, problems),
        Dialect::Camel => CAMEL_MESSAGE.check(node, problems),
    }
    read_message(node, problems)
}

/// A log may hold the response beside its request, or the two merged into one object.
fn logged_response<'a>(list: &List<'a>) -> Option<&'a Node> {
    let near = |&wrapper: &&'a Node| {
        std::iter::once(wrapper).chain(wrapper.members().iter().map(|member| &member.value))
    };
    list.wrappers.iter().rev().flat_map(near).find(|node| read_reply(node).is_some())
}

fn read_wrappers(
    list: &List<'_>,
    dialect: Dialect,
    conversation: &mut Conversation,
    problems: &mut Vec<Problem>,
) {
    let inside = list.messages.first().map(|message| message.span);
    for member in list.wrappers.iter().rev().flat_map(|wrapper| wrapper.members()) {
        let value = &member.value;
        if value.is_null() || inside.is_some_and(|inside| value.span.contains(inside)) {
            continue;
        }
        let holds_tools =
            conversation.tools.is_empty() && value.items().iter().any(Node::is_object);
        match member.key.as_str() {
            "model" if value.as_str().is_some() && conversation.model.is_none() => {
                conversation.model = value.as_string().cloned();
            }
            "tools" | "functions" if holds_tools => {
                let definition = if dialect == Dialect::Snake { &CHAT_TOOL } else { &CAMEL_TOOL };
                value.items().iter().for_each(|tool| definition.check(tool, problems));
                conversation.tools = value.items().iter().map(read_tool).collect();
            }
            "tools" if value.is_object() && value.get("function").is_some() => {
                let (message, help) = ("`tools` must be an array, not an object", "put it in [ ]");
                problems.push(Problem::new(ProblemKind::Schema, value.span, message, help));
            }
            key if SETTINGS.contains(&key) => conversation.settings.push(member.clone()),
            _ => conversation.extras.push(member.clone()),
        }
    }
}
