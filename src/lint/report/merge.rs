//! Makes one report of a file that was checked in parts.

use std::hash::BuildHasher;

use foldhash::HashSet;
use foldhash::quality::FixedState;

use super::{Counts, Detail, FileReport, Located, locate};
use crate::formats;
use crate::input::Offset;
use crate::lint::{Category, FileContext, Finding, RuleId};

pub struct PartReport {
    report: FileReport,
    /// For each finding that is reported once per file, a hash of its rule and text.
    subjects: Vec<Option<u64>>,
}

impl PartReport {
    pub fn new(path: &str, file: FileContext<'_>, findings: &[Finding], detail: Detail) -> Self {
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

/// The report on the parts so far.
#[derive(Default)]
pub struct Merged {
    whole: FileReport,
    seen: HashSet<u64>,
}

impl Merged {
    pub fn add(
        &mut self,
        PartReport { report, subjects }: PartReport,
        offset: Offset,
        detail: Detail,
    ) {
        let Self { whole, seen } = self;
        whole.path = report.path;
        whole.format = formats::more_specific(whole.format, report.format);
        whole.messages_at = whole.messages_at.take().or(report.messages_at);
        whole.counts = whole.counts.add(report.counts);
        for (finding, subject) in report.findings.into_iter().zip(subjects) {
            match subject.is_none_or(|subject| seen.insert(subject)) {
                true => whole.findings.push(moved(finding, offset)),
                false => whole.counts = whole.counts.less(Counts::of([finding.level])),
            }
        }
        detail.truncate_by_severity(&mut whole.findings, |finding| finding.level);
    }

    pub fn finish(self) -> FileReport {
        self.whole
    }
}

fn moved(mut finding: Located, offset: Offset) -> Located {
    for place in finding.places() {
        place.move_to(|at| offset.place(at));
        place.pointer.iter_mut().for_each(|pointer| pointer.move_index(offset.items));
    }
    Located { conversation: finding.conversation.map(|it| it + offset.conversations), ..finding }
}
