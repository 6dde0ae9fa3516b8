//! Turns findings' spans into lines, columns, pointers and excerpts.

use std::cmp::Reverse;

use super::baseline::fingerprint;
use super::{Counts, Excerpt, FileReport, Located, Place};
use crate::input::json::Span;
use crate::lint::{FileContext, Finding, Level};
use crate::privacy::MaskedSource;

/// How much of a file's findings a report will print. The rest is only counted, which is cheaper.
#[derive(Clone, Copy, Debug)]
pub struct Detail {
    pub lowest: Level,
    /// When there are more findings than this, the most severe are kept.
    pub most: usize,
    /// How many of them get excerpts.
    pub excerpts: usize,
    pub fingerprints: bool,
}

impl Detail {
    /// Every finding, without excerpts, as for JSON.
    pub const DATA: Self =
        Self { lowest: Level::Note, most: usize::MAX, excerpts: 0, fingerprints: false };

    /// The detail of the text report. `verbose` adds the notes.
    pub fn text(verbose: bool) -> Self {
        const MOST: usize = 50;
        let lowest = if verbose { Level::Note } else { Level::Warning };
        Self { lowest, most: MOST, excerpts: MOST, fingerprints: false }
    }

    /// The detail from which this one can be had once a baseline has removed some findings.
    pub fn before_baseline(self) -> Self {
        let excerpts = if self.excerpts > 0 { usize::MAX } else { 0 };
        Self { excerpts, fingerprints: true, ..Self::DATA }
    }

    /// Keeps only the `most` most severe findings, in their original order.
    pub(super) fn truncate_by_severity<T>(
        self,
        findings: &mut Vec<T>,
        level: impl Fn(&T) -> Level,
    ) {
        if findings.len() > self.most {
            let mut numbered: Vec<_> = findings.drain(..).enumerate().collect();
            numbered.sort_by_key(|(_, finding)| Reverse(level(finding)));
            numbered.truncate(self.most);
            numbered.sort_by_key(|(index, _)| *index);
            findings.extend(numbered.into_iter().map(|(_, finding)| finding));
        }
    }
}

/// Builds the report of one file. `findings` are in order of position.
pub fn locate(
    path: &str,
    file: FileContext<'_>,
    findings: &[Finding],
    detail: Detail,
) -> FileReport {
    let FileContext { document, transcript, cache, .. } = file;
    let masker = || &cache.scan().masker;
    let mut shown: Vec<&Finding> = findings.iter().filter(|f| f.level >= detail.lowest).collect();
    detail.truncate_by_severity(&mut shown, |finding| finding.level);
    let spans =
        shown.iter().flat_map(|f| [f.span].into_iter().chain(f.related.iter().map(|r| r.0)));
    let offsets: Vec<u64> = spans.flat_map(|span| [span.start, span.end]).collect();
    let positions = document.source.positions(&offsets);
    let source = (detail.excerpts > 0 && !shown.is_empty())
        .then(|| MaskedSource::of(document, cache.scan()));
    let mut next = 0;
    let mut place = |span: Span, index: usize| {
        let source = source.as_ref().filter(|_| index < detail.excerpts);
        next += 2;
        Place {
            start: positions[next - 2],
            end: positions[next - 1],
            pointer: document.value_at(span).map(|value| masker().pointer(&value.pointer_to(span))),
            excerpt: source.and_then(|source| Excerpt::of(source, span)),
        }
    };
    let located = |(index, finding): (usize, &Finding)| Located {
        rule: finding.rule,
        fix: finding.fix.map(|fix| fix.safety),
        level: finding.level,
        fingerprint: detail.fingerprints.then(|| fingerprint(file, finding)).flatten(),
        message: masker().message(&finding.message),
        help: masker().message(&finding.help),
        place: place(finding.span, index),
        conversation: finding.conversation,
        call_id: finding.call_id.as_deref().map(|id| masker().text(id)),
        related: finding
            .related
            .iter()
            .map(|(span, label)| (place(*span, index), masker().message(label)))
            .collect(),
    };
    FileReport {
        path: path.to_owned(),
        format: transcript.format,
        messages_at: (transcript.messages_at.as_deref())
            .filter(|_| detail.lowest == Level::Note)
            .map(|at| masker().pointer(at)),
        findings: shown.into_iter().enumerate().map(located).collect(),
        counts: Counts::of(findings.iter().map(|finding| finding.level)),
    }
}
