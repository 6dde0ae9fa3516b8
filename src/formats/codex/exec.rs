//! Reads the events that `codex exec --json` prints. They hold no prompt.

use foldhash::HashMap;

use super::RECORD;
use crate::formats::chat::read_part;
use crate::formats::read::session::{self, SessionReader};
use crate::formats::read::tally::Tally;
use crate::formats::read::{fields, turns};
use crate::formats::responses::read_usage;
use crate::input::json::{Node, Str};
use crate::model::{Arguments, Call, Conversation, Flag, Message, Part, Role};

pub(super) static READER: SessionReader = SessionReader {
    agent: "Codex",
    record: &RECORD,
    session_id: |event| event.str("thread_id"),
    version: &[],
    time: &[],
    read,
};

pub(super) fn is_event(node: &Node) -> bool {
    match node.str("type") {
        Some("thread.started") => node.get("thread_id").is_some(),
        Some("item.started" | "item.completed") => node.get("item").is_some(),
        _ => false,
    }
}

fn read(events: &[&Node], unknown: &mut Tally) -> Vec<Conversation> {
    // Each item in its latest state, in the order in which they started. Ids restart with each turn.
    let (mut entries, mut places, mut total) = (Vec::<&Node>::new(), HashMap::default(), None);
    for &event in events {
        match (event.str("type").unwrap_or_default(), event.get("item")) {
            (_, Some(item)) => {
                match item.str("id").map(|id| *places.entry(id).or_insert(entries.len())) {
                    Some(at) if at < entries.len() => entries[at] = item,
                    _ => entries.push(item),
                }
            }
            ("turn.started", _) => places.clear(),
            // It counts the whole thread.
            ("turn.completed", _) => total = event.get("usage").and_then(read_usage).or(total),
            ("turn.failed" | "error", _) => entries.push(event),
            ("thread.started", _) => {}
            _ => unknown.add_event(event),
        }
    }
    let mut messages = Vec::new();
    entries.into_iter().for_each(|item| read_item(item, &mut messages, unknown));
    vec![Conversation { total_usage: total, ..session::conversation(messages, 0) }]
}

fn read_item(item: &Node, out: &mut Vec<Message>, unknown: &mut Tally) {
    let with =
        |keys: &[&str]| Node::from_members(keys.iter().filter_map(|key| item.member(key).cloned()));
    let said = |pointer| item.at(pointer).and_then(Node::as_str).unwrap_or_default();
    let (name, arguments): (Str, _) = match item.str("type").unwrap_or_default() {
        "agent_message" => return reply(item, fields::text(item, "text").map(Part::Text), out),
        "reasoning" => return reply(item, fields::text(item, "text").map(Part::Reasoning), out),
        "web_search" => return out.push(fields::event(item, "web search", said("/query"))),
        "error" => return out.push(fields::event(item, "error", said("/message"))),
        "turn.failed" => return out.push(fields::event(item, "error", said("/error/message"))),
        "command_execution" => ("shell".into(), with(&["command"])),
        "file_change" => ("apply_patch".into(), with(&["changes"])),
        "todo_list" => ("update_plan".into(), with(&["items"])),
        "collab_tool_call" => (said("/tool").into(), with(&["prompt", "receiver_thread_ids"])),
        "mcp_tool_call" => {
            let name = format!("mcp__{}__{}", said("/server"), said("/tool"));
            (name.into(), item.get("arguments").cloned().unwrap_or_else(|| with(&[])))
        }
        _ => return unknown.add_event(item),
    };
    let call = Call {
        name,
        arguments: Arguments::Json(arguments),
        ..fields::call(item, item.get("id"), None, None)
    };
    reply(item, Some(Part::Call(call)), out);
    let flag = match item.str("status") {
        Some("in_progress") => return,
        Some("declined") => Some(Flag::Denied),
        status => (status == Some("failed") || fields::is_failing(item.get("exit_code")))
            .then_some(Flag::Failed),
    };
    let output =
        item.get("aggregated_output").or(item.at("/error/message")).or(item.at("/result/content"));
    let content = fields::read_content(output, read_part).collect();
    let raw = output.or(item.get("status")).unwrap_or(item);
    out.push(fields::answer(raw, fields::result(raw, item.get("id"), content, flag)));
}

/// Adds a part to the reply under way, or starts the next.
fn reply(item: &Node, part: Option<Part>, out: &mut Vec<Message>) {
    let is_call = matches!(part, Some(Part::Call(_)));
    let message = fields::message(item, Role::Assistant, part.into_iter().collect());
    let is_open = |last: &&mut Message| {
        last.role == Role::Assistant
            && last.calls().next().is_none()
            && (is_call || last.text().is_empty())
    };
    match out.last_mut().filter(is_open) {
        Some(last) => turns::join(last, message),
        None => out.push(message),
    }
}
