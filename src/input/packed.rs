//! Keeps the parsed text of a large file compressed. After parsing, only findings and edits read it.

use std::sync::{Mutex, PoisonError};

use super::json::Span;

const BLOCK: usize = 128 << 10;

#[derive(Debug, Default)]
pub struct Packed {
    blocks: Vec<Box<[u8]>>,
    /// The index and the text of the block that was read last.
    last: Mutex<Option<(usize, Vec<u8>)>>,
}

impl Packed {
    pub fn len(&self) -> u64 {
        (self.blocks.len() * BLOCK) as u64
    }

    /// Appends the whole blocks at the start of `text`, and returns their length.
    pub fn push(&mut self, text: &[u8]) -> usize {
        let (blocks, rest) = text.as_chunks::<BLOCK>();
        self.blocks.extend(blocks.iter().map(|block| lz4_flex::block::compress(block)[..].into()));
        text.len() - rest.len()
    }

    /// The part of `span` that is stored here, a block at a time.
    pub fn pieces(&self, span: Span) -> impl Iterator<Item = Vec<u8>> {
        let end = span.end.min(self.len()) as usize;
        let start = (span.start as usize).min(end);
        let blocks = if start < end { start / BLOCK..end.div_ceil(BLOCK) } else { 0..0 };
        blocks.map(move |index| {
            let mut last = self.last.lock().unwrap_or_else(PoisonError::into_inner);
            last.take_if(|(known, _)| *known != index);
            let (_, text) = last.get_or_insert_with(|| {
                let text = lz4_flex::block::decompress(&self.blocks[index], BLOCK);
                (index, text.expect("it was compressed here"))
            });
            text[start.saturating_sub(index * BLOCK)..BLOCK.min(end - index * BLOCK)].to_vec()
        })
    }
}
