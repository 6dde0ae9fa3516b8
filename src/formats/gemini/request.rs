//! Reads the fields of a request and its response, other than messages.

use super::content::read_part;
use crate::formats::read::fields::{self, is_set};
use crate::formats::read::list::Response;
use crate::formats::read::wrapper::Request;
use crate::formats::wire::draft::{Draft, Joined};
use crate::input::json::{self, Member, Node, Value};
use crate::model::{Tool, ToolKind, Usage};

#[rustfmt::skip]
pub(super) const REQUEST: Request = Request {
    model: "model",
    instructions: Some("system"),
    tools: &["tools"],
    settings: &[
        "maxOutputTokens", "max_output_tokens", "stopSequences", "stop_sequences", "temperature",
        "topP", "top_p", "topK", "top_k", "thinkingConfig", "thinking_config", "toolConfig",
        "tool_config",
    ],
    tool: &super::TOOL,
    read_tool,
    read_part,
};

pub(super) fn read_field(member: &Member, fields: &mut Vec<Member>) {
    let Member { key, value } = member;
    match key.as_str() {
        "config" | "generationConfig" | "generation_config" if value.is_object() => {
            value.members().iter().for_each(|inner| read_field(inner, fields));
        }
        "systemInstruction" | "system_instruction" => {
            let parts = value.get("parts").unwrap_or(value).one_or_many().iter();
            let part = |it: &Node| match it.as_str() {
                Some(_) => Node { span: it.span, ..Node::object([("text", it.clone())]) },
                None => it.clone(),
            };
            let parts = Node::array(parts.filter(|it| !it.is_null()).map(part));
            let parts = Node { span: value.span, ..parts };
            fields.extend((!parts.items().is_empty()).then(|| Member::new("system", parts)));
        }
        "tools" if value.is_object() => {
            fields.push(Member::new("tools", Node::array([value.clone()])))
        }
        _ => fields.push(member.clone()),
    }
}

/// Reads the functions of a tool. Any other key names a tool that the server runs.
fn read_tool(raw: &Node, tools: &mut Vec<Tool>) {
    for Member { key, value } in raw.members().iter().filter(|it| !it.value.is_null()) {
        if !matches!(key.as_str(), "functionDeclarations" | "function_declarations") {
            let (name, raw) = (key.text(), raw.clone());
            tools.push(Tool { name, raw, kind: ToolKind::BuiltIn, ..Tool::default() });
            continue;
        }
        tools.extend(value.items().iter().map(|function| {
            let tool = fields::tool(
                function,
                function,
                &["parametersJsonSchema", "parameters_json_schema"],
            );
            let own = || function.get("parameters").map(json_schema);
            Tool { parameters: tool.parameters.clone().or_else(own), ..tool }
        }));
    }
}

/// Rewrites one of Gemini's own schemas as a JSON Schema.
fn json_schema(schema: &Node) -> Node {
    // The API writes its 64-bit numbers as strings.
    let unquoted =
        |it: &Node| it.as_str().and_then(|it| json::parse(it).ok()).unwrap_or(it.clone());
    let has_branches = schema.get_any(&["anyOf", "any_of"]).is_some();
    let members = schema.members().iter().filter(|member| !member.value.is_null());
    let members = members.filter_map(|Member { key, value }| {
        Some(match (key.as_str(), &value.value) {
            ("nullable", _) => return None,
            ("type", Value::String(name)) if has_branches || name == "TYPE_UNSPECIFIED" => {
                return None;
            }
            ("type", Value::String(name)) => {
                let name = Node::from(name.to_ascii_lowercase());
                let or_null =
                    is_set(schema, "nullable").then(|| Node::array([name.clone(), "null".into()]));
                Member::new("type", or_null.unwrap_or(name))
            }
            ("anyOf" | "any_of", _) => {
                Member::new("anyOf", Node::array(value.items().iter().map(json_schema)))
            }
            ("items", Value::Object(_)) => Member::new("items", json_schema(value)),
            ("properties", Value::Object(all)) => {
                let each = all.iter().map(|it| (it.key.text(), json_schema(&it.value)));
                Member::new("properties", Node::object(each))
            }
            ("enum", _)
                if !schema.str("type").is_none_or(|it| it.eq_ignore_ascii_case("string")) =>
            {
                Member::new("enum", Node::array(value.items().iter().map(unquoted)))
            }
            (bound, _) if bound.starts_with("min") || bound.starts_with("max") => {
                let key = bound.replace("_i", "I").replace("_l", "L").replace("_p", "P");
                Member::new(key, unquoted(value))
            }
            _ => Member::new(key.text(), value.clone()),
        })
    });
    Node { span: schema.span, ..Node::from_members(members) }
}

pub(super) fn finish_reason(response: &Node) -> Option<&Node> {
    response.list("candidates").first()?.get_any(&["finishReason", "finish_reason"])
}

/// Reads a response, or the list of responses that is its stream.
pub(super) fn read_response(node: &Node, joined: &mut Joined) -> Option<Response> {
    let chunks = node.one_or_many();
    let candidates = || chunks.iter().filter_map(|chunk| chunk.list("candidates").first());
    let reason = chunks.iter().rev().find_map(finish_reason);
    let contents = || candidates().filter_map(|candidate| candidate.get("content"));
    let is_content = |content: &&Node| content.get_any(&["parts", "role"]).is_some();
    let span = contents().filter(is_content).map(|it| it.span).reduce(|a, b| a.cover(b));
    let span = span.or(reason.map(|it| it.span))?;
    let parts: Vec<_> = contents().flat_map(|content| content.list("parts")).collect();
    let continues = |a: &&Node, b: &&Node| {
        let is_text = |part: &Node| part.str("text").is_some();
        node.is_array() && is_text(a) && is_text(b) && is_set(a, "thought") == is_set(b, "thought")
    };
    let parts = parts.chunk_by(continues).map(|pieces| {
        let mut part = Draft::of(pieces[0]);
        for piece in &pieces[1..] {
            part.update(&piece.without(&["text"]));
            piece.get("text").into_iter().for_each(|text| part.member("text").append(text));
        }
        part.finish(joined)
    });
    let message = Node::object([("role", "model".into()), ("parts", Node::array(parts))]);
    let model = chunks.iter().find_map(|it| it.get_any(&["modelVersion", "model_version"]));
    Some(Response {
        message: Node { span, ..message },
        model: model.and_then(Node::as_string).cloned(),
        usage: chunks.iter().rev().find_map(read_usage),
        finish_reason: reason.and_then(Node::as_str).map(|it| it.to_ascii_lowercase().into()),
    })
}

/// Reads the usage of a response, or of an event or a record that repeats it.
pub fn read_usage(holder: &Node) -> Option<Usage> {
    const KEYS: [[&str; 2]; 6] = [
        ["promptTokenCount", "prompt_token_count"],
        ["toolUsePromptTokenCount", "tool_use_prompt_token_count"],
        ["cachedContentTokenCount", "cached_content_token_count"],
        ["candidatesTokenCount", "candidates_token_count"],
        ["thoughtsTokenCount", "thoughts_token_count"],
        ["totalTokenCount", "total_token_count"],
    ];
    let counts = holder.get_any(&["usageMetadata", "usage_metadata"])?;
    usage(KEYS.map(|keys| counts.get_any(&keys)))
}

/// Adds up Gemini's counts. Other providers' thoughts are already among the reply's tokens, which
/// the total shows.
pub fn usage(counts: [Option<&Node>; 6]) -> Option<Usage> {
    let [prompt, tools, cached, reply, thoughts, total] = counts.map(|it| it?.as_u64());
    let own = Usage { input: prompt, cached, output: reply };
    let is_whole = prompt.zip(reply).is_some_and(|(a, b)| a.checked_add(b) == total);
    let more = Usage { input: tools, cached: None, output: thoughts };
    Some(if is_whole { own } else { own.plus(more) }).filter(|usage| *usage != Usage::default())
}
