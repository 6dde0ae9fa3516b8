//! Decodes string literals, which are nearly all of a recording's bytes.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x16, u8x64, u64x8};

use super::Str;
use super::parse::{DeviationKind, Parser, SyntaxError, SyntaxErrorKind};
use super::places::code_unit;
use super::recent::INLINE;
use crate::text::block_of;

/// How far a [`Buffer`] grows at a time.
const ROOM: usize = 1 << 10;
/// A longer buffer is not kept for the next string.
const KEPT: usize = 1 << 20;

/// The length of the prefix that has no quote, backslash, control character or byte of `others`.
#[inline(always)]
pub(super) fn plain_length<const N: usize>(bytes: &[u8], others: [u8; N]) -> usize {
    let (blocks, tail) = bytes.as_chunks::<16>();
    for (index, block) in blocks.iter().enumerate() {
        // Most strings are short, so this uses only the instructions that need no detection.
        let special = dispatch!(Level::baseline(), simd => {
            let block = u8x16::from_slice(simd, block);
            let special = block.simd_eq(b'"') | block.simd_eq(b'\\') | block.simd_lt(b' ');
            others.into_iter().fold(special, |all, other| all | block.simd_eq(other)).to_bitmask()
        });
        if special != 0 {
            return index * 16 + special.trailing_zeros() as usize;
        }
    }
    let is_plain = |byte: &&u8| !matches!(byte, ..b' ' | b'"' | b'\\') && !others.contains(byte);
    blocks.len() * 16 + tail.iter().take_while(is_plain).count()
}

/// Maps the byte after a backslash to the byte it encodes, or to 0 for `\u` and invalid escapes.
const ESCAPES: [u8; 256] = {
    let mut table = [0; 256];
    table[b'"' as usize] = b'"';
    table[b'\\' as usize] = b'\\';
    table[b'/' as usize] = b'/';
    table[b'b' as usize] = 8;
    table[b'f' as usize] = 12;
    table[b'n' as usize] = b'\n';
    table[b'r' as usize] = b'\r';
    table[b't' as usize] = b'\t';
    table
};

/// For each mask of eight bits, the indexes of the bits that are set, a byte for each.
const KEPT_FIRST: [u64; 256] = {
    let (mut table, mut mask) = ([0; 256], 1);
    while mask < 256 {
        table[mask] = table[mask & (mask - 1)] << 8 | mask.trailing_zeros() as u64;
        mask += 1;
    }
    table
};

impl Parser<'_> {
    /// Parses the string literal whose opening quote is the next byte into `text`.
    ///
    /// A `Str` in a `Result` is copied in uneven pieces, and reading it back then stalls the CPU.
    #[inline(always)]
    pub(super) fn string(&mut self, text: &mut Str) -> Result<(), SyntaxError> {
        let start = self.at + 1;
        self.at = start + plain_length(&self.bytes[start..], []);
        if self.bytes.get(self.at) != Some(&b'"') {
            return self.escaped_string(start, text);
        }
        self.plain_text(start, text);
        self.at += 1;
        Ok(())
    }

    /// Sets `text` to the bytes from `start` to here, which have no escape.
    #[inline(always)]
    fn plain_text(&mut self, start: usize, text: &mut Str) {
        if let Some(recent) = &mut self.recent
            && self.at - start <= INLINE
            && let Some(block) = self.bytes[start..].first_chunk()
            && let Some(known) = recent.short(block, self.at - start)
        {
            return text.clone_from(known);
        }
        *text = self.text(&self.bytes[start..self.at], start);
    }

    /// Parses the rest of the literal whose text begins at `start`.
    #[inline(never)]
    fn escaped_string(&mut self, start: usize, text: &mut Str) -> Result<(), SyntaxError> {
        let bytes = self.bytes;
        let mut decoded = std::mem::take(&mut self.scratch.text);
        decoded.length = 0;
        decoded.push(&bytes[start..self.at]);
        let result = self.unescape(&mut decoded);
        let result = result.map(|()| *text = self.text(&decoded.bytes[..decoded.length], start));
        if decoded.length <= KEPT {
            self.scratch.text = decoded;
        }
        self.at += 1;
        result
    }

    /// Decodes up to the closing quote.
    fn unescape(&mut self, out: &mut Buffer) -> Result<(), SyntaxError> {
        loop {
            self.check_count()?;
            self.at = dispatch!(Level::new(), simd => copy_simple(simd, self.bytes, self.at, out));
            match self.bytes[self.at..] {
                [b'"', ..] => return Ok(()),
                [] | [b'\\'] => {
                    self.at = self.bytes.len();
                    return Err(self.error(SyntaxErrorKind::Ended));
                }
                [b'\n' | b'\r', ..] => return Err(self.error(SyntaxErrorKind::LineEndsInString)),
                [b'\\', b'u', ..] => self.unicode_escape(out),
                [b'\\', escape, ..] if ESCAPES[usize::from(escape)] != 0 => {
                    out.push(&[ESCAPES[usize::from(escape)]]);
                    self.at += 2;
                }
                [byte, ..] => {
                    match byte {
                        b'\\' => self.record_deviation(DeviationKind::BadEscape, self.at, 1),
                        ..b' ' => {
                            self.record_deviation(DeviationKind::ControlCharacter, self.at, 1)
                        }
                        _ => {}
                    }
                    out.push(&[byte]);
                    self.at += 1;
                }
            }
        }
    }

    fn code_unit(&self, at: usize) -> Option<u16> {
        code_unit(self.bytes.get(at..)?.strip_prefix(b"\\")?)
    }

    fn unicode_escape(&mut self, out: &mut Buffer) {
        let Some(first) = self.code_unit(self.at) else {
            self.record_deviation(DeviationKind::BadEscape, self.at, 2);
            out.push(b"\\");
            self.at += 1;
            return;
        };
        let second =
            (0xD800..0xDC00).contains(&first).then(|| self.code_unit(self.at + 6)).flatten();
        let character = match char::decode_utf16([first].into_iter().chain(second)).next() {
            Some(Ok(character)) => character,
            _ => {
                self.record_deviation(DeviationKind::LoneSurrogate, self.at, 6);
                char::REPLACEMENT_CHARACTER
            }
        };
        self.at += 6 * character.len_utf16();
        out.push(character.encode_utf8(&mut [0; 4]).as_bytes());
    }

    /// Validates `decoded`, the unescaped `bytes[start..at]`, as UTF-8, and replaces invalid bytes.
    #[inline(never)]
    fn text(&mut self, decoded: &[u8], start: usize) -> Str {
        let text = match &mut self.recent {
            Some(recent) => recent.long(decoded),
            None => simdutf8::basic::from_utf8(decoded).ok().map(Str::new),
        };
        if let Some(text) = text {
            return text;
        }
        let valid =
            std::str::from_utf8(&self.bytes[start..self.at]).err().map_or(0, |e| e.valid_up_to());
        self.record_deviation(DeviationKind::NotUtf8, start + valid, 1);
        Str::new(String::from_utf8_lossy(decoded))
    }
}

/// The hot loop: decodes plain bytes and the common escapes, and returns the index where it stopped.
#[inline(always)]
fn copy_simple<S: Simd>(simd: S, bytes: &[u8], mut at: usize, out: &mut Buffer) -> usize {
    const ODD: u64 = 0xaaaa_aaaa_aaaa_aaaa;
    // The letter of each common escape, and what it encodes. No byte matches an `n` out of its place.
    const LETTERS: &[u8] = b"nnnnnnn\\\"nnnrtnn";
    const MEANINGS: &[u8] = b"-------\\\"--\n\r\t--";
    let mut padded = [0; 65];
    loop {
        let piece = block_of(&bytes[at..], &mut padded);
        let (block, next) =
            (u8x64::from_slice(simd, &piece[..64]), u8x64::from_slice(simd, &piece[1..]));
        let is_backslash = block.simd_eq(b'\\');
        let (quotes, backslashes) = (block.simd_eq(b'"').to_bitmask(), is_backslash.to_bitmask());
        // In a run of backslashes, every second one starts an escape. The subtraction borrows
        // through each run, and so flips the alternating bits of those that start on an even bit.
        let starts = backslashes & ((backslashes << 1 | ODD).wrapping_sub(backslashes) ^ ODD);
        // These four bits tell the letters of the common escapes apart.
        let index = next >> 2 & 15;
        let look_up = |table| u8x64::block_splat(u8x16::from_slice(simd, table));
        let common = look_up(LETTERS).swizzle_dyn_within_blocks(index).simd_eq(next).to_bitmask();
        // An escape's meaning takes the place of its backslash, and its letter is dropped.
        let decoded =
            is_backslash.select(look_up(MEANINGS).swizzle_dyn_within_blocks(index), block);
        let kept = !(starts << 1);
        let stops = quotes & kept | block.simd_lt(b' ').to_bitmask() | starts & !common;
        let mut order = [0; 8];
        for (index, kept) in kept.to_le_bytes().into_iter().enumerate() {
            let second_half = index as u64 % 2 * 0x0808_0808_0808_0808;
            order[index] = (KEPT_FIRST[usize::from(kept)] + second_half).to_le();
        }
        let packed = decoded
            .swizzle_dyn_within_blocks(u64x8::from_slice(simd, &order).bitcast::<u8x64<S>>());
        // Copying whole pieces and truncating is faster than copying the exact length.
        let room = out.room(64);
        for (index, piece) in packed.as_slice().as_chunks::<8>().0.iter().enumerate() {
            let length = (kept & !(u64::MAX << (8 * index))).count_ones() as usize;
            room[length..length + 8].copy_from_slice(piece);
        }
        if stops != 0 {
            out.length += (kept & !stops & (stops - 1)).count_ones() as usize;
            return at + stops.trailing_zeros() as usize;
        }
        out.length += kept.count_ones() as usize;
        // The last escape may have its letter in the next block.
        at += 64 + (starts >> 63) as usize;
    }
}

/// Decoded bytes. The room after them is initialised, so that whole blocks can be written there.
#[derive(Default)]
pub(super) struct Buffer {
    bytes: Vec<u8>,
    length: usize,
}

impl Buffer {
    #[inline(always)]
    fn room(&mut self, size: usize) -> &mut [u8] {
        if self.bytes.len() < self.length + size {
            self.bytes.resize(self.length + size.max(ROOM), 0);
        }
        &mut self.bytes[self.length..self.length + size]
    }

    fn push(&mut self, bytes: &[u8]) {
        self.room(bytes.len()).copy_from_slice(bytes);
        self.length += bytes.len();
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::super::{Parser, Recent, write};
    use crate::input::Limits;

    #[rustfmt::skip]
    const PIECES: &[&str] = &[
        "a", "n", "é", "some plain words", r"\\", r"\\\\", r#"\""#, r"\n", r"\t", r"\r", r"\/", r"\b", r"\u00e9",
    ];

    #[test]
    fn a_backslash_before_any_other_byte_is_kept_and_reported() {
        for byte in (0..0x80).filter(|it| !b"\"\\/bfnrt\n\r".contains(it)) {
            let text = [b'"', b'\\', byte, b'"'];
            let mut parser = Parser::new(&text, 0, Limits::default());
            assert_eq!(parser.value().unwrap().as_str().unwrap().as_bytes(), [b'\\', byte]);
            assert_eq!(parser.deviations[0].kind, super::DeviationKind::BadEscape, "{byte}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded(256))]

        #[test]
        fn a_quoted_string_reads_back_and_is_on_one_line(
            text in "([a-z ]{0,40}[\"\\\\\\x00-\\x1f\\x7f\u{85}\u{a0}\u{2028}\u{2029}→é😀]){0,6}[a-z]{0,20}",
        ) {
            let literal = write::quoted(&text);
            prop_assert!(!literal.contains(write::is_unicode_line_break));
            prop_assert_eq!(serde_json::from_str::<String>(&literal).unwrap(), text);
        }

        #[test]
        fn strings_decode_as_in_serde_wherever_a_block_ends(
            strings in prop::collection::vec(prop::collection::vec(prop::sample::select(PIECES), 0..90), 6),
        ) {
            let literals = strings.iter().flat_map(|it| [it.concat(), it[..it.len() / 20].concat()]);
            let text = format!("[\"{}\"]", literals.collect::<Vec<_>>().join("\",\""));
            let mut recent = Recent::new();
            let mut parser = Parser::new(text.as_bytes(), 0, Limits::default()).with_recent(Some(&mut recent));
            prop_assert_eq!(parser.value().unwrap().to_serde(), text.parse::<serde_json::Value>().unwrap());
        }
    }
}
