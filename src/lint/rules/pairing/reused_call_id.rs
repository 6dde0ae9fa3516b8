use crate::lint::{Check, Docs, Finding, Level, Rule, Scope};
use crate::model::pairing::IdUse;
use crate::text::quote;

pub static RULE: Rule = Rule {
    name: "reused-call-id",
    level: Level::Note,
    on_by_default: true,
    check: Check::Pairing(check),
    docs: Docs {
        what: "An id that is used again after its call was answered.",
        why: "Some models restart their call numbers in each turn. turnlint pairs each result with \
            the open call, but a tool that keeps one table of ids will mix them up.",
        bad: r#"[{"role": "user", "content": "List the files."},
 {"role": "assistant", "tool_calls": [{"id": "c1", "function": {"name": "ls", "arguments": "{}"}}]},
 {"role": "tool", "tool_call_id": "c1", "content": "a.txt"},
 {"role": "assistant", "tool_calls": [{"id": "c1", "function": {"name": "pwd", "arguments": "{}"}}]},
 {"role": "tool", "tool_call_id": "c1", "content": "/app"}]"#,
        good: r#"[{"role": "user", "content": "List the files."},
 {"role": "assistant", "tool_calls": [{"id": "c1", "function": {"name": "ls", "arguments": "{}"}}]},
 {"role": "tool", "tool_call_id": "c1", "content": "a.txt"},
 {"role": "assistant", "tool_calls": [{"id": "c2", "function": {"name": "pwd", "arguments": "{}"}}]},
 {"role": "tool", "tool_call_id": "c2", "content": "/app"}]"#,
        fix: "Give each call its own id, if such a tool must read the file.",
    },
};

fn check(scope: &Scope<'_>, findings: &mut Vec<Finding>) {
    for pair in &scope.pairing.pairs {
        let (Some((earlier, IdUse::Answered)), Some(id)) = (pair.same_id, &pair.call.item.id)
        else {
            continue;
        };
        let message = format!("the id {} was used by an earlier call", quote(id));
        findings.push(
            Finding::new(scope.call_span(pair.call), message, "give each call its own id")
                .about_call(&pair.call.item.id)
                .related(scope.call_span(scope.pairing.pairs[earlier].call), "the earlier call"),
        );
    }
}
