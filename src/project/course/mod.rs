//! Loads a course from its folder, starts a new one, and writes its site.

mod folder;
pub mod init;
mod locks;
mod publish;
pub mod update;

use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

pub use self::folder::{CourseFolder, config_folder};
use self::locks::Locks;
pub use self::publish::MANIFEST;
use super::files::{Search, Walk, name_of};
use super::{Cause, Error, Project, Result, Warning, cannot};
use crate::config::CourseSettings;
use crate::course::lesson::{Lesson, Syntax};
use crate::course::site::mdbook::Book;
use crate::course::{Course, Folder, Page, paths};
use crate::lint::report::{Detail, FileReport, Report};
use crate::lint::{Finding, RuleId};
use crate::recording::Recording;

pub struct CourseLoader<'a> {
    project: &'a Project,
    folder: CourseFolder,
    pub settings: Arc<CourseSettings>,
    /// True if a lock that cannot be read counts as empty, because all of it will be written anew.
    replaces_damaged_lock: bool,
}

/// A checked course, and the folder that it was read from.
pub struct LoadedCourse {
    pub course: Course,
    pub folder: CourseFolder,
    locks: Locks,
    /// The Markdown files that are not pages, by their paths in the course.
    other_markdown: Vec<String>,
}

impl<'a> CourseLoader<'a> {
    pub fn open(project: &'a Project, folder: &Path) -> Result<Self> {
        super::start_threads(0);
        let settings = project.settings(&folder.join(paths::INDEX))?.course;
        Ok(Self {
            project,
            folder: CourseFolder::open(folder)?,
            settings,
            replaces_damaged_lock: false,
        })
    }

    /// Opens the course of the lesson in `file`: the folder of the nearest `turnlint.toml`, or else
    /// the lesson's own.
    fn around(project: &'a Project, file: &Path) -> Result<Self> {
        let folder = file.parent().unwrap_or(Path::new(""));
        Self::open(project, config_folder(folder).as_deref().unwrap_or(folder))
    }

    /// Loads and checks every page in the folder.
    pub fn load_all(self) -> Result<LoadedCourse> {
        let mut files = Walk::list(self.folder.root(), Search::Lessons)?;
        files.retain(|path| !self.project.excludes(&self.folder.user_path(path)));
        let all: Vec<_> = files.par_iter().map(|path| self.read(path)).collect();
        let all = all.into_iter().collect::<Result<Vec<_>>>()?;
        let (pages, others): (Vec<_>, Vec<_>) = all.into_iter().partition(Lesson::is_page);
        if pages.iter().all(Lesson::is_index) {
            return Err(Error::NoLessons(name_of(self.folder.root())));
        }
        let policy = self.project.settings(&self.folder.user_path(paths::INDEX))?.privacy;
        let own_title = self.settings.title.as_deref().unwrap_or_default();
        if let Some(hit) = crate::privacy::scan(own_title, &policy).first() {
            return Err(Error::PrivateTitle(hit.reason.to_string()));
        }
        let index = pages.iter().find(|page| page.is_index() && !page.path.contains('/'));
        let title = (self.settings.title.clone())
            .or_else(|| index?.title.clone())
            .unwrap_or_else(|| folder::default_title(self.folder.root()));
        let mut loaded = self.load(pages)?;
        loaded.course.title = title;
        loaded.other_markdown = others.into_iter().map(|other| other.path).collect();
        Ok(loaded)
    }

    /// Checks `pages` with their recordings and links.
    pub fn load(self, pages: Vec<Lesson>) -> Result<LoadedCourse> {
        self.load_pages(pages, true)
    }

    fn load_pages(self, mut pages: Vec<Lesson>, follow_links: bool) -> Result<LoadedCourse> {
        let Self { project, folder, replaces_damaged_lock, .. } = self;
        let locks = Locks::read(project, &folder, &mut pages, replaces_damaged_lock)?;
        // The course layer cannot fail, so an invalid configuration is reported once it is done.
        let config_error = OnceLock::new();
        let settings = |path: &str| {
            let settings = project.settings(&folder.user_path(path));
            settings.map_err(|error| drop(config_error.set(error))).unwrap_or_default()
        };
        let recordings: BTreeSet<_> = pages.iter().flat_map(Lesson::recordings).collect();
        let mut course =
            Course::load(pages, &folder, &settings, &project.progress(recordings.len()));
        if follow_links {
            let excludes = |path: &str| {
                project.excludes(&folder.user_path(path))
                    || !folder.files().iter().any(|it| it == path)
            };
            // A draft that is rendered on its own may link to other drafts.
            let is_draft = matches!(&course.pages[..], [only] if excludes(&only.lesson.path));
            course.follow_links(&folder, &settings, &|path| !is_draft && excludes(path));
        }
        let loaded = LoadedCourse { course, folder, locks, other_markdown: Vec::new() };
        config_error.into_inner().map_or(Ok(loaded), Err)
    }

    /// Reads a lesson by the path that the user gave.
    pub fn read_file(&self, file: &Path) -> Result<Lesson> {
        let missing = || Cause::Io(ErrorKind::NotFound.into()).prevents("read", file);
        let path = self.folder.course_path(file).ok_or_else(missing)?;
        if file.to_str().is_none() && path.contains(char::REPLACEMENT_CHARACTER) {
            return Err(Cause::NameNotUtf8.prevents("read", file));
        }
        self.read(&path)
    }

    /// Reads a lesson by its path in the course.
    fn read(&self, path: &str) -> Result<Lesson> {
        let bytes = self.folder.read(path).map_err(cannot("read", &self.folder.user_path(path)))?;
        self.parse(path, &bytes)
    }

    fn parse(&self, path: &str, bytes: &[u8]) -> Result<Lesson> {
        let nearest = self.project.settings(&self.folder.user_path(path))?.course;
        Ok(Lesson::read(path, bytes, Syntax([self.settings.clone(), nearest])))
    }
}

/// Loads one lesson as a course of one page.
pub fn load_single_lesson(project: &Project, file: &Path) -> Result<LoadedCourse> {
    let loader = CourseLoader::around(project, file)?;
    let lesson = loader.read_file(file)?;
    loader.load(vec![lesson])
}

/// Reads a lesson without its recordings, and reports the errors in its syntax.
pub fn read_lesson(project: &Project, file: &Path) -> Result<(Lesson, Report)> {
    let lesson = CourseLoader::around(project, file)?.read_file(file)?;
    let mut findings = lesson.findings.clone();
    findings.iter_mut().for_each(|finding| finding.rule = RuleId::Lesson);
    findings.sort_by_key(|finding| finding.span);
    let source = Recording::of_text(&lesson.text, project.settings(file)?);
    let files = vec![source.report(&name_of(file), &findings, Detail::text(false))];
    Ok((lesson, Report { files, ..Report::default() }))
}

/// Loads the chapters of an mdBook that are lessons, and leaves their links to mdBook.
/// Also returns the path of the chapters' folder within the course.
pub fn load_book(project: &Project, book: &mut Book) -> Result<(LoadedCourse, String)> {
    let source = book.source_folder();
    let is_inside =
        source.components().all(|c| matches!(c, Component::Normal(_) | Component::CurDir));
    let (root, source) = match is_inside {
        true => (book.root().to_owned(), paths::join("", &name_of(source)).unwrap_or_default()),
        false => (book.root().join(source), String::new()),
    };
    let (loader, mut chapters) = (CourseLoader::open(project, &root)?, Vec::new());
    book.each_chapter(&mut |path, text| {
        chapters.push(loader.parse(&paths::within(&source, path), text.as_bytes()));
    });
    let mut lessons = chapters.into_iter().collect::<Result<Vec<_>>>()?;
    // Front matter with other keys is for some other preprocessor.
    lessons.retain(|it| it.uses_recordings() || it.body_start > 0 && it.findings.is_empty());
    Ok((loader.load_pages(lessons, false)?, source))
}

impl LoadedCourse {
    /// The findings in each page.
    pub fn page_reports(&self, detail: Detail) -> impl Iterator<Item = FileReport> {
        self.course
            .pages
            .iter()
            .map(move |page| self.page_report(page, page.findings.clone(), detail))
    }

    fn page_report(&self, page: &Page, mut findings: Vec<Finding>, detail: Detail) -> FileReport {
        findings.sort_by_key(|finding| finding.span);
        let report = page.source.report(&self.folder.name_of(&page.lesson.path), &findings, detail);
        FileReport { format: Some("lesson"), ..report }
    }

    /// Says so if the lock does not cover the lessons as they stand.
    pub fn lock_warning(&self) -> Option<Warning> {
        let mut findings = self.course.pages.iter().flat_map(|page| &page.findings);
        let warning = match findings.any(|it| it.rule == RuleId::StaleLesson) {
            true => Warning::UnsureReferences,
            false if self.locks.is_missing() => Warning::NoLock,
            false => Warning::LockBehind,
        };
        self.course.is_ahead_of_lock().then(|| warning(name_of(self.folder.root())))
    }

    /// Names the Markdown files that an author may take for lessons: those with no front matter, and
    /// those of `saved` that are excluded.
    pub fn left_out(&self, saved: &BTreeSet<PathBuf>) -> Vec<Warning> {
        let is_expected =
            |path: &String| !is_boilerplate(path) && !self.sources().any(|it| it == path);
        let saved =
            saved.iter().filter(|it| it.is_file()).filter_map(|it| self.folder.course_path(it));
        let excluded =
            saved.filter(|path| is_expected(path) && !self.other_markdown.contains(path));
        let excluded = excluded.map(|path| Warning::ExcludedLesson(self.folder.name_of(&path)));
        let plain = self.other_markdown.iter().filter(|path| is_expected(path));
        excluded
            .chain(plain.map(|path| Warning::NoFrontMatter(self.folder.name_of(path))))
            .collect()
    }

    /// The findings in the pages, and those in the recordings that are not allowed.
    pub fn report(&self) -> Report {
        let detail = Detail::text(false);
        let recordings = self.course.recordings.iter().map(|(path, shown)| {
            shown.recording.report(&self.folder.name_of(path), &shown.with_advice(), detail)
        });
        Report { files: self.page_reports(detail).chain(recordings).collect(), ..Report::default() }
    }

    /// The paths in the course of its pages, recordings and attachments.
    pub fn sources(&self) -> impl Iterator<Item = &String> {
        let pages = self.course.pages.iter().map(|page| &page.lesson.path);
        pages.chain(self.course.recordings.keys()).chain(self.course.attachments.keys())
    }
}

/// True for a README or similar file, which nobody expects to be a lesson.
fn is_boilerplate(path: &str) -> bool {
    let name = paths::name(path).to_ascii_uppercase();
    ["README", "LICENSE", "CHANGELOG", "CONTRIBUTING", "SUMMARY"]
        .iter()
        .any(|it| name.starts_with(it))
}
