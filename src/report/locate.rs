//! Turns findings' spans into lines, columns, pointers and excerpts.

use std::cmp::Reverse;

use super::{Counts, Excerpt, FileReport, Located, Place};
use crate::document::Document;
use crate::json::Span;
use crate::lint::{Finding, Level};
use crate::privacy::{Cover, Policy, mask};

/// How much of a file's findings a report will print. The rest is only counted, which is cheaper.
#[derive(Clone, Copy, Debug)]
pub struct Detail {
    pub lowest: Level,
    /// When there are more findings than this, the gravest are kept.
    pub most: usize,
    pub excerpts: bool,
}

impl Detail {
    /// For programs: every finding.
    pub const DATA: Self = Self { lowest: Level::Note, most: usize::MAX, excerpts: false };

    /// For people. `verbose` adds the notes.
    pub fn text(verbose: bool) -> Self {
        Self {
            lowest: if verbose { Level::Note } else { Level::Warning },
            most: 50,
            excerpts: true,
        }
    }
}

/// `findings` are in order of position.
pub fn locate(
    path: &str,
    document: &Document,
    policy: &Policy,
    findings: &[Finding],
    detail: Detail,
) -> FileReport {
    let mut shown: Vec<&Finding> = findings.iter().filter(|f| f.level >= detail.lowest).collect();
    if shown.len() > detail.most {
        shown.sort_by_key(|finding| Reverse(finding.level));
        shown.truncate(detail.most);
        shown.sort_by_key(|finding| finding.span.start);
    }
    let spans =
        shown.iter().flat_map(|f| [f.span].into_iter().chain(f.related.iter().map(|r| r.0)));
    let offsets: Vec<u64> = spans.flat_map(|span| [span.start, span.end]).collect();
    let positions = document.source.positions(&offsets);
    let cover = (detail.excerpts && !shown.is_empty()).then(|| Cover::of(document, policy));
    let mut next = 0;
    let mut place = |span: Span| {
        next += 2;
        Place {
            start: positions[next - 2],
            end: positions[next - 1],
            pointer: document
                .value_at(span)
                .map(|value| mask(&value.pointer_to(span)).into_owned()),
            excerpt: cover.as_ref().and_then(|cover| Excerpt::of(cover, span)),
        }
    };
    let located = |finding: &Finding| Located {
        rule: finding.rule,
        level: finding.level,
        message: finding.message.clone(),
        help: finding.help.clone(),
        place: place(finding.span),
        conversation: finding.conversation,
        call_id: finding.call_id.as_deref().map(|id| mask(id).into_owned()),
        related: finding
            .related
            .iter()
            .map(|(span, label)| (place(*span), label.clone()))
            .collect(),
    };
    FileReport {
        path: path.to_owned(),
        format: document.transcript.format,
        messages_at: document.transcript.messages_at.as_deref().map(|at| mask(at).into_owned()),
        findings: shown.into_iter().map(located).collect(),
        counts: Counts::of(findings.iter().map(|finding| finding.level)),
    }
}
