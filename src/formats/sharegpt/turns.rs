//! Reads the turns of a row. Calls in a `gpt` turn are left to [`text`], as in any format.

use super::{SPEAKER, VALUE};
use crate::formats::chat;
use crate::formats::read::{fields, text};
use crate::input::Source;
use crate::input::json::{self, Node};
use crate::model::{Message, Part, Role, Text, ToolResult};

pub(super) fn is_call(speaker: &str) -> bool {
    matches!(speaker, "function_call" | "function-call")
}

pub(super) fn is_result(speaker: &str) -> bool {
    matches!(speaker, "observation" | "function_response" | "function-response")
}

fn speaker(turn: &Node) -> &str {
    turn.get_any(SPEAKER).and_then(Node::as_str).unwrap_or_default()
}

pub(super) fn read(turns: &[Node], source: &Source, out: &mut Vec<Message>) {
    let is_answer = |speaker: &str| is_result(speaker) || speaker == "tool";
    let has_answers = turns.iter().any(|turn| is_answer(speaker(turn)));
    for (index, turn) in turns.iter().enumerate() {
        if !turn.list("tool_calls").is_empty() || turn.get("tool_call_id").is_some() {
            out.push(as_chat(turn));
            continue;
        }
        let said = turn.get_any(VALUE).map(fields::any_text);
        let Some(Part::Text(said)) = said else { continue };
        let next = turns.get(index + 1).map(speaker);
        let waiting = out.last().map_or(0, |last| last.calls().count());
        let (role, parts) = match speaker(turn) {
            name if is_call(name) => (Role::Assistant, text::calls_in_turn(&said, source)),
            name if is_answer(name) && next.is_some_and(is_answer) => {
                (Role::Tool, results(&said, 1))
            }
            name if is_answer(name) => (Role::Tool, results(&said, waiting)),
            // Some data sets give a call's result as the next thing that the user says.
            "human" | "user" if waiting > 0 && !has_answers => {
                (Role::Tool, results(&said, waiting))
            }
            "human" => (Role::User, vec![Part::Text(said)]),
            "gpt" | "chatgpt" | "bing" | "bard" | "model" => {
                (Role::Assistant, vec![Part::Text(said)])
            }
            name => (fields::speaker(name), vec![Part::Text(said)]),
        };
        let extras = fields::extras(turn, &["from", "value", "role", "content"]).collect();
        let mut message = Message { extras, ..fields::message(turn, role, parts) };
        // A row may end on the call that it teaches.
        message.calls_mut().for_each(|call| call.may_stay_open = next.is_none());
        out.push(message);
    }
}

/// Reads a turn that has its calls, or its call's id, as chat completions do.
fn as_chat(turn: &Node) -> Message {
    let role = if turn.get("tool_call_id").is_some() { "tool" } else { "assistant" };
    let content = turn.get_any(VALUE).cloned().unwrap_or_default();
    let node = turn.without(&["from", "value"]).with("role", role.into()).with("content", content);
    chat::read_message(&Node { span: turn.span, ..node }, &mut Vec::new())
}

/// Reads a turn that answers `calls` calls: with a tag or an item for each, or else as one text
/// for all of them.
fn results(said: &Text, calls: usize) -> Vec<Part> {
    let tagged = text::tagged_results(said);
    if !tagged.is_empty() {
        return tagged;
    }
    let result = |content| {
        let result = ToolResult {
            anonymous: true,
            content: vec![content],
            span: said.span,
            ..ToolResult::default()
        };
        Part::Result(result)
    };
    match json::parse(&said.text).ok().filter(|list| calls > 1 && list.items().len() == calls) {
        Some(list) => list
            .relocated(&|_| said.span)
            .items()
            .iter()
            .map(fields::any_text)
            .map(result)
            .collect(),
        None => vec![result(Part::Text(said.clone())); calls.max(1)],
    }
}
