//! The key of an object's member.

use std::fmt;
use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use super::{Span, Str};

/// A key's text, and its place relative to the value. Members that are written alike share one.
#[derive(Clone, Debug)]
pub struct Key(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    fingerprint: Fingerprint,
    text: Str,
    /// The distance in bytes from the key's start to the value's.
    distance: u64,
    /// The length of the key as it is written.
    length: u64,
    /// See [`Key::class`].
    class: OnceLock<u8>,
}

/// A text's length and its bytes at both ends, which are all the bytes of a short one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Fingerprint {
    length: usize,
    ends: u64,
}

impl Fingerprint {
    #[inline(always)]
    fn of(text: &str) -> Self {
        let bytes = text.as_bytes();
        let word = |chunk: &[u8; 4]| u64::from(u32::from_le_bytes(*chunk));
        let ends = match (bytes.first_chunk().zip(bytes.last_chunk()), bytes) {
            (Some((first, last)), _) => word(first) << 32 | word(last),
            (None, [first, .., last] | [first @ last]) => {
                word(&[*first, bytes[bytes.len() / 2], *last, 0])
            }
            (None, []) => 0,
        };
        Self { ends, length: bytes.len() }
    }

    #[inline(always)]
    fn is_whole(self) -> bool {
        self.length <= size_of_val(&self.ends)
    }
}

impl Key {
    /// A key at `span`, whose value starts at `value`.
    pub(super) fn new(text: Str, span: Span, value: u64) -> Self {
        let (distance, length) = (value.wrapping_sub(span.start), span.len() as u64);
        let (fingerprint, class) = (Fingerprint::of(&text), OnceLock::new());
        Self(Arc::new(Shared { fingerprint, text, distance, length, class }))
    }

    /// The key's span, if its value starts at `value`.
    pub(super) fn span(&self, value: u64) -> Span {
        let start = value.wrapping_sub(self.0.distance);
        Span::new(start, start + self.0.length)
    }

    pub fn text(&self) -> Str {
        self.0.text.clone()
    }

    /// What `classify` makes of the text. The first result is kept, so there can be only one such
    /// function: the privacy scan's.
    #[inline]
    pub fn class(&self, classify: impl FnOnce(&str) -> u8) -> u8 {
        *self.0.class.get_or_init(|| classify(self))
    }

    /// A quick hash of the text. Many texts share one, so it suits only a cache or a filter.
    #[inline]
    pub fn quick_hash(&self) -> usize {
        let Fingerprint { ends, length } = self.0.fingerprint;
        ((ends ^ length as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 48) as usize
    }
}

impl Deref for Key {
    type Target = Str;

    fn deref(&self) -> &Str {
        &self.0.text
    }
}

impl PartialEq for Key {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.0.fingerprint == other.0.fingerprint
            && (self.0.fingerprint.is_whole() || self.0.text == other.0.text)
    }
}

impl PartialEq<str> for Key {
    #[inline(always)]
    fn eq(&self, text: &str) -> bool {
        let own = self.0.fingerprint;
        own.length == text.len()
            && own == Fingerprint::of(text)
            && (own.is_whole() || self.0.text == text)
    }
}

impl PartialEq<&str> for Key {
    #[inline(always)]
    fn eq(&self, text: &&str) -> bool {
        *self == **text
    }
}

impl fmt::Display for Key {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.text.fmt(out)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn differs_from_a_text_with_any_other_byte_or_length() {
        for length in 0..20 {
            let text = "a".repeat(length);
            let key = Key::new(text.as_str().into(), Span::default(), 0);
            assert!(key == *text && key != *format!("{text}a"));
            for at in 0..length {
                assert!(key != *format!("{}b{}", &text[..at], &text[at + 1..]), "{at} of {length}");
            }
        }
    }
}
