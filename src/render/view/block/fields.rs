//! Shows a JSON value as a table of names and values.

use serde::Serialize;

use super::Block;
use crate::input::json::{self, Node, Value, write};
use crate::render::view::block;
use crate::render::view::figures::name;
use crate::text::ansi::plain;
use crate::text::citations;
use crate::text::strings::Strings;

/// Size limits for tables. Larger or deeper values are easier to read as JSON.
const MAX_ROWS: usize = 150;
const MAX_DEPTH: usize = 3;
const MAX_INLINE_BYTES: usize = 300;

/// One row of a table: a name, with either a short inline `value` or nested `blocks`.
#[derive(Clone, Debug, Serialize)]
pub struct Row {
    pub name: String,
    pub value: Option<String>,
    pub blocks: Vec<Block>,
}

/// Where a value comes from. A result may be a terminal's output; an argument is shown verbatim.
#[derive(Clone, Copy)]
pub enum Origin {
    Call,
    Result,
}

pub fn blocks(node: &Node, origin: Origin, strings: &Strings) -> Vec<Block> {
    if is_empty(node) || values_in(node) > MAX_ROWS {
        as_json(node, strings)
    } else {
        table(node, 1, origin, strings)
    }
}

fn as_json(node: &Node, strings: &Strings) -> Vec<Block> {
    block::code(&write::pretty(node), Some("json"), None, strings)
}

fn is_empty(node: &Node) -> bool {
    node.children().next().is_none()
}

fn values_in(node: &Node) -> usize {
    node.children().map(|child| 1 + values_in(child)).sum()
}

fn table(node: &Node, depth: usize, origin: Origin, strings: &Strings) -> Vec<Block> {
    let row = |name, value| row(name, value, depth, origin, strings);
    let items = node.items().iter().zip(1..).map(|(item, n)| row(n.to_string(), item));
    let members = node.members().iter().map(|m| row(name(&m.key), &m.value));
    vec![Block::Fields { rows: items.chain(members).collect() }]
}

fn row(name: String, node: &Node, depth: usize, origin: Origin, strings: &Strings) -> Row {
    let is_short = |text: &str| text.len() <= MAX_INLINE_BYTES && !text.contains(['\n', '\r']);
    let inline = match &node.value {
        Value::String(text) if text.trim().is_empty() || is_short(text) && needs_quotes(text) => {
            Some(write::quoted(text))
        }
        Value::String(text) => Some(text.to_string()),
        Value::Object(members) if !members.is_empty() => None,
        _ => node.children().all(is_empty).then(|| write::spaced(node)),
    };
    if let Some(value) = inline.filter(|text| is_short(text)) {
        return Row {
            name,
            value: Some(plain(&citations::remove(&value)).into()),
            blocks: Vec::new(),
        };
    }
    let blocks = match node.as_str() {
        Some(text) => match (language_of(text), origin) {
            (Some(language), _) => block::code(text, Some(language), None, strings),
            (None, Origin::Call) => block::verbatim(text, strings),
            (None, Origin::Result) => block::output(text, "text", strings),
        },
        None if depth < MAX_DEPTH && !is_empty(node) => table(node, depth + 1, origin, strings),
        None => as_json(node, strings),
    };
    Row { name, value: None, blocks }
}

/// True if a string would read as another value without quotes, as `5` does, or lose its spaces.
fn needs_quotes(text: &str) -> bool {
    text.trim() != text || json::parse(text).is_ok()
}

/// Guesses the programming language from the first five lines. `None` unless it is obvious.
fn language_of(text: &str) -> Option<&'static str> {
    text.lines().take(5).find_map(|line| {
        let (first_word, rest) = line.split_once(' ')?;
        match first_word {
            "import" if rest.contains(" from \"") || rest.contains(" from '") => Some("js"),
            "const" | "export" | "function" if rest.ends_with([';', '{']) => Some("js"),
            "import" if !rest.contains([';', '"', '(']) => Some("py"),
            "from" if rest.contains(" import ") => Some("py"),
            "def" | "class" if rest.ends_with(':') => Some("py"),
            "SELECT" | "WITH" | "INSERT" | "CREATE" => Some("sql"),
            _ => None,
        }
    })
}
