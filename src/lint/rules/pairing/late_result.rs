use crate::lint::context::name_call;
use crate::lint::{Check, Docs, Finding, Level, Rule, Scope, fix};
use crate::model::Lateness;

pub static RULE: Rule = Rule {
    name: "late-result",
    level: Level::Error,
    on_by_default: true,
    check: Check::Pairing(check),
    docs: Docs {
        what: "A user or assistant turn between a call and its result.",
        why: "Chat completions and Anthropic's API need each result before the next turn. In a \
            camelCase transcript this is legal but will not convert, so it is a warning; in \
            formats that allow it, nothing is reported.",
        bad: r#"[{"role": "user", "content": "List the files."},
 {"role": "assistant", "tool_calls": [{"id": "c1", "function": {"name": "ls", "arguments": "{}"}}]},
 {"role": "user", "content": "Be quick."},
 {"role": "tool", "tool_call_id": "c1", "content": "a.txt"}]"#,
        good: r#"[{"role": "user", "content": "List the files."},
 {"role": "assistant", "tool_calls": [{"id": "c1", "function": {"name": "ls", "arguments": "{}"}}]},
 {"role": "tool", "tool_call_id": "c1", "content": "a.txt"},
 {"role": "user", "content": "Be quick."}]"#,
        fix: "Move the result up to its call. `turnlint check --fix --unsafe-fixes` does so.",
    },
};

fn check(scope: &Scope<'_>, findings: &mut Vec<Finding>) {
    let level = match scope.conversation.pairing.lateness {
        Lateness::Forbidden => Level::Error,
        Lateness::Unportable => Level::Warning,
        Lateness::Allowed => return,
    };
    for pair in scope.pairing.pairs.iter().filter(|pair| !pair.may_be_late) {
        let (Some(turn), Some(result)) = (pair.interrupted_by, pair.result) else { continue };
        let turn = &scope.conversation[turn];
        let (call, role) = (name_call(pair.call.item), turn.role.name());
        let message = format!(
            "the result of {call} comes after the {role}'s next turn{}",
            scope.in_request()
        );
        findings.push(
            Finding::new(scope.result_span(result), message, "move the result up to its call")
                .at_most(level)
                .about_call(&pair.call.item.id)
                .with_fix(scope.fix_for(pair, fix::MOVE_LATE))
                .related(scope.call_span(pair.call), "the call")
                .related(turn.span(), "the turn between them"),
        );
    }
}
