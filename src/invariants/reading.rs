//! Reading, against `serde_json` and against itself.

use crate::config::Settings;
use crate::formats::read::ReadOptions;
use crate::input::json::{self, Node, Span};
use crate::input::{Document, Encoding, Limits, Position};
use crate::lint::report::{self, Detail};
use crate::model::ProblemKind;
use crate::recording::Recording;
use crate::text::is_unsafe_to_print;

/// `None` past a limit. The limits are low, so that a few bytes reach them and expand to little.
pub(super) fn read(bytes: &[u8], parse_resends: bool) -> Option<Recording> {
    let limits = Limits { nesting: 100, value: 1 << 17, file: 1 << 20, items: 1 << 14 };
    let read = ReadOptions { limits, parse_resends, ..Default::default() };
    Recording::read(bytes, None, Settings { read, ..Default::default() }).ok()
}

fn is_plain(document: &Document) -> bool {
    document.source.encoding == Encoding::Utf8 && document.source.compression.is_none()
}

/// No byte is lost, and the values are those that `serde_json` finds wherever both accept a file.
pub fn splitting(bytes: &[u8]) {
    let Some(recording) = read(bytes, false) else { return };
    let (document, findings) = (&recording.document, recording.findings());
    assert!(
        recording.transcript.is_understood()
            || report::Counts::of(findings.iter().map(|f| f.level)).fail(false)
    );
    if !is_plain(document) {
        return;
    }
    assert_eq!(document.source.bytes(document.source.whole()), bytes);
    let theirs: Result<Vec<serde_json::Value>, _> =
        serde_json::Deserializer::from_slice(bytes).into_iter().collect();
    let kinds = || recording.transcript.problems.iter().map(|problem| problem.kind);
    let is_container = |value: &serde_json::Value| value.is_object() || value.is_array();
    if let Some(theirs) = theirs.ok().filter(|all| !all.is_empty() && all.iter().all(is_container))
    {
        assert!(document.damage.is_empty());
        assert_eq!(document.values.iter().map(Node::to_serde).collect::<Vec<_>>(), theirs);
    }
    let is_flawed = |kind| matches!(kind, ProblemKind::Syntax | ProblemKind::NonstandardJson);
    // These get one finding, whatever else is wrong with them.
    let is_refused = recording.transcript.is_refused || document.is_zip();
    if !is_refused && !kinds().any(is_flawed) {
        for value in &document.values {
            // Ignoring the value, as `serde_json` refuses a number that no float can hold.
            serde_json::from_slice::<serde::de::IgnoredAny>(&document.source.bytes(value.span))
                .unwrap();
        }
    }
}

/// Every value's span holds its text, positions agree with a plain count, and the report is inert.
pub fn spans(bytes: &[u8]) {
    let Some(recording) = read(bytes, false) else { return };
    let (document, findings) = (&recording.document, recording.findings());
    document.values.iter().for_each(|value| check_span(document, value));
    let detail = Detail::text(true);
    let located = recording.report("input", findings, detail);
    let text = anstream::adapter::strip_str(&report::text::findings(&located, detail)).to_string();
    assert!(
        !text.contains("##[")
            && !text.contains("##vso[")
            && !text.contains(|c| c != '\n' && is_unsafe_to_print(c))
    );
    assert!(text.lines().all(|line| !line.trim_start().starts_with("::")));
    for finding in findings.iter().take(8) {
        assert!(
            finding.span.start <= finding.span.end && finding.span.end <= document.source.len()
        );
        let before = document.source.bytes(Span::new(0, finding.span.start));
        let Ok(before) = str::from_utf8(&before) else { continue };
        let before = before.replace("\r\n", "\n").replace('\r', "\n");
        let line = before.matches('\n').count() as u64 + 1;
        let column = before.chars().rev().take_while(|&c| c != '\n').count() as u64 + 1;
        assert_eq!(document.source.positions(&[finding.span.start]), [Position { line, column }]);
    }
}

fn check_span(document: &Document, node: &Node) {
    let node = node.in_place();
    if let Ok(text) = str::from_utf8(&document.source.bytes(node.span))
        && let Ok(again) = json::parse(text)
    {
        assert!(again == node);
    }
    for child in node.children() {
        assert!(node.span.contains(child.span) && node.pointer_to(child.span).starts_with('/'));
        check_span(document, child);
    }
}

/// Skipping resent messages changes no byte, value or finding, wherever a read happens to end.
pub fn resends(bytes: &[u8]) {
    const FIRST_READ: usize = 64 << 10;
    let [boundary, records @ ..] = bytes else { return };
    let mut file = br#"{"kind":"header","format":"course-session"}"#.to_vec();
    if boundary % 8 == 0 {
        file.resize(FIRST_READ - usize::from(*boundary) * 4, b' ');
    }
    file.push(b'\n');
    file.extend(records);
    let (Some(skipping), Some(parsing)) = (read(&file, false), read(&file, true)) else { return };
    let (one, other) = (&skipping.document, &parsing.document);
    assert_eq!(one.source.bytes(one.source.whole()), file);
    assert!(one.values == other.values && one.damaged() == other.damaged());
    let findings = |recording: &Recording| {
        let found = recording.findings().iter().cloned();
        found.map(|finding| (finding.rule, finding.span, finding.message)).collect::<Vec<_>>()
    };
    assert_eq!(findings(&skipping), findings(&parsing));
}
