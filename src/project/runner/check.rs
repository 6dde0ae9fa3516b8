//! Checks a batch of files, for `check` and `validate`.

use std::path::{Path, PathBuf};

use super::{Batch, FileFix, FixMode, Rest};
use crate::lint::Finding;
use crate::lint::report::{Detail, FileReport, Merged, PartReport, Report};
use crate::project::files::{Found, Search, Stamp, group_subagents, name_of};
use crate::project::input::expect_conversation;
use crate::project::{Error, Opened, Parts, Project, Result, Warning};
use crate::recording::Recording;

pub struct Runner<'a> {
    pub project: &'a Project,
    /// Files and folders.
    pub paths: &'a [PathBuf],
    pub search: Search,
    /// Skips excluded files and non-transcripts even if `paths` names them.
    pub force_exclude: bool,
    /// Drops the findings of each file's other conversations.
    pub conversation: Option<usize>,
    pub detail: Detail,
    pub fix: Option<FixMode>,
}

pub struct Outcome {
    pub report: Report,
    /// Sorted by file name.
    pub fixes: Vec<FileFix>,
    pub warnings: Vec<Warning>,
    /// Why part of the job was not done.
    pub errors: Vec<Error>,
}

/// The result for one file, and for those that were read with it.
pub(super) struct Checked {
    pub reports: Vec<FileReport>,
    pub fix: Option<Box<FileFix>>,
}

impl From<FileReport> for Checked {
    fn from(report: FileReport) -> Self {
        Self { reports: vec![report], fix: None }
    }
}

impl Runner<'_> {
    pub fn run(&self) -> Outcome {
        let mut batch = Batch::find(self.project, self.paths, self.search, self.force_exclude);
        if self.search == Search::RecordingsAndLessons {
            for result in self.check_lessons(&mut batch.files) {
                batch.done.extend(result.map_err(|error| batch.rest.errors.push(error)));
            }
        }
        // A fix rewrites one file, so each is then read alone.
        if self.fix.is_none() {
            group_subagents(&mut batch.files);
        }
        let (checked, rest) = batch.run(|found| self.check_file(found));
        let Rest { skipped, not_looked_at, warnings, errors } = rest;
        let report = Report { skipped, not_looked_at, ..Report::default() };
        let mut outcome = Outcome { report, fixes: Vec::new(), warnings, errors };
        for Checked { reports, fix } in checked {
            outcome.report.files.extend(reports);
            outcome.fixes.extend(fix.map(|fix| *fix));
        }
        outcome.report.files.sort_by(|a, b| a.path.cmp(&b.path));
        outcome.fixes.sort_by(|a, b| a.name.cmp(&b.name));
        outcome
    }

    fn check_file(&self, found: &Found) -> Result<Option<Checked>> {
        let (path, name) = (&found.path, name_of(&found.path));
        let settings = self.project.settings(path)?;
        let stamp = self.stamp(path);
        // A diff and a conversation's number need the whole file at once.
        let opened = match self.fix.is_some_and(|mode| mode.diff) || self.conversation.is_some() {
            true => Opened::Whole(found.read(settings)?.into()),
            false => found.open(settings)?,
        };
        match (opened, self.fix) {
            (Opened::Whole(whole), _) if found.is_skipped(&whole) => return Ok(None),
            (Opened::Whole(whole), Some(mode)) => mode.apply(path, &stamp, *whole, self.detail),
            (Opened::Whole(whole), None) => self.report(&name, &whole, whole.findings().to_vec()),
            (Opened::Parts(parts), Some(mode)) => {
                mode.apply_in_parts(path, &stamp, *parts, self.detail)
            }
            (Opened::Parts(parts), None) => {
                check_parts(&name, *parts, self.detail).map(Checked::from)
            }
        }
        .map(Some)
    }

    /// Reports those of `findings` that are not in another conversation than the selected one.
    pub(super) fn report(
        &self,
        name: &str,
        file: &Recording,
        mut findings: Vec<Finding>,
    ) -> Result<Checked> {
        expect_conversation(name, file, self.conversation)?;
        findings.retain(|it| it.conversation.zip(self.conversation).is_none_or(|(a, b)| a == b));
        Ok(Checked { reports: file.reports(name, &findings, self.detail), fix: None })
    }

    /// Stamps a file that may be rewritten. Call it before the file is read.
    pub(super) fn stamp(&self, path: &Path) -> Stamp {
        self.fix.map(|_| Stamp::of(path)).unwrap_or_default()
    }
}

pub(super) fn check_parts(name: &str, parts: Parts, detail: Detail) -> Result<FileReport> {
    let mut merged = Merged::default();
    let report = |part: Recording| PartReport::new(name, part.context(), part.findings(), detail);
    parts.each(report, |report, offset| merged.add(report, offset, detail))?;
    Ok(merged.finish())
}
