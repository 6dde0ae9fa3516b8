//! Checks the `#anchor` part of links to a course's pages.

use foldhash::HashMap;

use crate::course::Course;
use crate::course::lesson::Lesson;
use crate::course::lesson::parse::links;
use crate::render::{self, Theme};
use crate::text::{nearest, quote};

/// Looks up anchors in pages. A page's excerpts are rendered only when a link needs their ids.
pub struct AnchorChecker<'a> {
    pub course: &'a Course,
    excerpt_ids: HashMap<usize, Option<Vec<String>>>,
    theme: Option<Theme>,
}

impl<'a> AnchorChecker<'a> {
    pub fn of(course: &'a Course) -> Self {
        Self { course, excerpt_ids: HashMap::default(), theme: None }
    }

    /// Returns help text if the page lacks `anchor`, and `None` if it has it or that is unknown.
    pub fn check(&mut self, lesson: &Lesson, index: Option<usize>, anchor: &str) -> Option<String> {
        let headings =
            lesson.title_heading.iter().chain(&lesson.headings).map(|heading| &heading.id);
        let mut ids: Vec<&str> = headings.chain(&lesson.ids).map(String::as_str).collect();
        if anchor == "top" || ids.contains(&anchor) {
            return None;
        }
        if lesson.uses_recordings() {
            ids.extend(self.excerpt_ids(index?)?.iter().map(String::as_str));
        }
        // Do not suggest `step-6` for `step-9`: a different number is not a typo.
        let is_numbered = anchor.starts_with("step-") || anchor.starts_with("request-");
        match nearest(anchor, ids.iter().copied()) {
            _ if ids.contains(&anchor) => None,
            Some(id) if !is_numbered => Some(format!("did you mean {}?", quote(&format!("#{id}")))),
            _ => Some("link to a heading, or to a step that one of its blocks shows".to_owned()),
        }
    }

    /// Returns the HTML ids in a page's excerpts, or `None` if an error prevents rendering any one.
    fn excerpt_ids(&mut self, index: usize) -> Option<&Vec<String>> {
        let page = &self.course.pages[index];
        let ids = || {
            let theme = self.theme.get_or_insert_default();
            (page.excerpts.len() == page.lesson.blocks.len().max(1)).then_some(())?;
            let pieces = page.pieces(self.course, theme, render::Target::Html, &|_| None).ok()?;
            let html = pieces.markup.concat();
            let places = links::attributes(&html, &["id"]);
            Some(places.into_iter().map(|place| html[place].to_owned()).collect())
        };
        self.excerpt_ids.entry(index).or_insert_with(ids).as_ref()
    }
}
