//! Describes JSON syntax errors, and how to fix them.

use foldhash::HashSet;

use crate::input::json::{Deviation, DeviationKind, Node, Span, SyntaxErrorKind, write};
use crate::input::{Damage, Document, Source};
use crate::model::{Problem, ProblemKind};
use crate::text::quote;

/// True if the damage is only punctuation between records, which cannot hide a message.
fn is_punctuation(source: &Source, damage: &Damage) -> bool {
    damage.span.len() < 16
        && source.bytes(damage.span).iter().all(|b| b",;]}".contains(b) || b.is_ascii_whitespace())
}

/// The ranges in which messages may have been lost.
pub(super) fn gaps(document: &Document) -> Vec<Span> {
    let mut gaps = Vec::new();
    for damage in document.damage.iter().filter(|damage| !is_punctuation(&document.source, damage))
    {
        match &damage.salvaged {
            Some(salvaged) if salvaged.node.is_array() => gaps.extend(&salvaged.gaps),
            Some(salvaged) if !salvaged.gaps.is_empty() => gaps.extend(&salvaged.gaps),
            _ => gaps.push(damage.span),
        }
    }
    let end = document.source.len();
    gaps.extend(document.decompression_error.as_ref().map(|_| Span::new(end, end)));
    gaps
}

/// Reports syntax errors and non-standard JSON. `resends` is true if the file repeats its messages.
pub(super) fn problems(document: &Document, resends: bool) -> Vec<Problem> {
    let source = &document.source;
    let syntax = |span, (message, help): (String, &str)| {
        Problem::new(ProblemKind::Syntax, span, message, help)
    };
    let mut problems = Vec::new();
    let mut told_of_punctuation = false;
    for damage in &document.damage {
        // If the damage runs to where decompression failed, report only that failure.
        let runs_to_error = document.decompression_error.is_some()
            && damage.error.kind == SyntaxErrorKind::Ended
            && document.damage.last().is_some_and(|last| last.span == damage.span);
        let again =
            is_punctuation(source, damage) && std::mem::replace(&mut told_of_punctuation, true);
        if !again && !runs_to_error {
            let at = damage.error.offset;
            problems.push(syntax(
                Span::new(at, (at + 1).min(damage.span.end)),
                describe(source, damage),
            ));
        }
    }
    let end = Span::new(source.len(), source.len());
    if let Some((cause, kind)) = document.decompression_error.as_ref().zip(source.compression) {
        let message = format!("the {} data is cut off or damaged here ({cause})", kind.name());
        problems.push(syntax(end, (message, "compress or copy the file again")));
    } else if document.values.is_empty() && document.damage.is_empty() {
        problems
            .push(syntax(Span::default(), ("the file is empty".into(), "record the run again")));
    }
    problems.extend(
        distinct_deviations(document, resends)
            .map(|deviation| describe_deviation(source, deviation)),
    );
    problems
}

fn describe(source: &Source, damage: &Damage) -> (String, &'static str) {
    const FIX: &str = "fix the JSON here";
    let at = damage.error.offset;
    let expected = match damage.error.kind {
        SyntaxErrorKind::Expected(expected) => expected,
        SyntaxErrorKind::LineEndsInString => {
            let help = "close the string, or write the line break as \\n";
            return ("the line ends inside a string".into(), help);
        }
        SyntaxErrorKind::Ended | SyntaxErrorKind::TooDeep | SyntaxErrorKind::TooDense => {
            let help = "copy or record it again, or remove what is left of it";
            return ("this JSON value is cut off before its end".into(), help);
        }
    };
    let next = source.text(Span::new(at, at + 40));
    let word = next.split(|c: char| !c.is_alphanumeric()).next().unwrap_or_default();
    let first = next.chars().next().unwrap_or(' ');
    let is_outside = at == damage.span.start;
    let (message, help) = match first {
        _ if first.is_control() || first == char::REPLACEMENT_CHARACTER => {
            ("these bytes are not text", "save the file as UTF-8 JSON, or copy it again")
        }
        '\'' => (
            "JSON strings take double quotes",
            "write it with a JSON library, such as Python's json.dump",
        ),
        '“' | '”' | '‘' | '’' => {
            ("this is a curly quote", "JSON needs straight double quotes: \"")
        }
        '/' | '#' if !is_outside || next.starts_with("//") => {
            ("JSON has no comments", "remove the comment")
        }
        ',' | ';' if is_outside => (
            "records are separated by line breaks, not punctuation",
            "remove it after every record",
        ),
        '<' if next.starts_with("<<<<<<<") => ("this is a merge conflict", "resolve it"),
        _ if matches!(
            word,
            "True" | "False" | "None" | "TRUE" | "FALSE" | "NULL" | "undefined"
        ) =>
        {
            return (format!("`{word}` is not JSON"), "write true, false or null");
        }
        _ if is_outside => {
            ("this text is not JSON", "remove it, so that the file holds only the transcript")
        }
        _ => return (format!("expected {expected}, found {}", quote(&first.to_string())), FIX),
    };
    (message.into(), help)
}

/// Lists each deviation once, however often its value is resent. Invalid bytes count as one.
fn distinct_deviations(document: &Document, resends: bool) -> impl Iterator<Item = Deviation> {
    let (mut places, mut contents) = (HashSet::default(), HashSet::default());
    document.deviations.iter().copied().filter(move |deviation| {
        if deviation.kind == DeviationKind::NotUtf8 {
            return places.insert((deviation.kind, Span::default()));
        }
        let Some(root) = document.value_at(deviation.span) else { return true };
        let (key, node): (_, &Node) = root.innermost(deviation.span);
        places.insert((deviation.kind, node.span))
            && (!resends || contents.insert((deviation.kind, key, write::compact(node))))
    })
}

fn describe_deviation(source: &Source, deviation: Deviation) -> Problem {
    let text = quote(&source.text(deviation.span));
    let (message, help) = match deviation.kind {
        DeviationKind::NotFinite => {
            (format!("{text} is not a JSON number"), "write null, or a string")
        }
        DeviationKind::LoneSurrogate => (
            format!("{text} is half of a character, which most JSON readers refuse"),
            "remove it; it comes from cutting text in the middle of an emoji",
        ),
        DeviationKind::RepeatedKey => (
            format!("the key {text} appears twice in this object, and only its last value is read"),
            "remove one of them",
        ),
        DeviationKind::TrailingComma => {
            ("JSON allows no trailing comma".into(), "remove the comma")
        }
        DeviationKind::NotUtf8 => (
            format!(
                "these bytes are not {} text",
                source.encoding.name().split(' ').next().unwrap_or("")
            ),
            "save the file as UTF-8",
        ),
        DeviationKind::BadEscape => {
            ("this backslash starts no JSON escape".into(), "write a backslash itself as \\\\")
        }
        DeviationKind::ControlCharacter => (
            format!("unescaped control character {text} in a string"),
            "write it as an escape, such as \\t or \\u001b",
        ),
    };
    let kind = if deviation.kind.is_tolerated() {
        ProblemKind::NonstandardJson
    } else {
        ProblemKind::Syntax
    };
    Problem::new(kind, deviation.span, message, help)
}
