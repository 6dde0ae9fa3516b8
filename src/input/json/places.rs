//! Maps places in a decoded text back to where they were written.

use std::ops::Range;

use super::Span;

/// For any text that was decoded by replacing escapes.
pub struct Origins {
    /// Each escape's range in the decoded text, and in the written one.
    escapes: Vec<(Range<usize>, Range<usize>)>,
}

impl Origins {
    /// From each escape's range, in order, and the length of what it stands for.
    pub fn new(lengths: impl Iterator<Item = (Range<usize>, usize)>) -> Self {
        let mut escapes = vec![(0..0, 0..0)];
        for (range, length) in lengths {
            let (decoded, written) = &escapes[escapes.len() - 1];
            let start = decoded.end + range.start - written.end;
            escapes.push((start..start + length, range));
        }
        Self { escapes }
    }

    /// Escapes that stand for nothing, just before and after the range, stay outside it.
    pub fn of(&self, range: Range<usize>) -> Range<usize> {
        let after = |count: usize, at: usize| {
            let (decoded, written) = &self.escapes[count.saturating_sub(1)];
            written.end + at.saturating_sub(decoded.end)
        };
        let before = self.escapes.partition_point(|(decoded, _)| decoded.end <= range.start);
        let begun = self.escapes.partition_point(|(decoded, _)| decoded.start < range.end);
        after(before, range.start)..after(begun, range.end)
    }
}

/// For a JSON string in a file.
pub struct Places {
    origins: Origins,
    /// Just past the opening quote.
    start: u64,
}

impl Places {
    /// `literal` is the bytes at `span`, quotes included.
    pub fn new(literal: &[u8], span: Span) -> Self {
        let content = literal.get(1..).unwrap_or_default();
        let mut changes = Vec::new();
        let mut start = 0;
        for chunk in content.utf8_chunks() {
            let end = start + chunk.valid().len();
            changes.extend(escapes(&content[..end], start));
            start = end + chunk.invalid().len();
            if start > end {
                changes.push((end..start, char::REPLACEMENT_CHARACTER.len_utf8()));
            }
        }
        Self { origins: Origins::new(changes.into_iter()), start: span.start + 1 }
    }

    /// Where a part of the string's value was written.
    pub fn of(&self, range: Range<usize>) -> Span {
        let written = self.origins.of(range);
        Span::new(self.start + written.start as u64, self.start + written.end as u64)
    }
}

/// Each escape after `from`, and the length of what it stands for. A bad one stands for itself.
fn escapes(bytes: &[u8], from: usize) -> impl Iterator<Item = (Range<usize>, usize)> {
    let mut done = from;
    memchr::memchr_iter(b'\\', &bytes[from..]).filter_map(move |at| {
        let start = from + at;
        if start < done {
            return None;
        }
        let (length, meant) = match bytes.get(start + 1)? {
            b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't' => (1, 1),
            // The longest is a surrogate pair with one backslash between its halves.
            _ => unicode_escape(&bytes[start + 1..bytes.len().min(start + 12)])
                .map(|(length, character)| (length, character.len_utf8()))?,
        };
        done = start + 1 + length;
        Some((start..done, meant))
    })
}

/// The length and meaning of `uXXXX`, with its second half if it is a surrogate.
pub fn unicode_escape(bytes: &[u8]) -> Option<(usize, char)> {
    let unit = |bytes: &[u8]| {
        let digits = bytes.strip_prefix(b"u")?.get(..4)?;
        digits.iter().try_fold(0, |unit, &d| Some(unit << 4 | char::from(d).to_digit(16)? as u16))
    };
    let first = unit(bytes)?;
    if let Some(character) = char::from_u32(first.into()) {
        return Some((5, character));
    }
    let backslashes = bytes[5..].iter().take_while(|&&byte| byte == b'\\').count();
    let second = unit(&bytes[5 + backslashes..]).filter(|_| backslashes > 0);
    Some(match char::decode_utf16([first].into_iter().chain(second)).next() {
        Some(Ok(character)) => (10 + backslashes, character),
        _ => (5, char::REPLACEMENT_CHARACTER),
    })
}
