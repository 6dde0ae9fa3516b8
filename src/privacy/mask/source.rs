//! Shows parts of a file with its secrets starred out.
//!
//! It knows where they are, so it hides what a fragment does not give away: a secret that is cut
//! in the middle, or whose name lies outside the fragment.

use crate::input::json::Span;
use crate::input::{Document, Source};
use crate::privacy::{Scan, with_resent_copies};

pub struct MaskedSource<'a> {
    source: &'a Source,
    /// Each copy of each secret and denied text, in order.
    hidden: Vec<(Span, ())>,
}

impl<'a> MaskedSource<'a> {
    pub fn of(document: &'a Document, scan: &Scan) -> Self {
        let hidden = scan.matches.iter().filter(|found| found.hit.kind.is_masked());
        let hidden = hidden.map(|found| (found.span, ())).collect();
        Self { source: &document.source, hidden: with_resent_copies(&document.values, hidden) }
    }

    /// Bytes that are not UTF-8 come out as U+FFFD.
    pub fn text(&self, span: Span) -> String {
        String::from_utf8(self.bytes(span))
            .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned())
    }

    /// Every offset and line stays what it was.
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
