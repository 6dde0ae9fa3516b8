//! No writer writes what its API refuses, unless it says so. The rules here are written from the
//! APIs' errors, apart from the writers.

use proptest::prelude::*;
use proptest::sample::select;
use serde_json::json;

use super::*;
use crate::support::generate::{config, text};
use crate::support::make::{call, calls, lines, result, says, user};

const JPEG: &str = "/9j/4AAQ";

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// `value` and every value inside it.
fn all(value: &Value) -> Vec<&Value> {
    let inner = list(value).iter().chain(value.as_object().into_iter().flat_map(|it| it.values()));
    [value].into_iter().chain(inner.flat_map(all)).collect()
}

fn is_word(value: &Value, longest: usize) -> bool {
    let is_allowed = |it: char| it.is_ascii_alphanumeric() || "_-".contains(it);
    value.as_str().is_some_and(|it| (1..=longest).contains(&it.len()) && it.chars().all(is_allowed))
}

/// The rules of `target` that `request` breaks.
fn refusals(request: &Value, target: &str) -> Vec<&'static str> {
    let (values, messages) = (all(request), list(&request["messages"]));
    let any = |test: &dyn Fn(&Value) -> bool| values.iter().any(|it| test(it));
    let roles: String = messages.iter().map(|it| &it["role"].as_str().unwrap()[..1]).collect();
    let last_text = messages.last().filter(|it| it["role"] == "assistant").and_then(|it| {
        list(&it["content"]).last().map_or(&it["content"], |block| &block["text"]).as_str()
    });
    let blocks = |role: &'static str| {
        messages.iter().filter(move |it| it["role"] == role).flat_map(|it| list(&it["content"]))
    };
    let input = list(&request["input"]);
    let name = ("name", any(&|it| it["name"].is_string() && !is_word(&it["name"], 64)));
    let rules = match target {
        "chat" => vec![
            name,
            ("empty calls", any(&|it| it["tool_calls"] == json!([]))),
            ("id", any(&|it| it["tool_call_id"].as_str().is_some_and(|id| id.len() > 40))),
            ("parallel", request["tools"].is_null() && !request["parallel_tool_calls"].is_null()),
            ("stops", list(&request["stop"]).len() > 4),
        ],
        "anthropic" => vec![
            name,
            ("id", any(&|it| it["type"] == "tool_use" && !is_word(&it["id"], 999))),
            (
                "error",
                any(&|it| {
                    it["is_error"] == true
                        && (it["content"] == "" || all(it).contains(&&json!("image")))
                }),
            ),
            (
                "system",
                roles.starts_with('s') || ["as", "su", "ss"].iter().any(|it| roles.contains(it)),
            ),
            (
                "thinking",
                messages.iter().any(|it| {
                    list(&it["content"]).last().is_some_and(|it| it["type"] == "thinking")
                }),
            ),
            (
                "union",
                list(&request["tools"]).iter().any(|it| !it["input_schema"]["anyOf"].is_null()),
            ),
            ("space", last_text.is_some_and(|it| it.ends_with(char::is_whitespace))),
            ("image", any(&|it| it["data"] == JPEG && it["media_type"] != "image/jpeg")),
            (
                "role",
                blocks("user").any(|it| it["type"] == "tool_use")
                    || blocks("assistant").any(|it| it["type"] == "tool_result"),
            ),
        ],
        "responses" => vec![
            name,
            (
                "reasoning",
                input.iter().enumerate().any(|(at, it)| {
                    it["type"] == "reasoning"
                        && input.get(at + 1).is_none_or(|next| next["id"].is_null())
                }),
            ),
        ],
        _ => vec![],
    };
    rules.into_iter().filter_map(|(rule, is_broken)| is_broken.then_some(rule)).collect()
}

/// A chat request with what some API refuses. With `has_flaws`, a call may lack its result.
fn request(has_flaws: bool) -> impl Strategy<Value = Value> {
    let image =
        json!({"type": "image_url", "image_url": {"url": format!("data:image/png;base64,{JPEG}")}});
    let name = select(vec![
        "ls".to_owned(),
        "fs.read".into(),
        "fs__read".into(),
        "é".into(),
        "n".repeat(70),
    ]);
    let id = select(vec!["c".to_owned(), "a:b|".into(), "c".repeat(70)]);
    let output = prop_oneof![text().prop_map(Value::from), Just(json!("")), Just(json!([image]))];
    let step = (name, id, output, any::<bool>(), select(vec!["{}", "{\"n\": NaN}"]), 0..8);
    let thought = json!({"role": "assistant", "content": "", "thinking_blocks": [{"type": "thinking", "thinking": "Hm.", "signature": "s"}]});
    let between = select(vec![
        vec![],
        vec![says("So.")],
        vec![json!({"role": "developer", "content": "Be brief."})],
        vec![says("So."), json!({"role": "system", "content": "Be kind."})],
        vec![says("So."), json!({"role": "system", "content": "Be kind."}), user("More.")],
        vec![thought, user("Stop.")],
        vec![json!({"role": "assistant", "content": "So.", "tool_calls": []})],
    ]);
    let turns = prop::collection::vec((prop::collection::vec(step, 1..3), between), 1..4);
    (turns, text(), any::<bool>(), 0..7_usize).prop_map(move |(turns, answer, has_tools, stops)| {
        let (mut messages, mut tools, mut number) = (vec![user("Go.")], Vec::new(), 0);
        for (steps, between) in turns {
            let (mut asked, mut given) = (Vec::new(), Vec::new());
            for (name, id, output, is_error, arguments, luck) in steps {
                number += 1;
                let id = format!("{id}{number}");
                asked.push(json!({"id": id, "type": "function", "function": {"name": name, "arguments": arguments}}));
                let answered = if has_flaws && luck == 0 { "nobody" } else { &id };
                given.push(json!({"role": "tool", "tool_call_id": answered, "content": output, "is_error": is_error}));
                tools.push(json!({"type": "function", "function": {"name": name, "parameters": {"anyOf": [{}]}}}));
            }
            messages.extend([vec![calls(&asked)], given, between].concat());
        }
        messages.push(says(&answer));
        let stop = vec!["end"; stops];
        json!({"model": "m", "messages": messages, "tools": has_tools.then_some(tools), "stop": stop, "parallel_tool_calls": true})
    })
}

proptest! {
    #![proptest_config(config(24))]

    #[test]
    fn every_writer_repairs_or_lists(request in request(false)) {
        let (steps, folder) = (outcomes(&request), Folder::with(request.to_string()));
        folder.run("convert input.json --to atif -o other.json").exits(0);
        for (source, target) in TARGETS.into_iter().chain(["course"]).map(|it| ("input", it)).chain([("other", "chat")]) {
            let meta = if target == "course" { "--meta recorded_on=2026-03-02 --meta provenance=course-made-sample" } else { "" };
            let done = folder.run(&format!("convert {source}.json --to {target} {meta}")).exits(0);
            let broken = refusals(&records(&done.out)[0], target);
            let is_copy = (source, target) == ("input", "chat");
            prop_assert!(broken.is_empty() || is_copy && done.err.contains("which the API refuses"), "{target}: {broken:?}");
            if !is_copy {
                prop_assert_eq!(&outcomes(&done.out), &steps);
                prop_assert_eq!(flaws(&done.out), NONE, "{}", target);
            }
        }
    }

    #[test]
    fn normalizing_leaves_nothing_to_refuse_or_to_normalize(request in request(true)) {
        let steps = outcomes(&request);
        for target in ["chat", "anthropic", "responses"] {
            let normalize = |text: &str| run(text, "convert", &format!("--to {target} --normalize")).exits(0);
            let once = normalize(&request.to_string());
            prop_assert_eq!(refusals(&once.json(), target), NONE);
            prop_assert_eq!((flaws(&once.out), &outcomes(&once.out)), (vec![], &steps));
            prop_assert_eq!(normalize(&once.out).out, once.out);
        }
    }
}

#[test]
fn normalizing_gives_one_shape_whatever_the_wrapper_or_dialect() {
    let messages = [
        user("Go."),
        calls(&[call("c1", "ls", json!({"n": 1}))]),
        result("c1", "a.txt"),
        says("Done."),
    ];
    let bare = json!(messages).to_string();
    let camel = bare.replace("tool_calls", "toolCalls").replace("tool_call_id", "toolCallId");
    let normalized = |text: String| run(text, "convert", "--to chat --normalize").exits(0).out;
    let expected = normalized(bare.replace(r#"{\"n\":1}"#, r#"{ \"n\" : 1 }"#));
    assert!(expected.starts_with("{\n  \"messages\": ["));
    for shape in [
        bare,
        lines(&messages),
        json!({"history": messages}).to_string(),
        format!(r#"{{"run": {{"log": {camel}}}}}"#),
    ] {
        assert_eq!(normalized(shape), expected);
    }
}

#[test]
fn reasoning_is_written_only_with_the_item_that_followed_it() {
    let thought = |id| json!({"type": "reasoning", "id": id, "summary": []});
    let reply = |phase, id: Value| json!({"type": "message", "id": id, "role": "assistant", "phase": phase, "content": "So."});
    let input = json!([
        user("Go."), thought("rs_1"), reply("commentary", json!("msg_1")),
        {"type": "function_call", "id": "fc_1", "call_id": "c1", "name": "ls", "arguments": "{}"},
        {"type": "function_call_output", "call_id": "c1", "output": "fine"},
        thought("rs_2"), reply("final_answer", Value::Null), user("Stop."), thought("rs_3"),
    ]);
    let done = run(json!({"input": input}), "convert", "--normalize")
        .says("reasoning that nothing follows (2 times)");
    let written = done.json();
    let kept = |key: &str| {
        list(&written["input"])
            .iter()
            .filter_map(|it| it[key].as_str())
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert_eq!([kept("id"), kept("phase")], ["rs_1 msg_1 fc_1", "commentary final_answer"]);
    assert_eq!(refusals(&written, "responses"), NONE);
    assert_eq!(
        refusals(
            &convert(json!({"input": input}), "responses").says("which the API refuses").json(),
            "responses"
        ),
        ["reasoning"]
    );
}

#[test]
fn even_a_copy_is_standard_json() {
    let done = convert(
        r#"{"loss": NaN, "messages": [{"role": "user", "content": "NaN", "w": -Infinity}]}"#,
        "chat",
    );
    let expected =
        json!({"loss": null, "messages": [{"role": "user", "content": "NaN", "w": null}]});
    assert_eq!(done.says("is now null (2 times)").json(), expected);
}

#[test]
fn fields_of_calls_and_parts_are_listed() {
    let mut signed = call("c1", "ls", json!({}));
    signed["extra_content"] = json!({"google": {"thought_signature": "s"}});
    let cached = json!({"role": "user", "content": [{"type": "text", "text": "Go.", "cache_control": {"type": "ephemeral"}}]});
    let messages = json!([cached, calls(&[signed]), result("c1", "fine"), {"role": "assistant", "refusal": "No."}]);
    convert(messages, "responses")
        .says("`extra_content`")
        .says("`cache_control`")
        .says("a refusal is now plain text");
}
