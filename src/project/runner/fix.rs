//! Fixes a file, and either writes it back or makes a diff.

use std::path::Path;

use foldhash::HashSet;

use super::check::{Checked, check_parts};
use crate::input::json::Str;
use crate::input::{Joiner, Offset};
use crate::lint::Cache;
use crate::lint::fix::{Safety, diff};
use crate::lint::report::{Detail, Merged, PartReport};
use crate::project::files::{STANDARD_INPUT, Staged, Stamp, name_of, rewrite};
use crate::project::{Parts, Result, Warning, cannot};
use crate::recording::{EditError, Fixed, Recording};

#[derive(Clone, Copy)]
pub struct FixMode {
    pub safety: Safety,
    /// Makes a diff and leaves the file unchanged.
    pub diff: bool,
}

/// What fixing did to one file.
#[derive(Default)]
pub struct FileFix {
    pub name: String,
    /// The number of findings removed.
    pub count: usize,
    /// The diff, or the fixed text of standard input.
    pub output: Vec<u8>,
    pub warnings: Vec<Warning>,
}

impl FixMode {
    /// Fixes the recording that was read from `path`, and reports the findings still in the file.
    pub(super) fn apply(
        self,
        path: &Path,
        stamp: &Stamp,
        mut recording: Recording,
        detail: Detail,
    ) -> Result<Checked> {
        let mut fix = FileFix { name: name_of(path), ..FileFix::default() };
        let mut warning = None;
        match recording.fix(self.safety) {
            Ok(Some(fixed)) if self.diff => {
                fix.count = fixed.count;
                fix.output = diff(&fix.name, recording.context(), fixed.recording.context()).into();
            }
            Ok(Some(Fixed { recording: fixed, count })) => (recording, fix.count) = (fixed, count),
            Ok(None) => {}
            Err(cause) => warning = Some(Warning::NotFixed(fix.name.clone(), cause)),
        }
        let (document, is_piped) = (&recording.document, path == STANDARD_INPUT);
        if !self.diff && (fix.count > 0 || is_piped) {
            warning = warning.or(Warning::of_secrets(&fix.name, &recording));
            let compression = document.source.compression.filter(|_| !is_piped);
            let bytes = document.to_bytes(compression).map_err(cannot("rewrite", path))?;
            match is_piped {
                true => fix.output = bytes,
                false => fix.warnings.extend(rewrite(path, &bytes, stamp)?),
            }
        }
        let left = recording.findings().iter().filter(|it| it.has_fix(self.safety)).count();
        if left > 0 && !self.diff {
            warning.get_or_insert(Warning::FixesSkipped(fix.name.clone(), left));
        }
        fix.warnings.extend(warning);
        let report = recording.report(&fix.name, recording.findings(), detail);
        Ok(Checked { reports: vec![report], fix: Some(fix.into()) })
    }

    /// Like [`Self::apply`] for a large data set, of which it makes no diff.
    pub(super) fn apply_in_parts(
        self,
        path: &Path,
        stamp: &Stamp,
        parts: Parts,
        detail: Detail,
    ) -> Result<Checked> {
        let (name, rows, is_piped) = (name_of(path), parts.rows, path == STANDARD_INPUT);
        let make = |part: Recording| {
            let (part, count, refusal) = match part.fix(self.safety) {
                Ok(Some(Fixed { recording, count })) => (recording, count, None),
                other => (part, 0, other.err()),
            };
            let (document, findings) = (&part.document, part.findings());
            FixedPart {
                count,
                refusal: refusal.or((!document.is_lossless()).then_some(EditError::Lossy)),
                left: findings.iter().filter(|it| it.has_fix(self.safety)).count(),
                secrets: part.scan().secret_texts(),
                report: PartReport::new(&name, part.context(), findings, detail),
                length: part.length(rows),
                text: document.source.bytes(document.source.whole()).into_owned(),
            }
        };
        let joiner = Joiner::new(rows, parts.encoding(), parts.compression().filter(|_| !is_piped));
        let mut joiner = joiner.map_err(cannot("rewrite", path))?;
        // A file that cannot be rewritten is an error only if it has something to fix.
        let mut file = (!is_piped).then(|| Staged::rewriting(path));
        let mut fix = FileFix { name: name.clone(), ..FileFix::default() };
        let mut write = |bytes: std::io::Result<Vec<u8>>| {
            let bytes = bytes.map_err(cannot("rewrite", path))?;
            match &mut file {
                Some(file) => file.as_mut().map_or(Ok(()), |file| file.write(&bytes)),
                None => {
                    fix.output.extend(bytes);
                    Ok(())
                }
            }
        };
        let (mut merged, mut offset, mut secrets) =
            (Merged::default(), Offset::default(), HashSet::default());
        let (mut count, mut left, mut refusal) = (0, 0, None);
        let unfixed = (!is_piped && path.is_file()).then(|| parts.again()).transpose()?;
        parts.try_each(make, |part: FixedPart, _| {
            merged.add(part.report, offset, detail);
            (offset, count, left) =
                (offset.plus(part.length), count + part.count, left + part.left);
            refusal = refusal.take().or(part.refusal);
            secrets.extend(part.secrets);
            write(joiner.push(part.text))
        })?;
        write(joiner.finish())?;
        if let Some((cause, unfixed)) = refusal.filter(|_| count + left > 0).zip(unfixed) {
            fix.warnings.push(Warning::NotFixed(name.clone(), cause));
            return Ok(Checked {
                reports: vec![check_parts(&name, unfixed, detail)?],
                fix: Some(fix.into()),
            });
        }
        if let Some(file) = file.filter(|_| count > 0) {
            fix.warnings.extend(file?.replace(stamp)?);
        }
        let secrets =
            Warning::of_secret_count(&name, secrets.len()).filter(|_| count > 0 || is_piped);
        fix.warnings.extend(secrets.or((left > 0).then_some(Warning::FixesSkipped(name, left))));
        Ok(Checked { reports: vec![merged.finish()], fix: Some(FileFix { count, ..fix }.into()) })
    }
}

struct FixedPart {
    count: usize,
    refusal: Option<EditError>,
    /// How many findings with a fix remain.
    left: usize,
    secrets: Vec<Str>,
    report: PartReport,
    length: Offset,
    text: Vec<u8>,
}
