//! Finds, in one SIMD pass, the long words and the single bytes at which detectors start.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};

use super::token::MIN_WORD_LEN;
use crate::text::block_of;

/// Calls `word` for each run of at least `MIN_WORD_LEN` bytes [of a word](super::is_word), and `sign`
/// for each `@` and each first byte of a character that may be hidden.
pub fn find(bytes: &[u8], mut word: impl FnMut(Range<usize>), mut sign: impl FnMut(usize)) {
    dispatch!(Level::new(), simd => search(simd, bytes, &mut word, &mut sign));
}

#[inline(always)]
fn search<S: Simd>(
    simd: S,
    bytes: &[u8],
    word: &mut impl FnMut(Range<usize>),
    sign: &mut impl FnMut(usize),
) {
    const STEPS: [usize; 5] = [1, 2, 4, 8, MIN_WORD_LEN - 16];
    // The length of the word that ends where this block starts.
    let (mut open, mut padded) = (0, [0; 64]);
    // The last block always has padding, which ends any word.
    for start in (0..=bytes.len() / 64).map(|index| index * 64) {
        let block = u8x64::from_slice(simd, block_of(&bytes[start..], &mut padded));
        let mut signs =
            (block.simd_eq(b'@') | block.simd_eq(0xe2) | block.simd_eq(0xf3)).to_bitmask();
        while signs != 0 {
            let at = start + signs.trailing_zeros() as usize;
            // Most are arrows and box drawings, which are past U+207F.
            if !matches!(bytes[at..], [0xe2, 0x82..=0xbf, ..]) {
                sign(at);
            }
            signs &= signs - 1;
        }
        let joins = block.simd_eq(b'_') | block.simd_eq(b'-');
        let words =
            (((block | 0x20) - b'a').simd_lt(26) | (block - b'0').simd_lt(10) | joins).to_bitmask();
        if words == u64::MAX {
            open += 64;
            continue;
        }
        let (first, last) = (words.trailing_ones() as usize, words.leading_ones() as usize);
        if open + first >= MIN_WORD_LEN {
            word(start - open..start + first);
        }
        open = last;
        // Each step keeps the bits that start a run which is longer by that step.
        let inner = words & (words + 1) & u64::MAX >> last;
        let mut runs = STEPS.iter().fold(inner, |runs, step| runs & runs >> step);
        while runs != 0 {
            let from = runs.trailing_zeros() as usize;
            let to = from + (inner >> from).trailing_ones() as usize;
            word(start + from..start + to);
            runs &= u64::MAX << to;
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded(256))]

        #[test]
        fn finds_what_a_plain_search_finds(
            text in "(([azAZ09_-]{0,22}|[a-z]{60,140})[ /:`{@→\u{202e}\u{e0041}]?){0,12}",
        ) {
            let (mut words, mut signs) = (Vec::new(), Vec::new());
            super::find(text.as_bytes(), |word| words.push(word), |at| signs.push(at));
            let word = regex::Regex::new(&format!("[0-9A-Za-z_-]{{{},}}", super::MIN_WORD_LEN)).unwrap();
            prop_assert_eq!(words, word.find_iter(&text).map(|it| it.range()).collect::<Vec<_>>());
            let expected = text.match_indices(['@', '\u{202e}', '\u{e0041}']).map(|it| it.0);
            prop_assert_eq!(signs, expected.collect::<Vec<_>>());
        }
    }
}
