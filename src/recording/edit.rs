//! Fixes and redacts a recording. Each edited text is read and checked again before it is kept.

use std::fmt;

use foldhash::HashSet;

use super::Recording;
use crate::input::edit::{Edit, apply};
use crate::input::json::Str;
use crate::input::{Encoding, ReadError};
use crate::lint::fix::Safety;
use crate::lint::{Cache, Finding, Level, RuleId};
use crate::privacy::redact::redactions;
use crate::privacy::{Policy, Scan};

/// Why a file is left as it is.
#[derive(Debug)]
pub enum EditError {
    Lossy,
    Structure,
    Endless,
    Unreadable(ReadError),
}

impl fmt::Display for EditError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Lossy => {
                "part of it cannot be decompressed or decoded, and writing over it would lose that; \
                 work on a copy"
            }
            Self::Structure => {
                "an entry of the deny list matches the format's own keys or words; make it narrower"
            }
            Self::Endless => {
                "each replacement causes another match; make the deny list narrower"
            }
            Self::Unreadable(error) => return write!(out, "after the change, {error}"),
        })
    }
}

pub struct Fixed {
    pub recording: Recording,
    /// How many findings went away.
    pub count: usize,
}

pub struct Redacted {
    /// `None` if the file holds nothing private.
    pub recording: Option<Recording>,
    /// Each reason and its number of replacements, resent copies included, in order of first use.
    pub counts: Vec<(Str, usize)>,
}

impl Recording {
    /// Applies the fixes up to `safety`. `None` if nothing changed.
    pub fn fix(&self, safety: Safety) -> Result<Option<Fixed>, EditError> {
        // One fix can make an earlier one possible.
        const ROUNDS: usize = 3;
        let (mut fixed, mut count) = (None, 0);
        for _ in 0..ROUNDS {
            let count_before = count;
            for &rule in RuleId::ALL {
                if let Some(next) = fixed.as_ref().unwrap_or(self).apply(rule, safety)? {
                    (fixed, count) = (Some(next.recording), count + next.count);
                }
            }
            if count == count_before {
                break;
            }
        }
        Ok(fixed.map(|recording| Fixed { recording, count }))
    }

    /// Fixes one rule's findings. `None` unless that removes some of them and causes no others.
    fn apply(&self, rule: RuleId, safety: Safety) -> Result<Option<Fixed>, EditError> {
        let (source, before) = (&self.document.source, self.findings());
        let is_fixable = |it: &&Finding| it.rule == rule && it.has_fix(safety);
        let fixable: Vec<_> = before.iter().filter(is_fixable).collect();
        let Some(fix) = fixable.first().and_then(|finding| finding.fix) else { return Ok(None) };
        let text = source.bytes(source.whole());
        let edits = fix.edits(self.context(), &text, fixable);
        if edits.is_empty() {
            return Ok(None);
        }
        if !self.document.is_lossless() {
            return Err(EditError::Lossy);
        }
        let encoding = if fix.makes_utf8 { Encoding::Utf8 } else { source.encoding };
        let recording = self.edited(&text, edits, encoding)?;
        let after = recording.findings();
        let count = number_of(rule, before).saturating_sub(number_of(rule, after));
        let is_better = count > 0
            && recording.transcript.problems.len() <= self.transcript.problems.len()
            && !adds_findings(before, after);
        Ok(is_better.then_some(Fixed { recording, count }))
    }

    /// Replaces private text with markers, until a scan of the result finds none.
    pub fn redact(&self) -> Result<Redacted, EditError> {
        // A replacement can expose a match that the first one overlapped, but not endlessly.
        const ROUNDS: usize = 8;
        let policy = &self.settings.privacy;
        let mut redacted = Redacted { recording: None, counts: Vec::new() };
        for _ in 0..ROUNDS {
            let current = redacted.recording.as_ref().unwrap_or(self);
            let (Self { document, transcript, .. }, scan) = (current, current.scan());
            if scan.headers.is_empty() && !scan.has_private_text() {
                return Ok(redacted);
            }
            // User names outside home folders are no findings, so only redaction looks for them.
            let with_names = (policy.with_user_names(scan.matches.iter().map(|it| &it.hit)))
                .map(|policy| Scan::of(document, transcript, &policy));
            let text = document.source.bytes(document.source.whole());
            let (file, scan) =
                ((document, transcript.header.as_ref()), with_names.as_ref().unwrap_or(scan));
            let edits = redactions(file, &text, scan, &mut redacted.counts);
            let next = current.edited(&text, edits, document.source.encoding)?;
            if !policy.deny.is_empty() && !current.has_same_structure(&next) {
                return Err(EditError::Structure);
            }
            redacted.recording = Some(next);
        }
        Err(EditError::Endless)
    }

    /// The policy that also finds this file's secrets and user names where nothing marks them.
    pub fn informed_policy(&self) -> Policy {
        self.settings.privacy.informed_by(self.scan().matches.iter().map(|it| &it.hit))
    }

    /// True if a replacement of the author's own, in this redacted copy, looks private itself.
    pub fn has_private_replacement(&self) -> bool {
        self.settings.privacy.without_replacements().is_some_and(|policy| {
            Scan::of(&self.document, &self.transcript, &policy).has_private_text()
        })
    }

    /// Reads what this file would be after `edits` to its `text`, saved in `encoding`.
    fn edited(&self, text: &[u8], edits: Vec<Edit>, encoding: Encoding) -> Result<Self, EditError> {
        let text = apply(text, edits);
        let bytes = if encoding == Encoding::Utf8 { text } else { encoding.encode(&text) };
        let read = Self::read(&bytes[..], Some(bytes.len() as u64), self.settings.clone());
        let mut recording = read.map_err(EditError::Unreadable)?;
        recording.document.source.compression = self.document.source.compression;
        Ok(recording)
    }

    /// Compares formats, roles and part counts. A user's pattern can match the format's own keys.
    fn has_same_structure(&self, other: &Self) -> bool {
        let outline = |Self { transcript, .. }: &Self| {
            let messages = transcript.conversations.iter().flat_map(|each| each.messages());
            let shapes = messages.map(|message| (message.role.clone(), message.parts.len()));
            (transcript.format, shapes.collect::<Vec<_>>())
        };
        outline(self) == outline(other)
    }
}

fn number_of(rule: RuleId, findings: &[Finding]) -> usize {
    findings.iter().filter(|finding| finding.rule == rule).count()
}

/// True if some rule has more warnings or errors than before. The order of results is ignored: a
/// later fix sorts them.
fn adds_findings(before: &[Finding], after: &[Finding]) -> bool {
    let serious = after
        .iter()
        .filter(|finding| finding.level > Level::Note && finding.rule != RuleId::OutOfOrderResult);
    let rules: HashSet<_> = serious.map(|finding| finding.rule).collect();
    rules.into_iter().any(|rule| number_of(rule, after) > number_of(rule, before))
}
