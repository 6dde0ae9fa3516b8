//! Reads messages in any of LangChain's three layouts, even if they break the schema.

use super::{Kind, open};
use crate::formats::read::{fields, turns};
use crate::formats::{anthropic, chat};
use crate::input::json::Node;
use crate::model::{Call, Flag, Message, Part, Role, Text, ToolResult};

#[rustfmt::skip]
const KEYS: &[&str] = &[
    "type", "role", "content", "tool_calls", "invalid_tool_calls", "tool_call_chunks",
    "tool_call_id", "status", "usage_metadata", "additional_kwargs", "example",
];
/// The keys of `additional_kwargs` that are read, or that repeat a call.
const ADDITIONAL_KEYS: &[&str] = &["reasoning_content", "tool_calls", "function_call"];
/// The types of the content blocks that repeat a call.
const CALL_BLOCKS: &[&str] = &[
    "tool_use",
    "tool_call",
    "tool_call_chunk",
    "invalid_tool_call",
    "function_call",
    "custom_tool_call",
];

pub(super) fn read_all(list: &[Node], out: &mut Vec<Message>) {
    for node in list {
        match open(node) {
            Some((Kind::Remove, _)) => out.push(fields::event(
                node,
                "removal",
                "An earlier message was removed from the state.",
            )),
            Some((kind, body)) => read(node, kind, body, out),
            // A graph also takes messages as chat completions write them.
            None => out.push(chat::read_message(node, &mut Vec::new())),
        }
    }
}

/// A reply's calls. The provider's own copies are read only if LangChain parsed none.
pub(super) fn calls(body: &Node) -> Vec<&Node> {
    let mut calls: Vec<_> =
        body.list("tool_calls").iter().chain(body.list("invalid_tool_calls")).collect();
    let additional =
        body.get("additional_kwargs").and_then(|it| it.get_any(&["tool_calls", "function_call"]));
    if calls.is_empty() {
        calls.extend(additional.map_or(body.list("tool_call_chunks"), Node::one_or_many));
    }
    if calls.is_empty() {
        calls.extend(body.list("content").iter().filter(|block| is_call_block(block)));
    }
    calls
}

fn is_call_block(block: &Node) -> bool {
    block.str("type").is_some_and(|kind| CALL_BLOCKS.contains(&kind))
}

fn read(node: &Node, kind: Kind, body: &Node, out: &mut Vec<Message>) {
    let additional = body.get("additional_kwargs").cloned().unwrap_or_default();
    let is_result = matches!(kind, Kind::Tool | Kind::Function);
    let extras = fields::extras(body, KEYS).filter(|it| !(is_result && it.key == "name"));
    let extras = extras.chain(fields::extras(&additional, ADDITIONAL_KEYS)).collect();
    if is_result {
        return out.push(Message { extras, ..fields::answer(node, read_result(node, kind, body)) });
    }
    let role = match kind {
        Kind::Human => Role::User,
        Kind::Ai => Role::Assistant,
        Kind::System => Role::System,
        _ => fields::speaker(body.str("role").unwrap_or_default()),
    };
    let metadata =
        body.get("response_metadata").and_then(|it| it.get_any(&["model_name", "model"]));
    let usage = |it| {
        fields::usage(
            it,
            &["/input_tokens"],
            &["/input_token_details/cache_read"],
            &["/output_tokens"],
        )
    };
    let mut message = Message {
        model: metadata.and_then(Node::as_string).cloned(),
        usage: body.get("usage_metadata").and_then(usage),
        extras,
        ..fields::message(node, role, Vec::new())
    };
    let reasoning = fields::text(&additional, "reasoning_content").filter(|it| !it.text.is_empty());
    message.parts.extend(reasoning.map(Part::Reasoning));
    let blocks = body.get("content").map_or(&[][..], Node::one_or_many).iter();
    let mut results = Vec::new();
    for block in blocks.filter(|block| !is_call_block(block) && block.as_str() != Some("")) {
        message
            .sealed
            .extend(block.get_any(&["signature", "encrypted_content"]).map(|_| block.clone()));
        message.parts.extend(match block.str("type").unwrap_or_default() {
            "server_tool_call" | "server_tool_use" => {
                Some(Part::Call(Call { built_in: true, may_stay_open: true, ..read_call(block) }))
            }
            kind if kind.ends_with("_tool_result") => {
                results.push(block);
                Some(Part::Result(read_result(block, Kind::Tool, block)))
            }
            "reasoning" if block.get("summary").is_some() => {
                let texts: Vec<_> =
                    block.list("summary").iter().filter_map(|it| it.str("text")).collect();
                let text = Text { text: texts.join("\n\n").into(), span: block.span };
                (!texts.is_empty()).then_some(Part::Reasoning(text))
            }
            _ => Some(read_part(block)),
        });
    }
    let calls = calls(body).into_iter().filter(|call| call.is_object());
    message.parts.extend(calls.map(read_call).map(Part::Call));
    turns::split_results(message, &results, out);
}

fn read_call(node: &Node) -> Call {
    let body = node.get("function").unwrap_or(node);
    let given = body.get_any(&["args", "arguments", "input"]);
    let call = fields::call(node, node.get_any(&["call_id", "id"]), body.get("name"), given);
    Call { anonymous: call.id.is_none(), ..call }
}

fn read_result(node: &Node, kind: Kind, body: &Node) -> ToolResult {
    let content = match body.get_any(&["content", "output"]) {
        // A tool may return any list, which is then its value and not a list of blocks.
        Some(list) if list.items().iter().any(|it| matches!(read_part(it), Part::Opaque(_))) => {
            vec![fields::any_text(list)]
        }
        content => fields::read_content(content, read_part).collect(),
    };
    let flag = (body.str("status") == Some("error")).then_some(Flag::Failed);
    let result =
        fields::result(node, body.get_any(&["tool_call_id", "tool_use_id"]), content, flag);
    ToolResult {
        anonymous: kind == Kind::Function,
        tool_name: fields::text(body, "name"),
        ..result
    }
}

/// Reads a block, which is LangChain's own or a provider's.
pub(super) fn read_part(block: &Node) -> Part {
    match chat::read_part(block) {
        Part::Opaque(_) => anthropic::read_part(block),
        part => part,
    }
}
