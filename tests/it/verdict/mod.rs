//! The verdict as users meet it. Its rules have tables of their own in `src/analysis/tests/`.

mod logs;
mod properties;
mod views;

use serde_json::{Value, json};

use crate::support::Folder;

const PASSED: &str = "2 passed in 0.1s";
const FAILED: &str = "FAILED test_bill.py::test_due\n1 failed, 1 passed in 0.1s";

/// A step: its tool, its arguments and its result.
type Step = (&'static str, Value, String);

fn shell(command: &str, output: &str) -> Step {
    ("Bash", json!({"command": command}), output.to_owned())
}

fn edit(path: &str) -> Step {
    ("Edit", json!({"file_path": path, "old_string": "a", "new_string": "b"}), "ok".to_owned())
}

/// The first conversation of a file, as `show --format json` gives it.
fn shown(content: &str) -> Value {
    Folder::with(content).run("show input.json --format json").exits(0).json()["conversations"][0]
        .take()
}
