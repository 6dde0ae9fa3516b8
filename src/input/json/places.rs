//! Maps ranges in unescaped text back to ranges in the escaped original.

use std::ops::Range;

use super::Span;

/// Maps ranges in a decoded text to ranges in the original, for any kind of escape sequence.
pub struct Origins {
    /// Each escape's range in the decoded text and in the original.
    escapes: Vec<(Range<usize>, Range<usize>)>,
}

impl Origins {
    /// Builds the map from each escape's original range and decoded length, in order.
    pub fn new(lengths: impl Iterator<Item = (Range<usize>, usize)>) -> Self {
        let mut escapes = vec![(0..0, 0..0)];
        for (range, length) in lengths {
            let (decoded, written) = &escapes[escapes.len() - 1];
            let start = decoded.end + range.start - written.end;
            escapes.push((start..start + length, range));
        }
        Self { escapes }
    }

    /// Maps a decoded range to the original. Adjacent escapes that decode to nothing are excluded.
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

/// Maps ranges in the value of a JSON string to spans in the file.
pub struct Places {
    origins: Origins,
    /// The file offset just past the opening quote.
    start: u64,
}

impl Places {
    /// `literal` is the bytes at `span`, quotes included.
    pub fn new(literal: &[u8], span: Span) -> Self {
        let content = literal.get(1..).unwrap_or_default();
        let mut changes = Vec::new();
        let mut start = 0;
        if simdutf8::basic::from_utf8(content).is_ok() {
            return Self { origins: Origins::new(escapes(content, 0)), start: span.start + 1 };
        }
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

    /// The span in the file of `range`, a range in the decoded string.
    pub fn of(&self, range: Range<usize>) -> Span {
        let written = self.origins.of(range);
        Span::new(self.start + written.start as u64, self.start + written.end as u64)
    }
}

/// The range and decoded length of each escape at or after `from`. Invalid escapes are skipped.
fn escapes(bytes: &[u8], from: usize) -> impl Iterator<Item = (Range<usize>, usize)> {
    let mut done = from;
    memchr::memchr_iter(b'\\', &bytes[from..]).filter_map(move |at| {
        let start = from + at;
        if start < done {
            return None;
        }
        let (length, meant) = match bytes.get(start + 1)? {
            b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't' => (1, 1),
            // The longest escape is a surrogate pair: `\uXXXX\uXXXX`.
            _ => unicode_escape(&bytes[start + 1..bytes.len().min(start + 12)])
                .map(|(length, character)| (length, character.len_utf8()))?,
        };
        done = start + 1 + length;
        Some((start..done, meant))
    })
}

/// Parses a leading `uXXXX` as a UTF-16 code unit.
pub(super) fn code_unit(bytes: &[u8]) -> Option<u16> {
    let digits = bytes.strip_prefix(b"u")?.get(..4)?;
    digits.iter().try_fold(0, |unit, &d| Some(unit << 4 | char::from(d).to_digit(16)? as u16))
}

/// Decodes a leading `uXXXX` or surrogate pair. Returns its length in bytes and the character.
pub fn unicode_escape(bytes: &[u8]) -> Option<(usize, char)> {
    let first = code_unit(bytes)?;
    if let Some(character) = char::from_u32(first.into()) {
        return Some((5, character));
    }
    let backslashes = bytes[5..].iter().take_while(|&&byte| byte == b'\\').count();
    let second = code_unit(&bytes[5 + backslashes..]).filter(|_| backslashes > 0);
    Some(match char::decode_utf16([first].into_iter().chain(second)).next() {
        Some(Ok(character)) => (10 + backslashes, character),
        _ => (5, char::REPLACEMENT_CHARACTER),
    })
}
