//! Splits a lesson's text by heading, for the search index.

use pulldown_cmark::{Event, TagEnd};
use serde::Serialize;

use crate::course::lesson::parse::outline::OpenSections;
use crate::course::lesson::parse::{Lesson, parser};

#[derive(Debug, Default, Serialize)]
pub struct Passage {
    /// The section's heading. It and `id` are empty for the text before the first heading.
    heading: String,
    id: String,
    text: String,
}

impl Lesson {
    /// Returns the searchable text, without spoilers: hints, solutions and notes behind a question.
    pub fn passages(&self) -> Vec<Passage> {
        let mut passages = Vec::new();
        let text = self.summary.as_ref().map_or(String::new(), |summary| format!("{summary} "));
        let mut passage = Passage { text, ..Passage::default() };
        let (mut headings, mut blocks) =
            (self.headings.iter().peekable(), self.blocks.iter().peekable());
        let mut skipped = self.title_heading.as_ref().map_or(0..0, |title| title.range.clone());
        let mut open = OpenSections::default();
        for (event, range) in self.events() {
            if let Some(next) = headings.next_if(|heading| heading.range.start <= range.start) {
                open.advance(next);
                let (heading, id) = (next.text.clone(), next.id.clone());
                passages.push(std::mem::replace(
                    &mut passage,
                    Passage { heading, id, text: String::new() },
                ));
                skipped = next.range.clone();
            }
            let block = blocks.next_if(|block| block.range.start <= range.start);
            if open.is_folded() {
                continue;
            }
            if let Some(block) = block {
                let visible =
                    block.prose().skip(if block.ask.is_some() { block.notes.len() } else { 0 });
                visible.flat_map(|text| parser(&text.value)).for_each(|event| passage.add(&event));
                skipped = block.range.clone();
            } else if !skipped.contains(&range.start) {
                passage.add(&event);
            }
        }
        passages.push(passage);
        for passage in &mut passages {
            passage.text = passage.text.split_whitespace().collect::<Vec<_>>().join(" ");
        }
        passages.retain(|passage| passage.id.is_empty() || !passage.text.is_empty());
        passages
    }
}

impl Passage {
    fn add(&mut self, event: &Event<'_>) {
        match event {
            Event::Text(text) | Event::Code(text) => self.text.push_str(text),
            Event::End(TagEnd::Emphasis | TagEnd::Strong | TagEnd::Link) | Event::Start(_) => {}
            _ => self.text.push(' '),
        }
    }
}
