//! Finds many short words in a text at once.
//!
//! A SIMD pass looks for a rare piece of each word, its anchor, and the whole word is compared only
//! there. `aho-corasick` has the same pass, but applies it to the first bytes of a word, and to no
//! more of them than the shortest word has. On source code that stops at every few words.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x16, u8x64};

const ANCHOR: usize = 4;
/// Anchors share this many bits, eight in each byte of a table.
const BUCKETS: usize = 16;

pub struct Finder {
    words: Vec<&'static str>,
    ignores_case: bool,
    buckets: [Vec<Word>; BUCKETS],
    /// For each byte of an anchor and each half of that byte: the buckets that allow each value.
    tables: [[[[u8; 16]; 2]; ANCHOR]; BUCKETS / 8],
}

struct Word {
    index: usize,
    /// The offset of its anchor.
    offset: usize,
    /// Its first eight bytes without their case bits, and the mask that makes a text comparable.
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
        let mut anchors: Vec<String> = Vec::new();
        for (index, word) in by_length {
            let lower = word.to_ascii_lowercase();
            let shared = anchors.iter().position(|anchor| lower.contains(anchor));
            let number = shared.unwrap_or_else(|| {
                anchors.push(rarest_piece(&lower).into());
                anchors.len() - 1
            });
            // The shortest anchors come first and match most, so they are the last to share.
            let bucket = if number < BUCKETS { number } else { BUCKETS - 1 - number % BUCKETS };
            let offset = lower.find(&anchors[number]).unwrap_or(0);
            let mask = u64::from_ne_bytes([!0x20; 8]) >> (8 * 8usize.saturating_sub(word.len()));
            let head = head_of(word.as_bytes()) & mask;
            finder.buckets[bucket].push(Word { index, offset, head, mask });
            finder.allow(bucket, &word.as_bytes()[offset..]);
        }
        finder
    }

    fn allow(&mut self, bucket: usize, anchor: &[u8]) {
        for (at, [low, high]) in self.tables[bucket / 8].iter_mut().enumerate() {
            let fits = |byte: &u8| {
                let is_same =
                    |own: &u8| own == byte || self.ignores_case && own.eq_ignore_ascii_case(byte);
                anchor.get(at).is_none_or(is_same)
            };
            for byte in (0..=u8::MAX).filter(fits).map(usize::from) {
                low[byte % 16] |= 1 << (bucket % 8);
                high[byte / 16] |= 1 << (bucket % 8);
            }
        }
    }

    /// Calls `visit` with the range and the index of each word, in order of position and then index.
    pub fn find(&self, text: &[u8], mut visit: impl FnMut(Range<usize>, usize)) {
        const BATCH: usize = 64 << 10;
        let mut found = Vec::new();
        for first in (0..text.len()).step_by(BATCH) {
            // An anchor may lie past the end of the batch in which its word starts.
            let anchors = first..text.len().min(first + BATCH + 64);
            dispatch!(Level::new(), simd => self.search(simd, text, anchors, &mut found));
            found.retain(|(start, _)| (first..first + BATCH).contains(start));
            found.sort_unstable();
            found.drain(..).for_each(|(at, index)| visit(at..at + self.words[index].len(), index));
        }
    }

    #[inline(always)]
    fn search<S: Simd>(
        &self,
        simd: S,
        text: &[u8],
        anchors: Range<usize>,
        found: &mut Vec<(usize, usize)>,
    ) {
        let mut padded = [0; 64 + ANCHOR];
        for start in anchors.step_by(64) {
            let block = super::block_of(&text[start..], &mut padded);
            let mut hits = [u8x64::splat(simd, 0xff); BUCKETS / 8];
            for at in 0..ANCHOR {
                let bytes = u8x64::from_slice(simd, &block[at..at + 64]);
                for (hits, tables) in hits.iter_mut().zip(&self.tables) {
                    let [low, high] = &tables[at];
                    let low = u8x64::block_splat(u8x16::from_slice(simd, low));
                    let high = u8x64::block_splat(u8x16::from_slice(simd, high));
                    *hits &= low.swizzle_dyn_within_blocks(bytes & 15)
                        & high.swizzle_dyn_within_blocks(bytes >> 4);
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
    fn compare(&self, text: &[u8], at: usize, mut buckets: u16, found: &mut Vec<(usize, usize)>) {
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
                if rest.len() >= word.len() && rest.iter().zip(word).all(is_same) {
                    // One allocation is then enough for most texts.
                    found.reserve(32);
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

/// The piece of `word` that is least common in prose and code, or all of a short word.
fn rarest_piece(word: &str) -> &str {
    const COMMON: &str = " etrisnoalcdupmfhg";
    let rarity = |piece: &&str| -> usize {
        piece.chars().map(|it| COMMON.find(it).unwrap_or(COMMON.len())).sum()
    };
    (0..word.len()).filter_map(|at| word.get(at..at + ANCHOR)).max_by_key(rarity).unwrap_or(word)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 48,
            rng_seed: RngSeed::Fixed(7),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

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
