//! Changes a file's text and nothing else of it: fixes and redaction.
//!
//! Every change is a byte-range edit, and every result is read again before anyone may write it.

mod diff;
mod fix;
mod redact;
mod splice;
mod style;

use std::{fmt, io};

pub use self::diff::diff;
pub use self::fix::{Safety, fix};
pub use self::redact::redact;
use crate::document::{self, Document, ReadOptions};
use crate::source::{Compression, Encoding, ReadError, Source};

/// Why a file is left as it is.
#[derive(Debug)]
pub enum Refusal {
    Lossy,
    Structure,
    Unsettled,
    Unreadable(ReadError),
}

impl fmt::Display for Refusal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Lossy => {
                "part of it cannot be unpacked or decoded, and writing over it would lose that; \
                 work on a copy"
            }
            Self::Structure => {
                "an entry of the deny list matches the format's own keys or words; make it narrower"
            }
            Self::Unsettled => {
                "each replacement brings another match to light; make the deny list narrower"
            }
            Self::Unreadable(error) => return write!(out, "after the change, {error}"),
        })
    }
}

/// Whether the document's text is all that its file holds.
pub fn can_be_written_back(document: &Document) -> bool {
    let source = &document.source;
    let is_decoded = || std::str::from_utf8(&source.bytes(source.whole())).is_ok();
    !document.is_partly_packed
        && (!matches!(source.encoding, Encoding::Utf16 { .. }) || is_decoded())
}

/// The text in its own encoding.
pub fn file_bytes(source: &Source, compression: Option<Compression>) -> io::Result<Vec<u8>> {
    let encoded = match (source.encoding, source.bytes(source.whole())) {
        (Encoding::Utf8, text) => text.into_owned(),
        (encoding, text) => encoding.encode(&text),
    };
    match compression {
        Some(compression) => compression.pack(&encoded),
        None => Ok(encoded),
    }
}

/// What `original`'s file would be read as, with this text and encoding.
fn reread(
    original: &Document,
    text: &[u8],
    encoding: Encoding,
    options: &ReadOptions,
) -> Result<Document, Refusal> {
    let encoded = (encoding != Encoding::Utf8).then(|| encoding.encode(text));
    let bytes = encoded.as_deref().unwrap_or(text);
    let read = document::read(bytes, Some(bytes.len() as u64), options);
    let mut document = read.map_err(Refusal::Unreadable)?;
    document.source.compression = original.source.compression;
    Ok(document)
}
