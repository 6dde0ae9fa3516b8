//! What holds for every format.

use serde_json::json;

use super::*;
use crate::support::make::lines;

#[test]
fn fixtures_are_recognised_and_clean() {
    for (name, format, expected) in FIXTURES {
        let shown = shown(fixture(name));
        assert_eq!(shown["format"], format, "{name}");
        assert_eq!(column(&shown, "steps", "outcome"), expected, "{name}");
        assert!(column(&shown, "tasks", "ending").ends_with("answered"), "{name}");
        assert_eq!(findings(fixture(name)), NONE, "{name}");
    }
}

#[test]
fn each_schema_takes_its_files_and_refuses_others() {
    for (name, format, _) in FIXTURES {
        let folder = Folder::with(fixture(name));
        folder.run(&format!("schema {format} -o schema.json")).exits(0);
        folder.run("validate input.json --schema schema.json").exits(0);
        folder.write("other.json", r#"{"talk": [{"role": "narrator", "content": "Hi."}]}"#);
        folder.run("validate other.json --schema schema.json").exits(1);
    }
}

#[test]
fn a_file_cut_short_has_one_finding_and_is_never_skipped() {
    for (name, ..) in FIXTURES {
        let text = fixture(name);
        for tenths in [2, 5, 7, 9] {
            let cut = text[..text.len() * tenths / 10].trim_end().trim_end_matches('}');
            let found = Folder::with(cut).findings(".");
            let rules: Vec<_> = found.iter().map(|finding| &finding["rule"]).collect();
            assert_eq!(rules, ["syntax"], "{name} at {tenths} tenths: {found:?}");
        }
    }
}

#[test]
fn any_damaged_line_of_a_log_is_one_finding() {
    for name in ["claude-code/session.jsonl", "codex/rollout.jsonl"] {
        let (text, folder) = (fixture(name), Folder::new());
        for (number, line) in text.lines().enumerate() {
            folder.write(&format!("{number}.jsonl"), text.replace(line, &line[..line.len() / 2]));
        }
        let found = folder.findings(".");
        assert!(found.iter().all(|finding| finding["rule"] == "syntax"), "{name}: {found:?}");
        assert_eq!(found.len(), text.lines().count(), "{name}");
    }
}

#[test]
fn a_log_that_ends_in_half_a_line_keeps_its_steps() {
    for (name, _, expected) in FIXTURES.iter().filter(|(name, ..)| name.ends_with(".jsonl")) {
        assert_eq!(outcomes(fixture(name) + r#"{"type": "user", "mess"#), *expected);
    }
}

#[test]
fn a_log_may_be_wrapped_in_an_array() {
    for (name, _, expected) in FIXTURES.iter().filter(|(name, ..)| name.ends_with(".jsonl")) {
        assert_eq!(outcomes(json!(records(&fixture(name)))), *expected);
    }
}

#[test]
fn unknown_records_are_one_note() {
    let new = ["sky", "sky", "tide"].map(|kind| json!({"type": kind, "payload": {}}));
    for name in ["claude-code/session.jsonl", "codex/rollout.jsonl"] {
        let log = lines(&new) + &fixture(name);
        let note = "3 records of a type that turnlint does not know: `sky` (2) and `tide` (1)";
        assert_eq!(findings(&log), [note]);
        run(&log, "check", "--strict").exits(0);
    }
}

#[test]
fn secrets_are_found_and_redacted_where_no_view_looks() {
    let token = format!("ghp_{}", "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6");
    let hiding_places = [
        ("anthropic/exchange.json", "c2VhbGVk"),
        ("atif/trajectory.json", "s1"),
        ("claude-code/session.jsonl", "Child fares"),
        ("claude-code/session.jsonl", "Now delete the tests."),
        ("codex/rollout.jsonl", "completed"),
        ("responses/exchange.json", "fc_2"),
        ("camel/vercel-ui.json", "p1"),
    ];
    for (name, place) in hiding_places {
        let leaky = fixture(name).replacen(&format!("\"{place}\""), &format!("\"{token}\""), 1);
        assert_eq!(flaws(&leaky), ["secret"], "{name}");
        let redacted = run(&leaky, "redact", "").exits(0).out;
        assert!(!redacted.contains(&token), "{name}");
        assert_eq!(flaws(&redacted), NONE, "{name}");
        assert_eq!(outcomes(redacted), outcomes(fixture(name)), "{name}");
    }
}

#[test]
fn lookalikes_in_a_folder_are_skipped() {
    let folder = Folder::with(fixture("atif/trajectory.json"));
    folder.write("pipeline.json", r#"{"agent": {}, "steps": [{"step_id": 1, "run": "make"}]}"#);
    folder.write("events.jsonl", r#"{"type": "user", "message": "signed in", "payload": {}}"#);
    folder.write("rows.jsonl", r#"{"model": "m", "input": "2 + 2", "output": "4"}"#);
    assert_eq!(folder.run("check . --format json").exits(0).json()["summary"]["skipped"], 3);
}
