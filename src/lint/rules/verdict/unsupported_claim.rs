use crate::analysis::{Claim, Task, Tests, may_claim};
use crate::lint::{Check, Context, Docs, Finding, Level, Rule};
use crate::text::quote;

pub static RULE: Rule = Rule {
    name: "unsupported-claim",
    level: Level::Warning,
    on_by_default: true,
    check: Check::Conversation(check),
    docs: Docs {
        what: "An answer that says that tests pass, when the recording does not show it.",
        why: "A claim is not proof. The last test run failed, a file changed after it, its \
            report cannot be read, or no tests were run, and a learner who trusts the answer \
            learns the wrong thing. Claims are found in English only, by their wording.",
        bad: r#"[{"role": "user", "content": "Fix the tests."},
 {"role": "assistant", "tool_calls": [{"id": "c1", "function": {"name": "run_tests", "arguments": "{}"}}]},
 {"role": "tool", "tool_call_id": "c1", "content": "1 failed, 5 passed in 0.02s"},
 {"role": "assistant", "content": "All tests pass."}]"#,
        good: r#"[{"role": "user", "content": "Fix the tests."},
 {"role": "assistant", "tool_calls": [{"id": "c1", "function": {"name": "run_tests", "arguments": "{}"}}]},
 {"role": "tool", "tool_call_id": "c1", "content": "1 failed, 5 passed in 0.02s"},
 {"role": "assistant", "content": "One test still fails."}]"#,
        fix: "Record the run again, or teach the false claim on purpose with \
            `allow: [unsupported-claim]` in its lesson. If the tests ran in a tool that is not \
            known, list it under `[tools] test` in `turnlint.toml`.",
    },
};

fn check(context: &Context<'_>, findings: &mut Vec<Finding>) {
    let (conversation, vocabulary) = (context.conversation, context.file.vocabulary);
    if !may_claim(conversation, vocabulary) {
        return;
    }
    let run = context.file.cache.run(conversation);
    for task in run.tasks.iter().filter(|task| task.claim != Claim::Supported) {
        let Some((words, span)) = &task.claim_words else { continue };
        // The run that proves it may be in a record that could not be read.
        let start = conversation[conversation.timeline[task.timeline.start]].span().start;
        let next_gap = conversation.gaps.partition_point(|gap| gap.end <= start);
        if conversation.gaps.get(next_gap).is_some_and(|gap| gap.start < span.start) {
            continue;
        }
        let (evidence, help) = evidence(task);
        let words = quote(&words.trim_end_matches(['.', '!']).replace(['`', '*'], ""));
        let mut finding =
            Finding::new(*span, format!("the answer says {words}, but {evidence}"), help);
        let step = |number: Option<usize>| Some(&run.steps[number? - 1]);
        if let Some(test) = step(task.last_test_step) {
            let place = test.result.as_ref().map_or(test.call.span, |result| result.span);
            finding = finding.related(place, "the last test run");
        }
        if let Some(change) = step(task.last_change_step).filter(|_| task.tests == Tests::Stale) {
            finding = finding.related(change.call.span, "the change after it");
        }
        findings.push(finding);
    }
}

fn evidence(task: &Task) -> (String, &'static str) {
    const AGAIN: &str = "record the run again, or tell the reader that the claim is not proven";
    let (test, change) = (task.last_test_step.unwrap_or(0), task.last_change_step.unwrap_or(0));
    match task.tests {
        Tests::Failed => (
            format!("the tests failed in step {test}"),
            "record the run again, or tell the reader that the claim is false",
        ),
        Tests::Stale => (format!("step {change} changed a file after the tests last ran"), AGAIN),
        Tests::NotRun => (
            "no tests were run in this task".to_owned(),
            "if one of the tools does run tests, list it under `[tools] test` in turnlint.toml",
        ),
        Tests::Unknown | Tests::Passed => {
            (format!("the test run in step {test} shows no clear pass"), AGAIN)
        }
    }
}
