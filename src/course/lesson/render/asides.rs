//! Moves footnotes into the text where a list at the end of the page would give something away.
//!
//! A footnote that is cited only in a hint, a solution or a note becomes an aside in parentheses.

use std::ops::Range;

use pulldown_cmark::{Event, Tag};

use crate::course::lesson::Lesson;
use crate::course::lesson::parse::parser;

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
    let mut edits = Vec::new();
    for (label, definition) in definitions {
        let own = citations.iter().filter(|(cited, _)| *cited == label).map(|(_, range)| range);
        if own.clone().all(|range| is_hidden(range.start)) {
            let (_, words) = text[definition.clone()].split_once("]:").unwrap_or_default();
            let aside = format!(" ({})", words.split_whitespace().collect::<Vec<_>>().join(" "));
            edits.extend(own.map(|range| (range.clone(), aside.clone())));
            edits.push((definition, String::new()));
        }
    }
    edits.sort_by_key(|(range, _)| range.start);
    edits
}
