//! A course's lessons in order, grouped into parts by their folders.

use foldhash::HashMap;
use serde::Serialize;

use super::address;
use crate::analysis::{Claim, Ending, Outcome, Tests};
use crate::course::lesson::Gist;
use crate::course::{Course, Page, paths};
use crate::render::{Target, view};

/// A longer run is not drawn step by step.
const MOST_MARKS: usize = 40;

pub struct Contents<'a> {
    pub lessons: Vec<&'a Page>,
    /// By folder.
    parts: HashMap<&'a str, PartName<'a>>,
}

struct PartName<'a> {
    title: String,
    index: Option<&'a Page>,
}

/// Lessons that follow each other in one folder, as the index template gets them.
#[derive(Serialize)]
pub struct Part<'a> {
    /// Empty for the lessons beside the index itself.
    title: &'a str,
    href: Option<String>,
    summary: Option<&'a str>,
    lessons: Vec<Entry<'a>>,
}

#[derive(Serialize)]
pub struct Entry<'a> {
    number: usize,
    title: String,
    href: String,
    summary: Option<&'a str>,
    /// "6 steps, 1 failed". Empty for a lesson with no recording.
    steps: String,
    outcomes: &'a [Outcome],
    verdict: Option<Badge>,
}

#[derive(Serialize)]
struct Badge {
    text: &'static str,
    tone: &'static str,
}

impl<'a> Contents<'a> {
    pub fn of(course: &'a Course) -> Self {
        let lessons: Vec<&Page> = course.lessons().collect();
        let mut parts = HashMap::default();
        for folder in lessons.iter().map(|page| paths::folder(&page.lesson.path)) {
            parts.entry(folder).or_insert_with(|| PartName {
                title: part_title(course, folder),
                index: course.index_of(folder),
            });
        }
        Self { lessons, parts }
    }

    /// Returns the page's position among the lessons, from 0, or `None` for an index page.
    pub fn position_of(&self, page: &Page) -> Option<usize> {
        self.lessons.iter().position(|lesson| std::ptr::eq(*lesson, page))
    }

    /// Empty for a lesson at the top.
    pub fn part_of(&self, lesson: &Page) -> &str {
        self.parts.get(paths::folder(&lesson.lesson.path)).map_or("", |part| &part.title)
    }

    /// The lessons in the folder of `index` and below it.
    pub fn below(&self, index: &Page, target: Target) -> Vec<Part<'_>> {
        let from = &index.lesson.path;
        let top = paths::folder(from);
        let prefix = paths::within(top, "");
        let numbered = self.lessons.iter().copied().enumerate();
        let inside: Vec<_> =
            numbered.filter(|(_, page)| page.lesson.path.starts_with(&prefix)).collect();
        let folder = |(_, page): &(usize, &'a Page)| paths::folder(&page.lesson.path);
        let part = |lessons: &[(usize, &'a Page)]| {
            let name =
                Some(folder(&lessons[0])).filter(|folder| *folder != top).map(|f| &self.parts[f]);
            let own_index = name.and_then(|name| name.index).map(|page| &page.lesson);
            Part {
                title: name.map_or("", |name| &name.title),
                href: own_index.map(|index| paths::href(from, &address(&index.path, target))),
                summary: own_index.and_then(|index| index.summary.as_deref()),
                lessons: lessons.iter().map(|(at, _)| self.entry(*at, from, target)).collect(),
            }
        };
        inside.chunk_by(|a, b| folder(a) == folder(b)).map(part).collect()
    }

    /// The lesson at `place`, as seen from the page at `from`.
    pub fn entry(&self, place: usize, from: &str, target: Target) -> Entry<'a> {
        let Page { lesson, gist, .. } = self.lessons[place];
        let outcomes = gist.as_ref().map_or(&[][..], |gist| &gist.outcomes);
        Entry {
            number: place + 1,
            title: lesson.title(),
            href: paths::href(from, &address(&lesson.path, target)),
            summary: lesson.summary.as_deref(),
            steps: gist.as_ref().map_or(String::new(), |gist| view::step_counts(&gist.outcomes)),
            outcomes: if outcomes.len() <= MOST_MARKS { outcomes } else { &[] },
            verdict: gist.as_ref().and_then(badge),
        }
    }
}

/// "Tools › Editing" for `2-tools/1-editing`, unless an `index.md` there says otherwise.
fn part_title(course: &Course, folder: &str) -> String {
    let ends = folder.match_indices('/').map(|(at, _)| at).chain([folder.len()]);
    let title = |folder: &str| match course.index_of(folder) {
        Some(index) => index.lesson.title(),
        None => paths::title_from(paths::name(folder)),
    };
    ends.filter(|&end| end > 0).map(|end| title(&folder[..end])).collect::<Vec<_>>().join(" › ")
}

fn badge(gist: &Gist) -> Option<Badge> {
    let (text, tone) = match gist.verdict? {
        (_, Claim::Supported, _) => ("Claim supported", "good"),
        (_, Claim::Contradicted, _) => ("Claim contradicted", "bad"),
        (_, Claim::Unproven, _) => ("Claim unproven", "warn"),
        (_, _, Ending::Stopped) => ("Stopped without an answer", "warn"),
        (Tests::Passed, ..) => ("Tests pass", "good"),
        (Tests::Failed, ..) => ("Tests fail", "bad"),
        (Tests::Stale, ..) => ("Changed after the tests", "warn"),
        (Tests::NotRun | Tests::Unknown, ..) => ("Answered", "plain"),
    };
    Some(Badge { text, tone })
}
