//! Reads a request, or a bare list of its messages, and the response if it was logged.

use super::blocks::{read_message, read_part};
use super::{MESSAGE, SHAPE, TOOL, refusals};
use crate::formats::Input;
use crate::formats::detect::lists::List;
use crate::formats::read::log::Logged;
use crate::formats::read::wrapper::{self, Request};
use crate::formats::read::{fields, turns};
use crate::input::json::Node;
use crate::model::{Conversation, Message, Problem, Role, Tool, ToolKind, Transcript};

static REQUEST: Request = Request {
    model: "model",
    instructions: Some("system"),
    tools: &["tools"],
    settings: &[
        "max_tokens",
        "output_config",
        "stop_sequences",
        "stream",
        "temperature",
        "thinking",
        "tool_choice",
        "top_k",
        "top_p",
    ],
    tool: &TOOL,
    read_tool,
    read_part,
};

pub(super) fn read(input: &Input<'_>) -> Transcript {
    wrapper::read_lists(input, &SHAPE, &input.lists().found, &input.lists().others, read_list)
}

pub(super) fn is_response(node: &Node) -> bool {
    node.member("stop_reason").is_some()
        && node.str("role") == Some("assistant")
        && node.get("content").is_some_and(Node::is_array)
}

/// True for a response, even one that was logged without its `stop_reason`.
pub(super) fn is_reply(node: &Node) -> bool {
    is_response(node)
        || node.str("type") == Some("message") && node.str("role") == Some("assistant")
}

fn read_list<'a>(list: &List<'a>, problems: &mut Vec<Problem>) -> (Conversation, Logged<'a>) {
    let mut messages = Vec::with_capacity(list.messages.len());
    for node in list.messages.iter() {
        MESSAGE.check(node, problems);
        let (message, results) = read_message(node);
        turns::split_results(message, &results, &mut messages);
    }
    let logged = list.neighbours().find(|node| is_reply(node));
    if let Some(response) = logged {
        MESSAGE.check(response, problems);
        let (reply, results) = read_message(response);
        let is_listed =
            list.messages.last().is_some_and(|last| last.get("content") == response.get("content"));
        if !is_listed && !turns::is_listed(&reply, &messages) {
            turns::split_results(reply, &results, &mut messages);
        }
    }
    let read: Vec<_> = list.messages.first().into_iter().chain(logged).map(|m| m.span).collect();
    let holders = list.wrappers.iter().rev().copied();
    let finish_reason = logged.and_then(|response| response.string("stop_reason"));
    let response = logged.map(|response| (response, response.span));
    let mut conversation = REQUEST.read(join_batches(messages), holders, &read, problems);
    let blocks = list.messages.iter().flat_map(|message| message.list("content"));
    let additions = blocks.filter(|block| block.str("type") == Some("tool_addition"));
    let mut added = Vec::new();
    additions
        .filter_map(|block| block.at("/tool/definition"))
        .for_each(|it| read_tool(it, &mut added));
    wrapper::add_tools(&mut conversation, added);
    refusals::check(&list.messages, &conversation.tools, problems);
    (conversation, Logged { response, finish_reason, ..Logged::default() })
}

/// Merges consecutive assistant messages into one turn, as the API does, so that the results after
/// them are not late.
fn join_batches(messages: Vec<Message>) -> Vec<Message> {
    let mut joined: Vec<Message> = Vec::with_capacity(messages.len());
    let mut first_call = None;
    for message in messages {
        match (&message.role, first_call) {
            (Role::Assistant, None) => first_call = message.calls().next().map(|_| joined.len()),
            (Role::Assistant, Some(_)) => {}
            (Role::Tool, Some(first)) => {
                for more in joined.split_off(first + 1) {
                    turns::join(&mut joined[first], more);
                }
                first_call = None;
            }
            _ => first_call = None,
        }
        joined.push(message);
    }
    joined
}

fn read_tool(raw: &Node, tools: &mut Vec<Tool>) {
    let tool = fields::tool(raw, raw, &["input_schema"]);
    let is_own = matches!(raw.str("type"), None | Some("custom")) || tool.parameters.is_some();
    tools.push(Tool { kind: if is_own { ToolKind::Function } else { ToolKind::BuiltIn }, ..tool });
}
