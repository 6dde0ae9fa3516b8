//! A lesson's body as Markdown: the author's own text, with its blocks filled in.

use std::ops::Range;

use super::outline::{OpenSections, Section};
use super::{Lesson, Page};
use crate::render::Flavor;
use crate::render::html::escape;

/// `pieces` holds the markup of each of the page's excerpts. The title heading is left out.
pub fn body(page: &Page, pieces: Vec<String>, flavor: Flavor) -> String {
    let lesson = &page.lesson;
    let fill = |(place, markup): (Range<usize>, String)| {
        let margin = margin(&lesson.text, place.start);
        let indented = markup.trim_end().replace('\n', &format!("\n{margin}"));
        // Blank lines keep it apart from a paragraph that the fence stood right next to.
        let before = if margin.is_empty() { "\n" } else { "" };
        let after = if place.is_empty() { "\n\n" } else { "\n" };
        (place, format!("{before}{indented}{after}{}", margin.trim_end()))
    };
    let mut edits: Vec<_> = page.places().zip(pieces).map(fill).collect();
    edits.extend(lesson.title_heading.iter().map(|title| (title.range.clone(), String::new())));
    edits.extend(folds(lesson, flavor));
    edits.sort_by_key(|(place, _)| place.start);

    let mut out = String::new();
    let mut copied = lesson.body_start;
    for (place, markup) in edits {
        out.push_str(&lesson.text[copied..place.start].replace("\r\n", "\n"));
        out.push_str(&markup);
        copied = place.end;
    }
    out.push_str(&lesson.text[copied..].replace("\r\n", "\n"));
    format!("{}\n", out.trim_start_matches('\n').trim_end())
}

/// What each further line of a block needs in front, to stay in its list item or quote.
fn margin(text: &str, start: usize) -> String {
    let line = text[..start].rsplit('\n').next().unwrap_or("");
    line.chars().map(|mark| if matches!(mark, '>' | '\t') { mark } else { ' ' }).collect()
}

/// Puts hints and solutions in `<details>`.
fn folds(lesson: &Lesson, flavor: Flavor) -> Vec<(Range<usize>, String)> {
    let markdown = if flavor == Flavor::Jekyll { r#" markdown="1""# } else { "" };
    let ends = |sections: Vec<Section>| {
        "\n</details>\n\n".repeat(sections.into_iter().filter(|s| s.is_folded()).count())
    };
    let mut open = OpenSections::default();
    let mut edits = Vec::new();
    for heading in &lesson.headings {
        let start = heading.range.start;
        edits.push((start..start, ends(open.pass(heading))));
        if heading.section.is_some_and(Section::is_folded) {
            let (id, title) = (escape(&heading.id), escape(&heading.text));
            let fold = format!("\n<details id=\"{id}\"{markdown}>\n<summary>{title}</summary>\n\n");
            edits.push((heading.range.clone(), fold));
        }
    }
    let end = lesson.text.len();
    edits.push((end..end, format!("\n{}", ends(open.end_all()))));
    edits
}
