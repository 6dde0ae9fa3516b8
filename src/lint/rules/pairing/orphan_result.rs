use crate::lint::{Check, Docs, Finding, Level, Rule, Scope};
use crate::text::quote;

pub static RULE: Rule = Rule {
    name: "orphan-result",
    level: Level::Error,
    on_by_default: true,
    check: Check::Pairing(check),
    docs: Docs {
        what: "A result that answers no call.",
        why: "Its call was lost, its id is wrong, or a compaction cut between the two. An API \
            refuses such a conversation.",
        bad: r#"[{"role": "user", "content": "List the files."},
 {"role": "tool", "tool_call_id": "c1", "content": "a.txt"}]"#,
        good: r#"[{"role": "user", "content": "List the files."},
 {"role": "assistant", "tool_calls": [{"id": "c1", "function": {"name": "ls", "arguments": "{}"}}]},
 {"role": "tool", "tool_call_id": "c1", "content": "a.txt"}]"#,
        fix: "Restore the call, correct the id, or remove the result.",
    },
};

fn check(scope: &Scope<'_>, findings: &mut Vec<Finding>) {
    if scope.conversation.pairing.continues {
        return;
    }
    for stray in scope.pairing.strays.iter().filter(|stray| stray.repeats.is_none()) {
        let id = &stray.result.item.call_id;
        let lacks_id = id.is_none() && !stray.result.item.anonymous;
        if lacks_id || scope.call_may_be_lost(stray.result) {
            continue;
        }
        let result =
            id.as_deref().map_or("this result".into(), |id| format!("result {}", quote(id)));
        let help = match scope.request {
            Some(_) => "when history is shortened, drop a call and its result together",
            None => "restore the call, correct the id, or remove the result",
        };
        let message = format!("{result} answers no call{}", scope.in_request());
        findings.push(Finding::new(scope.result_span(stray.result), message, help).about_call(id));
    }
}
