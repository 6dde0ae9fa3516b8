//! Runs one job on many files, in parallel.

use std::path::PathBuf;

use foldhash::HashSet;
use rayon::prelude::*;

use crate::project::files::{Found, Search, Walk, name_of};
use crate::project::{Error, Project, Result, Warning, start_threads};

/// The files that are to be done, and what came of those that are.
pub struct Batch<'a, T> {
    project: &'a Project,
    pub(super) paths: &'a [PathBuf],
    /// Sorted by name.
    pub files: Vec<Found>,
    pub done: Vec<T>,
    pub rest: Rest,
    excluded: usize,
    may_be_empty: bool,
}

/// What a batch did not do.
#[derive(Default)]
pub struct Rest {
    /// Files in folders that showed no sign of being a transcript.
    pub skipped: Vec<String>,
    /// How many files were not opened, because of their name, `exclude` or `.gitignore`.
    pub not_looked_at: usize,
    pub warnings: Vec<Warning>,
    /// Why part of the job was not done.
    pub errors: Vec<Error>,
}

impl<'a, T: Send> Batch<'a, T> {
    /// Finds the files. `force_exclude` treats those that `paths` names as if found in a folder.
    pub fn find(
        project: &'a Project,
        paths: &'a [PathBuf],
        search: Search,
        force_exclude: bool,
    ) -> Self {
        let mut walk = Walk::of(paths, search);
        walk.add_subagents();
        let Walk { mut files, errors, warnings, passed_over } = walk;
        files.iter_mut().for_each(|found| found.explicit &= !force_exclude);
        let is_excluded = |it: &mut Found| !it.explicit && project.excludes(&it.path);
        let excluded = files.extract_if(.., is_excluded).count();
        let rest =
            Rest { not_looked_at: passed_over + excluded, warnings, errors, skipped: Vec::new() };
        Self {
            project,
            paths,
            files,
            done: Vec::new(),
            rest,
            excluded,
            may_be_empty: force_exclude,
        }
    }

    /// Runs `job` on each file. It returns `None` for one that it skips; an error stops no other.
    pub fn run(self, job: impl Fn(&Found) -> Result<Option<T>> + Sync) -> (Vec<T>, Rest) {
        let Self { files, mut done, mut rest, excluded, .. } = self;
        let tick = self.project.progress(files.len());
        let job = |found| (job(found), tick()).0;
        let results: Vec<_> = if files.len() > 1 {
            start_threads(0);
            files.par_iter().with_max_len(1).map(job).collect()
        } else {
            files.iter().map(job).collect()
        };
        for (found, result) in files.iter().zip(results) {
            match result {
                Ok(Some(made)) => done.push(made),
                Ok(None) => rest.skipped.extend(found.paths().map(name_of)),
                Err(error) => rest.errors.push(error),
            }
        }
        rest.skipped.sort();
        // An invalid configuration gives the same error for every file; it is kept once.
        let mut seen = HashSet::default();
        rest.errors.retain(|error| seen.insert(error.to_string()));
        if done.is_empty() && rest.errors.is_empty() && !self.may_be_empty {
            let (paths, skipped) = (self.paths.into(), rest.skipped.len());
            rest.errors.push(Error::NoTranscripts { paths, skipped, excluded });
        }
        (done, rest)
    }
}
