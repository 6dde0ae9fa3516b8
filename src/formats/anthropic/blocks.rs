//! Reads one message and its content blocks, even if they break the schema.

use crate::formats::read::fields::{self, loose, text, text_for};
use crate::formats::read::turns::append;
use crate::input::json::Node;
use crate::model::{Call, Flag, MediaKind, Message, Part, Role, ToolResult, Usage};

const MESSAGE_KEYS: &[&str] = &["role", "content", "type", "model", "usage"];

#[rustfmt::skip]
const BLOCK_KEYS: &[&str] = &[
    "type", "text", "thinking", "signature", "data", "source", "id", "name", "input",
    "tool_use_id", "content", "is_error", "status",
];

/// True for `tool_use`, and for the blocks of tools that the provider runs, such as
/// `server_tool_use`.
pub(super) fn is_call(kind: &str) -> bool {
    kind.ends_with("tool_use")
}

pub(super) fn is_result(kind: &str) -> bool {
    kind.ends_with("tool_result")
}

/// The ids of the calls that a message answers; empty for a result that has none.
pub fn result_ids(message: &Node) -> impl Iterator<Item = &str> {
    let results = message.list("content").iter().filter(|b| b.str("type").is_some_and(is_result));
    results.map(|block| block.str("tool_use_id").unwrap_or_default())
}

/// Reads a message, results included. Also returns the block that each result was read from.
pub fn read_message(node: &Node) -> (Message, Vec<&Node>) {
    let role = loose(node, "role").and_then(Node::as_str).unwrap_or_default();
    let mut message = Message {
        model: node.string("model"),
        usage: node.get("usage").and_then(read_usage),
        ..fields::message(node, fields::speaker(role), Vec::new())
    };
    append(&mut message.extras, fields::extras(node, MESSAGE_KEYS));
    let mut results = Vec::new();
    let content = loose(node, "content").filter(|content| !content.is_null());
    let blocks = match content {
        Some(block) if block.is_object() => std::slice::from_ref(block),
        Some(list) if list.is_array() => list.items(),
        text => {
            append(&mut message.parts, fields::read_content(text, read_part));
            &[]
        }
    };
    for block in blocks {
        let kind = block.str("type").unwrap_or_default();
        if kind == "redacted_thinking" || block.str("signature").is_some_and(|s| !s.is_empty()) {
            append(&mut message.sealed, [block.clone()]);
        }
        let part = match kind {
            "redacted_thinking" => continue,
            "tool_addition" if block.at("/tool/definition").is_some() => continue,
            "thinking" if block.str("thinking") == Some("") => continue,
            _ if is_call(kind) => Part::Call(read_call(block, kind)),
            _ if is_result(kind) => {
                results.push(block);
                Part::Result(read_result(block))
            }
            _ => read_part(block),
        };
        if !matches!(part, Part::Opaque(_)) {
            append(&mut message.extras, fields::extras(block, BLOCK_KEYS));
        }
        append(&mut message.parts, [part]);
    }
    if matches!(message.role, Role::Other(_)) && message.calls().next().is_some() {
        message.role = Role::Assistant;
    }
    (message, results)
}

fn read_call(block: &Node, kind: &str) -> Call {
    let call = fields::call(block, block.get("id"), block.get("name"), block.get("input"));
    // A tool of the server's gets its result only after those of the client's that it calls.
    let is_of_server = kind != "tool_use";
    let built_in = is_of_server || block.get("toolset_name").is_some();
    Call { built_in, may_be_late: is_of_server, ..fields::with_checked_arguments(call) }
}

fn read_result(block: &Node) -> ToolResult {
    let given = block.get("content");
    let failure = given.filter(|given| given.str("type").is_some_and(|k| k.ends_with("_error")));
    let content = match failure.and_then(|error| error.get_any(&["error_message", "error_code"])) {
        Some(cause) => vec![fields::any_text(cause)],
        None if given.is_some_and(|given| given.str("type") == Some("web_fetch_result")) => {
            given.and_then(|page| page.get("content")).map(read_part).into_iter().collect()
        }
        None => fields::read_content(given, read_part).collect(),
    };
    let is_error = fields::is_set(block, "is_error");
    let flag = match block.str("status") {
        Some("running") => Some(Flag::Running),
        status => {
            (is_error || failure.is_some() || status == Some("failed")).then_some(Flag::Failed)
        }
    };
    fields::result(block, block.get("tool_use_id"), content, flag)
}

pub fn read_part(block: &Node) -> Part {
    let known = match block.str("type").unwrap_or_default() {
        "thinking" => text(block, "thinking").map(Part::Reasoning),
        "image" => read_source(block, MediaKind::Image),
        "document" => read_source(block, MediaKind::File),
        "tool_reference" => text(block, "tool_name").map(Part::Text),
        "web_search_result" | "search_result" => {
            let heading = ["title", "url", "source"].into_iter().filter_map(|key| block.str(key));
            let passages = block.list("content").iter().filter_map(|passage| passage.str("text"));
            Some(text_for(block, heading.chain(passages).collect::<Vec<_>>().join("\n")))
        }
        _ => text(block, "text").map(Part::Text),
    };
    fields::part_or_opaque(block, known)
}

fn read_source(block: &Node, kind: MediaKind) -> Option<Part> {
    let source = block.get("source")?;
    let address = match source.str("type")? {
        "text" => return text(source, "data").map(Part::Text),
        "base64" => Some(fields::data_url(source.str("media_type")?, source.str("data")?)),
        _ => source.string("url").or_else(|| source.string("file_id")),
    };
    fields::media(block, kind, address)
}

/// Reads token usage. Anthropic's `input_tokens` excludes cache reads and writes, so they are
/// added.
fn read_usage(usage: &Node) -> Option<Usage> {
    const CACHED: &str = "/cache_read_input_tokens";
    let input = ["/input_tokens", "/cache_creation_input_tokens", CACHED];
    fields::usage(usage, &input, &[CACHED], &["/output_tokens"])
}
