//! What `opencode export` prints: messages with parts, where one part is a call and its result.

use super::read::fields::{self, is_set};
use super::read::session::{self, SessionReader};
use super::read::tally::Tally;
use super::read::turns;
use super::schema::{Definition, Schema};
use super::{Format, chat};
use crate::input::json::Node;
use crate::model::{Conversation, Flag, Message, Part, Remark, Role, Text, ToolResult, Usage};

static SCHEMA: Schema = Schema::new(include_str!("../../../schema/opencode.schema.json"));
static RECORD: Definition = Definition::new(&SCHEMA, "record", "this record");

pub(super) static FORMAT: Format = Format {
    signs: &["callID", "modelID"],
    banner: Some("Exporting session: "),
    ..Format::new(
        "opencode",
        &SCHEMA,
        |input| input.match_records(is_record),
        |input| READER.read(input),
    )
};

static READER: SessionReader = SessionReader {
    agent: "OpenCode",
    record: &RECORD,
    session_id: |record| record.get("messages").and(record.get("info")?.str("id")),
    version: &["/info/version"],
    time: &["/info/time/created"],
    read,
};

/// Known types of parts that the model neither wrote nor read.
const BOOKKEEPING: &[&str] = &["step-start", "step-finish", "snapshot", "patch", "retry", "agent"];

fn is_message(node: &Node) -> bool {
    node.get("info").is_some_and(|info| info.str("role").is_some()) && node.get("parts").is_some()
}

fn is_record(node: &Node) -> bool {
    is_message(node) || node.list("messages").first().is_some_and(is_message)
}

fn read(records: &[&Node], unknown: &mut Tally) -> Vec<Conversation> {
    let mut messages = Vec::new();
    for node in
        records.iter().flat_map(|record| record.get("messages").unwrap_or(record).one_or_many())
    {
        let Some(info) = node.get("info") else { continue };
        if let Some(text) = fields::text(info, "system").filter(|_| messages.is_empty()) {
            messages.push(fields::message(info, Role::System, vec![Part::Text(text)]));
        }
        // Early versions keep all the replies of a turn in one message.
        let steps = node.list("parts").chunk_by(|_, next| next.str("type") != Some("step-start"));
        let steps: Vec<_> = steps.collect();
        for (index, parts) in steps.iter().enumerate() {
            let finish = parts.iter().find(|part| part.str("type") == Some("step-finish"));
            let counted = finish.or(Some(info).filter(|_| index + 1 == steps.len()));
            read_step(node, info, parts, counted.and_then(read_usage), unknown, &mut messages);
        }
        if let Some(error) = info.get("error") {
            let text = error.at("/data/message").or(error.get("name")).and_then(Node::as_str);
            messages.push(fields::event(error, "error", text.unwrap_or_default()));
        }
    }
    let mut conversation = session::conversation(messages, 0);
    let parent =
        records.first().and_then(|it| it.get("messages").and(it.get("info")?.get("parentID")));
    conversation.remarks.extend(parent.map(|_| Remark::SubagentUnlinked));
    vec![conversation]
}

fn read_step(
    node: &Node,
    info: &Node,
    parts: &[Node],
    usage: Option<Usage>,
    unknown: &mut Tally,
    out: &mut Vec<Message>,
) {
    let role = fields::speaker(info.str("role").unwrap_or_default());
    let mut message = Message {
        usage,
        model: info.string("modelID"),
        time: info.at("/time/created").and_then(fields::time),
        incomplete: info.get("error").is_some(),
        injected: is_set(info, "summary"),
        ..fields::message(node, role, Vec::new())
    };
    let (mut results, mut added) = (Vec::new(), Vec::new());
    for part in parts {
        match part.str("type").unwrap_or_default() {
            "text" | "reasoning" if part.str("text") == Some("") || is_set(part, "ignored") => {}
            "text" if is_set(part, "synthetic") && message.role == Role::User => {
                added.push(chat::read_part(part))
            }
            "text" | "reasoning" | "file" => message.parts.push(read_part(part)),
            "subtask" => message.parts.extend(fields::text(part, "prompt").map(Part::Text)),
            "compaction" => out.push(fields::compaction(part)),
            "tool" => {
                let call = fields::call(
                    part,
                    part.get("callID"),
                    part.get("tool"),
                    part.at("/state/input"),
                );
                message.parts.push(Part::Call(call));
                if let Some((state, result)) = read_result(part) {
                    message.parts.push(Part::Result(result));
                    results.push(state);
                }
            }
            kind if BOOKKEEPING.contains(&kind) => {}
            _ => unknown.add_event(part),
        }
    }
    if !message.parts.is_empty() || usage.is_some_and(|it| it.output > Some(0)) {
        turns::split_results(message, &results, out);
    }
    out.extend((!added.is_empty()).then(|| fields::injected(node, added)));
}

fn read_part(part: &Node) -> Part {
    match chat::read_part(part) {
        Part::Media(_) => {
            chat::read_part(&part.without(&["id", "sessionID", "messageID", "source"]))
        }
        Part::Opaque(_) if part.get("url").is_some() => chat::read_part(&part.without(&["source"])),
        other => other,
    }
}

/// Reads the result in a call's `state`, if the call has ended.
fn read_result(part: &Node) -> Option<(&Node, ToolResult)> {
    let state = part.get("state")?;
    let failed = match state.str("status")? {
        "completed" => fields::is_failing(state.at("/metadata/exit")),
        "error" => true,
        _ => return None,
    };
    let text = state.get_any(&["output", "error"]).and_then(Text::of).map(Part::Text);
    let content = text.into_iter().chain(state.list("attachments").iter().map(read_part)).collect();
    Some((
        state,
        fields::result(state, part.get("callID"), content, failed.then_some(Flag::Failed)),
    ))
}

/// Reads token usage. `input` excludes the cache, and `output` the reasoning unless the total shows
/// otherwise.
fn read_usage(holder: &Node) -> Option<Usage> {
    let (tokens, input) = (holder.get("tokens")?, ["/input", "/cache/read", "/cache/write"]);
    let read = |output| fields::usage(tokens, &input, &input[1..2], output);
    let total = tokens.get("total").and_then(Node::as_u64);
    let is_whole =
        |it: &Usage| it.input.zip(it.output).is_some_and(|(a, b)| a.checked_add(b) == total);
    read(&["/output"]).filter(is_whole).or(read(&["/output", "/reasoning"]))
}
