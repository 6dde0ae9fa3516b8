//! `init`.

use serde_json::json;

use super::{course, files, printing, token};
use crate::support::make::{array, call, calls, result, says, user};
use crate::support::{Folder, sample};

#[test]
fn the_starter_course_builds_without_a_warning() {
    let folder = Folder::new();
    folder.run("init my-course").exits(0);
    folder.run("build my-course -o site --strict").exits(0).says("Built 1 lesson");
    assert!(folder.read("site/index.html").contains("<h1>My course</h1>"));
}

#[test]
fn no_file_is_overwritten() {
    let folder = Folder::new();
    folder.write("index.md", "Mine.").write("recordings/fix-fare.jsonl", printing("mine"));
    let before = files(&folder, "");
    folder.run("init").exits(0).says("index.md already exists");
    let after = files(&folder, "");
    assert!(before.iter().all(|(path, bytes)| after[path] == *bytes));
    folder.run("build -o site").exits(0);
}

#[test]
fn a_draft_pins_its_recording() {
    let folder = Folder::new();
    folder.write("fare-cap.jsonl", sample("course/recordings/fare-cap.jsonl"));
    folder.run("init c --from fare-cap.jsonl").exits(0).says("allows `unsupported-claim`");
    insta::assert_snapshot!(folder.read("c/fare-cap.md"));
    folder.run("build c -o site --strict").exits(0);
    folder.write("c/recordings/fare-cap.jsonl", sample("course/recordings/fix-fare.jsonl"));
    folder.run("build c -o site").exits(1).says("the trace differs at step 1");
}

#[test]
fn a_draft_builds_whatever_the_names_are() {
    let folder = course();
    let edit = call("c1", "write_file", json!({"path": "a: [b], #c'\"é", "text": ""}));
    let odd = call("c2", "null", json!({}));
    let steps =
        [user("Go."), calls(&[edit, odd]), result("c1", ""), result("c2", ""), says("Done.")];
    folder
        .write("c/1: odd.json", array(&steps))
        .write("chat.json", array(&[user("Hi."), says("Hi.")]));
    for recording in ["c/1: odd.json", "c/lost.json", "chat.json"] {
        folder.run_with(&["init", "c", "--from", recording], b"").exits(0);
    }
    assert!(!folder.path("c/recordings/lost.json").exists());
    folder.run("build c -o site --strict").exits(0).says("Built 3 lessons");
}

#[test]
fn nothing_private_or_unreadable_is_copied_in() {
    let folder = Folder::new();
    folder.write("leak.json", printing(&token())).write("cut.json", "{");
    folder.run("init c --from leak.json").exits(2).says("turnlint redact");
    folder.run("init c --from cut.json").exits(2).says("turnlint check");
    assert!(!folder.path("c").exists());
}
