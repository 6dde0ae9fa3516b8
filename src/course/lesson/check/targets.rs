//! Follows a lesson's links: to other pages, and to files that get published with it.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;
use rayon::prelude::*;

use super::anchors::Anchors;
use crate::course::lesson::Lesson;
use crate::course::lesson::parse::decode::decode;
use crate::course::lesson::parse::links::{self, Destination, Link};
use crate::course::load::{Course, Page, SettingsFor};
use crate::course::{Folder, Unavailable, paths};
use crate::lint::{Finding, Level};
use crate::privacy;
use crate::text::quote;

/// Endings under which a file may be a recording.
const RECORDING_ENDINGS: &[&str] = &["json", "jsonl", "ndjson", "txt", "traj", "gz", "zst"];

/// What a local link leads to, by its path in the course folder.
#[derive(Clone, Debug)]
pub enum Target {
    Page(String),
    File(String),
}

/// What lies at a path that some lesson links to.
enum Found {
    /// By its index in the course.
    Page(usize),
    /// A page that is not among those being checked. The course's index may have no source.
    OtherPage(Box<Lesson>),
    File {
        bytes: Vec<u8>,
        private: Vec<(&'static str, String)>,
    },
    Recording,
    Hidden,
    Unavailable(Unavailable),
}

#[derive(Default)]
pub struct Followed {
    pub targets: HashMap<String, Target>,
    /// Each with its rule.
    pub findings: Vec<(&'static str, Finding)>,
}

/// What each page's links lead to, and the content of the files among that.
pub fn follow(
    course: &Course,
    folder: &dyn Folder,
    settings: SettingsFor<'_>,
) -> (Vec<Followed>, BTreeMap<String, Vec<u8>>) {
    let pages = course.pages.iter().enumerate().map(|(at, page)| (page.lesson.path.as_str(), at));
    let finder = Finder { course, folder, settings, pages: pages.collect() };
    let destinations = course.pages.iter().flat_map(|Page { lesson, .. }| {
        lesson.links.iter().map(|link| links::destination(&lesson.path, &link.url))
    });
    let wanted: BTreeSet<String> = destinations.filter_map(Destination::into_path).collect();
    let found: BTreeMap<String, Found> =
        wanted.into_par_iter().map(|path| (path.clone(), finder.find(&path))).collect();
    let mut anchors = Anchors::of(course);
    let follow_page = |Page { lesson, .. }: &Page| {
        let mut followed = Followed::default();
        for link in &lesson.links {
            followed.add(lesson, link, &found, &mut anchors, folder);
        }
        followed
    };
    let followed = course.pages.iter().map(follow_page).collect();
    let files = found.into_iter().filter_map(|(path, found)| match found {
        Found::File { bytes, .. } => Some((path, bytes)),
        _ => None,
    });
    (followed, files.collect())
}

struct Finder<'a> {
    course: &'a Course,
    folder: &'a dyn Folder,
    settings: SettingsFor<'a>,
    pages: HashMap<&'a str, usize>,
}

impl Finder<'_> {
    fn find(&self, path: &str) -> Found {
        let source = match paths::extension(path).as_str() {
            "html" => paths::with_extension(path, "md"),
            _ if path.is_empty() => paths::INDEX.to_owned(),
            _ => path.to_owned(),
        };
        if let Some(page) = self.page(&source) {
            return page;
        }
        let may_be_recording = RECORDING_ENDINGS.contains(&paths::extension(path).as_str());
        let is_recording = || {
            self.folder
                .recording(path, (self.settings)(path))
                .is_ok_and(|read| read.seems_transcript(true))
        };
        if self.course.recordings.contains_key(path) || may_be_recording && is_recording() {
            return Found::Recording;
        }
        match self.folder.read(path) {
            Ok(_) if path.split('/').any(|part| part.starts_with('.')) => Found::Hidden,
            Ok(bytes) => Found::File { private: self.private_text(path, &bytes), bytes },
            Err(Unavailable::IsFolder) => (self.page(&paths::within(path, paths::INDEX)))
                .unwrap_or(Found::Unavailable(Unavailable::IsFolder)),
            Err(cause) => Found::Unavailable(cause),
        }
    }

    fn page(&self, path: &str) -> Option<Found> {
        if let Some(&index) = self.pages.get(path) {
            return Some(Found::Page(index));
        }
        let bytes = paths::is_markdown(path).then(|| self.folder.read(path).ok())?;
        let bytes = bytes.or((path == paths::INDEX).then(Vec::new))?;
        let lesson = Lesson::read(path, &bytes);
        lesson.is_page().then(|| Found::OtherPage(lesson.into()))
    }

    /// The first private text of each kind, if the file is text.
    fn private_text(&self, path: &str, bytes: &[u8]) -> Vec<(&'static str, String)> {
        let (text, first_bad_byte) = decode(bytes);
        let policy = (self.settings)(path).privacy;
        let is_binary = first_bad_byte.is_some() && bytes.contains(&0);
        let mut hits = if is_binary { Vec::new() } else { privacy::scan(&text, &policy) };
        hits.sort_by_key(|hit| hit.rule);
        hits.dedup_by_key(|hit| hit.rule);
        let describe = |hit: privacy::Hit| {
            let line = 1 + bytecount::count(&text.as_bytes()[..hit.range.start], b'\n');
            (hit.rule, format!("{} on line {line}", hit.reason))
        };
        hits.into_iter().map(describe).collect()
    }
}

impl Followed {
    fn add(
        &mut self,
        lesson: &Lesson,
        link: &Link,
        found: &BTreeMap<String, Found>,
        anchors: &mut Anchors<'_>,
        folder: &dyn Folder,
    ) {
        let name = quote(&link.url);
        let mut report = |rule, message: String, help: &str| {
            self.findings.push((rule, Finding::new(link.span, message, help)));
        };
        let (path, anchor) = match links::destination(&lesson.path, &link.url) {
            Destination::Elsewhere
                if link.is_image && link.url.contains("//") && !link.url.starts_with("data:") =>
            {
                let message =
                    format!("{name} will not show, as pages load nothing from other sites");
                let finding = Finding::new(link.span, message, "copy the image into the course");
                return self.findings.push(("lesson", finding.at_most(Level::Warning)));
            }
            Destination::Elsewhere => return,
            Destination::Outside => {
                let fault = Unavailable::Outside.finding(link.span, "", &link.url, folder);
                return self.findings.push(("lesson", fault));
            }
            Destination::Local { path, anchor } => (path, anchor),
        };
        let (page, index) = match &found[&path] {
            Found::Page(index) => (&anchors.course.pages[*index].lesson, Some(*index)),
            Found::OtherPage(page) => (&**page, None),
            Found::File { private, .. } => {
                for (rule, what) in private {
                    let message =
                        format!("{name} would be published, and holds private text: {what}");
                    report(rule, message, "take it out of that file, or remove this link");
                }
                self.targets.insert(link.url.clone(), Target::File(path));
                return;
            }
            Found::Recording => {
                let message = format!("{name} is a recording, and those are not published");
                return report("lesson", message, "show it with a `turnlint` block");
            }
            Found::Hidden => {
                let message = format!("{name} is a hidden file, and those are not published");
                return report(
                    "lesson",
                    message,
                    "give it a path in which no name starts with a dot",
                );
            }
            Found::Unavailable(cause) => {
                let written = paths::relative(&lesson.path, &path);
                let fault = cause.finding(link.span, &lesson.path, &written, folder);
                return self.findings.push(("lesson", fault));
            }
        };
        if let Some(anchor) = anchor
            && let Some(help) = anchors.remedy(page, index, &anchor)
        {
            let message =
                format!("{} has no place {}", quote(&page.path), quote(&format!("#{anchor}")));
            report("lesson", message, &help);
        }
        self.targets.insert(link.url.clone(), Target::Page(page.path.clone()));
    }
}
