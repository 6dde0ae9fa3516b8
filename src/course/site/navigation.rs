//! What the templates in `templates/site/` get: where a page is in its course, and where it leads.

use serde::Serialize;

use super::contents::{Contents, Group};
use super::summary::PageSummary;
use super::{output_path, search};
use crate::course::{Page, paths};
use crate::render::{IdAllocator, Target};

/// In a longer course the sidebar lists only the current part's lessons, to keep pages small.
const MAX_SIDEBAR_LESSONS: usize = 300;

#[derive(Serialize)]
pub struct Navigation<'a> {
    course: &'a str,
    /// The relative URL of the course's index page. `search` is that of its search data.
    home: String,
    search: String,
    pub is_home: bool,
    part: &'a str,
    /// The parts that the page is in, outermost first.
    crumbs: Vec<PageLink>,
    sidebar: Vec<SidebarPart<'a>>,
    previous: Option<PageSummary<'a>>,
    next: Option<PageSummary<'a>>,
    /// The lessons to list, grouped into parts. Empty unless the page is an index.
    parts: Vec<Part<'a>>,
    front_matter: &'a serde_json::Map<String, serde_json::Value>,
}

#[derive(Serialize)]
struct PageLink {
    number: Option<usize>,
    title: String,
    href: String,
    is_current: bool,
}

#[derive(Serialize)]
struct SidebarPart<'a> {
    title: &'a str,
    /// The part's own page, if it has one or if its lessons are left out.
    page: Option<PageLink>,
    is_current: bool,
    lessons: Vec<PageLink>,
}

/// A part as an index lists it.
#[derive(Serialize)]
struct Part<'a> {
    /// Empty for the lessons in the same folder as the index.
    title: &'a str,
    id: Option<String>,
    href: Option<String>,
    summary: Option<&'a str>,
    lessons: Vec<PageSummary<'a>>,
}

/// The page that links start from.
#[derive(Clone, Copy)]
struct Origin<'a> {
    contents: &'a Contents<'a>,
    page: &'a Page,
    target: Target,
}

impl<'a> Navigation<'a> {
    /// `search_version` changes whenever the search data does, so that no browser keeps old data.
    pub fn of(
        page: &'a Page,
        contents: &'a Contents<'a>,
        target: Target,
        search_version: &str,
    ) -> Self {
        let (origin, from) = (Origin { contents, page, target }, &page.lesson.path);
        let is_home = page.lesson.is_index() && !from.contains('/');
        let position = contents.pages.iter().position(|it| std::ptr::eq(*it, page));
        let summary = |at: Option<usize>| Some(origin.summary(contents.pages.get(at?)?));
        Self {
            course: &contents.course.title,
            home: origin.home(),
            search: format!("{}?v={search_version}", paths::href(from, search::FILE)),
            is_home,
            part: contents.part_of(page),
            crumbs: paths::folders(from).map(|folder| origin.part_link(folder)).collect(),
            sidebar: contents.groups.iter().map(|group| origin.sidebar_part(group)).collect(),
            previous: summary(position.and_then(|at| at.checked_sub(1))),
            next: summary(Some(position.map_or(0, |at| at + 1))),
            parts: if page.lesson.is_index() { origin.parts() } else { Vec::new() },
            front_matter: &page.lesson.own_keys.values,
        }
    }
}

impl<'a> Origin<'a> {
    fn href(self, path: &str) -> String {
        paths::href(&self.page.lesson.path, &output_path(path, self.target))
    }

    fn home(self) -> String {
        self.href(self.contents.course.index_of("").map_or(paths::INDEX, |it| &it.lesson.path))
    }

    fn summary(self, page: &'a Page) -> PageSummary<'a> {
        PageSummary::of(page, self.href(&page.lesson.path), &self.contents.course.settings)
    }

    fn link(self, page: &Page) -> PageLink {
        let (title, href) = (page.lesson.title(), self.href(&page.lesson.path));
        PageLink { number: page.number, title, href, is_current: std::ptr::eq(page, self.page) }
    }

    /// A link to a folder's own page, or else to its place in the course's index.
    fn part_link(self, folder: &str) -> PageLink {
        let course = self.contents.course;
        if let Some(index) = course.index_of(folder) {
            return self.link(index);
        }
        let id = self.contents.groups_in(folder).find_map(|it| part_id(it, course.index_of("")));
        let href = self.home() + &id.map_or(String::new(), |id| format!("#{id}"));
        PageLink {
            number: None,
            title: paths::title_from(paths::name(folder)),
            href,
            is_current: false,
        }
    }

    fn sidebar_part(self, group: &'a Group<'a>) -> SidebarPart<'a> {
        let is_current =
            group.index.iter().chain(&group.lessons).any(|it| std::ptr::eq(*it, self.page));
        let lists = is_current
            || group.folder.is_empty()
            || self.contents.pages.len() <= MAX_SIDEBAR_LESSONS;
        SidebarPart {
            title: &group.title,
            page: (group.index.is_some() || !lists).then(|| self.part_link(group.folder)),
            is_current,
            lessons: group.lessons.iter().filter(|_| lists).map(|page| self.link(page)).collect(),
        }
    }

    /// The parts in the folder of this index, and in its subfolders.
    fn parts(self) -> Vec<Part<'a>> {
        let top = paths::folder(&self.page.lesson.path);
        let part = |group: &'a Group<'a>| {
            let is_below = group.folder != top;
            let index = self.contents.course.index_of(group.folder).filter(|_| is_below);
            Part {
                title: if is_below { &group.title } else { "" },
                id: part_id(group, Some(self.page)).filter(|_| is_below),
                href: index.map(|index| self.href(&index.lesson.path)),
                summary: index.and_then(|index| index.lesson.summary.as_deref()),
                lessons: group.lessons.iter().map(|page| self.summary(page)).collect(),
            }
        };
        self.contents.groups_in(top).filter(|group| !group.lessons.is_empty()).map(part).collect()
    }
}

/// A part's id in `index`, where a heading such as "Part 1" may have taken the usual one.
fn part_id(group: &Group<'_>, index: Option<&Page>) -> Option<String> {
    let taken = index.map_or(Vec::new(), |index| index.lesson.own_ids());
    Some(IdAllocator::without(&taken).unique(&format!("part-{}", group.number?)))
}
