//! Fixes and redaction settle, and never make a readable file unreadable.

use super::reading::read;
use crate::lint::Category;
use crate::lint::fix::Safety;
use crate::recording::{EditError, Recording};

fn is_whole(recording: &Recording) -> bool {
    recording.transcript.is_understood() && recording.document.damage.is_empty()
}

/// A second run changes nothing.
pub fn fixes(bytes: &[u8]) {
    let Some(recording) = read(bytes, false) else { return };
    if let Ok(Some(fixed)) = recording.fix(Safety::Unsafe) {
        assert!(is_whole(&fixed.recording) || !is_whole(&recording));
        assert!(matches!(fixed.recording.fix(Safety::Unsafe), Ok(None)));
    }
}

/// The copy passes the privacy rules.
pub fn redaction(bytes: &[u8]) {
    let Some(recording) = read(bytes, false) else { return };
    let redacted = recording.redact();
    assert!(!matches!(redacted, Err(EditError::Endless)));
    if let Some(copy) = redacted.ok().and_then(|redacted| redacted.recording) {
        assert!(is_whole(&copy) || !is_whole(&recording));
        assert!(copy.findings().iter().all(|finding| finding.rule.category() != Category::Privacy));
    }
}
