//! Compresses a text that comes in pieces.

use std::io::{self, Write};

use flate2::write::GzEncoder;

use super::{Compression, zip};

pub enum Encoder {
    Plain,
    Gzip(GzEncoder<Vec<u8>>),
    Zstd(zstd::Encoder<'static, Vec<u8>>),
}

impl Encoder {
    /// `length` is that of the whole text, if it is known. An archive cannot be written in pieces.
    pub fn new(compression: Option<Compression>, length: Option<u64>) -> io::Result<Self> {
        Ok(match compression {
            None => Self::Plain,
            Some(Compression::Gzip) => Self::Gzip(GzEncoder::new(Vec::new(), Default::default())),
            Some(Compression::Zstd) => {
                let mut encoder = zstd::Encoder::new(Vec::new(), 9)?;
                encoder.set_pledged_src_size(length)?;
                encoder.include_checksum(true)?;
                // A request repeats the one before it, which may lie megabytes back.
                encoder.long_distance_matching(true)?;
                encoder.window_log(25)?;
                Self::Zstd(encoder)
            }
            Some(Compression::Zip) => return Err(zip::not_members()),
        })
    }

    /// Adds a piece, and returns the bytes that are ready.
    pub fn push(&mut self, text: Vec<u8>) -> io::Result<Vec<u8>> {
        match self {
            Self::Plain => Ok(text),
            Self::Gzip(it) => it.write_all(&text).map(|()| std::mem::take(it.get_mut())),
            Self::Zstd(it) => it.write_all(&text).map(|()| std::mem::take(it.get_mut())),
        }
    }

    /// Returns the last bytes.
    pub fn finish(self) -> io::Result<Vec<u8>> {
        match self {
            Self::Plain => Ok(Vec::new()),
            Self::Gzip(it) => it.finish(),
            Self::Zstd(it) => it.finish(),
        }
    }
}
