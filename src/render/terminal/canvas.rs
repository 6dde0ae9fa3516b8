//! A buffer of styled terminal lines, wrapped or truncated to a fixed width.

use std::fmt::Write;

use anstyle::{AnsiColor, Style};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::render::view::Tone;

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const ACCENT: Style = AnsiColor::Blue.on_default().bold();

pub type Span<'a> = (Style, &'a str);

pub fn tone_style(tone: Tone) -> (Style, &'static str) {
    match tone {
        Tone::Good => (AnsiColor::Green.on_default(), "✓"),
        Tone::Bad => (AnsiColor::Red.on_default(), "✗"),
        Tone::Warn => (AnsiColor::Yellow.on_default(), "!"),
        Tone::Plain => (DIM, "·"),
    }
}

pub struct Canvas {
    pub width: usize,
    out: String,
}

impl Canvas {
    pub fn new(width: usize) -> Self {
        Self { width: width.max(30), out: String::new() }
    }

    /// Returns the text. The bracket of a CI command becomes a lookalike of equal width.
    pub fn finish(self) -> String {
        crate::text::break_ci_commands(self.out.trim_end().into(), "⟦") + "\n"
    }

    /// Adds a blank line, unless the output is empty or already ends with one.
    pub fn blank_line(&mut self) {
        if !self.out.is_empty() && !self.out.ends_with("\n\n") {
            self.out.push('\n');
        }
    }

    /// Writes wrapped text, preserving its spaces. Each row starts with `gutter`, so that recorded
    /// text is never first on a line, where a CI runner would look for a command.
    pub fn verbatim(&mut self, gutter: Span<'_>, spans: &[Span<'_>]) {
        let room = self.width.saturating_sub(gutter.1.width()).max(8);
        let mut used = 0;
        let is_blank = spans.iter().all(|(_, text)| text.is_empty());
        self.push((gutter.0, if is_blank { gutter.1.trim_end() } else { gutter.1 }));
        for &(style, text) in spans {
            let mut row = String::new();
            for word in text.replace('\t', "    ").split_inclusive(' ') {
                // Wrap before a short word instead of splitting it.
                let mut whole = Some(word.width()).filter(|&width| width <= room / 4);
                for character in word.chars() {
                    let width = character.width().unwrap_or(0);
                    if used + whole.take().unwrap_or(width) > room {
                        self.push((style, &std::mem::take(&mut row)));
                        self.end_line();
                        self.push(gutter);
                        used = 0;
                    }
                    row.push(character);
                    used += width;
                }
            }
            self.push((style, &row));
        }
        self.end_line();
    }

    /// Writes text wrapped at word boundaries. Each row starts with `gutter`.
    pub fn words(&mut self, gutter: Span<'_>, (style, text): Span<'_>) {
        let room = self.width.saturating_sub(gutter.1.width()).max(8);
        let options = textwrap::Options::new(room)
            .wrap_algorithm(textwrap::WrapAlgorithm::FirstFit)
            .word_separator(textwrap::WordSeparator::AsciiSpace)
            .word_splitter(textwrap::WordSplitter::NoHyphenation);
        for row in textwrap::wrap(&text.replace('\t', "    "), options) {
            self.push((gutter.0, if row.is_empty() { gutter.1.trim_end() } else { gutter.1 }));
            self.push((style, &row));
            self.end_line();
        }
    }

    /// Writes one row with `right` aligned to the right edge, truncating `left` to fit.
    pub fn row(&mut self, left: &[Span<'_>], right: Span<'_>) {
        let mut room =
            self.width.saturating_sub(right.1.width() + usize::from(!right.1.is_empty()));
        for &(style, text) in left {
            let text = truncate(text, room);
            room = room.saturating_sub(text.width());
            self.push((style, &text));
        }
        self.out.extend(std::iter::repeat_n(' ', room + 1));
        self.push(right);
        self.end_line();
    }

    fn push(&mut self, (style, text): Span<'_>) {
        if !text.is_empty() {
            let _ = write!(self.out, "{style}{text}{style:#}");
        }
    }

    fn end_line(&mut self) {
        self.out.truncate(self.out.trim_end_matches(' ').len());
        self.out.push('\n');
    }
}

/// Cuts `text` to `room` columns, ending with `…` if any were removed.
pub fn truncate(text: &str, room: usize) -> String {
    if text.width() <= room {
        return text.to_owned();
    }
    let mut used = 1;
    let fits = |character: &char| {
        used += character.width().unwrap_or(0);
        used <= room
    };
    text.chars().take_while(fits).chain((room > 0).then_some('…')).collect()
}
