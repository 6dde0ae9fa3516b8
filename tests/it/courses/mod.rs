//! Lessons, and the commands that make a course of them.

mod build;
mod findings;
mod init;
mod mdbook;
mod pages;
mod safety;
mod serve;

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde_json::json;

use crate::support::make::{array, call, calls, result, says, user};
use crate::support::{Folder, sample};

/// A course in `c/`. `run.jsonl` has six steps, of which the second fails and the fifth edits
/// `fares.py`; `lost.json` has a dangling call.
fn course() -> Folder {
    let folder = Folder::new();
    folder.write("c/run.jsonl", sample("course/recordings/fix-fare.jsonl"));
    folder.write("c/lost.json", sample("course/recordings/lost-result.json"));
    folder
}

/// The same with `c/a.md`, a lesson on `run.jsonl`. `front` starts on line 3.
fn with_lesson(front: &str, body: &str) -> Folder {
    let folder = course();
    folder.write("c/a.md", format!("---\nrecording: run.jsonl\n{front}---\n{body}"));
    folder
}

fn block(yaml: &str) -> String {
    format!("```turnlint\n{yaml}\n```\n")
}

/// A recording whose one step prints `text`.
fn printing(text: &str) -> String {
    let step = calls(&[call("c1", "bash", json!({"command": "cat notes"}))]);
    array(&[user("Look."), step, result("c1", text), says("Done.")])
}

fn token() -> String {
    ["gh", "p_", "R7mQ2xLp9vKd4TzW8nYc3HsB6jFa1GeU5oXi"].concat()
}

/// Every file below `top`, hidden ones too.
fn files(folder: &Folder, top: &str) -> BTreeMap<PathBuf, Vec<u8>> {
    let top = folder.path(top);
    let entries = ignore::WalkBuilder::new(&top).standard_filters(false).build().flatten();
    let read =
        |path: PathBuf| Some((path.strip_prefix(&top).ok()?.into(), std::fs::read(&path).ok()?));
    entries.filter_map(|entry| read(entry.into_path())).collect()
}

fn main_of(page: &str) -> &str {
    page.split_once("<main>").unwrap().1.split_once("</main>").unwrap().0
}

#[track_caller]
fn assert_in_order(text: &str, parts: &[&str]) {
    parts.iter().fold(text, |rest, part| match rest.split_once(part) {
        Some((_, after)) => after,
        None => panic!("no {part:?} in what is left:\n{rest}"),
    });
}

fn is_folded(page: &str, text: &str) -> bool {
    let before = &page[..page.find(text).unwrap_or_else(|| panic!("no {text:?}"))];
    before.matches("<details").count() > before.matches("</details").count()
}
