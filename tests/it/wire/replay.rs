//! `replay`, with the tests as its client.
#![cfg(unix)]

use serde_json::{Value, json};

use super::support::*;
use crate::support::make::{
    array, asks, course, exchange, header, lines, result, run_of, says, user,
};
use crate::support::{Folder, private, project};

fn replaying(run: &[Value], options: &str) -> (Folder, Running) {
    let folder = Folder::with(array(run));
    let replay = Running::start(&folder, &format!("replay input.json {options}"));
    (folder, replay)
}

fn reply(replay: &Running, sent: &[Value]) -> Value {
    let response = replay.post(CHAT, &request(sent)).json();
    response.pointer("/choices/0/message").unwrap_or(&response).clone()
}

/// What `show` prints of each step's call.
fn calls(folder: &Folder, name: &str) -> Vec<Value> {
    let shown = folder.run(&format!("show {name} --format json")).json();
    let steps = shown["conversations"][0]["steps"].as_array().unwrap().iter();
    steps.map(|step| step["tool"].clone()).collect()
}

#[test]
fn every_format_replays_its_calls_in_every_api() {
    let names =
        ["fix-slug.jsonl", "add-tide-table.camel.json"].map(|it| project("samples").join(it));
    let logs = [
        "claude-code/session.jsonl",
        "codex/rollout.jsonl",
        "atif/trajectory.json",
        "pi/cart.jsonl",
    ]
    .map(|name| project("tests/fixtures").join(name));
    for (recording, (api, key)) in names.iter().chain(&logs).flat_map(|it| {
        [(CHAT, "messages"), ("/v1/messages", "messages"), ("/v1/responses", "input")]
            .map(|api| (it, api))
    }) {
        let folder = Folder::with(std::fs::read(recording).unwrap());
        let replay = Running::start(&folder, "replay input.json --conversation 1");
        let mut log = Vec::new();
        loop {
            let sent = json!({"model": "m", key: [user("Go.")], "stream": log.len() % 2 == 1});
            let text = replay.post(api, &sent).all();
            if !text.starts_with("HTTP/1.1 200") {
                break;
            }
            log.push(json!({"request": sent, "response": text.split_once("\r\n\r\n").unwrap().1}));
        }
        let shown = Folder::with(lines(&log)).run("show input.json --format json").json();
        let all = shown["conversations"].as_array().unwrap().iter();
        let replayed =
            all.flat_map(|it| it["steps"].as_array().unwrap()).map(|it| it["tool"].clone());
        assert_eq!(Vec::from_iter(replayed), calls(&folder, "input.json"), "{recording:?} {api}");
    }
}

#[test]
fn the_same_run_passes_strict_and_is_recorded() {
    let run = [user("Go."), asks(&["a", "b"]), result("a", "1"), result("b", "2"), says("Done.")];
    let (folder, replay) = replaying(&run, "--strict -o mine.jsonl");
    assert_eq!(reply(&replay, &run[..1]), run[1]);
    let mut sent = run[..4].to_vec();
    sent.swap(2, 3);
    assert_eq!(reply(&replay, &sent), run[4]);
    replay.finish().exits(0).says("replayed 2 of 2 turns").says("turnlint grade");
    assert_eq!(shape(&folder, "mine.jsonl"), [(2, 2, "answered".into())]);
    folder.run("check mine.jsonl --ignore out-of-order-result --strict").exits(0);
}

#[test]
fn the_first_difference_is_shown_masked_and_inert() {
    let mut run = run_of(&["a", "b"]);
    run[2]["content"] = "same\nold".into();
    let (_folder, replay) = replaying(&run, "");
    reply(&replay, &run[..1]);
    run[2]["content"] = format!("same\nnew \x1b[2J {} {}", key(), private::token()).into();
    assert_eq!(
        [reply(&replay, &run[..3]), reply(&replay, &run[..5])],
        [run[3].clone(), says("Done.")]
    );
    let done = replay.finish().exits(0);
    let wanted = "request 2 differs from the recording in line 2 of the result of `ls`\n  \
        recorded: \"old\"\n      sent: \"new \\u{1b}[2J [REDACTED: API key] [REDACTED: GitHub token]\"\n";
    assert!(done.err.contains(wanted) && done.err.matches("differs").count() == 1, "{}", done.err);
}

#[test]
fn strict_fails_on_a_difference_an_early_stop_and_an_extra_request() {
    let run = run_of(&["a"]);
    let (_folder, replay) = replaying(&run, "--strict");
    let refusal = reply(&replay, &[user("Stop.")]);
    assert!(refusal["error"]["message"].as_str().unwrap().contains("in a prompt"), "{refusal}");
    replay.finish().exits(1).says("left the recording at request 1");

    let (_folder, replay) = replaying(&run, "--strict");
    reply(&replay, &run[..1]);
    replay.finish().exits(1).says("stopped before the end");

    let (_folder, replay) = replaying(&run, "--strict");
    assert_eq!(
        [reply(&replay, &run[..1]), reply(&replay, &run[..3])],
        [run[1].clone(), says("Done.")]
    );
    assert_eq!(reply(&replay, &run[..1])["error"]["type"], "invalid_request_error");
    let mut client = replay.post("/v1/messages", &request(&run[..1]));
    assert!(client.all().starts_with("HTTP/1.1 400") && client.json()["type"] == "error");
    replay.finish().exits(1).says("after the end of the recording");
}

#[test]
fn other_instructions_and_redacted_text_are_no_difference() {
    let system = |text| json!({"role": "system", "content": text});
    let run = [system("Be brief."), user("Look in [REDACTED: home folder]/src."), says("Done.")];
    let (_folder, replay) = replaying(&run, "--strict");
    assert_eq!(reply(&replay, &[system("Be kind."), user("Look in /srv/me/src.")]), run[2]);
    replay.finish().exits(0).says("other instructions");
}

#[test]
fn requests_that_come_in_another_order_get_their_own_replies() {
    let records =
        [header(), exchange(1, &[user("A?")], &says("a")), exchange(2, &[user("B?")], &says("b"))];
    let folder = Folder::with(lines(&records));
    let replay = Running::start(&folder, "replay input.json --strict");
    assert_eq!(
        [reply(&replay, &[user("B?")]), reply(&replay, &[user("A?")])],
        [says("b"), says("a")]
    );
    replay.finish().exits(0);
}

#[test]
fn a_result_that_is_sent_alone_skips_no_reply() {
    let (_folder, replay) = replaying(&run_of(&["a", "b"]), "");
    replay.post("/v1/responses", &json!({"model": "m", "input": "Go."})).json();
    let result = json!({"type": "function_call_output", "call_id": "a", "output": "output of b"});
    let sent = json!({"model": "m", "previous_response_id": "r", "input": [result]});
    assert_eq!(replay.post("/v1/responses", &sent).json()["output"][0]["call_id"], "b");
    replay.finish().says("request 2 differs");
}

#[test]
fn a_recorded_response_is_given_back_whole() {
    let mut records = course(&[user("Go."), says("Done.")]);
    records[1]["response"]["id"] = "chatcmpl-1".into();
    records[1]["response"]["system_fingerprint"] = "fp".into();
    let folder = Folder::with(lines(&records));
    let replay = Running::start(&folder, "replay input.json");
    assert_eq!(replay.post(CHAT, &request(&[user("Go.")])).json(), records[1]["response"]);
}

#[test]
fn a_tool_that_the_provider_ran_is_not_the_agents_to_run() {
    let content = json!([
        {"type": "server_tool_use", "id": "s", "name": "web_search", "input": {}},
        {"type": "web_search_tool_result", "tool_use_id": "s", "content": []},
        {"type": "text", "text": "Found."},
    ]);
    let run = [
        user("Go."),
        json!({"role": "assistant", "content": content}),
        user("Thanks."),
        says("Bye."),
    ];
    let (_folder, replay) = replaying(&run, "--strict");
    assert_eq!(reply(&replay, &run[..1]), says("Found."));
    assert_eq!(reply(&replay, &[user("Go."), says("Found."), user("Thanks.")]), says("Bye."));
    replay.finish().exits(0);
}

#[test]
fn free_text_goes_only_to_a_tool_that_takes_it() {
    let call = json!({"id": "c", "type": "custom", "custom": {"name": "patch", "input": "+x"}});
    let turn = json!({"role": "assistant", "content": null, "tool_calls": [call]});
    let (_folder, replay) =
        replaying(&[user("Go."), turn.clone(), result("c", ""), turn.clone()], "");
    let function = &reply(&replay, &[user("Go.")])["tool_calls"][0]["function"];
    assert_eq!(*function, json!({"name": "patch", "arguments": r#"{"input": "+x"}"#}));
    let mut sent = request(&[user("Go.")]);
    sent["tools"] = json!([{"type": "custom", "custom": {"name": "patch"}}]);
    assert_eq!(replay.post(CHAT, &sent).json()["choices"][0]["message"], turn);
}

#[test]
fn what_is_not_a_request_for_a_reply_uses_none_up() {
    let (_folder, replay) = replaying(&run_of(&[]), "--strict");
    assert_eq!(replay.send("GET /v1/models HTTP/1.1\r\nHost: localhost", "").status(), 404);
    let head = format!("POST {CHAT} HTTP/1.1\r\nHost: localhost");
    assert_eq!(replay.send(&head, "{").status(), 400);
    assert_eq!(replay.send(&head, "{}").status(), 400);
    assert_eq!(replay.send(&format!("{head}\r\nOrigin: null"), "").status(), 403);
    assert_eq!(reply(&replay, &[user("Go.")]), says("Done."));
    replay.finish().exits(0);
}

#[test]
fn the_agent_gets_a_key_and_bypasses_the_system_proxy() {
    let folder = Folder::with(array(&run_of(&[])));
    let mut command = isolated(folder.command());
    command.env("OPENAI_API_KEY", "own").env("no_proxy", "a.invalid").args([
        "replay",
        "input.json",
        "--",
    ]);
    let output = command
        .args(["sh", "-c", "echo $OPENAI_API_KEY $ANTHROPIC_API_KEY $NO_PROXY; exit 5"])
        .output()
        .unwrap();
    assert_eq!(
        (output.status.code(), &output.stdout[..]),
        (Some(5), &b"own replay a.invalid,127.0.0.1\n"[..])
    );
}

#[test]
fn a_recording_that_cannot_be_replayed_starts_nothing() {
    let whole = lines(&course(&run_of(&["a"])));
    Folder::with(&whole[..whole.len() - 9])
        .run("replay input.json -- true")
        .exits(2)
        .says("cut off");
    Folder::with(array(&[user("Go.")])).run("replay input.json -- true").exits(2).says("no reply");
    Folder::with(whole)
        .run("replay input.json -o input.json --force -- true")
        .exits(2)
        .says("lose it");
}

#[test]
fn a_command_in_a_reply_is_replayed_as_text() {
    let asks = says("<think>Hm.</think>\n```bash\nls\n```");
    let run = [user("Go."), asks, user("<returncode>0</returncode>"), says("Done.")];
    let (folder, replay) = replaying(&run, "--strict");
    assert_eq!(calls(&folder, "input.json"), ["bash"]);
    assert_eq!(
        [reply(&replay, &run[..1]), reply(&replay, &run[..3])],
        [run[1].clone(), run[3].clone()]
    );
    replay.finish().exits(0);
}
