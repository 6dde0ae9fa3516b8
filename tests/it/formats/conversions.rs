//! Every format to every writer.

use proptest::prelude::*;
use serde_json::json;

use super::*;
use crate::support::generate;

/// What a conversion must keep.
fn story(content: impl ToString) -> [String; 2] {
    let shown = shown(content);
    ["tool", "outcome"].map(|field| column(&shown, "steps", field))
}

#[test]
fn fixtures_keep_their_steps_and_verdicts_and_stay_clean() {
    let verdicts = |shown: &Value| {
        let steps = ["tool", "outcome"].map(|field| column(shown, "steps", field));
        (steps, ["prompt", "answer", "tests", "claim"].map(|field| column(shown, "tasks", field)))
    };
    for (name, ..) in FIXTURES {
        let expected = verdicts(&shown(fixture(name)));
        for target in TARGETS {
            let copy = convert(fixture(name), target).out;
            let shown = shown(&copy);
            assert_eq!(shown["format"], target, "{name}");
            assert_eq!(verdicts(&shown), expected, "{name} as {target}");
            assert_eq!(findings(&copy), NONE, "{name} as {target}");
        }
    }
}

#[test]
fn fixtures_become_course_recordings() {
    let options = "--to course --conversation 1 --meta recorded_on=2026-03-02 \
                   --meta provenance=course-made-sample";
    for (name, _, expected) in FIXTURES {
        let course = run(fixture(name), "convert", options).exits(0).out;
        let own = run(fixture(name), "show", "--format json --conversation 1").json();
        assert!(expected.starts_with(&column(&own, "steps", "outcome")));
        assert_eq!(outcomes(&course), column(&own, "steps", "outcome"), "{name}");
        run(&course, "check", "--strict").exits(0);
        assert!(!course.contains(r#""role":"function""#) && !course.contains(r#""custom""#));
    }
}

#[test]
fn a_file_that_stays_in_its_format_is_copied() {
    for (name, format, _) in FIXTURES.iter().filter(|(_, format, _)| TARGETS.contains(format)) {
        let done = run(fixture(name), "convert", &format!("--to {format} --strict")).exits(0);
        assert_eq!(done.out, fixture(name));
    }
}

/// Anthropic messages in any order at all: ids repeat, are missing or need replacing, and results
/// fail, are refused, report progress, come early, late, twice or never.
fn tangle() -> impl Strategy<Value = Value> {
    let id = || prop::sample::select(vec!["a", "b", "c", "a.1", "a_1_1", ""]);
    let call = (id(), prop::sample::select(vec!["find", "read_file", "bash"])).prop_map(|(id, name)| {
        json!({"type": "tool_use", "id": id, "name": name, "input": {"path": "a.py", "command": "pytest"}})
    });
    let telling =
        vec!["", "Error: no", "1 failed in 0.1s", "The user denied it.", "a\nb\nc", "Exit code 0"];
    let text = prop_oneof![generate::text(), prop::sample::select(telling).prop_map(String::from)];
    let status = prop::sample::select(vec!["completed", "completed", "failed", "running"]);
    let result = (id(), text, status).prop_map(|(id, text, status)| {
        json!({"type": "tool_result", "tool_use_id": id, "content": text, "status": status})
    });
    let turn = |role: &'static str| move |blocks| json!({"role": role, "content": blocks});
    let message = prop_oneof![
        3 => prop::collection::vec(call, 1..4).prop_map(turn("assistant")),
        4 => prop::collection::vec(result, 1..4).prop_map(turn("user")),
        1 => Just(json!({"role": "assistant", "content": "Well."})),
        1 => Just(json!({"role": "user", "content": "Go on."})),
    ];
    prop::collection::vec(message, 2..10).prop_map(|mut messages| {
        messages.insert(0, json!({"role": "user", "content": "Go."}));
        json!({"system": "Be brief.", "messages": messages})
    })
}

proptest! {
    #![proptest_config(generate::config(32))]

    #[test]
    fn chains_of_conversions_keep_steps_and_outcomes(
        messages in tangle(),
        targets in Just(TARGETS).prop_shuffle(),
    ) {
        let (expected, mut text) = (story(&messages), messages.to_string());
        for target in targets {
            text = convert(&text, target).out;
            prop_assert_eq!(story(&text), expected.clone(), "as {}: {}", target, text);
        }
    }
}
