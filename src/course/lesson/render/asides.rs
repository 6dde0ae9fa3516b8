//! Moves footnotes into the text where a list at the end of the page would give something away.
//!
//! A footnote that is cited only in a hint, a solution or a note becomes an aside in parentheses.

use std::ops::Range;

use pulldown_cmark::{Event, Tag};

use crate::course::lesson::Lesson;
use crate::course::lesson::parse::parser;

/// How far footnotes that cite footnotes are followed. They may form a ring.
const MAX_DEPTH: usize = 3;

/// A replacement of Markdown source.
pub type Edit = (Range<usize>, String);

impl Lesson {
    /// Returns the edits for the footnotes that only hints and solutions cite.
    pub fn asides(&self) -> Vec<Edit> {
        edits(&self.text, self.events(), |at| self.is_folded(at))
    }

    /// Returns a note or a question with its footnotes as asides. The lesson may define them.
    pub fn with_asides(&self, note: &str) -> String {
        if !note.contains("[^") {
            return note.to_owned();
        }
        let mut text = format!("{note}\n\n");
        for (event, range) in self.events() {
            if let Event::Start(Tag::FootnoteDefinition(_)) = event {
                text.extend([&self.text[range], "\n\n"]);
            }
        }
        let edits = edits(&text, parser(&text).into_offset_iter(), |_| true);
        apply(&text, 0..text.len(), &edits).trim_end().to_owned()
    }
}

/// Returns `text[within]` with the edits that lie inside it. They must be in order.
pub fn apply(text: &str, within: Range<usize>, edits: &[Edit]) -> String {
    let (mut out, mut copied) = (String::new(), within.start);
    for (range, new) in edits.iter().filter(|(range, _)| range.end <= within.end) {
        if range.start >= copied {
            out.extend([&text[copied..range.start], new]);
            copied = range.end;
        }
    }
    out + &text[copied..within.end]
}

/// Removes each footnote with no citation in view, and puts its text in place of its citations.
fn edits<'a>(
    text: &str,
    events: impl Iterator<Item = (Event<'a>, Range<usize>)>,
    is_hidden: impl Fn(usize) -> bool,
) -> Vec<Edit> {
    let (mut definitions, mut citations) = (Vec::new(), Vec::new());
    for (event, range) in events {
        match event {
            Event::Start(Tag::FootnoteDefinition(label)) => {
                definitions.push((label.to_lowercase(), range))
            }
            Event::FootnoteReference(label) => citations.push((label.to_lowercase(), range)),
            _ => {}
        }
    }
    let footnotes = Footnotes { text, definitions, citations };
    // Moving a footnote hides the citations in it, so others may follow.
    let mut moved: Vec<&(String, Range<usize>)> = Vec::new();
    let is_out_of_view = |at: usize, moved: &[&(String, Range<usize>)]| {
        is_hidden(at) || moved.iter().any(|(_, range)| range.contains(&at))
    };
    while let Some(next) = footnotes.definitions.iter().find(|definition| {
        !moved.contains(definition)
            && footnotes.citing(&definition.0).all(|it| is_out_of_view(it.start, &moved))
    }) {
        moved.push(next);
    }
    let mut edits = Vec::new();
    for (label, definition) in moved {
        edits.extend(
            footnotes.citing(label).map(|range| (range.clone(), footnotes.aside(label, 0))),
        );
        edits.push((definition.clone(), String::new()));
    }
    edits.sort_by_key(|(range, _)| range.start);
    edits
}

/// The label and the place of each footnote of a text, and of each citation.
struct Footnotes<'a> {
    text: &'a str,
    definitions: Vec<(String, Range<usize>)>,
    citations: Vec<(String, Range<usize>)>,
}

impl Footnotes<'_> {
    fn citing(&self, label: &str) -> impl Iterator<Item = &Range<usize>> {
        self.citations.iter().filter(move |(cited, _)| cited == label).map(|(_, range)| range)
    }

    /// A footnote's text on one line, in parentheses, with those that it cites.
    fn aside(&self, label: &str, depth: usize) -> String {
        let definition = self.definitions.iter().find(|(own, _)| own == label);
        let Some((_, range)) = definition.filter(|_| depth < MAX_DEPTH) else {
            return String::new();
        };
        let inner = self.citations.iter().filter(|(_, place)| range.contains(&place.start));
        let inner: Vec<Edit> =
            inner.map(|(label, place)| (place.clone(), self.aside(label, depth + 1))).collect();
        let source = apply(self.text, range.clone(), &inner);
        let (_, words) = source.split_once("]:").unwrap_or_default();
        format!(" ({})", crate::text::one_line(words))
    }
}
