//! Limits on the size and nesting of input, and the errors that stop a file from being read.

use std::{fmt, io};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// The maximum nesting depth of arrays and objects.
    pub nesting: usize,
    /// The maximum size in bytes of one top-level JSON value.
    pub value: u64,
    /// The maximum size in bytes of one file, after decompression.
    pub file: u64,
    /// How many items one array may have. See [`Self::is_too_dense`] for the whole file.
    pub items: u64,
}

impl Limits {
    /// True if `count` items are too many for the first `bytes` of a file, or `open` items for the
    /// arrays and objects that are being parsed. A parsed value takes far more memory than `0,`
    /// does, so their number is tied to the file's size.
    #[inline]
    pub fn is_too_dense(&self, count: u64, bytes: u64, open: impl Fn() -> usize) -> bool {
        const BYTES_PER_ITEM: u64 = 24;
        count > self.items
            && (count.saturating_sub(bytes / BYTES_PER_ITEM) / 4 > self.items
                || open() as u64 > self.items)
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self { nesting: 256, value: 256 << 20, file: 8 << 30, items: 2_000_000 }
    }
}

/// Why a file could not be read at all. Syntax errors are reported as findings instead.
#[derive(Debug)]
pub enum ReadError {
    Io(io::Error),
    TooDeep { limit: usize, line: u64 },
    ValueTooLarge { limit: u64, line: u64 },
    FileTooLarge { limit: u64 },
    TooDense { limit: u64, line: u64 },
}

impl ReadError {
    /// Adds `lines` to the error's line number, for text that starts partway through a file.
    pub fn after_lines(mut self, lines: u64) -> Self {
        if let Self::TooDeep { line, .. }
        | Self::ValueTooLarge { line, .. }
        | Self::TooDense { line, .. } = &mut self
        {
            *line += lines;
        }
        self
    }
}

impl From<io::Error> for ReadError {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

impl fmt::Display for ReadError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (cause, key) = match *self {
            Self::Io(ref error) => return error.fmt(out),
            Self::TooDeep { limit, line } => {
                (format!("line {line} exceeds the nesting limit of {limit} levels"), "nesting")
            }
            Self::ValueTooLarge { limit, line } => (
                format!("the value at line {line} exceeds the size limit of {}", size(limit)),
                "value",
            ),
            Self::TooDense { limit, line } => (
                format!("line {line} has more small values than the limit of {limit} allows"),
                "items",
            ),
            Self::FileTooLarge { limit } => {
                (format!("its text exceeds the size limit of {} for one file", size(limit)), "file")
            }
        };
        write!(out, "{cause}; if that is intended, raise `{key}` under [limits] in turnlint.toml")
    }
}

fn size(bytes: u64) -> String {
    let whole = |&(shift, _): &(u32, &str)| bytes > 0 && bytes.trailing_zeros() >= shift;
    let (shift, unit) =
        [(30, "GiB"), (20, "MiB"), (10, "KiB")].into_iter().find(whole).unwrap_or((0, "bytes"));
    format!("{} {unit}", bytes >> shift)
}
