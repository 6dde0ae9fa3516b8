//! The logs of Gemini CLI, Qwen Code, pi, OpenCode and Copilot CLI.

use serde_json::json;

use super::*;
use crate::support::make::lines;

/// A fixture with further records.
fn extended(name: &str, more: &[Value]) -> String {
    fixture(name) + &lines(more)
}

#[test]
fn gemini_cli_replays_its_changes() {
    let log = |more: &[Value]| extended("gemini-cli/cart.jsonl", more);
    assert_eq!(outcomes(log(&[json!({"$rewindTo": "m3"})])), "error ok");
    let anew = json!({"$set": {"messages": [{"id": "n", "type": "user", "content": "Anew."}]}});
    let anew = log(&[anew]);
    assert_eq!(prompts(&anew), "Anew.");
    convert(&anew, "chat").says("branches that were rewound");
    let copy =
        json!({"functionResponse": {"id": "c3", "name": "run_shell_command", "response": {}}});
    let more = [
        json!({"id": "m5", "type": "user", "content": [copy]}),
        json!({"id": "m6", "type": "user", "content": "/quit"}),
    ];
    assert_eq!((findings(log(&more)), prompts(log(&more))), (vec![], prompts(log(&[]))));
}

#[test]
fn gemini_cli_takes_each_calls_own_result() {
    let given = ["a", "b"].map(
        |id| json!({"functionResponse": {"id": id, "name": "ls", "response": {"output": id}}}),
    );
    let call =
        |id, status| json!({"id": id, "name": "ls", "args": {}, "status": status, "result": given});
    let waiting = json!({"id": "c", "name": "ls", "args": {}, "status": "awaiting_approval"});
    let calls = [call("b", "success"), call("a", "cancelled"), waiting];
    let session = json!({"sessionId": "s", "projectHash": "p", "messages": [{"type": "gemini", "content": "", "toolCalls": calls}]});
    assert_eq!(
        (outcomes(&session), results(&session)),
        ("ok denied unanswered".into(), "b a -".into())
    );
}

#[test]
fn qwen_code_merges_fragments_and_follows_a_rewind() {
    let line = |uuid, parent, kind, text| json!({"uuid": uuid, "parentUuid": parent, "type": kind, "message": {"parts": [{"text": text}]}});
    let mut notice = line("n", "r", "user", "A job has ended.");
    notice["subtype"] = json!("notification");
    let log = extended(
        "qwen-code/cart.jsonl",
        &[
            json!({"uuid": "r", "parentUuid": "u2", "type": "system", "subtype": "rewind"}),
            notice,
            line("a", "n", "assistant", "One,"),
            line("a", "n", "assistant", "two."),
        ],
    );
    assert_eq!(
        (outcomes(&log), column(&shown(&log), "tasks", "answer")),
        ("error".into(), "One,\ntwo.".into())
    );
    convert(&log, "chat").says("branches that were rewound");
}

fn pi(id: &str, parent: &str, message: Value) -> Value {
    json!({"type": "message", "id": id, "parentId": parent, "message": message})
}

#[test]
fn pi_shows_the_live_branch_and_excuses_an_aborted_reply() {
    let call = json!([{"type": "toolCall", "id": "x", "name": "bash", "arguments": {}}]);
    let log = extended(
        "pi/cart.jsonl",
        &[
            pi(
                "b1",
                "e2",
                json!({"role": "bashExecution", "command": "ls", "output": "a", "exitCode": 0}),
            ),
            pi("b2", "b1", json!({"role": "assistant", "content": call, "stopReason": "aborted"})),
            json!({"type": "leaf", "id": "l", "parentId": "e7"}),
        ],
    );
    assert_eq!((outcomes(&log), findings(&log)), ("error unanswered".into(), vec![]));
    assert_eq!(prompts(&log), prompts(fixture("pi/cart.jsonl")));
}

#[test]
fn a_record_may_come_before_its_parent_or_be_in_a_cycle() {
    for name in ["pi/cart.jsonl", "qwen-code/cart.jsonl", "claude-code/cart.jsonl"] {
        let mut all = records(&fixture(name));
        let expected = convert(lines(&all), "chat").out;
        all[1..].reverse();
        assert_eq!(convert(lines(&all), "chat").out, expected, "{name}");
    }
    let cycle = fixture("pi/cart.jsonl").replace(r#""parentId": null"#, r#""parentId": "e7""#);
    assert_eq!(outcomes(cycle), "error ok ok");
}

#[test]
fn openclaws_copy_of_a_reply_is_not_counted() {
    let mut copy = records(&fixture("pi/cart.jsonl")).pop().unwrap()["message"].take();
    copy["api"] = json!("cli");
    assert_eq!(tokens(extended("pi/cart.jsonl", &[pi("m", "e7", copy)])), [400, 160, 40]);
}

#[test]
fn sessions_in_a_row_are_conversations() {
    for name in
        ["pi/cart.jsonl", "gemini-cli/cart.jsonl", "copilot-cli/cart.jsonl", "opencode/cart.json"]
    {
        let both = fixture(name) + &fixture(name).replace("\"s1\"", "\"s2\"");
        assert_eq!(shown(&both)["conversations"].as_array().unwrap().len(), 2, "{name}");
        assert_eq!(flaws(&both), NONE, "{name}");
    }
}

#[test]
fn opencode_reads_past_its_banner_and_knows_its_own_text() {
    let mut export = parsed("opencode/cart.json");
    let added = json!({"info": {"role": "user"}, "parts": [{"type": "text", "text": "Go on.", "synthetic": true}]});
    export["messages"].as_array_mut().unwrap().insert(2, added);
    export["messages"][3]["parts"][0]["state"] =
        json!({"status": "error", "input": {}, "error": "No."});
    export["messages"][4]["parts"][0]["state"] = json!({"status": "running", "input": {}});
    let captured = format!("Exporting session: s1\n{export:#}");
    assert_eq!(outcomes(&captured), "error error unanswered");
    assert_eq!(prompts(&captured), prompts(fixture("opencode/cart.json")));
    assert_eq!(flaws(&captured), ["dangling-call:c3", "unsupported-claim"]);
}

#[test]
fn copilot_keeps_subagents_the_users_commands_and_aborts_apart() {
    let event = |kind, data| json!({"type": kind, "data": data});
    let asks =
        |id| json!({"toolRequests": [{"toolCallId": id, "name": "task", "arguments": "{}"}]});
    let mut inner = event("assistant.message", json!({"content": "Found it."}));
    inner["agentId"] = json!("a1");
    let mut started = event("subagent.started", json!({"toolCallId": "t1"}));
    started["agentId"] = json!("a1");
    let log = lines(&[
        event("user.message", json!({"content": "Go."})),
        event("user.message", json!({"content": "A skill.", "source": "skill-pdf"})),
        event("tool.user_requested", json!({"toolCallId": "u1", "toolName": "bash"})),
        event("tool.execution_complete", json!({"toolCallId": "u1", "success": true})),
        event("assistant.message", asks("t1")),
        started,
        inner,
        event(
            "tool.execution_complete",
            json!({"toolCallId": "t1", "success": false, "error": {"message": "No.", "code": "denied"}}),
        ),
        event("assistant.message", asks("t2")),
        event("abort", json!({})),
    ]);
    assert_eq!(
        (outcomes(&log), prompts(&log), findings(&log)),
        ("denied unanswered".into(), "Go. -".into(), vec![])
    );
    assert!(convert(&log, "atif").json()["subagent_trajectories"].is_array());
}

#[test]
fn copilots_totals_are_right_whether_or_not_a_resumed_session_counts_anew() {
    for (input, output) in [(50, 5), (450, 45)] {
        let usage = json!({"usage": {"inputTokens": input, "outputTokens": output}});
        let log = extended(
            "copilot-cli/cart.jsonl",
            &[
                json!({"type": "assistant.message", "data": {"content": "Again.", "outputTokens": 5}}),
                json!({"type": "session.shutdown", "data": {"modelMetrics": {"m": usage}}}),
            ],
        );
        let [read, _, written] = tokens(log);
        assert_eq!([read, written], [450, 45]);
    }
}

#[test]
fn copilot_takes_a_prompt_from_a_hook_only_if_it_has_no_other() {
    let given = json!({"hookType": "userPromptSubmitted", "input": {"prompt": "Go."}});
    let hook = json!({"type": "hook.start", "data": given});
    let typed = json!({"type": "user.message", "data": {"content": "Go."}});
    let reply = json!({"type": "assistant.message", "data": {"content": "Done."}});
    assert_eq!(prompts(lines(&[hook.clone(), reply.clone()])), "Go.");
    assert_eq!(prompts(lines(&[hook, typed, reply])), "Go.");
}
