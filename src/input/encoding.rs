//! UTF-8 and UTF-16, with or without a byte order mark.

use std::io::{self, Cursor, Read};

pub(super) const UTF8_BOM: &[u8] = b"\xef\xbb\xbf";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Encoding {
    #[default]
    Utf8,
    Utf8WithBom,
    Utf16 {
        big_endian: bool,
        has_bom: bool,
    },
}

impl Encoding {
    /// Detects the encoding, and returns it with the length of its byte order mark. JSON starts
    /// with ASCII, so alternating zero bytes mean UTF-16.
    pub fn of(head: &[u8]) -> (Self, usize) {
        let utf16 = |big_endian, has_bom| Self::Utf16 { big_endian, has_bom };
        match head {
            [0xef, 0xbb, 0xbf, ..] => (Self::Utf8WithBom, 3),
            [0xff, 0xfe, ..] => (utf16(false, true), 2),
            [0xfe, 0xff, ..] => (utf16(true, true), 2),
            [1..=127, 0, 1..=127, 0, ..] => (utf16(false, false), 0),
            [0, 1..=127, 0, 1..=127, ..] => (utf16(true, false), 0),
            _ => (Self::Utf8, 0),
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Utf8 => "UTF-8",
            Self::Utf8WithBom => "UTF-8 with a byte order mark",
            Self::Utf16 { .. } => "UTF-16",
        }
    }

    /// The same encoding, for text that does not start the file.
    pub fn without_mark(self) -> Self {
        match self {
            Self::Utf8 | Self::Utf8WithBom => Self::Utf8,
            Self::Utf16 { big_endian, .. } => Self::Utf16 { big_endian, has_bom: false },
        }
    }

    pub fn encode(self, text: &[u8]) -> Vec<u8> {
        match self {
            Self::Utf8 => text.to_vec(),
            Self::Utf8WithBom => [UTF8_BOM, text].concat(),
            Self::Utf16 { big_endian, has_bom } => {
                let text = String::from_utf8_lossy(text);
                let units = has_bom.then_some(0xfeff).into_iter().chain(text.encode_utf16());
                units
                    .flat_map(if big_endian { u16::to_be_bytes } else { u16::to_le_bytes })
                    .collect()
            }
        }
    }
}

/// Transcodes UTF-16 to UTF-8. An invalid code unit becomes an invalid byte, so that the parser
/// reports it at the right offset.
pub(super) struct Utf16Reader<R> {
    input: R,
    big_endian: bool,
    raw: Vec<u8>,
    decoded: Cursor<Vec<u8>>,
}

impl<R: Read> Utf16Reader<R> {
    pub fn new(input: R, big_endian: bool) -> Self {
        Self { input, big_endian, raw: Vec::new(), decoded: Cursor::default() }
    }

    fn decode_more(&mut self) -> io::Result<()> {
        const BLOCK: u64 = 64 << 10;
        const BAD_BYTE: u8 = 0xff;
        let ended = (self.input.by_ref().take(BLOCK).read_to_end(&mut self.raw)? as u64) < BLOCK;
        let unit = if self.big_endian { u16::from_be_bytes } else { u16::from_le_bytes };
        let (mut pairs, odd) = self.raw.as_chunks::<2>();
        if let [whole @ .., last] = pairs
            && !ended
            && (0xd800..0xdc00).contains(&unit(*last))
        {
            pairs = whole;
        }
        let mut text = Vec::with_capacity(pairs.len());
        for character in char::decode_utf16(pairs.iter().copied().map(unit)) {
            match character {
                Ok(character) => text.extend(character.encode_utf8(&mut [0; 4]).bytes()),
                Err(_) => text.push(BAD_BYTE),
            }
        }
        text.extend((ended && !odd.is_empty()).then_some(BAD_BYTE));
        let used = if ended { self.raw.len() } else { pairs.len() * 2 };
        self.raw.drain(..used);
        self.decoded = Cursor::new(text);
        Ok(())
    }
}

impl<R: Read> Read for Utf16Reader<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        if self.decoded.position() == self.decoded.get_ref().len() as u64 {
            self.decode_more()?;
        }
        self.decoded.read(out)
    }
}
