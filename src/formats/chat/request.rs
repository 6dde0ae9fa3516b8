//! Reads the fields of a request and its response, other than messages.

use crate::formats::read::fields;
use crate::input::json::Node;
use crate::model::{Tool, Usage};

/// The request keys that are model settings.
pub(super) const SETTINGS: &[&str] = &[
    "frequency_penalty",
    "logit_bias",
    "logprobs",
    "max_completion_tokens",
    "max_tokens",
    "n",
    "parallel_tool_calls",
    "presence_penalty",
    "reasoning_effort",
    "response_format",
    "seed",
    "stop",
    "stream",
    "stream_options",
    "temperature",
    "tool_choice",
    "top_logprobs",
    "top_p",
    "verbosity",
];

/// Reads a tool definition. A built-in tool is named after its type.
pub fn read_tool(raw: &Node) -> Tool {
    let body = raw.get_any(&["function", "custom"]).unwrap_or(raw);
    fields::tool(raw, body, &["parameters", "inputSchema", "input_schema"])
}

/// The first choice of a response, and its message.
pub fn read_reply(response: &Node) -> Option<(&Node, &Node)> {
    let choice = response.list("choices").first()?;
    Some((choice, choice.get("message").filter(|message| message.is_object())?))
}

pub fn read_usage(response: &Node) -> Option<Usage> {
    let usage = response.get("usage")?;
    let count = |keys: &[&str]| usage.get_any(keys)?.as_u64();
    let usage = Usage {
        input: count(&["prompt_tokens", "promptTokens"]),
        cached: usage.at("/prompt_tokens_details/cached_tokens").and_then(Node::as_u64),
        output: count(&["completion_tokens", "completionTokens"]),
    };
    (usage != Usage::default()).then_some(usage)
}
