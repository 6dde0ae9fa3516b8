//! Reads a file, or standard input.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use super::STANDARD_INPUT;
use crate::config::Settings;
use crate::formats::schema::validator::Validator;
use crate::project::{Cause, Result, cannot};
use crate::recording::Recording;

/// Opens a file or standard input. Also returns the size, if it is a regular file.
pub fn open(path: &Path) -> Result<(Box<dyn Read + Send>, Option<u64>)> {
    if path == STANDARD_INPUT {
        return Ok((Box::new(io::stdin()), None));
    }
    let file = File::open(path).map_err(cannot("read", path))?;
    let size = file.metadata().ok().filter(fs::Metadata::is_file).map(|metadata| metadata.len());
    Ok((Box::new(file), size))
}

pub fn read_recording(path: &Path, settings: Settings) -> Result<Recording> {
    let (reader, size) = open(path)?;
    Recording::read(reader, size, settings).map_err(cannot("read", path))
}

pub fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).map_err(cannot("read", path))
}

/// Reads a small UTF-8 file, without its byte order mark.
pub fn read_text(path: &Path) -> Result<String> {
    let text = String::from_utf8(read_bytes(path)?);
    let text = text.map_err(|_| Cause::NotUtf8.prevents("read", path))?;
    Ok(text.strip_prefix('\u{feff}').map(str::to_owned).unwrap_or(text))
}

/// Reads and compiles a JSON Schema.
pub fn read_schema(path: &Path) -> Result<Validator> {
    let schema = serde_json::from_str(&read_text(path)?).map_err(cannot("use the schema", path))?;
    Validator::compile(&schema)
        .map_err(|error| Cause::InvalidSchema(error.to_string()).prevents("use the schema", path))
}
