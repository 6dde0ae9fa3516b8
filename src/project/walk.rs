//! Finds the files that paths stand for.

use std::path::{Path, PathBuf};

use ignore::{Error, WalkBuilder};

use super::{FileError, STANDARD_INPUT, name_of};

#[derive(Clone, Debug)]
pub struct Found {
    pub path: PathBuf,
    /// Named outright, and so always read; else found in a folder.
    pub named: bool,
}

#[derive(Debug, Default)]
pub struct Walk {
    /// Sorted by path, each once.
    pub files: Vec<Found>,
    /// Paths that could not be searched, so that the job is not done.
    pub errors: Vec<FileError>,
    /// What was passed over and hides no file.
    pub warnings: Vec<String>,
    /// How many files the configuration has taken out.
    pub excluded: usize,
}

/// Hidden folders are searched, as agents keep their logs there; these hold other people's files.
const NEVER_SEARCHED: [&str; 5] = [".git", ".hg", ".jj", ".venv", "node_modules"];

pub fn has_transcript_name(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    let plain = [".gz", ".zst"].iter().find_map(|end| name.strip_suffix(end)).unwrap_or(&name);
    [".json", ".jsonl", ".ndjson", ".txt"].iter().any(|end| plain.ends_with(end))
}

/// In folders, `wanted` picks files by their names, and `.gitignore` is honoured.
pub fn walk(paths: &[PathBuf], wanted: impl Fn(&Path) -> bool) -> Walk {
    let mut walk = Walk::default();
    for path in paths {
        if path != STANDARD_INPUT && path.is_dir() {
            walk.search(path, &wanted);
        } else {
            walk.files.push(Found { path: path.clone(), named: true });
        }
    }
    walk.files.sort_by_cached_key(|found| (name_of(&found.path), !found.named));
    walk.files.dedup_by(|a, b| {
        a.path.components().filter(is_named).eq(b.path.components().filter(is_named))
    });
    walk.warnings.sort();
    walk
}

fn is_named(component: &std::path::Component<'_>) -> bool {
    *component != std::path::Component::CurDir
}

impl Walk {
    fn search(&mut self, folder: &Path, wanted: &impl Fn(&Path) -> bool) {
        // Only the project's own ignore files count, so that a laptop and CI read the same files.
        let entries = WalkBuilder::new(folder)
            .hidden(false)
            .ignore(false)
            .git_global(false)
            .git_exclude(false)
            .require_git(false)
            .follow_links(true)
            .filter_entry(|entry| !NEVER_SEARCHED.iter().any(|name| entry.file_name() == *name))
            .build();
        for entry in entries {
            match entry {
                Ok(entry) if entry.file_type().is_none_or(|kind| kind.is_dir()) => {}
                Ok(entry) if !wanted(entry.path()) => {}
                Ok(entry) if entry.file_type().is_some_and(|kind| kind.is_file()) => {
                    self.files.push(Found { path: entry.into_path(), named: false });
                }
                Ok(entry) => self.warnings.push(format!(
                    "passed over {}: it is a pipe or a device; name it outright to read it",
                    name_of(entry.path())
                )),
                Err(error) => self.stumble(&error, folder, wanted),
            }
        }
    }

    fn stumble(&mut self, error: &Error, at: &Path, wanted: &impl Fn(&Path) -> bool) {
        match error {
            Error::WithPath { path, err } => self.stumble(err, path, wanted),
            Error::WithDepth { err, .. } => self.stumble(err, at, wanted),
            Error::Loop { child, .. } => self
                .warnings
                .push(format!("passed over {}: it links back to its own folder", name_of(child))),
            Error::Io(_) if at.is_symlink() && !at.exists() && !wanted(at) => {}
            Error::Io(_) if at.is_symlink() && !at.exists() => self.errors.push(FileError::new(
                "read",
                at,
                "it is a link that leads nowhere; mend or remove it",
            )),
            Error::Io(error) => self.errors.push(FileError::io("search", at, error)),
            other => self.warnings.push(format!("in {}: {other}", name_of(at))),
        }
    }
}
