//! Reads one message and its content blocks, even if they break the schema.

use crate::formats::read::{fields, turns};
use crate::input::json::Node;
use crate::model::{Call, Flag, MediaKind, Message, Part, Usage};

/// What Strands puts in place of an empty reply.
const BLANK: &str = "[blank text]";

pub fn read_message(node: &Node, out: &mut Vec<Message>) {
    let mut message = Message {
        usage: node.at("/metadata/usage").and_then(read_usage),
        extras: fields::extras(node, &["role", "content"]).collect(),
        ..fields::message(node, fields::speaker(node.str("role").unwrap_or_default()), Vec::new())
    };
    let mut results = Vec::new();
    for block in node.get("content").map_or(&[][..], Node::one_or_many) {
        let part = if let Some(body) = block.get("toolUse") {
            let call =
                fields::call(block, body.get("toolUseId"), body.get("name"), body.get("input"));
            let built_in = body.str("type") == Some("server_tool_use");
            message.sealed.extend(body.get("reasoningSignature").cloned());
            Part::Call(Call { built_in, may_be_late: built_in, ..call })
        } else if let Some(body) = block.get("toolResult") {
            let content = fields::read_content(body.get("content"), read_part).collect();
            let flag = (body.str("status") == Some("error")).then_some(Flag::Failed);
            results.push(block);
            Part::Result(fields::result(block, body.get("toolUseId"), content, flag))
        } else if let Some(reasoning) = block.get("reasoningContent") {
            let readable = reasoning.get("reasoningText");
            let sealed = readable.map_or(Some(reasoning), |it| it.get("signature"));
            message.sealed.extend(sealed.cloned());
            let Some(text) = readable.and_then(|it| fields::text(it, "text")) else { continue };
            Part::Reasoning(text)
        } else if block.get("cachePoint").is_some() || block.str("text") == Some(BLANK) {
            message.extras.extend(fields::extras(block, &["text"]));
            continue;
        } else {
            read_part(block)
        };
        message.parts.push(part);
    }
    turns::split_results(message, &results, out);
}

pub(super) fn read_part(block: &Node) -> Part {
    let known = block.members().iter().find(|it| !it.value.is_null()).and_then(|first| {
        let body = &first.value;
        match first.key.as_str() {
            "json" => Some(fields::any_text(body)),
            "guardContent" => fields::text(body.get("text")?, "text").map(Part::Text),
            "citationsContent" => {
                let texts = body.list("content").iter().filter_map(|it| it.str("text"));
                Some(fields::text_for(body, texts.collect::<String>()))
            }
            kind @ ("image" | "audio" | "video" | "document") => read_media(kind, body),
            _ => fields::text(block, "text").map(Part::Text),
        }
    });
    fields::part_or_opaque(block, known)
}

fn read_media(kind: &str, body: &Node) -> Option<Part> {
    let (source, format) = (body.get("source")?, body.str("format").unwrap_or_default());
    let media_type = format!("{}/{format}", if kind == "document" { "application" } else { kind });
    // Strands wraps bytes in an object.
    let bytes = source.get("bytes").and_then(|it| it.get("data").unwrap_or(it).as_str());
    let address = source.at("/s3Location/uri").and_then(Node::as_string).cloned();
    let source = bytes.map(|bytes| fields::data_url(&media_type, bytes)).or(address);
    fields::media(&body.without(&["source"]), MediaKind::of(&media_type), source)
}

/// Reads token usage. The cache is left out of `inputTokens`, unless the total shows otherwise.
pub(super) fn read_usage(usage: &Node) -> Option<Usage> {
    const INPUT: [&str; 3] = ["/inputTokens", "/cacheReadInputTokens", "/cacheWriteInputTokens"];
    let count = |key| usage.get(key).and_then(Node::as_u64);
    let sum = count("inputTokens").zip(count("outputTokens")).map(|(a, b)| a.saturating_add(b));
    let input = if sum == count("totalTokens") { &INPUT[..1] } else { &INPUT[..] };
    fields::usage(usage, input, &INPUT[1..2], &["/outputTokens"])
}
