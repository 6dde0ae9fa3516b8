//! Fixes a file, and either writes it back or makes a diff.

use std::path::Path;

use super::check::Checked;
use crate::lint::fix::{Safety, diff};
use crate::lint::report::Detail;
use crate::project::files::{STANDARD_INPUT, Stamp, name_of, rewrite};
use crate::project::{Result, Warning, cannot};
use crate::recording::{Fixed, Recording};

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
}
