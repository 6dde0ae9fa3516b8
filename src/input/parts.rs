//! Cuts a data set into parts that can be read alone.
//!
//! A part of an array is an array. The comma between two parts is the closing bracket of one and
//! the opening bracket of the next, so that every other byte keeps its place.

use super::{Position, resync};

/// How the rows of a data set are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rows {
    Lines,
    Array,
}

impl Rows {
    /// The index of each line break or comma between two rows. `text` starts as a part does.
    pub fn separators(self, text: &[u8]) -> Box<dyn Iterator<Item = usize> + '_> {
        let starts_row = |rest: &[u8]| matches!(rest.first(), Some(b'{' | b'['));
        match self {
            Self::Lines => Box::new(
                memchr::memchr_iter(b'\n', text).filter(move |at| starts_row(&text[at + 1..])),
            ),
            Self::Array => Box::new(
                resync::punctuation(text)
                    .take_while(|&(_, depth)| depth > 0)
                    .filter(move |&(at, depth)| {
                        depth == 1
                            && text[at] == b','
                            && starts_row(text[at + 1..].trim_ascii_start())
                    })
                    .map(|(at, _)| at),
            ),
        }
    }

    /// Makes a part of the text up to and including a separator.
    pub fn close(self, part: &mut [u8]) {
        if let (Self::Array, Some(last)) = (self, part.last_mut()) {
            *last = b']';
        }
    }
}

/// How much of a file comes before one of its parts.
#[derive(Clone, Copy, Debug, Default)]
pub struct Offset {
    pub lines: u64,
    /// The characters before it on its first line.
    pub columns: u64,
    /// The items before it, if the file is one array.
    pub items: usize,
    pub conversations: usize,
}

impl Offset {
    /// The position in the file of one in the part.
    pub fn place(self, at: Position) -> Position {
        let column = at.column + if at.line == 1 { self.columns } else { 0 };
        Position { line: at.line + self.lines, column }
    }

    /// The offset of the next part, if this one has the given `length`.
    pub fn plus(self, length: Self) -> Self {
        Self {
            lines: self.lines + length.lines,
            columns: length.columns + if length.lines == 0 { self.columns } else { 0 },
            items: self.items + length.items,
            conversations: self.conversations + length.conversations,
        }
    }
}
