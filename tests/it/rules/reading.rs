use serde_json::json;

use super::rule;
use crate::support::make::{array, asks, course, header, lines, result, run_of, says, user};

fn chat() -> String {
    lines(&run_of(&["a"]))
}

fn recording() -> String {
    lines(&course(&run_of(&["a", "b"])))
}

#[test]
fn syntax() {
    let edited = |old: &str, new: &str| chat().replacen(old, new, 1);
    rule(
        "syntax",
        &[
            ("empty", String::new()),
            ("cut-off", chat()[..chat().len() - 8].into()),
            ("torn", edited("output of a\"}", "outp")),
            ("trailing-comma", edited("\"Go.\"}", "\"Go.\",}")),
            ("single-quotes", edited("\"Go.\"", "'Go.'")),
            ("python-word", edited("null", "None")),
            ("comment", format!("// exported\n{}", chat())),
            ("title", format!("My run\n[1] of 2\n{}", chat())),
            ("commas-between", chat().replace("}\n{", "},\n{")),
            ("windows-path", edited("Go.", "C:\\Work")),
            ("raw-tab", edited("Go.", "Go\t.")),
            ("missing-comma", array(&run_of(&["a"])).replacen("},\n  {", "}\n  {", 1)),
        ],
        &[
            ("no-last-newline", chat().trim_end().into()),
            ("blank-lines", chat().replace('\n', "\n \n")),
        ],
    );
}

#[test]
fn unknown_format() {
    let trajectory = json!({"schema_version": "1", "run": {}, "steps": [{"role": "assistant"}]});
    rule(
        "unknown-format",
        &[
            ("other-json", json!({"name": "site"}).to_string()),
            ("no-messages", "[]".into()),
            ("header-alone", lines(&[header()])),
            ("trajectory", trajectory.to_string()),
            ("encoded-twice", json!(json!([user("Go.")]).to_string()).to_string()),
            ("stray-record", lines(&[json!({"messages": [user("Go.")]}), json!({"id": 2})])),
        ],
        &[("any-wrapper", json!({"log": {"turns": run_of(&["a"])}}).to_string())],
    );
}

#[test]
fn schema() {
    let edited = |old: &str, new: &str| chat().replacen(old, new, 1);
    rule(
        "schema",
        &[
            ("role-key", edited("\"role\"", "\"Role\"")),
            ("role-value", edited("\"assistant\"", "\"Assistant\"")),
            ("calls-key", edited("tool_calls", "Tool_Calls")),
            ("no-content", array(&[json!({"role": "user"}), says("Hm?")])),
            ("no-tool-name", edited("\"name\":\"ls\",", "")),
            ("not-a-message", array(&[user("Go."), json!(7), says("Done.")])),
            ("quoted-number", recording().replace("\"seq\":2", "\"seq\":\"2\"")),
            ("date", recording().replace("2026-03-02", "02/03/2026")),
            ("resent", recording().replace("\"content\":\"Go.\"", "\"content\":7")),
            ("no-header", lines(&course(&run_of(&["a"]))[1..])),
            ("two-headers", recording().repeat(2)),
        ],
        &[
            ("nulls", edited("\"Done.\"", "\"Done.\",\"tool_calls\":null,\"refusal\":null")),
            ("unknown-field", edited("\"Done.\"", "\"Done.\",\"mood\":\"calm\"")),
            (
                "parts",
                edited("\"Go.\"", "[{\"type\":\"text\",\"text\":\"Go.\"},{\"type\":\"new\"}]"),
            ),
        ],
    );
}

#[test]
fn nonstandard_json() {
    rule(
        "nonstandard-json",
        &[
            ("nan", chat().replacen("\"Go.\"", "\"Go.\",\"score\":NaN", 1)),
            ("repeated-key", chat().replacen("\"Go.\"", "\"Stop.\",\"content\":\"Go.\"", 1)),
            (
                "resent-surrogate",
                recording().replace("\"content\":null", "\"content\":\"\\ud83d\""),
            ),
        ],
        &[
            ("whole-pair", chat().replace("Go.", "\\ud83d\\ude00")),
            ("word", chat().replace("Go.", "NaN")),
        ],
    );
}

#[test]
fn layout() {
    let records = course(&run_of(&[]));
    rule(
        "layout",
        &[
            ("one-line", lines(&records).replace('\n', " ")),
            ("array", array(&records)),
            ("indented", records.iter().map(|record| format!("{record:#}\n")).collect()),
            ("marked", format!("\u{feff}{}", lines(&records))),
        ],
        &[("crlf", lines(&records).replace('\n', "\r\n\r\n")), ("chat", array(&run_of(&["a"])))],
    );
}

#[test]
fn mixed_dialect() {
    let camel = |text: String| {
        text.replace("tool_calls", "toolCalls").replace("tool_call_id", "toolCallId")
    };
    let mut with_null = asks(&["a"]);
    with_null["toolCalls"] = json!(null);
    rule(
        "mixed-dialect",
        &[
            ("mostly-snake", lines(&run_of(&["a", "b"])).replacen("tool_calls", "toolCalls", 1)),
            (
                "mostly-camel",
                camel(lines(&run_of(&["a", "b"]))).replacen("toolCallId", "tool_call_id", 1),
            ),
            ("course", camel(recording())),
        ],
        &[("camel", camel(chat())), ("null", array(&[user("Go."), with_null, result("a", "")]))],
    );
}
