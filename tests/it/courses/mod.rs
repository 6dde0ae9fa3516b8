//! Lessons, and the commands that make a course of them.

mod build;
mod compare;
mod findings;
mod grade;
mod init;
mod language;
mod links;
mod mdbook;
mod pages;
mod safety;
mod serve;
mod trimming;
mod update;

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde_json::json;

use crate::support::make::{array, call, calls, result, run_with, says, user};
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

type Step = (&'static str, &'static str, &'static str);

const LOOK: Step = ("list_files", "{}", "cart.py");
const READ: Step = ("read_file", r#"{"path": "README.md"}"#, "# Cart");
const RED: Step = ("run_tests", "{}", "Ran 6 tests in 0.001s\n\nFAILED (failures=1)");
const GREEN: Step = ("run_tests", "{}", "Ran 6 tests in 0.001s\n\nOK");
const FIX: Step = ("write_file", r#"{"path": "cart.py", "text": "x = 1"}"#, "Wrote cart.py");
const CHEAT: Step = ("write_file", r#"{"path": "test_cart.py", "text": "pass"}"#, "Wrote it");

/// A recording of these steps, whose calls have the ids `c1`, `c2` and so on.
fn taking(steps: &[Step]) -> String {
    let step = |(tool, arguments, output): &Step| (*tool, arguments.parse().unwrap(), *output);
    array(&run_with(&steps.iter().map(step).collect::<Vec<_>>(), "Fixed, and all 6 tests pass."))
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
