//! A sliding window over a file being parsed, which also accumulates the text parsed so far.

use std::io::{self, Cursor, Read};
use std::sync::Arc;

use super::encoding::Utf16Reader;
use super::json::{Node, Resends};
use super::rope::Hole;
use super::{Compression, Encoding, Limits, ReadError, Rows, Source, zip};

const HEAD: usize = 64 << 10;

/// One buffer holds the parsed text, a gap where repeats were dropped, and then the unparsed bytes.
/// So a file without repeats is never copied, and one with many is never fully in memory.
pub struct Window<'r> {
    reader: Box<dyn Read + Send + 'r>,
    pub(super) source: Source,
    kept: usize,
    unread: usize,
    ended: bool,
    /// The expected size of the file, or 0 if unknown.
    expected: u64,
    compressed: Option<Arc<[u8]>>,
    pub(super) limits: Limits,
    /// Why decompression stopped early.
    pub(super) decompression_error: Option<String>,
}

impl<'r> Window<'r> {
    /// Detects compression and encoding. `size` is the length of `reader` in bytes, if known.
    pub fn open(
        reader: impl Read + Send + 'r,
        size: Option<u64>,
        limits: Limits,
    ) -> Result<Self, ReadError> {
        let mut window = Self::new(Box::new(reader), size.unwrap_or(0), limits);
        // A small file is read whole, so it need not be moved as it grows.
        window.source.own.reserve(size.filter(|&it| it < 2 << 20).map_or(0, |it| it as usize + 1));
        window.fill(HEAD)?;
        let mut compression = Compression::of(window.bytes());
        if window.bytes().starts_with(zip::MAGIC) {
            window.fill(usize::MAX)?;
            compression = zip::holds_json(window.bytes()).then_some(Compression::Zip);
        }
        if let Some(compression) = compression {
            window.fill(usize::MAX)?;
            let compressed: Arc<[u8]> = std::mem::take(&mut window.source.own).into();
            window.source.compression = Some(compression);
            window.compressed = Some(compressed.clone());
            window.restart(compression.decompress(compressed))?;
        }
        let (encoding, mark) = Encoding::of(window.bytes());
        window.source.encoding = encoding;
        window.source.own.drain(..mark);
        if let Encoding::Utf16 { big_endian, .. } = encoding {
            let head = Cursor::new(std::mem::take(&mut window.source.own));
            let rest = std::mem::replace(&mut window.reader, Box::new(io::empty()));
            window.restart(Box::new(Utf16Reader::new(head.chain(rest), big_endian)))?;
        }
        Ok(window)
    }

    fn new(reader: Box<dyn Read + Send + 'r>, expected: u64, limits: Limits) -> Self {
        Self {
            reader,
            source: Source::default(),
            kept: 0,
            unread: 0,
            ended: false,
            expected,
            compressed: None,
            limits,
            decompression_error: None,
        }
    }

    fn restart(&mut self, reader: Box<dyn Read + Send + 'r>) -> Result<(), ReadError> {
        (self.reader, self.ended, self.expected) = (reader, false, 0);
        self.fill(HEAD)
    }

    /// What has been read and not yet consumed.
    pub fn bytes(&self) -> &[u8] {
        &self.source.own[self.unread..]
    }

    /// The file offset of `bytes()[0]`.
    pub fn offset(&self) -> u64 {
        self.source.length
    }

    /// Whether `bytes()` reaches the end of the file.
    pub fn ended(&self) -> bool {
        self.ended
    }

    /// Reads until `bytes()` has the length wanted, or the file ends.
    pub fn fill(&mut self, wanted: usize) -> Result<(), ReadError> {
        let have = self.bytes().len();
        if self.ended || have >= wanted {
            return Ok(());
        }
        let (limit, read) = (self.limits.file, self.offset() + have as u64);
        if self.expected > limit {
            return Err(ReadError::FileTooLarge { limit });
        }
        let buffer = &mut self.source.own;
        buffer.drain(self.kept..self.unread);
        self.unread = self.kept;
        let missing = ((wanted - have) as u64).min(limit.saturating_sub(read).saturating_add(1));
        let before = buffer.len();
        let outcome =
            read_more(&mut self.reader, buffer, missing, self.expected.saturating_sub(read));
        let got = (buffer.len() - before) as u64;
        self.ended = got < missing;
        match outcome {
            // The compressed bytes are in memory, so this is corrupt data, not an I/O failure.
            Err(error)
                if self.compressed.is_some() && error.kind() != io::ErrorKind::OutOfMemory =>
            {
                self.decompression_error = Some(error.to_string());
                Ok(())
            }
            Err(error) => Err(error.into()),
            Ok(_) if read + got > limit => Err(ReadError::FileTooLarge { limit }),
            Ok(_) => Ok(()),
        }
    }

    pub fn encoding(&self) -> Encoding {
        self.source.encoding
    }

    pub fn compression(&self) -> Option<Compression> {
        self.source.compression
    }

    /// False if the file is compressed, and reading the rest of it shows damage.
    pub fn decompresses(&mut self) -> bool {
        self.compressed.is_none()
            || self.fill(usize::MAX).is_ok() && self.decompression_error.is_none()
    }

    /// Checks the decompressed size without storing the output, so a zip bomb costs little memory.
    pub(super) fn refuse_if_too_large(&mut self) -> Result<(), ReadError> {
        let limit = self.limits.file;
        let Some((compression, compressed)) = self.source.compression.zip(self.compressed.clone())
        else {
            return Ok(());
        };
        let mut text = compression.decompress(compressed).take(limit.saturating_add(1));
        match io::copy(&mut text, &mut io::sink()) {
            Ok(size) if size > limit => Err(ReadError::FileTooLarge { limit }),
            _ => Ok(()),
        }
    }

    /// Splits off a part of about `length` bytes as a separate window. The bytes are not retained,
    /// so call this only on a window that has parsed nothing.
    pub fn take_rows(
        &mut self,
        rows: Rows,
        mut length: usize,
    ) -> Result<Option<Window<'static>>, ReadError> {
        let separator = loop {
            self.fill(length)?;
            let bytes = self.bytes();
            match rows.separators(&bytes[..length.min(bytes.len())]).last() {
                _ if self.ended && bytes.len() <= length => break None,
                Some(at) => break Some(at),
                None if length as u64 > self.limits.value => {
                    return Err(ReadError::ValueTooLarge { limit: self.limits.value, line: 1 });
                }
                None => length = (length as u64 * 2).min(self.limits.value + 1) as usize,
            }
        };
        let cut = separator.map_or(self.bytes().len(), |at| at + 1);
        let mut rest = self.source.own.split_off(cut);
        if separator.is_some() && rows == Rows::Array {
            rows.close(&mut self.source.own);
            rest.insert(0, b'[');
        }
        let own = std::mem::replace(&mut self.source.own, rest);
        self.source.length += cut as u64 - u64::from(separator.is_some() && rows == Rows::Array);
        let Source { encoding, compression, .. } = self.source;
        let decompression_error = self.decompression_error.take_if(|_| self.source.own.is_empty());
        Ok((cut > 0 || decompression_error.is_some()).then(|| Window {
            source: Source { own, encoding, compression, ..Source::default() },
            ended: true,
            decompression_error,
            ..Window::new(Box::new(io::empty()), 0, self.limits)
        }))
    }

    /// Packs the text that has been parsed as `values`, if the file is large. It must have no repeats.
    pub(super) fn pack(&mut self, values: &[Node]) {
        const LARGE: u64 = 32 << 20;
        if self.expected.max(self.offset()) > LARGE {
            self.source.packed.push(&self.source.own[..self.kept], values);
            self.source.own.drain(..self.kept);
            (self.kept, self.unread) = (0, self.unread - self.kept);
        }
    }

    /// Consumes `length` bytes and appends them to the retained text.
    pub(super) fn keep(&mut self, length: usize) {
        if self.kept < self.unread {
            self.source.own.copy_within(self.unread..self.unread + length, self.kept);
        }
        self.kept += length;
        self.skip(length);
    }

    fn skip(&mut self, length: usize) {
        self.unread += length;
        self.source.length += length as u64;
    }

    /// Consumes a value of `length` bytes, and retains all of it except the repeats in `resends`.
    pub(super) fn keep_value(&mut self, length: usize, resends: Option<&mut Resends>) {
        let end = self.offset() + length as u64;
        if let Some(resends) = resends {
            for repeat in resends.commit(&mut self.source.repeated) {
                self.keep((repeat.offset - self.offset()) as usize);
                let hole = Hole { offset: repeat.offset, own_index: self.kept, item: repeat.item };
                self.source.holes.push(hole);
                self.skip(self.source.repeated[repeat.item as usize].len());
            }
        }
        self.keep((end - self.offset()) as usize);
    }

    /// The line number of `bytes()[index]`, for an error message. Consumes the bytes before it.
    pub(super) fn line_at(&mut self, index: usize) -> u64 {
        self.keep(index);
        self.source.positions(&[self.offset()])[0].line
    }

    pub(super) fn into_source(mut self) -> Source {
        self.source.own.truncate(self.kept);
        if self.source.packed.len() > 0 {
            self.source.own.shrink_to_fit();
        }
        self.source
    }
}

/// Appends up to `missing` bytes to `buffer`. `reader` has `expected` bytes left (0 if unknown).
fn read_more(
    reader: &mut impl Read,
    buffer: &mut Vec<u8>,
    mut missing: u64,
    expected: u64,
) -> io::Result<()> {
    /// From this size on, reserve exactly: doubling could allocate far more than the limits allow.
    const LARGE: u64 = 32 << 20;
    let mut step = if expected > 0 { expected + 1 } else { HEAD as u64 };
    while missing > 0 {
        step =
            if step >= LARGE && expected == 0 { missing.min(8 * step) } else { step.min(missing) };
        match step >= LARGE {
            true => buffer.try_reserve_exact(step as usize)?,
            false => buffer.try_reserve(step as usize)?,
        }
        if (reader.by_ref().take(step).read_to_end(buffer)? as u64) < step {
            break;
        }
        (missing, step) = (missing - step, step * 2);
    }
    Ok(())
}
