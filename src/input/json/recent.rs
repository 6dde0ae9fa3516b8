//! Remembers recent strings, so that one that comes again is shared and not made anew.
//!
//! A log repeats its keys and ids in each record, and often stores a result twice.

use std::hash::BuildHasher;

use super::Str;

/// The longest string that [`Str`] stores without an allocation.
pub const INLINE: usize = 23;
const SLOTS: usize = 256;

/// Each string has one slot, by its hash, and evicts the one that was there.
pub struct Recent {
    /// Short strings, with their bytes as three zero-padded words.
    short: [([u64; 3], Str); SLOTS],
    long: [Str; SLOTS],
}

impl Recent {
    pub fn new() -> Box<Self> {
        const EMPTY: Str = Str::new_inline("");
        Box::new(Self { short: [const { ([0; 3], EMPTY) }; _], long: [EMPTY; _] })
    }

    /// The first `length` bytes of `block`, none of which may be zero. `None` unless they are UTF-8.
    #[inline(always)]
    pub fn short(&mut self, block: &[u8; INLINE + 1], length: usize) -> Option<&Str> {
        const MASKS: [[u8; 8]; 6] = [[0xff; 8], [0xff; 8], [0xff; 8], [0; 8], [0; 8], [0; 8]];
        let mask = MASKS.as_flattened()[INLINE + 1 - length..].as_chunks().0;
        let word =
            |at: usize| u64::from_le_bytes(block.as_chunks().0[at]) & u64::from_le_bytes(mask[at]);
        let words = [word(0), word(1), word(2)];
        let hash = (words[0] ^ words[1].rotate_left(3)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let (known, text) = &mut self.short[(hash >> 56) as usize];
        if *known != words {
            *text = Str::new_inline(str::from_utf8(&block[..length]).ok()?);
            *known = words;
        }
        Some(text)
    }

    /// The string of `bytes`. `None` unless they are UTF-8.
    pub fn long(&mut self, bytes: &[u8]) -> Option<Str> {
        let end = &bytes[bytes.len().saturating_sub(16)..];
        let hash = foldhash::fast::FixedState::default().hash_one((bytes.len(), end));
        let text = &mut self.long[hash as usize % SLOTS];
        if text.as_bytes() != bytes {
            *text = Str::new(simdutf8::basic::from_utf8(bytes).ok()?);
        }
        Some(text.clone())
    }
}
