//! Names, finds, reads, writes and watches files.

mod journal;
mod output;
mod read;
mod subagents;
mod walk;
mod watch;
mod write;

use std::path::{Component, MAIN_SEPARATOR, Path, PathBuf};

pub use self::journal::Journal;
pub use self::output::Output;
pub use self::read::{open, read_bytes, read_recording, read_schema, read_text};
pub use self::subagents::group_subagents;
pub use self::walk::{Found, Search, Walk};
pub use self::watch::Watch;
pub use self::write::{
    Staged, Stamp, descriptor_of, is_same_file, refuse_overwrite, rewrite, write_atomically,
    write_new,
};

/// The path that stands for standard input.
pub const STANDARD_INPUT: &str = "-";

/// A path as reports print it: with `/` on every system, and without a leading `./`. A byte that
/// is not UTF-8 is written as `\xNN`.
pub fn name_of(path: &Path) -> String {
    if path == STANDARD_INPUT {
        return "<stdin>".into();
    }
    let plain = path.strip_prefix(".").ok().filter(|rest| !rest.as_os_str().is_empty());
    let mut name = String::new();
    for chunk in plain.unwrap_or(path).as_os_str().as_encoded_bytes().utf8_chunks() {
        name += &chunk.valid().replace(MAIN_SEPARATOR, "/");
        name += &chunk.invalid().escape_ascii().to_string();
    }
    name
}

pub fn has_markdown_name(path: &Path) -> bool {
    crate::course::paths::is_markdown(&path.file_name().unwrap_or_default().to_string_lossy())
}

/// The absolute path with links resolved, even if the file does not exist yet.
pub fn real_path(path: &Path) -> PathBuf {
    let path = or_current(path);
    path.canonicalize().unwrap_or_else(|_| {
        let absolute = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        normalize(&absolute, |prefix| prefix.canonicalize().unwrap_or(prefix))
    })
}

/// The absolute path without `.` and `..`. Links are not resolved.
pub(super) fn absolute(path: &Path) -> PathBuf {
    normalize(&std::path::absolute(path).unwrap_or_else(|_| path.to_owned()), |prefix| prefix)
}

/// Removes `.` and `..` from an absolute path, passing each prefix through `resolve`.
pub(super) fn normalize(path: &Path, resolve: fn(PathBuf) -> PathBuf) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut prefix, component| {
        match component {
            Component::ParentDir => drop(prefix.pop()),
            other => prefix.push(other),
        }
        resolve(prefix)
    })
}

/// Replaces the empty path, which is the parent of a bare file name, with `.`.
pub(super) fn or_current(folder: &Path) -> &Path {
    if folder.as_os_str().is_empty() { Path::new(".") } else { folder }
}

/// A relative path with `/` between its components.
pub(super) fn with_slashes(path: &Path) -> String {
    path.iter().map(|name| name.to_string_lossy()).collect::<Vec<_>>().join("/")
}

fn is_hidden(name: &std::ffi::OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".")
}
