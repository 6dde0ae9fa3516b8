//! Extracts a few short lines around a span, masked and safe to print.

use std::ops::Range;

use crate::input::json::Span;
use crate::privacy::MaskedSource;
use crate::text::is_unsafe_to_print;

/// The most bytes on each side of the span that an excerpt can include.
const REACH: u64 = 16 << 10;
const CHARACTERS_BEFORE: usize = 32;
const CHARACTERS_PER_LINE: usize = 96;
const LINES: usize = 4;

#[derive(Debug)]
pub struct Excerpt {
    /// The excerpt's lines, from the one on which the span starts.
    pub text: String,
    pub marked: Range<usize>,
}

impl Excerpt {
    pub fn of(source: &MaskedSource<'_>, span: Span) -> Option<Self> {
        let from = span.start.saturating_sub(REACH);
        let before = source.text(Span::new(from, span.start));
        let inside = source.text(Span::new(span.start, span.end.min(span.start + REACH)));
        let after = source.text(Span::new(span.end, span.start + REACH));
        let text = [&*before, &*inside, &*after].concat();
        let marked = before.len()..before.len() + inside.len();
        Some(cut(&text, marked)).filter(|excerpt| !excerpt.text.trim().is_empty())
    }
}

fn cut(text: &str, marked: Range<usize>) -> Excerpt {
    let line_start = text[..marked.start].rfind(['\n', '\r']).map_or(0, |end| end + 1);
    let mut lead = text[line_start..marked.start].char_indices().rev();
    let fits = text[line_start..].chars().take(CHARACTERS_PER_LINE).any(|c| c == '\n' || c == '\r');
    let skipped = lead.nth(CHARACTERS_BEFORE).filter(|_| !fits).map_or(0, |(index, _)| index);
    let mut shown = String::from(if skipped > 0 { "…" } else { "" });
    let (mut start, mut end) = (None, None);
    let (mut lines, mut width) = (1, 0);
    let first = line_start + skipped;
    for (at, character) in text[first..].char_indices().map(|(at, c)| (first + at, c)) {
        if at >= marked.start {
            start.get_or_insert(shown.len());
        }
        if at >= marked.end {
            end.get_or_insert(shown.len());
        }
        width += 1;
        match character {
            '\r' if text[at + 1..].starts_with('\n') && end.is_none() && lines < LINES => {}
            '\n' | '\r' if end.is_some() || lines == LINES => break,
            '\n' | '\r' => {
                shown.push('\n');
                (lines, width) = (lines + 1, 0);
            }
            _ if width > CHARACTERS_PER_LINE => {
                shown.extend((width == CHARACTERS_PER_LINE + 1).then_some('…'))
            }
            '\t' => shown.push('\t'),
            _ if is_unsafe_to_print(character) => shown.extend(character.escape_default()),
            '[' if crate::text::opens_ci_command(&shown) => shown.push_str(" ["),
            _ => shown.push(character),
        }
    }
    let start = start.unwrap_or(shown.len());
    Excerpt { marked: start..end.unwrap_or(shown.len()).max(start), text: shown }
}
