use crate::lint::{Check, Docs, Finding, Level, Rule, Scope};
use crate::model::pairing::IdUse;
use crate::text::quote;

pub static RULE: Rule = Rule {
    name: "duplicate-call-id",
    level: Level::Error,
    on_by_default: true,
    check: Check::Pairing(check),
    docs: Docs {
        what: "Two open calls with the same id.",
        why: "The results cannot be matched to their calls by id. turnlint pairs them in order; an \
            API refuses them.",
        bad: r#"[{"role": "user", "content": "List the files."},
 {"role": "assistant", "tool_calls": [
  {"id": "c1", "function": {"name": "ls", "arguments": "{}"}},
  {"id": "c1", "function": {"name": "pwd", "arguments": "{}"}}]},
 {"role": "tool", "tool_call_id": "c1", "content": "a.txt"},
 {"role": "tool", "tool_call_id": "c1", "content": "/app"}]"#,
        good: r#"[{"role": "user", "content": "List the files."},
 {"role": "assistant", "tool_calls": [
  {"id": "c1", "function": {"name": "ls", "arguments": "{}"}},
  {"id": "c2", "function": {"name": "pwd", "arguments": "{}"}}]},
 {"role": "tool", "tool_call_id": "c1", "content": "a.txt"},
 {"role": "tool", "tool_call_id": "c2", "content": "/app"}]"#,
        fix: "Give each call its own id, and its result the same.",
    },
};

fn check(scope: &Scope<'_>, findings: &mut Vec<Finding>) {
    for pair in &scope.pairing.pairs {
        let (Some((earlier, IdUse::Open)), Some(id)) = (pair.same_id, &pair.call.item.id) else {
            continue;
        };
        let message = format!("two open calls have the id {}{}", quote(id), scope.in_request());
        let help = "give each call its own id, and its result the same";
        findings.push(
            Finding::new(scope.call_span(pair.call), message, help)
                .about_call(&pair.call.item.id)
                .related(scope.call_span(scope.pairing.pairs[earlier].call), "the other call"),
        );
    }
}
