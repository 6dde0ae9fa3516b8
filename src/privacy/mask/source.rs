//! Gives excerpts of a file's text with its secrets replaced by `*`.
//!
//! It uses the spans from the scan of the whole file, so it also hides secrets that the excerpt
//! alone would not reveal: one that is cut off, or whose name lies outside the excerpt.

use crate::input::json::Span;
use crate::input::{Document, Source};
use crate::privacy::{Scan, with_resent_copies};

pub struct MaskedSource<'a> {
    source: &'a Source,
    /// The span of every copy of every secret and denied text, sorted.
    hidden: Vec<(Span, ())>,
}

impl<'a> MaskedSource<'a> {
    pub fn of(document: &'a Document, scan: &Scan) -> Self {
        let hidden = scan.matches.iter().filter(|found| found.hit.kind.is_masked());
        let hidden = hidden.map(|found| (found.span, ())).collect();
        Self { source: &document.source, hidden: with_resent_copies(&document.values, hidden) }
    }

    /// The masked text of `span`, with invalid UTF-8 replaced by U+FFFD.
    pub fn text(&self, span: Span) -> String {
        String::from_utf8(self.bytes(span))
            .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned())
    }

    /// The masked bytes of `span`. Lengths and line breaks are preserved, so positions stay valid.
    pub fn bytes(&self, span: Span) -> Vec<u8> {
        let mut bytes = self.source.bytes(span).into_owned();
        let first = self.hidden.partition_point(|(hidden, _)| hidden.end <= span.start);
        for (hidden, _) in self.hidden[first..].iter().take_while(|(at, _)| at.start < span.end) {
            let start = hidden.start.saturating_sub(span.start) as usize;
            let part = bytes.iter_mut().take((hidden.end - span.start) as usize).skip(start);
            part.filter(|byte| !matches!(byte, b'\n' | b'\r')).for_each(|byte| *byte = b'*');
        }
        bytes
    }
}
