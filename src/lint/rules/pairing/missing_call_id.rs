use crate::lint::context::name_call;
use crate::lint::{Check, Docs, Finding, Level, Rule, Scope};
use crate::model::ToolResult;

pub static RULE: Rule = Rule {
    name: "missing-call-id",
    level: Level::Error,
    on_by_default: true,
    check: Check::Pairing(check),
    docs: Docs {
        what: "A call or a result whose id is absent or empty, in a format that needs one.",
        why: "Without ids, only position ties a result to its call. turnlint pairs them by \
            position, with one finding per pair; an API refuses them.",
        bad: r#"[{"role": "user", "content": "List the files."},
 {"role": "assistant", "tool_calls": [{"id": "", "function": {"name": "ls", "arguments": "{}"}}]},
 {"role": "tool", "tool_call_id": "", "content": "a.txt"}]"#,
        good: r#"[{"role": "user", "content": "List the files."},
 {"role": "assistant", "tool_calls": [{"id": "c1", "function": {"name": "ls", "arguments": "{}"}}]},
 {"role": "tool", "tool_call_id": "c1", "content": "a.txt"}]"#,
        fix: "Give the call an id, and its result the same.",
    },
};

fn check(scope: &Scope<'_>, findings: &mut Vec<Finding>) {
    const HELP: &str = "give the call an id, and its result the same";
    let lacks_id = |result: &ToolResult| result.call_id.is_none() && !result.anonymous;
    for pair in &scope.pairing.pairs {
        let (call, span) = (pair.call.item, scope.call_span(pair.call));
        if call.id.is_none() && !call.anonymous {
            let finding = Finding::new(span, format!("{} has no id", name_call(call)), HELP);
            findings.push(match pair.result {
                Some(result) => finding.related(scope.result_span(result), "taken as its result"),
                None => finding,
            });
        } else if let Some(result) = pair.result.filter(|r| lacks_id(r.item) && !call.anonymous) {
            let message = format!("the result of {} has no id", name_call(call));
            findings.push(
                Finding::new(scope.result_span(result), message, "give it the id of its call")
                    .about_call(&call.id)
                    .related(span, "taken as its call"),
            );
        }
    }
    for stray in scope.pairing.strays.iter().filter(|stray| lacks_id(stray.result.item)) {
        let message = "this result has no id, and no call is open for it";
        findings.push(Finding::new(scope.result_span(stray.result), message, HELP));
    }
}
