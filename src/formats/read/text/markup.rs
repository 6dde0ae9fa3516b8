//! Parses what a model writes for one call: JSON, a Python literal, or elements.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::formats::read::fields;
use crate::input::json::{self, Member, Node, Span, write};
use crate::model::{Arguments, Call};

pub(super) fn compile(pattern: &str) -> Regex {
    Regex::new(pattern).expect("a tested pattern")
}

/// Parses the calls in `body`, which is at `span`. Empty if it names no tool.
pub fn calls(body: &str, span: Span) -> Vec<Call> {
    static NAME: LazyLock<Regex> = LazyLock::new(|| compile(r#"["']name["']\s*:\s*["']([^"']+)"#));
    let body = body.trim().trim_start_matches("```json").trim_matches('`').trim();
    if !body.starts_with(['{', '[']) {
        return elements(body, span).into_iter().collect();
    }
    // A data set may put a token such as `<|endoftext|>` after it.
    let Some(value) = value(body).or_else(|| value(&body[..=body.rfind('}')?])) else {
        let call = |found: Captures<'_>| {
            Call::in_text(found[1].into(), Arguments::Encoded(body.into()), span)
        };
        return NAME.captures(body).map(call).into_iter().collect();
    };
    let call = |node: &Node| {
        let node = node.get("function").filter(|it| it.is_object()).unwrap_or(node);
        let name =
            node.get_any(&["name", "tool", "tool_name"]).filter(|it| it.as_str().is_some())?;
        let given = node.get_any(&["arguments", "parameters", "args", "input"]);
        let Call { name, arguments, .. } = fields::call(node, None, Some(name), given);
        Some(Call::in_text(name, arguments, span))
    };
    value.relocated(&|_| span).one_or_many().iter().filter_map(call).collect()
}

/// Parses JSON, or the same value as Python prints it.
pub fn value(text: &str) -> Option<Node> {
    static TOKEN: LazyLock<Regex> =
        LazyLock::new(|| compile(r#"(?s)"(?:[^"\\]|\\.)*"|'((?:[^'\\]|\\.)*)'|True|False|None"#));
    let as_json = |found: &Captures<'_>| match (found.get(1).map(|it| it.as_str()), &found[0]) {
        (Some(inner), _) => {
            let escaped = inner.replace("\\'", "'").replace("\\\"", "\"").replace('"', "\\\"");
            let literal = format!("\"{escaped}\"");
            if json::parse(&literal).is_ok() { literal } else { write::quoted(inner) }
        }
        (_, "True") => "true".into(),
        (_, "False") => "false".into(),
        (_, "None") => "null".into(),
        (_, string) => string.into(),
    };
    json::parse(text).or_else(|_| json::parse(&TOKEN.replace_all(text, as_json))).ok()
}

/// Parses `<function=NAME>` with `<parameter=KEY>` elements, or a name with `<arg_key>` and
/// `<arg_value>` elements.
fn elements(body: &str, span: Span) -> Option<Call> {
    static NAME: LazyLock<Regex> =
        LazyLock::new(|| compile(r"^<function=([\w.:/-]+)>|^([\w.:/-]+)\s*<arg_key>"));
    static ARGUMENT: LazyLock<Regex> = LazyLock::new(|| {
        let parameter = r"<parameter=([^>]+)>\n?(.*?)\n?(?:</parameter>|$)";
        let pair = r"<arg_key>([^<]+)</arg_key>\s*<arg_value>(.*?)(?:</arg_value>|$)";
        compile(&format!("(?s){parameter}|{pair}"))
    });
    let body = body.trim_end_matches("</function>").trim_end();
    let (whole, [name]) = NAME.captures(body)?.extract();
    let inner = body[whole.len()..].trim_start();
    if inner.starts_with('{') {
        return Some(Call::in_text(name.into(), Arguments::Encoded(inner.into()), span));
    }
    let given = ARGUMENT.captures_iter(body).map(|found| found.extract().1);
    let arguments = Node::object(given.map(|[key, text]| (key, text.into()))).relocated(&|_| span);
    Some(Call { is_untyped: true, ..Call::in_text(name.into(), Arguments::Json(arguments), span) })
}

/// Gives the arguments of an untyped call the types that its tool's `schema` asks for.
pub fn add_types(call: &mut Call, schema: &Node) {
    let Arguments::Json(given) = &mut call.arguments else { return };
    let typed = |member: &Member| {
        let wanted = schema.get("properties").and_then(|all| all.get(&member.key)?.get("type"));
        let is_text = wanted.is_none_or(|it| it.one_or_many().contains(&"string".into()));
        let parsed = member.value.as_str().filter(|_| !is_text).and_then(value);
        (member.key.text(), parsed.unwrap_or(member.value.clone()))
    };
    *given = Node::object(given.members().iter().map(typed)).relocated(&|_| call.span);
}
