//! Gemini, Bedrock, LangChain, ShareGPT and Inspect.

use serde_json::json;

use super::*;
use crate::support::make::lines;

fn content(role: &str, parts: Value) -> Value {
    json!({"role": role, "parts": parts})
}

fn asks(name: &str) -> Value {
    json!({"function_call": {"name": name, "args": {}}, "text": null})
}

fn gives(name: &str, response: Value) -> Value {
    json!({"functionResponse": {"name": name, "response": response}})
}

#[test]
fn gemini_pairs_by_name_and_keeps_a_running_call_open() {
    let running = json!({"functionResponse": {"name": "b", "response": {}, "willContinue": true}});
    let results_given =
        json!([running, gives("b", json!({"error": "B"})), gives("a", json!({"result": "A"}))]);
    let history = json!([
        {"parts": [{"text": "Go."}]},
        content("model", json!([asks("a"), asks("b")])),
        content("user", results_given),
    ]);
    assert_eq!((outcomes(&history), results(&history)), ("ok error".into(), "A B".into()));
    assert_eq!(flaws(&history), ["out-of-order-result"]);
}

#[test]
fn geminis_own_schemas_check_arguments() {
    let city = json!({"type": "STRING", "nullable": true});
    let parameters = json!({"type": "OBJECT", "properties": {"city": city}});
    let request = |city: Value| {
        let call = json!([{"functionCall": {"name": "tide", "args": {"city": city}}}]);
        json!({
            "contents": [content("model", call), content("user", json!([gives("tide", json!({}))]))],
            "config": {"tools": [{"function_declarations": [{"name": "tide", "parameters": parameters}]}]},
        })
    };
    assert_eq!(flaws(request(Value::Null)), NONE);
    assert_eq!(flaws(request(json!(7))), ["arguments-schema"]);
    let written = convert(request(json!("Oban")), "chat").json();
    assert_eq!(written["tools"][0]["function"]["parameters"]["type"], "object");
}

#[test]
fn geminis_numbers_may_be_strings() {
    let days = json!({"type": "ARRAY", "max_items": "1", "items": {"type": "INTEGER", "enum": ["1", "2"]}});
    let parameters = json!({"type": "OBJECT", "properties": {"days": days}});
    let request = |days: Value| {
        let call = json!({"functionCall": {"name": "tide", "args": {"days": days}}});
        json!({
            "contents": [content("model", call), content("user", gives("tide", json!({})))],
            "tools": [{"functionDeclarations": [{"name": "tide", "parameters": parameters}]}],
        })
    };
    assert_eq!(findings(request(json!([2]))), NONE);
    assert_eq!(flaws(request(json!([1, 2]))), ["arguments-schema"]);
}

#[test]
fn geminis_chunks_may_be_one_per_line() {
    let chunk = |text, reason: Option<&str>| {
        let said = content("model", json!([{"text": text}]));
        json!({"candidates": [{"content": said, "finishReason": reason}]})
    };
    let streams =
        lines(&[chunk("Hel", None), chunk("lo.", Some("STOP")), chunk("Bye.", Some("STOP"))]);
    assert_eq!(column(&shown(&streams), "tasks", "answer"), "Hello. Bye.");
}

#[test]
fn a_gemini_stream_is_joined_and_a_split_secret_is_found() {
    let token = crate::support::private::token();
    let chunk = |text: &str| json!({"candidates": [{"content": content("model", json!([{"text": text}]))}]});
    let events: String =
        [&token[..9], &token[9..]].map(|it| format!("data: {}\n\n", chunk(it))).concat();
    let body = json!({"contents": [content("user", json!([{"text": "Which key?"}]))]});
    let url = "http://127.0.0.1/v1beta/models/m:streamGenerateContent?alt=sse";
    let archive = json!({"log": {"entries": [{
        "request": {"method": "POST", "url": url, "postData": {"text": body.to_string()}},
        "response": {"status": 200, "content": {"text": events}},
    }]}});
    assert_eq!(shown(&archive)["format"], "gemini");
    assert_eq!(convert(&archive, "chat").json()["messages"][1]["content"], token);
    assert_eq!(flaws(&archive), ["secret"]);
    assert!(!run(&archive, "redact", "").exits(0).out.contains(&token[9..]));
}

#[test]
fn adk_skips_fragments_and_rewound_turns_and_lets_long_calls_wait() {
    let event = |run: &str, author: &str, parts: Value| {
        let role = if author == "user" { "user" } else { "model" };
        json!({"invocationId": run, "author": author, "content": content(role, parts)})
    };
    let with = |mut event: Value, key: &str, value: Value| {
        event[key] = value;
        event
    };
    let call = json!([{"functionCall": {"id": "c1", "name": "approve"}}]);
    let answer = |said| json!([{"functionResponse": {"id": "c1", "name": "approve", "response": {"result": said}}}]);
    let mut events = vec![
        event("r1", "user", json!([{"text": "Wrong."}])),
        json!({"invocationId": "r2", "author": "user", "actions": {"rewindBeforeInvocationId": "r1"}}),
        event("r3", "user", json!([{"text": "Ask."}])),
        with(event("r3", "root", call.clone()), "partial", json!(true)),
        with(event("r3", "root", call), "longRunningToolIds", json!(["c1"])),
    ];
    let session = |events: &[Value]| json!({"id": "s", "events": events});
    assert_eq!(
        (prompts(session(&events)), outcomes(session(&events))),
        ("Ask.".into(), "unanswered".into())
    );
    assert_eq!(flaws(session(&events)), NONE);
    events.extend([event("r3", "root", answer("pending")), event("r4", "user", answer("granted"))]);
    assert_eq!((results(session(&events)), flaws(lines(&events))), ("granted".into(), vec![]));
}

#[test]
fn bedrock_adds_the_cache_only_where_the_total_shows_it_missing() {
    let response = |input| {
        let usage = json!({"inputTokens": input, "cacheReadInputTokens": 40, "outputTokens": 5, "totalTokens": 105});
        json!({"output": {"message": {"role": "assistant", "content": [{"text": "Hi."}]}}, "usage": usage})
    };
    assert_eq!([tokens(response(60)), tokens(response(100))], [[100, 40, 5]; 2]);
}

#[test]
fn a_stored_strands_message_is_not_blamed_for_its_neighbours() {
    let messages = parsed("bedrock/cart.json")["messages"].as_array().unwrap().clone();
    let stored: Vec<_> = messages
        .iter()
        .map(|it| json!({"message": it, "message_id": 0, "redact_message": null}))
        .collect();
    stored.iter().for_each(|one| assert_eq!(flaws(one), NONE));
    assert_eq!(outcomes(lines(&stored)), "error ok ok");
}

#[test]
fn langchains_three_layouts_read_alike() {
    let flat = parsed("langchain/cart.json")["values"]["messages"].as_array().unwrap().clone();
    let under_data: Vec<_> =
        flat.iter().map(|it| json!({"type": it["type"], "data": it})).collect();
    let constructed = flat.iter().map(|it| {
        let class = [("human", "HumanMessage"), ("ai", "AIMessageChunk"), ("tool", "ToolMessage")];
        let class = class.iter().find(|(kind, _)| it["type"] == *kind).unwrap().1;
        json!({"lc": 1, "type": "constructor", "id": ["langchain", class], "kwargs": it})
    });
    let expected = convert(json!(flat), "atif").out;
    assert_eq!(convert(json!(under_data), "atif").out, expected);
    assert_eq!(convert(json!([constructed.collect::<Vec<_>>()]), "atif").out, expected);
}

#[test]
fn langchain_counts_a_call_once_and_reports_an_invalid_one() {
    let copy =
        json!({"id": "c1", "type": "function", "function": {"name": "ls", "arguments": "{}"}});
    let messages = json!([
        {"type": "human", "id": "h0", "content": "Go."},
        {"type": "ai", "content": [{"type": "tool_use", "id": "c1", "name": "ls", "input": {}}],
         "tool_calls": [{"id": "c1", "name": "ls", "args": {}}], "additional_kwargs": {"tool_calls": [copy]},
         "invalid_tool_calls": [{"id": "c2", "name": "ls", "args": "{\"a", "error": null}]},
        {"type": "tool", "tool_call_id": "c1", "content": [1, 2]},
        {"type": "tool", "tool_call_id": "c2", "content": "No.", "status": "error"},
        {"type": "remove", "id": "h0", "content": ""},
    ]);
    assert_eq!((prompts(&messages), results(&messages)), ("Go.".into(), "[1, 2] No.".into()));
    assert_eq!(flaws(&messages), ["invalid-arguments:c2"]);
}

#[test]
fn a_thread_is_read_once_from_its_states_its_runs_or_its_updates() {
    let mut all = parsed("langchain/cart.json")["values"]["messages"].as_array().unwrap().clone();
    all.iter_mut()
        .zip(0..)
        .for_each(|(message, number)| message["id"] = json!(format!("m{number}")));
    let ends = || (1..=all.len()).rev();
    let states = ends().map(|end| json!({"values": {"messages": all[..end]}, "next": []}));
    let runs = ends().map(|end| json!({"run_type": "chain", "outputs": {"messages": all[..end]}}));
    let updates = all.iter().map(|message| json!({"node": {"messages": [message]}}));
    for records in [states.collect::<Vec<_>>(), runs.collect(), updates.collect()] {
        let text = lines(&records);
        assert_eq!((outcomes(&text), flaws(&text)), ("error ok ok".into(), vec![]), "{text}");
    }
}

#[test]
fn a_sharegpt_turn_may_have_calls_as_chat_does() {
    let call = crate::support::make::call("c1", "ls", json!({}));
    let row = json!({"conversations": [
        {"from": "human", "value": "Go."},
        {"from": "gpt", "value": "", "tool_calls": [call]},
        {"from": "tool", "value": "a.txt", "tool_call_id": "c1"},
    ]});
    assert_eq!((results(&row), findings(&row)), ("a.txt".into(), vec![]));
}

#[test]
fn one_observation_answers_a_list_of_calls_and_a_row_may_end_on_one() {
    let turn = |from, value: &str| json!({"from": from, "value": value});
    let both = turn(
        "function_call",
        r#"[{"name": "a", "arguments": {}}, {'name': 'a', 'arguments': {'x': True}}]"#,
    );
    let row = |observed| {
        let turns =
            [turn("human", "Go."), both.clone(), turn("observation", observed), both.clone()];
        json!({"conversations": turns, "tools": r#"[{"name": "a"}]"#})
    };
    assert_eq!(results(row(r#"["one", "two"]"#)), "one two - -");
    assert_eq!(results(row("all")), "all all - -");
    assert_eq!(flaws(row("all")), NONE);
    convert(row("all"), "chat").says("is now that of each").says("why a call has no result");
    assert_eq!(
        flaws(row("all").to_string().replace(r#"[{\"name\": \"a\"}]"#, r#"[{\"name\": \"b\"}]"#)),
        ["unknown-tool"; 4]
    );
    assert_eq!(
        flaws(json!([turn("human", "Go."), turn("function_call", "no call")])),
        ["invalid-arguments"]
    );
}

#[test]
fn inspect_reads_failures_refusals_and_what_a_limit_cut_off() {
    let calls = |id| json!({"role": "assistant", "content": "", "tool_calls": [{"id": id, "function": "bash", "arguments": {}}]});
    let fails = |id, kind| json!({"role": "tool", "tool_call_id": id, "content": "", "error": {"type": kind, "message": kind}});
    let carried = json!({"role": "user", "content": "An image.", "tool_call_id": ["c2"]});
    let messages = json!([{"role": "user", "content": "Go."}, calls("c1"), fails("c1", "timeout"), calls("c2"), fails("c2", "approval"), carried, calls("c3")]);
    let sample = json!({"id": 1, "epoch": 1, "target": "", "messages": messages, "limit": {"type": "token"}});
    assert_eq!(
        (outcomes(&sample), prompts(&sample)),
        ("error denied unanswered".into(), "Go.".into())
    );
    assert_eq!(flaws(&sample), NONE);
    assert_eq!(flaws(&messages), ["dangling-call:c3"]);
    assert_eq!(
        findings(json!({"version": 2, "eval": {"task": "t", "model": "m"}})),
        ["this Inspect log has no samples"]
    );
}
