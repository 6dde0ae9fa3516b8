use crate::lint::context::name_call;
use crate::lint::{Check, Docs, Finding, Level, Rule, Scope, fix};

pub static RULE: Rule = Rule {
    name: "result-before-call",
    level: Level::Error,
    on_by_default: true,
    check: Check::Pairing(check),
    docs: Docs {
        what: "A result that comes before its call.",
        why: "The recorder wrote them in the wrong order, so the story reads backwards and an API \
            refuses it. The two still pair.",
        bad: r#"[{"role": "user", "content": "List the files."},
 {"role": "tool", "tool_call_id": "c1", "content": "a.txt"},
 {"role": "assistant", "tool_calls": [{"id": "c1", "function": {"name": "ls", "arguments": "{}"}}]}]"#,
        good: r#"[{"role": "user", "content": "List the files."},
 {"role": "assistant", "tool_calls": [{"id": "c1", "function": {"name": "ls", "arguments": "{}"}}]},
 {"role": "tool", "tool_call_id": "c1", "content": "a.txt"}]"#,
        fix: "Move the result after its call.",
    },
};

fn check(scope: &Scope<'_>, findings: &mut Vec<Finding>) {
    for pair in scope.pairing.pairs.iter().filter(|pair| pair.result_came_first()) {
        let Some(result) = pair.result else { continue };
        let call = name_call(pair.call.item);
        let message = format!("the result of {call} comes before the call{}", scope.in_request());
        findings.push(
            Finding::new(scope.result_span(result), message, "move the result after its call")
                .about_call(&pair.call.item.id)
                .with_fix(scope.fix_for(pair, fix::MOVE_EARLY))
                .related(scope.call_span(pair.call), "the call"),
        );
    }
}
