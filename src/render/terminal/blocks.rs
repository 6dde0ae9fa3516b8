//! Draws blocks (prose, diffs, listings, plans and tables) for a terminal.

use anstyle::{AnsiColor, Style};

use super::canvas::{BOLD, Canvas, DIM, PLAIN, Span};
use crate::render::view::{Block, DiffLine, Listing, Mark, Row, folds};
use crate::text::count;

/// A long listing keeps this many lines at each end.
const END_LINES: usize = 10;

pub struct BlockWriter<'a> {
    pub canvas: &'a mut Canvas,
    pub gutter: Span<'a>,
    /// If true, long listings and diffs are shown in full.
    pub show_all: bool,
}

impl BlockWriter<'_> {
    pub fn draw(&mut self, blocks: &[Block]) {
        for block in blocks {
            match block {
                Block::Prose { text } => self.canvas.words(self.gutter, (PLAIN, text)),
                Block::Remark { text } | Block::Image { description: text, .. } => {
                    self.canvas.words(self.gutter, (DIM, text));
                }
                Block::Listing(Listing { style: "typed", text, .. }) => {
                    self.canvas.words(self.gutter, (PLAIN, text));
                }
                Block::Listing(listing) => self.listing(listing),
                Block::Diff { path, caption, applied, unknown, lines } => {
                    let fate = match (applied, unknown) {
                        (_, true) => "not known if applied",
                        (false, _) => "not applied",
                        _ => "",
                    };
                    let words = [path.as_str(), caption, fate];
                    let words: Vec<&str> = words.into_iter().filter(|w| !w.is_empty()).collect();
                    if !words.is_empty() {
                        self.canvas.words(self.gutter, (DIM, &words.join(" · ")));
                    }
                    self.lines(&lines.iter().map(diff_line).collect::<Vec<_>>(), &[]);
                }
                Block::Plan { items } => {
                    for item in items {
                        let (style, sign) = match item.status {
                            "done" => (DIM, "[x]"),
                            "active" => (BOLD, "[>]"),
                            _ => (PLAIN, "[ ]"),
                        };
                        self.canvas.words(self.gutter, (style, &format!("{sign} {}", item.text)));
                    }
                }
                Block::Fields { rows } => rows.iter().for_each(|row| self.row(row)),
            }
        }
    }

    fn row(&mut self, row: &Row) {
        let value = row.value.as_deref().unwrap_or_default();
        self.canvas.verbatim(self.gutter, &[(DIM, &row.name), (DIM, ": "), (PLAIN, value)]);
        let gutter = (self.gutter.0, &*format!("{}  ", self.gutter.1));
        BlockWriter { canvas: self.canvas, gutter, show_all: self.show_all }.draw(&row.blocks);
    }

    fn listing(&mut self, listing: &Listing) {
        let Listing { style, text, first_line, colours, .. } = listing;
        let margins: Vec<String> = (0..text.split('\n').count())
            .map(|index| match first_line {
                Some(first) => format!("{:>3} ", first + index),
                None if *style == "command" => if index == 0 { "$ " } else { "  " }.to_owned(),
                None => String::new(),
            })
            .collect();
        let base = if *style == "command" { BOLD } else { PLAIN };
        let mut colours = colours.iter().peekable();
        let mut at = 0;
        let mut lines = Vec::new();
        for (line, margin) in text.split('\n').zip(&margins) {
            let (mut spans, end) = (vec![(DIM, margin.as_str())], at + line.len());
            while let Some(colour) = colours.next_if(|colour| colour.end <= end) {
                spans.push((base, &text[at..colour.start]));
                spans.push((parse_style(&colour.style), &text[colour.start..colour.end]));
                at = colour.end;
            }
            spans.push((base, &text[at..end]));
            lines.push(spans);
            at = end + 1;
        }
        self.lines(&lines, &listing.failures);
    }

    fn lines(&mut self, lines: &[Vec<Span<'_>>], failures: &[usize]) {
        for stretch in folds::stretches(lines.len(), END_LINES, END_LINES, failures) {
            let lines = &lines[stretch.start..stretch.end];
            if stretch.folded && !self.show_all {
                let notice = format!("… {} (--all shows them)", count(lines.len(), "more line"));
                self.canvas.verbatim(self.gutter, &[(DIM, &notice)]);
            } else {
                lines.iter().for_each(|spans| self.canvas.verbatim(self.gutter, spans));
            }
        }
    }
}

fn diff_line(line: &DiffLine) -> Vec<Span<'_>> {
    let (style, sign) = match line.mark {
        Mark::Added => (AnsiColor::Green.on_default(), "+ "),
        Mark::Removed => (AnsiColor::Red.on_default(), "- "),
        Mark::Same => (PLAIN, "  "),
        Mark::Gap => (DIM, "… "),
    };
    let styles = [style, style.invert()].into_iter().cycle();
    [(style, sign)].into_iter().chain(styles.zip(line.pieces.iter().map(String::as_str))).collect()
}

fn parse_style(words: &str) -> Style {
    words.split(' ').fold(PLAIN, |style, word| {
        let colour = match word {
            "bold" => return style.bold(),
            "underline" => return style.underline(),
            "reverse" => return style.invert(),
            "grey" => return style.dimmed(),
            "red" => AnsiColor::Red,
            "green" => AnsiColor::Green,
            "yellow" => AnsiColor::Yellow,
            "blue" => AnsiColor::Blue,
            "magenta" => AnsiColor::Magenta,
            "cyan" => AnsiColor::Cyan,
            _ => return style,
        };
        style.fg_color(Some(colour.into()))
    })
}
