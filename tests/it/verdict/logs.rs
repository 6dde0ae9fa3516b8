//! Evidence that only an agent's own log has: subagents, message ids and completion events.

use super::*;
use crate::support::make::lines;

/// Claude Code's records for a prompt, some steps and an answer. `agent` names a subagent.
fn records(agent: Option<&str>, prompt: &str, steps: &[Step], answer: &str) -> Vec<Value> {
    let name = agent.unwrap_or("main");
    let mut turns = vec![("user", json!(prompt))];
    for (index, (tool, input, output)) in steps.iter().enumerate() {
        let id = format!("{name}-call-{index}");
        let result = json!({"type": "tool_result", "tool_use_id": id, "content": output});
        let call = json!({"type": "tool_use", "id": id, "name": tool, "input": input});
        let said = json!({"type": "text", "text": format!("Step {index}.")});
        turns.extend([("assistant", json!([said, call])), ("user", json!([result]))]);
    }
    turns.push(("assistant", json!([{"type": "text", "text": answer}])));
    let record = |(index, (role, content)): (usize, (&str, Value))| {
        json!({
            "type": role, "sessionId": "s1", "uuid": format!("{name}{index}"),
            "parentUuid": index.checked_sub(1).map(|before| format!("{name}{before}")),
            "isSidechain": agent.is_some(), "agentId": agent,
            "message": {"id": format!("{name}{index}"), "role": role, "content": content},
        })
    };
    turns.into_iter().enumerate().map(record).collect()
}

#[test]
fn a_subagent_works_for_its_caller() {
    let verdict = |own: &[Step], helper: &[Step]| {
        let delegate = ("Task", json!({"prompt": "Help."}), "I did.".to_owned());
        let main = records(None, "Go.", &[own, &[delegate]].concat(), "All tests pass.");
        let helper = records(Some("helper"), "Help.", helper, "I did.");
        let task = shown(&lines(&[main, helper].concat()))["tasks"][0].take();
        json!([task["changed"], task["tests"], task["claim"], task["test_step"]])
    };
    let (passes, fails) = (shell("pytest", PASSED), shell("pytest", FAILED));
    assert_eq!(
        verdict(&[edit("a.py")], &[edit("b.py"), passes.clone()]),
        json!([["a.py", "b.py"], "passed", "supported", 2])
    );
    assert_eq!(verdict(&[passes], &[edit("b.py")]), json!([["b.py"], "stale", "unproven", 1]));
    assert_eq!(verdict(&[], &[fails]), json!([[], "failed", "contradicted", 1]));
}

#[test]
fn replies_that_share_a_message_id_stay_apart() {
    let mut log = records(None, "Go.", &[edit("a.py"), shell("pytest", PASSED)], "All tests pass.");
    let apart = shown(&lines(&log));
    log.iter_mut().for_each(|record| record["message"]["id"] = "same".into());
    assert_eq!(shown(&lines(&log)), apart);
    assert_eq!(apart["tasks"][0]["claim"], "supported");
}

#[test]
fn codex_may_report_a_failure_only_in_a_completed_item() {
    let outcome = |item: Value| {
        let call = json!({
            "type": "function_call", "call_id": "c1", "name": "shell",
            "arguments": r#"{"command": "make"}"#,
        });
        let output = json!({"type": "function_call_output", "call_id": "c1", "output": "cc a.c"});
        let log = [
            json!({"type": "session_meta", "payload": {"id": "s1"}}),
            json!({"type": "response_item", "payload": call}),
            json!({"type": "event_msg", "payload": {"type": "item_completed", "item": item}}),
            json!({"type": "response_item", "payload": output}),
        ];
        shown(&lines(&log))["steps"][0]["outcome"].take()
    };
    assert_eq!(outcome(json!({"id": "c1", "status": "completed", "exit_code": 0})), "ok");
    assert_eq!(outcome(json!({"id": "c1", "status": "completed", "exit_code": 2})), "error");
    assert_eq!(outcome(json!({"id": "c1", "status": "failed"})), "error");
    assert_eq!(outcome(json!({"id": "c1", "status": "declined"})), "denied");
}

#[test]
fn usage_is_summed_where_the_log_gives_it() {
    let mut log = records(None, "Go.", &[edit("a.py")], "Done.");
    assert_eq!(shown(&lines(&log))["usage"]["input_tokens"], Value::Null);
    for reply in log.iter_mut().filter(|record| record["type"] == "assistant") {
        reply["message"]["usage"] =
            json!({"input_tokens": 10, "cache_read_input_tokens": 100, "output_tokens": 5});
    }
    let usage = json!({"input_tokens": 220, "cached_tokens": 200, "output_tokens": 10});
    assert_eq!(shown(&lines(&log))["usage"], usage);
}
