//! `render`, `show` and `templates`.

mod exact;
mod inert;
mod markdown;
mod page;
mod secrets;
mod templates;
mod terminal;

use serde_json::{Value, json};

use crate::support::Folder;
use crate::support::make::{array, course, lines, run_with};

/// A read, a failed edit, a good one and a test run. Request 4 clears the read's output.
fn recording() -> Folder {
    let edit = |old| json!({"path": "bill.py", "old_text": old, "new_text": "return round(total)"});
    let mut records = course(&run_with(
        &[
            ("read_file", json!({"path": "bill.py"}), "1\tdef due(total):\n2\t    return total"),
            ("edit_file", edit("return totl"), "Error: no such text"),
            ("edit_file", edit("return total"), "Edited bill.py"),
            ("run_command", json!({"command": "pytest"}), "exit code: 0\n3 passed in 0.01s"),
        ],
        "Done: all 3 tests pass.",
    ));
    for record in &mut records[4..] {
        record["request"]["messages"][2]["content"] = json!("[cleared]");
    }
    Folder::with(lines(&records))
}

/// What `turnlint COMMAND input.json` prints.
fn view(messages: &[Value], command: &str) -> String {
    Folder::with(array(messages)).run(&format!("{command} input.json")).exits(0).out
}

/// A page without its styles and its script.
fn body(page: &str) -> &str {
    let start = page.find("<body").unwrap();
    &page[start..page.rfind("<script>").unwrap()]
}

#[track_caller]
fn assert_holds(text: &str, wanted: &[&str]) {
    let mut rest = text;
    for piece in wanted {
        let Some((_, after)) = rest.split_once(piece) else {
            panic!("no {piece:?} in turn in {text}")
        };
        rest = after;
    }
}
