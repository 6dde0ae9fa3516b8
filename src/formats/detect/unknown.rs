//! Explains why no conversation was found in a file, and decides whether it may be skipped.

use super::lists;
use crate::formats::{FORMATS, Format, Input};
use crate::input::json::{Node, Span};
use crate::model::{Problem, ProblemKind, Transcript};
use crate::text::quote;

const UNRECOGNISED: &str = "unrecognised transcript format";

/// Rejects a weak match in which several messages, and all of them, break `format`'s schema.
/// Such a file is in another format, and a list of violations would only mislead.
pub fn mismatch(format: &Format, transcript: &Transcript) -> Option<Problem> {
    let violations = transcript.problems.iter().filter(|it| it.kind == ProblemKind::Schema);
    let mut offsets: Vec<u64> = violations.map(|problem| problem.span.start).collect();
    offsets.sort_unstable();
    let is_invalid = |span: Span| {
        offsets.get(offsets.partition_point(|&at| at < span.start)).is_some_and(|&at| at < span.end)
    };
    let messages = transcript.conversations.iter().flat_map(|conversation| &conversation.pool);
    let mut spans =
        messages.filter(|it| it.raw.get("role").is_some()).map(|it| it.span()).peekable();
    let first = spans.next().filter(|&first| is_invalid(first))?;
    let help = format!(
        "no message fits a format that turnlint reads; `--from {}` lists the differences from the \
         nearest",
        format.name
    );
    (spans.peek().is_some() && spans.all(is_invalid))
        .then(|| Problem::new(ProblemKind::UnknownFormat, first, UNRECOGNISED, help))
}

/// Builds the `unknown-format` problem. `read_as` is the format that was tried, and `recognised` is
/// the one that the file looks like.
pub fn explain(
    input: &Input<'_>,
    read_as: Option<&Format>,
    recognised: Option<&Format>,
) -> Option<Problem> {
    let first = input.records.first()?.node;
    let (message, help) = match (read_as, recognised, input.messages_at) {
        (_, _, Some(pointer)) => (
            format!("there is no list of messages at {}", quote(pointer)),
            "give --messages a JSON pointer such as /history, or leave it out".into(),
        ),
        (Some(given), Some(found), _) if given.name != found.name => (
            format!("this is not a `{}` transcript", given.name),
            format!("it looks like `{}`: leave out --from", found.name),
        ),
        _ if recognised.is_some()
            || has_empty_list(first)
            || first.is_array() && is_bare(first) =>
        {
            (
                "this transcript has no messages".into(),
                "record the run again, or remove the file".into(),
            )
        }
        _ if first.as_str().is_some_and(|text| crate::input::json::parse(text).is_ok()) => (
            "this is a string that holds JSON: it was encoded twice".into(),
            "decode it once, for example with `jq -r .`".into(),
        ),
        _ => (
            UNRECOGNISED.into(),
            "`turnlint schema --help` lists the formats; if this holds messages with a `role`, \
             point at their list with --messages"
                .into(),
        ),
    };
    Some(Problem::new(ProblemKind::UnknownFormat, first.span, message, help))
}

/// Reports a value among conversations that is not a conversation.
pub fn stray_value(node: &Node) -> Problem {
    let message = match has_empty_list(node) {
        true => "this conversation has no messages".into(),
        false => format!("this is {} with no messages, among conversations", node.kind()),
    };
    Problem::new(ProblemKind::UnknownFormat, node.span, message, "remove it, or add its messages")
}

fn is_bare(node: &Node) -> bool {
    node.items().is_empty()
}

fn has_empty_list(node: &Node) -> bool {
    node.get("messages").is_some_and(|list| list.is_array() && is_bare(list))
}

/// True if an unrecognised file looks like a transcript, and so must not be skipped. `damaged`
/// holds the parts that did not parse. `may_be_prose` is true if the file name does not imply JSON.
pub fn shows_signs<B: AsRef<[u8]>>(
    values: &[Node],
    damaged: &[Span],
    may_be_prose: bool,
    bytes_of: impl Fn(Span) -> B,
) -> bool {
    values
        .iter()
        .filter(|value| !is_json_schema(value))
        .any(|value| has_empty_list(value) || has_messages(value))
        || damaged.iter().any(|&span| has_transcript_keys(bytes_of(span).as_ref(), may_be_prose))
}

/// True for a JSON Schema. A schema for messages has all their keys, but is not a transcript.
pub fn is_json_schema(node: &Node) -> bool {
    node.str("$schema").is_some_and(|address| address.contains("//json-schema.org/"))
}

fn has_messages(node: &Node) -> bool {
    let encoded_twice =
        |text: &str| text.starts_with(['[', '{']) && has_transcript_keys(text.as_bytes(), true);
    fn holds_message(node: &Node) -> bool {
        lists::is_message(node)
            || node.items().iter().any(holds_message)
            || node.values().any(holds_message)
    }
    holds_message(node) || node.as_str().is_some_and(encoded_twice)
}

/// True if `bytes` has keys that are typical of a transcript. Prose may quote a message, so it must
/// also start like JSON or a Python `repr`.
fn has_transcript_keys(bytes: &[u8], may_be_prose: bool) -> bool {
    // A request to any provider has a key from each list.
    const REQUEST_KEYS: [&[&str]; 2] =
        [&["model", "threadId"], &["tools", "functions", "system", "instructions", "runId"]];
    // Unrecognised UTF-16 or UTF-32 has zero bytes between the letters.
    let narrowed: Option<Vec<u8>> =
        bytes.contains(&0).then(|| bytes.iter().copied().filter(|&byte| byte != 0).collect());
    let bytes = narrowed.as_deref().unwrap_or(bytes);
    let is_quoted = |key: &&str| {
        memchr::memmem::find_iter(bytes, key).any(|at| {
            let around = (bytes.get(at.wrapping_sub(1)), bytes.get(at + key.len()));
            matches!(around, (Some(b'"' | b'\''), Some(b'"' | b'\'')))
        })
    };
    let start = bytes.trim_ascii_start();
    let after_bracket = start.strip_prefix(b"[").unwrap_or(start).trim_ascii_start();
    // Accept a request that is truncated before its messages, but not a settings file with a
    // comment.
    let is_cut_request = || {
        REQUEST_KEYS.iter().all(|keys| keys.iter().any(is_quoted))
            && bytecount::count(bytes, b'{') > bytecount::count(bytes, b'}')
    };
    (!may_be_prose || after_bracket.starts_with(b"{"))
        && (FORMATS.iter().flat_map(|format| format.signs).any(is_quoted) || is_cut_request())
}
