//! `convert` among course, chat and camel.

use serde_json::{Value, json};

use crate::support::make::{array, asks, course, lines, result, run_of, says, user};
use crate::support::{Folder, flaws, sample};

fn records(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn a_course_recording_gives_its_timeline_or_one_request() {
    let recording = sample("fix-slug.jsonl");
    let folder = Folder::with(&recording);
    let timeline =
        folder.run("convert input.json --to chat").exits(0).says("left out: the header").json();
    assert_eq!(timeline["messages"].as_array().unwrap().len(), 14);
    assert!(timeline["messages"][3]["content"].as_str().unwrap().contains("1 failed"));
    assert_eq!((&timeline["model"], &timeline["temperature"]), (&json!("sample-model"), &json!(0)));
    let sent = folder.run("convert input.json --to chat --request 5 --strict").exits(0).json();
    assert_eq!(sent, records(&recording)[5]["request"]);
    folder.run("convert input.json --to chat --request 7").exits(2).says("it has 6 requests");
}

#[test]
fn a_summary_joins_the_timeline_after_the_results_that_it_came_with() {
    let mut recording = course(&run_of(&["a", "b"]));
    recording[3]["request"]["messages"].as_array_mut().unwrap().splice(0..3, [user("Summary.")]);
    let timeline = Folder::with(lines(&recording)).run("convert input.json --to chat").json();
    let mut wanted = run_of(&["a", "b"]);
    wanted.insert(5, user("Summary."));
    assert_eq!(timeline["messages"], json!(wanted));
}

#[test]
fn the_same_format_keeps_wrapper_digits_and_escapes() {
    let text = "{\"id\": 123456789012345678901234567890, \"x\": 1.10,\n \"log\": [{\"role\": \"user\", \"content\": \"\\u00e9\\ud83d\"}]}\n";
    assert_eq!(Folder::with(text).run("convert input.json --to chat --strict").exits(0).out, text);
}

#[test]
fn the_same_format_settles_on_one_dialect() {
    for clean in [array(&run_of(&["a", "b"])) + "\n", lines(&course(&run_of(&["a", "b"])))] {
        let to = if clean.starts_with('[') { "chat" } else { "course" };
        let mixed = clean
            .replace("tool_call_id\":\"a", "toolCallId\":\"a")
            .replace("tool_call_id\": \"a", "toolCallId\": \"a");
        assert_ne!(mixed, clean);
        assert_eq!(Folder::with(mixed).run(&format!("convert input.json --to {to}")).out, clean);
    }
}

#[test]
fn written_lines_hold_no_unicode_line_break() {
    let folder = Folder::with(array(&course(&[user("a\u{2028}b\u{85}"), says("Done.")])));
    let out = folder.run("convert input.json --to course").exits(0).out;
    assert!(out.lines().count() == 2 && out.contains("a\\u2028b\\u0085"), "{out}");
}

#[test]
fn both_names_of_a_result_come_back() {
    let mut camel: Value = serde_json::from_str(&sample("add-tide-table.camel.json")).unwrap();
    camel[2]["name"] = "worker".into();
    camel[3]["future"] = json!({"kept": null});
    let folder = Folder::with(camel.to_string());
    folder.run("convert input.json --to chat -o chat.json --strict").exits(0);
    assert_eq!(flaws(folder.read("chat.json")), [""; 0]);
    assert_eq!(folder.run("convert chat.json --to camel --strict").exits(0).json(), camel);
}

#[test]
fn nothing_is_repaired() {
    let folder = Folder::with(array(&[user("Go."), asks(&["a"]), result("z", ""), says("Done.")]));
    let camel = folder.run("convert input.json --to camel").exits(0).out;
    assert_eq!(flaws(camel), ["dangling-call:a", "orphan-result:z"]);
}

#[test]
fn losses_are_listed_and_fail_under_strict() {
    let folder = Folder::with(sample("find-timeout.chat.json"));
    folder.run("convert input.json --to camel").exits(0).says("the definitions of the tools");
    folder.run("convert input.json --to camel --strict").exits(1);
    let half = Folder::with(array(&[user("x")]).replace("\"x\"", "\"\\ud83d\""));
    half.run("convert input.json --to camel --strict").exits(1).says("half of a character");
}

#[test]
fn a_made_header_says_what_is_unknown_and_needs_a_date() {
    let folder = Folder::with(array(&run_of(&["a"])[..3]));
    let convert = |meta: &str| folder.run(&format!("convert input.json --to course {meta}"));
    convert("").exits(2).says("--meta recorded_on=YYYY-MM-DD");
    convert("--meta recorded_on=2.3.2026").exits(2).says("YYYY-MM-DD");
    convert("--meta recorded_on=2026-03-02 --meta agent_licence=MIT")
        .exits(2)
        .says("`agent_license`");
    let done = convert("--meta recorded_on=2026-03-02 --meta agent=demo").exits(0);
    let done = done.says("agent_version is `unknown`").says("1 message after the last reply");
    let header = &records(&done.out)[0];
    assert_eq!((&header["agent"], &header["task"]), (&json!("demo"), &json!("Go.")));
    assert!(header["note"].as_str().unwrap().contains("reconstructed"));
    Folder::with(done.out).run("validate").exits(0);
}

#[test]
fn several_conversations_go_one_a_line() {
    let folder = Folder::with(lines(&[
        json!({"messages": run_of(&["a"])}),
        json!({"messages": run_of(&[])}),
    ]));
    assert_eq!(records(&folder.run("convert input.json --to camel").out).len(), 2);
    assert_eq!(
        folder.run("convert input.json --to camel --conversation 2").json(),
        json!(run_of(&[]))
    );
    folder
        .run("convert input.json --to camel --conversation 3")
        .exits(2)
        .says("holds 2 conversations");
    folder.run("convert input.json --to course").exits(2).says("--conversation");
}

#[test]
fn damage_exits_1_with_the_rest_and_never_overwrites_its_source() {
    let text = lines(&run_of(&["a"]));
    let folder = Folder::with(&text[..text.len() - 5]);
    let done = folder.run("convert input.json --to chat").exits(1).says("input.json:4:");
    assert_eq!(done.json()["messages"], json!(run_of(&["a"])[..3]));
    folder.run("convert input.json --to chat -o input.json").exits(2);
    assert_eq!(folder.read("input.json"), text[..text.len() - 5]);
}

#[test]
fn nothing_readable_exits_2_and_keeps_the_old_output() {
    let folder = Folder::with("not JSON");
    folder.write("out.json", "precious").run("convert input.json --to chat -o out.json").exits(2);
    assert_eq!(folder.read("out.json"), "precious");
}
