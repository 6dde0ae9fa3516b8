//! Grades the runs in files and folders.

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::Serialize;

use super::files::{Found, Search, Walk, group_subagents, name_of};
use super::{Error, Input, Project, Result, Warning};
use crate::config::Settings;
use crate::course::lesson::grade::Rubric;
use crate::text::printable_lines;

#[derive(Serialize)]
pub struct Grade {
    pub path: String,
    pub result: Outcome,
    pub reasons: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Pass,
    Fail,
    Unreadable,
}

impl Project {
    /// Grades each run among `paths`, in the order of their names.
    ///
    /// Runs are read with the settings of the `lesson`, so that a `turnlint.toml` handed in with a
    /// run cannot change its grade.
    pub fn grade(
        &self,
        lesson: &Path,
        rubric: &Rubric<'_>,
        paths: &[PathBuf],
        conversation: Option<usize>,
    ) -> Result<(Vec<Grade>, Vec<Warning>)> {
        let settings = self.settings(lesson)?;
        let mut walk = Walk::of(paths, Search::Submissions);
        walk.add_subagents();
        let Walk { mut files, errors, mut warnings, .. } = walk;
        group_subagents(&mut files);
        let tick = self.progress(files.len());
        let grade = |found: &Found| {
            let read = read_whole(found, settings.clone()).transpose();
            tick();
            Some(match read? {
                Ok(input) => {
                    let reasons = rubric.reasons(&input.recording, conversation);
                    let result = if reasons.is_empty() { Outcome::Pass } else { Outcome::Fail };
                    Grade { path: input.name, result, reasons }
                }
                Err(error) => Grade::unreadable(&found.path, &error),
            })
        };
        let grades: Vec<Option<Grade>> = files.par_iter().map(grade).collect();
        let skipped = files.iter().zip(&grades).filter(|(_, grade)| grade.is_none());
        let skipped: Vec<String> = skipped.map(|(found, _)| name_of(&found.path)).collect();
        warnings.extend((!skipped.is_empty()).then_some(Warning::NotGraded(skipped)));
        let mut grades: Vec<Grade> = grades.into_iter().flatten().collect();
        for error in errors {
            let Error::File { path, .. } = &error else { return Err(error) };
            grades.push(Grade::unreadable(path, &error));
        }
        if grades.is_empty() {
            return Err(Error::NoTranscripts {
                paths: paths.into(),
                skipped: files.len(),
                excluded: 0,
            });
        }
        grades.sort_by(|a, b| alphanumeric_sort::compare_str(&a.path, &b.path));
        Ok((grades, warnings))
    }
}

impl Grade {
    fn unreadable(path: &Path, error: &Error) -> Self {
        let reasons = vec![printable_lines(&error.to_string())];
        Self { path: name_of(path), result: Outcome::Unreadable, reasons }
    }
}

/// Reads a run, and fails if any part of it is lost. `None` for a file in a folder that neither
/// its name nor its content shows to be a run.
fn read_whole(found: &Found, settings: Settings) -> Result<Option<Input>> {
    let recording = found.read(settings)?;
    // Claude Code keeps a note of this name beside each subagent's log.
    let may_be_other = !found.has_json_name() || name_of(&found.path).ends_with(".meta.json");
    if may_be_other && !found.explicit && !recording.seems_transcript(true) {
        return Ok(None);
    }
    let input = Input::new(&found.path, recording, None)?;
    input.expect_whole().map(|()| Some(input))
}
