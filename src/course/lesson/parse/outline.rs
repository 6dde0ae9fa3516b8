//! A lesson's headings, and the task, hint and solution sections that they start.

use std::ops::Range;

use foldhash::HashMap;

use super::html::HtmlTag;

#[derive(Debug, Default)]
pub struct Heading {
    pub range: Range<usize>,
    pub level: usize,
    pub text: String,
    pub id: String,
    /// True outside any list, quote or footnote. Only such a heading starts or ends a section.
    pub is_top_level: bool,
    pub section: Option<Section>,
    /// Where its `section` ends.
    pub end: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Section {
    Task,
    Hint,
    Solution,
}

impl Section {
    pub fn is_folded(self) -> bool {
        self != Self::Task
    }
}

/// Follows the sections and the author's own HTML elements that are open at a point in a lesson.
#[derive(Default)]
pub struct Nesting {
    /// The index of each open section's heading, and how many elements were open around it.
    sections: Vec<(usize, usize)>,
    elements: Vec<String>,
    /// The stretches of the lesson that lie inside an element. The last may still be open.
    wrapped: Vec<Range<usize>>,
}

impl Nesting {
    /// Adds a heading. It ends the sections of its own level and below, but not from inside an
    /// element that they hold.
    pub fn heading(&mut self, heading: Heading, headings: &mut Vec<Heading>) {
        let depth = self.elements.len();
        let ends = |open: &Heading, around| around >= depth && open.level >= heading.level;
        if heading.is_top_level {
            self.end_sections(heading.range.start, headings, ends);
        }
        self.sections.extend(heading.section.map(|_| (headings.len(), depth)));
        headings.push(heading);
    }

    /// Takes a tag of the HTML block at `start`. An element's end also ends the sections inside it.
    pub fn tag(&mut self, tag: &HtmlTag, start: usize, headings: &mut [Heading]) {
        let at = start + tag.range.start;
        if tag.can_wrap() && !tag.is_end {
            self.wrapped.extend(self.elements.is_empty().then_some(at..usize::MAX));
            self.elements.push(tag.name.clone());
        } else if let Some(depth) =
            self.elements.iter().rposition(|it| tag.is_end && *it == tag.name)
        {
            self.elements.truncate(depth);
            self.end_sections(at, headings, |_, around| around > depth);
            if let Some(last) = self.wrapped.last_mut().filter(|_| depth == 0) {
                last.end = at;
            }
        }
    }

    /// Ends all sections at `end`, and returns the stretches that lie inside an element.
    pub fn finish(mut self, end: usize, headings: &mut [Heading]) -> Vec<Range<usize>> {
        self.end_sections(end, headings, |_, _| true);
        self.wrapped
    }

    fn end_sections(
        &mut self,
        at: usize,
        headings: &mut [Heading],
        ends: impl Fn(&Heading, usize) -> bool,
    ) {
        while let Some((index, _)) =
            self.sections.pop_if(|(index, around)| ends(&headings[*index], *around))
        {
            headings[index].end = at;
        }
    }
}

/// Generates unique heading ids in the same way as GitHub.
#[derive(Default)]
pub struct Slugs(HashMap<String, usize>);

impl Slugs {
    pub fn next(&mut self, heading: &str) -> String {
        let kept = heading.trim().chars().filter(|&c| c.is_alphanumeric() || " -_".contains(c));
        let slug = kept.collect::<String>().to_lowercase().replace(' ', "-");
        let slug = if slug.is_empty() { "section".to_owned() } else { slug };
        let mut id = slug.clone();
        while self.0.contains_key(&id) {
            let repeats = self.0.entry(slug.clone()).or_default();
            *repeats += 1;
            id = format!("{slug}-{repeats}");
        }
        self.0.insert(id.clone(), 0);
        id
    }
}
