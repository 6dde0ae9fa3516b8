//! Follows a lesson's links: to other pages, and to files that get published with it.

use std::collections::BTreeMap;

use foldhash::HashMap;
use rayon::prelude::*;

use super::course::{Course, Page, SettingsFor};
use super::decode::decode;
use super::links::{self, Destination, Link};
use super::{Folder, Lesson, Unavailable, paths};
use crate::lint::Finding;
use crate::privacy;
use crate::render::{self, Theme};
use crate::text::{nearest, quote};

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
    let mut wanted: Vec<String> = destinations.filter_map(Destination::into_path).collect();
    wanted.sort_unstable();
    wanted.dedup();
    let found: BTreeMap<String, Found> =
        wanted.into_par_iter().map(|path| (path.clone(), finder.find(&path))).collect();
    let mut anchors = Anchors { course, of_excerpts: HashMap::default(), theme: None };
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
        let is_recording =
            || self.folder.recording(path).is_ok_and(|document| document.seems_transcript());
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

/// Knows which places a page has. Excerpts are rendered only if a link may lead into them.
struct Anchors<'a> {
    course: &'a Course,
    of_excerpts: HashMap<usize, Option<Vec<String>>>,
    theme: Option<Theme>,
}

impl Anchors<'_> {
    /// `None` if the page has that place, or may have it.
    fn remedy(&mut self, lesson: &Lesson, index: Option<usize>, anchor: &str) -> Option<String> {
        let headings =
            lesson.title_heading.iter().chain(&lesson.headings).map(|heading| &heading.id);
        let mut ids: Vec<&str> = headings.chain(&lesson.ids).map(String::as_str).collect();
        if anchor == "top" || ids.contains(&anchor) {
            return None;
        }
        if lesson.uses_recordings() {
            ids.extend(self.of_excerpts(index?)?.iter().map(String::as_str));
        }
        // `step-9` is no slip for `step-6`.
        let is_numbered = anchor.starts_with("step-") || anchor.starts_with("request-");
        match nearest(anchor, ids.iter().copied()) {
            _ if ids.contains(&anchor) => None,
            Some(id) if !is_numbered => Some(format!("did you mean {}?", quote(&format!("#{id}")))),
            _ => Some("link to a heading, or to a step that one of its blocks shows".to_owned()),
        }
    }

    /// `None` if a fault keeps some from being shown.
    fn of_excerpts(&mut self, index: usize) -> Option<&Vec<String>> {
        let page = &self.course.pages[index];
        let ids = || {
            let theme = self.theme.get_or_insert_default();
            (page.excerpts.len() == page.lesson.blocks.len().max(1)).then_some(())?;
            let pieces = page.pieces(self.course, theme, render::Target::Html, &|_| None).ok()?;
            let html = pieces.markup.concat();
            let places = links::attributes(&html, &["id"]);
            Some(places.into_iter().map(|place| html[place].to_owned()).collect())
        };
        self.of_excerpts.entry(index).or_insert_with(ids).as_ref()
    }
}
