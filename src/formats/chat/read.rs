//! Reads lists of messages, and the model, tools and settings in the objects around them.

use foldhash::HashSet;

use super::message::unreadable_calls;
use super::parts::read_part;
use super::request::SETTINGS;
use super::{
    CAMEL_MESSAGE, CAMEL_TOOL, CHAT_MESSAGE, CHAT_TOOL, Dialect, SHAPE, mixed_dialects,
    read_message, read_reply, read_tool, read_usage, vercel,
};
use crate::formats::Input;
use crate::formats::detect::lists::{List, Lists};
use crate::formats::read::log::Logged;
use crate::formats::read::tally::Tally;
use crate::formats::read::wrapper::{self, Request};
use crate::formats::read::{fields, turns};
use crate::input::json::Node;
use crate::model::{Conversation, Lateness, Loss, Message, Problem, Role, Transcript};

pub(super) fn read(input: &Input<'_>, dialect: Dialect) -> Transcript {
    let responses = bare_responses(input);
    let Lists { found, others, .. } = input.lists();
    let events = ag_ui_events(input.lists());
    let (lists, strays) = match &responses {
        Some(responses) => (&responses[..], &[][..]),
        None if events.is_some() => (&found[found.len() - 1..], &[][..]),
        None => (&found[..], &others[..]),
    };
    let mut transcript = wrapper::read_lists(input, &SHAPE, lists, strays, |list, problems| {
        read_list(list, dialect, problems)
    });
    transcript.problems.extend(mixed_dialects(input.lists().messages(), dialect));
    if let Some((events, conversation)) = events.zip(transcript.conversations.first_mut()) {
        conversation.omit(Loss::SnapshotEvents);
        transcript.problems.extend(events.into_note());
    }
    transcript
}

/// Counts the events of an AG-UI stream that are not snapshots. Each snapshot replaces the last.
fn ag_ui_events(lists: &Lists<'_>) -> Option<Tally> {
    let is_snapshot = |list: &List<'_>| {
        list.wrappers.last().is_some_and(|event| event.str("type") == Some("MESSAGES_SNAPSHOT"))
    };
    if lists.others.is_empty() || lists.found.is_empty() || !lists.found.iter().all(is_snapshot) {
        return None;
    }
    let mut events = Tally::default();
    for event in &lists.others {
        events.add(event.str("type")?, event.span);
    }
    Some(events)
}

pub(super) fn bare_responses<'a>(input: &Input<'a>) -> Option<Vec<List<'a>>> {
    input.bare_responses(|node| read_reply(node).is_some())
}

fn read_list<'a>(
    list: &List<'a>,
    dialect: Dialect,
    problems: &mut Vec<Problem>,
) -> (Conversation, Logged<'a>) {
    let mut messages = Vec::with_capacity(list.messages.len());
    for node in list.messages.iter() {
        if let Some(exit) = fields::exit(node) {
            messages.push(exit);
            continue;
        }
        check(node, Dialect::of(node).unwrap_or(dialect), problems);
        read_any(node, &mut messages, problems);
    }
    // A log may hold the response beside its request, or the two merged into one object.
    let logged = list.neighbours().find_map(|node| Some((node, read_reply(node)?.1)));
    if let Some((response, reply)) = logged {
        check(reply, Dialect::of(reply).unwrap_or(dialect), problems);
        let reply = read_message(reply, problems);
        if !turns::is_listed(&reply, &messages) {
            messages.push(reply);
        }
        if let Some(Message { model, usage, time, .. }) = messages.last_mut() {
            (*model, *usage) = (response.string("model"), read_usage(response));
            *time = response.get("created").and_then(fields::time).or(time.take());
        }
    }
    let has_instructions = messages.first().is_some_and(|first| first.role.gives_instructions());
    let request = Request {
        model: "model",
        instructions: (!has_instructions).then_some("system"),
        tools: &["tools", "functions"],
        settings: SETTINGS,
        tool: if dialect == Dialect::Snake { &CHAT_TOOL } else { &CAMEL_TOOL },
        read_tool: |tool, tools| tools.push(read_tool(tool)),
        read_part,
    };
    let places = list.messages.first().into_iter().chain(logged.map(|(_, reply)| reply));
    let read: Vec<_> = places.map(|message| message.span).collect();
    let holders = list.wrappers.iter().rev().copied();
    let mut conversation = request.read(messages, holders, &read, problems);
    conversation.gaps.extend(list.messages.iter().flat_map(unreadable_calls));
    if logged.is_some() {
        conversation.omit(Loss::ResponseDetails);
    }
    if dialect == Dialect::Camel {
        conversation.pairing.lateness = Lateness::Unportable;
        allow_for_ag_ui(list, &mut conversation);
    }
    let finish_reason =
        logged.and_then(|(response, _)| read_reply(response)?.0.string("finish_reason"));
    let response = logged.map(|(response, reply)| (response, reply.span));
    (conversation, Logged { response, finish_reason, ..Logged::default() })
}

/// Reads a message of either dialect, or one that has its calls and results as parts.
pub fn read_any(node: &Node, out: &mut Vec<Message>, problems: &mut Vec<Problem>) {
    match Dialect::of(node).is_none() && vercel::is_message(node) {
        true => vercel::read(node, out),
        false => out.push(read_message(node, problems)),
    }
}

/// AG-UI lists only the client's tools, and puts a subagent's messages between a call and its result.
fn allow_for_ag_ui(list: &List<'_>, conversation: &mut Conversation) {
    let Conversation { pool, tools, .. } = conversation;
    let is_run = list.wrappers.iter().any(|it| it.get_any(&["threadId", "runId"]).is_some());
    let listed: HashSet<_> = tools.iter().map(|tool| &tool.name).collect();
    let mut precedes_subagent = false;
    for message in pool.iter_mut().rev() {
        let is_subagent = message.raw.get("subagentRunId").is_some();
        message.injected |= is_subagent && message.role == Role::User;
        for call in message.calls_mut() {
            call.built_in |= is_run && !listed.is_empty() && !listed.contains(&call.name);
            call.may_be_late |= precedes_subagent;
        }
        precedes_subagent = is_subagent || precedes_subagent && message.role == Role::Tool;
    }
}

fn check(node: &Node, dialect: Dialect, problems: &mut Vec<Problem>) {
    match dialect {
        Dialect::Snake => CHAT_MESSAGE.check(node, problems),
        Dialect::Camel => CAMEL_MESSAGE.check(node, problems),
    }
}
