//! Reads one message of either dialect, even if it breaks the schema.

use super::parts::{read_part, text_extras};
use super::read_usage;
use crate::formats::read::{error_markers, fields};
use crate::input::json::{Member, Node, Span, Str};
use crate::model::{Call, Flag, Message, Part, Problem, ProblemKind, Role, Text, ToolResult};
use crate::text::quote;

/// Keys that must have the right letter case, or part of the conversation is lost.
const CASE_SENSITIVE_KEYS: [&str; 6] =
    ["role", "content", "tool_calls", "toolCalls", "tool_call_id", "toolCallId"];

/// What other libraries call a function's `arguments`.
const MISNAMED_ARGUMENTS: [&str; 6] =
    ["args", "argument", "Arguments", "params", "parameters", "inputs"];

const CALL_KEYS: &[&str] =
    &["id", "type", "index", "function", "custom", "name", "arguments", "input"];

#[derive(Default)]
struct Fields<'a> {
    role: Option<&'a Node>,
    content: Option<&'a Node>,
    calls: Vec<&'a Node>,
    call_id: Option<&'a Node>,
    legacy_call: Option<&'a Node>,
    refusal: Option<Text>,
    reasoning: Option<Text>,
    reasoning_pieces: Option<&'a Node>,
    time: Option<Str>,
    extras: Vec<Member>,
}

impl<'a> Fields<'a> {
    /// Stores a known field. Returns false for an unknown one.
    fn take(&mut self, key: &str, value: &'a Node) -> bool {
        match key {
            "role" => self.role = Some(value),
            "content" => self.content = Some(value),
            "tool_calls" | "toolCalls" if value.is_object() || value.is_array() => {
                let calls = value.one_or_many();
                let junk = calls.iter().enumerate().filter(|(_, call)| !call.is_object());
                let named =
                    |(n, call): (_, &Node)| Member::new(format!("{key}[{n}]"), call.clone());
                self.extras.extend(junk.map(named));
                // Some producers write both spellings of the same list.
                if self.calls.len() <= calls.len() {
                    self.calls = calls.iter().filter(|call| call.is_object()).collect();
                }
            }
            "tool_call_id" | "toolCallId" => self.call_id = Some(value),
            "tool_call_ids" if value.items().len() == 1 => self.call_id = value.items().first(),
            "function_call" => self.legacy_call = Some(value),
            "refusal" => self.refusal = Text::of(value),
            "reasoning_content" | "reasoningContent" | "reasoning" | "thinking"
                if value.as_str().is_some() =>
            {
                self.reasoning = Text::of(value);
            }
            "reasoning_details" | "thinking_blocks" => self.reasoning_pieces = Some(value),
            "timestamp" | "createdAt" | "created_at" => {
                self.time = fields::time(value);
                return self.time.is_some();
            }
            _ => return false,
        }
        true
    }
}

/// Reads a message. `problems` holds its schema violations; those a schema cannot express are
/// added.
pub fn read_message(node: &Node, problems: &mut Vec<Problem>) -> Message {
    let mut fields = Fields::default();
    for member in node.members().iter().filter(|member| !member.value.is_null()) {
        if member.key == "tool_calls" && member.value.is_array() && member.value.items().is_empty()
        {
            let (message, help) =
                ("`tool_calls` is an empty list, which the API refuses", "leave the key out");
            problems.push(Problem::new(
                ProblemKind::EmptyToolCalls,
                member.value.span,
                message,
                help,
            ));
        }
        if fields.take(&member.key, &member.value) {
            continue;
        }
        match CASE_SENSITIVE_KEYS.into_iter().find(|key| key.eq_ignore_ascii_case(&member.key)) {
            Some(key) if node.get(key).is_none() => {
                fields.take(key, &member.value);
                report_wrong_key(member, "this message", key, problems);
            }
            _ => fields.extras.push(member.clone()),
        }
    }
    let role_name = fields.role.and_then(Node::as_str).unwrap_or_default();
    let role = role_of(role_name, &fields);
    let mut parts = Vec::new();
    parts.extend(fields.reasoning.take().filter(|text| !text.text.is_empty()).map(Part::Reasoning));
    if parts.is_empty() {
        parts.extend(fields.reasoning_pieces.into_iter().flat_map(reasoning_in));
    }
    match (&role, role_name) {
        (Role::Tool, _) => parts.push(Part::Result(read_result(node, role_name, &mut fields))),
        (_, "reasoning") => parts.extend(fields.content.and_then(Text::of).map(Part::Reasoning)),
        (_, "activity") => parts.extend(fields.content.cloned().map(Part::Opaque)),
        _ => parts.extend(fields::read_content(fields.content, read_part)),
    }
    let spoken = node.get("audio").and_then(|audio| fields::text(audio, "transcript"));
    parts.extend(spoken.filter(|_| fields.content.is_none()).map(Part::Text));
    parts.extend(fields.refusal.map(Part::Refusal));
    fields.extras.extend(fields.content.into_iter().flat_map(Node::items).flat_map(text_extras));
    fields.extras.extend(fields.calls.iter().flat_map(|call| fields::extras(call, CALL_KEYS)));
    let first_call = fields.calls.first().copied().or(fields.legacy_call);
    if let Some(call) = first_call.filter(|_| role == Role::User || role.gives_instructions()) {
        problems.push(Problem::new(
            ProblemKind::Schema,
            call.span,
            format!("this call is in a `{}` message, and only the assistant calls", role.name()),
            "move it to a message with the role `assistant`",
        ));
    }
    if fields.calls.is_empty() {
        let legacy = |call| Part::Call(Call { anonymous: true, ..read_call(call, problems) });
        parts.extend(fields.legacy_call.filter(|call| call.is_object()).map(legacy));
    }
    parts.extend(fields.calls.into_iter().map(|call| Part::Call(read_call(call, problems))));
    let sealed = fields.reasoning_pieces.map_or(&[][..], Node::items).iter();
    let sealed = sealed.filter(|piece| piece.get_any(&["signature", "data"]).is_some());
    let (sealed, time, extras) = (sealed.cloned().collect(), fields.time, fields.extras);
    // mini-swe-agent keeps each response with its message.
    let usage = extras
        .iter()
        .find(|it| it.key == "extra")
        .and_then(|it| read_usage(it.value.get("response")?));
    Message { role, parts, time, usage, sealed, extras, raw: node.clone(), ..Message::default() }
}

/// The spans of values that should be tool calls and are not objects.
pub(super) fn unreadable_calls(message: &Node) -> impl Iterator<Item = Span> {
    let calls = message.get_any(&["tool_calls", "toolCalls", "function_call"]);
    let calls = calls.map_or(&[][..], Node::one_or_many);
    calls.iter().filter(|call| !call.is_object()).map(|call| call.span)
}

fn report_wrong_key(member: &Member, subject: &str, key: &str, problems: &mut Vec<Problem>) {
    if problems.last().is_none_or(|last| last.span != member.key_span()) {
        problems.push(Problem::new(
            ProblemKind::Schema,
            member.key_span(),
            format!("{subject} has {} where it needs `{key}`", quote(&member.key)),
            format!("rename the key to `{key}`"),
        ));
    }
}

/// Parses a role. An invalid one is inferred from the message's fields.
fn role_of(name: &str, found: &Fields<'_>) -> Role {
    match fields::role(name) {
        Role::Other(_) if name == "function" || found.call_id.is_some() => Role::Tool,
        Role::Other(_) if !found.calls.is_empty() => Role::Assistant,
        role => role,
    }
}

fn read_call(node: &Node, problems: &mut Vec<Problem>) -> Call {
    let body = node.get_any(&["function", "custom"]).unwrap_or(node);
    // Mistral's SDK gives a call without an id the id "null".
    let id = node.get("id").filter(|id| id.as_str() != Some("null"));
    let arguments = body.get_any(&["arguments", "input"]).or_else(|| {
        let is_misnamed =
            |m: &&Member| MISNAMED_ARGUMENTS.contains(&m.key.as_str()) && !m.value.is_null();
        let member = body.members().iter().find(is_misnamed)?;
        // The schema already reports a call without `function`.
        if node.get("function").is_some() {
            report_wrong_key(member, "this call", "arguments", problems);
        }
        Some(&member.value)
    });
    let call = fields::call(node, id, body.get("name"), arguments);
    if node.get("custom").is_some() { fields::with_free_text(call) } else { call }
}

/// Reads a result. The format has no failure flag, so this accepts those that producers add.
fn read_result(node: &Node, role_name: &str, found: &mut Fields<'_>) -> ToolResult {
    let mut take = |keys: &[&str], wanted: fn(&Node) -> bool| {
        let has = |key: &&str| found.extras.iter().position(|m| m.key == *key && wanted(&m.value));
        keys.iter().find_map(has).map(|index| found.extras.remove(index).value)
    };
    let name = take(&["toolName", "name", "tool_name"], |_| true);
    let error = take(&["error"], |error| error.as_str().is_some_and(|text| !text.is_empty()));
    let flagged = take(&["is_error", "isError"], |flag| flag.as_bool() == Some(true))
        .or_else(|| take(&["status"], |status| status.as_str() == Some("error")));
    let mut result = ToolResult {
        call_id: found.call_id.and_then(fields::id).filter(|id| id != "null"),
        anonymous: role_name == "function",
        tool_name: name.as_ref().and_then(Text::of),
        content: fields::read_content(found.content, read_part).collect(),
        flag: (error.is_some() || flagged.is_some()).then_some(Flag::Failed),
        span: node.span,
    };
    let cause = error.as_ref().and_then(Text::of).filter(|cause| cause.text != *result.text());
    result.content.splice(..0, cause.map(Part::Text));
    error_markers::read(result)
}

/// Reads reasoning that a router listed in pieces. It often repeats the message's reasoning text.
fn reasoning_in(pieces: &Node) -> impl Iterator<Item = Part> {
    let text = |piece: &Node| Text::of(piece.get_any(&["text", "summary", "thinking"])?);
    pieces.items().iter().filter_map(text).map(Part::Reasoning)
}
