//! Renders a lesson's body as Markdown: the author's text, with each block replaced by its excerpt.

use std::ops::Range;

use super::{asides, flavor};
use crate::course::Page;
use crate::course::lesson::Lesson;
use crate::course::lesson::parse::outline::Section;
use crate::render::Flavor;
use crate::render::html::escape;
use crate::text::strings::Strings;

/// Renders the body without its title heading. `pieces` is the Markdown of each excerpt, in order.
pub fn body(page: &Page, pieces: Vec<String>, flavor: Flavor, strings: &Strings) -> String {
    let lesson = &page.lesson;
    let mut edits: Vec<_> = page.ranges().zip(pieces).collect();
    edits.extend(lesson.title_heading.iter().map(|title| (title.range.clone(), String::new())));
    edits.extend(folds(lesson, flavor));
    edits.sort_by_key(|(range, _)| (range.start, range.end));

    let mut in_prose = lesson.asides();
    in_prose.extend(flavor::edits(&lesson.text, lesson.body_start, flavor, strings));
    in_prose.sort_by_key(|(range, _)| range.start);
    let prose = |range| asides::apply(&lesson.text, range, &in_prose);

    let mut out = String::new();
    let mut copied = lesson.body_start;
    for (range, markup) in edits {
        push_prose(&mut out, &prose(copied..range.start));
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
    push_prose(&mut out, &prose(copied..lesson.text.len()));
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
    let mut edits = Vec::new();
    for heading in lesson.headings.iter().filter(|it| it.section.is_some_and(Section::is_folded)) {
        let (id, title) = (escape(&heading.id), escape(&heading.text).replace('{', "&#123;"));
        let fold =
            format!("<details id=\"{id}\"{}>\n<summary>{title}</summary>", flavor.fold_attribute());
        edits.extend([
            (heading.range.clone(), fold),
            (heading.end..heading.end, "</details>".into()),
        ]);
    }
    edits
}
