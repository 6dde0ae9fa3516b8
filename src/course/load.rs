//! Checks lessons against the recordings and files that they refer to. Each recording is read once.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use foldhash::HashMap;
use rayon::iter::Either;
use rayon::prelude::*;

use super::lesson::check::excerpts::{self, Excerpt, RunSummary};
use super::lesson::check::targets::{self, LinkTarget};
use super::lesson::check::{allow, private};
use super::lesson::parse::fields::Spanned;
use super::lesson::{Lesson, Syntax};
use super::recording::LessonRecording;
use super::update::{Sources, stale_findings};
use super::{Folder, Unavailable, paths};
use crate::config::{CourseSettings, Settings};
use crate::input::json::{Span, Str};
use crate::lint::{Finding, Level, RuleId};
use crate::recording::Recording;
use crate::text::quote;

pub struct Course {
    pub title: String,
    pub settings: Arc<CourseSettings>,
    /// Lessons and indexes, in order.
    pub pages: Vec<Page>,
    pub recordings: BTreeMap<String, LessonRecording>,
    /// The other files that pages link to.
    pub attachments: BTreeMap<String, Vec<u8>>,
    /// The position in `pages` of each folder's `index.md`.
    indexes: HashMap<String, usize>,
}

#[derive(Default)]
pub struct Page {
    pub lesson: Lesson,
    /// The N of "Lesson N of M". An index has none.
    pub number: Option<usize>,
    /// The lesson's text with its settings, for scanning and for reports.
    pub source: Recording,
    pub findings: Vec<Finding>,
    /// One for each valid block, or for the recording of a lesson with no block.
    pub excerpts: Vec<Excerpt>,
    pub run_summary: Option<RunSummary>,
    /// What each link leads to, by the URL that the author wrote.
    pub targets: HashMap<String, LinkTarget>,
}

/// Gives the settings of the file at a path in the course.
pub type SettingsFor<'a> = &'a (dyn Fn(&str) -> Settings + Sync);

/// Tells whether a build takes no lesson from the file at a path in the course.
pub type Excludes<'a> = &'a (dyn Fn(&str) -> bool + Sync);

impl Course {
    /// Checks `lessons` against their recordings. `progress` is called once for each recording.
    pub fn load(
        mut lessons: Vec<Lesson>,
        folder: &dyn Folder,
        settings: SettingsFor<'_>,
        progress: &(dyn Fn() + Sync),
    ) -> Self {
        lessons.sort_by(|a, b| paths::natural_order(&a.path, &b.path));
        let course = settings(paths::INDEX).course;
        let wanted: BTreeSet<String> = lessons.iter().flat_map(Lesson::recordings).collect();
        let read = |path: String| {
            // The findings are computed here, so that it happens in parallel.
            let read = folder.recording(&path, settings(&path)).inspect(|it| _ = it.findings());
            progress();
            match read {
                Ok(recording) => {
                    Either::Left((path, LessonRecording::new(recording, course.strings.clone())))
                }
                Err(cause) => Either::Right((path, cause)),
            }
        };
        let (mut recordings, unavailable) = wanted.into_par_iter().partition_map(read);
        allow::apply(&lessons, &mut recordings);
        let check = |lesson| Page::checked(lesson, &recordings, &unavailable, folder, settings);
        let mut pages: Vec<Page> = lessons.into_par_iter().map(check).collect();
        report_collisions(&mut pages);
        number_lessons(&mut pages, course.lessons);
        let indexes = pages.iter().enumerate().filter(|(_, page)| page.lesson.is_index());
        let indexes =
            indexes.map(|(at, page)| (paths::folder(&page.lesson.path).into(), at)).collect();
        let title = course.title.clone().unwrap_or_default();
        let mut loaded = Self {
            title,
            settings: course,
            pages,
            recordings,
            attachments: BTreeMap::new(),
            indexes,
        };
        loaded.report_stale_references();
        loaded
    }

    pub fn sources(&self) -> Sources<'_> {
        Sources::new(self.pages.iter().map(|page| &page.lesson), &self.recordings)
    }

    /// True if `turnlint update` would change the entry of some lesson in the lock.
    pub fn is_ahead_of_lock(&self) -> bool {
        let sources = self.sources();
        self.pages.par_iter().any(|Page { lesson, .. }| match &lesson.locked {
            None => lesson.uses_recordings(),
            locked => sources.lock(lesson) != *locked,
        })
    }

    /// Adds the findings of `stale-lesson`. Each replaces any other error at its place, since it
    /// also says where the step went.
    fn report_stale_references(&mut self) {
        let sources = self.sources();
        let stale: Vec<_> =
            self.pages.par_iter().map(|page| stale_findings(&page.lesson, &sources)).collect();
        for (page, stale) in self.pages.iter_mut().zip(stale) {
            let others = std::mem::take(&mut page.findings);
            page.report(RuleId::StaleLesson, stale);
            others.into_iter().for_each(|other| page.add_unless_stale(other));
        }
    }

    /// Checks the pages' links, and reads the linked files into `attachments`.
    pub fn follow_links(
        &mut self,
        folder: &dyn Folder,
        settings: SettingsFor<'_>,
        excludes: Excludes<'_>,
    ) {
        let (followed, attachments) = targets::follow(self, folder, settings, excludes);
        self.attachments = attachments;
        for (page, followed) in self.pages.iter_mut().zip(followed) {
            page.targets = followed.targets;
            for (rule, finding) in followed.findings {
                page.report(rule, [finding]);
            }
        }
    }

    pub fn lessons(&self) -> impl Iterator<Item = &Page> {
        self.pages.iter().filter(|page| !page.lesson.is_index())
    }

    pub fn index_of(&self, folder: &str) -> Option<&Page> {
        self.indexes.get(folder).map(|&at| &self.pages[at])
    }
}

impl Page {
    /// The index of a course that has no `index.md`.
    pub fn bare_index() -> Self {
        Self { lesson: Lesson::parse(paths::INDEX, "", Syntax::default()), ..Self::default() }
    }

    fn checked(
        mut lesson: Lesson,
        recordings: &BTreeMap<String, LessonRecording>,
        unavailable: &BTreeMap<String, Unavailable>,
        folder: &dyn Folder,
        settings: SettingsFor<'_>,
    ) -> Self {
        let source = Recording::of_text(&lesson.text, settings(&lesson.path));
        let mut findings = lesson.findings.clone();
        let private = private::find(&lesson, &source);
        // A secret that does not stop the build must still not be published.
        let stops_build = RuleId::Secret.level_in(&source.settings.rules) == Some(Level::Error);
        if !stops_build && private.iter().any(|hit| hit.kind.is_masked()) {
            lesson = private::masked(&lesson, &private);
        }
        let check_recording = |name: &Spanned<Str>| {
            let explain =
                |cause: &Unavailable| cause.finding(name.span, &lesson.path, &name.value, folder);
            let Some(path) = paths::join(&lesson.path, &name.value) else {
                return Some(explain(&Unavailable::Outside));
            };
            let Some(recording) = recordings.get(&path) else {
                return unavailable.get(&path).map(explain);
            };
            let message = format!("{} holds no conversation that can be read", quote(&name.value));
            let unread = Finding::new(name.span, message, "see the findings in that file");
            (!recording.recording.transcript.is_understood()).then_some(unread)
        };
        findings.extend(lesson.recording_names().filter_map(check_recording));
        findings.extend(allow::unknown_rules(&lesson));
        let mut checked = excerpts::check(&lesson, recordings);
        checked.mismatches.extend(allow::unused(&lesson, recordings));
        let (excerpts, run_summary) = (checked.excerpts, checked.run_summary);
        let mut page = Self { lesson, source, excerpts, run_summary, ..Self::default() };
        page.report(RuleId::Lesson, findings.into_iter().chain(checked.findings));
        page.report(RuleId::Expectation, checked.mismatches);
        for hit in private.into_iter().filter(|hit| !hit.continues) {
            let span = Span::new(hit.range.start as u64, hit.range.end as u64);
            let message = format!("this lesson would publish private text: {}", hit.reason);
            let help = "remove it; if it is meant to be public, list it under `[privacy] allow`";
            page.report(RuleId::reporting(hit.kind), [Finding::new(span, message, help)]);
        }
        page
    }

    /// Adds findings under `rule`, if it is enabled.
    fn report(&mut self, rule: RuleId, findings: impl IntoIterator<Item = Finding>) {
        let (settings, mut found) = (&self.source.settings.rules, Vec::new());
        if rule.level_in(settings).is_some() {
            rule.run(settings, &mut found, |all| all.extend(findings));
        }
        found.into_iter().for_each(|finding| self.add_unless_stale(finding));
    }

    fn add_unless_stale(&mut self, finding: Finding) {
        let replaces = |it: &Finding| {
            it.rule == RuleId::StaleLesson && it.level == Level::Error && it.span == finding.span
        };
        let is_replaceable = matches!(finding.rule, RuleId::Lesson | RuleId::Expectation);
        if !is_replaceable || !self.findings.iter().any(replaces) {
            self.findings.push(finding);
        }
    }
}

/// Numbers the lessons in order. Each counts on from the one before, unless it has a `number`.
fn number_lessons(pages: &mut [Page], total: Option<usize>) {
    let mut previous = None;
    for page in pages.iter_mut().filter(|page| !page.lesson.is_index()) {
        let own = page.lesson.number.clone();
        let number = own.as_ref().map_or(previous.unwrap_or(0) + 1, |own| own.value);
        let problem = match (previous, total) {
            (Some(previous), _) if number <= previous => Some((
                format!("lesson {number} comes after lesson {previous}"),
                "lessons are in the order of their file names; rename it, or correct `number`",
            )),
            (_, Some(total)) if number > total => Some((
                format!("this is lesson {number} of {total}"),
                "correct `number`, or `course.lessons` in turnlint.toml",
            )),
            _ => None,
        };
        let span = own.map(|own| own.span).unwrap_or_default();
        let warning = |(message, help)| Finding::new(span, message, help).at_most(Level::Warning);
        page.report(RuleId::Lesson, problem.map(warning));
        (page.number, previous) = (Some(number), Some(number));
    }
}

/// Reports lessons that would be built to the same file, such as `a.md` and `a.markdown`, or `A.md`
/// on a file system that ignores letter case.
fn report_collisions(pages: &mut [Page]) {
    let mut seen = HashMap::default();
    for page in pages {
        let path = &page.lesson.path;
        if let Some(other) =
            seen.insert(paths::with_extension(path, "").to_lowercase(), path.clone())
        {
            let message = format!("this lesson's page would replace that of {}", quote(&other));
            page.report(RuleId::Lesson, [Finding::new(Span::default(), message, "rename one")]);
        }
    }
}
