//! Reads one message of either dialect, as far as it goes.

use crate::json::{Member, Node, Str, Value, write};
use crate::model::{
    Arguments, Call, Media, MediaKind, Message, Part, Problem, ProblemKind, Role, Text, ToolResult,
};
use crate::text::quote;

/// Keys that lose part of the conversation when their letter case is wrong.
const VITAL_KEYS: [&str; 6] =
    ["role", "content", "tool_calls", "toolCalls", "tool_call_id", "toolCallId"];

#[derive(Default)]
struct Fields<'a> {
    role: Option<&'a Node>,
    content: Option<&'a Node>,
    calls: Vec<&'a Node>,
    call_id: Option<&'a Node>,
    legacy_call: Option<&'a Node>,
    refusal: Option<Text>,
    reasoning: Option<Text>,
    extras: Vec<Member>,
}

impl<'a> Fields<'a> {
    /// Whether `key` is one that the model has a place for.
    fn take(&mut self, key: &str, value: &'a Node) -> bool {
        match key {
            "role" => self.role = Some(value),
            "content" => self.content = Some(value),
            "tool_calls" | "toolCalls" => {
                let calls =
                    if value.is_object() { std::slice::from_ref(value) } else { value.items() };
                // Some producers write both spellings of the same list.
                if self.calls.len() <= calls.len() {
                    self.calls = calls.iter().filter(|call| call.is_object()).collect();
                }
            }
            "tool_call_id" | "toolCallId" => self.call_id = Some(value),
            "tool_call_ids" if value.items().len() == 1 => self.call_id = value.items().first(),
            "function_call" => self.legacy_call = Some(value),
            "refusal" => self.refusal = Text::of(value),
            "reasoning_content" | "reasoning" if value.as_str().is_some() => {
                self.reasoning = Text::of(value);
            }
            _ => return false,
        }
        true
    }
}

/// `problems` holds what the schema found in `node`, and gains what a schema cannot see.
pub fn read_message(node: &Node, problems: &mut Vec<Problem>) -> Message {
    let mut fields = Fields::default();
    for member in node.members().iter().filter(|member| !member.value.is_null()) {
        if fields.take(&member.key, &member.value) {
            continue;
        }
        match VITAL_KEYS.into_iter().find(|key| key.eq_ignore_ascii_case(&member.key)) {
            Some(key) if node.get(key).is_none() => {
                fields.take(key, &member.value);
                report_wrong_case(member, key, problems);
            }
            _ => fields.extras.push(member.clone()),
        }
    }
    let role_name = fields.role.and_then(Node::as_str).unwrap_or_default();
    let role = role_of(role_name, &fields);
    let mut parts = Vec::new();
    parts.extend(fields.reasoning.filter(|text| !text.text.is_empty()).map(Part::Reasoning));
    if role == Role::Tool {
        let mut content = Vec::new();
        read_content(fields.content, &mut content);
        let name_key =
            ["toolName", "name", "tool_name"].into_iter().find(|key| node.get(key).is_some());
        fields.extras.retain(|extra| Some(extra.key.as_str()) != name_key);
        parts.push(Part::Result(ToolResult {
            call_id: fields.call_id.and_then(id_of),
            anonymous: role_name == "function",
            tool_name: name_key.and_then(|key| Text::of(node.get(key)?)),
            content,
            flag: None,
            span: node.span,
        }));
    } else {
        read_content(fields.content, &mut parts);
    }
    parts.extend(fields.refusal.map(Part::Refusal));
    if fields.calls.is_empty() {
        let legacy = |call| Part::Call(Call { anonymous: true, ..read_call(call) });
        parts.extend(fields.legacy_call.filter(|call| call.is_object()).map(legacy));
    }
    parts.extend(fields.calls.into_iter().map(|call| Part::Call(read_call(call))));
    Message { role, parts, extras: fields.extras, raw: node.clone(), ..Message::default() }
}

fn report_wrong_case(member: &Member, key: &str, problems: &mut Vec<Problem>) {
    if problems.last().is_none_or(|last| last.span != member.key_span) {
        problems.push(Problem::new(
            ProblemKind::Schema,
            member.key_span,
            format!("this message has {} where it needs `{key}`", quote(&member.key)),
            format!("rename the key to `{key}`"),
        ));
    }
}

/// A wrong role is the schema's finding. Reading past it keeps other findings from following.
fn role_of(name: &str, fields: &Fields<'_>) -> Role {
    let known = [Role::User, Role::Assistant, Role::Tool, Role::System, Role::Developer];
    known.into_iter().find(|role| role.name().eq_ignore_ascii_case(name.trim())).unwrap_or_else(
        || {
            if name == "function" || fields.call_id.is_some() {
                Role::Tool
            } else if fields.calls.is_empty() {
                Role::Other(name.into())
            } else {
                Role::Assistant
            }
        },
    )
}

/// An id that is a number breaks the schema, and still pairs.
fn id_of(node: &Node) -> Option<Str> {
    match &node.value {
        Value::String(id) | Value::Number(id) if !id.trim().is_empty() => Some(id.clone()),
        _ => None,
    }
}

fn read_call(call: &Node) -> Call {
    let body = call.get_any(&["function", "custom"]).unwrap_or(call);
    let (name, given) = (body.get("name"), body.get_any(&["arguments", "input"]));
    let arguments = match given.map(|given| (given, given.as_string())) {
        None => Arguments::None,
        Some((_, Some(text))) if call.get("custom").is_some() => Arguments::Free(text.clone()),
        Some((_, Some(text))) => Arguments::Encoded(text.clone()),
        Some((given, None)) => Arguments::Json(given.clone()),
    };
    Call {
        id: call.get("id").and_then(id_of),
        anonymous: false,
        name: name.and_then(Node::as_string).cloned().unwrap_or_default(),
        arguments,
        span: call.span,
        name_span: name.unwrap_or(call).span,
        arguments_span: given.unwrap_or(call).span,
    }
}

fn read_content(content: Option<&Node>, parts: &mut Vec<Part>) {
    let Some(content) = content else { return };
    let text = |text: Str| Part::Text(Text { text, span: content.span });
    match &content.value {
        Value::Array(items) => parts.extend(items.iter().map(read_part)),
        Value::String(string) if string.is_empty() => {}
        Value::String(string) => parts.push(text(string.clone())),
        _ => parts.push(text(write::spaced(content).into())),
    }
}

fn read_part(part: &Node) -> Part {
    let text = |key| Text::of(part.get(key)?);
    let media = |kind, source: Option<Str>| {
        Some(Part::Media(Media { kind, source: source?, raw: part.clone() }))
    };
    let known = match part.str("type") {
        Some("refusal") => text("refusal").map(Part::Refusal),
        Some("image_url") => part.get_any(&["image_url", "imageUrl"]).and_then(|image| {
            media(MediaKind::Image, image.get("url").unwrap_or(image).as_string().cloned())
        }),
        Some("input_audio") => part.get("input_audio").and_then(|audio| {
            let (kind, data) = (audio.str("format")?, audio.str("data")?);
            media(MediaKind::Audio, Some(format!("data:audio/{kind};base64,{data}").into()))
        }),
        Some("file") => part.get("file").and_then(|file| {
            let source = file.get_any(&["file_data", "file_id", "filename"])?;
            media(MediaKind::File, source.as_string().cloned())
        }),
        _ => text("text").or_else(|| Text::of(part)).map(Part::Text),
    };
    known.unwrap_or_else(|| Part::Opaque(part.clone()))
}
