//! Lessons among the inputs of `check` and `render`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::course::{Opened, findings_text};
use super::input::{ReadArgs, spare};
use super::survey::{Survey, SurveyArgs};
use super::{Console, Failure};
use crate::config::Settings;
use crate::course::lesson::Lesson;
use crate::course::{Course, paths};
use crate::lint::RULES;
use crate::lint::report::{Detail, FileReport, Report};
use crate::project::{self, FileError, Found, name_of};
use crate::text::count;

pub fn is_lesson_name(path: &Path) -> bool {
    path.extension()
        .is_some_and(|end| end.eq_ignore_ascii_case("md") || end.eq_ignore_ascii_case("markdown"))
}

/// What `check` learns from the lessons among its files.
#[derive(Default)]
pub struct Lessons {
    reports: Vec<FileReport>,
    failures: Vec<Failure>,
    /// By each recording's real path.
    allowed: HashMap<PathBuf, BTreeSet<&'static str>>,
}

impl Lessons {
    /// Checks the lessons, takes all Markdown out of `files`, and adds the lessons' recordings.
    pub fn take_from(
        files: &mut Vec<Found>,
        args: &SurveyArgs,
        adjust: impl Fn(Settings) -> Settings + Sync,
        console: &Console,
    ) -> Self {
        let markdown: Vec<Found> =
            files.extract_if(.., |found| is_lesson_name(&found.path)).collect();
        let mut lessons = Self::default();
        let mut recordings = BTreeMap::new();
        for (root, found) in by_course(markdown, &args.paths) {
            let checked = Opened::at(&root, &args.read).and_then(|opened| {
                let opened = opened.adjusted(&adjust);
                Ok((opened.check(read(&opened, &found)?, console)?, opened))
            });
            let Ok((course, opened)) = checked.map_err(|failure| lessons.failures.push(failure))
            else {
                continue;
            };
            lessons
                .reports
                .extend(course.pages.iter().map(|p| opened.page_report(p, args.detail())));
            for (path, recording) in course.recordings {
                recordings.insert(opened.folder.real(&path), opened.folder.shown(&path));
                lessons.allowed.insert(
                    opened.folder.real(&path),
                    RULES
                        .iter()
                        .map(|rule| rule.name)
                        .filter(|rule| recording.allows(rule))
                        .collect(),
                );
            }
        }
        lessons.allowed.retain(|_, rules| !rules.is_empty());
        if !recordings.is_empty() {
            for found in files.iter_mut() {
                found.named |= recordings.remove(&project::real_path(&found.path)).is_some();
            }
            files.extend(recordings.into_values().map(|path| Found { path, named: true }));
        }
        lessons
    }

    /// Adds the lessons' findings to those of the recordings.
    pub fn join(self, survey: &mut Survey, console: &Console) {
        self.failures.into_iter().for_each(|failure| survey.fail(failure, console));
        if !self.reports.is_empty() {
            survey.report.files.extend(self.reports);
            survey.report.files.sort_by(|a, b| a.path.cmp(&b.path));
        }
    }

    /// Turns off the rules that the lessons allow this recording to break.
    pub fn allowing(&self, recording: &Path, mut settings: Settings) -> Settings {
        if !self.allowed.is_empty() {
            let rules = self.allowed.get(&project::real_path(recording)).into_iter().flatten();
            settings.rules.levels.extend(rules.map(|rule| (*rule, None)));
        }
        settings
    }
}

/// A lesson's course folder: that of the nearest `turnlint.toml`, else the one that was searched.
fn course_folder(lesson: &Path, searched: &[PathBuf]) -> PathBuf {
    let own = lesson.parent().unwrap_or(Path::new(""));
    let holder = || searched.iter().filter(|folder| own.starts_with(folder)).min().cloned();
    project::config_folder(own).or_else(holder).unwrap_or_else(|| own.to_owned())
}

fn by_course(mut markdown: Vec<Found>, searched: &[PathBuf]) -> BTreeMap<PathBuf, Vec<Found>> {
    markdown.retain(|found| found.named || project::may_be_lesson(&found.path, searched));
    let mut folders: HashMap<PathBuf, PathBuf> = HashMap::default();
    let mut courses = BTreeMap::<_, Vec<_>>::new();
    for found in markdown {
        let own = found.path.parent().unwrap_or(Path::new("")).to_owned();
        let root = folders.entry(own).or_insert_with(|| course_folder(&found.path, searched));
        courses.entry(root.clone()).or_default().push(found);
    }
    courses
}

fn read_one(opened: &Opened, file: &Path) -> Result<Lesson, Failure> {
    let missing = || FileError::io("read", file, &std::io::ErrorKind::NotFound.into());
    opened.lesson(&opened.folder.path_of(file).ok_or_else(missing)?)
}

/// Other site generators' pages have front matter too, so a file in a folder is taken for a
/// lesson only with some sign that it is one.
fn read(opened: &Opened, found: &[Found]) -> Result<Vec<Lesson>, Failure> {
    let is_course = opened.title.is_some();
    let outcomes: Vec<_> = found.par_iter().map(|found| read_one(opened, &found.path)).collect();
    let mut candidates = Vec::new();
    for (found, outcome) in found.iter().zip(outcomes) {
        match outcome {
            Ok(lesson) => candidates.push((found.named, lesson)),
            Err(failure) if found.named || is_course => return Err(failure),
            Err(_) => {}
        }
    }
    let sure = candidates.iter().filter(|(_, lesson)| lesson.uses_recordings());
    let folders: HashSet<String> =
        sure.map(|(_, lesson)| paths::folder(&lesson.path).into()).collect();
    candidates.retain(|(named, lesson)| {
        let has_company = folders.contains(paths::folder(&lesson.path))
            || !folders.is_empty() && lesson.body_start > 0 && !lesson.broken_front_matter;
        *named || lesson.is_page() && (is_course || has_company)
    });
    Ok(candidates.into_iter().map(|(_, lesson)| lesson).collect())
}

/// A lesson that `render` was given, as a course of one page. `None` if it has errors, which
/// have been reported. Flaws of its recordings are marked in the page, and only counted here.
pub fn lone(
    file: &Path,
    output: Option<&Path>,
    read: &ReadArgs,
    console: &Console,
) -> Result<Option<Course>, Failure> {
    let opened = Opened::at(&course_folder(file, &[]), read)?;
    let course = opened.check(vec![read_one(&opened, file)?], console)?;
    let mut sources = course.recordings.keys().chain(course.attachments.keys());
    sources.try_for_each(|path| spare(&opened.folder.shown(path), output))?;
    let files = course.pages.iter().map(|page| opened.page_report(page, Detail::text(false)));
    let report = Report { files: files.collect(), skipped: Vec::new() };
    console.tell_styled(&findings_text(&report));
    for file in opened.report(&course).files.iter().skip(1).filter(|file| file.counts.errors > 0) {
        let (name, errors) = (&file.path, count(file.counts.errors, "error"));
        console.warn(format!("{name} has {errors}; `turnlint check {name}` lists them"));
    }
    for (path, _) in
        course.recordings.iter().filter(|(_, shown)| shown.recording.masks_secret(None))
    {
        console.warn(format!("a secret in {} is masked", name_of(&opened.folder.shown(path))));
    }
    Ok((!report.counts().fail(false)).then_some(course))
}
