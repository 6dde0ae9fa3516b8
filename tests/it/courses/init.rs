//! `init`.

use serde_json::json;

use super::{FIX, GREEN, RED, assert_in_order, course, files, main_of, printing, taking, token};
use crate::support::make::{array, asks, call, calls, lines, result, says, user};
use crate::support::{Folder, sample};

#[test]
fn the_starter_course_builds_without_a_warning() {
    let folder = Folder::new();
    folder.run("init my-course").exits(0);
    folder.run("build my-course -o site --strict").exits(0).says("Built 1 lesson");
    assert!(folder.read("site/index.html").contains(">My course</h1>"));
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
    let name = if cfg!(windows) { "c/#1 odd.json" } else { "c/1: odd.json" };
    folder.write(name, array(&steps)).write("chat.json", array(&[user("Hi."), says("Hi.")]));
    for recording in [name, "c/lost.json", "chat.json"] {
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

#[test]
fn names_that_differ_after_a_dot_get_their_own_lessons() {
    let folder = Folder::new();
    for name in ["2026.10.06-fix.json", "2026.10.07-fix.json", "2026.10.07-fix.jsonl"] {
        folder
            .write(name, taking(&[RED, FIX, GREEN]))
            .run(&format!("init c --from {name}"))
            .exits(0);
    }
    assert!(folder.read("c/2026.10.06-fix.md").contains("title: Fix\n"));
    assert!(folder.read("c/2026.10.07-fix-2.md").contains("recordings/2026.10.07-fix.jsonl\n"));
    folder.run("init c --from 2026.10.06-fix.json").says("2026.10.06-fix.md already exists");
    let built = folder.run("build c -o site --strict").exits(0).says("Built 3 lessons");
    assert_eq!(built.err, "", "every draft is locked");
}

#[test]
fn every_task_of_every_conversation_is_drafted() {
    let task =
        |prompt: &str, id: &str| [user(prompt), asks(&[id]), result(id, "a.py"), says("Done.")];
    let rows = [[task("First?", "a"), task("Second?", "b")].concat(), task("Third?", "c").into()];
    let folder = Folder::new();
    folder.write("runs.jsonl", lines(&rows.map(|messages| json!({"messages": messages}))));
    folder.run("init c --from runs.jsonl").exits(0);
    insta::assert_snapshot!(folder.read("c/runs.md"));
    folder.run("grade c/runs.md runs.jsonl").exits(0);
    folder.run("build c -o site --strict").exits(0);
    assert_in_order(main_of(&folder.read("site/runs.html")), &["First?", "Second?", "Third?"]);
}

#[test]
fn a_draft_in_a_part_uses_the_recordings_of_its_course() {
    let folder = Folder::new();
    folder.run("init c").exits(0);
    folder
        .write("c/runs/kept.json", taking(&[FIX, GREEN]))
        .write("kept.json", taking(&[FIX, GREEN]));
    folder.write("new.json", taking(&[GREEN]));
    for (part, recording) in
        [("one", "c/runs/kept.json"), ("two", "kept.json"), ("two", "new.json")]
    {
        folder
            .run(&format!("init c/{part} --from {recording}"))
            .exits(0)
            .says("Wrote c/turnlint.lock");
    }
    assert!(folder.read("c/one/kept.md").contains("recording: ../runs/kept.json\n"));
    assert!(folder.read("c/two/kept.md").contains("recording: ../runs/kept.json\n"));
    assert!(folder.read("c/two/new.md").contains("recording: ../recordings/new.json\n"));
    assert_eq!(files(&folder, "c/two").len(), 2);
    folder.run("update c --diff").exits(0);
}
