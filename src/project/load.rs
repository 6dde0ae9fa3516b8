//! Reads a file, or standard input.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{MAIN_SEPARATOR, Path};

use super::FileError;
use super::parts::read_in_parts;
use crate::config::Settings;
use crate::lint::report::Part;
use crate::recording::Recording;

/// The path that stands for standard input.
pub const STANDARD_INPUT: &str = "-";

/// What reports call a path: the same on every system.
pub fn name_of(path: &Path) -> String {
    if path == STANDARD_INPUT {
        return "<stdin>".into();
    }
    let plain = path.strip_prefix(".").ok().filter(|rest| !rest.as_os_str().is_empty());
    plain.unwrap_or(path).to_string_lossy().replace(MAIN_SEPARATOR, "/")
}

pub fn load(path: &Path, settings: Settings) -> Result<Recording, FileError> {
    let (reader, size) = open(path).map_err(|error| FileError::io("read", path, &error))?;
    Recording::read(reader, size, settings).map_err(|error| FileError::reading(path, &error))
}

/// See [`read_in_parts`].
pub fn load_in_parts<T: Send>(
    path: &Path,
    settings: &Settings,
    make: impl Fn(Recording, bool) -> T + Sync,
) -> Result<Vec<Part<T>>, FileError> {
    let (reader, size) = open(path).map_err(|error| FileError::io("read", path, &error))?;
    read_in_parts(reader, size, settings, make).map_err(|e| FileError::reading(path, &e))
}

fn open(path: &Path) -> io::Result<(Box<dyn Read + Send>, Option<u64>)> {
    if path == STANDARD_INPUT {
        return Ok((Box::new(io::stdin()), None));
    }
    let file = File::open(path)?;
    let size = file.metadata().ok().filter(fs::Metadata::is_file).map(|metadata| metadata.len());
    Ok((Box::new(file), size))
}

pub fn read_bytes(path: &Path) -> Result<Vec<u8>, FileError> {
    fs::read(path).map_err(|error| FileError::io("read", path, &error))
}

/// A small text file of the user's own, less any byte order mark.
pub fn read_text(path: &Path) -> Result<String, FileError> {
    let text = String::from_utf8(read_bytes(path)?)
        .map_err(|_| FileError::new("read", path, "it is not UTF-8 text; save it as UTF-8"))?;
    Ok(text.strip_prefix('\u{feff}').map(str::to_owned).unwrap_or(text))
}
