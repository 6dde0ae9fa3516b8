//! Gemini CLI's sessions: one document, or a log of the changes to one. A reply holds its calls
//! with their results.

mod message;

use foldhash::HashMap;

use super::Format;
use super::read::session::{self, SessionReader};
use super::read::tally::Tally;
use super::schema::{Definition, Schema};
use crate::input::json::Node;
use crate::model::{Conversation, Remark};

static SCHEMA: Schema = Schema::new(include_str!("../../../schema/gemini-cli.schema.json"));
static RECORD: Definition = Definition::new(&SCHEMA, "record", "this record");

pub(super) static FORMAT: Format = Format {
    signs: &["projectHash", "$rewindTo"],
    ..Format::new(
        "gemini-cli",
        &SCHEMA,
        |input| input.match_records(is_record),
        |input| READER.read(input),
    )
};

static READER: SessionReader = SessionReader {
    agent: "Gemini CLI",
    record: &RECORD,
    session_id: |record| record.get("projectHash").and(record.str("sessionId")),
    version: &[],
    time: &["/startTime", "/timestamp"],
    read,
};

fn is_reply(node: &Node) -> bool {
    matches!(node.str("type"), Some("gemini" | "qwen"))
        && node.get_any(&["content", "toolCalls"]).is_some()
}

fn is_record(node: &Node) -> bool {
    node.str("projectHash").is_some() && node.str("sessionId").is_some()
        || is_reply(node)
        || node.list("messages").iter().take(4).any(is_reply)
}

/// The messages of a session, as its changes so far have left them.
#[derive(Default)]
struct Replay<'a> {
    messages: Vec<&'a Node>,
    places: HashMap<&'a str, usize>,
}

impl<'a> Replay<'a> {
    fn place_of(&self, id: &str) -> Option<usize> {
        let is_current =
            |&at: &usize| self.messages.get(at).is_some_and(|it| it.str("id") == Some(id));
        self.places.get(id).copied().filter(is_current)
    }

    /// Adds a message, or replaces the one that has its id.
    fn put(&mut self, message: &'a Node) {
        match message.str("id").and_then(|id| self.place_of(id)) {
            Some(at) => self.messages[at] = message,
            None => {
                self.places.extend(message.str("id").map(|id| (id, self.messages.len())));
                self.messages.push(message);
            }
        }
    }
}

fn read(records: &[&Node], unknown: &mut Tally) -> Vec<Conversation> {
    let (mut replay, mut rewound) = (Replay::default(), 0);
    for &record in records {
        if let Some(id) = record.str("$rewindTo") {
            replay.messages.truncate(replay.place_of(id).unwrap_or(0));
            rewound += 1;
        } else if let Some(all) = record.get("$set").unwrap_or(record).get("messages") {
            let before = std::mem::take(&mut replay.messages);
            all.items().iter().for_each(|message| replay.put(message));
            let is_gone = |it: &&Node| {
                is_reply(it) && it.str("id").and_then(|id| replay.place_of(id)).is_none()
            };
            rewound += usize::from(before.iter().any(is_gone));
        } else if record.get("type").is_some() {
            replay.put(record);
        } else if record.get_any(&["$set", "sessionId"]).is_none() {
            unknown.add(record.members().first().map_or("untyped", |it| &it.key), record.span);
        }
    }
    let mut conversation =
        session::conversation(message::read_all(&replay.messages, unknown), rewound);
    if records.first().is_some_and(|header| header.str("kind") == Some("subagent")) {
        conversation.remarks.push(Remark::SubagentUnlinked);
    }
    vec![conversation]
}
