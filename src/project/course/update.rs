//! Carries a course's lessons over to their new recordings, and writes its lock.

use std::path::{Path, PathBuf};

use super::{CourseLoader, LoadedCourse};
use crate::course::lesson::parse::decode::{decode, encode_like};
use crate::course::update::{self, Carried};
use crate::course::{Page, paths};
use crate::input::edit::apply;
use crate::lint::fix::diff;
use crate::lint::report::{Detail, Report};
use crate::project::files::{Stamp, name_of, read_bytes, real_path, rewrite};
use crate::project::{Cause, Error, Project, Result, Warning};
use crate::recording::Recording;

#[derive(Clone, Copy)]
pub struct Options<'a> {
    /// Only the lessons in or below this folder are updated.
    pub folder: &'a Path,
    /// Lessons to lock as they stand, with no others touched. An empty list means all.
    pub accept: Option<&'a [PathBuf]>,
    /// Writes nothing.
    pub is_dry_run: bool,
}

#[derive(Default)]
pub struct Outcome {
    /// The lessons that were edited.
    pub edited: Vec<Edited>,
    /// How many lessons are now locked, and how many are left to their author.
    pub locked: usize,
    pub left: usize,
    pub report: Report,
    /// The locks that changed.
    pub locks: Vec<PathBuf>,
    /// The lessons that could not be written. Their entries in the lock stay as they were.
    pub errors: Vec<Error>,
}

pub struct Edited {
    pub name: String,
    pub references: usize,
    pub traces: usize,
    /// Made only in a dry run.
    pub diff: Option<String>,
    pub warning: Option<Warning>,
}

/// Updates a course. Lessons are written before the lock: if it stops between the two, the lessons
/// look as if their author had carried them over, and are not shifted again.
pub fn update(project: &Project, options: Options<'_>) -> Result<Outcome> {
    let named = options.accept.unwrap_or_default();
    let start = named.first().and_then(|file| file.parent()).unwrap_or(options.folder);
    let root = project.course_folder(start).unwrap_or_else(|| options.folder.to_owned());
    let is_whole = named.is_empty() && real_path(&root) == real_path(options.folder);
    let mut loader = CourseLoader::open(project, &root)?;
    loader.replaces_damaged_lock = is_whole && options.accept.is_some();
    let loaded = loader.load_all()?;
    let in_course = |file: &PathBuf| {
        let path = loaded
            .folder
            .course_path(file)
            .filter(|path| loaded.course.pages.iter().any(|it| it.lesson.path == *path));
        path.ok_or_else(|| Error::NotInCourse {
            name: name_of(file),
            course: name_of(loaded.folder.root()),
        })
    };
    let named = named.iter().map(in_course).collect::<Result<Vec<_>>>()?;
    let part = loaded.folder.course_path(&options.folder.join(paths::INDEX)).unwrap_or_default();
    let part = paths::within(paths::folder(&part), "");
    let is_wanted = |page: &Page| match named.is_empty() {
        true => page.lesson.path.starts_with(&part),
        false => named.contains(&page.lesson.path),
    };
    loaded.carry_over(is_wanted, is_whole, options)
}

/// Locks new lessons as they stand, and returns the locks that changed. Only they are loaded.
pub fn lock_new(project: &Project, root: &Path, files: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let loader = CourseLoader::open(project, root)?;
    let lessons = files.iter().map(|file| loader.read_file(file)).collect::<Result<_>>()?;
    let options = Options { folder: root, accept: Some(files), is_dry_run: false };
    Ok(loader.load(lessons)?.carry_over(|_| true, false, options)?.locks)
}

impl LoadedCourse {
    fn carry_over(
        mut self,
        is_wanted: impl Fn(&Page) -> bool + Sync,
        is_whole: bool,
        options: Options<'_>,
    ) -> Result<Outcome> {
        let mut outcome = Outcome::default();
        let mut locks = std::mem::take(&mut self.locks);
        for (page, plan) in update::plan(&self.course, is_wanted, options.accept.is_some()) {
            let (path, mut entry) = (&page.lesson.path, page.lesson.locked.clone());
            let findings = match plan {
                Err(findings) => {
                    outcome.left += 1;
                    findings
                }
                Ok(carried) => match self.edit(page, &carried, options.is_dry_run) {
                    Err(error) => {
                        outcome.errors.push(error);
                        Vec::new()
                    }
                    Ok(edited) => {
                        outcome.edited.extend(edited);
                        outcome.locked += usize::from(carried.locked.is_some());
                        entry = carried.locked;
                        carried.warnings
                    }
                },
            };
            outcome.report.files.push(self.page_report(page, findings, Detail::text(false)));
            locks.set(path, entry);
        }
        if is_whole {
            locks.prune();
        }
        outcome.locks = locks.write(options.is_dry_run)?;
        Ok(outcome)
    }

    /// Applies a lesson's edits to its file, in the file's own encoding. `None` if it has none.
    fn edit(&self, page: &Page, carried: &Carried, is_dry_run: bool) -> Result<Option<Edited>> {
        if carried.edits.is_empty() {
            return Ok(None);
        }
        let path = self.folder.user_path(&page.lesson.path);
        let (stamp, bytes) = (Stamp::of(&path), read_bytes(&path)?);
        let (old, _) = decode(&bytes);
        // A lesson whose lines end in CR alone is parsed with LF in their place.
        let (source, line_end) =
            (&page.source.document.source, if old.contains('\n') { "\n" } else { "\r" });
        if source.text(source.whole()).replace('\n', line_end) != old {
            return Err(Cause::Changed.prevents("rewrite", &path));
        }
        let new = apply(&source.bytes(source.whole()), carried.edits.clone());
        let new = String::from_utf8_lossy(&new);
        let name = name_of(&path);
        let mut warning = None;
        let diff = if is_dry_run {
            let after = Recording::of_text(&new, page.source.settings.clone());
            Some(diff(&name, page.source.context(), after.context()))
        } else {
            warning = rewrite(&path, &encode_like(&new.replace('\n', line_end), &bytes), &stamp)?;
            None
        };
        Ok(Some(Edited {
            name,
            references: carried.references,
            traces: carried.traces,
            diff,
            warning,
        }))
    }
}
