//! Checks a lesson's links to other pages, and to files that are published with it.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;
use rayon::prelude::*;

use super::anchors::AnchorChecker;
use crate::course::lesson::parse::decode::decode;
use crate::course::lesson::parse::links::{self, Destination, Link, Usage};
use crate::course::lesson::{Lesson, Syntax};
use crate::course::load::{Course, Excludes, Page, SettingsFor};
use crate::course::{Folder, Unavailable, paths};
use crate::lint::{Finding, Level, RuleId};
use crate::privacy;
use crate::text::quote;

/// The page or file that a local link points to, as a path in the course folder.
#[derive(Clone, Debug)]
pub enum LinkTarget {
    Page(String),
    File(String),
}

/// What was found at a path that a lesson links to.
enum Resolved {
    /// A page being checked, as an index into `Course::pages`.
    Page(usize),
    /// A page that is not being checked, or the course's generated index if it has no `index.md`.
    OtherPage(Box<Lesson>),
    File {
        bytes: Vec<u8>,
        private: Vec<(RuleId, String)>,
    },
    /// A lesson that the build leaves out.
    Excluded,
    Recording,
    Hidden,
    Unavailable(Unavailable),
}

#[derive(Default)]
pub struct CheckedLinks {
    pub targets: HashMap<String, LinkTarget>,
    /// The findings, each with its rule.
    pub findings: Vec<(RuleId, Finding)>,
}

/// Checks every page's links. Returns the result per page, and the bytes of each linked file.
pub fn follow(
    course: &Course,
    folder: &dyn Folder,
    settings: SettingsFor<'_>,
    excludes: Excludes<'_>,
) -> (Vec<CheckedLinks>, BTreeMap<String, Vec<u8>>) {
    let pages = course.pages.iter().enumerate().map(|(at, page)| (page.lesson.path.as_str(), at));
    let resolver = Resolver { course, folder, settings, excludes, pages: pages.collect() };
    let destinations = course.pages.iter().flat_map(|Page { lesson, .. }| {
        lesson.links.iter().map(|link| links::destination(&lesson.path, &link.url))
    });
    let wanted: BTreeSet<String> = destinations.filter_map(Destination::into_path).collect();
    let found: BTreeMap<String, Resolved> =
        wanted.into_par_iter().map(|path| (path.clone(), resolver.find(&path))).collect();
    let mut anchors = AnchorChecker::of(course, folder);
    let follow_page = |Page { lesson, .. }: &Page| {
        let mut checked = CheckedLinks::default();
        for link in &lesson.links {
            checked.add(lesson, link, &found, &mut anchors, folder);
        }
        checked
    };
    let checked = course.pages.iter().map(follow_page).collect();
    let files = found.into_iter().filter_map(|(path, found)| match found {
        Resolved::File { bytes, .. } => Some((path, bytes)),
        _ => None,
    });
    (checked, files.collect())
}

struct Resolver<'a> {
    course: &'a Course,
    folder: &'a dyn Folder,
    settings: SettingsFor<'a>,
    excludes: Excludes<'a>,
    pages: HashMap<&'a str, usize>,
}

impl Resolver<'_> {
    fn find(&self, path: &str) -> Resolved {
        let source = match paths::extension(path).as_str() {
            "html" => paths::with_extension(path, "md"),
            _ if path.is_empty() => paths::INDEX.to_owned(),
            _ => path.to_owned(),
        };
        if let Some(page) = self.page(&source) {
            return page;
        }
        let may_be_recording =
            paths::RECORDING_EXTENSIONS.contains(&paths::extension(path).as_str());
        let is_recording = || {
            self.folder
                .recording(path, (self.settings)(path))
                .is_ok_and(|read| read.seems_transcript(true))
        };
        if self.course.recordings.contains_key(path) || may_be_recording && is_recording() {
            return Resolved::Recording;
        }
        match self.folder.read(path) {
            Ok(_) if path.split('/').any(|part| part.starts_with('.')) => Resolved::Hidden,
            Ok(bytes) => Resolved::File { private: self.private_text(path, &bytes), bytes },
            Err(Unavailable::IsFolder) => (self.page(&paths::within(path, paths::INDEX)))
                .unwrap_or(Resolved::Unavailable(Unavailable::IsFolder)),
            Err(cause) => Resolved::Unavailable(cause),
        }
    }

    fn page(&self, path: &str) -> Option<Resolved> {
        if let Some(&index) = self.pages.get(path) {
            return Some(Resolved::Page(index));
        }
        let bytes = paths::is_markdown(path).then(|| self.folder.read(path).ok())?;
        let is_excluded = || (self.excludes)(path);
        let bytes = match path {
            paths::INDEX => bytes.filter(|_| !is_excluded()).unwrap_or_default(),
            _ => bytes?,
        };
        let syntax = Syntax([self.course.settings.clone(), (self.settings)(path).course]);
        let lesson = Lesson::read(path, &bytes, syntax);
        lesson.is_page().then(|| match path != paths::INDEX && is_excluded() {
            true => Resolved::Excluded,
            false => Resolved::OtherPage(lesson.into()),
        })
    }

    /// Returns the rule and a description of the first private text per rule. Skips binary files.
    fn private_text(&self, path: &str, bytes: &[u8]) -> Vec<(RuleId, String)> {
        let (text, first_bad_byte) = decode(bytes);
        let policy = (self.settings)(path).privacy;
        let is_binary = first_bad_byte.is_some() && bytes.contains(&0);
        let mut hits = if is_binary { Vec::new() } else { privacy::scan(&text, &policy) };
        hits.sort_by_key(|hit| RuleId::reporting(hit.kind));
        hits.dedup_by_key(|hit| RuleId::reporting(hit.kind));
        let describe = |hit: privacy::Hit| {
            let line = 1 + bytecount::count(&text.as_bytes()[..hit.range.start], b'\n');
            (RuleId::reporting(hit.kind), format!("{} on line {line}", hit.reason))
        };
        hits.into_iter().map(describe).collect()
    }
}

/// The finding for what a page's content security policy keeps it from loading.
fn blocked(link: &Link) -> Option<Finding> {
    let is_remote =
        link.url.contains("//") && links::destination("", &link.url) == Destination::External;
    let (cause, help) = match link.usage {
        Usage::Frame => ("pages load no frames or embedded objects", "link to it instead"),
        Usage::Resource if is_remote && !link.url.starts_with("data:") => {
            ("pages load no external images, media or scripts", "copy the file into the course")
        }
        Usage::Link | Usage::Resource => return None,
    };
    Some(Finding::new(link.span, format!("{} will not be shown: {cause}", quote(&link.url)), help))
}

impl CheckedLinks {
    fn add(
        &mut self,
        lesson: &Lesson,
        link: &Link,
        found: &BTreeMap<String, Resolved>,
        anchors: &mut AnchorChecker<'_>,
        folder: &dyn Folder,
    ) {
        let name = quote(&link.url);
        self.findings.extend(blocked(link).map(|it| (RuleId::Lesson, it.at_most(Level::Warning))));
        let mut report = |rule, message: String, help: &str| {
            self.findings.push((rule, Finding::new(link.span, message, help)));
        };
        let (path, anchor) = match links::destination(&lesson.path, &link.url) {
            Destination::External => return,
            Destination::Outside => {
                let finding = Unavailable::Outside.finding(link.span, "", &link.url, folder);
                return self.findings.push((RuleId::Lesson, finding));
            }
            Destination::Local { path, anchor } => (path, anchor),
        };
        let (page, index) = match &found[&path] {
            Resolved::Page(index) => (&anchors.course.pages[*index].lesson, Some(*index)),
            Resolved::OtherPage(page) => (&**page, None),
            Resolved::File { private, .. } => {
                for (rule, what) in private {
                    let message =
                        format!("{name} would be published, but contains private text: {what}");
                    report(*rule, message, "remove it from that file, or remove this link");
                }
                self.targets.insert(link.url.clone(), LinkTarget::File(path));
                return;
            }
            Resolved::Recording => {
                let message = format!("{name} is a recording, and recordings are not published");
                return report(RuleId::Lesson, message, "show it with a `turnlint` block");
            }
            Resolved::Excluded => {
                let message = format!("{name} is a lesson that the course leaves out");
                let help =
                    "remove this link, or take that lesson out of `exclude` and `.gitignore`";
                return report(RuleId::Lesson, message, help);
            }
            Resolved::Hidden => {
                let message =
                    format!("{name} is a hidden file, and hidden files are not published");
                let help = "move it so that no part of its path starts with a dot";
                return report(RuleId::Lesson, message, help);
            }
            Resolved::Unavailable(cause) => {
                let written = paths::relative(&lesson.path, &path);
                let finding = cause.finding(link.span, &lesson.path, &written, folder);
                return self.findings.push((RuleId::Lesson, finding));
            }
        };
        if let Some(anchor) = anchor
            && let Some(help) = anchors.check(page, index, &anchor)
        {
            let message =
                format!("{} has no anchor {}", quote(&page.path), quote(&format!("#{anchor}")));
            report(RuleId::Lesson, message, &help);
        }
        self.targets.insert(link.url.clone(), LinkTarget::Page(page.path.clone()));
    }
}
