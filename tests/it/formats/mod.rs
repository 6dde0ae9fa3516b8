//! The formats that agents write: reading each, and converting among them.

mod agents;
mod anthropic;
mod archives;
mod atif;
mod claude_code;
mod codex;
mod conversions;
mod every;
mod frameworks;
mod losses;
mod newer;
mod refusals;
mod relatives;
mod responses;
mod same_run;
mod text;
mod traces;
mod unread;
mod wrappers;
mod writers;

use serde_json::Value;

use crate::support::{Done, Folder, project};

/// Each fixture, its format, and the outcomes of its steps.
const FIXTURES: [(&str, &str, &str); 22] = [
    ("camel/ag-ui.json", "camel", "error"),
    ("anthropic/exchange.json", "anthropic", "ok error ok ok"),
    ("atif/trajectory.json", "atif", "error ok"),
    ("claude-code/session.jsonl", "claude-code", "error ok ok ok denied ok"),
    ("codex/rollout.jsonl", "codex", "ok error ok ok"),
    ("chat/legacy-functions.json", "chat", "ok"),
    ("camel/mistral.json", "camel", "ok"),
    ("responses/exchange.json", "responses", "ok ok ok error"),
    ("camel/vercel-ui.json", "camel", "error ok denied"),
    ("camel/vercel.json", "camel", "ok error denied"),
    ("bedrock/cart.json", "bedrock", "error ok ok"),
    ("codex/cart.jsonl", "codex", "error ok ok"),
    ("copilot-cli/cart.jsonl", "copilot-cli", "error ok ok"),
    ("gemini/cart.json", "gemini", "error ok ok"),
    ("gemini-cli/cart.jsonl", "gemini-cli", "error ok ok"),
    ("inspect/cart.json", "inspect", "error ok ok"),
    ("langchain/cart.json", "langchain", "error ok ok"),
    ("opencode/cart.json", "opencode", "error ok ok"),
    ("otel/cart.jsonl", "otel", "error ok ok"),
    ("pi/cart.jsonl", "pi", "error ok ok"),
    ("qwen-code/cart.jsonl", "qwen-code", "error ok ok"),
    ("sharegpt/cart.json", "sharegpt", "error ok ok"),
];

const TARGETS: [&str; 5] = ["chat", "camel", "anthropic", "responses", "atif"];

fn fixture(name: &str) -> String {
    std::fs::read_to_string(project("tests/fixtures").join(name)).unwrap()
}

fn parsed(name: &str) -> Value {
    serde_json::from_str(&fixture(name)).unwrap()
}

fn records(text: &str) -> Vec<Value> {
    serde_json::Deserializer::from_str(text).into_iter().map(Result::unwrap).collect()
}

/// Runs `turnlint COMMAND input.json OPTIONS` on `content`.
fn run(content: impl ToString, command: &str, options: &str) -> Done {
    Folder::with(content.to_string()).run(&format!("{command} input.json {options}"))
}

fn convert(content: impl ToString, target: &str) -> Done {
    run(content, "convert", &format!("--to {target}")).exits(0)
}

fn shown(content: impl ToString) -> Value {
    run(content, "show", "--format json").exits(0).json()
}

/// One field of everything in the list `under` each conversation, separated by spaces.
fn column(shown: &Value, under: &str, field: &str) -> String {
    let conversations = shown["conversations"].as_array().unwrap().iter();
    let rows = conversations.flat_map(|conversation| conversation[under].as_array().unwrap());
    rows.map(|row| row[field].as_str().unwrap_or("-")).collect::<Vec<_>>().join(" ")
}

fn outcomes(content: impl ToString) -> String {
    column(&shown(content), "steps", "outcome")
}

fn prompts(content: impl ToString) -> String {
    column(&shown(content), "tasks", "prompt")
}

fn flaws(content: impl ToString) -> Vec<String> {
    crate::support::flaws(content.to_string())
}

/// The messages of all findings, notes too.
fn findings(content: impl ToString) -> Vec<String> {
    let found = Folder::with(content.to_string()).findings("input.json");
    found.iter().map(|finding| finding["message"].as_str().unwrap().to_owned()).collect()
}

/// The first conversation's tokens: read, of those cached, and written.
fn tokens(content: impl ToString) -> [u64; 3] {
    let totals = &convert(content, "atif").json()["final_metrics"];
    ["prompt", "cached", "completion"]
        .map(|kind| totals[format!("total_{kind}_tokens")].as_u64().unwrap_or(0))
}

/// The results of all steps, separated by spaces.
fn results(content: impl ToString) -> String {
    column(&shown(content), "steps", "result")
}

const NONE: [&str; 0] = [];
