use crate::lint::context::name_call;
use crate::lint::{Check, Docs, Finding, Level, Rule, Scope};

pub static RULE: Rule = Rule {
    name: "duplicate-result",
    level: Level::Error,
    on_by_default: true,
    check: Check::Pairing(check),
    docs: Docs {
        what: "A second result for a call that was answered.",
        why: "Only one can be what the model saw, and an API refuses the conversation. Views show \
            the first.",
        bad: r#"[{"role": "user", "content": "List the files."},
 {"role": "assistant", "tool_calls": [{"id": "c1", "function": {"name": "ls", "arguments": "{}"}}]},
 {"role": "tool", "tool_call_id": "c1", "content": "a.txt"},
 {"role": "tool", "tool_call_id": "c1", "content": "a.txt"}]"#,
        good: r#"[{"role": "user", "content": "List the files."},
 {"role": "assistant", "tool_calls": [{"id": "c1", "function": {"name": "ls", "arguments": "{}"}}]},
 {"role": "tool", "tool_call_id": "c1", "content": "a.txt"}]"#,
        fix: "Remove one of them, or correct its id.",
    },
};

fn check(scope: &Scope<'_>, findings: &mut Vec<Finding>) {
    for stray in &scope.pairing.strays {
        let Some(pair) = stray.repeats.map(|index| &scope.pairing.pairs[index]) else { continue };
        let Some(first) = pair.result else { continue };
        // The id may have been used again, by a call that could not be read.
        let between = first.item.span.end..stray.result.item.span.start;
        let gaps = &scope.conversation.gaps;
        let next_gap = gaps.get(gaps.partition_point(|gap| gap.start < between.start));
        if next_gap.is_some_and(|gap| between.contains(&gap.start)) {
            continue;
        }
        let call = name_call(pair.call.item);
        let message = format!("{call} gets a second result{}", scope.in_request());
        findings.push(
            Finding::new(scope.result_span(stray.result), message, "remove one, or correct its id")
                .about_call(&pair.call.item.id)
                .related(scope.result_span(first), "the first result"),
        );
    }
}
