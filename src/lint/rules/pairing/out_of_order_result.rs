use crate::lint::context::name_call;
use crate::lint::{Check, Docs, Finding, Level, Rule, Scope, fix};
use crate::model::pairing::Pair;

pub static RULE: Rule = Rule {
    name: "out-of-order-result",
    level: Level::Warning,
    on_by_default: true,
    check: Check::Pairing(check),
    docs: Docs {
        what: "The results of one batch of calls, in a different order from the calls.",
        why: "It is legal, but a learner, or a tool that pairs by position, assumes that the first \
            result belongs to the first call. There is one finding per batch.",
        bad: r#"[{"role": "user", "content": "List the files."},
 {"role": "assistant", "tool_calls": [
  {"id": "c1", "function": {"name": "ls", "arguments": "{}"}},
  {"id": "c2", "function": {"name": "pwd", "arguments": "{}"}}]},
 {"role": "tool", "tool_call_id": "c2", "content": "/app"},
 {"role": "tool", "tool_call_id": "c1", "content": "a.txt"}]"#,
        good: r#"[{"role": "user", "content": "List the files."},
 {"role": "assistant", "tool_calls": [
  {"id": "c1", "function": {"name": "ls", "arguments": "{}"}},
  {"id": "c2", "function": {"name": "pwd", "arguments": "{}"}}]},
 {"role": "tool", "tool_call_id": "c1", "content": "a.txt"},
 {"role": "tool", "tool_call_id": "c2", "content": "/app"}]"#,
        fix: "Run `turnlint check --fix`.",
    },
};

fn check(scope: &Scope<'_>, findings: &mut Vec<Finding>) {
    if scope.conversation.pairing.any_order {
        return;
    }
    for batch in scope.pairing.pairs.chunk_by(|a, b| a.call.position == b.call.position) {
        // A result that is early or late has its own finding.
        let in_time = |pair: &&Pair<'_>| !pair.result_came_first() && pair.interrupted_by.is_none();
        let answered =
            || batch.iter().filter(in_time).filter_map(|pair| Some((pair, pair.result?)));
        if answered().is_sorted_by_key(|(_, result)| result.order) {
            continue;
        }
        let mut by_result: Vec<_> = answered().collect();
        by_result.sort_by_key(|(_, result)| result.order);
        let mut places = by_result.into_iter().zip(answered());
        let misplaced =
            places.find(|((early, _), (expected, _))| early.call.order != expected.call.order);
        let Some(((early, result), (expected, expected_result))) = misplaced else { continue };
        let message = format!(
            "{} is answered before {}{}",
            name_call(early.call.item),
            name_call(expected.call.item),
            scope.in_request()
        );
        let help = "put the results in the order of their calls; `turnlint check --fix` does";
        findings.push(
            Finding::new(scope.result_span(result), message, help)
                .about_call(&early.call.item.id)
                .with_fix(scope.fix_for(early, fix::SORT_RESULTS))
                .related(scope.call_span(early.call), "the call that it answers")
                .related(scope.result_span(expected_result), "the result that should come first"),
        );
    }
}
