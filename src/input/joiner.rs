//! Joins the [parts](super::parts) of a data set again.

use std::io;

use super::encoder::Encoder;
use super::{Compression, Encoding, Rows};

/// Turns the texts of parts into the bytes of one file.
pub struct Joiner {
    rows: Rows,
    encoding: Encoding,
    encoder: Encoder,
    /// The last byte of an array's part, which is written only if no other part follows.
    held: Option<u8>,
}

impl Joiner {
    pub fn new(
        rows: Rows,
        encoding: Encoding,
        compression: Option<Compression>,
    ) -> io::Result<Self> {
        Ok(Self { rows, encoding, encoder: Encoder::new(compression, None)?, held: None })
    }

    /// Adds a part, and returns the bytes that are ready.
    pub fn push(&mut self, mut text: Vec<u8>) -> io::Result<Vec<u8>> {
        if self.rows == Rows::Array {
            text.first_mut()
                .filter(|_| self.held.is_some())
                .into_iter()
                .for_each(|first| *first = b',');
            self.held = text.pop_if(|last| last.is_ascii());
        }
        let encoding = self.encoding;
        self.encoding = encoding.without_mark();
        self.encoder.push(if encoding == Encoding::Utf8 { text } else { encoding.encode(&text) })
    }

    /// Returns the last bytes.
    pub fn finish(mut self) -> io::Result<Vec<u8>> {
        let rest = self.encoder.push(self.encoding.encode(self.held.as_slice()))?;
        Ok([rest, self.encoder.finish()?].concat())
    }
}
