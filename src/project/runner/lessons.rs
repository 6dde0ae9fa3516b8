//! Checks the lessons among the runner's files, together with the recordings that they show.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::Runner;
use super::check::Checked;
use crate::course::lesson::Lesson;
use crate::course::{LessonRecording, paths};
use crate::project::Result;
use crate::project::course::{CourseLoader, LoadedCourse, config_folder};
use crate::project::files::{Found, Stamp, has_markdown_name, name_of, real_path};

impl Runner<'_> {
    /// Checks each course, and removes its recordings and all Markdown from `files`.
    ///
    /// A recording is reported from the copy that its course has read. Only one course is in
    /// memory at a time.
    pub(super) fn check_lessons(&self, files: &mut Vec<Found>) -> Vec<Result<Checked>> {
        let markdown = files.extract_if(.., |found| has_markdown_name(&found.path));
        let (mut results, mut reported) = (Vec::new(), BTreeSet::new());
        let mut by_real_path = BTreeMap::<PathBuf, Vec<Found>>::new();
        for (root, markdown) in self.group_by_course(markdown) {
            let loaded = self.load_course(&root, &markdown);
            let Ok((loaded, stamps)) = loaded.map_err(|error| results.push(Err(error))) else {
                continue;
            };
            let pages = loaded.page_reports(self.detail);
            results.extend(pages.map(|report| Ok(report.into())));
            let mut recordings = Vec::new();
            for (path, shown) in loaded.course.recordings {
                // Real paths cost system calls, so they are found only once one is needed.
                for found in files.drain(..) {
                    by_real_path.entry(real_path(&found.path)).or_default().push(found);
                }
                let real = loaded.folder.real_path(&path);
                let as_found = by_real_path.remove(&real).map(|mut same| same.remove(0).path);
                let file = as_found.unwrap_or_else(|| loaded.folder.user_path(&path));
                recordings.extend(reported.insert(real).then_some((file, &stamps[&path], shown)));
            }
            let check =
                |(file, stamp, shown): (PathBuf, _, _)| self.check_shown(&file, stamp, shown);
            results.par_extend(recordings.into_par_iter().map(check));
        }
        files.extend(by_real_path.into_values().flatten());
        results
    }

    fn group_by_course(&self, files: impl Iterator<Item = Found>) -> BTreeMap<PathBuf, Vec<Found>> {
        let (mut roots, mut courses) = (BTreeMap::new(), BTreeMap::<_, Vec<_>>::new());
        for found in files {
            let folder = found.path.parent().unwrap_or(Path::new("")).to_owned();
            let root = roots.entry(folder).or_insert_with_key(|folder| self.course_root(folder));
            courses.entry(root.clone()).or_default().push(found);
        }
        courses
    }

    /// The course folder of the lessons in `folder`.
    ///
    /// As for `build`, a searched folder is one course. A `turnlint.toml` inside it starts another
    /// only if it has a course title.
    fn course_root(&self, folder: &Path) -> PathBuf {
        let searched = self.paths.iter().filter(|path| folder.starts_with(path)).min();
        let top = searched.map_or(folder, PathBuf::as_path);
        let nested = folder
            .ancestors()
            .take_while(|folder| *folder != top)
            .find(|it| self.project.starts_course(it));
        nested.map(Path::to_owned).or_else(|| config_folder(top)).unwrap_or_else(|| top.to_owned())
    }

    /// Loads the lessons among `markdown`, and stamps their recordings before those are read.
    fn load_course(
        &self,
        root: &Path,
        markdown: &[Found],
    ) -> Result<(LoadedCourse, BTreeMap<String, Stamp>)> {
        let loader = CourseLoader::open(self.project, root)?;
        let lessons = select_lessons(&loader, markdown)?;
        let stamp = |path: String| (path.clone(), self.stamp(&root.join(path)));
        let stamps = lessons.iter().flat_map(Lesson::recordings).map(stamp).collect();
        Ok((loader.load(lessons)?, stamps))
    }

    /// Reports or fixes a lesson's recording, except for the flaws that its lessons allow.
    fn check_shown(&self, path: &Path, stamp: &Stamp, shown: LessonRecording) -> Result<Checked> {
        let findings = shown.disallowed();
        let Some(mode) = self.fix.filter(|_| !findings.is_empty()) else {
            return self.report(&name_of(path), &shown.recording, findings);
        };
        let allowed: Vec<_> = shown.allowed_rules().collect();
        let mut recording = shown.recording;
        recording.disable(&allowed);
        mode.apply(path, stamp, recording, self.detail)
    }
}

/// Reads Markdown files, and keeps the lessons.
///
/// Other site generators' pages have front matter too. So unless the course has a title, a page
/// counts only if some lesson uses a recording. A page with invalid front matter must also be in
/// or below that lesson's folder.
fn select_lessons(loader: &CourseLoader<'_>, markdown: &[Found]) -> Result<Vec<Lesson>> {
    let has_title = loader.settings.title.is_some();
    let read: Vec<_> = markdown.par_iter().map(|found| loader.read_file(&found.path)).collect();
    let certain = read.iter().flatten().filter(|lesson| lesson.uses_recordings());
    let folders: BTreeSet<PathBuf> = certain.map(|it| paths::folder(&it.path).into()).collect();
    let is_ours = |page: &Lesson| {
        has_title
            || !folders.is_empty() && !page.broken_front_matter
            || Path::new(&page.path).ancestors().any(|folder| folders.contains(folder))
    };
    let is_kept = |(found, read): &(&Found, Result<Lesson>)| {
        found.explicit || read.as_ref().map_or(has_title, |it| it.is_page() && is_ours(it))
    };
    markdown.iter().zip(read).filter(is_kept).map(|(_, lesson)| lesson).collect()
}
