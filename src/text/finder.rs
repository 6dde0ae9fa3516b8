//! Finds many short words in a text at once.
//!
//! A SIMD pass looks for a rare piece of each word, its anchor, and the whole word is compared only
//! there. `aho-corasick` has the same pass, but applies it to the first bytes of a word, and to no
//! more of them than the shortest word has. On source code that stops at every few words.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x16, u8x64};
use smallvec::SmallVec;

const ANCHOR: usize = 6;
/// Anchors share this many bits, eight in each byte of a table.
const BUCKETS: usize = 16;

pub struct Finder {
    words: Vec<&'static str>,
    ignores_case: bool,
    buckets: [Vec<Word>; BUCKETS],
    /// For each byte of an anchor: the buckets that allow each value of its low four bits. Those are
    /// the same in both letter cases, and take one lookup where the whole byte would take two.
    tables: [[[u8; 16]; ANCHOR]; BUCKETS / 8],
}

/// The start and the index of each word that was found.
type Found = SmallVec<[(usize, usize); 32]>;

struct Word {
    index: usize,
    /// The offset of its anchor.
    offset: usize,
    /// Its first eight bytes, and the bits of them that a text must share.
    head: u64,
    mask: u64,
}

impl Finder {
    /// `words` are ASCII, and at most 64 bytes long.
    pub fn new(words: Vec<&'static str>, ignores_case: bool) -> Self {
        let mut by_length: Vec<_> = words.iter().copied().enumerate().collect();
        by_length.sort_by_key(|(_, word)| word.len());
        let (buckets, tables) = Default::default();
        let mut finder = Self { words, ignores_case, buckets, tables };
        let mut patterns = [Pattern::default(); BUCKETS];
        for (index, word) in by_length {
            // Each word takes the anchor and the bucket that add the fewest matches.
            let anchors = (0..=word.len().saturating_sub(ANCHOR - 2))
                .map(|at| (at, Pattern::of(&word[at..])));
            let choices =
                anchors.flat_map(|anchor| (0..BUCKETS).map(move |bucket| (anchor, bucket)));
            let chances = patterns.map(Pattern::chance);
            let cost = |((_, anchor), bucket): &((usize, Pattern), usize)| {
                patterns[*bucket].or(*anchor).chance() - chances[*bucket]
            };
            let ((offset, anchor), bucket) = choices.min_by_key(cost).unwrap_or_default();
            patterns[bucket] = patterns[bucket].or(anchor);
            let bits = |it: u8| if ignores_case && it.is_ascii_alphabetic() { !0x20 } else { !0 };
            let mask = head_of(&word.bytes().map(bits).collect::<Vec<u8>>());
            let head = head_of(word.as_bytes()) & mask;
            finder.buckets[bucket].push(Word { index, offset, head, mask });
        }
        for (bucket, Pattern(allowed)) in patterns.into_iter().enumerate() {
            for (table, allowed) in finder.tables[bucket / 8].iter_mut().zip(allowed) {
                (0..16).for_each(|low| {
                    table[low] |= u8::from(allowed >> low & 1 == 1) << (bucket % 8)
                });
            }
        }
        finder
    }

    /// Calls `visit` with the range and the index of each word, in order of position and then index.
    pub fn find(&self, text: &[u8], mut visit: impl FnMut(Range<usize>, usize)) {
        const BATCH: usize = 64 << 10;
        let mut found = Found::new();
        for first in (0..text.len()).step_by(BATCH) {
            // An anchor may lie past the end of the batch in which its word starts.
            let anchors = first..text.len().min(first + BATCH + 64);
            dispatch!(Level::new(), simd => self.search(simd, text, anchors, &mut found));
            found.sort_unstable();
            for &(at, index) in found.iter().filter(|it| (first..first + BATCH).contains(&it.0)) {
                visit(at..at + self.words[index].len(), index);
            }
            found.clear();
        }
    }

    #[inline(always)]
    fn search<S: Simd>(&self, simd: S, text: &[u8], anchors: Range<usize>, found: &mut Found) {
        let mut padded = [0; 64 + ANCHOR];
        for start in anchors.step_by(64) {
            let block = super::block_of(&text[start..], &mut padded);
            let mut hits = [u8x64::splat(simd, 0xff); BUCKETS / 8];
            for at in 0..ANCHOR {
                let bytes = u8x64::from_slice(simd, &block[at..at + 64]) & 15;
                for (hits, tables) in hits.iter_mut().zip(&self.tables) {
                    let table = u8x64::block_splat(u8x16::from_slice(simd, &tables[at]));
                    *hits &= table.swizzle_dyn_within_blocks(bytes);
                }
            }
            let mut places = !(hits[0] | hits[1]).simd_eq(0).to_bitmask();
            while places != 0 {
                let at = places.trailing_zeros() as usize;
                self.compare(
                    text,
                    start + at,
                    u16::from_le_bytes([hits[0][at], hits[1][at]]),
                    found,
                );
                places &= places - 1;
            }
        }
    }

    /// Adds the words of `buckets` that have their anchor at `at`.
    #[inline]
    fn compare(&self, text: &[u8], at: usize, mut buckets: u16, found: &mut Found) {
        while buckets != 0 {
            for &Word { index, offset, head, mask } in
                &self.buckets[buckets.trailing_zeros() as usize]
            {
                let start = at.wrapping_sub(offset);
                let Some(rest) = text.get(start..).filter(|it| head_of(it) & mask == head) else {
                    continue;
                };
                let word = self.words[index].as_bytes();
                let is_same =
                    |(a, b): (&u8, &u8)| a == b || self.ignores_case && a.eq_ignore_ascii_case(b);
                if rest.len() >= word.len() && rest.iter().zip(word).skip(8).all(is_same) {
                    found.push((start, index));
                }
            }
            buckets &= buckets - 1;
        }
    }
}

#[inline]
fn head_of(bytes: &[u8]) -> u64 {
    u64::from_le_bytes(*super::block_of(bytes, &mut [0; 8]))
}

/// For each byte of an anchor, the values that its low four bits may have, as a set of bits.
#[derive(Clone, Copy, Default)]
struct Pattern([u16; ANCHOR]);

impl Pattern {
    /// The start of `text`. Any byte may follow a short one.
    fn of(text: &str) -> Self {
        Self(std::array::from_fn(|at| {
            text.as_bytes().get(at).map_or(u16::MAX, |it| 1 << (it % 16))
        }))
    }

    fn or(self, other: Self) -> Self {
        Self(std::array::from_fn(|at| self.0[at] | other.0[at]))
    }

    /// How many of 10¹² places in prose and code match.
    fn chance(self) -> u64 {
        /// Roughly how many bytes in a hundred have each value.
        const SHARES: [u64; 16] = [16, 6, 7, 7, 8, 10, 3, 3, 4, 7, 4, 2, 5, 4, 7, 7];
        let share = |mut values: u16| {
            if values == u16::MAX {
                return 100;
            }
            let mut sum = 0;
            while values != 0 {
                (sum, values) =
                    (sum + SHARES[values.trailing_zeros() as usize], values & (values - 1));
            }
            sum
        };
        self.0.into_iter().map(share).product()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(48))]

        #[test]
        fn finds_what_a_plain_search_finds(
            words in prop::collection::vec("[abAq/]{2,7}", 1..40),
            text in "[abAq/é]{0,400}",
            lead in prop::sample::select(&[0, 0, 0, (64 << 10) - 100][..]),
            ignores_case: bool,
        ) {
            let words: Vec<&str> = words.into_iter().map(|word| &*word.leak()).collect();
            let text = (".".repeat(lead) + &text).into_bytes();
            let (mut found, mut expected) = (Vec::new(), Vec::new());
            Finder::new(words.clone(), ignores_case).find(&text, |at, index| found.push((at.start, index)));
            for at in lead..text.len() {
                let is_here = |word: &[u8]| {
                    text.get(at..at + word.len()).is_some_and(|it| it == word || ignores_case && it.eq_ignore_ascii_case(word))
                };
                expected.extend((0..words.len()).filter(|&it| is_here(words[it].as_bytes())).map(|it| (at, it)));
            }
            prop_assert_eq!(found, expected);
        }
    }
}
