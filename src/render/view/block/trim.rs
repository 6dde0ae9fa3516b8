//! Cuts a result down to the lines that an author chose.

use std::ops::RangeInclusive;

use super::{Block, Listing, remark};
use crate::text::ansi::Colour;
use crate::text::strings::{Strings, t};

/// Keeps only these lines of a result's main listing, and says how many are left out. Lines go by
/// the numbers that the page shows, and else count from 1.
///
/// Returns false, and changes nothing, if the result has none of the lines.
pub fn trim(result: &mut Vec<Block>, lines: &[RangeInclusive<usize>], strings: &Strings) -> bool {
    let listings = result.iter().enumerate().filter_map(|(at, block)| match block {
        Block::Listing(listing) => Some((at, listing)),
        _ => None,
    });
    let Some((at, listing)) = listings.min_by_key(|(_, it)| it.first_line.is_none()) else {
        return false;
    };
    let is_chosen = |number: usize| lines.iter().any(|range| range.contains(&number));
    let numbered: Vec<(&str, usize)> =
        listing.text.split_inclusive('\n').zip(listing.first_line.unwrap_or(1)..).collect();
    if !numbered.iter().any(|(_, number)| is_chosen(*number)) {
        return false;
    }
    let (mut blocks, mut start) = (Vec::new(), 0);
    for stretch in numbered.chunk_by(|a, b| is_chosen(a.1) == is_chosen(b.1)) {
        let end = start + stretch.iter().map(|(line, _)| line.len()).sum::<usize>();
        blocks.push(match is_chosen(stretch[0].1) {
            true => Block::Listing(listing.slice(start, end, stretch[0].1)),
            false => remark(t!(strings, "lines-left-out", count = stretch.len())),
        });
        start = end;
    }
    // A very long text is already a head, a remark on what is left out, and a tail.
    let is_head = match &result[at + 1..] {
        [Block::Remark { .. }, Block::Listing(tail), ..] => tail.style == listing.style,
        _ => false,
    };
    if is_head {
        blocks.pop_if(|last| matches!(last, Block::Remark { .. }));
        blocks.push(remark(t!(strings, "rest-left-out")));
    }
    result.splice(at..at + if is_head { 3 } else { 1 }, blocks);
    true
}

impl Listing {
    /// The whole lines between two byte offsets. The first of them has this `number`.
    fn slice(&self, start: usize, end: usize, number: usize) -> Self {
        let text = &self.text[start..end];
        let inside = self.colours.iter().filter(|it| start <= it.start && it.end <= end);
        let shifted = |it: &Colour| Colour {
            start: it.start - start,
            end: it.end - start,
            style: it.style.clone(),
        };
        let first = number - self.first_line.unwrap_or(1);
        let lines = first..first + text.lines().count();
        let failures = self.failures.iter().filter(|at| lines.contains(at)).map(|at| at - first);
        Self {
            failures: failures.collect(),
            style: self.style,
            text: text.strip_suffix('\n').unwrap_or(text).to_owned(),
            language: self.language.clone(),
            first_line: self.first_line.map(|_| number),
            colours: inside.map(shifted).collect(),
        }
    }
}
