use serde_json::{Value, json};

use super::rule;
use crate::support::make::{call, calls, course, lines, result, run_of, user};

fn tool(name: &str, parameters: Value) -> Value {
    json!({"type": "function", "function": {"name": name, "parameters": parameters}})
}

fn offering(tools: &[Value], name: &str, arguments: Value) -> String {
    let messages = [user("Go."), calls(&[call("a", name, arguments)]), result("a", "fine")];
    format!("{{\"tools\": {},\n\"messages\": {:#}}}", json!(tools), json!(messages))
}

#[test]
fn tool_name_mismatch() {
    let named = |name: &str| {
        let mut messages = run_of(&["a"]);
        messages[2]["name"] = name.into();
        lines(&messages)
    };
    rule(
        "tool-name-mismatch",
        &[("other", named("pwd"))],
        &[("same", named("ls")), ("empty", named(""))],
    );
}

#[test]
fn unknown_tool() {
    let offered_in = |requests: &[usize]| {
        let mut records = course(&run_of(&["a", "b"]));
        for (seq, record) in records.iter_mut().enumerate().skip(1) {
            let name = if requests.contains(&seq) { "ls" } else { "pwd" };
            record["request"]["tools"] = json!([tool(name, json!({}))]);
        }
        lines(&records)
    };
    rule(
        "unknown-tool",
        &[
            ("slip", offering(&[tool("read_file", json!({}))], "readfile", json!({}))),
            ("withdrawn", offered_in(&[1, 3])),
        ],
        &[
            ("no-tools", offering(&[], "ls", json!({}))),
            ("withdrawn-after-use", offered_in(&[1, 2])),
        ],
    );
}

#[test]
fn invalid_arguments() {
    let given = |arguments: Value| {
        let mut messages = run_of(&["a"]);
        messages[1]["tool_calls"][0]["function"]["arguments"] = arguments;
        lines(&messages)
    };
    let custom =
        json!({"id": "a", "type": "custom", "custom": {"name": "sql", "input": "SELECT 1"}});
    rule(
        "invalid-arguments",
        &[
            ("cut-off", given(json!("{\"path\": \"sr"))),
            ("double-encoded", given(json!(json!("{\"n\": 1}").to_string()))),
            ("concatenated", given(json!("{\"n\":1} {\"n\":2}"))),
            ("python", given(json!("{'n': 1}"))),
            ("array", given(json!([1]))),
        ],
        &[
            ("empty", given(json!(""))),
            ("null", given(json!(null))),
            ("object", given(json!({"n": 1}))),
            ("free-text", lines(&[user("Go."), calls(&[custom]), result("a", "1")])),
        ],
    );
}

#[test]
fn arguments_schema() {
    let takes = |path: Value, given: Value| {
        let schema = json!({"properties": {"path": path}, "required": ["path"]});
        offering(&[tool("ls", schema)], "ls", given)
    };
    let text = json!({"type": "string"});
    rule(
        "arguments-schema",
        &[
            ("wrong-type", takes(text.clone(), json!({"path": 4}))),
            ("misspelt", takes(text.clone(), json!({"paht": "src"}))),
        ],
        &[
            ("fits", takes(text, json!({"path": "src"}))),
            ("outside-reference", takes(json!({"$ref": "other.json"}), json!({"path": 4}))),
            ("look-ahead", takes(json!({"pattern": "^(?=a)"}), json!({"path": "b"}))),
            ("broken-schema", takes(json!({"type": "text"}), json!({"path": 4}))),
            ("endless-reference", takes(json!({"$ref": "#/properties/path"}), json!({"path": 4}))),
        ],
    );
}
