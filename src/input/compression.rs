//! gzip and zstd compression, detected by magic bytes, and zip archives.

use std::io::{self, BufRead, Cursor, Read};
use std::sync::Arc;

use flate2::bufread::GzDecoder;
use ruzstd::decoding::errors::{FrameDecoderError, ReadFrameHeaderError};
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};

use super::zip;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Compression {
    Gzip,
    Zstd,
    /// An archive of JSON files, as [`zip`] reads it.
    Zip,
}

impl Compression {
    pub fn of(head: &[u8]) -> Option<Self> {
        match head {
            [0x1f, 0x8b, ..] => Some(Self::Gzip),
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Some(Self::Zstd),
            _ => None,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Gzip => "gzip",
            Self::Zstd => "zstd",
            Self::Zip => "zip",
        }
    }

    pub fn decompress(self, compressed: Arc<[u8]>) -> Box<dyn Read + Send> {
        let input = Cursor::new(compressed);
        match self {
            Self::Gzip => Box::new(GzipMembers(GzDecoder::new(input))),
            Self::Zstd => Box::new(ZstdFrames { input, decoder: FrameDecoder::new(), open: false }),
            Self::Zip => Box::new(zip::Text::new(input.into_inner())),
        }
    }
}

/// Decompresses all members of a gzip file. Unlike `flate2`'s own reader, it skips the zeros with
/// which `tar` and `dd` pad one.
struct GzipMembers(GzDecoder<Cursor<Arc<[u8]>>>);

impl Read for GzipMembers {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        loop {
            let length = self.0.read(out)?;
            if length > 0 || out.is_empty() {
                return Ok(length);
            }
            let mut input = self.0.get_ref().clone();
            let Some(zeros) = input.fill_buf()?.iter().position(|&byte| byte != 0) else {
                return Ok(0);
            };
            input.consume(zeros);
            self.0 = GzDecoder::new(input);
        }
    }
}

/// Decompresses all frames of a zstd stream. `ruzstd`'s own reader stops after the first.
struct ZstdFrames {
    input: Cursor<Arc<[u8]>>,
    decoder: FrameDecoder,
    open: bool,
}

impl Read for ZstdFrames {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        loop {
            if !self.open {
                let length = self.input.get_ref().len() as u64;
                if self.input.position() >= length {
                    return Ok(0);
                }
                match self.decoder.reset(&mut self.input) {
                    Ok(()) => self.open = true,
                    Err(FrameDecoderError::ReadFrameHeaderError(
                        ReadFrameHeaderError::SkipFrame { length, .. },
                    )) => self.input.set_position(self.input.position() + u64::from(length)),
                    Err(error) => return Err(io::Error::other(error)),
                }
            } else if self.decoder.can_collect() > 0 {
                return self.decoder.read(out);
            } else if self.decoder.is_finished() {
                self.open = false;
                let stated = self.decoder.get_checksum_from_data();
                if stated.is_some() && stated != self.decoder.get_calculated_checksum() {
                    return Err(io::Error::other("the checksum does not match"));
                }
            } else {
                let one_block = BlockDecodingStrategy::UptoBlocks(1);
                self.decoder.decode_blocks(&mut self.input, one_block).map_err(io::Error::other)?;
            }
        }
    }
}
