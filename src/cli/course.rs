//! What the commands that take a course share: opening it, and reporting on it.

use std::path::Path;

use rayon::prelude::*;

use super::input::ReadArgs;
use super::{Console, Failure};
use crate::config::Settings;
use crate::document::Document;
use crate::lesson::{Course, Folder, Lesson, Page, paths};
use crate::report::{self, Detail, FileReport, Report};
use crate::workspace::{CourseFolder, FileError, name_of};

/// A course's folder, and the settings that hold in it.
pub struct Opened {
    pub folder: CourseFolder,
    pub settings: Settings,
}

impl Opened {
    pub fn at(path: &Path, read: &ReadArgs) -> Result<Self, Failure> {
        super::start_threads(None);
        let settings = read.settings(&path.join(paths::INDEX))?;
        Ok(Self { folder: CourseFolder::open(path, read.options(&settings))?, settings })
    }

    pub fn lesson(&self, path: &str) -> Result<Lesson, Failure> {
        let unreadable = |cause| FileError::new("read", &self.folder.shown(path), cause);
        Ok(Lesson::read(path, &self.folder.read(path).map_err(unreadable)?))
    }

    /// Every page of the course, checked. Also gives the Markdown files that are none.
    pub fn whole(&self, console: &Console) -> Result<(Course, Vec<String>), Failure> {
        let files = self.folder.markdown_files()?;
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
        let title = (self.settings.course_title.clone())
            .or_else(|| index?.title.clone())
            .unwrap_or_else(|| paths::title_from(&self.folder.name()));
        let mut course = self.check(pages, console);
        course.title = title;
        Ok((course, others.into_iter().map(|other| other.path).collect()))
    }

    /// Checks some of the course's pages, with their recordings and links.
    pub fn check(&self, pages: Vec<Lesson>, console: &Console) -> Course {
        let progress = console.progress(pages.len());
        let mut course = Course::load(pages, &self.folder, &self.settings, &|| progress.advance());
        course.follow_links(&self.folder, &self.settings);
        course
    }

    pub fn page_report(&self, page: &Page, detail: Detail) -> FileReport {
        let mut findings = page.findings.clone();
        findings.sort_by_key(|finding| finding.span);
        let name = name_of(&self.folder.shown(&page.lesson.path));
        let document = Document::of_prose(&page.lesson.text);
        let report = report::locate(&name, &document, &self.settings.privacy, &findings, detail);
        FileReport { format: Some("lesson"), ..report }
    }

    /// The findings in the pages, and those in the recordings that are not allowed.
    pub fn report(&self, course: &Course) -> Report {
        let detail = Detail::text(false);
        let recordings = course.recordings.iter().map(|(path, recording)| {
            let findings: Vec<_> = recording.unexplained().cloned().collect();
            report::locate(
                &name_of(&self.folder.shown(path)),
                &recording.document,
                &self.settings.privacy,
                &findings,
                detail,
            )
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
