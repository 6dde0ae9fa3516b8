//! Converts offsets to lines and columns. This is done only for offsets that are reported.

use super::Source;
use super::json::Span;

/// A line and a column, both counted from 1. Columns count characters, not bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub line: u64,
    pub column: u64,
}

impl Source {
    /// The position of each offset, in the order given, from one pass over the text.
    pub fn positions(&self, offsets: &[u64]) -> Vec<Position> {
        let mut order: Vec<usize> = (0..offsets.len()).collect();
        order.sort_unstable_by_key(|&index| offsets[index]);
        let mut counter = LineCounter::default();
        let mut found = vec![counter.position; offsets.len()];
        let mut reached = 0;
        for index in order {
            self.pieces(Span::new(reached, offsets[index]))
                .for_each(|piece| counter.advance(&piece));
            (found[index], reached) = (counter.position, offsets[index]);
        }
        found
    }
}

/// Tracks the position while scanning text. LF, CRLF and a lone CR each end a line.
pub(super) struct LineCounter {
    pub position: Position,
    after_return: bool,
}

impl Default for LineCounter {
    fn default() -> Self {
        Self { position: Position { line: 1, column: 1 }, after_return: false }
    }
}

impl LineCounter {
    pub fn advance(&mut self, bytes: &[u8]) {
        let mut line_start = 0;
        for index in memchr::memchr2_iter(b'\n', b'\r', bytes) {
            let after_return =
                if index == 0 { self.after_return } else { bytes[index - 1] == b'\r' };
            self.position.line += u64::from(bytes[index] == b'\r' || !after_return);
            self.position.column = 1;
            line_start = index + 1;
        }
        self.position.column += bytecount::num_chars(&bytes[line_start..]) as u64;
        self.after_return = bytes.last().map_or(self.after_return, |&last| last == b'\r');
    }
}
