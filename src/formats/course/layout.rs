//! Checks that a recording is what line-based readers need: plain UTF-8, one record per line.

use crate::formats::Input;
use crate::input::Encoding;
use crate::input::json::Span;
use crate::model::{Problem, ProblemKind};

/// Returns the first layout problem, if any.
pub(super) fn check(input: &Input<'_>) -> Option<Problem> {
    let (span, what) = departure(input)?;
    Some(Problem::new(
        ProblemKind::Layout,
        span,
        format!("{what}, which line-based readers refuse"),
        "run `turnlint check --fix` to write one record per line, in plain UTF-8",
    ))
}

fn departure(input: &Input<'_>) -> Option<(Span, String)> {
    let source = input.source;
    if source.encoding != Encoding::Utf8 {
        return Some((Span::new(0, 1), format!("this recording is {}", source.encoding.name())));
    }
    let mut previous = None;
    for node in input.records.iter().filter(|record| record.whole).map(|record| record.node) {
        let before = Span::new(previous.unwrap_or(0), node.span.start);
        let what = if node.is_array() {
            "the records are wrapped in an array"
        } else if source.has_line_break(node.span) {
            "this record spans several lines"
        } else if previous.is_some() && !source.has_line_break(before) {
            "this record shares its line with the one before"
        } else {
            previous = Some(node.span.end);
            continue;
        };
        return Some((node.span, what.into()));
    }
    None
}
