//! A file's decoded text, with each resent message stored once.

use std::borrow::Cow;
use std::sync::Arc;

use super::json::Span;
use super::packed::Packed;
use super::{Compression, Encoding};

#[derive(Debug, Default)]
pub struct Source {
    /// The start of a large text that has no repeats.
    pub(super) packed: Packed,
    /// The rest of the text, with its repeats removed.
    pub(super) own: Vec<u8>,
    pub(super) holes: Vec<Hole>,
    /// The bytes of each distinct item that a hole can refer to.
    pub(super) repeated: Vec<Arc<[u8]>>,
    pub(super) length: u64,
    pub encoding: Encoding,
    pub compression: Option<Compression>,
}

/// A repeat that is left out of `own`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Hole {
    pub offset: u64,
    /// The index in `own` at which it was removed.
    pub own_index: usize,
    pub item: u32,
}

impl Source {
    pub fn of(text: &str) -> Self {
        Self { own: text.into(), length: text.len() as u64, ..Self::default() }
    }

    pub fn len(&self) -> u64 {
        self.length
    }

    pub fn whole(&self) -> Span {
        Span::new(0, self.length)
    }

    /// The text of `span` in pieces. Any part of `span` past the end is ignored.
    pub fn pieces(&self, span: Span) -> impl Iterator<Item = Cow<'_, [u8]>> {
        let [start, end] = [span.start, span.end].map(|at| at.saturating_sub(self.packed.len()));
        self.packed
            .pieces(span)
            .map(Cow::Owned)
            .chain(self.slices(Span::new(start, end)).map(Cow::Borrowed))
    }

    /// The pieces of a span that is counted from the end of `packed`.
    fn slices(&self, span: Span) -> impl Iterator<Item = &[u8]> {
        let own_end = |next: usize| self.holes.get(next).map_or(self.own.len(), |h| h.own_index);
        let first = self.holes.partition_point(|hole| hole.offset <= span.start).saturating_sub(1);
        let rest = self.holes.iter().enumerate().skip(first).flat_map(move |(index, hole)| {
            let repeat = &self.repeated[hole.item as usize][..];
            let after = &self.own[hole.own_index..own_end(index + 1)];
            [(hole.offset, repeat), (hole.offset + repeat.len() as u64, after)]
        });
        std::iter::once((0, &self.own[..own_end(0)]))
            .chain(rest)
            .take_while(move |(offset, _)| *offset < span.end)
            .filter_map(move |(offset, bytes)| {
                let end = (span.end - offset).min(bytes.len() as u64);
                bytes.get(span.start.saturating_sub(offset) as usize..end as usize)
            })
            .filter(|piece| !piece.is_empty())
    }

    pub fn bytes(&self, span: Span) -> Cow<'_, [u8]> {
        let mut pieces = self.pieces(span);
        let first = pieces.next().unwrap_or_default();
        pieces.fold(first, |mut all, piece| {
            let rest = (span.end.min(self.length) - span.start) as usize - all.len();
            all.to_mut().reserve(rest);
            all.to_mut().extend_from_slice(&piece);
            all
        })
    }

    /// The text of `span`, with invalid UTF-8 replaced by U+FFFD.
    pub fn text(&self, span: Span) -> Cow<'_, str> {
        match self.bytes(span) {
            Cow::Borrowed(bytes) => String::from_utf8_lossy(bytes),
            Cow::Owned(bytes) => String::from_utf8(bytes)
                .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned())
                .into(),
        }
    }

    /// True if `span` contains a line break. Repeats are skipped; only first copies are searched.
    pub fn has_line_break(&self, span: Span) -> bool {
        if self.packed.len() > 0 {
            return self.pieces(span).any(|piece| memchr::memchr2(b'\n', b'\r', &piece).is_some());
        }
        let own_index = |offset: u64| {
            let before = self.holes.partition_point(|hole| hole.offset < offset);
            before.checked_sub(1).map_or(offset as usize, |index| {
                let hole = self.holes[index];
                let end = hole.offset + self.repeated[hole.item as usize].len() as u64;
                hole.own_index + offset.saturating_sub(end) as usize
            })
        };
        let own = self.own.get(own_index(span.start)..own_index(span.end)).unwrap_or_default();
        memchr::memchr2(b'\n', b'\r', own).is_some()
    }
}
