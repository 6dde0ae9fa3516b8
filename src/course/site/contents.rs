//! A course's pages in reading order, grouped into parts by their folders.

use foldhash::HashSet;

use crate::course::{Course, Page, paths};

pub struct Contents<'a> {
    pub course: &'a Course,
    /// Every page but the course's index. A part's own page comes before the lessons in it.
    pub pages: Vec<&'a Page>,
    pub groups: Vec<Group<'a>>,
}

/// A run of consecutive pages from one folder.
pub struct Group<'a> {
    pub folder: &'a str,
    /// The titles along the folder's path, as in "Tools › Editing". Empty for the root folder.
    pub title: String,
    /// The N of `part-N`. The root folder has none, nor has a group without lessons.
    pub number: Option<usize>,
    /// The folder's own page, if it is in this group.
    pub index: Option<&'a Page>,
    pub lessons: Vec<&'a Page>,
}

impl<'a> Contents<'a> {
    pub fn of(course: &'a Course) -> Self {
        let (mut pages, mut entered) = (Vec::new(), HashSet::default());
        for page in &course.pages {
            let folders = paths::folders(&page.lesson.path).filter(|&it| entered.insert(it));
            pages.extend(folders.filter_map(|folder| course.index_of(folder)));
            pages.extend((!page.lesson.is_index()).then_some(page));
        }
        let folder = |page: &&'a Page| paths::folder(&page.lesson.path);
        let mut numbers = 1..;
        let group = |pages: &[&'a Page]| {
            let index = Some(pages[0]).filter(|page| page.lesson.is_index());
            let (folder, lessons) =
                (folder(&pages[0]), pages[usize::from(index.is_some())..].to_vec());
            let titles =
                paths::folders(&pages[0].lesson.path).map(|it| match course.index_of(it) {
                    Some(index) => index.lesson.title(),
                    None => paths::title_from(paths::name(it)),
                });
            let number =
                (!folder.is_empty() && !lessons.is_empty()).then(|| numbers.next()).flatten();
            Group {
                folder, title: titles.collect::<Vec<_>>().join(" › "), number, index, lessons
            }
        };
        let groups = pages.chunk_by(|a, b| folder(a) == folder(b)).map(group).collect();
        Self { course, pages, groups }
    }

    /// Returns the title of the page's part, which is empty in the root folder.
    pub fn part_of(&self, page: &Page) -> &str {
        let folder = paths::folder(&page.lesson.path);
        self.groups.iter().find(|group| group.folder == folder).map_or("", |group| &group.title)
    }

    /// Returns the groups in `folder` and in its subfolders.
    pub fn groups_in(&self, folder: &str) -> impl Iterator<Item = &Group<'a>> {
        let prefix = paths::within(folder, "");
        self.groups.iter().filter(move |group| format!("{}/", group.folder).starts_with(&prefix))
    }
}
