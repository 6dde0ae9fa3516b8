//! `--fix`, `--unsafe-fixes` and `--diff` of `turnlint check`.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use super::redact::secrets_warning;
use super::{Console, Failure};
use crate::document::{Document, ReadOptions};
use crate::edit::{self, Safety};
use crate::lint::{self, Finding};
use crate::settings::Settings;
use crate::text::count;
use crate::workspace::{self, STANDARD_INPUT, Stamp, name_of};

#[derive(clap::Args)]
#[command(next_help_heading = "Fixing")]
pub struct FixArgs {
    /// Make the changes that keep the meaning, then report what is left
    #[arg(long, conflicts_with = "conversation")]
    fix: bool,
    /// Print the changes as a diff and write nothing; the report goes to standard error
    #[arg(long, conflicts_with = "conversation")]
    diff: bool,
    /// Also make those that alter the record: move a result, or stand in for one
    #[arg(long)]
    unsafe_fixes: bool,
    /// By file. Files are fixed in parallel, and told of in order.
    #[arg(skip)]
    done: Mutex<BTreeMap<String, Done>>,
}

#[derive(Default)]
struct Done {
    fixed: usize,
    /// A diff, or the fixed standard input.
    output: Vec<u8>,
    warning: Option<String>,
}

/// A file as it was read.
pub struct Subject<'a> {
    pub path: &'a Path,
    /// From [`FixArgs::stamp`], before the file was read.
    pub stamp: Stamp,
    pub settings: &'a Settings,
    pub options: &'a ReadOptions,
}

impl FixArgs {
    pub fn check_usage(&self) -> Result<(), Failure> {
        match self.unsafe_fixes && !self.fix && !self.diff {
            true => Err("--unsafe-fixes needs --fix, or --diff to show the changes".into()),
            false => Ok(()),
        }
    }

    pub fn is_wanted(&self) -> bool {
        self.fix || self.diff
    }

    pub fn stamp(&self, path: &Path) -> Stamp {
        if self.fix { Stamp::of(path) } else { Stamp::default() }
    }

    /// Lints the file and fixes it. Gives what is to be reported.
    pub fn lint(
        &self,
        subject: &Subject<'_>,
        document: Document,
    ) -> Result<(Document, Vec<Finding>), Failure> {
        let Subject { path, settings, options, .. } = *subject;
        let findings = lint::lint(&document, settings);
        let name = name_of(path);
        let safety = if self.unsafe_fixes { Safety::Unsafe } else { Safety::Safe };
        let mut done = Done::default();
        let fixed =
            edit::fix(&document, &findings, settings, options, safety).unwrap_or_else(|why| {
                done.warning = Some(format!("{name} was not fixed: {why}"));
                None
            });
        done.fixed = fixed.as_ref().map_or(0, |fixed| fixed.count);
        let left = match fixed {
            Some(fixed) if self.diff => {
                done.output =
                    edit::diff(&name, &document, &fixed.document, &settings.privacy).into();
                (document, findings)
            }
            Some(fixed) => (fixed.document, fixed.findings),
            None => (document, findings),
        };
        let source = &left.0.source;
        if !self.diff && (done.fixed > 0 || path == Path::new(STANDARD_INPUT)) {
            done.warning = done.warning.or(secrets_warning(&name, &left.0, &settings.privacy));
            match path == Path::new(STANDARD_INPUT) {
                true => done.output = edit::file_bytes(source, None)?,
                false => {
                    let bytes = edit::file_bytes(source, source.compression)?;
                    workspace::rewrite(path, &bytes, &subject.stamp)?;
                }
            }
        }
        self.done.lock().unwrap_or_else(PoisonError::into_inner).insert(name, done);
        Ok(left)
    }

    /// Prints what was done, and says whether standard output is taken.
    pub fn finish(&self, console: &Console) -> Result<bool, Failure> {
        let done = self.done.lock().unwrap_or_else(PoisonError::into_inner);
        for (name, file) in done.iter() {
            console.print(&file.output)?;
            if file.fixed > 0 {
                let verb = if self.diff { "would fix" } else { "fixed" };
                console.remark(format!("{verb} {} in {name}", count(file.fixed, "finding")));
            }
            file.warning.iter().for_each(|warning| console.warn(warning));
        }
        Ok(self.diff || done.values().any(|file| !file.output.is_empty()))
    }
}
