//! The text report, in the style of rustc. It has terminal styles, which the console can strip.

use annotate_snippets::{AnnotationKind, Element, Group, Origin, Padding, Renderer, Snippet};
use anstream::adapter::strip_str;
use anstyle::AnsiColor;

use super::{Counts, Detail, FileReport, Located, Place, Report};
use crate::input::Position;
use crate::lint::Level;
use crate::text::{count, list, printable, printable_lines};

/// One file's findings, each followed by an empty line.
pub fn findings(file: &FileReport, detail: Detail) -> String {
    // Excerpts are already truncated, so stop the renderer from truncating them again.
    let renderer = Renderer::styled().term_width(usize::from(u16::MAX));
    let path = printable(&file.path);
    let mut out = String::new();
    for finding in &file.findings {
        out.extend(renderer.render(&[group(&path, finding)]).lines().filter_map(with_arrow));
        out.push('\n');
    }
    let Counts { errors, warnings, notes } = file.counts;
    let wanted = errors + warnings + if detail.lowest == Level::Note { notes } else { 0 };
    if let more @ 1.. = wanted.saturating_sub(file.findings.len()) {
        out += &format!(
            "… and {} in {path}; --format json lists them all\n\n",
            count(more, "more finding")
        );
    }
    out
}

/// One file's findings, a line each: `path:line:column: level[rule] message`.
pub fn concise(file: &FileReport) -> String {
    // A CI runner obeys a line that starts with `::`.
    let dot = if file.path.trim_start().starts_with("::") { "./" } else { "" };
    let path = printable(&file.path);
    let line = |Located { rule, level, message, place, .. }: &Located| {
        let colour = match level {
            Level::Error => AnsiColor::Red,
            Level::Warning => AnsiColor::Yellow,
            Level::Note => AnsiColor::Green,
        };
        let (style, Position { line, column }) = (colour.on_default().bold(), place.start);
        let (level, rule, message) = (level.name(), rule.name(), printable(message));
        format!("{dot}{path}:{line}:{column}: {style}{level}[{rule}]{style:#} {message}\n")
    };
    file.findings.iter().map(line).collect()
}

/// The lines that `-v` adds, on how each file was read.
pub fn reading(report: &Report) -> String {
    let read = report.files.iter().filter_map(|file| {
        let at = file.messages_at.as_deref().map(|at| format!(", messages at {}", printable(at)));
        Some(format!(
            "Read {} as {}{}\n",
            printable(&file.path),
            file.format?,
            at.unwrap_or_default()
        ))
    });
    let skipped =
        report.skipped.iter().map(|path| format!("Skipped {}: no transcript\n", printable(path)));
    read.chain(skipped).collect()
}

/// The summary line. `done` is its first word, such as "Checked".
pub fn summary(report: &Report, done: &str, detail: Detail) -> String {
    let Counts { errors, warnings, notes } = report.counts();
    let found = [(errors, "error"), (warnings, "warning"), (notes, "note")];
    let mut found: Vec<String> =
        found.iter().filter(|(number, _)| *number > 0).map(|&(n, noun)| count(n, noun)).collect();
    if errors == 0 {
        found.insert(0, "no errors".into());
    }
    let line = format!("{done} {}", count(report.files.len(), "file"))
        + &left_out(report.skipped.len(), report.not_looked_at);
    let hint = if notes > 0 && detail.lowest > Level::Note { " (-v shows notes)" } else { "" };
    let accepted = match report.baselined {
        0 => String::new(),
        number => format!("; the baseline leaves out {}", count(number, "finding")),
    };
    format!("{line}: {}{hint}{accepted}.\n", list(found, "and"))
}

/// The words of a summary on the files that were left out, starting with a comma if there are any.
pub fn left_out(skipped: usize, not_looked_at: usize) -> String {
    let counts = [("skipped", skipped), ("did not look at", not_looked_at)].into_iter();
    counts.filter(|it| it.1 > 0).map(|(words, number)| format!(", {words} {number}")).collect()
}

/// Replaces the renderer's `:::` before a related location with `-->`, or drops it if it has no
/// path. CI runners treat `::` as a command, and editors link only the arrow.
fn with_arrow(line: &str) -> Option<String> {
    match strip_str(line).to_string().trim() {
        ":::" => None,
        plain if plain.starts_with(":::") => Some(line.replacen(":::", "-->", 1) + "\n"),
        _ => Some(format!("{line}\n")),
    }
}

fn group<'a>(path: &'a str, finding: &'a Located) -> Group<'a> {
    let level = match finding.level {
        Level::Error => annotate_snippets::Level::ERROR,
        Level::Warning => annotate_snippets::Level::WARNING,
        Level::Note => annotate_snippets::Level::NOTE,
    };
    let mut elements = shown_place(path, &finding.place, AnnotationKind::Primary, None);
    for (place, label) in &finding.related {
        elements.push(Padding.into());
        elements.extend(shown_place(path, place, AnnotationKind::Context, Some(label)));
    }
    if !finding.help.is_empty() {
        elements
            .push(annotate_snippets::Level::HELP.message(printable_lines(&finding.help)).into());
    }
    level
        .primary_title(printable_lines(&finding.message))
        .id(finding.rule.name())
        .elements(elements)
}

fn shown_place<'a>(
    path: &'a str,
    place: &'a Place,
    kind: AnnotationKind,
    label: Option<&str>,
) -> Vec<Element<'a>> {
    let line = place.start.line as usize;
    let origin = Origin::path(path).line(line).char_column(place.start.column as usize);
    let snippet = place.excerpt.as_ref().map(|excerpt| {
        let mark = kind.span(excerpt.marked.clone()).label(label.map(printable));
        Snippet::source(&excerpt.text).line_start(line).fold(false).annotation(mark).into()
    });
    [origin.into()].into_iter().chain(snippet).collect()
}
