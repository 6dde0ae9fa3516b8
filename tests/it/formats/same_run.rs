//! One made-up run, `cart`, as each format holds it.

use serde_json::json;

use super::*;

/// The format and the text of each fixture that holds the run.
fn versions() -> Vec<(String, String)> {
    let folders = std::fs::read_dir(project("tests/fixtures")).unwrap();
    let names = folders.map(|folder| folder.unwrap().file_name().into_string().unwrap());
    let read = |name: String| {
        let text =
            |end| std::fs::read_to_string(project(&format!("tests/fixtures/{name}/cart.{end}")));
        Some((name.clone(), text("json").or_else(|_| text("jsonl")).ok()?))
    };
    names.filter_map(read).collect()
}

fn assert_is_the_run(text: &str, name: &str) {
    let shown = shown(text);
    assert_eq!(column(&shown, "steps", "outcome"), "error ok ok", "{name}");
    let [task] = &shown["conversations"][0]["tasks"].as_array().unwrap()[..] else {
        panic!("{name}")
    };
    let verdict =
        ["tests", "claim", "ending", "changed", "test_step", "answer"].map(|key| &task[key]);
    let answer = "The total is rounded now. All tests pass.";
    assert_eq!(
        json!(verdict),
        json!(["passed", "supported", "answered", ["cart.py"], 3, answer]),
        "{name}"
    );
    assert_eq!(flaws(text), NONE, "{name}");
}

#[test]
fn every_format_gives_the_same_steps_and_verdict() {
    let mut formats = std::collections::BTreeSet::new();
    for (name, text) in versions() {
        let written = TARGETS.map(|target| convert(&text, target).out);
        for text in written.iter().chain([&text]) {
            assert_is_the_run(text, &name);
        }
        formats.insert(shown(&text)["format"].as_str().unwrap().to_owned());
    }
    let meta = "--meta recorded_on=2026-03-02 --meta provenance=course-made-sample";
    let course = run(fixture("pi/cart.jsonl"), "convert", &format!("--to course {meta}")).exits(0);
    assert_is_the_run(&course.out, "course");
    formats.extend(TARGETS.into_iter().chain(["course"]).map(str::to_owned));
    let schemas = std::fs::read_dir(project("schema")).unwrap().count();
    assert_eq!(formats.len(), schemas - 1, "a format lacks the run");
}

#[test]
fn each_reply_is_counted_once() {
    for (name, text) in versions() {
        let expected = match name.as_str() {
            "chat" | "sharegpt" => [0, 0, 0],
            // Only the last response was logged.
            "gemini" => [100, 40, 10],
            _ => [400, 160, 40],
        };
        assert_eq!(tokens(&text), expected, "{name}");
    }
}

#[test]
fn a_secret_is_found_in_its_place_and_redacted() {
    let token = crate::support::private::token();
    for (name, text) in versions() {
        let leaky = text.replace("test_total", &token);
        let found = Folder::with(&leaky).findings("input.json");
        let [secret] = &found[..] else { panic!("{name}: {found:?}") };
        let [line, column] =
            ["line", "column"].map(|key| secret[key].as_u64().unwrap() as usize - 1);
        assert!(leaky.lines().nth(line).unwrap()[column..].starts_with(&token), "{name}");
        let redacted = run(&leaky, "redact", "").exits(0).out;
        assert!(!redacted.contains(&token), "{name}");
        assert_is_the_run(&redacted, &name);
        assert!(!run(&leaky, "render", "--to html").exits(0).out.contains(&token), "{name}");
    }
}

#[test]
fn the_manuals_examples_are_read_as_their_formats() {
    let manual = std::fs::read_to_string(project("docs/formats.md")).unwrap();
    let mut shown_formats = 0;
    for section in manual.split("\n### `").skip(1) {
        let (name, rest) = section.split_once('`').unwrap();
        let example = rest.split("```json\n").nth(1).unwrap().split("```").next().unwrap();
        let shown = shown(example);
        assert_eq!(shown["format"], name);
        assert_eq!(column(&shown, "steps", "result"), "a.txt", "{name}");
        assert_eq!(findings(example), NONE, "{name}");
        shown_formats += 1;
    }
    assert_eq!(shown_formats, std::fs::read_dir(project("schema")).unwrap().count() - 1);
}
