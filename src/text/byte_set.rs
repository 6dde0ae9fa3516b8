//! A set of bytes that is looked up without a branch.

pub struct ByteSet([bool; 256]);

impl ByteSet {
    pub const fn of(bytes: &[u8]) -> Self {
        let (mut set, mut at) = ([false; 256], 0);
        while at < bytes.len() {
            (set[bytes[at] as usize], at) = (true, at + 1);
        }
        Self(set)
    }

    /// The ASCII letters and digits, `_`, `-` and `others`.
    pub const fn of_word_and(others: &[u8]) -> Self {
        let (Self(mut set), mut byte) = (Self::of(others), 0_u8);
        while byte.is_ascii() {
            set[byte as usize] |= byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-');
            byte += 1;
        }
        Self(set)
    }

    #[inline]
    pub const fn has(&self, byte: u8) -> bool {
        self.0[byte as usize]
    }
}
