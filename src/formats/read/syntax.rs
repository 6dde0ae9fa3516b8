//! Describes JSON syntax errors, and how to fix them.

use foldhash::HashSet;

use crate::input::json::{FaultKind, Node, Oddity, OddityKind, Span, write};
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
    gaps.extend(document.unpacking_fault.as_ref().map(|_| Span::new(end, end)));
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
        let runs_to_fault = document.unpacking_fault.is_some()
            && damage.fault.kind == FaultKind::Ended
            && document.damage.last().is_some_and(|last| last.span == damage.span);
        let again =
            is_punctuation(source, damage) && std::mem::replace(&mut told_of_punctuation, true);
        if !again && !runs_to_fault {
            let at = damage.fault.offset;
            problems.push(syntax(
                Span::new(at, (at + 1).min(damage.span.end)),
                describe(source, damage),
            ));
        }
    }
    let end = Span::new(source.len(), source.len());
    if let Some((cause, kind)) = document.unpacking_fault.as_ref().zip(source.compression) {
        let message = format!("the {} data is cut off or damaged here ({cause})", kind.name());
        problems.push(syntax(end, (message, "compress or copy the file again")));
    } else if document.values.is_empty() && document.damage.is_empty() {
        problems
            .push(syntax(Span::default(), ("the file is empty".into(), "record the run again")));
    }
    problems
        .extend(distinct_oddities(document, resends).map(|oddity| describe_oddity(source, oddity)));
    problems
}

fn describe(source: &Source, damage: &Damage) -> (String, &'static str) {
    const MEND: &str = "mend the JSON here";
    let at = damage.fault.offset;
    let expected = match damage.fault.kind {
        FaultKind::Expected(expected) => expected,
        FaultKind::LineEndsInString => {
            let help = "close the string, or write the line break as \\n";
            return ("the line ends inside a string".into(), help);
        }
        FaultKind::Ended | FaultKind::TooDeep => {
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
        _ => return (format!("expected {expected}, found {}", quote(&first.to_string())), MEND),
    };
    (message.into(), help)
}

/// Lists each deviation once, however often its value is resent. Invalid bytes count as one.
fn distinct_oddities(document: &Document, resends: bool) -> impl Iterator<Item = Oddity> {
    let (mut places, mut contents) = (HashSet::default(), HashSet::default());
    document.oddities.iter().copied().filter(move |oddity| {
        if oddity.kind == OddityKind::NotUtf8 {
            return places.insert((oddity.kind, Span::default()));
        }
        let Some(root) = document.value_at(oddity.span) else { return true };
        let (key, node): (_, &Node) = root.innermost(oddity.span);
        places.insert((oddity.kind, node.span))
            && (!resends || contents.insert((oddity.kind, key, write::compact(node))))
    })
}

fn describe_oddity(source: &Source, oddity: Oddity) -> Problem {
    let text = quote(&source.text(oddity.span));
    let (message, help) = match oddity.kind {
        OddityKind::NotFinite => {
            (format!("{text} is not a JSON number"), "write null, or a string")
        }
        OddityKind::LoneSurrogate => (
            format!("{text} is half of a character, which most JSON readers refuse"),
            "remove it; it comes from cutting text in the middle of an emoji",
        ),
        OddityKind::RepeatedKey => (
            format!("the key {text} stands twice in this object, and only its last value is read"),
            "remove one of them",
        ),
        OddityKind::TrailingComma => ("JSON allows no trailing comma".into(), "remove the comma"),
        OddityKind::NotUtf8 => (
            format!(
                "these bytes are not {} text",
                source.encoding.name().split(' ').next().unwrap_or("")
            ),
            "save the file as UTF-8",
        ),
        OddityKind::BadEscape => {
            ("this backslash starts no JSON escape".into(), "write a backslash itself as \\\\")
        }
        OddityKind::ControlCharacter => (
            format!("the control character {text} stands in a string unescaped"),
            "write it as an escape, such as \\t or \\u001b",
        ),
    };
    let kind =
        if oddity.kind.is_tolerated() { ProblemKind::NonstandardJson } else { ProblemKind::Syntax };
    Problem::new(kind, oddity.span, message, help)
}
