//! Made-up messages and recordings.

use serde_json::{Value, json};

pub fn user(text: &str) -> Value {
    json!({"role": "user", "content": text})
}

pub fn says(text: &str) -> Value {
    json!({"role": "assistant", "content": text})
}

pub fn call(id: &str, name: &str, arguments: Value) -> Value {
    let function = json!({"name": name, "arguments": arguments.to_string()});
    json!({"id": id, "type": "function", "function": function})
}

pub fn calls(calls: &[Value]) -> Value {
    json!({"role": "assistant", "content": null, "tool_calls": calls})
}

/// An assistant's message that calls `ls` once for each id.
pub fn asks(ids: &[&str]) -> Value {
    calls(&ids.iter().map(|id| call(id, "ls", json!({}))).collect::<Vec<_>>())
}

pub fn result(id: &str, text: &str) -> Value {
    json!({"role": "tool", "tool_call_id": id, "content": text})
}

/// A prompt, a turn and its result for each id, and an answer.
pub fn run_of(ids: &[&str]) -> Vec<Value> {
    let steps = ids.iter().flat_map(|id| [asks(&[id]), result(id, &format!("output of {id}"))]);
    [user("Go.")].into_iter().chain(steps).chain([says("Done.")]).collect()
}

/// A prompt, a turn and its result for each (tool, arguments, output), and an answer.
pub fn run_with(steps: &[(&str, Value, impl AsRef<str>)], answer: &str) -> Vec<Value> {
    let mut messages = vec![user("Round the total. Keep the tests passing.")];
    for (index, (tool, arguments, output)) in steps.iter().enumerate() {
        let id = format!("c{}", index + 1);
        let output = output.as_ref();
        messages.extend([calls(&[call(&id, tool, arguments.clone())]), result(&id, output)]);
    }
    messages.push(says(answer));
    messages
}

pub fn header() -> Value {
    json!({
        "kind": "header", "format": "course-session", "format_version": 1,
        "provenance": "course-made-sample", "agent": "sample agent", "agent_version": "1",
        "agent_license": "MIT", "recorded_on": "2026-03-02", "configuration": "defaults",
        "wire": "chat-completions", "response_assembled_from_stream": false, "task": "Go.",
        "redactions": [],
    })
}

pub fn exchange(seq: usize, sent: &[Value], reply: &Value) -> Value {
    json!({
        "kind": "exchange", "seq": seq, "request": {"model": "sample-model", "messages": sent},
        "response": {"choices": [{"message": reply}]},
    })
}

/// A header, and an exchange for each assistant message.
pub fn course(messages: &[Value]) -> Vec<Value> {
    let mut records = vec![header()];
    for (index, reply) in messages.iter().enumerate().filter(|(_, m)| m["role"] == "assistant") {
        records.push(exchange(records.len(), &messages[..index], reply));
    }
    records
}

/// JSON Lines.
pub fn lines(records: &[Value]) -> String {
    records.iter().map(|record| format!("{record}\n")).collect()
}

/// An indented array.
pub fn array(items: &[Value]) -> String {
    serde_json::to_string_pretty(items).unwrap()
}
