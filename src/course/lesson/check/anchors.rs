//! Checks the `#anchor` part of links to a course's pages.

use foldhash::HashMap;

use crate::course::lesson::Lesson;
use crate::course::lesson::parse::html;
use crate::course::{Course, Folder, paths};
use crate::render::{self, Theme};
use crate::text::{nearest, quote};

/// Looks up anchors in pages. A page's excerpts are rendered only when a link needs their ids.
pub struct AnchorChecker<'a> {
    pub course: &'a Course,
    folder: &'a dyn Folder,
    excerpt_ids: HashMap<usize, Option<Vec<String>>>,
    theme: Option<Theme>,
}

impl<'a> AnchorChecker<'a> {
    pub fn of(course: &'a Course, folder: &'a dyn Folder) -> Self {
        Self { course, folder, excerpt_ids: HashMap::default(), theme: None }
    }

    /// Returns help text if the page lacks `anchor`, and `None` if it has it or that is unknown.
    pub fn check(&mut self, lesson: &Lesson, index: Option<usize>, anchor: &str) -> Option<String> {
        let mut ids = lesson.own_ids();
        let is_part = anchor.strip_prefix("part-").and_then(|number| number.parse().ok());
        let is_part = is_part
            .is_some_and(|number| lesson.is_index() && (1..=self.most_parts()).contains(&number));
        if anchor == "top" || is_part || ids.contains(&anchor) {
            return None;
        }
        if lesson.uses_recordings() {
            ids.extend(self.excerpt_ids(index?)?.iter().map(String::as_str));
        }
        // Do not suggest `step-6` for `step-9`: a different number is not a typo.
        let is_numbered = ["step-", "request-", "task-"].iter().any(|it| anchor.starts_with(it));
        match nearest(anchor, ids.iter().copied()) {
            _ if ids.contains(&anchor) => None,
            Some(id) if !is_numbered => Some(format!("did you mean {}?", quote(&format!("#{id}")))),
            _ => Some("link to a heading, or to a step that one of its blocks shows".to_owned()),
        }
    }

    /// The most parts that the index can have. It goes by the files, as only some lessons may be loaded.
    fn most_parts(&self) -> usize {
        let mut files: Vec<_> =
            self.folder.files().iter().filter(|it| paths::is_markdown(it)).collect();
        files.sort_by(|a, b| paths::natural_order(a, b));
        let parts = files.chunk_by(|a, b| paths::folder(a) == paths::folder(b));
        parts.filter(|files| files[0].contains('/')).count()
    }

    /// Returns the HTML ids in a page's excerpts, or `None` if an error prevents rendering any one.
    fn excerpt_ids(&mut self, index: usize) -> Option<&Vec<String>> {
        let page = &self.course.pages[index];
        let ids = || {
            let theme = self.theme.get_or_insert_default();
            (page.excerpts.len() == page.lesson.blocks.len().max(1)).then_some(())?;
            let pieces = page.pieces(self.course, theme, render::Target::Html, &|_| None).ok()?;
            Some(html::values(&pieces.markup.concat(), &["id"]))
        };
        self.excerpt_ids.entry(index).or_insert_with(ids).as_ref()
    }
}
