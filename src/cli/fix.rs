//! `--fix`, `--unsafe-fixes` and `--diff` of `turnlint check`.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use super::commands::redact::secrets_warning;
use super::{Console, Failure};
use crate::lint::fix::{Safety, diff};
use crate::project::{self, STANDARD_INPUT, Stamp, name_of};
use crate::recording::{Fixed, Recording};
use crate::text::count;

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

    /// Fixes the file at `path`, and returns what is to be reported. `stamp` was taken before
    /// the file was read.
    pub fn fix(
        &self,
        path: &Path,
        stamp: &Stamp,
        recording: Recording,
    ) -> Result<Recording, Failure> {
        let name = name_of(path);
        let safety = if self.unsafe_fixes { Safety::Unsafe } else { Safety::Safe };
        let mut done = Done::default();
        let fixed = recording.fix(safety).unwrap_or_else(|why| {
            done.warning = Some(format!("{name} was not fixed: {why}"));
            None
        });
        done.fixed = fixed.as_ref().map_or(0, |fixed| fixed.count);
        let left = match fixed {
            Some(Fixed { recording: fixed, .. }) if self.diff => {
                done.output = diff(&name, recording.context(), fixed.context()).into();
                recording
            }
            Some(fixed) => fixed.recording,
            None => recording,
        };
        let document = &left.document;
        if !self.diff && (done.fixed > 0 || path == Path::new(STANDARD_INPUT)) {
            done.warning = done.warning.or(secrets_warning(&name, &left));
            match path == Path::new(STANDARD_INPUT) {
                true => done.output = document.to_bytes(None)?,
                false => {
                    project::rewrite(path, &document.to_bytes(document.source.compression)?, stamp)?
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
