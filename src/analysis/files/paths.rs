//! Resolves paths, and gives each file one name.

use foldhash::HashMap;

use crate::text::contains;

pub const MAX_PATH_BYTES: usize = 1024;
/// The path that stands for whatever `mktemp` makes.
pub const TEMPORARY_NAME: &str = "/tmp/tmp";

pub fn file_name(path: &str) -> &str {
    let path = path.trim_end_matches('/');
    &path[path.bytes().rposition(|byte| byte == b'/' || byte == b'\\').map_or(0, |at| at + 1)..]
}

/// True if `path` names one specific file: it has no variable or wildcard and is not `.` or `..`.
pub fn is_literal(path: &str) -> bool {
    !matches!(path, "" | "." | "./" | "..")
        && !path.bytes().any(|byte| matches!(byte, b'$' | b'`' | b'*' | b'?' | b'{'))
}

pub fn is_absolute(path: &str) -> bool {
    path.starts_with(['/', '~', '\\']) || path.get(1..2) == Some(":")
}

/// The part of `path` below `folder`.
pub fn within<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    path.strip_prefix(folder.trim_end_matches('/'))?.strip_prefix('/')
}

/// Resolves `path` against `folder`, removing `.` and `..` where possible.
pub fn join(folder: &str, path: &str) -> String {
    let whole = match folder.is_empty() || is_absolute(path) {
        true => path.to_owned(),
        false => [folder.trim_end_matches('/'), "/", path].concat(),
    };
    if !whole.starts_with('.') && !contains(&whole, "/.") {
        return whole;
    }
    let mut parts: Vec<&str> = Vec::with_capacity(16);
    for part in whole.split('/').filter(|part| *part != ".") {
        match part == ".." && parts.last().is_some_and(|last| !matches!(*last, "" | "..")) {
            true => drop(parts.pop()),
            false => parts.push(part),
        }
    }
    parts.join("/")
}

/// The folder after `cd target`. If the target is not a literal, the starting folder is assumed.
pub fn enter(folder: &str, target: Option<&str>) -> String {
    let target = target.filter(|target| !target.contains(['$', '`', '*']));
    let folder = target.map(|target| join(folder, target.trim_end_matches('/')));
    folder.filter(|folder| folder.len() <= MAX_PATH_BYTES).unwrap_or_default()
}

/// Gives each file one name: the spelling, absolute or relative, under which it was first changed.
#[derive(Default)]
pub struct Names {
    /// The first absolute folder that a script worked in, assumed to be the project's root.
    pub root: Option<String>,
    /// The keys that have been given out, by file name.
    keys: HashMap<String, Vec<String>>,
}

impl Names {
    /// The same text for every spelling of one file that has been [added](Self::add).
    pub fn key(&self, location: String) -> String {
        const COMPARED: usize = 32;
        let ends_with = |whole: &str, end: &str| {
            let folder = whole.strip_suffix(end).and_then(|it| it.strip_suffix('/'));
            // With no root to go by, any folder could be it but a temporary one.
            let is_root = |folder: &str| match &self.root {
                Some(root) => root == folder,
                None => is_absolute(folder) && folder != "/tmp",
            };
            !is_absolute(end) && folder.is_some_and(is_root)
        };
        let mut alike =
            self.keys.get(file_name(&location)).into_iter().flatten().rev().take(COMPARED);
        let known = alike.find(|key| {
            **key == location || ends_with(key, &location) || ends_with(&location, key)
        });
        match (known, &self.root) {
            (Some(key), _) if *key != location => key.clone(),
            (None, Some(root)) => join(root, &location),
            _ => location,
        }
    }

    pub fn add(&mut self, key: &str) {
        self.keys.entry(file_name(key).to_owned()).or_default().push(key.to_owned());
    }

    /// The part of a location below the root, or else all of it.
    pub fn relative<'a>(&self, location: &'a str) -> &'a str {
        self.root.as_ref().and_then(|root| within(location, root)).unwrap_or(location)
    }
}
