//! What a conversion cannot carry is listed, and what it can comes back.

use serde_json::json;

use super::*;
use crate::support::make::{asks, course, lines, result, run_of, user};

#[test]
fn what_a_later_request_changes_is_listed() {
    let tools = json!([{"type": "function", "function": {"name": "ls"}}]);
    for (key, value, what) in [
        ("model", json!("other"), "model"),
        ("tools", tools, "tools"),
        ("seed", json!(1), "settings"),
    ] {
        let mut records = course(&run_of(&["a"]));
        assert!(!convert(lines(&records), "chat").err.contains("change of"));
        records[2]["request"][key] = value;
        convert(lines(&records), "chat").says(&format!("change of {what}"));
    }
}

#[test]
fn what_is_left_out_of_a_message_is_named() {
    let url = json!({"url": "https://example.com/a.png", "detail": "low"});
    let image = json!([{"role": "user", "content": [{"type": "image_url", "image_url": url}]}]);
    let encoded = json!([user("Go."), {"role": "assistant", "content": "A.", "tool_calls": "[]"}]);
    let nameless = json!([user("Go."), asks(&["a"]), {"content": "Who?"}, result("a", "x")]);
    for (text, loss) in [
        (image.to_string(), "an attachment's `detail`"),
        (encoded.to_string(), "a message's `tool_calls`"),
        (nameless.to_string(), "an entry without a role"),
        (
            r#"[{"role": "user", "content": "A.", "content": "B."}]"#.into(),
            "repeated key `content`",
        ),
    ] {
        run(text, "convert", "--to responses --strict").exits(1).says(loss);
    }
}

#[test]
fn a_bare_camel_array_comes_back_from_chat_as_it_was() {
    let call =
        |id, arguments| json!({"id": id, "function": {"name": "ls", "arguments": arguments}});
    let calls = [call("a", json!("{}")), call("b", json!({"all": true})), call("c", json!(""))];
    let messages = json!([
        {"id": "m0", "role": "system", "content": "Be brief.", "prefix": "#"},
        {"id": "m1", "role": "user", "content": "Go.", "mood": {"calm": true}},
        {"id": "m2", "role": "assistant", "content": null, "toolCalls": calls},
        {"id": "m3", "role": "tool", "toolCallId": "a", "toolName": "ls", "content": null},
        {"id": "m4", "role": "tool", "toolCallId": "b", "content": "", "error": "No."},
        {"id": "m5", "role": "tool", "toolCallId": "c", "name": "ls"},
        {"id": 6, "role": "assistant", "content": "Done.", "toolCalls": []},
    ]);
    let chat = convert(&messages, "chat");
    assert_eq!(chat.err.lines().count(), 1);
    let chat = chat.says("kept: an empty list of calls, which the API refuses").out;
    assert_eq!(run(chat, "convert", "--to camel --strict").exits(0).json(), messages);
    let wrapped = convert(json!({"messages": messages}), "chat").json();
    assert_eq!(wrapped["messages"][2]["tool_calls"][0]["type"], "function");
}
