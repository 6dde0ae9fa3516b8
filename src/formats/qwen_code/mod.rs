//! Qwen Code's session logs. The records form a tree, and some hold a Gemini message.

use super::read::fields::{self, is_set};
use super::read::session::{self, SessionReader};
use super::read::tally::Tally;
use super::read::tree::Tree;
use super::read::turns;
use super::schema::{Definition, Schema};
use super::{Format, gemini};
use crate::input::json::Node;
use crate::model::{Conversation, Flag, Message, Remark, Role};

static SCHEMA: Schema = Schema::new(include_str!("../../../schema/qwen-code.schema.json"));
static RECORD: Definition = Definition::new(&SCHEMA, "record", "this record");

pub(super) static FORMAT: Format = Format {
    signs: &["toolCallResult", "systemPayload"],
    ..Format::new(
        "qwen-code",
        &SCHEMA,
        |input| input.match_records(is_record),
        |input| READER.read(input),
    )
};

static READER: SessionReader = SessionReader {
    agent: "Qwen Code",
    record: &RECORD,
    session_id: |_| None,
    version: &["/version"],
    time: &["/timestamp"],
    read,
};

const TREE: Tree = Tree { id: "uuid", parent: "parentUuid" };

fn is_turn(record: &Node) -> bool {
    matches!(record.str("type"), Some("user" | "assistant" | "tool_result"))
}

fn is_record(node: &Node) -> bool {
    is_turn(node)
        && node.get("uuid").is_some()
        && node.get("message").is_some_and(|it| it.get("parts").is_some())
}

fn read(records: &[&Node], unknown: &mut Tally) -> Vec<Conversation> {
    for record in records.iter().filter(|it| !is_turn(it) && it.str("type") != Some("system")) {
        unknown.add_event(record);
    }
    let threads = session::by_owner(records.iter().copied(), |record| {
        is_set(record, "isSidechain").then(|| record.str("agentId").unwrap_or_default())
    });
    let read_thread = |(owner, records): (Option<&str>, Vec<&Node>)| {
        // A rewind is the last word on which branch is live, even if nothing follows it.
        let (live, rewound) =
            TREE.live(&records, |it| is_turn(it) || it.str("subtype") == Some("rewind"));
        let mut messages = Vec::new();
        let are_fragments =
            |a: &&Node, b: &&Node| a.get("uuid").is_some_and(|id| b.get("uuid") == Some(id));
        live.chunk_by(are_fragments).for_each(|fragments| read_message(fragments, &mut messages));
        let mut conversation = session::conversation(messages, rewound);
        conversation.remarks.extend(owner.map(|_| Remark::SubagentUnlinked));
        conversation
    };
    threads.into_iter().map(read_thread).collect()
}

/// Reads the records that share an id, which are fragments of one message.
fn read_message(fragments: &[&Node], out: &mut Vec<Message>) {
    let first = fragments[0];
    let time = first.get("timestamp").and_then(fields::time);
    if first.str("subtype") == Some("chat_compression") {
        return out.push(Message { time, ..fields::compaction(first) });
    }
    if !is_turn(first) {
        return;
    }
    let role = if first.str("type") == Some("assistant") { Role::Assistant } else { Role::User };
    let injected = role == Role::User && !is_typed(first);
    let mut message = Message { time, injected, ..fields::message(first, role, Vec::new()) };
    let mut results = Vec::new();
    for &record in fragments {
        let parts = record.get("message").and_then(|content| content.get("parts"));
        let (mut more, places) = gemini::read_content(record, message.role.clone(), parts);
        (more.model, more.usage) = (record.string("model"), gemini::read_usage(record));
        let told = record.get("toolCallResult");
        let flag = match told.and_then(|it| it.str("status")) {
            Some("error") => Some(Flag::Failed),
            Some("cancelled") => Some(Flag::Denied),
            _ => None,
        };
        let id = told.and_then(|it| it.string("callId"));
        for result in more.results_mut().filter(|it| id.is_none() || it.call_id == id) {
            result.flag = flag.or(result.flag);
        }
        results.extend(places);
        turns::join(&mut message, more);
    }
    turns::split_results(message, &results, out);
}

/// True for a record of the user's that a person typed.
fn is_typed(record: &Node) -> bool {
    match (record.str("subtype"), record.str("provenance")) {
        _ if record.str("type") != Some("user") => false,
        (Some("mid_turn_user_message"), _) => true,
        (_, Some(provenance)) => provenance == "real_user",
        (subtype, None) => {
            !matches!(subtype, Some("notification" | "cron" | "agent_mention" | "agent_message"))
        }
    }
}
