//! Fixes and redaction in the formats that hold results in their own ways.

use serde_json::{Value, json};

use crate::support::make::{array, lines};
use crate::support::private::{shows, token};
use crate::support::{Folder, flaws};

const NO_RESULT: &str = "[No result was recorded for this call.]";

/// The text of a result: a capital letter stands for a placeholder.
fn result(letter: char) -> (String, &'static str) {
    (letter.to_lowercase().to_string(), if letter.is_uppercase() { NO_RESULT } else { "output" })
}

/// Each builder gives a prompt, the calls `a` and `b`, then `turns`, and an answer. A turn is `-`
/// for the user's, `+` for the assistant's, or else the letters of its results.
type Builder = fn(&[&str]) -> String;

fn in_parts(calls: Value, role: &str, part: fn(String, &str) -> Value, turns: &[&str]) -> String {
    let turn = |turn: &&str| match *turn {
        "-" => json!({"role": "user", "content": "Hurry."}),
        "+" => json!({"role": "assistant", "content": "Waiting."}),
        _ => {
            let parts = turn.chars().map(result).map(|(id, text)| part(id, text));
            json!({"role": role, "content": parts.collect::<Value>()})
        }
    };
    let start =
        [json!({"role": "user", "content": "Go."}), json!({"role": "assistant", "content": calls})];
    let end = [json!({"role": "assistant", "content": "Done."})];
    array(&start.into_iter().chain(turns.iter().map(turn)).chain(end).collect::<Vec<_>>())
}

fn anthropic(turns: &[&str]) -> String {
    let call = |id| json!({"type": "tool_use", "id": id, "name": "ls", "input": {}});
    let part = |id, text: &str| json!({"type": "tool_result", "tool_use_id": id, "content": text});
    in_parts(json!([call("a"), call("b")]), "user", part, turns)
}

fn ai_sdk(turns: &[&str]) -> String {
    let call = |id| json!({"type": "tool-call", "toolCallId": id, "toolName": "ls", "input": {}});
    let part = |id, text: &str| {
        let output = json!({"type": "text", "value": text});
        json!({"type": "tool-result", "toolCallId": id, "toolName": "ls", "output": output})
    };
    in_parts(json!([call("a"), call("b")]), "tool", part, turns)
}

fn responses_items(turns: &[&str]) -> Vec<Value> {
    let call =
        |id| json!({"type": "function_call", "call_id": id, "name": "ls", "arguments": "{}"});
    let output =
        |(id, text)| json!({"type": "function_call_output", "call_id": id, "output": text});
    let says = |role, text| json!({"type": "message", "role": role, "content": text});
    let mut items = vec![says("user", "Go."), call("a"), call("b")];
    items.extend(turns.concat().chars().map(result).map(output));
    items.push(says("assistant", "Done."));
    items
}

fn responses(turns: &[&str]) -> String {
    array(&responses_items(turns))
}

fn atif(turns: &[&str]) -> String {
    let call = |id| json!({"tool_call_id": id, "function_name": "ls", "arguments": {}});
    let mut step = json!({"step_id": 2, "source": "agent", "message": "", "tool_calls": [call("a"), call("b")]});
    if let [turn] = turns {
        let results = turn
            .chars()
            .map(result)
            .map(|(id, text)| json!({"source_call_id": id, "content": text}));
        step["observation"] = json!({"results": results.collect::<Value>()});
    }
    let steps = json!([{"step_id": 1, "source": "user", "message": "Go."}, step]);
    let agent = json!({"name": "demo", "version": "1"});
    format!("{:#}", json!({"schema_version": "ATIF-v1.8", "agent": agent, "steps": steps}))
}

fn codex(turns: &[&str]) -> String {
    let line = |kind, payload| json!({"timestamp": "2026-03-02T09:00:00Z", "type": kind, "payload": payload});
    let items = responses_items(turns).into_iter().map(|item| line("response_item", item));
    let start = line("session_meta", json!({"id": "s", "cwd": "/app"}));
    lines(&[start].into_iter().chain(items).collect::<Vec<_>>())
}

fn claude_code(turns: &[&str]) -> String {
    let messages: Vec<Value> = serde_json::from_str(&anthropic(turns)).unwrap();
    let line = |(index, message): (usize, &Value)| {
        let parent = index.checked_sub(1).map(|parent| parent.to_string());
        json!({"type": message["role"], "uuid": index.to_string(), "parentUuid": parent, "message": message})
    };
    lines(&messages.iter().enumerate().map(line).collect::<Vec<_>>())
}

fn fixed(file: &str) -> String {
    let folder = Folder::with(file);
    folder.run("check input.json --fix --unsafe-fixes");
    folder.read("input.json")
}

#[test]
fn results_are_ordered_and_stood_in_for_where_the_format_wants_them() {
    for build in [anthropic, ai_sdk, responses, atif] as [Builder; 4] {
        for (before, after) in [(&["ba"][..], "ab"), (&["b"], "Ab"), (&[], "AB")] {
            assert_eq!(fixed(&build(before)), build(&[after]));
            assert_eq!(flaws(build(&[after])), [""; 0]);
        }
    }
}

#[test]
fn a_late_part_joins_its_batch_and_leaves_no_empty_message() {
    for build in [anthropic, ai_sdk] as [Builder; 2] {
        assert_eq!(fixed(&build(&["b", "-", "+", "a"])), build(&["ab", "-", "+"]));
        assert_eq!(fixed(&build(&["-", "+", "ba"])), build(&["ab", "-", "+"]));
    }
}

#[test]
fn a_stand_in_leaves_its_step_unanswered() {
    for build in [anthropic, ai_sdk, responses, atif] as [Builder; 4] {
        let shown = Folder::with(fixed(&build(&["b"]))).run("show input.json --format json").json();
        let steps = &shown["conversations"][0]["steps"];
        assert_eq!([&steps[0]["outcome"], &steps[1]["outcome"]], ["unanswered", "ok"]);
    }
}

#[test]
fn an_agents_own_log_is_not_fixed() {
    for build in [codex, claude_code] as [Builder; 2] {
        assert_eq!(flaws(build(&["b"])), ["dangling-call:a"]);
        assert_eq!(fixed(&build(&["b"])), build(&["b"]));
    }
}

#[test]
fn every_format_is_scanned_and_redacted() {
    for build in [anthropic, ai_sdk, responses, atif, codex, claude_code] as [Builder; 6] {
        let with = |text: &str| build(&["ab"]).replace("Go.", text).replace("Done.", text);
        assert_eq!(flaws(with(&token())), ["secret"]);
        let folder = Folder::with(with(&token()));
        assert_eq!(folder.run("redact input.json").exits(0).out, with("[REDACTED: GitHub token]"));
        assert!(!shows(&folder.run("show input.json").exits(0).out, &token()));
    }
}

#[test]
fn a_record_that_no_view_shows_is_scanned_too() {
    let bookkeeping = json!({"type": "last-prompt", "lastPrompt": token()});
    assert_eq!(flaws(claude_code(&["ab"]) + &lines(&[bookkeeping])), ["secret"]);
}
