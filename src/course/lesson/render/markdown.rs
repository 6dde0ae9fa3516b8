//! Renders a lesson's body as Markdown: the author's text, with each block replaced by its excerpt.

use std::ops::Range;

use crate::course::Page;
use crate::course::lesson::Lesson;
use crate::course::lesson::parse::outline::{OpenSections, Section};
use crate::render::Flavor;
use crate::render::html::escape;

/// Renders the body without its title heading. `pieces` is the Markdown of each excerpt, in order.
pub fn body(page: &Page, pieces: Vec<String>, flavor: Flavor) -> String {
    let lesson = &page.lesson;
    let mut edits: Vec<_> = page.ranges().zip(pieces).collect();
    edits.extend(lesson.title_heading.iter().map(|title| (title.range.clone(), String::new())));
    edits.extend(folds(lesson, flavor));
    edits.sort_by_key(|(range, _)| range.start);

    let mut out = String::new();
    let mut copied = lesson.body_start;
    for (range, markup) in edits {
        push_prose(&mut out, &lesson.text[copied..range.start]);
        copied = range.end;
        let indent =
            if range.is_empty() { String::new() } else { indent(&lesson.text, range.start) };
        let markup = markup.trim_end();
        if indent.is_empty() {
            out.truncate(out.trim_end().len());
            out.extend(["\n\n", markup, "\n\n"]);
        } else {
            // Add a blank line to separate the excerpt from the text after the block.
            out.extend([&markup.replace('\n', &format!("\n{indent}")), "\n", indent.trim_end()]);
        }
    }
    push_prose(&mut out, &lesson.text[copied..]);
    format!("{}\n", out.trim_start_matches('\n').trim_end())
}

fn push_prose(out: &mut String, prose: &str) {
    let prose = prose.replace("\r\n", "\n");
    out.push_str(if out.ends_with("\n\n") { prose.trim_start_matches('\n') } else { &prose });
}

/// Returns the prefix that keeps the later lines of the block at `start` in its list item or quote.
fn indent(text: &str, start: usize) -> String {
    let line = text[..start].rsplit('\n').next().unwrap_or("");
    line.chars().map(|mark| if matches!(mark, '>' | '\t') { mark } else { ' ' }).collect()
}

/// Returns the text edits that wrap hint and solution sections in `<details>`.
fn folds(lesson: &Lesson, flavor: Flavor) -> Vec<(Range<usize>, String)> {
    let markdown = if flavor == Flavor::Jekyll { r#" markdown="1""# } else { "" };
    let ends = |sections: Vec<Section>| {
        "</details>\n".repeat(sections.into_iter().filter(|s| s.is_folded()).count())
    };
    let mut open = OpenSections::default();
    let mut edits = Vec::new();
    for heading in &lesson.headings {
        let start = heading.range.start;
        edits.push((start..start, ends(open.advance(heading))));
        if heading.section.is_some_and(Section::is_folded) {
            let (id, title) = (escape(&heading.id), escape(&heading.text));
            let fold = format!("<details id=\"{id}\"{markdown}>\n<summary>{title}</summary>");
            edits.push((heading.range.clone(), fold));
        }
    }
    let end = lesson.text.len();
    edits.push((end..end, ends(open.end_all())));
    edits.retain(|(_, markup)| !markup.is_empty());
    edits
}
