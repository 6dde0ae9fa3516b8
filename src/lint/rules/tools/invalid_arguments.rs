use crate::input::json::{self, Node, SyntaxErrorKind};
use crate::lint::context::name_call;
use crate::lint::{Check, Context, Docs, Finding, Level, Rule};
use crate::model::Arguments;

pub static RULE: Rule = Rule {
    name: "invalid-arguments",
    level: Level::Warning,
    on_by_default: true,
    check: Check::Conversation(check),
    docs: Docs {
        what: "A call whose arguments are not one JSON object.",
        why: "The tool cannot have run as shown. Models do write such arguments, when they reach \
            their token limit for instance; recorders also cause them, by encoding twice or by \
            joining streamed calls.",
        bad: r#"[{"role": "user", "content": "List the files."},
 {"role": "assistant", "tool_calls": [{"id": "c1", "function": {"name": "ls", "arguments": "{\"path\": \"sr"}}]},
 {"role": "tool", "tool_call_id": "c1", "content": "a.txt"}]"#,
        good: r#"[{"role": "user", "content": "List the files."},
 {"role": "assistant", "tool_calls": [{"id": "c1", "function": {"name": "ls", "arguments": "{\"path\": \"src\"}"}}]},
 {"role": "tool", "tool_call_id": "c1", "content": "a.txt"}]"#,
        fix: "Fix the recorder if it is at fault. If the model is, keep the call: it is what \
            happened.",
    },
};

fn check(context: &Context<'_>, findings: &mut Vec<Finding>) {
    for (placed, _) in context.calls().filter(|(_, object)| object.is_none()) {
        let call = placed.item;
        let (cause, help) = match &call.arguments {
            Arguments::None | Arguments::Free(_) => continue,
            Arguments::Json(value) => not_an_object(value),
            Arguments::Encoded(text) => diagnose(text),
        };
        let message = format!("the arguments of {} {cause}", name_call(call));
        findings.push(Finding::new(call.arguments_span, message, help).about_call(&call.id));
    }
}

fn diagnose(text: &str) -> (String, &'static str) {
    let error = match json::parse(text) {
        Ok(value) => return not_an_object(&value),
        Err(error) => error,
    };
    let (before, after) = text.split_at_checked(error.offset as usize).unwrap_or((text, ""));
    if error.kind == SyntaxErrorKind::Ended {
        ("are cut off".into(), "the model may have reached its token limit; record the run again")
    } else if error.kind == SyntaxErrorKind::TooDeep {
        ("exceed the nesting limit of 256 levels".into(), "flatten them")
    } else if error.kind == SyntaxErrorKind::TooDense {
        ("exceed the limit on the number of keys and values".into(), "pass such data in a file")
    } else if after.starts_with('{') && json::parse(before).is_ok() {
        ("are several objects, concatenated".into(), "give each streamed call an entry of its own")
    } else {
        let place = before.chars().count() + 1;
        (format!("are not JSON, from character {place} on"), "write them as one JSON object")
    }
}

fn not_an_object(value: &Node) -> (String, &'static str) {
    if value.as_str().is_some_and(|inner| json::parse(inner).is_ok_and(|inner| inner.is_object())) {
        ("are double-encoded: a JSON string that holds the object".into(), "encode them once")
    } else {
        (format!("are {}, not an object", value.kind()), "write them as one JSON object")
    }
}
