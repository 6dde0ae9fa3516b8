//! Strips ANSI escape codes from text, optionally returning the colours as styled ranges.

use std::borrow::Cow;

use anstyle_parse::{Params, Parser, Perform};
use serde::Serialize;

use super::is_unsafe_to_print;

const COLOURS: [&str; 8] = ["grey", "red", "green", "yellow", "blue", "magenta", "cyan", "white"];

/// A byte range within one line, and its terminal style.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Colour {
    pub start: usize,
    pub end: usize,
    /// Words such as `red bold`.
    pub style: String,
}

/// Strips ANSI codes, and escapes the characters that hide or reorder text.
pub fn plain(text: &str) -> Cow<'_, str> {
    if is_plain(text) {
        return text.into();
    }
    Screen::draw(text, false).0.into()
}

/// Renders text and its colours as a terminal would: a carriage return overwrites its line.
pub fn screen(text: &str) -> (String, Vec<Colour>) {
    if is_plain(text) { (text.to_owned(), Vec::new()) } else { Screen::draw(text, true) }
}

fn is_plain(text: &str) -> bool {
    !text.contains(|c| is_unsafe_to_print(c) && !matches!(c, '\n' | '\t'))
}

#[derive(Clone, Copy, Default, PartialEq)]
struct TextStyle {
    colour: Option<usize>,
    background: Option<usize>,
    bold: bool,
    dim: bool,
    underline: bool,
}

#[derive(Default)]
struct Screen {
    text: String,
    runs: Vec<(usize, usize, TextStyle)>,
    style: TextStyle,
    line_start: usize,
    redraws: bool,
    /// Nothing has been printed since the last carriage return.
    returned: bool,
}

impl Screen {
    fn draw(text: &str, redraws: bool) -> (String, Vec<Colour>) {
        let mut screen = Self { redraws, ..Self::default() };
        for line in text.split_inclusive('\n') {
            // Use a new parser for each line, so an unterminated code cannot swallow later lines.
            let mut parser = Parser::<anstyle_parse::Utf8Parser>::new();
            let content = line.strip_suffix('\n');
            content.unwrap_or(line).bytes().for_each(|byte| parser.advance(&mut screen, byte));
            if content.is_some() {
                screen.new_line();
            }
        }
        let colour =
            |&(start, end, style): &(_, _, TextStyle)| Colour { start, end, style: style.name() };
        let colours = screen.runs.iter().map(colour).collect();
        (screen.text, colours)
    }

    fn new_line(&mut self) {
        self.text.push('\n');
        self.line_start = self.text.len();
        self.returned = false;
    }

    fn erase_from(&mut self, start: usize) {
        self.text.truncate(start);
        while self.runs.pop_if(|run| run.0 >= start).is_some() {}
        if let Some(run) = self.runs.last_mut() {
            run.1 = run.1.min(start);
        }
    }
}

impl Perform for Screen {
    fn print(&mut self, character: char) {
        match (std::mem::take(&mut self.returned), self.redraws) {
            (true, true) => self.erase_from(self.line_start),
            (true, false) => self.new_line(),
            (false, _) => {}
        }
        let start = self.text.len();
        if is_unsafe_to_print(character) && character != '\t' {
            self.text.extend(character.escape_unicode());
        } else {
            self.text.push(character);
        }
        match self.runs.last_mut() {
            Some((_, end, last)) if *end == start && *last == self.style => *end = self.text.len(),
            _ if self.style != TextStyle::default() => {
                self.runs.push((start, self.text.len(), self.style))
            }
            _ => {}
        }
    }

    fn execute(&mut self, byte: u8) {
        match byte {
            b'\r' => self.returned = true,
            0x07 => {}
            0x08 if self.redraws => {
                let last = self.text[self.line_start..].chars().next_back();
                self.erase_from(self.text.len() - last.map_or(0, char::len_utf8));
            }
            _ => self.print(byte.into()),
        }
    }

    fn csi_dispatch(&mut self, params: &Params, intermediates: &[u8], _: bool, action: u8) {
        let mut codes = params.iter().flatten().copied();
        match action {
            b'm' if intermediates.is_empty() => self.style.apply(codes),
            // "Move the cursor to column 1", which spinners use as a carriage return.
            b'G' if self.redraws && codes.all(|column| column <= 1) => self.returned = true,
            _ => {}
        }
    }
}

impl TextStyle {
    fn apply(&mut self, mut codes: impl Iterator<Item = u16>) {
        while let Some(code) = codes.next() {
            let colour = Some(usize::from(code % 10));
            match code {
                0 => *self = Self::default(),
                1 => self.bold = true,
                2 => self.dim = true,
                4 => self.underline = true,
                22 => (self.bold, self.dim) = (false, false),
                24 => self.underline = false,
                30..=37 | 90..=97 => self.colour = colour,
                40..=47 | 100..=107 => self.background = colour,
                38 => self.colour = extended_colour(&mut codes),
                48 => self.background = extended_colour(&mut codes),
                39 => self.colour = None,
                49 => self.background = None,
                _ => {}
            }
        }
    }

    /// The style as words, like `red bold`. A background becomes `reverse`, to stay legible.
    fn name(self) -> String {
        let background = self.background.filter(|&colour| colour != 0);
        let colour = background.or(self.colour).or(self.dim.then_some(0));
        let words = [
            colour.map(|colour| COLOURS[colour]),
            background.map(|_| "reverse"),
            self.bold.then_some("bold"),
            self.underline.then_some("underline"),
        ];
        words.into_iter().flatten().collect::<Vec<_>>().join(" ")
    }
}

/// Maps a 256-colour or RGB code to the nearest of the eight basic colours.
fn extended_colour(codes: &mut impl Iterator<Item = u16>) -> Option<usize> {
    let channels = match (codes.next()?, codes.next()?) {
        (5, basic @ 0..=15) => return Some(usize::from(basic % 8)),
        (5, cube @ 16..=231) => [36, 6, 1].map(|place| (cube - 16) / place % 6 * 51),
        (5, _) => return Some(0),
        (_, red) => [red, codes.next()?, codes.next()?],
    };
    let threshold = channels.iter().max()?.max(&128) / 3 * 2;
    Some(channels.iter().rev().fold(0, |bits, &level| bits << 1 | usize::from(level > threshold)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn styles(text: &str) -> Vec<(String, String)> {
        let (text, colours) = screen(text);
        colours.into_iter().map(|c| (text[c.start..c.end].to_owned(), c.style)).collect()
    }

    #[test]
    fn colours_become_data_and_end_with_their_line() {
        let found = styles("\x1b[1;31mno\nway\x1b[m ok \x1b[38;2;0;200;0myes\x1b[48;5;196m!");
        let wanted =
            [("no", "red bold"), ("way", "red bold"), ("yes", "green"), ("!", "red reverse")];
        assert_eq!(found, wanted.map(|(text, style)| (text.to_owned(), style.to_owned())));
    }

    #[test]
    fn output_is_redrawn_and_other_text_is_kept() {
        assert_eq!(screen("\x1b[32m10%\r100%\r\néx\x08\x08e\r").0, "100%\ne");
        assert_eq!(plain("one\rtwo\r\nthree"), "one\ntwo\nthree");
    }

    #[test]
    fn an_unterminated_code_does_not_hide_later_lines() {
        assert_eq!(plain("a\x1b]0;title\nb"), "a\nb");
    }

    #[test]
    fn characters_that_hide_text_are_escaped() {
        assert_eq!(plain("a\u{202e}b\0\tc"), "a\\u{202e}b\\u{0}\tc");
    }
}
