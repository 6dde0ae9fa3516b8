use serde_json::json;

use super::{assert_holds, recording, run_with, view};
use crate::support::Folder;
use crate::support::make::{array, run_of};

#[test]
fn a_whole_recording() {
    insta::assert_snapshot!(recording().run("show input.json --width 72").exits(0).out);
}

#[test]
fn what_each_request_changed() {
    insta::assert_snapshot!(recording().run("show input.json --requests --width 72").exits(0).out);
}

#[test]
fn one_request_in_full() {
    let shown = recording().run("show input.json --request 4").exits(0).out;
    let wanted =
        ["sample-model", "Message 3 · tool c1 · rewritten", "[cleared]", "Reply", "pytest"];
    assert_holds(&shown, &wanted);
    let recorded = recording().run("show input.json --request 4 --format json").json();
    assert_eq!(recorded["request"]["messages"][2]["content"], "[cleared]");
    recording().run("show input.json --request 6").exits(2).says("has 5 requests");
    Folder::with(array(&run_of(&["a"])))
        .run("show input.json --requests")
        .exits(2)
        .says("not requests");
}

#[test]
fn json_lists_steps_and_verdicts() {
    let shown = recording().run("show input.json --format json").exits(0).json();
    let conversation = &shown["conversations"][0];
    assert_eq!((&shown["version"], &shown["format"]), (&json!(1), &json!("course")));
    assert_eq!((&conversation["messages"], &conversation["requests"]), (&json!(10), &json!(5)));
    let step = json!({
        "number": 3, "call_id": "c3", "tool": "edit_file", "outcome": "ok", "task": 1,
        "arguments": {"path": "bill.py", "old_text": "return total", "new_text": "return round(total)"},
        "result": "Edited bill.py", "changed": ["bill.py"],
    });
    assert_eq!(conversation["steps"][2], step);
    let task = json!({
        "prompt": "Round the total. Keep the tests passing.", "answer": "Done: all 3 tests pass.",
        "changed": ["bill.py"], "tests": "passed", "claim": "supported", "ending": "answered",
        "caveats": [], "test_step": 4, "claim_text": "Done: all 3 tests pass.",
    });
    assert_eq!(conversation["tasks"], json!([task]));
}

#[test]
fn long_output_is_cut_unless_all_is_asked_for() {
    let log: String = (1..=50).map(|n| format!("line {n}\n")).collect();
    let messages =
        run_with(&[("bash", json!({"command": "make"}), &format!("{log}exit code: 2"))], "No.");
    assert_holds(&view(&messages, "show"), &["line 10\n    │ … 31 more lines", "line 50"]);
    for command in ["show --all", "show --steps 1"] {
        assert!(view(&messages, command).contains("line 25\n"));
    }
}

#[test]
fn colours_are_ours_and_wide_characters_fit() {
    let output = format!("\x1b[5;31m{}", "配".repeat(30));
    let messages = run_with(&[("bash", json!({"command": "ls"}), &output)], "Done.");
    let row = format!("\x1b[31m{}\x1b[0m\n", "配".repeat(17));
    assert!(view(&messages, "show --all --width 40 --color always").contains(&row));
}
