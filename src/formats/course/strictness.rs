//! Finds what the course's own reader and its `--check` reject, beyond the schema and layout.

use std::sync::LazyLock;

use regex::Regex;

use crate::input::Source;
use crate::input::json::{self, Node, Span, Str};
use crate::model::Transcript;

const LARGEST_FILE: u64 = 20_000_000;

pub struct Objection {
    pub span: Span,
    pub what: &'static str,
    pub help: &'static str,
    /// The offending text, which distinguishes this objection from others of its kind.
    pub text: Str,
}

/// Each forbidden pattern, with its description and the remedy.
const PATTERNS: [(&str, &str, &str); 5] = [
    (r"\bsk-[A-Za-z0-9_-]{8,}|\bAKIA[A-Z0-9]{16}\b", "this as a key-like token", REPLACE),
    (r"(?i)\bbearer\s+[a-z0-9._~+/=-]{8,}", "this as a bearer credential", REPLACE),
    (
        r"(?i)\b(authorization|x-api-key|api[_-]?key)\s*[:=]",
        "this as a credential field, whatever its value",
        "replace the label too with a `[REDACTED: reason]` marker",
    ),
    (r"[\w.+-]+@[\w-]+(\.[\w-]+)*\.[A-Za-z]{2,}", "this as an email address", REPLACE),
    (
        r#"/(Users|home)/[^/\s"']+|(?i:[a-z]:\\{1,2}users\\{1,2}[^\\\s"']+)"#,
        "this as a home directory",
        REPLACE,
    ),
];
const REPLACE: &str =
    "replace it with a `[REDACTED: reason]` marker; `turnlint redact --deny` does";

static COMPILED: LazyLock<[Regex; 5]> =
    LazyLock::new(|| PATTERNS.map(|(pattern, ..)| Regex::new(pattern).expect("a tested pattern")));

/// Lists what the course's reader would reject. Empty for a transcript of another format.
pub fn objections(source: &Source, values: &[Node], transcript: &Transcript) -> Vec<Objection> {
    if transcript.format != Some(super::FORMAT.name) {
        return Vec::new();
    }
    let mut reader = Reader { source, found: Vec::new() };
    if source.compression.is_some() {
        reader.object(Span::new(0, 1), "a compressed file", "give it the decompressed file");
    }
    if source.len() > LARGEST_FILE {
        reader.object(Span::new(0, 1), "a file over 20,000,000 bytes", "record a shorter run");
    }
    if !transcript.problems.iter().any(|problem| problem.loses_content()) {
        reader.between_records(values);
    }
    for request in transcript.conversations.iter().flat_map(|each| &each.requests) {
        let usage = request.raw_response.get("usage");
        let counts = ["prompt_tokens", "completion_tokens"].map(|key| usage?.member(key));
        for count in counts.into_iter().flatten().filter(|count| count.value.is_null()) {
            reader.object(count.value.span, "a null token count", "remove the key");
        }
    }
    values.iter().for_each(|value| reader.value(value));
    reader.found
}

struct Reader<'a> {
    source: &'a Source,
    found: Vec<Objection>,
}

impl Reader<'_> {
    fn object(&mut self, span: Span, what: &'static str, help: &'static str) {
        self.found.push(Objection { span, what, help, text: Str::default() });
    }

    fn between_records(&mut self, values: &[Node]) {
        let ends = [0].into_iter().chain(values.iter().map(|value| value.span.end));
        let starts = values.iter().map(|value| value.span.start).chain([self.source.len()]);
        let mut gaps = ends.zip(starts).map(|(end, start)| Span::new(end, start));
        if let Some(gap) = gaps.find(|&gap| !self.source.bytes(gap).trim_ascii().is_empty()) {
            self.object(gap, "anything but a line break between records", "remove it");
        }
    }

    fn value(&mut self, node: &Node) {
        if node.is_repeat() {
            return;
        }
        if let Some(text) = node.as_str() {
            self.text(text, node.span);
        }
        node.items().iter().for_each(|item| self.value(item));
        for member in node.members() {
            if matches!(member.key.rsplit('.').next(), Some("headers" | "Headers")) {
                let what = "any key named `headers`, even a tool's parameter";
                self.object(member.key_span(), what, "rename or remove it");
            }
            self.text(&member.key, member.key_span());
            self.value(&member.value);
        }
    }

    fn text(&mut self, text: &str, literal: Span) {
        let is_redacted = |path: &str| {
            path.rsplit(['/', '\\']).next().is_some_and(|name| name.starts_with("[REDACTED"))
        };
        let mut places = None;
        for (regex, (_, what, help)) in COMPILED.iter().zip(PATTERNS) {
            for found in regex.find_iter(text).filter(|found| !is_redacted(found.as_str())) {
                let places = places
                    .get_or_insert_with(|| json::Places::new(&self.source.bytes(literal), literal));
                let span = places.of(found.range());
                self.found.push(Objection { span, what, help, text: found.as_str().into() });
            }
        }
    }
}
