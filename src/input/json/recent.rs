//! Remembers recent strings, so that one that comes again is shared and not made anew.
//!
//! A log repeats its keys and ids in each record, and often stores a result twice.

use std::hash::BuildHasher;

use super::string::plain_length;
use super::{Key, Str};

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
        let words = words_of::<3>(block, length);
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

/// The first `length` bytes of `block`, as zero-padded words.
#[inline(always)]
fn words_of<const N: usize>(block: &[u8], length: usize) -> [u64; N] {
    const MASKS: [[u8; 32]; 2] = [[0xff; 32], [0; 32]];
    let (words, masks) = (block.as_chunks().0, MASKS.as_flattened()[32 - length..].as_chunks().0);
    let mut masked = [0; N];
    for at in 0..N {
        masked[at] = u64::from_le_bytes(words[at]) & u64::from_le_bytes(masks[at]);
    }
    masked
}

/// The bytes from a key's opening quote up to its value.
type WrittenKey = [u64; 4];

/// Each key has a pair of slots, by its hash, and evicts the older key there.
type Slots = [[Option<(WrittenKey, Key)>; 2]; 512];

/// Recent keys. Files and arguments use the same few.
#[derive(Default)]
pub struct Keys(Option<Box<Slots>>);

/// If `bytes` start with a short key that has no escape and is spaced as usual: that, and its length.
#[inline(always)]
pub fn short_key(bytes: &[u8]) -> Option<(WrittenKey, usize)> {
    let block = bytes.first_chunk::<33>().filter(|block| block[0] == b'"')?;
    let end = 1 + plain_length(&block[1..], []);
    let length = match block[end..] {
        [b'"', b':', b'!'..=b'~', ..] => end + 2,
        [b'"', b':', b' ', b'!'..=b'~', ..] => end + 3,
        _ => return None,
    };
    Some((words_of(block, length), length))
}

impl Keys {
    #[inline(always)]
    fn pair(&mut self, [a, b, ..]: WrittenKey) -> &mut [Option<(WrittenKey, Key)>; 2] {
        let hash = (a ^ b.rotate_left(21)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        &mut self.0.get_or_insert_with(new_slots)[(hash >> 55) as usize]
    }

    #[inline(always)]
    pub fn get(&mut self, written: WrittenKey) -> Option<Key> {
        let differs =
            |known: &WrittenKey| (0..4).fold(0, |bits, at| bits | known[at] ^ written[at]);
        match self.pair(written) {
            [Some((known, key)), _] | [_, Some((known, key))] if differs(known) == 0 => {
                Some(key.clone())
            }
            _ => None,
        }
    }

    pub fn insert(&mut self, written: WrittenKey, key: Key) {
        let pair = self.pair(written);
        pair[1] = pair[0].replace((written, key));
    }
}

#[cold]
fn new_slots() -> Box<Slots> {
    Box::new([const { [None, None] }; _])
}
