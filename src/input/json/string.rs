//! Decodes string literals, which are nearly all of a recording's bytes.

use wide::u8x32;

use super::Str;
use super::parse::{DeviationKind, Parser, SyntaxError, SyntaxErrorKind};
use super::places::code_unit;

const BLOCK: usize = 32;
/// The initial capacity of the unescaping buffer, enough for most strings.
const SCRATCH: usize = 8 << 10;

/// The index of a block's first quote, backslash or control character; its length if there is none.
#[inline]
fn first_special(block: [u8; BLOCK]) -> usize {
    let block = u8x32::from_array(block);
    let is = |byte: u8| block.simd_eq(u8x32::splat(byte));
    let is_control = block.min(u8x32::splat(b' ' - 1)).simd_eq(block);
    (is(b'"') | is(b'\\') | is_control).to_bitmask().trailing_zeros() as usize
}

fn is_special(byte: u8) -> bool {
    byte < b' ' || byte == b'"' || byte == b'\\'
}

/// The length of the prefix that has no quote, backslash or control character.
#[inline]
fn plain_length(bytes: &[u8]) -> usize {
    let (blocks, tail) = bytes.as_chunks::<BLOCK>();
    for (index, block) in blocks.iter().enumerate() {
        let plain = first_special(*block);
        if plain < BLOCK {
            return index * BLOCK + plain;
        }
    }
    blocks.len() * BLOCK + tail.iter().take_while(|&&byte| !is_special(byte)).count()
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

impl Parser<'_> {
    /// Parses the string literal whose opening quote is the next byte.
    pub(super) fn string(&mut self) -> Result<Str, SyntaxError> {
        let bytes = self.bytes;
        let start = self.at + 1;
        self.at = start + plain_length(&bytes[start..]);
        if bytes.get(self.at) == Some(&b'"') {
            let text = self.text(&bytes[start..self.at], start);
            self.at += 1;
            return Ok(text);
        }
        let mut decoded = std::mem::take(&mut self.scratch);
        decoded.clear();
        decoded.reserve(bytes.len().min(SCRATCH) + BLOCK);
        decoded.extend_from_slice(&bytes[start..self.at]);
        let text = self.unescape(&mut decoded).map(|()| self.text(&decoded, start));
        self.scratch = decoded;
        self.at += 1;
        text
    }

    /// Decodes up to the closing quote.
    fn unescape(&mut self, out: &mut Vec<u8>) -> Result<(), SyntaxError> {
        loop {
            self.at = copy_simple(self.bytes, self.at, out);
            match self.bytes[self.at..] {
                [b'"', ..] => return Ok(()),
                [] | [b'\\'] => {
                    self.at = self.bytes.len();
                    return Err(self.error(SyntaxErrorKind::Ended));
                }
                [b'\n' | b'\r', ..] => return Err(self.error(SyntaxErrorKind::LineEndsInString)),
                [b'\\', b'u', ..] => self.unicode_escape(out),
                [b'\\', escape, ..] if ESCAPES[usize::from(escape)] != 0 => {
                    out.push(ESCAPES[usize::from(escape)]);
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
                    out.push(byte);
                    self.at += 1;
                }
            }
        }
    }

    fn code_unit(&self, at: usize) -> Option<u16> {
        code_unit(self.bytes.get(at..)?.strip_prefix(b"\\")?)
    }

    fn unicode_escape(&mut self, out: &mut Vec<u8>) {
        let Some(first) = self.code_unit(self.at) else {
            self.record_deviation(DeviationKind::BadEscape, self.at, 2);
            out.push(b'\\');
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
        out.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
    }

    /// Validates `decoded`, the unescaped `bytes[start..at]`, as UTF-8, and replaces invalid bytes.
    #[inline]
    fn text(&mut self, decoded: &[u8], start: usize) -> Str {
        if let Ok(text) = simdutf8::basic::from_utf8(decoded) {
            return Str::new(text);
        }
        let valid =
            std::str::from_utf8(&self.bytes[start..self.at]).err().map_or(0, |e| e.valid_up_to());
        self.record_deviation(DeviationKind::NotUtf8, start + valid, 1);
        Str::new(String::from_utf8_lossy(decoded))
    }
}

/// The hot loop: decodes plain bytes and two-byte escapes, and returns the index where it stopped.
#[inline]
fn copy_simple(bytes: &[u8], mut at: usize, out: &mut Vec<u8>) -> usize {
    // Copying a whole block and truncating is faster than copying the exact length.
    while let Some(window) = bytes[at..].first_chunk::<{ BLOCK + 1 }>() {
        let [block @ .., _] = *window;
        let plain = first_special(block);
        out.extend_from_slice(&block);
        if plain == BLOCK {
            at += BLOCK;
            continue;
        }
        out.truncate(out.len() - BLOCK + plain);
        at += plain;
        let escaped = ESCAPES[usize::from(window[plain + 1])];
        if window[plain] != b'\\' || escaped == 0 {
            break;
        }
        out.push(escaped);
        at += 2;
    }
    at
}
