//! Finds what the API refuses in a request, beyond what the schema says. What a model can write
//! itself, such as a reply that ends in white space, is no fault of a recording.

use crate::formats::read::fields::is_set;
use crate::formats::write::media::image_type;
use crate::input::json::{Node, Span};
use crate::model::{Problem, ProblemKind, Tool};
use crate::text::quote;

/// The keywords that may not be at the top of a tool's schema.
pub(super) const UNIONS: [&str; 3] = ["anyOf", "oneOf", "allOf"];

pub(super) fn check(messages: &[Node], tools: &[Tool], problems: &mut Vec<Problem>) {
    let mut refuse = |span: Span, what: &str, help: &str| {
        problems.push(Problem::new(
            ProblemKind::Schema,
            span,
            format!("{what}, which the API refuses"),
            help,
        ));
    };
    let is = |message: &Node, role| message.str("role") == Some(role);
    let mut start = 0;
    for run in messages.chunk_by(|a, b| a.str("role") == b.str("role")) {
        let (before, after) = (messages[..start].last(), messages.get(start + run.len()));
        start += run.len();
        // A list may start with its instructions, as a way of saving them.
        let is_placed =
            before.is_none_or(|it| is(it, "user") && after.is_none_or(|it| is(it, "assistant")));
        let system = run.iter().find(|it| is(it, "system") && it.get("content").is_some());
        if let Some(system) = system.filter(|_| !is_placed) {
            let what = "this `system` message is not between a user's turn and the assistant's";
            refuse(system.span, what, "move it to just before a reply");
        }
    }
    for message in messages {
        for block in message.list("content") {
            if let Some((span, what, help)) = block_fault(block, message.str("role")) {
                refuse(span, &what, help);
            }
        }
    }
    for schema in tools.iter().filter_map(|tool| tool.parameters.as_ref()) {
        if let Some(union) = UNIONS.iter().find_map(|key| schema.member(key)) {
            let what = format!("`input_schema` has `{}` at its top", union.key);
            refuse(union.key_span(), &what, "move the choice into a property");
        }
    }
}

fn block_fault(block: &Node, role: Option<&str>) -> Option<(Span, String, &'static str)> {
    let fault = |what: &str, help| Some((block.span, what.to_owned(), help));
    let content = block.get("content");
    let is_empty = || {
        content.is_none_or(|it| it.as_str() == Some("") || it.is_array() && it.items().is_empty())
    };
    let has_image = || block.list("content").iter().any(|it| it.str("type") == Some("image"));
    match (block.str("type")?, role?) {
        ("tool_use", "user" | "system") => fault(
            "this call is not in the assistant's message",
            "move it to a message with the role `assistant`",
        ),
        ("tool_result", "assistant" | "system") => fault(
            "this result is not in a user's message",
            "move it to the next message, with the role `user`",
        ),
        ("tool_result", _) if is_set(block, "is_error") && is_empty() => {
            fault("this result has `is_error` and no content", "say in its content what went wrong")
        }
        ("tool_result", _) if is_set(block, "is_error") && has_image() => {
            fault("this result has `is_error` and an image", "leave out one of them")
        }
        ("tool_result", _) => block.list("content").iter().find_map(mislabelled_image),
        _ => mislabelled_image(block),
    }
}

fn mislabelled_image(block: &Node) -> Option<(Span, String, &'static str)> {
    let source = block.get("source").filter(|_| block.str("type") == Some("image"))?;
    let (label, real) = (source.get("media_type")?, image_type(source.str("data")?)?);
    let what = format!(
        "this `{real}` image is labelled {}",
        quote(label.as_str().filter(|it| *it != real)?)
    );
    Some((label.span, what, "give it the media type of its bytes"))
}
