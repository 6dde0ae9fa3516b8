//! Keeps the parsed text of a large file small. After parsing, only findings and edits read it.
//!
//! The JSON tree can give back most of that text. A block shares those values with the tree, and
//! compresses the text between them.

use std::sync::{Mutex, PoisonError};

use lz4_flex::block::{compress_prepend_size, decompress_size_prepended};

use super::json::write::{compact, spaced};
use super::json::{Node, Span};

/// The length of a block's text, unless a value runs past its end.
const BLOCK: usize = 128 << 10;
/// A shorter value takes less memory compressed than shared.
const LONG: usize = 96;

#[derive(Debug, Default)]
pub struct Packed {
    blocks: Vec<Block>,
    /// The span and the text of the block that was read last.
    last: Mutex<Option<(Span, Vec<u8>)>>,
}

#[derive(Debug)]
struct Block {
    span: Span,
    /// The text without `values`, compressed.
    rest: Box<[u8]>,
    /// Each value that is left out, with its index in the rest.
    values: Box<[(usize, Shared)]>,
}

/// A value, and the function that writes it as the file does.
type Shared = (Node, fn(&Node) -> String);

impl Packed {
    pub fn len(&self) -> u64 {
        self.blocks.last().map_or(0, |block| block.span.end)
    }

    /// Appends `text`. `values` are the file's top-level values so far, and have no repeats.
    pub fn push(&mut self, text: &[u8], values: &[Node]) {
        let (base, mut long) = (self.len(), Vec::new());
        let values = &values[values.partition_point(|value| value.span.start < base)..];
        let range = |span: Span| (span.start - base) as usize..(span.end - base) as usize;
        values.iter().for_each(|value| find_shared(value, &|span| &text[range(span)], &mut long));
        let mut long = long.into_iter().map(|shared| (range(shared.0.span), shared)).peekable();
        let mut at = 0;
        while at < text.len() {
            let (end, mut rest, mut values) = (text.len().min(at + BLOCK), Vec::new(), Vec::new());
            while let Some((range, shared)) = long.next_if(|(range, _)| range.start < end) {
                rest.extend_from_slice(&text[at..range.start]);
                values.push((rest.len(), shared));
                at = range.end;
            }
            rest.extend_from_slice(&text[at..end.max(at)]);
            at = end.max(at);
            self.blocks.push(Block {
                span: Span::new(self.len(), base + at as u64),
                rest: compress_prepend_size(&rest)[..].into(),
                values: values[..].into(),
            });
        }
    }

    /// The part of `span` that is stored here, a block at a time.
    pub fn pieces(&self, span: Span) -> impl Iterator<Item = Vec<u8>> {
        let first = self.blocks.partition_point(|block| block.span.end <= span.start);
        let overlaps = move |block: &&Block| block.span.start.max(span.start) < span.end;
        self.blocks[first..].iter().take_while(overlaps).map(move |block| {
            let mut last = self.last.lock().unwrap_or_else(PoisonError::into_inner);
            last.take_if(|(known, _)| *known != block.span);
            let (_, text) = last.get_or_insert_with(|| (block.span, block.text()));
            let index = |at: u64| at.clamp(block.span.start, block.span.end) - block.span.start;
            text[index(span.start) as usize..index(span.end) as usize].to_vec()
        })
    }
}

impl Block {
    fn text(&self) -> Vec<u8> {
        let rest = decompress_size_prepended(&self.rest).expect("it was compressed here");
        let (mut text, mut copied) = (Vec::with_capacity(self.span.len()), 0);
        for (at, (value, write)) in &self.values {
            text.extend_from_slice(&rest[copied..*at]);
            text.extend_from_slice(write(value).as_bytes());
            copied = *at;
        }
        text.extend_from_slice(&rest[copied..]);
        text
    }
}

/// Adds to `found`, in file order, the long values in `node` that can be written again exactly.
fn find_shared<'a>(node: &Node, text: &impl Fn(Span) -> &'a [u8], found: &mut Vec<Shared>) {
    let (written, is_string) = (text(node.span), node.as_str().is_some());
    if written.len() < LONG {
        return;
    }
    let write = if written[..LONG].windows(3).any(|it| it == b"\": ") { spaced } else { compact };
    // A container is tried only if it is small, as each level writes all that is below it again.
    match (is_string || written.len() <= BLOCK) && write(node).as_bytes() == written {
        true => found.push((node.clone(), write)),
        false => node.children().for_each(|child| find_shared(child, text, found)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::input::Limits;
    use crate::input::json::Parser;

    #[test]
    fn any_span_comes_back_exactly() {
        let literals = [
            r#"a line\n\twith \"usual\" escapes, é and \\ "#.repeat(40),
            r"other escapes: \u00e9 \/ \u000a ".repeat(40),
            "a raw \t tab, a raw \u{2028} break and a bad \\q escape ".repeat(9),
            "longer than a block ".repeat(BLOCK / 15),
            "short".into(),
        ];
        let (mut packed, mut whole, mut values) = (Packed::default(), Vec::new(), Vec::new());
        for round in 0..3 {
            let start = whole.len();
            for literal in literals.iter().cycle().skip(round).take(12) {
                let (colon, comma) = [(":", ","), (": ", ", "), (": ", ",")][round];
                let list = format!("[\"{literal}\"{comma}\"{literal}\"]");
                let record = format!("{{\"a\"{colon}{list}{comma}\"b\"{colon}1.0}}\n");
                let mut parser =
                    Parser::new(record.as_bytes(), whole.len() as u64, Limits::default());
                values.push(parser.value().unwrap());
                whole.extend(record.bytes().chain(*b"damage \xff\n"));
            }
            packed.push(&whole[start..], &values);
        }
        let shared = packed.blocks.iter().flat_map(|block| &block.values);
        assert!(
            shared.map(|(_, (value, _))| value.span.len()).sum::<usize>() > whole.len() * 9 / 10
        );
        let edges = packed.blocks.iter().flat_map(|it| [it.span.start, it.span.end - 1]);
        for start in edges.chain([1000, whole.len() as u64]) {
            for length in [0, 1, 2, 5000, 3 * BLOCK as u64] {
                let got: Vec<_> = packed.pieces(Span::new(start, start + length)).collect();
                let end = whole.len().min((start + length) as usize);
                assert!(got.concat() == whole[start as usize..end], "{length} from {start}");
            }
        }
    }
}
