//! Names the formats that are recognised and not read, so that a sound file of one gets a single
//! finding, and no advice to repair it.

use crate::formats::Input;
use crate::input::Document;
use crate::input::json::{Node, Span};
use crate::model::{Problem, ProblemKind};

const RECORD: &str = "let `turnlint record` record the run";

/// What a file is, how to get one that can be read, and a test for one of its records.
type Other = (&'static str, &'static str, fn(&Node) -> bool);

const OTHERS: &[Other] = &[
    ("a Cursor transcript", "it holds no results, so record the run with another agent", |it| {
        it.get("role").is_some()
            && it.get_any(&["type", "content"]).is_none()
            && it.at("/message/content").is_some()
            && it.at("/message/role").is_none()
    }),
    ("an Amp thread", "save the output of `amp --stream-json` instead", |it| {
        it.str("id").is_some_and(|id| id.starts_with("T-"))
            && it.list("messages").first().is_some_and(|it| it.get("messageId").is_some())
    }),
    ("a Kimi context", RECORD, |it| {
        matches!(it.str("role"), Some("_checkpoint" | "_usage" | "_system_prompt"))
    }),
    ("a Kimi wire log", RECORD, |it| {
        it.str("type") == Some("metadata") && it.get("protocol_version").is_some()
    }),
    (
        "an OpenHands event log",
        "use the ATIF trajectory that Harbor writes, or its logged completions",
        |it| {
            matches!(
                it.str("kind"),
                Some("MessageEvent" | "ActionEvent" | "ObservationEvent" | "SystemPromptEvent")
            ) || matches!(it.str("source"), Some("agent" | "user" | "environment"))
                && it.get("id").is_some()
                && (it.str("action").is_some() && it.get("args").is_some()
                    || it.str("observation").is_some() && it.get("extras").is_some())
        },
    ),
    (
        "a Pydantic AI message history",
        "trace the run with `instrument=True`, and use its OpenTelemetry spans",
        |it| {
            matches!(it.str("kind"), Some("request" | "response"))
                && it.list("parts").iter().any(|part| part.get("part_kind").is_some())
        },
    ),
    ("a Letta transcript", RECORD, |it| {
        matches!(it.str("kind"), Some("user" | "assistant" | "reasoning" | "tool_call"))
            && it.get("captured_at").is_some()
            || matches!(
                it.str("message_type"),
                Some("tool_call_message" | "tool_return_message" | "reasoning_message")
            )
    }),
    ("a stream of Droid's events", "use the session's own log, from ~/.factory/sessions", |it| {
        it.str("type") == Some("tool_call")
            && it.get("session_id").and(it.get("toolName")).is_some()
    }),
    ("a Grok chat history", RECORD, |it| {
        it.get_any(&["role", "message"]).is_none()
            && (it.str("type") == Some("assistant")
                && it.get_any(&["content", "tool_calls"]).is_some()
                || it.str("type") == Some("user")
                    && it.get_any(&["synthetic_reason", "prompt_index"]).is_some())
    }),
    (
        "the memory of a smolagents agent",
        "trace the run with OpenInference, and use its spans",
        |it| it.get("step_number").is_some() && it.member("model_output_message").is_some(),
    ),
    (
        "a stream of Bedrock's events",
        "save the messages, or use `converse` without streaming",
        |it| it.get_any(&["contentBlockStart", "contentBlockDelta"]).is_some(),
    ),
];

/// What a file is, how to get one that can be read, and how it starts.
const OTHER_TEXTS: &[(&str, &str, &[u8])] = &[
    ("an Aider chat history", RECORD, b"# aider chat started at"),
    ("a VCR cassette", "save the traffic as a HAR file", b"interactions:\n- request:"),
    (
        "an SQLite database, as OpenCode and Cursor keep",
        "for OpenCode, use what `opencode export SESSION` prints",
        b"SQLite format 3\0",
    ),
];

/// How many records, and how many items of a list in one, are looked at.
const TRIED: usize = 16;

/// Names the file by its first records. With `looks_inside`, also by the lists that they hold.
pub fn by_records(input: &Input<'_>, looks_inside: bool) -> Option<Problem> {
    let records = || input.records.iter().flat_map(|it| it.node.one_or_many()).take(TRIED);
    let inside = records().filter(|_| looks_inside).flat_map(Node::values);
    let mut nodes = records().chain(inside.flat_map(|list| list.items().iter().take(TRIED)));
    let (what, help, _) = nodes.find_map(|node| OTHERS.iter().find(|(.., test)| test(node)))?;
    Some(named(what, help, input.records.first()?.node.span))
}

/// Names a file that is not JSON.
pub fn by_text(document: &Document) -> Option<Problem> {
    let head = document.source.bytes(Span::new(0, 64));
    let head: Vec<u8> = head.trim_ascii_start().iter().copied().filter(|&it| it != b'\r').collect();
    let (what, help, _) = OTHER_TEXTS.iter().find(|(.., start)| head.starts_with(start))?;
    Some(named(what, help, Span::new(0, 1)))
}

fn named(what: &str, help: &str, span: Span) -> Problem {
    Problem::new(
        ProblemKind::UnknownFormat,
        span,
        format!("this looks like {what}, which turnlint does not read"),
        help,
    )
}
