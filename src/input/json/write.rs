//! Serialises JSON, escaping the Unicode line breaks that some line-based readers split on.

use std::fmt::Write;

use super::string::plain_length;
use super::{Node, Value};

/// Serialises on one line, with no spaces.
pub fn compact(node: &Node) -> String {
    serialise(node, Layout::Compact)
}

/// Serialises on one line, with a space after each `:` and `,`.
pub fn spaced(node: &Node) -> String {
    serialise(node, Layout::Spaced)
}

/// Serialises with two spaces of indentation per level.
pub fn pretty(node: &Node) -> String {
    serialise(node, Layout::Indented(0))
}

/// A JSON string literal, quotes included.
pub fn quoted(text: &str) -> String {
    let mut out = String::with_capacity(text.len() + text.len() / 8 + 2);
    push_string(&mut out, text);
    out
}

#[derive(Clone, Copy)]
enum Layout {
    Compact,
    Spaced,
    Indented(usize),
}

fn serialise(node: &Node, layout: Layout) -> String {
    let mut out = String::with_capacity(node.span.len());
    push_value(&mut out, node, layout);
    out
}

fn push_value(out: &mut String, node: &Node, layout: Layout) {
    match &node.value {
        Value::Null => out.push_str("null"),
        Value::Bool(flag) => out.push_str(if *flag { "true" } else { "false" }),
        Value::Number(number) => out.push_str(&number.digits()),
        Value::String(text) => push_string(out, text),
        Value::Array(items) => {
            push_container(out, ['[', ']'], items.iter().map(|item| (None, item)), layout);
        }
        Value::Object(members) => {
            let entries = members.iter().map(|member| (Some(member.key.as_str()), &member.value));
            push_container(out, ['{', '}'], entries, layout);
        }
    }
}

fn push_container<'a>(
    out: &mut String,
    [open, close]: [char; 2],
    entries: impl Iterator<Item = (Option<&'a str>, &'a Node)>,
    layout: Layout,
) {
    let inner = match layout {
        Layout::Indented(depth) => Layout::Indented(depth + 1),
        flat => flat,
    };
    out.push(open);
    let mut empty = true;
    for (key, value) in entries {
        if !empty {
            out.push_str(if matches!(layout, Layout::Spaced) { ", " } else { "," });
        }
        empty = false;
        push_line_break(out, inner);
        if let Some(key) = key {
            push_string(out, key);
            out.push_str(if matches!(layout, Layout::Compact) { ":" } else { ": " });
        }
        push_value(out, value, inner);
    }
    if !empty {
        push_line_break(out, layout);
    }
    out.push(close);
}

fn push_line_break(out: &mut String, layout: Layout) {
    if let Layout::Indented(depth) = layout {
        out.push('\n');
        out.extend(std::iter::repeat_n("  ", depth));
    }
}

/// True for characters that JSON allows in a string but Python's `splitlines` treats as line ends.
pub fn is_unicode_line_break(character: char) -> bool {
    matches!(character, '\u{85}' | '\u{2028}' | '\u{2029}')
}

fn push_string(out: &mut String, mut text: &str) {
    out.push('"');
    loop {
        // These two bytes start the Unicode line breaks, among other characters.
        let (plain, rest) = text.split_at(plain_length(text.as_bytes(), [0xc2, 0xe2]));
        out.push_str(plain);
        let Some(character) = rest.chars().next() else { break };
        text = &rest[character.len_utf8()..];
        match character {
            '"' => out.push_str("\\\""),
            '\\' => out.push_str("\\\\"),
            '\n' => out.push_str("\\n"),
            '\r' => out.push_str("\\r"),
            '\t' => out.push_str("\\t"),
            _ if character.is_ascii() || is_unicode_line_break(character) => {
                push_escape(out, character)
            }
            _ => out.push(character),
        }
    }
    out.push('"');
}

fn push_escape(out: &mut String, character: char) {
    let _ = write!(out, "\\u{:04x}", u32::from(character));
}

/// Joins a JSON text onto one line, leaving escapes, digits and duplicate keys unchanged. Text that
/// is already on one line keeps its spaces.
pub fn on_one_line(json: &str) -> String {
    let squeeze = memchr::memchr2(b'\n', b'\r', json.as_bytes()).is_some();
    if !squeeze && !json.contains(is_unicode_line_break) {
        return json.to_owned();
    }
    let mut out = String::with_capacity(json.len());
    let (mut in_string, mut escaped) = (false, false);
    for character in json.chars() {
        if is_unicode_line_break(character) {
            push_escape(&mut out, character);
        } else if in_string || !squeeze || !character.is_ascii_whitespace() {
            out.push(character);
        }
        in_string ^= character == '"' && !escaped;
        escaped = character == '\\' && !escaped;
    }
    out
}

/// Escapes the Unicode line breaks in a JSON text, and changes nothing else.
pub fn escape_breaks(json: String) -> String {
    if !json.contains(is_unicode_line_break) {
        return json;
    }
    let mut out = String::with_capacity(json.len());
    for character in json.chars() {
        match is_unicode_line_break(character) {
            true => push_escape(&mut out, character),
            false => out.push(character),
        }
    }
    out
}
