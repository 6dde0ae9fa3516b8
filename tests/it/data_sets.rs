//! A large data set is read in parts, and every command gives what it would for the whole.

use serde_json::{Value, json};

use crate::support::make::{array, lines, result, run_of, user};
use crate::support::private::{ADDRESS, gunzip, gzip, password, utf16};
use crate::support::{Folder, label};

const ROWS: usize = 240;

/// Over two megabytes of rows. Some have a flaw, and the last gives away a password of the first.
fn rows() -> Vec<Value> {
    let row = |number: usize| {
        let mut messages = run_of(&["a"]);
        messages[0] = user(&format!("Task {number}. {}", "word ".repeat(2000)));
        match number {
            1 => messages[2] = result("a", &format!("I typed {}.", password())),
            ROWS => messages[2] = result("a", &format!("DB_PASSWORD={}", password())),
            8 | 208 => drop(messages.remove(2)),
            50 | 150 => messages[2] = result("a", ADDRESS),
            _ => {}
        }
        json!({"messages": messages, "topic": "é"})
    };
    (1..=ROWS).map(row).collect()
}

/// The rows on a line each, as an indented array, and as an array on one line.
fn layouts(rows: &[Value]) -> [String; 3] {
    [lines(rows), array(rows), json!(rows).to_string()]
}

#[test]
fn check_reports_the_same_in_parts_as_whole() {
    for mut text in layouts(&rows()[1..]) {
        text.push_str("\n{\"messages\": [");
        let folder = Folder::with(text);
        let in_parts = folder.run("check --format json").exits(1).json();
        // A diff needs the whole file.
        let whole = folder.run("check --format json --diff").err;
        assert_eq!(in_parts, serde_json::from_str::<Value>(&whole).unwrap());
        let found = in_parts["files"][0]["findings"].as_array().unwrap();
        let labels: Vec<_> = found.iter().map(label).collect();
        assert_eq!(labels[..3], ["dangling-call:a", "email", "dangling-call:a"]);
        assert!(labels.contains(&"syntax".into()) && found[2]["conversation"] == 207);
    }
}

#[test]
fn convert_writes_each_row_and_counts_losses_over_all() {
    let rows = rows();
    let half = |rows| Folder::with(lines(rows)).run("convert input.json --to camel").out;
    let expected = half(&rows[..ROWS / 2]) + &half(&rows[ROWS / 2..]);
    for text in layouts(&rows) {
        let folder = Folder::with(&text);
        let done = folder.run("convert input.json --to camel").exits(0);
        assert!(done.says("`topic`").says("(240 times)").says("1 secret").out == expected);
        assert!(folder.run("convert input.json --to chat").exits(0).out.trim() == text.trim());
        folder.run("convert input.json --to camel -o input.json").exits(2);
        assert!(folder.read("input.json") == text);
    }
}

#[test]
fn redact_takes_out_what_another_part_gives_away() {
    let redacted = |text: &str| {
        text.replace(&password(), "[REDACTED: password]")
            .replace(ADDRESS, "[REDACTED: email address]")
    };
    let [lines, array, one_line] = layouts(&rows());
    let folder = Folder::with(&one_line);
    let done = folder.run("redact input.json").exits(0).says("password (2 places)");
    assert!(done.out == redacted(&one_line));
    let bytes = |name| std::fs::read(folder.path(name)).unwrap();
    folder.write("a.gz", gzip(&lines)).run("redact a.gz --in-place").exits(0);
    assert!(gunzip(&bytes("a.gz")) == redacted(&lines));
    folder.write("b.json", utf16(&array)).run("redact b.json --out-dir out").exits(0);
    assert!(bytes("out/b.json") == utf16(&redacted(&array)));
}

#[test]
fn fixes_are_made_in_every_part_and_findings_keep_their_places() {
    for text in layouts(&rows()[1..]) {
        let folder = Folder::with(&text);
        let fixed = folder.run("check --fix --unsafe-fixes --format json").says("fixed 2 findings");
        assert_eq!(fixed.json(), folder.run("check --format json").json());
        let once = folder.read("input.json");
        assert_eq!(once.matches("No result was recorded").count(), 2);
        assert!(once.ends_with(&text[text.len() - 20_000..]));
    }
}

#[test]
fn one_conversation_is_shown_under_its_number_with_all_secrets_masked() {
    let folder = Folder::with(array(&rows()));
    let show =
        |number| folder.run(&format!("show input.json --conversation {number} --format json"));
    let shown = show(208).exits(0).says("has 4 errors").json();
    assert_eq!(shown["conversations"][0]["number"], 208);
    assert_eq!(shown["conversations"][0]["steps"][0]["outcome"], "unanswered");
    assert!(show(1).exits(0).out.contains("I typed [REDACTED: password]."));
    show(241).exits(2).says("holds 240 conversations");
}

#[test]
fn each_trajectory_keeps_its_own_agent() {
    // Small rows are read whole, and large ones in parts.
    for words in [1, 100_000] {
        let row = |number: usize| {
            let step = json!({"step_id": 1, "source": "agent", "message": "word ".repeat(words)});
            let agent = json!({"name": format!("agent-{number}"), "version": "1"});
            json!({"schema_version": "ATIF-v1.6", "session_id": "s", "agent": agent, "steps": [step]})
        };
        let folder = Folder::with(lines(&(1..=8).map(row).collect::<Vec<_>>()));
        for command in ["render --to markdown", "convert --to course --meta recorded_on=2026-01-01"]
        {
            let out = folder.run(&format!("{command} input.json --conversation 2")).exits(0).out;
            assert!(out.contains("agent-2") && !out.contains("agent-1"), "{command}");
        }
        let out = folder.run("convert input.json --to atif --normalize").exits(0).out;
        assert!((1..=8).all(|number| out.matches(&format!("agent-{number}")).count() == 1));
        let said = folder.run("convert input.json --to chat").exits(0).err;
        assert!(said.contains("left out: the header\n"), "{said}");
    }
}
