//! Reads a session's messages, with each call and each result once.

use foldhash::HashSet;

use super::is_reply;
use crate::formats::gemini::{self, read_content};
use crate::formats::read::tally::Tally;
use crate::formats::read::{fields, turns};
use crate::input::json::{Node, Str};
use crate::model::{Call, Flag, Message, Part, Role, Text, ToolResult};

pub(super) fn read_all(nodes: &[&Node], unknown: &mut Tally) -> Vec<Message> {
    let mut messages = Vec::new();
    // The calls that already have their result. A later message may repeat it.
    let mut answered: HashSet<Str> = HashSet::default();
    for (index, &node) in nodes.iter().enumerate() {
        let (first, time) = (messages.len(), node.get("timestamp").and_then(fields::time));
        match node.str("type").unwrap_or_default() {
            "gemini" | "qwen" => read_reply(node, &mut messages),
            "user" => {
                let (mut message, results) = read_content(node, Role::User, node.get("content"));
                // The program answers a command such as `/help` itself.
                message.injected = message.text().starts_with(['/', '?'])
                    && !nodes.get(index + 1).is_some_and(|next| is_reply(next));
                let mut pieces = Vec::new();
                turns::split_results(message, &results, &mut pieces);
                let is_copy =
                    |it: &ToolResult| it.call_id.as_ref().is_some_and(|id| answered.contains(id));
                messages.extend(pieces.into_iter().filter(|piece| !piece.results().any(is_copy)));
            }
            kind @ ("info" | "warning" | "error") => {
                let (message, _) =
                    read_content(node, Role::Other(kind.into()), node.get("content"));
                messages.extend(Some(message).filter(|it| !it.parts.is_empty()));
            }
            kind => unknown.add(kind, node.span),
        }
        for message in &mut messages[first..] {
            message.time = message.time.take().or(time.clone());
            answered.extend(message.results().filter_map(|result| result.call_id.clone()));
        }
    }
    messages
}

fn read_reply(node: &Node, out: &mut Vec<Message>) {
    let (mut message, _) = read_content(node, Role::Assistant, node.get("content"));
    let calls = node.list("toolCalls");
    let ids: HashSet<_> = calls.iter().map(|call| call.str("id")).collect();
    message.parts.retain(|part| match part {
        Part::Call(call) => {
            calls.is_empty() || call.id.is_some() && !ids.contains(&call.id.as_deref())
        }
        Part::Reasoning(_) => node.list("thoughts").is_empty(),
        part => !matches!(part, Part::Result(_)),
    });
    message.parts.splice(..0, node.list("thoughts").iter().map(read_thought));
    message.parts.extend(calls.iter().map(|node| {
        let call = fields::call(node, node.get("id"), node.get("name"), node.get("args"));
        Part::Call(Call { anonymous: call.id.is_none(), ..call })
    }));
    message.model = node.string("model");
    message.usage = node.get("tokens").and_then(|tokens| {
        gemini::usage(
            ["input", "tool", "cached", "output", "thoughts", "total"].map(|key| tokens.get(key)),
        )
    });
    out.push(message);
    out.extend(calls.iter().filter_map(read_result));
}

fn read_thought(thought: &Node) -> Part {
    let subject =
        thought.str("subject").filter(|it| !it.is_empty()).map(|it| format!("**{it}**\n\n"));
    let text = subject.unwrap_or_default() + thought.str("description").unwrap_or_default();
    Part::Reasoning(Text { text: text.into(), span: thought.span })
}

/// Reads a call's result, if it has ended. Its `result` may hold its siblings' too.
fn read_result(call: &Node) -> Option<Message> {
    let flag = match call.str("status") {
        Some("error") => Some(Flag::Failed),
        Some("cancelled") => Some(Flag::Denied),
        Some("success") => None,
        _ => call.get("result").map(|_| None)?,
    };
    let (given, _) = read_content(call, Role::Tool, call.get("result"));
    let id = call.get("id").and_then(fields::id);
    let own = given
        .results()
        .find(|it| it.call_id == id)
        .or(given.results().next().filter(|_| given.results().count() == 1));
    let mut content = own.map(|it| it.content.clone()).unwrap_or_default();
    content.extend(
        given.parts.iter().filter(|part| !matches!(part, Part::Result(_) | Part::Call(_))).cloned(),
    );
    if content.is_empty() {
        content.extend(fields::text(call, "resultDisplay").map(Part::Text));
    }
    let raw = call.get_any(&["result", "status"]).unwrap_or(call);
    let result = fields::result(raw, call.get("id"), content, flag.or(own.and_then(|it| it.flag)));
    let time = call.get("timestamp").and_then(fields::time);
    Some(Message { time, ..fields::answer(raw, ToolResult { anonymous: id.is_none(), ..result }) })
}
