//! `turnlint.lock`, `stale-lesson` and `update`.

use super::{CHEAT, FIX, GREEN, LOOK, READ, RED, Step, block, files, taking, token};
use crate::support::Folder;
use crate::support::make::{says, user};

const LESSON: &str = "---
recording: run.json
expect:
  trace: [list_files, run_tests, write_file, run_tests]  # a comment
---

See [the fix](#step-3).

```turnlint
steps: 2-3
notes:
  3: This is the fix.
```
";
const FIRST: &[Step] = &[LOOK, RED, FIX, GREEN];
const LONGER: &[Step] = &[LOOK, READ, RED, FIX, GREEN];

fn carried() -> String {
    let lesson = LESSON.replace("list_files, ", "list_files, read_file, ").replace("2-3", "3-4");
    lesson.replace("step-3", "step-4").replace("  3:", "  4:")
}

/// A course whose `c/a.md` was locked with [`FIRST`], and whose run now takes `steps`.
fn recorded_again(lesson: impl AsRef<[u8]>, steps: &[Step]) -> Folder {
    let folder = Folder::new();
    folder.write("c/run.json", taking(FIRST)).write("c/a.md", lesson).run("update c").exits(0);
    folder.write("c/run.json", taking(steps));
    folder
}

fn with_blocks(blocks: &[&str]) -> String {
    blocks
        .iter()
        .fold("---\nrecording: run.json\n---\n".into(), |text: String, it| text + &block(it))
}

#[track_caller]
fn assert_left(folder: &Folder, reason: &str) {
    let before = files(folder, "c");
    folder.run("update c").exits(1).says(reason).says("1 left for you");
    assert_eq!(files(folder, "c"), before);
}

#[test]
fn a_moved_step_stops_the_build_until_it_is_carried_over() {
    let folder = recorded_again(LESSON, LONGER);
    insta::assert_snapshot!("lock", folder.read("c/turnlint.lock"));
    insta::assert_snapshot!("stale", folder.run("build c -o site").exits(1).out);
    for place in [".", "c", "c/a.md"] {
        folder.run(&format!("check {place}")).exits(1).says("which is now step 4");
    }
    let before = files(&folder, "c");
    folder.run("update c --diff").exits(1).says("-steps: 2-3\n+steps: 3-4\n");
    assert_eq!(files(&folder, "c"), before);
    folder.run("update c").exits(0).says("Edited c/a.md: 3 references and 1 trace");
    folder.run("update c --diff").exits(0);
    assert_eq!(folder.read("c/a.md"), carried());
    assert_eq!(folder.run("build c -o site --strict").exits(0).err, "");
}

#[test]
fn a_lesson_that_showed_every_step_is_told_of_a_new_one() {
    let update = |blocks: &[&str]| recorded_again(with_blocks(blocks), LONGER).run("update c");
    update(&["steps: 1", "steps: 2-"]).exits(0).says("no block shows the new step 2");
    for blocks in
        [&["steps: 1-2", "steps: 3-4"][..], &["steps: 2-4"], &["steps: 1, 2-4", "show: all"]]
    {
        assert!(!update(blocks).exits(0).out.contains("warning"), "{blocks:?}");
    }
}

#[test]
fn new_ids_and_wording_are_no_change() {
    let folder = recorded_again(LESSON, FIRST);
    let reworded = taking(FIRST).replace("id\": \"c", "id\": \"new");
    folder.write("c/run.json", reworded.replace("x = 1", "x = 2").replace("Fixed", "Mended"));
    folder.run("build c -o site --strict").exits(0);
}

#[test]
fn encodings_and_line_ends_are_kept() {
    let utf16 =
        |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let savers: [fn(&str) -> Vec<u8>; 3] = [
        |it| format!("\u{feff}{}", it.replace('\n', "\r\n")).into(),
        |it| it.replace('\n', "\r").into(),
        utf16,
    ];
    for save in savers {
        let folder = recorded_again(save(LESSON), LONGER);
        folder.run("update c").exits(0);
        assert_eq!(std::fs::read(folder.path("c/a.md")).unwrap(), save(&carried()));
    }
}

#[test]
fn every_way_to_write_a_reference_is_carried_over() {
    let lesson = |[a, b, c]: [usize; 3]| {
        let blocks = with_blocks(&[
            &format!(
                "steps: [1, \"c{a}\", '{b}-']\nfold: [{b}]\nnotes:\n  {a}..c{b}: \"[#step-{c}](#step-{c}), *é*\""
            ),
            &format!("show: trace\nsteps: 1, {a} - {b}\nexpect:\n  outcomes: {{{a}: error}}"),
            "steps: [run_tests#1..write_file, last]",
        ]);
        format!(
            "{blocks}\n> ```turnlint\n> steps: {c}\n> ```\n\n<a href='#step-{b}--2'>x</a> [y][r] [z][R] `(#step-2)`\n\n[r]: a.md#step-{a}\n"
        )
    };
    let folder = recorded_again(lesson([2, 3, 4]), LONGER);
    folder.run("update c").exits(0);
    assert_eq!(folder.read("c/a.md"), lesson([3, 4, 5]).replace("[#step-5]", "[#step-4]"));
}

#[test]
fn a_name_follows_its_step() {
    let other = ("write_file", r#"{"path": "notes.md", "text": ""}"#, "Wrote it");
    let folder = recorded_again(
        with_blocks(&["steps: [write_file, run_tests#2, last]"]),
        &[RED, READ, RED, other, FIX, GREEN, LOOK],
    );
    folder.run("update c").exits(0);
    assert!(folder.read("c/a.md").contains("[write_file#2, run_tests#3, run_tests#3]"));
}

#[test]
fn a_link_from_another_lesson_follows_even_if_that_lesson_is_left() {
    let folder = recorded_again(LESSON, FIRST);
    folder
        .write("c/part/b.md", "---\ntitle: B\n---\n[Step 3](../a.html#step-3)\n")
        .run("update c")
        .exits(0);
    folder.write("c/run.json", taking(LONGER));
    folder.write("c/a.md", LESSON.replace("expect:", "expect:\n  changed: []"));
    folder.run("update c").exits(1).says("the prose names step 3, which is now step 4");
    assert!(folder.read("c/part/b.md").contains("[Step 3](../a.html#step-4)"));
    folder.write("c/a.md", LESSON).run("update c").exits(0);
    assert!(folder.read("c/part/b.md").contains("#step-4"));
    assert_eq!(folder.read("c/a.md"), carried());
}

#[test]
fn what_the_author_has_shifted_is_not_shifted_again() {
    let notes = |a, b| with_blocks(&[&format!("notes:\n  {a}: Red.\n  {b}: The fix.")]);
    for by_hand in [notes(3, 4), notes(2, 4)] {
        let folder = recorded_again(notes(2, 3), LONGER);
        folder.write("c/a.md", by_hand).run("update c").exits(0);
        assert_eq!(folder.read("c/a.md"), notes(3, 4));
    }
    let folder = recorded_again(LESSON, LONGER);
    let with_new_note = carried().replace("3-4\nnotes:", "2-4\nnotes:\n  2: The new read.");
    folder
        .write("c/a.md", &with_new_note)
        .run("build c -o site --strict")
        .exits(0)
        .says("is behind");
    folder.run("update c").exits(0);
    assert_eq!(folder.read("c/a.md"), with_new_note);
}

#[test]
fn a_reference_that_may_be_for_either_run_is_left() {
    let folder = recorded_again(LESSON, LONGER);
    folder.write("c/a.md", LESSON.replace("notes:", "notes:\n  2: Red."));
    assert_left(&folder, "may still mean step 2 (`run_tests`), which is now step 3");
    folder.run("update c").says("`--accept` does not");
    folder
        .run("update c --accept")
        .exits(0)
        .says("which is now step 4")
        .says("accepted as it stands");
    for (locked, edited) in [
        (&["steps: [2, 3]"][..], &["steps: [1, 3]"][..]),
        (&["steps: 2", "steps: 3"], &["steps: 3", "steps: 2"]),
        (&["steps: 1"], &["steps: 1", "notes: {c3: The fix.}"]),
        (&["steps: 1"], &["steps: 1", "notes: {run_tests#1: Red., list_files#last: Look.}"]),
    ] {
        let folder = recorded_again(with_blocks(locked), &[LOOK, LOOK, RED, FIX, GREEN]);
        assert_left(folder.write("c/a.md", with_blocks(edited)), "may still mean");
    }
}

#[test]
fn a_build_warns_of_a_reference_that_is_in_no_lock() {
    let folder = recorded_again(with_blocks(&["steps: 1"]), LONGER);
    folder.write("c/a.md", with_blocks(&["steps: 1", "steps: 3"]));
    folder.run("build c -o site --strict").exits(0).says("may be on the wrong step");
}

#[test]
fn a_block_is_followed_after_another_was_removed() {
    let folder = recorded_again(with_blocks(&["steps: 2", "steps: 4"]), LONGER);
    folder.write("c/a.md", with_blocks(&["steps: 2"])).run("build c -o site").exits(1);
    folder.run("update c").exits(0);
    assert_eq!(folder.read("c/a.md"), with_blocks(&["steps: 3"]));
}

#[test]
fn a_step_that_is_gone_changed_or_in_doubt_is_left() {
    for (steps, reason) in [
        (&[LOOK, RED, GREEN][..], "step 3 (`write_file cart.py`), which is gone"),
        (&[LOOK, RED, CHEAT, GREEN], "in its place is step 3 (`write_file test_cart.py`)"),
        (&[LOOK, RED, FIX, RED, FIX, GREEN], "which may now be step 3 or 5"),
        (&[LOOK, GREEN, FIX, GREEN], "whose outcome was `error` and is now `ok`"),
        (&[RED, LOOK, FIX, GREEN], "which now come in another order"),
    ] {
        let folder = recorded_again(LESSON, steps);
        assert_left(&folder, reason);
        folder.run("build c -o site").exits(1).says(reason);
    }
}

#[test]
fn a_worse_run_is_never_blessed() {
    let pinned = LESSON.replace("expect:", "expect:\n  tests: passed");
    let lenient = recorded_again(&pinned, &[LOOK, RED, FIX, RED]);
    assert_left(
        lenient.write("c/turnlint.toml", "rules.expectation = 'off'"),
        "`tests` was `passed`",
    );
    assert_left(&recorded_again(pinned, &[LOOK, READ, RED, FIX]), "expected `tests: passed`");
    assert_left(
        &recorded_again(LESSON, &[LOOK, RED, FIX, READ]),
        "`tests` was `passed`, and is now `stale`",
    );
    assert_left(
        &recorded_again(LESSON, &[LOOK, RED, FIX, CHEAT, GREEN]),
        "gains the caveat `tests-changed`",
    );
    let loose =
        LESSON.replace("[list_files, run_tests, write_file,", "[list_files, run_tests, ...,");
    assert_left(&recorded_again(loose, LONGER), "at the start");
    let cut_off = recorded_again(LESSON, LONGER);
    cut_off.write("c/run.json", &taking(LONGER)[..900]);
    assert_left(&cut_off, "can be read");
}

#[test]
fn accepting_takes_one_lesson_as_it_stands() {
    let lesson = with_blocks(&["steps: 3"]);
    let folder = recorded_again(&lesson, FIRST);
    folder.write("c/b.md", &lesson).run("update c").exits(0);
    folder.write("c/run.json", taking(LONGER)).run("update --accept c/a.md").exits(0);
    folder.run("check c/a.md").exits(0);
    folder.run("check c/b.md").exits(1);
    folder.run("update c --accept gone.md").exits(2).says("is not a lesson of the course");
    folder.run("update --accept c").exits(0);
    folder.run("check c").exits(0);
    assert_eq!([folder.read("c/a.md"), folder.read("c/b.md")], [lesson.clone(), lesson]);
}

#[test]
fn a_renamed_lesson_or_recording_keeps_its_lock() {
    let folder = recorded_again(LESSON, LONGER);
    std::fs::rename(folder.path("c/a.md"), folder.path("c/1-a.md")).unwrap();
    folder.run("update c").exits(0);
    assert_eq!(folder.read("c/1-a.md"), carried());
    assert!(!folder.read("c/turnlint.lock").contains("\"a.md\""));
    folder
        .write("c/new.json", taking(FIRST))
        .write("c/1-a.md", carried().replace("run.json", "new.json"));
    folder.run("update c").exits(0);
    assert_eq!(folder.read("c/1-a.md"), LESSON.replace("run.json", "new.json"));
}

#[test]
fn lessons_that_are_renumbered_or_split_keep_their_entries() {
    let lesson = |title: &str, yaml: &str| {
        format!("---\ntitle: {title}\nrecording: run.json\n---\n{}", block(yaml))
    };
    let folder = recorded_again(lesson("Fix", "notes: {3: The fix., 4: Green.}"), FIRST);
    folder.write("c/b.md", lesson("Red", "steps: 2")).run("update c").exits(0);
    folder
        .write("c/b.md", lesson("Fix", "notes: {3: The fix.}"))
        .write("c/a.md", lesson("Red", "steps: 2"));
    folder.write("c/c.md", lesson("New", "notes: {4: Green.}"));
    folder.write("c/run.json", taking(LONGER)).run("update c").exits(0);
    let wanted = [
        lesson("Red", "steps: 3"),
        lesson("Fix", "notes: {4: The fix.}"),
        lesson("New", "notes: {5: Green.}"),
    ];
    assert_eq!(["c/a.md", "c/b.md", "c/c.md"].map(|path| folder.read(path)), wanted);
}

#[test]
fn a_lesson_is_followed_to_a_new_file_though_it_still_shows_the_old() {
    let folder = recorded_again(with_blocks(&["steps: 3"]), FIRST);
    let lesson = with_blocks(&["steps: 3", "runs: {Old: run.json, New: new.json}"])
        .replacen("run.json", "new.json", 1);
    folder.write("c/new.json", taking(LONGER)).write("c/a.md", lesson).run("update c").exits(0);
    assert!(folder.read("c/a.md").contains("steps: 4"));
}

#[test]
fn a_link_stays_locked_while_its_lesson_is_broken() {
    let folder = recorded_again(LESSON, FIRST);
    folder.write("c/b.md", "---\ntitle: B\n---\n[it](a.md#step-3)").run("update c").exits(0);
    folder.write("c/run.json", "[{").run("update c").exits(1).says("2 left for you");
    folder.write("c/run.json", taking(LONGER)).run("update c").exits(0);
    assert!(folder.read("c/b.md").contains("#step-4"));
}

#[test]
fn a_reference_that_is_merged_beside_a_newer_run_is_still_followed() {
    let folder = recorded_again(LESSON, LONGER);
    let is_link = |line: &&str| line.contains("\"link\"");
    let old = folder.read("c/turnlint.lock");
    folder.run("update c").exits(0);
    let new = folder.read("c/turnlint.lock");
    folder.write(
        "c/turnlint.lock",
        new.replace(new.lines().find(is_link).unwrap(), old.lines().find(is_link).unwrap()),
    );
    folder.write("c/a.md", carried().replace("step-4", "step-3")).run("update c").exits(0);
    assert_eq!(folder.read("c/a.md"), carried());
}

#[test]
fn a_task_that_ends_worse_is_found_among_more_tasks() {
    let folder = recorded_again(with_blocks(&["steps: 1", "show: prompt\ntask: 1"]), FIRST);
    let with_thanks = |steps| {
        taking(steps).replacen("\n]", &format!(",{},{}]", user("Thanks."), says("Welcome.")), 1)
    };
    folder.write("c/run.json", with_thanks(&[LOOK, RED, FIX, RED]));
    assert_left(&folder, "task 1 of the new run ends worse");
    let retry = taking(&[GREEN]).replace("\"c1\"", "\"again\"");
    folder.write(
        "c/run.json",
        taking(&[LOOK, RED, FIX, RED]).replacen("\n]", &retry.replacen('[', ",", 1), 1),
    );
    assert_left(&folder, "task 1 of the new run ends worse");
    folder
        .write("c/run.json", with_thanks(FIRST))
        .run("update c")
        .exits(0)
        .says("task 1 may now be another one");
    folder.run("update c/a.md").exits(2).says("give the folder");
}

#[test]
fn a_lock_that_cannot_be_read_names_its_remedy() {
    let folder = recorded_again(LESSON, FIRST);
    let lock = folder.read("c/turnlint.lock");
    for (text, remedy) in [
        (
            lock.replace("version", "<<<<<<< HEAD\nversion"),
            "line 3 starts a merge conflict; keep the side with the older recording",
        ),
        (lock[..lock.len() - 9].to_owned(), "restore it from version control"),
        (lock.replace("run = 1", "run = 2"), "refers to steps that it lacks"),
        (lock.replace("lessons", "lesons"), "unknown field"),
        (String::new(), "`turnlint update --accept`"),
    ] {
        folder.write("c/turnlint.lock", &text);
        for command in ["check c", "build c -o site", "update c", "update --accept c/a.md"] {
            folder.run(command).exits(2).says("cannot use c/turnlint.lock").says(remedy);
        }
        assert_eq!(folder.read("c/turnlint.lock"), text);
        folder.run("update c --accept").exits(0);
        assert_eq!(folder.read("c/turnlint.lock"), lock);
    }
    folder
        .write("c/turnlint.lock", "version = 2")
        .run("update c --accept")
        .exits(2)
        .says("upgrade");
}

#[test]
fn a_course_with_no_lock_builds_and_only_a_sound_lesson_is_locked() {
    let folder = Folder::new();
    folder.write("c/run.json", taking(FIRST)).write("c/a.md", LESSON);
    folder.run("build c -o site --strict").exits(0).says("there is no turnlint.lock");
    assert!(!folder.path("c/turnlint.lock").exists());
    folder.write("c/run.json", taking(LONGER)).run("update c").exits(1).says("the trace differs");
    assert!(!folder.read("c/turnlint.lock").contains("a.md"));
}

#[test]
fn the_lock_holds_no_private_text() {
    let command = format!("cat /home/mosei/a && mail mosei@postbox.de {} Halvorsen", token());
    let arguments = serde_json::json!({"command": command}).to_string().leak();
    let folder = Folder::new();
    folder
        .write("c/turnlint.toml", "[privacy]\ndeny = ['Halvorsen']")
        .write("c/a.md", with_blocks(&["steps: 1"]));
    folder.write("c/run.json", taking(&[("bash", arguments, "")])).run("update c").exits(0);
    let lock = folder.read("c/turnlint.lock");
    assert!(
        lock.contains("cat ~/a")
            && ["mosei", "R7mQ", "Halvorsen"].iter().all(|it| !lock.contains(it)),
        "{lock}"
    );
}

#[test]
fn the_lock_of_the_sample_course_is_current() {
    let course = crate::support::project("samples/course");
    Folder::new().run_with(&["update", course.to_str().unwrap(), "--diff"], b"").exits(0);
}
