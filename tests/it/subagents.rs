//! A Claude Code session whose subagents are logged in files of their own.

use serde_json::{Value, json};

use crate::support::Folder;
use crate::support::make::lines;
use crate::support::private::{ADDRESS, gzip, password};

const SESSION: &str = "5b0e9c1a-77d2-4e68-93af-0c4d1e8b62f7";

/// A prompt, one call with its result, and an answer.
fn log(agent: Option<&str>, tool: &str, input: Value, output: &str) -> String {
    let id = format!("{tool}-1");
    let contents = [
        json!("Run the tests."),
        json!([{"type": "tool_use", "id": id, "name": tool, "input": input}]),
        json!([{"type": "tool_result", "tool_use_id": id, "content": output}]),
        json!([{"type": "text", "text": "All tests pass."}]),
    ];
    let record = |(content, index): (Value, usize)| {
        let role = ["user", "assistant"][index % 2];
        let parent = index.checked_sub(1).map(|it| format!("{tool}{it}"));
        json!({
            "parentUuid": parent, "isSidechain": agent.is_some(), "sessionId": SESSION,
            "agentId": agent, "type": role, "uuid": format!("{tool}{index}"),
            "message": {"role": role, "content": content},
        })
    };
    lines(&contents.into_iter().zip(0..).map(record).collect::<Vec<_>>())
}

fn session() -> String {
    log(None, "Task", json!({"prompt": "Run the tests."}), "Done.")
}

fn subagent() -> String {
    log(Some("a1"), "Bash", json!({"command": "pytest"}), &format!("{ADDRESS}\n2 passed in 0.1s"))
}

/// The folder, the session's path and the subagent's, in the newer layout and in the older.
fn layouts() -> [(Folder, String, String); 2] {
    [format!("p/{SESSION}/subagents/w/agent-a1.jsonl"), "p/agent-a1.jsonl".into()].map(|log| {
        let (folder, main) = (Folder::new(), format!("p/{SESSION}.jsonl"));
        folder.write(&main, session().trim_end()).write(&log, subagent());
        (folder, main, log)
    })
}

#[test]
fn every_view_is_that_of_the_joined_text() {
    for (folder, main, _) in layouts() {
        folder.write("joined.txt", session() + &subagent());
        for command in ["show --format json", "render", "convert --to atif", "redact"] {
            let [own, joined] = [&*main, "joined.txt"]
                .map(|it| folder.run(&format!("{command} {it}")).exits(0).out);
            assert_eq!(own, joined, "{command}");
        }
        let runs = &folder.run("list p --format json").json()["runs"];
        assert_eq!(
            (&runs[0]["claim"], &runs[1]["started_by"]),
            (&json!("supported"), &json!("Task-1"))
        );
        folder.run("render p --out-dir out").exits(0).says("Rendered 1 file");
    }
}

#[test]
fn a_finding_names_the_subagents_own_file_and_line() {
    for (folder, main, log) in layouts() {
        let alone = folder.run(&format!("check {log} --format concise --quiet")).exits(1).out;
        assert!(alone.starts_with(&format!("{log}:3:")), "{alone}");
        for path in ["p", &main, &format!("./{main}")] {
            assert_eq!(folder.run(&format!("check {path} --format concise --quiet")).out, alone);
        }
        folder.run(&format!("check {main}")).says("3 | ").says("Checked 2 files");
        folder.write(&log, subagent() + "{\"type\"");
        folder.run(&format!("convert {main} --to chat")).exits(1).says(&format!("{log}:5:"));
    }
}

#[test]
fn redacting_keeps_the_layout_and_a_draft_gets_one_file() {
    for (folder, main, log) in layouts() {
        folder.run(&format!("redact {main} --out-dir out")).exits(0);
        folder.run(&format!("redact {main} --in-place")).exits(0);
        let clean = subagent().replace(ADDRESS, "[REDACTED: email address]");
        assert_eq!([folder.read(&log), folder.read(&log.replacen("p", "out", 1))], [&*clean; 2]);
        assert_eq!(folder.read(&main), session().trim_end());
        folder.run(&format!("init c --from {main}")).exits(0);
        assert_eq!(folder.read(&format!("c/recordings/{SESSION}.jsonl")), session() + &clean);
    }
}

#[test]
fn what_one_file_gives_away_is_redacted_in_the_other() {
    for (folder, main, log) in layouts() {
        let (named, bare) = (
            format!("DB_PASSWORD={} /home/mosei/a", password()),
            format!("Use {} as mosei@box", password()),
        );
        for (first, second) in [(&named, &bare), (&bare, &named)] {
            folder.write(&main, session().replace("Done.", first));
            folder.write(&log, subagent().replace(ADDRESS, second));
            folder.run("redact p --in-place").exits(0).says("2 changed");
            let both = folder.read(&main) + &folder.read(&log);
            assert!(!both.contains(&password()) && !both.contains("mosei"), "{both}");
        }
    }
}

#[test]
fn a_subagents_log_is_not_written_over_and_does_not_excuse_an_empty_session() {
    for (folder, main, log) in layouts() {
        for command in ["convert --to chat", "render", "show", "list", "redact"] {
            folder.run(&format!("{command} {main} -o {log}")).exits(2).says("would lose it");
        }
        folder.write(&main, "").run("check p").exits(1).says("the file is empty");
    }
}

#[test]
fn only_a_sound_log_of_this_session_is_joined() {
    let [_, (folder, main, log)] = layouts();
    let conversations = || {
        folder.run(&format!("list {main} --format json")).json()["runs"].as_array().unwrap().len()
    };
    folder.write(&log, subagent().replace(SESSION, "other"));
    assert_eq!(conversations(), 1);
    let (packed, log) = (gzip(&subagent()), log + ".gz");
    folder.write(&log, &packed);
    assert_eq!(conversations(), 2);
    folder.write(&log, &packed[..packed.len() - 4]).run("check p").exits(1).says("gzip data");
    assert_eq!(conversations(), 1);
}
