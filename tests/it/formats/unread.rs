//! Files that are not read: each gets one finding, and none passes.

use serde_json::json;

use super::*;
use crate::support::make::{lines, says, user};

#[test]
fn another_format_is_named_in_one_finding() {
    let cursor =
        |role| json!({"role": role, "message": {"content": [{"type": "text", "text": "Hi."}]}});
    let pydantic =
        json!({"kind": "request", "parts": [{"part_kind": "user-prompt", "content": "Hi."}]});
    for (name, text) in [
        ("Cursor", lines(&[cursor("user"), cursor("assistant")])),
        (
            "Kimi",
            lines(&[
                json!({"type": "metadata", "protocol_version": "1"}),
                json!({"type": "config.update"}),
            ]),
        ),
        ("Kimi", lines(&[json!({"role": "_checkpoint", "id": 0}), user("Hi.")])),
        (
            "Amp",
            json!({"id": "T-1", "messages": [{"role": "user", "messageId": 0, "content": "Hi."}]})
                .to_string(),
        ),
        ("OpenHands", json!([{"kind": "MessageEvent", "llm_message": user("Hi.")}]).to_string()),
        ("Pydantic AI", json!({"history": [pydantic]}).to_string()),
        ("Letta", lines(&[json!({"kind": "user", "captured_at": "2026-03-02", "text": "Hi."})])),
        (
            "Droid",
            lines(&[
                json!({"type": "tool_call", "session_id": "s", "toolName": "LS", "parameters": {}}),
            ]),
        ),
        (
            "Grok",
            lines(&[
                json!({"type": "system", "content": "Hi."}),
                json!({"type": "assistant", "content": "Hi."}),
            ]),
        ),
        (
            "smolagents",
            json!([{"task": "Hi."}, {"step_number": 1, "model_output_message": says("Hi.")}])
                .to_string(),
        ),
        ("Bedrock", lines(&[json!({"contentBlockStart": {"start": {"toolUse": {"name": "ls"}}}})])),
        ("Aider", "\n# aider chat started at 2026-03-02 10:00:00\n\n#### Hi.\n".into()),
        ("VCR", "interactions:\r\n- request:\r\n    body: '{}'\r\n".into()),
        ("opencode export", "SQLite format 3\0\x10\0".into()),
    ] {
        let found = Folder::with(&text).findings(".");
        let [only] = &found[..] else { panic!("{name}: {found:?}") };
        assert_eq!(only["rule"], "unknown-format", "{name}");
        assert!(only.to_string().contains(name), "{name}: {only}");
    }
}

#[test]
fn calls_that_were_not_understood_do_not_pass_as_none() {
    let call = json!({"id": "c1", "name": "ls"});
    let wrapped = |message| json!({"at": 1, "message": message});
    for text in [
        json!([user("Go."), {"role": "assistant", "content": "", "toolRequests": [call]}]).to_string(),
        json!([user("Go."), {"role": "assistant", "content": [{"type": "function-call", "name": "ls"}]}]).to_string(),
        json!([user("Go."), {"role": "assistant", "content": [{"type": "ToolUseBlock", "name": "ls"}]}]).to_string(),
        lines(&[wrapped(user("Go.")), json!({"event": "tool.call", "name": "ls"}), wrapped(says("Done."))]),
    ] {
        assert_eq!(flaws(&text), ["unknown-format"], "{text}");
    }
    let harmless = json!([user("Go."), {"role": "assistant", "content": "Hi.", "tool_requests": [], "max_tool_calls": 3, "allowed_tool_calls": [{"name": "ls"}]}]);
    assert_eq!(findings(harmless), NONE);
}

#[test]
fn a_chat_file_is_not_taken_for_another_by_its_own_fields() {
    for fields in [
        json!({"eval": {"task": "t", "model": "m"}}),
        json!({"source": "web", "id": 1, "action": "ask", "args": {}}),
        json!({"message_type": "user_message"}),
        json!({"cast": [{"role": "villain", "parts": [{"text": "Act I"}]}]}),
    ] {
        let mut row = fields.clone();
        row["messages"] = json!([user("Hi."), says("Hello.")]);
        assert_eq!((&shown(&row)["format"], findings(&row)), (&json!("chat"), vec![]), "{fields}");
    }
}
