//! Finds calls that no reader understood, so that their file does not pass as one without any.

use crate::formats::Input;
use crate::input::json::{Member, Node, Span};
use crate::model::{Message, Part, Problem, ProblemKind, Transcript};
use crate::text::quote;

const NAMES: [&str; 6] = [
    "toolcall",
    "tooluse",
    "functioncall",
    "toolrequest",
    "toolinvocation",
    "toolexecutionrequest",
];

/// `name` in lower case, without punctuation and without an ending that says nothing of its kind.
fn stem(name: &str) -> String {
    let folded = name.to_ascii_lowercase().replace(['_', '-', '.'], "");
    ["s", "block", "part", "content"]
        .iter()
        .fold(&*folded, |rest, end| rest.trim_end_matches(end))
        .into()
}

/// The name and the span of a call that `node` is by its type, or has under a key.
fn call_in(node: &Node) -> Option<(&str, Span)> {
    let kind = node.get_any(&["type", "kind", "event"]).and_then(Node::as_str);
    let kind = kind.filter(|kind| {
        let stem = stem(kind);
        NAMES.iter().any(|name| stem.ends_with(name))
    });
    kind.map(|kind| (kind, node.span)).or_else(|| call_among(node.members()))
}

fn call_among(members: &[Member]) -> Option<(&str, Span)> {
    let holds_objects =
        |value: &Node| value.one_or_many().first().is_some_and(|it| !it.members().is_empty());
    let member =
        members.iter().find(|it| holds_objects(&it.value) && NAMES.contains(&&*stem(&it.key)))?;
    Some((&member.key, member.value.span))
}

fn call_of(message: &Message) -> Option<(&str, Span)> {
    let mut unknown = message.parts.iter().filter_map(|part| match part {
        Part::Opaque(node) => call_in(node),
        _ => None,
    });
    call_among(&message.extras).or_else(|| unknown.next())
}

/// Reports the first thing that looks like a call in a conversation that has none, or among the
/// unknown records of a file that has none. Nothing is added to an error that already covers it.
pub fn report(input: &Input<'_>, transcript: &Transcript) -> Option<Problem> {
    let conversations = transcript.conversations.iter();
    let quiet: Vec<_> =
        conversations.filter(|it| it.pool.iter().all(|it| it.calls().next().is_none())).collect();
    let has_unknown = transcript.problems.iter().any(|it| it.kind == ProblemKind::UnknownRecord);
    let records = input
        .whole_records()
        .take_while(|_| has_unknown && quiet.len() == transcript.conversations.len());
    let mut in_messages = quiet.iter().flat_map(|it| it.messages()).filter_map(call_of);
    let (name, span) = in_messages.next().or_else(|| records.filter_map(call_in).next())?;
    let is_error = |it: &&Problem| it.loses_content() || it.kind == ProblemKind::Schema;
    let message =
        format!("{} looks like a tool call, in a form that turnlint does not read", quote(name));
    let help = "save the run in a format that `turnlint schema --help` lists, or let `turnlint record` record it";
    let is_told = transcript
        .problems
        .iter()
        .filter(is_error)
        .any(|it| it.span.contains(span) || span.contains(it.span));
    (!is_told).then(|| Problem::new(ProblemKind::UnknownFormat, span, message, help))
}
