//! Searches in short texts. Those of `std` call `memcmp` at each place, which costs more than they do.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x16};

/// The first `N` bytes of `bytes`. If there are fewer, they are padded with zeros in `spare`.
#[inline(always)]
pub fn block_of<'a, const N: usize>(bytes: &'a [u8], spare: &'a mut [u8; N]) -> &'a [u8; N] {
    bytes.first_chunk().unwrap_or_else(|| {
        *spare = [0; N];
        spare[..bytes.len()].copy_from_slice(bytes);
        spare
    })
}

/// Like `str::contains`.
#[inline]
pub fn contains(text: &str, part: &str) -> bool {
    match part.as_bytes() {
        // `std` uses SIMD once the text is a block longer than the part.
        bytes @ [first, ..] if text.len() < bytes.len() + 16 => {
            text.as_bytes().windows(bytes.len()).any(|it| it[0] == *first && it == bytes)
        }
        _ => text.contains(part),
    }
}

/// Like `str::split_once`, for a separator that is seldom there.
#[inline]
pub fn split_at<'a>(text: &'a str, separator: &str) -> Option<(&'a str, &'a str)> {
    contains(text, separator).then(|| text.split_once(separator))?
}

/// Like `str::split_once`, at an ASCII character.
#[inline]
pub fn split_at_first(text: &str, separator: u8) -> Option<(&str, &str)> {
    text.bytes().position(|byte| byte == separator).map(|at| (&text[..at], &text[at + 1..]))
}

/// Like `str::rsplit_once`, at an ASCII character.
#[inline]
pub fn split_at_last(text: &str, separator: u8) -> Option<(&str, &str)> {
    text.bytes().rposition(|byte| byte == separator).map(|at| (&text[..at], &text[at + 1..]))
}

/// True if `text` starts with one of `prefixes`, none of which is empty.
#[inline]
pub fn starts_with_any(text: &str, prefixes: &[&str]) -> bool {
    let first = text.as_bytes().first();
    prefixes.iter().any(|it| it.as_bytes().first() == first && text.starts_with(it))
}

/// True if `word` is one of `words`.
#[inline]
pub fn is_one_of(word: &str, words: &[&str]) -> bool {
    let last = word.as_bytes().last();
    words.iter().any(|it| it.len() == word.len() && it.as_bytes().last() == last && *it == word)
}

/// True if `word` is in `table`, a space-separated list.
pub fn is_listed(word: &str, table: &str) -> bool {
    let (word, table) = (word.as_bytes(), table.as_bytes());
    let Some(&first) = word.first() else { return false };
    let is_at = |at: usize| {
        table.get(at + word.len()).map_or(at + word.len() == table.len(), |&it| it == b' ')
            && table[at..].iter().zip(word).all(|(a, b)| a == b && *a != b' ')
    };
    if table.len() <= 16 {
        return (0..table.len())
            .any(|at| table[at] == first && (at == 0 || table[at - 1] == b' ') && is_at(at));
    }
    // The last block overlaps the one before it, and so needs no padding.
    let mut starts = (0..table.len() - 1).step_by(16).map(|it| it.min(table.len() - 17));
    table[0] == first && is_at(0) || starts.any(|start| {
        let bytes = &table[start..start + 17];
        let mut places = dispatch!(Level::baseline(), simd => {
            let [before, own] = [&bytes[..16], &bytes[1..]].map(|it| u8x16::from_slice(simd, it));
            (before.simd_eq(b' ') & own.simd_eq(first)).to_bitmask()
        });
        while places != 0 && !is_at(start + 1 + places.trailing_zeros() as usize) {
            places &= places - 1;
        }
        places != 0
    })
}

/// The first line of `text`, without its line break.
pub fn first_line(text: &str) -> &str {
    let line = |end: usize| text[..end].strip_suffix('\r').unwrap_or(&text[..end]);
    memchr::memchr(b'\n', text.as_bytes()).map_or(text, line)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(1000))]

        #[test]
        fn agree_with_the_searches_of_std(text in "[ab é\r\n]{0,50}", word in "[ab é]{1,3}") {
            let words: Vec<_> = text.split(' ').filter(|it| !it.is_empty()).collect();
            prop_assert_eq!(contains(&text, &word), text.contains(&word));
            prop_assert_eq!(is_listed(&word, &text), words.contains(&&*word));
            prop_assert_eq!(is_one_of(&word, &words), words.contains(&&*word));
            prop_assert_eq!(starts_with_any(&word, &words), words.iter().any(|it| word.starts_with(it)));
            prop_assert_eq!(split_at_first(&text, b' '), text.split_once(' '));
            prop_assert_eq!(split_at_last(&text, b' '), text.rsplit_once(' '));
            prop_assert_eq!(first_line(&text), text.lines().next().unwrap_or(""));
        }
    }
}
