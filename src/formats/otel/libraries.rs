//! Reads the messages that libraries trace in ways of their own: flattened into attributes, as
//! events, or as a provider's JSON.

use super::messages::Reader;
use super::span::TraceSpan;
use crate::formats::read::{fields, turns};
use crate::formats::{anthropic, bedrock, chat, gemini};
use crate::input::json::{Member, Node};
use crate::model::{Message, Part, Role};

/// Reads what a span sent and its reply, as Strands, Google's Agent Development Kit or the Vercel
/// AI SDK trace them.
pub fn read(reader: &Reader<'_>, span: &TraceSpan<'_>) -> (Vec<Message>, Vec<Message>) {
    let (mut sent, mut reply) = (Vec::new(), Vec::new());
    for (name, event) in &span.events {
        match name.strip_prefix("gen_ai.").unwrap_or_default() {
            "choice" => read_event(reader, "assistant", event, &mut reply),
            name => name
                .strip_suffix(".message")
                .into_iter()
                .for_each(|role| read_event(reader, role, event, &mut sent)),
        }
    }
    let parsed =
        |key| span.attributes.get(key).and_then(|it| reader.parsed(it)).unwrap_or_default();
    let (request, response) =
        (parsed("gcp.vertex.agent.llm_request"), parsed("gcp.vertex.agent.llm_response"));
    let instructions = request.get("config").and_then(|it| it.get("system_instruction"));
    sent.extend(
        instructions
            .map(|it| gemini::read_content(it, Role::System, it.get("parts").or(Some(it))).0),
    );
    request.list("contents").iter().for_each(|it| gemini::read_into(it, |_| {}, &mut sent));
    response.get("content").into_iter().for_each(|it| gemini::read_into(it, |_| {}, &mut reply));

    parsed("ai.prompt.messages")
        .items()
        .iter()
        .for_each(|it| chat::read_any(it, &mut sent, &mut Vec::new()));
    let (text, calls) = (span.attributes.get("ai.response.text"), parsed("ai.response.toolCalls"));
    let call = |it: &Node| {
        fields::call(it, it.get("toolCallId"), it.get("toolName"), it.get_any(&["input", "args"]))
    };
    let said = fields::read_content(text, fields::any_text);
    let parts: Vec<_> = said.chain(calls.items().iter().map(call).map(Part::Call)).collect();
    if !parts.is_empty() && !sent.is_empty() {
        reply.push(fields::message(text.unwrap_or(&calls), Role::Assistant, parts));
    }
    (sent, reply)
}

/// Reads a message that is an event. Strands writes its content as Bedrock's blocks.
fn read_event(reader: &Reader<'_>, role: &str, event: &Node, out: &mut Vec<Message>) {
    let content = event.get_any(&["content", "message"]);
    let placed = |node| Node { span: event.span, ..node };
    let message = match content.and_then(|it| reader.parsed(it)) {
        Some(blocks) if blocks.items().first().is_some_and(Node::is_object) => {
            let role = if role == "tool" { "user" } else { role };
            return bedrock::read_message(
                &placed(Node::object([("role", role.into()), ("content", blocks)])),
                out,
            );
        }
        Some(whole) if whole.get("role").is_some() => whole,
        _ => placed(Node::object([
            ("role", role.into()),
            ("content", content.cloned().unwrap_or_default()),
            (
                "tool_calls",
                event.get("tool_calls").and_then(|it| reader.parsed(it)).unwrap_or_default(),
            ),
            (
                "tool_call_id",
                event.get("id").filter(|_| role == "tool").cloned().unwrap_or_default(),
            ),
        ])),
    };
    out.push(chat::read_message(&message, &mut Vec::new()));
}

/// Reads a message that was flattened. But for OpenInference's wrappers, it is a chat message, whose
/// content may be the JSON of Anthropic's blocks.
pub fn read_flattened(reader: &Reader<'_>, node: &Node, out: &mut Vec<Message>) {
    let given = node.get("message").unwrap_or(node);
    let unwrap = |list: &Node, key| {
        Node::array(list.items().iter().map(|it| it.get(key).unwrap_or(it).clone()))
    };
    let is_blocks = |list: &Node| {
        let is_block = |it: &Node| {
            matches!(
                it.str("type"),
                Some("text" | "thinking" | "image" | "tool_use" | "tool_result")
            )
        };
        !list.items().is_empty() && list.items().iter().all(is_block)
    };
    let members = given.members().iter().map(|member| match member.key.as_str() {
        "tool_calls" => Member::new("tool_calls", unwrap(&member.value, "tool_call")),
        "contents" => Member::new("content", unwrap(&member.value, "message_content")),
        "content" if let Some(blocks) = reader.parsed(&member.value).filter(is_blocks) => {
            Member::new("content", blocks)
        }
        "function_call_name" => {
            let arguments = given.get("function_call_arguments_json").cloned().unwrap_or_default();
            let call = Node::object([("name", member.value.clone()), ("arguments", arguments)]);
            Member::new("function_call", Node { span: member.value.span, ..call })
        }
        "role" if member.value.as_str() == Some("model") => Member::new("role", "assistant"),
        _ => member.clone(),
    });
    let node = Node { span: node.span, ..Node::from_members(members) };
    let is_about_tool = |it: &Node| {
        matches!(it.str("type"), Some("tool_use" | "tool_result"))
            && it.get_any(&["name", "tool_use_id"]).is_some()
    };
    if node.get("tool_calls").is_none() && node.list("content").iter().any(is_about_tool) {
        let (message, results) = anthropic::read_message(&node);
        return turns::split_results(message, &results, out);
    }
    let mut message = chat::read_message(&node, &mut Vec::new());
    message
        .parts
        .retain(|it| !matches!(it, Part::Opaque(it) if it.str("type") == Some("tool_use")));
    message.calls_mut().for_each(|call| call.anonymous = call.id.is_none());
    message.results_mut().for_each(|result| result.anonymous = result.call_id.is_none());
    out.push(message);
}
