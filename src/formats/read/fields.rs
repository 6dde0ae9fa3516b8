//! Helpers for reading the kinds of values that every format has.

use super::error_markers;
use crate::input::json::{Member, Node, Str, Value, write};
use crate::model::{
    Arguments, Call, Flag, Media, MediaKind, Message, Part, Role, Text, Tool, ToolKind, ToolResult,
    Usage,
};

/// Reads an id. A numeric id breaks the schema, but is still used for pairing.
pub fn id(node: &Node) -> Option<Str> {
    match &node.value {
        Value::String(id) if !id.trim().is_empty() => Some(id.clone()),
        Value::Number(id) => Some(id.digits()),
        _ => None,
    }
}

pub fn text(node: &Node, key: &str) -> Option<Text> {
    Text::of(node.get(key)?)
}

/// Makes a text part from `text`, located at `node`.
pub fn text_for(node: &Node, text: impl Into<Str>) -> Part {
    Part::Text(Text { text: text.into(), span: node.span })
}

/// Makes a text part from a string, or from the JSON of any other value.
pub fn any_text(node: &Node) -> Part {
    text_for(node, node.as_string().cloned().unwrap_or_else(|| write::spaced(node).into()))
}

/// Reads content that is a string or a list of parts. Any other value becomes its JSON text.
pub fn read_content(
    content: Option<&Node>,
    read_part: fn(&Node) -> Part,
) -> impl Iterator<Item = Part> {
    let text = content.filter(|value| !value.is_array() && value.as_str() != Some(""));
    content.map_or(&[][..], Node::items).iter().map(read_part).chain(text.map(any_text))
}

/// Returns the `known` part. Otherwise a string is text, and any other value is opaque.
pub fn part_or_opaque(node: &Node, known: Option<Part>) -> Part {
    known.or_else(|| Text::of(node).map(Part::Text)).unwrap_or_else(|| Part::Opaque(node.clone()))
}

pub fn media(raw: &Node, kind: MediaKind, source: Option<Str>) -> Option<Part> {
    Some(Part::Media(Media { kind, source: source?, raw: raw.clone() }))
}

pub fn data_url(media_type: &str, base64: &str) -> Str {
    format!("data:{media_type};base64,{base64}").into()
}

pub fn call(node: &Node, id: Option<&Node>, name: Option<&Node>, given: Option<&Node>) -> Call {
    let arguments = |given: &Node| match given.as_string() {
        Some(text) => Arguments::Encoded(text.clone()),
        None => Arguments::Json(given.clone()),
    };
    Call {
        id: id.and_then(self::id),
        name: name.and_then(Node::as_string).cloned().unwrap_or_default(),
        arguments: given.map(arguments).unwrap_or_default(),
        span: node.span,
        name_span: name.unwrap_or(node).span,
        arguments_span: given.unwrap_or(node).span,
        ..Call::default()
    }
}

/// Builds the result that `node` holds. An error marker at the start of its text overrides `flag`.
pub fn result(
    node: &Node,
    id: Option<&Node>,
    content: Vec<Part>,
    flag: Option<Flag>,
) -> ToolResult {
    let (call_id, span) = (id.and_then(self::id), node.span);
    error_markers::read(ToolResult { call_id, content, flag, span, ..ToolResult::default() })
}

/// Reads a tool definition whose fields are in `body`. A built-in tool is named after its type.
pub fn tool(raw: &Node, body: &Node, schema_keys: &[&str]) -> Tool {
    Tool {
        name: body.string("name").or_else(|| raw.string("type")).unwrap_or_default(),
        namespace: None,
        description: body.string("description"),
        parameters: body.get_any(schema_keys).cloned(),
        kind: match raw.str("type") {
            None | Some("function") => ToolKind::Function,
            Some("custom") => ToolKind::FreeText,
            Some(_) => ToolKind::BuiltIn,
        },
        raw: raw.clone(),
    }
}

pub fn with_free_text(call: Call) -> Call {
    match call.arguments {
        Arguments::Encoded(text) => Call { arguments: Arguments::Free(text), ..call },
        _ => call,
    }
}

/// Treats non-object arguments as free text, where the schema has already reported them.
pub fn with_checked_arguments(call: Call) -> Call {
    match call.arguments.object() {
        Some(_) => call,
        None => Call { arguments: Arguments::Free(call.arguments.text().into()), ..call },
    }
}

/// The non-empty fields of `node` that are not in `known`.
pub fn extras<'a>(node: &'a Node, known: &'a [&str]) -> impl Iterator<Item = Member> + 'a {
    let is_blank = |value: &Node| {
        value.is_null()
            || (value.is_array() || value.is_object()) && value.children().next().is_none()
    };
    let is_extra = move |m: &&Member| !known.iter().any(|it| m.key == *it) && !is_blank(&m.value);
    node.members().iter().filter(is_extra).cloned()
}

/// Adds up the token counts at these pointers. `input` must include the `cached` tokens.
pub fn usage(node: &Node, input: &[&str], cached: &[&str], output: &[&str]) -> Option<Usage> {
    let sum = |pointers: &[&str]| {
        pointers.iter().filter_map(|it| node.at(it)?.as_u64()).reduce(u64::saturating_add)
    };
    let usage = Usage { input: sum(input), cached: sum(cached), output: sum(output) };
    (usage != Usage::default()).then_some(usage)
}

/// True if the field `key` is `true`.
pub fn is_set(node: &Node, key: &str) -> bool {
    node.get(key).and_then(Node::as_bool) == Some(true)
}

/// True for an exit code other than 0.
pub fn is_failing(exit_code: Option<&Node>) -> bool {
    exit_code.and_then(Node::as_i64).is_some_and(|code| code != 0)
}

/// Reads a time as ISO 8601, converting it from Unix seconds or milliseconds if it is a number.
pub fn time(node: &Node) -> Option<Str> {
    /// As seconds this is after the year 5000, and as milliseconds in 1973.
    const MILLISECONDS_FROM: f64 = 1e11;
    match &node.value {
        Value::String(text) => {
            let starts_with_date =
                matches!(text.as_bytes(), [b'0'..=b'9', _, _, _, b'-', _, _, b'-', _, _, ..]);
            starts_with_date.then(|| text.clone())
        }
        Value::Number(number) => {
            let number = number.digits().parse::<f64>().ok().filter(|number| *number > 0.0)?;
            let milliseconds = if number < MILLISECONDS_FROM { number * 1e3 } else { number };
            Some(jiff::Timestamp::from_millisecond(milliseconds as i64).ok()?.to_string().into())
        }
        _ => None,
    }
}

/// Reads the date part of a time, for a header.
pub fn day(node: &Node) -> Option<Text> {
    Some(Text { text: time(node)?.get(..10)?.into(), span: node.span })
}

pub fn message(raw: &Node, role: Role, parts: Vec<Part>) -> Message {
    Message { role, parts, raw: raw.clone(), ..Message::default() }
}

/// Makes the message that holds one result.
pub fn answer(raw: &Node, result: ToolResult) -> Message {
    message(raw, Role::Tool, vec![Part::Result(result)])
}

/// Makes a message of text that the agent added in the user's role.
pub fn injected(raw: &Node, parts: Vec<Part>) -> Message {
    Message { injected: true, ..message(raw, Role::User, parts) }
}

/// Makes a message for an event that is not a turn, such as a search that the provider ran.
pub fn event(raw: &Node, label: &str, text: impl Into<Str>) -> Message {
    message(raw, Role::Other(label.into()), vec![text_for(raw, text)])
}

/// Reads the entry with which mini-swe-agent ends its list of messages, in any format.
pub fn exit(node: &Node) -> Option<Message> {
    let status =
        node.get("extra")?.str("exit_status").filter(|_| node.str("role") == Some("exit"))?;
    Some(event(
        node,
        "exit",
        format!("{status}\n{}", node.str("content").unwrap_or_default()).trim_end(),
    ))
}

/// Makes the event that marks where the history was replaced by a summary.
pub fn compaction(raw: &Node) -> Message {
    event(raw, "compaction", "From here on, the model saw a summary in place of what came before.")
}

/// Parses a role leniently. The schema reports an invalid role; this avoids follow-on findings.
pub fn role(name: &str) -> Role {
    let known = [Role::User, Role::Assistant, Role::Tool, Role::System, Role::Developer];
    let meant = known.into_iter().find(|role| role.name().eq_ignore_ascii_case(name.trim()));
    meant.unwrap_or_else(|| Role::Other(name.into()))
}

/// Parses a role in a format that has no role for results.
pub fn speaker(name: &str) -> Role {
    match role(name) {
        Role::Tool => Role::Other(name.into()),
        role => role,
    }
}

/// Gets a field, ignoring letter case. A typo in a key must not make the format unrecognisable.
pub fn loose<'a>(node: &'a Node, key: &str) -> Option<&'a Node> {
    let member = node.members().iter().find(|member| member.key.eq_ignore_ascii_case(key));
    member.map(|member| &member.value)
}
