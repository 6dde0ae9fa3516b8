//! Paths within a course: relative to its folder, with `/` between their parts.

use std::cmp::Ordering;

use percent_encoding::{percent_encode, utf8_percent_encode};

use crate::text::{URL_ESCAPED, capitalised};

pub const INDEX: &str = "index.md";

/// The folder part of `path`; empty for a file at the top of the course.
pub fn folder(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// The folders that `path` lies in, outermost first: `a` and `a/b` for `a/b/c.md`.
pub fn folders(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(at, _)| &path[..at])
}

pub fn name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub fn within(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.to_owned() } else { format!("{folder}/{name}") }
}

pub fn extension(path: &str) -> String {
    name(path).rsplit_once('.').map_or(String::new(), |(_, end)| end.to_ascii_lowercase())
}

pub fn with_extension(path: &str, extension: &str) -> String {
    let name = name(path);
    within(folder(path), &format!("{}.{extension}", name.rsplit_once('.').map_or(name, |n| n.0)))
}

/// File extensions that a recording may have.
pub const RECORDING_EXTENSIONS: &[&str] =
    &["json", "jsonl", "ndjson", "har", "txt", "traj", "eval", "gz", "zst"];

/// Splits a recording's name before its extensions: `2026.10.06-fix` and `.jsonl.gz`.
pub fn split_recording_name(name: &str) -> (&str, &str) {
    let mut stem = name;
    while RECORDING_EXTENSIONS.contains(&extension(stem).as_str()) {
        stem = stem.rsplit_once('.').map_or("", |(rest, _)| rest);
    }
    name.split_at(stem.len())
}

pub fn is_markdown(path: &str) -> bool {
    matches!(extension(path).as_str(), "md" | "markdown")
}

/// Resolves `relative` against the file `from`. `None` if the result is outside the course.
pub fn join(from: &str, relative: &str) -> Option<String> {
    if relative.starts_with(['/', '\\']) || matches!(relative.get(1..3), Some(":/" | ":\\")) {
        return None;
    }
    let mut parts: Vec<&str> = folder(from).split('/').filter(|part| !part.is_empty()).collect();
    for part in relative.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}

/// The relative path from the file `from` to the file `to`.
pub fn relative(from: &str, to: &str) -> String {
    let here: Vec<&str> = folder(from).split('/').filter(|part| !part.is_empty()).collect();
    let there: Vec<&str> = to.split('/').collect();
    let shared = here.iter().zip(&there[..there.len() - 1]).take_while(|(a, b)| a == b).count();
    "../".repeat(here.len() - shared) + &there[shared..].join("/")
}

/// [`relative`] as a URL, which needs no further escaping in HTML or Markdown.
pub fn href(from: &str, to: &str) -> String {
    utf8_percent_encode(&relative(from, to), URL_ESCAPED).to_string()
}

/// A relative path of the file system as a URL. Its bytes need not be UTF-8.
pub fn url_of(path: &std::path::Path) -> String {
    let names =
        path.iter().map(|name| percent_encode(name.as_encoded_bytes(), URL_ESCAPED).to_string());
    names.collect::<Vec<_>>().join("/")
}

/// Orders numbers by value (`2-edit.md` before `10-lost.md`), and keeps a folder's files together.
pub fn natural_order(a: &str, b: &str) -> Ordering {
    let (a, b) = (with_extension(a, ""), with_extension(b, ""));
    let mut parts = a.trim_end_matches('.').split('/').zip(b.trim_end_matches('.').split('/'));
    let differing = |(a, b): (&str, &str)| Some(compare_names(a, b)).filter(|order| order.is_ne());
    parts.find_map(differing).unwrap_or_else(|| a.cmp(&b))
}

fn compare_names(a: &str, b: &str) -> Ordering {
    let fold = |name: &str| name.to_lowercase().replace(char::is_whitespace, "");
    alphanumeric_sort::compare_str(fold(a), fold(b)).then_with(|| a.cmp(b))
}

/// Makes a title from a file name: "Reading a run" from `02-reading-a-run`.
pub fn title_from(name: &str) -> String {
    let after_number = name.trim_start_matches(|c: char| c.is_ascii_digit());
    let words = after_number.strip_prefix(['-', '_', '.', ' ']).unwrap_or(name);
    let words = words.replace(['-', '_'], " ");
    capitalised(words.trim()).unwrap_or_else(|| name.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_sort_by_value_and_folders_stay_together() {
        let sorted = [
            "00-start.md",
            "1-a.md",
            "1-a/x.md",
            "1-a-b.md",
            "02-b/9.md",
            "02-b/10.md",
            "010-c.md",
            "intro.md",
            "Lesson 9.md",
            "lesson 10.md",
        ];
        let mut paths = sorted;
        paths.reverse();
        paths.sort_by(|a, b| natural_order(a, b));
        assert_eq!(paths, sorted);
    }

    #[test]
    fn no_path_leads_out_of_the_course() {
        assert_eq!(join("a/b.md", "../c/./d.json").as_deref(), Some("c/d.json"));
        assert_eq!(join("a/b.md", r"runs\d.json").as_deref(), Some("a/runs/d.json"));
        for outside in ["../../d.json", "/d.json", r"C:\d.json", r"..\..\d.json"] {
            assert_eq!(join("a/b.md", outside), None, "{outside}");
        }
    }

    #[test]
    fn links_are_relative_and_escaped() {
        assert_eq!(href("a/b/c.html", "a/d/e #1.html"), "../d/e%20%231.html");
        assert_eq!(href("a/b.html", "a"), "../a");
        assert_eq!(href("index.html", "a/b.html"), "a/b.html");
    }
}
