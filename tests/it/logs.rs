//! Logs of requests and responses without a header, in each API's spelling.

use serde_json::{Value, json};

use crate::support::make::{asks, lines, result, run_of, says, user};
use crate::support::{Folder, flaws};

const LOGS: [&str; 3] =
    ["chat/request-log.jsonl", "anthropic/request-log.jsonl", "responses/stored-history.jsonl"];

fn logged(sent: &[Value], reply: &Value) -> Value {
    json!({"request": {"model": "m", "messages": sent}, "response": {"choices": [{"message": reply}]}})
}

fn log_of(run: &[Value]) -> Vec<Value> {
    let replies = (0..run.len()).filter(|&at| run[at]["role"] == "assistant");
    replies.map(|at| logged(&run[..at], &run[at])).collect()
}

/// The number of requests and of steps in each conversation.
fn shape(folder: &Folder, name: &str) -> Vec<(u64, usize)> {
    let all = folder.run(&format!("show {name} --format json")).json();
    let of = |it: &Value| (it["requests"].as_u64().unwrap(), it["steps"].as_array().unwrap().len());
    all["conversations"].as_array().unwrap().iter().map(of).collect()
}

fn shape_of(log: &[Value]) -> Vec<(u64, usize)> {
    shape(&Folder::with(lines(log)), "input.json")
}

#[test]
fn each_api_converts_to_a_course_with_a_request_for_each() {
    for name in LOGS {
        let text = std::fs::read_to_string(crate::support::project("tests/fixtures").join(name));
        let folder = Folder::with(text.as_ref().unwrap());
        let [(requests, steps)] = shape(&folder, "input.json")[..] else { panic!("{name}") };
        assert_eq!(requests as usize, text.unwrap().lines().count(), "{name}");
        folder.run("convert input.json --to course --meta recorded_on=2026-03-02 -o out").exits(0);
        assert_eq!(shape(&folder, "out"), [(requests, steps)], "{name}");
        assert!(!folder.read("out").contains("reconstructed"), "{name}");
        folder.run("check out --strict --ignore placeholder-metadata").exits(0);
    }
}

#[test]
fn a_rewrite_and_a_change_of_model_are_kept() {
    let mut log = log_of(&run_of(&["a", "b"]));
    log[2]["request"]["messages"][2]["content"] = "[cleared]".into();
    log[2]["request"]["model"] = "larger".into();
    let folder = Folder::with(lines(&log));
    assert_eq!(folder.findings("input.json")[0]["rule"], "history-rewritten");
    let requests = folder.run("show input.json --requests").out;
    assert!(requests.contains("1 rewritten") && requests.contains("model changed"), "{requests}");
    assert!(folder.run("show input.json --request 3").out.contains("model: larger"));
    let course = folder.run("convert input.json --to course --meta recorded_on=2026-03-02").out;
    let last: Value = course.lines().last().unwrap().parse().unwrap();
    assert_eq!(last["request"], log[2]["request"]);
    assert_eq!(folder.run("convert input.json --to chat").exits(0).out, lines(&log));
}

#[test]
fn requests_join_the_conversation_whose_reply_they_send() {
    let (one, again) = (log_of(&run_of(&["a", "b"])), log_of(&run_of(&["a", "b"])));
    assert_eq!(shape_of(&[one.clone(), again].concat()), [(3, 2), (3, 2)]);
    let title = logged(&[user("Give this chat a title.")], &says("Files"));
    assert_eq!(shape_of(&[&one[..1], &[title], &one[1..]].concat()), [(3, 2), (1, 0)]);
    let compacted = logged(&[run_of(&[])[0].clone(), user("So far: two steps.")], &says("Fine."));
    assert_eq!(shape_of(&[&one[..], &[compacted]].concat()), [(4, 2)]);
    let run = |task| log_of(&[user(task), asks(&["c0"]), result("c0", task), says("Done.")]);
    let (a, b) = (run("One."), run("Two."));
    assert_eq!(shape_of(&[&a[..1], &b[..1], &a[1..], &b[1..]].concat()), [(2, 1), (2, 1)]);
}

#[test]
fn a_failed_request_keeps_its_status() {
    for at in [0, 1] {
        let mut log = log_of(&run_of(&["a"]));
        let failed =
            json!({"request": log[at]["request"], "status": 429, "response": {"error": {}}});
        log.insert(at, failed);
        let folder = Folder::with(lines(&log));
        assert_eq!(shape(&folder, "input.json"), [(3, 1)]);
        assert!(folder.findings("input.json").is_empty());
        assert!(folder.run("show input.json --requests").out.contains("no reply (status 429)"));
    }
}

#[test]
fn a_resent_flaw_is_reported_once_and_fixed_in_every_request() {
    let mut run = vec![user("Go."), asks(&["a", "b"]), result("b", ""), result("a", "")];
    run.extend([asks(&["c"]), result("c", ""), says("Done.")]);
    let folder = Folder::with(lines(&log_of(&run)));
    assert_eq!(flaws(folder.read("input.json")), ["out-of-order-result:b"]);
    folder.run("check input.json --fix").exits(0);
    run.swap(2, 3);
    assert_eq!(folder.read("input.json"), lines(&log_of(&run)));
    run[0]["role"] = "User".into();
    assert_eq!(flaws(lines(&log_of(&run))), ["schema"]);
}

#[test]
fn a_log_that_is_cut_off_has_only_that_finding() {
    let text = lines(&log_of(&run_of(&["a", "b", "c"])));
    let last_line = text.trim_end().rfind('\n').unwrap();
    for end in (last_line + 20..text.len() - 2).step_by(37) {
        assert_eq!(flaws(&text[..end]), ["syntax"], "{}", &text[last_line..end]);
    }
}

#[test]
fn a_whole_run_in_one_response_is_not_a_request() {
    let call = json!({"type": "function_call", "call_id": "c1", "name": "ls", "arguments": "{}"});
    let result = json!({"type": "function_call_output", "call_id": "c1", "output": "a.txt"});
    let row = |output| json!({"request": {"model": "m", "input": "List."}, "response": {"output": output}});
    assert_eq!(shape_of(&[row(json!([call, result, says("One file.")]))]), [(0, 1)]);
    assert_eq!(shape_of(&[row(json!([call]))]), [(1, 1)]);
}

#[test]
fn the_last_request_of_a_run_is_counted_in_messages() {
    let last = log_of(&run_of(&["a", "b"])).pop().unwrap();
    Folder::with(lines(&[last])).run("show input.json").says("2 steps · 6 messages");
}

#[test]
fn a_first_reply_that_comes_back_repaired_stays_in_its_conversation() {
    let mut log = log_of(&run_of(&["a", "b"]));
    log[0]["response"]["choices"][0]["message"]["tool_calls"][0]["function"]["arguments"] =
        r#"{"path": "."}"#.into();
    assert_eq!(shape_of(&log), [(3, 2)]);
    assert_eq!(flaws(lines(&log)), ["reply-changed"]);
}

#[test]
fn a_first_exchange_that_is_logged_twice_starts_one_conversation() {
    let log = log_of(&run_of(&["a", "b"]));
    let twice = [&log[..1], &log[..]].concat();
    assert_eq!(shape_of(&twice), [(4, 2)]);
    assert_eq!(flaws(lines(&twice)), [""; 0]);
}

#[test]
fn a_compaction_joins_neither_of_two_interleaved_runs_of_its_prompt() {
    let (a, b) = (log_of(&run_of(&["a", "b"])), log_of(&run_of(&["c", "d"])));
    let compacted = logged(&[run_of(&[])[0].clone(), user("So far: two steps.")], &says("Fine."));
    let interleaved = a.into_iter().zip(b).flat_map(|(a, b)| [a, b]);
    let log: Vec<_> = interleaved.chain([compacted]).collect();
    assert_eq!(shape_of(&log), [(3, 2), (3, 2), (1, 0)]);
}
