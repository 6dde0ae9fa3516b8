//! The places within a page that a link can lead to.

use foldhash::HashMap;

use crate::course::Course;
use crate::course::lesson::Lesson;
use crate::course::lesson::parse::links;
use crate::render::{self, Theme};
use crate::text::{nearest, quote};

/// Excerpts are rendered only if a link may lead into them.
pub struct Anchors<'a> {
    pub course: &'a Course,
    of_excerpts: HashMap<usize, Option<Vec<String>>>,
    theme: Option<Theme>,
}

impl<'a> Anchors<'a> {
    pub fn of(course: &'a Course) -> Self {
        Self { course, of_excerpts: HashMap::default(), theme: None }
    }

    /// `None` if the page has that place, or may have it.
    pub fn remedy(
        &mut self,
        lesson: &Lesson,
        index: Option<usize>,
        anchor: &str,
    ) -> Option<String> {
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
