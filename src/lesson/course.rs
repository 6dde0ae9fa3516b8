//! Reads lessons and what they refer to, and checks it all. Each recording is read once.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use foldhash::HashMap;
use rayon::prelude::*;

use super::excerpts::{self, Excerpt, Gist};
use super::targets::{self, Target};
use super::{Folder, Lesson, Unavailable, allow, paths};
use crate::analysis::Vocabulary;
use crate::config::Settings;
use crate::document::Document;
use crate::json::Span;
use crate::lint::{self, Finding, Rule};
use crate::text::quote;
use crate::{privacy, view};

pub struct Course {
    pub title: String,
    /// Lessons and indexes, in order.
    pub pages: Vec<Page>,
    pub recordings: BTreeMap<String, Recording>,
    /// The other files that pages link to.
    pub attachments: BTreeMap<String, Vec<u8>>,
    pub(super) vocabulary: Vocabulary,
    /// The place in `pages` of each folder's `index.md`.
    indexes: HashMap<String, usize>,
}

#[derive(Default)]
pub struct Page {
    pub lesson: Lesson,
    pub findings: Vec<Finding>,
    /// One for each block without a fault, or for the recording of a lesson with no block.
    pub excerpts: Vec<Excerpt>,
    pub gist: Option<Gist>,
    /// By the URL that the author wrote.
    pub targets: HashMap<String, Target>,
}

pub struct Recording {
    pub document: Document,
    /// Allowed ones too.
    pub findings: Vec<Finding>,
    /// The rules that every lesson which shows it allows.
    pub allowed: BTreeSet<&'static str>,
    view: OnceLock<view::Recording>,
}

impl Course {
    /// Checks `lessons` against their recordings. `progress` is called once for each recording.
    pub fn load(
        mut lessons: Vec<Lesson>,
        folder: &dyn Folder,
        settings: &Settings,
        progress: &(dyn Fn() + Sync),
    ) -> Self {
        lessons.sort_by(|a, b| paths::natural_order(&a.path, &b.path));
        let wanted: BTreeSet<String> = lessons.iter().flat_map(Lesson::recordings).collect();
        let read = |path: String| {
            let recording =
                folder.recording(&path).map(|document| Recording::new(document, settings));
            progress();
            (path, recording)
        };
        let (mut recordings, mut unavailable) = (BTreeMap::new(), BTreeMap::new());
        for (path, outcome) in wanted.into_par_iter().map(read).collect::<Vec<_>>() {
            match outcome {
                Ok(recording) => drop(recordings.insert(path, recording)),
                Err(cause) => drop(unavailable.insert(path, cause)),
            }
        }
        allow::apply(&lessons, &mut recordings);
        let check = |lesson| Page::checked(lesson, &recordings, &unavailable, folder, settings);
        let mut pages: Vec<Page> = lessons.into_par_iter().map(check).collect();
        report_clashes(&mut pages, settings);
        let indexes = pages.iter().enumerate().filter(|(_, page)| page.lesson.is_index());
        let indexes =
            indexes.map(|(at, page)| (paths::folder(&page.lesson.path).into(), at)).collect();
        let vocabulary = settings.vocabulary.clone();
        let title = settings.course_title.clone().unwrap_or_default();
        Self { title, pages, recordings, attachments: BTreeMap::new(), vocabulary, indexes }
    }

    /// Checks the pages' links, and takes in the files that they lead to.
    pub fn follow_links(&mut self, folder: &dyn Folder, settings: &Settings) {
        let (followed, attachments) = targets::follow(self, folder, settings);
        self.attachments = attachments;
        for (page, followed) in self.pages.iter_mut().zip(followed) {
            page.targets = followed.targets;
            for (rule, finding) in followed.findings {
                page.report(rule, [finding], settings);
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
        Self { lesson: Lesson::parse(paths::INDEX, ""), ..Self::default() }
    }

    fn checked(
        mut lesson: Lesson,
        recordings: &BTreeMap<String, Recording>,
        unavailable: &BTreeMap<String, Unavailable>,
        folder: &dyn Folder,
        settings: &Settings,
    ) -> Self {
        let mut faults = std::mem::take(&mut lesson.faults);
        for name in lesson.recording_names() {
            let path = paths::join(&lesson.path, &name.value);
            let cause =
                path.as_ref().map_or(Some(&Unavailable::Outside), |path| unavailable.get(path));
            faults.extend(cause.map(|c| c.finding(name.span, &lesson.path, &name.value, folder)));
            if path
                .and_then(|path| recordings.get(&path))
                .is_some_and(|r| !r.document.is_understood())
            {
                let message =
                    format!("{} holds no conversation that can be read", quote(&name.value));
                faults.push(Finding::new(name.span, message, "see the findings in that file"));
            }
        }
        faults.extend(allow::faults(&lesson));
        let mut comparison = excerpts::compare(&lesson, recordings, &settings.vocabulary);
        comparison.mismatches.extend(allow::unused(&lesson, recordings, settings));
        let private = privacy::scan(&lesson.text, &settings.privacy);
        let (excerpts, gist) = (comparison.excerpts, comparison.gist);
        let mut page = Self { lesson, excerpts, gist, ..Self::default() };
        page.report("lesson", faults.into_iter().chain(comparison.faults), settings);
        page.report("expectation", comparison.mismatches, settings);
        for hit in private.into_iter().filter(|hit| !hit.continues) {
            let span = Span::new(hit.range.start as u64, hit.range.end as u64);
            let message = format!("this lesson would publish private text: {}", hit.reason);
            let help = "take it out; if it is meant to be public, list it under `[privacy] allow`";
            page.report(hit.rule, [Finding::new(span, message, help)], settings);
        }
        page
    }

    /// Adds findings under a rule, if that is on.
    pub fn report(
        &mut self,
        rule: &str,
        findings: impl IntoIterator<Item = Finding>,
        settings: &Settings,
    ) {
        if let Some(rule) = Rule::named(rule).ok().filter(|rule| rule.level_in(settings).is_some())
        {
            rule.run(settings, &mut self.findings, |all| all.extend(findings));
        }
    }
}

impl Recording {
    fn new(document: Document, settings: &Settings) -> Self {
        let findings = lint::lint(&document, settings);
        Self { document, findings, allowed: BTreeSet::new(), view: OnceLock::new() }
    }

    /// The findings that no lesson accounts for.
    pub fn unexplained(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| !self.allowed.contains(finding.rule))
    }

    pub fn has_secret(&self) -> bool {
        self.findings.iter().any(|finding| finding.rule == "secret")
    }

    pub(super) fn view(&self, vocabulary: &Vocabulary) -> &view::Recording {
        self.view.get_or_init(|| {
            let masked = view::Masked::of(&self.document, &crate::privacy::Policy::default());
            view::Recording::new(&masked, &self.findings, vocabulary)
        })
    }
}

/// `a.md`, `a.markdown` and, on some systems, `A.md` would all be one page.
fn report_clashes(pages: &mut [Page], settings: &Settings) {
    let mut seen = HashMap::default();
    for page in pages {
        let path = &page.lesson.path;
        if let Some(other) =
            seen.insert(paths::with_extension(path, "").to_lowercase(), path.clone())
        {
            let message = format!("this lesson's page would replace that of {}", quote(&other));
            page.report("lesson", [Finding::new(Span::default(), message, "rename one")], settings);
        }
    }
}
