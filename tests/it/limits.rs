//! Input past the limits is refused by name, and large input is read like small.

use std::io::Write;

use serde_json::{Value, json};

use crate::support::make::{array, asks, course, lines, result, run_of, says, user};
use crate::support::{Folder, flaws, label};

fn nested(depth: usize) -> String {
    format!(
        "[{{\"role\": \"user\",\n\"content\": \"x\", \"x\": {}{}}}]",
        "[".repeat(depth),
        "]".repeat(depth)
    )
}

#[test]
fn nesting_is_refused_one_level_past_the_limit() {
    for command in ["check", "render", "redact", "convert --to camel", "show"] {
        Folder::with(nested(254)).run(&format!("{command} input.json")).exits(0);
        let done = Folder::with(nested(255)).run(&format!("{command} input.json"));
        done.exits(2).says("line 2 exceeds the nesting limit of 256 levels");
    }
}

#[test]
fn a_value_or_a_file_past_its_limit_is_refused() {
    let message = |length: usize| user(&"x".repeat(length));
    let folder = Folder::new();
    folder.write("turnlint.toml", "[limits]\nvalue = 1024\nfile = 204800\n");
    let check = |content: &[u8]| folder.write("input.json", content).run("check input.json");
    let frame = message(0).to_string().len();
    check(lines(&vec![message(1024 - frame); 100]).as_bytes()).exits(0);
    let long = lines(&[message(1), message(1025 - frame), message(1)]);
    check(long.as_bytes()).exits(2).says("the value at line 2 exceeds the size limit of 1 KiB");
    check(" ".repeat(100_000).as_bytes()).exits(2).says("exceeds the size limit of 1 KiB");
    let many = lines(&vec![message(900); 300]);
    check(many.as_bytes()).exits(2).says("exceeds the size limit of 200 KiB for one file");
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    packed.write_all(many.as_bytes()).unwrap();
    check(&packed.finish().unwrap())
        .exits(2)
        .says("exceeds the size limit of 200 KiB for one file");
}

#[test]
fn a_recording_longer_than_one_read_keeps_its_places() {
    let mut messages = vec![user("Go.")];
    for step in 0..30 {
        let id = format!("c{step}");
        messages.extend([asks(&[&id]), result(&id, &"é\n".repeat(step * 200))]);
    }
    messages.extend([asks(&["lost"]), says("Done.")]);
    let text = lines(&course(&messages));
    let found = Folder::with(&text).findings("");
    assert_eq!((found.len(), &found[0]["line"]), (1, &json!(32)));
    assert_eq!(Folder::with(&text).run("convert input.json --to course").out, text);
    assert_eq!(flaws(array(&course(&messages))), ["dangling-call:lost"]);
}

/// Past two megabytes, such a file is checked in parts. `--diff` makes it be read whole.
#[test]
fn a_data_set_gives_the_same_report_in_parts_as_whole() {
    let address = ["made.up", "sample-town.org"].join("@");
    let conversation = |number: usize| {
        let mut messages = run_of(&["a"]);
        messages[0] = user(&"word ".repeat(2000));
        match number % 100 {
            7 => drop(messages.remove(2)),
            50 => messages[2] = result("a", &address),
            _ => {}
        }
        json!({"messages": messages})
    };
    let mut text = lines(&(0..350).map(conversation).collect::<Vec<_>>());
    text.truncate(text.len() - 9);
    let folder = Folder::with(text);
    let in_parts = folder.run("check --format json").exits(1).json();
    let whole: Value = serde_json::from_str(&folder.run("check --format json --diff").err).unwrap();
    assert_eq!(in_parts, whole);
    let found = in_parts["files"][0]["findings"].as_array().unwrap();
    let lost = "dangling-call:a";
    assert_eq!(
        found.iter().map(label).collect::<Vec<_>>(),
        [lost, "email", lost, lost, lost, "syntax"]
    );
    assert_eq!((&found[4]["line"], &found[4]["conversation"]), (&json!(308), &json!(308)));
}
