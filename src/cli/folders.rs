//! What `convert`, `redact` and `render` share when they work on many files.

use std::path::{Path, PathBuf};

use super::console::Messages;
use super::{Console, Failure, Status};
use crate::lint::report::text::left_out;
use crate::project::Project;
use crate::project::files::{Found, STANDARD_INPUT, Search, group_subagents, name_of};
use crate::project::runner::{Batch, OutputFolder, Rest};
use crate::text::{count, printable};

#[derive(clap::Args)]
pub struct FolderArgs {
    /// The recording, or - for standard input; with --out-dir, any files and folders
    #[arg(value_name = "PATH", required = true)]
    pub paths: Vec<PathBuf>,
    /// Write each recording into this folder, at its relative path
    #[arg(long, value_name = "DIR", conflicts_with = "output")]
    pub out_dir: Option<PathBuf>,
}

impl FolderArgs {
    /// The path, if exactly one file was given.
    pub fn only_file(&self) -> Option<&Path> {
        match &self.paths[..] {
            [path] if path == Path::new(STANDARD_INPUT) || !path.is_dir() => Some(path),
            _ => None,
        }
    }

    /// Like [`Self::only_file`], but the error names the `options` that take more.
    pub fn expect_file(&self, options: &str) -> Result<&Path, Failure> {
        self.only_file().ok_or_else(|| match &self.paths[..] {
            [folder] => format!("{} is a folder; add {options}", name_of(folder)).into(),
            all => format!("{} were given; add {options}", count(all.len(), "path")).into(),
        })
    }

    /// Finds the files. Each subagent's log is one of its own.
    pub fn find<'a, T: Send>(&'a self, project: &'a Project) -> Result<Batch<'a, T>, Failure> {
        if self.paths.iter().any(|path| path == Path::new(STANDARD_INPUT)) {
            return Err("standard input has no name to write to; use -o FILE, or no option".into());
        }
        Ok(Batch::find(project, &self.paths, Search::Recordings, false))
    }

    /// Finds the recordings, each with its subagents, and gives them places in `out_dir`.
    pub fn plan<'a, T: Send>(
        &'a self,
        project: &'a Project,
        out_dir: &Path,
        has_index: bool,
    ) -> Result<(Batch<'a, T>, OutputFolder), Failure> {
        let mut batch = self.find(project)?;
        group_subagents(&mut batch.files);
        let outputs = OutputFolder::plan(out_dir, &mut batch, has_index)?;
        Ok((batch, outputs))
    }
}

/// What a command did with one file.
#[derive(Default)]
pub struct Done<T> {
    pub messages: Messages,
    /// True if it makes the command exit 1.
    pub fails: bool,
    pub made: T,
}

/// Runs a command's `job` on each file, and then prints all messages in the order of the files.
pub fn run<T: Send>(
    batch: Batch<'_, Done<T>>,
    console: &Console,
    job: impl Fn(&Found) -> Result<Option<Done<T>>, Failure> + Sync,
) -> (Vec<T>, Ending) {
    let (done, rest) = batch.run(|found| job(found).map_err(crate::project::Error::Job));
    done.iter().for_each(|it| console.print_messages(&it.messages));
    let ending = Ending::new(rest, done.iter().any(|it| it.fails), console);
    (done.into_iter().map(|it| it.made).collect(), ending)
}

/// How a batch ended.
pub struct Ending {
    pub rest: Rest,
    fails: bool,
}

impl Ending {
    /// Prints the warnings and errors of `rest`.
    pub fn new(rest: Rest, fails: bool, console: &Console) -> Self {
        rest.warnings.iter().for_each(|warning| console.warn(warning));
        rest.errors.iter().for_each(|error| console.error(error));
        Self { rest, fails }
    }

    /// Prints the closing summary, which starts with `done`, such as "Converted 3 files".
    pub fn summarise(&self, done: &str, console: &Console) -> Result<(), Failure> {
        let Rest { skipped, not_looked_at, errors, .. } = &self.rest;
        let failed = match errors.len() {
            0 => String::new(),
            number => format!("; {number} could not be done"),
        };
        let line =
            format!("{}{}{failed}.\n", printable(done), left_out(skipped.len(), *not_looked_at));
        if console.quiet { Ok(()) } else { console.print(line) }
    }

    pub fn status(&self) -> Status {
        if self.rest.errors.is_empty() { Status::of(self.fails) } else { Status::NotDone }
    }
}
