//! A lesson's body as Markdown: the author's own text, with its blocks filled in.

use std::ops::Range;

use crate::course::Page;
use crate::course::lesson::Lesson;
use crate::course::lesson::parse::outline::{OpenSections, Section};
use crate::render::Flavor;
use crate::render::html::escape;

/// `pieces` holds the markup of each of the page's excerpts. The title heading is left out.
pub fn body(page: &Page, pieces: Vec<String>, flavor: Flavor) -> String {
    let lesson = &page.lesson;
    let mut edits: Vec<_> = page.places().zip(pieces).collect();
    edits.extend(lesson.title_heading.iter().map(|title| (title.range.clone(), String::new())));
    edits.extend(folds(lesson, flavor));
    edits.sort_by_key(|(place, _)| place.start);

    let mut out = String::new();
    let mut copied = lesson.body_start;
    for (place, markup) in edits {
        push_prose(&mut out, &lesson.text[copied..place.start]);
        copied = place.end;
        let margin =
            if place.is_empty() { String::new() } else { margin(&lesson.text, place.start) };
        let markup = markup.trim_end();
        if margin.is_empty() {
            out.truncate(out.trim_end().len());
            out.extend(["\n\n", markup, "\n\n"]);
        } else {
            // A blank line keeps it apart from the text that followed the fence.
            out.extend([&markup.replace('\n', &format!("\n{margin}")), "\n", margin.trim_end()]);
        }
    }
    push_prose(&mut out, &lesson.text[copied..]);
    format!("{}\n", out.trim_start_matches('\n').trim_end())
}

fn push_prose(out: &mut String, prose: &str) {
    let prose = prose.replace("\r\n", "\n");
    out.push_str(if out.ends_with("\n\n") { prose.trim_start_matches('\n') } else { &prose });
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
        "</details>\n".repeat(sections.into_iter().filter(|s| s.is_folded()).count())
    };
    let mut open = OpenSections::default();
    let mut edits = Vec::new();
    for heading in &lesson.headings {
        let start = heading.range.start;
        edits.push((start..start, ends(open.pass(heading))));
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
