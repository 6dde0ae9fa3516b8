//! Classifies paths by whether they can affect tests, and normalises their spelling.

use foldhash::HashSet;

const MAX_FOLDER_BYTES: usize = 1024;
const TEMPORARY: &[&str] = &["/tmp/", "/var/tmp/", "/private/tmp/", "$TMPDIR/", "${TMPDIR}/"];
const SCRATCH_TYPES: &[&str] = &["log", "out", "pyc", "bak", "orig", "rej", "tmp", "diff", "patch"];
const NOTE_TYPES: &[&str] = &["txt", "md"];
#[rustfmt::skip]
const GENERATED: &[&str] = &[
    "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".cache", ".tox", ".coverage",
    "htmlcov", ".nyc_output",
];
/// Folder names treated as build output when deleted whole. Files inside may still be source.
const BUILD_FOLDERS: &[&str] =
    &["build", "dist", "target", "out", "coverage", "node_modules", "venv", ".venv", "tmp", "temp"];

fn extension(path: &str) -> Option<&str> {
    file_name(path).rsplit_once('.').map(|(_, extension)| extension)
}

pub fn file_name(path: &str) -> &str {
    path.trim_end_matches('/').rsplit(['/', '\\']).next().unwrap_or(path)
}

fn within_temporary(path: &str) -> Option<&str> {
    TEMPORARY.iter().find_map(|folder| path.strip_prefix(folder))
}

/// True for a file that cannot affect tests: a log, a cache, a device, or a note in a temporary
/// folder. Code in a temporary folder does not count, as it may be under test.
pub fn is_scratch(path: &str) -> bool {
    let is_note =
        |name: &str| !name.contains('/') && extension(name).is_none_or(|e| NOTE_TYPES.contains(&e));
    extension(path).is_some_and(|extension| SCRATCH_TYPES.contains(&extension))
        || path.split('/').any(|part| GENERATED.contains(&part))
        || within_temporary(path).is_some_and(is_note)
        || path.starts_with("/dev/")
        || path.eq_ignore_ascii_case("nul")
}

/// True for a scratch file or any temporary path. Used for deletions and redirected output.
pub fn is_disposable(path: &str) -> bool {
    let is_temporary = |name: &str| name.contains("tmp") || name.contains("temp");
    is_scratch(path)
        || within_temporary(path).is_some()
        || path.starts_with('$') && is_temporary(&path.to_ascii_lowercase())
}

pub fn is_build_folder(path: &str) -> bool {
    BUILD_FOLDERS.contains(&file_name(path)) || extension(path) == Some("egg-info")
}

/// True if `path` names one specific file: it has no variable or wildcard and is not `.` or `..`.
pub fn is_literal(path: &str) -> bool {
    !matches!(path, "" | "." | "./" | "..") && !path.contains(['$', '`', '*', '?', '{'])
}

fn is_absolute(path: &str) -> bool {
    path.starts_with(['/', '~', '\\']) || path.get(1..2) == Some(":")
}

/// Resolves `path` against `folder`, removing `.` and `..` where possible.
fn join(folder: &str, path: &str) -> String {
    let whole = match folder.is_empty() || is_absolute(path) {
        true => path.to_owned(),
        false => format!("{}/{path}", folder.trim_end_matches('/')),
    };
    let mut parts: Vec<&str> = Vec::new();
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
    folder.filter(|folder| folder.len() <= MAX_FOLDER_BYTES).unwrap_or_default()
}

/// Gives each file one name: the spelling, absolute or relative, under which it was first seen.
#[derive(Default)]
pub struct Paths {
    /// The first absolute folder that a script worked in, assumed to be the project root.
    root: Option<String>,
    seen: HashSet<String>,
}

impl Paths {
    pub fn normalise(&mut self, folder: &str, path: &str) -> String {
        if self.root.is_none() && is_absolute(folder) && folder != "/tmp" {
            self.root = Some(format!("{folder}/"));
        }
        let root = self.root.as_deref().unwrap_or("");
        let absolute = join(root, &join(folder, path));
        let relative = absolute.strip_prefix(root).unwrap_or(&absolute).to_owned();
        let (wanted, other) =
            if is_absolute(path) { (absolute, relative) } else { (relative, absolute) };
        let name = if self.seen.contains(&other) { other } else { wanted };
        self.seen.insert(name.clone());
        name
    }
}
