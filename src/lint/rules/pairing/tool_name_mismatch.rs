use crate::lint::context::name_call;
use crate::lint::{Check, Context, Docs, Finding, Level, Rule};
use crate::text::quote;

pub static RULE: Rule = Rule {
    name: "tool-name-mismatch",
    level: Level::Error,
    on_by_default: true,
    check: Check::Conversation(check),
    docs: Docs {
        what: "A result that names a different tool from its call.",
        why: "Either the name or the id is wrong, and with a wrong id the learner reads one tool's \
            output as another's.",
        bad: r#"[{"role": "user", "content": "List the files."},
 {"role": "assistant", "tool_calls": [{"id": "c1", "function": {"name": "ls", "arguments": "{}"}}]},
 {"role": "tool", "tool_call_id": "c1", "name": "pwd", "content": "a.txt"}]"#,
        good: r#"[{"role": "user", "content": "List the files."},
 {"role": "assistant", "tool_calls": [{"id": "c1", "function": {"name": "ls", "arguments": "{}"}}]},
 {"role": "tool", "tool_call_id": "c1", "name": "ls", "content": "a.txt"}]"#,
        fix: "Correct the result's name or its id.",
    },
};

fn check(context: &Context<'_>, findings: &mut Vec<Finding>) {
    for pair in &context.timeline.pairing.pairs {
        let call = pair.call.item;
        let Some(named) = pair.result.and_then(|result| result.item.tool_name.as_ref()) else {
            continue;
        };
        if named.text != call.name && !named.text.is_empty() && !call.name.is_empty() {
            let message = format!("the result of {} names {}", name_call(call), quote(&named.text));
            findings.push(
                Finding::new(named.span, message, "correct the result's name, or its id")
                    .about_call(&call.id)
                    .related(call.name_span, "the tool that was called"),
            );
        }
    }
}
