//! Writes arguments as Python literals.

use std::fmt::Write;

use crate::input::json::{Node, Value};
use crate::text::is_unsafe_to_print;

/// Formats a JSON value as Python's `repr` would.
pub fn python(node: &Node) -> String {
    match &node.value {
        Value::Null => "None".into(),
        Value::Bool(true) => "True".into(),
        Value::Bool(false) => "False".into(),
        Value::Number(number) => number.digits().replace("NaN", "nan").replace("Infinity", "inf"),
        Value::String(text) => python_string(text),
        Value::Array(items) => {
            format!("[{}]", items.iter().map(python).collect::<Vec<_>>().join(", "))
        }
        Value::Object(members) => {
            let entries =
                members.iter().map(|m| format!("{}: {}", python_string(&m.key), python(&m.value)));
            format!("{{{}}}", entries.collect::<Vec<_>>().join(", "))
        }
    }
}

fn python_string(text: &str) -> String {
    let quote = if text.contains('\'') && !text.contains('"') { '"' } else { '\'' };
    let mut out = String::from(quote);
    for character in text.chars() {
        let code = u32::from(character);
        let _ = match character {
            '\n' | '\r' | '\t' | '\\' => write!(out, "{}", character.escape_default()),
            _ if character == quote => write!(out, "\\{quote}"),
            _ if !is_unsafe_to_print(character) => out.write_char(character),
            _ if code <= 0xff => write!(out, "\\x{code:02x}"),
            _ if code <= 0xffff => write!(out, "\\u{code:04x}"),
            _ => write!(out, "\\U{code:08x}"),
        };
    }
    out.push(quote);
    out
}
