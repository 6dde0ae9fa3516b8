//! Fixes and redaction settle, and never make a readable file unreadable.

use super::reading::read;
use crate::document::{Document, ReadOptions};
use crate::edit::{self, Refusal, Safety};
use crate::lint::lint;
use crate::privacy::{self, Policy};
use crate::settings::Settings;

fn is_whole(document: &Document) -> bool {
    document.is_understood() && document.damaged.is_empty()
}

/// A second run changes nothing.
pub fn fixes(bytes: &[u8]) {
    let Some(document) = read(bytes, false) else { return };
    let (settings, options) = (Settings::default(), ReadOptions::default());
    let fix = |document: &Document| {
        edit::fix(document, &lint(document, &settings), &settings, &options, Safety::Unsafe)
    };
    if let Ok(Some(fixed)) = fix(&document) {
        assert!(is_whole(&fixed.document) || !is_whole(&document));
        assert!(matches!(fix(&fixed.document), Ok(None)));
    }
}

/// The copy passes the privacy rules.
pub fn redaction(bytes: &[u8]) {
    let Some(document) = read(bytes, false) else { return };
    let redacted = edit::redact(&document, &Policy::default(), &ReadOptions::default());
    assert!(!matches!(redacted, Err(Refusal::Unsettled)));
    if let Some(copy) = redacted.ok().and_then(|redacted| redacted.document) {
        assert!(is_whole(&copy) || !is_whole(&document));
        let findings = lint(&copy, &Settings::default());
        assert!(findings.iter().all(|finding| !privacy::RULES.contains(&finding.rule)));
    }
}
