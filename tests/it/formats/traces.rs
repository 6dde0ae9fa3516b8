//! OpenTelemetry traces.

use serde_json::json;

use super::*;
use crate::support::make::lines;

fn spans() -> Vec<Value> {
    records(&fixture("otel/cart.jsonl"))
}

#[test]
fn otlp_reads_as_an_sdks_dump_does_in_any_order() {
    let otlp = spans().into_iter().zip(1..).map(|(span, time)| {
        let wrap = |(key, value): (&String, &Value)| match value.as_u64() {
            Some(number) => json!({"key": key, "value": {"intValue": number.to_string()}}),
            None => json!({"key": key, "value": {"stringValue": value}}),
        };
        let attributes: Vec<_> = span["attributes"].as_object().unwrap().iter().map(wrap).collect();
        let code = if span["status"]["status_code"] == "ERROR" { 2 } else { 0 };
        json!({"spanId": format!("s{time}"), "startTimeUnixNano": format!("{time}000"), "status": {"code": code}, "attributes": attributes})
    });
    let mut otlp: Vec<_> = otlp.collect();
    otlp.reverse();
    let trace = json!({"resourceSpans": [{"scopeSpans": [{"spans": otlp}]}]});
    assert_eq!(convert(&trace, "chat").out, convert(lines(&spans()), "chat").out);
    assert_eq!((tokens(&trace), findings(&trace)), ([400, 160, 40], vec![]));
}

#[test]
fn a_request_that_two_libraries_traced_is_counted_once() {
    let mut all = spans();
    let mut inner = all[0].clone();
    (inner["context"]["span_id"], inner["parent_id"]) = (json!("inner"), json!("m0"));
    all.push(inner);
    assert_eq!(
        (tokens(lines(&all)), outcomes(lines(&all))),
        ([400, 160, 40], "error ok ok".into())
    );
}

#[test]
fn a_finding_points_into_the_attributes_string() {
    let text = lines(&spans()[..1]);
    let found = &Folder::with(&text).findings("input.json")[0];
    assert_eq!(found["rule"], "dangling-call");
    assert!(
        text[found["column"].as_u64().unwrap() as usize - 1..]
            .starts_with(r#"{\"type\": \"tool_call\""#)
    );
}

/// A model's span in OpenInference's form, whose messages are pairs of a key and a value.
fn flattened(time: u64, sent: &[&[(&str, &str)]], reply: &[(&str, &str)]) -> Value {
    let mut attributes = json!({"openinference.span.kind": "LLM"});
    let sent = sent.iter().enumerate().map(|(at, it)| (format!("input_messages.{at}"), *it));
    for (place, fields) in sent.chain([("output_messages.0".into(), reply)]) {
        fields.iter().for_each(|(key, value)| {
            attributes[format!("llm.{place}.message.{key}")] = json!(value)
        });
    }
    json!({"start_time": time, "attributes": attributes})
}

#[test]
fn a_history_that_the_library_rewrote_still_pairs() {
    let asks = |id| {
        [
            ("role", "assistant"),
            ("tool_calls.0.tool_call.id", id),
            ("tool_calls.0.tool_call.function.name", "ls"),
        ]
    };
    let (prompt, answer) =
        ([("role", "user"), ("content", "Go.")], [("role", "assistant"), ("content", "Done.")]);
    let first = flattened(1, &[&prompt], &asks("call_1"));
    let result = [("role", "tool"), ("tool_call_id", "call_1"), ("content", "a.txt")];
    let renamed = json!([first, flattened(3, &[&prompt, &asks("fc_9"), &result], &answer)]);
    let told = [
        [("role", "assistant"), ("content", "Calling ls.")],
        [("role", "user"), ("content", "It gave a.txt.")],
    ];
    let tool = json!({"start_time": 2, "attributes": {"openinference.span.kind": "TOOL", "tool.name": "ls", "output.value": "a.txt"}});
    let retold = json!([first, tool, flattened(3, &[&prompt, &told[0], &told[1]], &answer)]);
    for trace in [renamed, retold] {
        assert_eq!(
            (results(&trace), prompts(&trace), findings(&trace)),
            ("a.txt".into(), "Go.".into(), vec![])
        );
    }
}

#[test]
fn messages_may_be_events() {
    let event = |name: &str, key: &str, value: Value| json!({"name": format!("gen_ai.{name}"), "attributes": {key: value.to_string()}});
    let span = json!({"attributes": {"gen_ai.operation.name": "chat"}, "events": [
        event("user.message", "content", json!([{"text": "Go."}])),
        event("assistant.message", "content", json!([{"toolUse": {"toolUseId": "c1", "name": "ls", "input": {}}}])),
        event("tool.message", "content", json!([{"toolResult": {"toolUseId": "c1", "content": [{"text": "a.txt"}]}}])),
        event("choice", "message", json!([{"text": "Done."}])),
    ]});
    assert_eq!((results(&span), findings(&span)), ("a.txt".into(), vec![]));
}

#[test]
fn each_librarys_own_attributes_give_the_same_step() {
    let gemini = json!({"contents": [
        {"role": "user", "parts": [{"text": "Go."}]},
        {"role": "model", "parts": [{"function_call": {"name": "ls", "args": {}}}]},
        {"role": "user", "parts": [{"function_response": {"name": "ls", "response": {"output": "a.txt"}}}]},
    ]});
    let adk = json!({"attributes": {"gen_ai.system": "gcp.vertex.agent", "gcp.vertex.agent.llm_request": gemini.to_string()}});
    let vercel = json!([
        {"start_time": 1, "attributes": {
            "gen_ai.system": "any",
            "ai.prompt.messages": json!([{"role": "user", "content": "Go."}]).to_string(),
            "ai.response.toolCalls": json!([{"toolCallId": "c1", "toolName": "ls", "input": "{}"}]).to_string(),
        }},
        {"start_time": 2, "attributes": {"ai.toolCall.name": "ls", "ai.toolCall.id": "c1", "ai.toolCall.result": "a.txt"}},
    ]);
    let (prompt, answer) =
        ([("role", "user"), ("content", "Go.")], [("role", "assistant"), ("content", "Done.")]);
    let uses = json!([{"type": "tool_use", "id": "c1", "name": "ls", "input": {}}]).to_string();
    let gives =
        json!([{"type": "tool_result", "tool_use_id": "c1", "content": "a.txt"}]).to_string();
    let (uses, gives) =
        ([("role", "assistant"), ("content", &uses)], [("role", "user"), ("content", &gives)]);
    let blocks = flattened(1, &[&prompt, &uses, &gives], &answer);
    let asks = [
        ("role", "assistant"),
        ("function_call_name", "ls"),
        ("function_call_arguments_json", "{}"),
    ];
    let gives = [("role", "function"), ("name", "ls"), ("content", "a.txt")];
    let legacy = flattened(1, &[&prompt, &asks, &gives], &answer);
    let tool = json!({"start_time": 1, "attributes": {"openinference.span.kind": "TOOL", "tool.name": "ls", "output.value": "a.txt"}});
    let only_a_span = json!([tool, flattened(2, &[&prompt], &answer)]);
    for trace in [adk, vercel, blocks, legacy, only_a_span] {
        assert_eq!(
            (results(&trace), prompts(&trace), flaws(&trace)),
            ("a.txt".into(), "Go.".into(), vec![]),
            "{trace}"
        );
    }
}

#[test]
fn a_password_in_an_otlp_attribute_is_found() {
    let value = json!({"stringValue": crate::support::private::password()});
    let mut all = spans();
    all.push(json!({"spanId": "s", "attributes": [{"key": "db.password", "value": value}]}));
    assert_eq!(flaws(lines(&all)), ["secret"]);
}

#[test]
fn a_trace_without_its_messages_does_not_pass() {
    let bare = json!({"attributes": {"gen_ai.operation.name": "chat"}});
    assert_eq!(
        findings(&bare),
        ["this OpenTelemetry trace has no messages that turnlint can read"]
    );
    Folder::with(bare.to_string()).run("check .").exits(1);
    let mut cut = spans();
    cut[6]["attributes"]["gen_ai.output.messages"] = json!("[{\"role\": \"assi");
    assert_eq!(flaws(lines(&cut)), ["syntax"]);
}
