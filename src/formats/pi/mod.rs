//! The session logs of pi, and of OpenClaw and oh-my-pi, which are built on it. The entries form a
//! tree.

use super::read::fields::{self, is_set};
use super::read::session::{self, SessionReader};
use super::read::tally::Tally;
use super::read::tree::Tree;
use super::schema::{Definition, Schema};
use super::{Format, chat};
use crate::input::json::Node;
use crate::model::{Conversation, Flag, Message, Part, Role, ToolResult};

static SCHEMA: Schema = Schema::new(include_str!("../../../schema/pi.schema.json"));
static ENTRY: Definition = Definition::new(&SCHEMA, "entry", "this entry");

pub(super) static FORMAT: Format = Format {
    signs: &["toolResult", "thinking_level_change", "model_change"],
    ..Format::new("pi", &SCHEMA, |input| input.match_records(is_record), |input| READER.read(input))
};

static READER: SessionReader = SessionReader {
    agent: "pi",
    record: &ENTRY,
    session_id: |entry| entry.str("id").filter(|_| entry.str("type") == Some("session")),
    version: &[],
    time: &["/timestamp"],
    read,
};

const TREE: Tree = Tree { id: "id", parent: "parentId" };

/// Known types of entries that never reach the model. The later ones are `--mode json`'s events.
#[rustfmt::skip]
const BOOKKEEPING: &[&str] = &[
    "session", "model_change", "thinking_level_change", "session_info", "label", "custom", "leaf",
    "session_init", "title", "title_change", "mode_change", "service_tier_change",
    "agent_start", "agent_end", "turn_start", "turn_end", "message_start", "message_update",
    "tool_execution_start", "tool_execution_update", "tool_execution_end",
];

fn is_record(node: &Node) -> bool {
    match (node.str("type"), node.get("message")) {
        (Some("session"), _) => ["id", "cwd", "version"].iter().all(|key| node.get(key).is_some()),
        (Some("message" | "message_end"), Some(message)) => {
            message.str("role") == Some("toolResult")
                || message.get("stopReason").is_some() && message.get("role").is_some()
                || message.list("content").iter().any(is_call)
        }
        _ => false,
    }
}

fn is_call(block: &Node) -> bool {
    block.str("type") == Some("toolCall")
}

fn is_turn(entry: &Node) -> bool {
    matches!(
        entry.str("type"),
        Some("message" | "message_end" | "custom_message" | "branch_summary" | "compaction")
    )
}

fn read(entries: &[&Node], unknown: &mut Tally) -> Vec<Conversation> {
    let is_known =
        |it: &Node| is_turn(it) || it.str("type").is_some_and(|it| BOOKKEEPING.contains(&it));
    entries.iter().filter(|it| !is_known(it)).for_each(|entry| unknown.add_event(entry));
    let (live, rewound) = TREE.live(entries, is_turn);
    let mut messages: Vec<Message> = Vec::new();
    for entry in live.into_iter().filter(|entry| is_turn(entry)) {
        let body = entry.get("message").unwrap_or(entry);
        let kind = body.str("role").or(entry.str("type")).unwrap_or_default();
        let time = entry.get("timestamp").or(body.get("timestamp")).and_then(fields::time);
        if matches!(kind, "compaction" | "compactionSummary") {
            messages.push(Message { time: time.clone(), ..fields::compaction(entry) });
        }
        let message = read_message(body, kind);
        if !is_mirror(&message, &messages) {
            messages.push(Message { time, ..message });
        }
    }
    vec![session::conversation(messages, rewound)]
}

fn read_message(body: &Node, kind: &str) -> Message {
    let content =
        || fields::read_content(body.get_any(&["content", "summary"]), read_block).collect();
    match kind {
        "assistant" => {
            let input = ["/input", "/cacheRead", "/cacheWrite"];
            let blocks = body.list("content").iter();
            let is_sealed =
                |it: &&Node| it.get_any(&["thinkingSignature", "thoughtSignature"]).is_some();
            let mut message = Message {
                model: body.string("model"),
                usage: body
                    .get("usage")
                    .and_then(|it| fields::usage(it, &input, &input[1..2], &["/output"])),
                // pi leaves such a reply out of later requests, and never runs its calls.
                incomplete: matches!(body.str("stopReason"), Some("error" | "aborted")),
                sealed: blocks.filter(is_sealed).cloned().collect(),
                ..fields::message(body, Role::Assistant, content())
            };
            message.parts.retain(
                |it| !matches!(it, Part::Text(it) | Part::Reasoning(it) if it.text.is_empty()),
            );
            if let Some(error) = body.str("errorMessage").filter(|_| message.parts.is_empty()) {
                return fields::event(body, "error", error);
            }
            message
        }
        "toolResult" => {
            let failed =
                is_set(body, "isError") || fields::is_failing(body.at("/details/exitCode"));
            let result = fields::result(
                body,
                body.get("toolCallId"),
                content(),
                failed.then_some(Flag::Failed),
            );
            fields::answer(body, ToolResult { tool_name: fields::text(body, "toolName"), ..result })
        }
        // The user ran this command, so it is no step.
        "bashExecution" => {
            let [command, output] =
                ["command", "output"].map(|key| body.str(key).unwrap_or_default());
            fields::event(body, "the user's command", format!("$ {command}\n{output}"))
        }
        "user"
            if body
                .at("/provenance/kind")
                .and_then(Node::as_str)
                .is_none_or(|it| it == "external_user") =>
        {
            fields::message(body, Role::User, content())
        }
        "system" | "developer" => fields::message(body, fields::role(kind), content()),
        _ => fields::injected(body, content()),
    }
}

fn read_block(block: &Node) -> Part {
    match is_call(block) {
        true => Part::Call(fields::call(
            block,
            block.get("id"),
            block.get("name"),
            block.get("arguments"),
        )),
        false => chat::read_part(block),
    }
}

/// True for the copy that OpenClaw logs of a reply that it has delivered, usage and all.
fn is_mirror(message: &Message, earlier: &[Message]) -> bool {
    let raw = &message.raw;
    (raw.str("api") == Some("cli") || raw.str("model") == Some("delivery-mirror"))
        && message.calls().next().is_none()
        && earlier
            .iter()
            .rfind(|it| it.role == Role::Assistant)
            .is_some_and(|it| it.text() == message.text())
}
