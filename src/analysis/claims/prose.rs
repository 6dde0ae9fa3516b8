//! Extracts the prose that an answer addresses to its reader.

use std::borrow::Cow;

use crate::analysis::steps::output::parse_container;
use crate::input::json::{Node, Value};

const THINKING_TAGS: &[&str] = &["think", "thinking", "thought", "reasoning"];

/// The answer without its thinking. For an answer in JSON, its strings, one per line.
pub fn of(answer: &str) -> Cow<'_, str> {
    let tags = if answer.contains('<') { THINKING_TAGS } else { &[] };
    let said = tags.iter().fold(answer.into(), without_element);
    let fenced = said.trim().strip_prefix("```json").and_then(|it| it.strip_suffix("```"));
    let Some(json) = parse_container(fenced.unwrap_or(&said)) else { return said };
    let mut lines = String::new();
    add_lines("", &json, &mut lines);
    lines.into()
}

/// Removes each `<tag>` element. A model may leave out the first start tag or the last end tag.
fn without_element<'a>(text: Cow<'a, str>, tag: &&str) -> Cow<'a, str> {
    let (start, end) = (format!("<{tag}>"), format!("</{tag}>"));
    if !text.contains(&end) && !text.trim_start().starts_with(&start) {
        return text;
    }
    let pieces = text.split_inclusive(&end).map(|piece| match piece.split_once(&start) {
        Some((before, _)) => before,
        None if piece.ends_with(&end) => "",
        None => piece,
    });
    pieces.collect::<String>().into()
}

fn add_lines(key: &str, value: &Node, lines: &mut String) {
    // `"tests": "passed"` and `"tests_passed": true` say something only with their keys.
    let label = || key.replace('_', " ");
    match &value.value {
        Value::String(text) if key.contains("test") && !text.contains(' ') => {
            *lines += &format!("{}: {text}\n", label())
        }
        Value::String(text) => *lines += &format!("{text}\n"),
        Value::Bool(true) => *lines += &format!("{}\n", label()),
        Value::Bool(false) if key.contains("test") && key.contains("pass") => {
            *lines += "tests fail\n"
        }
        Value::Array(items) => items.iter().for_each(|item| add_lines(key, item, lines)),
        Value::Object(members) => {
            members.iter().for_each(|it| add_lines(&it.key, &it.value, lines))
        }
        _ => {}
    }
}
