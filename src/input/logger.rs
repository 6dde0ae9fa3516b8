//! Reads a file in which a logger put a prefix, such as `INFO:agent:`, before each JSON value.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::json::{Node, Parser, Span, SyntaxError, SyntaxErrorKind};
use super::{Damage, Document, Limits};

/// How a logger's line starts: with a level or a time, or as a field of a server-sent event.
static LOGGED: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?-u)^(data|event):|(\b|\dm)(TRACE|DEBUG|INFO|WARN(ING)?|ERROR|CRITICAL)\b|^\W{0,2}(trace|debug|info|warn|error)[\]:]|\d\d:\d\d:\d\d";
    Regex::new(pattern).expect("a tested pattern")
});

/// A prefix, and the bracket that starts the JSON after it.
static PREFIXED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?-u)^[^{]*?(\[\s*\{|\{|\[)\s*("|$)"#).expect("a tested pattern")
});

/// What is left of JSON that lost its start, which is no logger's text.
static JSON: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(?-u)"[:}\]]|[}"],\s*$"#).expect("a tested pattern"));

const LONGEST_PREFIX: usize = 300;

/// Parses a damaged `document` again, as a logger's file, if `is_wanted` is true of a value that
/// follows a prefix. Either a logger wrote that prefix, or every line must have a value: prose
/// may quote a request too.
pub fn without_prefixes(
    document: Document,
    limits: Limits,
    is_wanted: impl Fn(&Node) -> bool,
) -> Document {
    let starts_with_text = |damage: &Damage| {
        let head = Span::new(damage.span.start, damage.span.start + 16);
        !super::resync::starts_record(&document.source.bytes(head))
            && damage.error.offset - damage.span.start < LONGEST_PREFIX as u64
    };
    if !document.damage.iter().any(starts_with_text) {
        return document;
    }
    match split(&document.source.bytes(document.source.whole()), limits, is_wanted) {
        Some(log) => Document {
            source: document.source,
            decompression_error: document.decompression_error,
            ..log
        },
        None => document,
    }
}

/// Takes a first line that starts with `banner` for a logger's text, and so for no damage.
pub fn skip_banner(document: &mut Document, banner: &str) {
    let is_banner = |damage: &Damage| {
        damage.span.len() < LONGEST_PREFIX
            && document.source.bytes(damage.span).starts_with(banner.as_bytes())
            && document.values.first().is_some_and(|first| first.span.start > damage.span.start)
    };
    if document.damage.first().is_some_and(is_banner) {
        document.logger_text.push(document.damage.remove(0).span);
    }
}

fn split(bytes: &[u8], limits: Limits, is_wanted: impl Fn(&Node) -> bool) -> Option<Document> {
    let (mut log, mut start, mut end, mut count) = (Document::default(), 0, 0, 0);
    let (mut has_wanted, mut has_logger, mut has_text) = (false, false, false);
    let span = |start: usize, end: usize| Span::new(start as u64, end as u64);
    let line_end = |from: usize| {
        memchr::memchr2(b'\n', b'\r', &bytes[from..]).map_or(bytes.len(), |length| from + length)
    };
    while start < bytes.len() {
        if end <= start {
            end = line_end(start);
        }
        let head = &bytes[start..end.min(start + LONGEST_PREFIX)];
        let bracket = PREFIXED.captures(head).and_then(|found| found.get(1));
        let at = bracket.map_or(end, |bracket| start + bracket.start());
        let mut parser = Parser::new(&bytes[at..], at as u64, limits);
        parser.count = count;
        if !bytes[start..at].trim_ascii().is_empty() {
            log.logger_text.push(span(start, at));
            has_text |= bracket.is_none();
        }
        match bracket.map(|_| parser.value()) {
            // A message is in the line, and cannot be read.
            None if memchr::memmem::find(&bytes[start..end], b"\"role\":").is_some() => {
                let kind = SyntaxErrorKind::Expected("a value");
                let error = SyntaxError { offset: start as u64, kind };
                log.logger_text.pop();
                log.damage.push(Damage { span: span(start, end), error, salvaged: None });
            }
            None => {}
            Some(Ok(value)) => {
                let is_wanted = is_wanted(&value);
                if is_wanted && at > start && !has_logger && !JSON.is_match(&bytes[start..at]) {
                    (has_wanted, has_logger) = (true, LOGGED.is_match(&bytes[start..at]));
                }
                // Another value may follow on the line, as in `request={…} response={…}`.
                start = value.span.end as usize;
                if is_wanted || value.is_object() {
                    count = parser.count;
                    log.values.push(value);
                    log.deviations.append(&mut parser.deviations);
                } else {
                    log.logger_text.push(value.span);
                }
                continue;
            }
            Some(Err(SyntaxError {
                kind: SyntaxErrorKind::TooDeep | SyntaxErrorKind::TooDense,
                ..
            })) => return None,
            Some(Err(mut error)) => {
                if error.offset >= end as u64 {
                    (error.offset, error.kind) = (end as u64, SyntaxErrorKind::Ended);
                }
                log.damage.push(Damage { span: span(at, end), error, salvaged: None });
            }
        }
        start = end + 1;
    }
    (has_logger || has_wanted && !has_text && log.damage.is_empty()).then_some(log)
}
