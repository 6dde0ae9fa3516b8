//! `check` as a command: paths, flags, reports and exit codes.

use serde_json::json;

use crate::support::make::{array, asks, course, lines, result, run_of, says, user};
use crate::support::{Folder, label};

fn dangling() -> String {
    array(&[user("Go."), asks(&["a"]), says("Done.")])
}

fn swapped() -> String {
    array(&[user("Go."), asks(&["a", "b"]), result("b", "2"), result("a", "1")])
}

#[test]
fn exit_code_follows_the_most_severe_finding() {
    Folder::with(array(&run_of(&["a"]))).run("check input.json --strict").exits(0);
    Folder::with(swapped()).run("check input.json").exits(0).says("no errors and 1 warning");
    Folder::with(swapped()).run("check input.json --strict").exits(1);
    Folder::with(dangling()).run("check input.json").exits(1);
}

#[test]
fn a_missing_file_does_not_hide_the_others() {
    let done = Folder::with(dangling()).run("check absent.json input.json");
    done.exits(2).says("cannot read absent.json").says("dangling-call");
}

#[test]
fn standard_input_is_read() {
    let done = Folder::new().run_with(&["check", "-"], dangling().as_bytes());
    done.exits(1).says("<stdin>:10:7");
}

#[test]
fn json_report_has_the_promised_shape() {
    let report = Folder::with(swapped()).run("check input.json --format json").json();
    insta::assert_snapshot!(serde_json::to_string_pretty(&report).unwrap());
}

#[test]
fn select_and_ignore_choose_rules() {
    let folder = Folder::with(array(&[user("Go."), asks(&["a"]), result("z", "1")]));
    let found = |flags| -> Vec<_> { folder.findings(flags).iter().map(label).collect() };
    assert_eq!(found(""), ["dangling-call:a", "orphan-result:z"]);
    assert_eq!(found("--select orphan-result"), ["orphan-result:z"]);
    assert_eq!(found("--ignore orphan-result,layout"), ["dangling-call:a"]);
    folder.run("check --select dangling-cal").exits(2).says("did you mean `dangling-call`?");
}

#[test]
fn no_choice_of_rules_passes_a_file_that_was_not_understood() {
    for content in ["", "{\"name\": \"site\"}", "[{\"role\": \"user\", \"cont"] {
        let folder = Folder::with(content);
        folder.run("check input.json --select dangling-call").exits(1);
        folder.run("check input.json --ignore syntax,unknown-format").exits(1);
    }
}

#[test]
fn allow_pending_spares_only_the_last_turn() {
    let folder =
        Folder::with(array(&[user("Go."), asks(&["a"]), asks(&["b", "c"]), result("b", "")]));
    let found: Vec<_> = folder.findings("--allow-pending").iter().map(label).collect();
    assert_eq!(found, ["dangling-call:a"]);
}

#[test]
fn notes_print_only_with_verbose() {
    let folder = Folder::with(array(&run_of(&["a", "a"])));
    assert!(!folder.run("check --strict").exits(0).says("1 note").out.contains("reused-call-id"));
    folder.run("check -v").says("note[reused-call-id]").says("Read input.json as chat");
}

#[test]
fn folders_skip_other_files_and_never_a_damaged_transcript() {
    let good = array(&run_of(&["a"]));
    let folder = Folder::new();
    folder
        .write("GOOD.JSON", &good)
        .write(".agent/log.ndjson", lines(&run_of(&["a"])))
        .write("bad/cut.txt", &good[..20])
        .write("bad/empty.jsonl", "")
        .write("bad/no-messages.json", "{\"messages\": []}")
        .write("bad/python.txt", "[{'role': 'user', 'content': 'Go.'}]")
        .write("other/package.json", "{\"name\": \"site\"}")
        .write("other/tsconfig.json", "{\n // options\n \"strict\": true\n}")
        .write("other/staff.json", json!([{"name": "A", "role": "user"}]).to_string())
        .write("other/notes.txt", "Each message has a \"role\".\n[1] See the manual.")
        .write("other/empty.txt", "")
        .write("unlisted.md", &good)
        .write("ignored/a.json", &good)
        .write(".gitignore", "ignored/\n");
    let report = folder.run("check . GOOD.JSON --format json").exits(1).json();
    let files = report["files"].as_array().unwrap();
    let paths: Vec<_> = files.iter().map(|file| file["path"].as_str().unwrap()).collect();
    let bad = ["bad/cut.txt", "bad/empty.jsonl", "bad/no-messages.json", "bad/python.txt"];
    assert_eq!(paths, [&[".agent/log.ndjson", "GOOD.JSON"][..], &bad].concat());
    assert_eq!(
        (&report["summary"]["skipped"], &report["summary"]["errors"]),
        (&json!(5), &json!(4))
    );
    folder.run("check ignored/a.json").exits(0);
    folder.run("check other").exits(2).says("found no transcript in other");
}

#[test]
fn a_huge_line_gets_a_short_excerpt() {
    let mut messages = run_of(&["a"]);
    messages[2]["content"] = "é".repeat(100_000).into();
    let text = lines(&course(&messages)).replace('\n', " ").replace("\"seq\":2", "\"seq\":\"2\"");
    let done = Folder::with(text).run("check").exits(1).says("write `2` without quotes");
    assert!(done.out.len() < 600, "{}", done.out);
}

#[test]
fn a_flood_is_cut_short_with_a_count() {
    let ids: Vec<String> = (0..500).map(|n| format!("c{n}")).collect();
    let ids: Vec<&str> = ids.iter().map(String::as_str).collect();
    let folder = Folder::with(array(&[user("Go."), asks(&ids)]));
    folder.run("check").says("450 more findings").says("500 errors");
    assert_eq!(folder.findings("").len(), 500);
}

#[test]
fn recording_text_cannot_drive_a_terminal_or_a_ci_runner() {
    let id = "x\n::error::planted \u{1b}[31m ##[error]planted ##vso[a]b \u{9b}\u{202e}";
    let folder = Folder::with(array(&[user("Go."), asks(&[id])]));
    for format in ["text", "json"] {
        let out = folder.run(&format!("check --format {format}")).exits(1).says("planted").out;
        assert!(
            !out.contains("##[")
                && !out.contains("##vso[")
                && !out.contains(['\u{1b}', '\u{9b}', '\u{202e}']),
            "{out}"
        );
        assert!(out.lines().all(|line| !line.trim_start().starts_with("::")), "{out}");
    }
}

#[test]
fn colour_and_quiet_do_what_they_say() {
    let folder = Folder::with(dangling());
    assert!(!folder.run("check").out.contains('\u{1b}'));
    assert!(folder.run("check --color always").out.contains('\u{1b}'));
    let forced = || {
        let mut command = folder.command();
        command.arg("check").env("CLICOLOR_FORCE", "1");
        command
    };
    assert!(forced().output().unwrap().stdout.contains(&0x1b));
    assert!(!forced().env("NO_COLOR", "1").output().unwrap().stdout.contains(&0x1b));
    assert_eq!(Folder::with(array(&run_of(&["a"]))).run("check --quiet").exits(0).out, "");
}

#[test]
fn the_report_is_the_same_on_any_number_of_threads() {
    let folder = Folder::new();
    for number in 0..40 {
        folder
            .write(&format!("{number}.json"), if number % 2 == 0 { dangling() } else { swapped() });
    }
    assert_eq!(folder.run("check --jobs 1").exits(1).out, folder.run("check --jobs 7").out);
}

#[test]
fn a_hook_may_name_files_that_are_no_transcripts() {
    let folder = Folder::with(dangling());
    folder.write("package.json", "{}").run("check package.json").exits(1);
    folder.run("check package.json --force-exclude").exits(0);
    folder.run("check package.json input.json --force-exclude").exits(1).says("skipped 1");
}

#[test]
fn one_conversation_can_be_checked_alone() {
    let folder = Folder::with(lines(&[json!(run_of(&["a"])), json!([user("Go."), asks(&["a"])])]));
    folder.run("check --conversation 1").exits(0);
    folder.run("check --conversation 2").exits(1);
    folder.run("check --conversation 3").exits(2).says("holds 2 conversations");
}

#[test]
fn a_report_is_never_written_over_a_recording() {
    let folder = Folder::with(dangling());
    folder.run("check . -o input.json").exits(2).says("choose another -o");
    assert_eq!(folder.read("input.json"), dangling());
    folder.run("check -o report.log").exits(1);
    assert!(folder.read("report.log").starts_with("error[dangling-call]"));
}
