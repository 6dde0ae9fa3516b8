use serde_json::json;

use super::run_with;
use crate::support::Folder;
use crate::support::make::{course, lines};

const VIEWS: [&str; 8] = [
    "render",
    "render --to markdown",
    "render --to trace",
    "show --all",
    "show --requests",
    "show --request 2",
    "show --request 2 --format json",
    "show --format json",
];
const BODY: &str = "q7Zk2LmX9vB4nR8tW1yC5dH3jF6gP0sAeUoI";

fn token() -> String {
    ["gh", "p_", BODY].concat()
}

#[track_caller]
fn assert_masked(recording: &str) {
    let folder = Folder::with(recording);
    for view in VIEWS {
        let done = folder.run(&format!("{view} input.json")).exits(0);
        assert!(
            !done.out.contains(&BODY[..5]) && !done.out.contains(&BODY[30..]),
            "{view}: {}",
            done.out
        );
        assert!(
            done.err.contains("masked") && !done.err.contains(&BODY[..5]),
            "{view}: {}",
            done.err
        );
    }
}

#[test]
fn are_masked_in_every_place_and_before_every_cut() {
    let token = token();
    let mut done =
        vec![("edit_file", json!({"path": token, "old_text": token, "new_text": "a"}), "")];
    // Summaries, previews and titles are cut somewhere within these.
    let padded: Vec<String> =
        (30..100).step_by(10).map(|n| format!("{} {token}", "x".repeat(n))).collect();
    done.extend(padded.iter().map(|text| ("bash", json!({"command": text}), text.as_str())));
    let huge = format!("{} {token} {}", "x".repeat(19_980), "y".repeat(200_000));
    done.push(("lookup", json!({token.as_str(): [token]}), &huge));
    let mut messages = run_with(&done, &format!("Tests pass with {token}"));
    messages[0]["content"] = json!(padded[3]);
    let mut records = course(&messages);
    records[0]["configuration"] = json!(token);
    records[2]["request"]["user"] = json!(token);
    records[2]["request"]["tools"] =
        json!([{"type": "function", "function": {"name": "ls", "description": token}}]);
    assert_masked(&lines(&records));
}

#[test]
fn are_known_by_the_name_that_they_are_given() {
    let output = json!({"client_secret": BODY}).to_string();
    assert_masked(&lines(&course(&run_with(
        &[("log_in", json!({"password": BODY}), &output)],
        "In.",
    ))));
}

#[test]
fn one_that_a_name_gives_away_is_masked_where_it_stands_alone() {
    let done = [("bash", json!({"command": format!("login {BODY}")}), &*format!("API_KEY={BODY}"))];
    assert_masked(&lines(&course(&run_with(&done, &format!("It is {BODY}.")))));
}

#[test]
fn denied_text_is_masked() {
    let folder =
        Folder::with(lines(&run_with(&[("whoami", json!({}), "Quillfeather")], "Quillfeather")));
    folder.write("turnlint.toml", "[privacy]\ndeny = ['quillfeather']");
    for view in ["render", "render --to trace", "show --all", "show --format json"] {
        let done = folder.run(&format!("{view} input.json")).says("[REDACTED: private text]");
        assert!(!done.out.contains("Quill"), "{}", done.out);
    }
}

#[test]
fn are_masked_when_codes_or_escapes_split_them() {
    let coloured = token().replace('_', "_\x1b[1m");
    let answer = token().replace('_', "&#95;");
    let folder =
        Folder::with(lines(&run_with(&[("bash", json!({"command": "env"}), &coloured)], &answer)));
    for view in ["render", "render --to markdown"] {
        let page = folder.run(&format!("{view} input.json")).exits(0).out;
        assert!(!page.contains(&BODY[..5]) && page.matches("REDACTED: ").count() == 2, "{page}");
    }
}

#[test]
fn are_masked_when_a_terminal_would_join_their_halves() {
    for code in ["\x07", "x\x08", "\x1b]0;title\x07"] {
        let split = token().replace("q7Zk", &format!("q7{code}Zk"));
        for output in [json!({"output": split, "exit_code": 0}).to_string(), split] {
            let run = run_with(&[("bash", json!({"command": "env"}), &output)], "Done.");
            let page = Folder::with(lines(&run)).run("render input.json").exits(0).out;
            assert!(!page.contains(&BODY[2..]) && page.contains("[REDACTED: "), "{output:?}");
        }
    }
}

#[test]
fn are_masked_before_a_trace_shortens_them() {
    let command = json!({"command": format!("deploy --to staging --with {}", token())});
    let folder = Folder::with(lines(&run_with(&[("bash", command, "")], "Done.")));
    let trace = folder.run("render --to trace input.json").exits(0).out;
    assert!(trace.contains("[REDACTED") && !trace.contains(&BODY[..4]), "{trace}");
}

#[test]
fn allowed_text_is_shown_in_every_view() {
    let coloured = format!("\x1b[1m{}\x1b[0m", token());
    let answer = format!("See [this](https://example.com/{0}) &amp; {0}", token());
    let run = run_with(&[("bash", json!({"command": token()}), &coloured)], &answer);
    let folder = Folder::with(lines(&course(&run)));
    folder.write("turnlint.toml", format!("[privacy]\nallow = ['{}']\n", token()));
    for view in VIEWS {
        let done = folder.run(&format!("{view} input.json")).exits(0);
        assert!(!done.out.contains("REDACTED") && done.err.is_empty(), "{view}: {done:?}");
    }
}
