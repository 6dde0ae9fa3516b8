//! Tells from its path what kind of file something is.

use super::paths::file_name;
use crate::text::{is_one_of, split_at_last};

const TEMPORARY: &[&str] =
    &["/tmp/", "/var/tmp/", "/private/tmp/", "/var/folders/", "/private/var/folders/"];
const SCRATCH_TYPES: &[&str] = &["log", "out", "pyc", "bak", "orig", "rej", "tmp", "diff", "patch"];
#[rustfmt::skip]
const GENERATED: &[&str] = &[
    "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".cache", ".tox", ".coverage",
    "htmlcov", ".nyc_output", ".git", ".DS_Store",
];
/// Folder names treated as build output when deleted whole. Files inside may still be source.
const BUILD_FOLDERS: &[&str] =
    &["build", "dist", "target", "out", "coverage", "node_modules", "venv", ".venv", "tmp", "temp"];
/// The folders in which agents keep their own files.
const AGENT_FOLDERS: &[&str] =
    &[".claude", ".codex", ".gemini", ".cursor", ".qwen", ".copilot", ".hermes", ".openhands"];
const PROSE_TYPES: &[&str] = &["md", "markdown", "rst", "adoc"];
/// Names that are prose with no extension, or with `.txt`.
#[rustfmt::skip]
const PROSE_NAMES: &[&str] = &[
    "readme", "changelog", "changes", "news", "license", "licence", "authors", "notice", "notes",
    "todo", "plan", "summary", ".gitignore",
];
const TEST_FOLDERS: &[&str] =
    &["test", "tests", "spec", "__tests__", "testdata", "__snapshots__", "e2e"];

fn extension(path: &str) -> Option<&str> {
    split_at_last(file_name(path), b'.').map(|(_, extension)| extension)
}

fn parts(path: &str) -> impl Iterator<Item = &str> {
    path.split(['/', '\\'])
}

/// The part of `path` below the system's temporary folder.
pub fn within_temporary(path: &str) -> Option<&str> {
    TEMPORARY.iter().find_map(|folder| path.strip_prefix(folder))
}

/// The part of `path` below a user's home folder.
pub fn within_home(path: &str) -> Option<&str> {
    let shared = || path.strip_prefix("/home/").or(path.strip_prefix("/Users/"))?.split_once('/');
    path.strip_prefix("~/").or(path.strip_prefix("/root/")).or_else(|| Some(shared()?.1))
}

/// True for a log, a backup, a cache, a device, or text in a temporary folder.
pub fn is_scratch(path: &str) -> bool {
    let is_text = |name: &str| {
        !name.contains('/') && extension(name).is_some_and(|it| it == "txt" || it == "md")
    };
    extension(path).is_some_and(|extension| SCRATCH_TYPES.contains(&extension))
        || parts(path).any(|part| is_one_of(part, GENERATED))
        || within_temporary(path).is_some_and(is_text)
        || path.starts_with("/dev/")
        || path.eq_ignore_ascii_case("nul")
}

/// True for a scratch file or any temporary path.
pub fn is_disposable(path: &str) -> bool {
    let is_temporary = |name: &str| name.contains("tmp") || name.contains("temp");
    is_scratch(path)
        || within_temporary(path).is_some()
        || path.starts_with('$') && is_temporary(&path.to_ascii_lowercase())
}

pub fn is_build_folder(path: &str) -> bool {
    BUILD_FOLDERS.contains(&file_name(path)) || extension(path) == Some("egg-info")
}

/// True for a plan, a memory or another file that an agent keeps for itself.
pub fn is_note(path: &str) -> bool {
    let parts: Vec<&str> = parts(path).collect();
    let is_own = |pair: &[&str]| {
        AGENT_FOLDERS.contains(&pair[0])
            && ["plans", "memory", "projects", "todos", "tmp"].contains(&pair[1])
    };
    let in_home = within_home(path).and_then(|it| it.split('/').next());
    parts.windows(2).any(is_own)
        || in_home.is_some_and(|it| AGENT_FOLDERS.contains(&it)) && !parts.contains(&"worktrees")
        || path.starts_with("/memories/")
}

/// True for documentation. In a test folder it may be a fixture.
pub fn is_prose(path: &str) -> bool {
    let name = file_name(path).to_ascii_lowercase();
    let is_named = PROSE_NAMES.contains(&name.trim_end_matches(".txt"));
    let is_typed = extension(&name).is_some_and(|extension| PROSE_TYPES.contains(&extension));
    (is_named || is_typed) && (name.starts_with("readme") || !in_test_folder(path))
}

/// True for a test, its data, or a folder of them.
pub fn is_test(path: &str) -> bool {
    let name = file_name(path);
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    ["test_", "test-"].iter().any(|start| name.starts_with(start))
        || ["_test", "_tests", ".test", ".spec", "_spec", "Test", "Tests"]
            .iter()
            .any(|end| stem.ends_with(end))
        || ["test", "tests", "conftest"].contains(&stem)
        || extension(name) == Some("t")
        || in_test_folder(path)
}

/// True for a file that other code does not use: a module of tests, or a script such as `repro.py`.
pub fn is_standalone(path: &str) -> bool {
    let name = file_name(path);
    ["test_", "repro", "debug_", "verify_", "check_", "demo_", "scratch"]
        .iter()
        .any(|it| name.starts_with(it))
        || ["_test.", ".test.", ".spec.", "_spec."].iter().any(|it| name.contains(it))
}

fn in_test_folder(path: &str) -> bool {
    // The project's own folder may have any name.
    let below = within_home(path).or(within_temporary(path)).and_then(|it| it.split_once('/'));
    parts(below.map_or(path, |(_, inside)| inside)).any(|part| TEST_FOLDERS.contains(&part))
}
