//! Reports calls and results in another format's spelling, which the reader would miss.

use super::lists::{List, SHAPES, Shape, shape_of};
use crate::input::json::{Node, Span};
use crate::model::{Problem, ProblemKind};

/// Reports a conversation whose first call or result is in another format.
pub fn conversation(list: &List<'_>, own: &Shape) -> Option<Problem> {
    let first = list.messages.iter().find(|message| shape_of(message).is_some())?;
    let (name, own) = (other_shape(first, own)?.name, own.name);
    Some(Problem::new(
        ProblemKind::UnknownFormat,
        list.span,
        format!("this conversation is in the format `{name}`, among others in `{own}`"),
        "keep each format in a file of its own",
    ))
}

/// Returns the spans of the messages that are in another format. Reports the first of them, unless
/// `problems` already has a problem there.
pub fn messages(list: &List<'_>, own: &Shape, problems: &mut Vec<Problem>) -> Vec<Span> {
    let found: Vec<_> = list
        .messages
        .iter()
        .filter_map(|node| Some((node.span, other_shape(node, own)?)))
        .collect();
    let is_told = |span: Span| problems.iter().any(|problem| span.contains(problem.span));
    if let Some(&(span, other)) = found.first().filter(|(span, _)| !is_told(*span)) {
        let (other, own) = (other.name, own.name);
        problems.push(Problem::new(
            ProblemKind::UnknownFormat,
            span,
            format!("this message has a call or result of `{other}`, in a `{own}` conversation"),
            "write all calls and results of a conversation in one format",
        ));
    }
    found.into_iter().map(|(span, _)| span).collect()
}

fn other_shape(message: &Node, own: &Shape) -> Option<&'static Shape> {
    if (own.tool_part_count)(message) > 0 {
        return None;
    }
    let mut others = SHAPES.iter().copied().filter(|shape| shape.name != own.name);
    others.find(|shape| (shape.tool_part_count)(message) > 0)
}
