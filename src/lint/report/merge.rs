//! Makes one report of a file that was checked in parts.

use std::hash::BuildHasher;

use foldhash::HashSet;
use foldhash::quality::FixedState;

use super::{Counts, Detail, FileReport, Located, locate};
use crate::formats;
use crate::lint::{Category, FileContext, Finding, RuleId};

/// The result for one part of a file, with the number of lines and conversations before it.
pub struct Part<T> {
    pub made: T,
    pub lines_before: u64,
    pub conversations_before: usize,
}

impl<T> Part<Option<T>> {
    pub fn transpose(self) -> Option<Part<T>> {
        let Self { made, lines_before, conversations_before } = self;
        Some(Part { made: made?, lines_before, conversations_before })
    }
}

pub struct PartReport {
    report: FileReport,
    /// For each finding that is reported once per file, a hash of its rule and text.
    subjects: Vec<Option<u64>>,
}

impl PartReport {
    /// Reports on one part. `is_whole` says that it is the whole file.
    pub fn new(
        path: &str,
        file: FileContext<'_>,
        is_whole: bool,
        findings: &[Finding],
        detail: Detail,
    ) -> Self {
        if is_whole {
            return Self { report: locate(path, file, findings, detail), subjects: Vec::new() };
        }
        let subject = |finding: &Finding| {
            let is_once = finding.rule.category() == Category::Privacy
                || finding.rule == RuleId::MixedDialect;
            is_once.then(|| {
                FixedState::default()
                    .hash_one((finding.rule, file.document.source.bytes(finding.span)))
            })
        };
        let shown = findings.iter().filter(|finding| finding.level >= detail.lowest);
        // Keep all findings for now: the list is truncated after repeats across parts are removed.
        let report = locate(path, file, findings, Detail { most: usize::MAX, ..detail });
        Self { report, subjects: shown.map(subject).collect() }
    }
}

pub fn merge(parts: Vec<Part<PartReport>>, detail: Detail) -> FileReport {
    let mut whole = FileReport::default();
    let mut seen = HashSet::default();
    for Part { made: PartReport { report, subjects }, lines_before, conversations_before } in parts
    {
        whole.path = report.path;
        whole.format = formats::more_specific(whole.format, report.format);
        whole.messages_at = whole.messages_at.or(report.messages_at);
        whole.counts = whole.counts.add(report.counts);
        for (index, finding) in report.findings.into_iter().enumerate() {
            match subjects.get(index).copied().flatten().is_none_or(|subject| seen.insert(subject))
            {
                true => whole.findings.push(moved(finding, lines_before, conversations_before)),
                false => whole.counts = whole.counts.less(Counts::of([finding.level])),
            }
        }
    }
    detail.truncate_by_severity(&mut whole.findings, |finding| finding.level);
    whole
}

fn moved(mut finding: Located, lines: u64, conversations: usize) -> Located {
    finding.move_lines(|line| line + lines);
    Located { conversation: finding.conversation.map(|number| number + conversations), ..finding }
}
