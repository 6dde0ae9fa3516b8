//! Something that could not be done to a file, in words that name it and the remedy.

use std::fmt;
use std::io::{self, ErrorKind};
use std::path::Path;

use super::name_of;
use crate::input::ReadError;

#[derive(Clone, Debug)]
pub struct FileError(String);

impl FileError {
    pub fn new(verb: &str, path: &Path, cause: impl fmt::Display) -> Self {
        Self(format!("cannot {verb} {}: {cause}", name_of(path)))
    }

    pub fn io(verb: &str, path: &Path, error: &io::Error) -> Self {
        let cause = match error.kind() {
            ErrorKind::NotFound => "there is no such file or folder; check the path",
            ErrorKind::PermissionDenied => "permission is denied; check its mode and its folder's",
            ErrorKind::IsADirectory => "it is a folder; name a file",
            ErrorKind::StorageFull => "the disk is full; free some space and try again",
            ErrorKind::ReadOnlyFilesystem => "the file system is read-only; write somewhere else",
            ErrorKind::OutOfMemory => "there is not enough memory; split the file",
            _ => return Self::new(verb, path, error),
        };
        Self::new(verb, path, cause)
    }

    pub(super) fn reading(path: &Path, error: &ReadError) -> Self {
        match error {
            ReadError::Io(error) => Self::io("read", path, error),
            limit => Self::new("read", path, limit),
        }
    }
}

impl fmt::Display for FileError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl std::error::Error for FileError {}
