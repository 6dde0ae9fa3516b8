//! What the owners of the first formats allow, though it is easy to misread, and what they refuse.

use serde_json::json;

use super::*;
use crate::support::make::{call, calls, lines, result, says, user};

fn turn(role: &str, blocks: Value) -> Value {
    json!({"role": role, "content": blocks})
}

fn uses(id: &str, kind: &str) -> Value {
    json!({"type": kind, "id": id, "name": "ls", "input": {}})
}

fn answers(id: &str, more: Value) -> Value {
    let mut block = json!({"type": "tool_result", "tool_use_id": id, "content": "fine"});
    block.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    turn("user", json!([block]))
}

#[test]
fn ag_ui_lists_some_tools_and_has_subagents_before_a_result() {
    let run = json!({"threadId": "t", "tools": [{"name": "confirm"}], "messages": [
        user("Go."), {"id": "2", "role": "assistant", "toolCalls": [call("c1", "search", json!({}))]},
        {"id": "3", "role": "user", "content": "Look.", "subagentRunId": "r"},
        {"id": "4", "role": "tool", "toolCallId": "c1", "content": "fine"},
    ]});
    assert_eq!((flaws(&run), prompts(&run)), (vec![], "Go.".into()));
}

#[test]
fn anthropic_lets_some_results_wait_and_some_tools_go_unlisted() {
    let added = json!({"type": "tool_addition", "tool": {"definition": {"name": "ls", "input_schema": {}}}});
    let mut member = uses("t3", "tool_use");
    (member["name"], member["toolset_name"]) = (json!("click"), json!("computer"));
    let ended = json!({"type": "code_execution_tool_result", "tool_use_id": "s1", "content": {}});
    let request = json!({"tools": [{"name": "pwd", "input_schema": {}}], "messages": [
        user("Go."), turn("system", json!([added])), {"role": "system", "output_config": {}},
        turn("assistant", json!([uses("s1", "server_tool_use"), uses("t1", "tool_use")])),
        answers("t1", json!({"status": "running"})), turn("assistant", json!([member])), answers("t3", json!({})),
        answers("t1", json!({"status": "completed"})), turn("assistant", json!([ended])),
    ]});
    assert_eq!(flaws(&request), NONE);
    assert_eq!(flaws(convert(&request, "chat").out), NONE);
}

#[test]
fn what_anthropic_refuses_is_an_error() {
    let (asks, jpeg) = (turn("assistant", json!([uses("t1", "tool_use")])), "/9j/4AAQ");
    let image = json!({"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": jpeg}});
    let answered = answers("t1", json!({}));
    for messages in [
        json!([turn("user", json!([uses("t1", "tool_use")])), answered]),
        json!([user("Go."), asks, turn("assistant", answered["content"].clone())]),
        json!([user("Go."), asks, answers("t1", json!({"is_error": true, "content": ""}))]),
        json!([user("Go."), asks, answers("t1", json!({"content": [image]}))]),
        json!([
            user("Go."),
            asks,
            answered,
            says("Done."),
            turn("system", json!("Be brief.")),
            user("More.")
        ]),
    ] {
        assert_eq!(flaws(&messages), ["schema"], "{messages}");
        assert_eq!(
            flaws(run(&messages, "convert", "--normalize").exits(0).out),
            NONE,
            "{messages}"
        );
    }
    let tools = json!([{"name": "ls", "input_schema": {"oneOf": [{}]}}]);
    assert_eq!(flaws(json!({"tools": tools, "messages": [user("Go.")]})), ["schema"]);
}

#[test]
fn what_harbor_refuses_is_an_error() {
    let trajectory = |steps: &[Value]| {
        let step = |(given, id): (&Value, u64)| {
            let mut step = json!({"step_id": id, "source": "agent", "message": ""});
            step.as_object_mut().unwrap().extend(given.as_object().unwrap().clone());
            step
        };
        json!({"agent": {"name": "a", "version": "1"}, "steps": steps.iter().zip(1..).map(step).collect::<Vec<_>>()})
    };
    let called =
        json!({"tool_calls": [{"tool_call_id": "c1", "function_name": "ls", "arguments": {}}]});
    let observed = |result| json!({"source": "system", "observation": {"results": [result]}});
    let mut parent = trajectory(&[json!({})]);
    parent["subagent_trajectories"] = json!([trajectory(&[json!({})])]);
    for refused in [
        parent,
        trajectory(&[called, observed(json!({"source_call_id": "c1"}))]),
        trajectory(&[observed(json!({"subagent_trajectory_ref": [{"session_id": "s"}]}))]),
        trajectory(&[json!({"timestamp": "2026-02-30T10:00:00Z"})]),
        trajectory(&[json!({"timestamp": "2016-12-31T23:59:60Z"})]),
        trajectory(&[json!({"llm_call_count": 0, "reasoning_content": "Hm."})]),
        trajectory(&[json!({"message": [{"type": "text", "text": null}]})]),
        trajectory(&[
            json!({"message": [{"type": "image", "source": {"media_type": "image/bmp", "path": "a"}}]}),
        ]),
    ] {
        assert_eq!(flaws(&refused), ["schema"], "{refused}");
    }
    for time in ["2026-03-02", "2026-03-02 10:00", "20260302T100000.123456789+0530"] {
        assert_eq!(flaws(trajectory(&[json!({"timestamp": time})])), NONE, "{time}");
    }
}

#[test]
fn responses_has_namespaces_late_tools_and_ever_new_items() {
    let tool =
        |key: &str| json!({"type": "function", "name": "find", "parameters": {"required": [key]}});
    let space = |name, key| json!({"type": "namespace", "name": name, "description": "", "tools": [tool(key)]});
    let step = |id, namespace, key: &str| {
        let arguments = json!({key: 1}).to_string();
        let call = json!({"type": "function_call", "call_id": id, "name": "find", "namespace": namespace, "arguments": arguments});
        [call, json!({"type": "function_call_output", "call_id": id, "output": "fine"})]
    };
    let mut input = vec![
        user("Go."),
        json!({"id": "msg_0"}),
        json!({"type": "additional_tools", "tools": [space("shop", "sku")]}),
    ];
    input.extend([step("c1", "crm", "who"), step("c2", "shop", "sku")].concat());
    let request = json!({"model": "m", "input": input, "tools": [space("crm", "who")]});
    assert_eq!(findings(&request), NONE);
    let chat = convert(&request, "chat").out;
    assert_eq!(
        (column(&shown(&chat), "steps", "tool"), flaws(&chat)),
        ("crm__find shop__find".into(), vec![])
    );
    let rebuilt = run(&request, "convert", "--normalize").exits(0);
    assert_eq!(
        (&rebuilt.json()["input"][3]["namespace"], flaws(&rebuilt.out)),
        (&json!("shop"), vec![])
    );
    let new = json!({"type": "tide_table", "id": "t"});
    assert_eq!(prompts(json!({"model": "m", "input": [user("Go."), new, new, new]})), "Go.");
}

#[test]
fn an_audio_reply_and_a_steering_message_keep_their_words() {
    let spoken = json!([user("When?"), {"role": "assistant", "audio": {"id": "a", "transcript": "At noon."}}]);
    assert_eq!(column(&shown(spoken), "tasks", "answer"), "At noon.");
    let text = |text| json!({"type": "text", "text": text});
    let picture = json!({"type": "file", "mediaType": "image/png", "data": {"type": "data", "data": "iVBORw0K"}});
    let steering = json!({"type": "steering-message", "parts": [text("Use tabs."), picture]});
    let ui = json!([{"role": "user", "parts": [text("Go.")]}, {"role": "assistant", "parts": [text("So."), steering, text("Done.")]}]);
    assert_eq!(prompts(&ui), "Go. Use tabs.");
    convert(&ui, "chat").says("data:image/png;base64,iVBORw0K");
}

#[test]
fn format_is_an_annotation_in_every_draft() {
    for draft in
        ["http://json-schema.org/draft-07/schema#", "https://json-schema.org/draft/2020-12/schema"]
    {
        let parameters = json!({"$schema": draft, "properties": {"at": {"format": "date"}}});
        let messages = [
            user("Go."),
            calls(&[call("c1", "book", json!({"at": "soon"}))]),
            result("c1", "fine"),
        ];
        assert_eq!(
            flaws(
                json!({"messages": messages, "tools": [{"function": {"name": "book", "parameters": parameters}}]})
            ),
            NONE
        );
    }
}

#[test]
fn a_teams_records_are_not_the_live_branch() {
    let aside = json!({"type": "user", "uuid": "t", "parentUuid": "u2", "teamName": "x", "message": user("Aside.")});
    assert_eq!(outcomes(fixture("claude-code/cart.jsonl") + &lines(&[aside])), "error ok ok");
}

fn record(kind: &str, payload: Value) -> Value {
    json!({"type": kind, "payload": payload})
}

/// A turn of a rollout, and the event that counts its tokens.
fn counted(total: u64, last: u64) -> Vec<Value> {
    let info = json!({"total_token_usage": {"input_tokens": total}, "last_token_usage": {"input_tokens": last}});
    let turn = [user("Go."), says("Done.")].map(|it| record("response_item", it));
    turn.into_iter()
        .chain([record("event_msg", json!({"type": "token_count", "info": info}))])
        .collect()
}

#[test]
fn codex_counts_each_response_once() {
    let stale = vec![counted(905, 5).pop().unwrap()];
    let used = |id, input| {
        record("token_usage_record", json!({"response_id": id, "usage": {"input_tokens": input}}))
    };
    assert_eq!(
        tokens(lines(&[counted(905, 5), counted(911, 6), stale, counted(7, 7)].concat()))[0],
        18
    );
    assert_eq!(
        tokens(lines(
            &[counted(5, 5), vec![used("r1", 5), used("r1", 5), used("r2", 90)]].concat()
        ))[0],
        95
    );
    let id = |time: u8| format!("0190000{time}-0000-7000-8000-000000000000");
    let starts =
        |time| vec![record("event_msg", json!({"type": "task_started", "turn_id": id(time)}))];
    let fork = vec![record("session_meta", json!({"id": id(2), "forked_from_id": id(0)}))];
    assert_eq!(
        tokens(lines(&[fork, starts(1), counted(50, 50), starts(3), counted(56, 6)].concat()))[0],
        6
    );
}

#[test]
fn codex_knows_a_subagents_task_and_a_scripts_progress() {
    let item = |item| record("response_item", item);
    let task = "Message Type: NEW_TASK\nCount.";
    let output = |text: &str, name: Value| {
        item(
            json!({"type": "custom_tool_call_output", "call_id": "a", "output": text, "name": name}),
        )
    };
    let log = lines(&[
        item(json!({"type": "agent_message", "content": [{"type": "input_text", "text": task}]})),
        item(
            json!({"type": "custom_tool_call", "call_id": "a", "name": "exec", "input": "text(7)"}),
        ),
        output("half", json!("exec")),
        output("7", Value::Null),
        output("late", json!("exec")),
    ]);
    assert_eq!((prompts(&log), results(&log), flaws(&log)), (task.into(), "7".into(), vec![]));
}
