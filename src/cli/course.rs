//! What the commands that take a course share: opening it, and reporting on it.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::OnceLock;

use rayon::prelude::*;

use super::input::ReadArgs;
use super::{Console, Failure};
use crate::config::Settings;
use crate::course::lesson::Lesson;
use crate::course::{Course, Folder, Page, SettingsFor, paths};
use crate::lint::report::{self, Detail, FileReport, Report};
use crate::project::{CourseFolder, FileError, name_of};

/// A course's folder, and the way to its files' settings.
pub struct Opened<'a> {
    pub folder: CourseFolder,
    /// That of its `turnlint.toml`.
    pub title: Option<String>,
    read: &'a ReadArgs,
    /// Applies the command's own flags.
    adjust: &'a (dyn Fn(Settings) -> Settings + Sync),
}

impl<'a> Opened<'a> {
    pub fn at(path: &Path, read: &'a ReadArgs) -> Result<Self, Failure> {
        super::start_threads(None);
        let settings = read.settings(&path.join(paths::INDEX))?;
        let folder = CourseFolder::open(path)?;
        Ok(Self { folder, title: settings.course_title, read, adjust: &|settings| settings })
    }

    pub fn adjusted(self, adjust: &'a (dyn Fn(Settings) -> Settings + Sync)) -> Self {
        Self { adjust, ..self }
    }

    fn is_excluded(&self, path: &str) -> bool {
        let file = self.folder.shown(path);
        matches!(self.read.config_for(&file), Ok(Some(config)) if config.excludes(&file))
    }

    /// Fails if `work` asks for the settings of a file whose configuration cannot be read.
    pub fn with_settings<T>(&self, work: impl FnOnce(SettingsFor<'_>) -> T) -> Result<T, Failure> {
        let failure = OnceLock::new();
        let done = work(&|path| {
            let settings = self.read.settings(&self.folder.shown(path));
            (self.adjust)(settings.map_err(|cause| failure.set(cause)).unwrap_or_default())
        });
        failure.into_inner().map_or(Ok(done), Err)
    }

    pub fn lesson(&self, path: &str) -> Result<Lesson, Failure> {
        let unreadable = |cause| FileError::new("read", &self.folder.shown(path), cause);
        Ok(Lesson::read(path, &self.folder.read(path).map_err(unreadable)?))
    }

    /// Every page of the course, checked. Also gives the Markdown files that are none.
    pub fn whole(&self, console: &Console) -> Result<(Course, Vec<String>), Failure> {
        let mut files = self.folder.markdown_files()?;
        files.retain(|path| !self.is_excluded(path));
        let all: Vec<_> = files.par_iter().map(|path| self.lesson(path)).collect();
        let all = all.into_iter().collect::<Result<Vec<_>, _>>()?;
        let (pages, others): (Vec<_>, Vec<_>) = all.into_iter().partition(Lesson::is_page);
        if pages.iter().all(Lesson::is_index) {
            let folder = name_of(self.folder.named());
            return Err(format!(
                "found no lesson in {folder}: a lesson is a Markdown file with front matter; \
                 `turnlint init {folder}` writes one"
            )
            .into());
        }
        let index = pages.iter().find(|page| page.is_index() && !page.path.contains('/'));
        let title = (self.title.clone())
            .or_else(|| index?.title.clone())
            .unwrap_or_else(|| paths::title_from(&self.folder.name()));
        let policy = self.read.settings(&self.folder.shown(paths::INDEX))?.privacy;
        let own = self.title.as_deref().unwrap_or_default();
        if let Some(hit) = crate::privacy::scan(own, &policy).first() {
            let what = &hit.reason;
            return Err(format!(
                "the course's title holds private text ({what}); change it in turnlint.toml"
            )
            .into());
        }
        let mut course = self.check(pages, console)?;
        course.title = title;
        Ok((course, others.into_iter().map(|other| other.path).collect()))
    }

    /// Checks some of the course's pages, with their recordings and links.
    pub fn check(&self, pages: Vec<Lesson>, console: &Console) -> Result<Course, Failure> {
        let recordings: BTreeSet<_> = pages.iter().flat_map(Lesson::recordings).collect();
        let progress = console.progress(recordings.len());
        self.with_settings(|settings| {
            let mut course = Course::load(pages, &self.folder, settings, &|| progress.advance());
            course.follow_links(&self.folder, settings);
            course
        })
    }

    pub fn page_report(&self, page: &Page, detail: Detail) -> FileReport {
        let mut findings = page.findings.clone();
        findings.sort_by_key(|finding| finding.span);
        let name = name_of(&self.folder.shown(&page.lesson.path));
        let report = page.source.report(&name, &findings, detail);
        FileReport { format: Some("lesson"), ..report }
    }

    /// The findings in the pages, and those in the recordings that are not allowed.
    pub fn report(&self, course: &Course) -> Report {
        let detail = Detail::text(false);
        let recordings = course.recordings.iter().map(|(path, shown)| {
            shown.recording.report(&name_of(&self.folder.shown(path)), &shown.unexplained(), detail)
        });
        let pages = course.pages.iter().map(|page| self.page_report(page, detail));
        Report { files: pages.chain(recordings).collect(), skipped: Vec::new() }
    }
}

/// The findings as `check` prints them, with its last line. Empty if there is nothing to say.
pub fn findings_text(report: &Report) -> String {
    let detail = Detail::text(false);
    let text: String =
        report.files.iter().map(|file| report::text::findings(file, detail)).collect();
    // Only `check` can show notes.
    let summary = || report::text::summary(report, "Checked", Detail::text(true));
    if text.is_empty() { text } else { text + &summary() }
}
