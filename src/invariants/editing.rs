//! Fixes and redaction settle, and never make a readable file unreadable.

use super::reading::read;
use crate::config::Settings;
use crate::document::{Document, ReadOptions};
use crate::edit::{self, Refusal, Safety};
use crate::lint::lint;
use crate::privacy::{self, Policy};

pub fn edits(bytes: &[u8]) {
    let Some(document) = read(bytes, false) else { return };
    let (settings, options) = (Settings::default(), ReadOptions::default());
    let is_as_readable = |changed: &Document| {
        let is_whole =
            |document: &Document| document.is_understood() && document.damaged.is_empty();
        is_whole(changed) || !is_whole(&document)
    };
    let fix = |document: &Document| {
        edit::fix(document, &lint(document, &settings), &settings, &options, Safety::Unsafe)
    };
    if let Ok(Some(fixed)) = fix(&document) {
        assert!(is_as_readable(&fixed.document));
        assert!(matches!(fix(&fixed.document), Ok(None)));
    }
    let redacted = edit::redact(&document, &Policy::default(), &options);
    assert!(!matches!(redacted, Err(Refusal::Unsettled)));
    if let Some(copy) = redacted.ok().and_then(|redacted| redacted.document) {
        assert!(is_as_readable(&copy));
        assert!(lint(&copy, &settings).iter().all(|found| !privacy::RULES.contains(&found.rule)));
    }
}
