use crate::analysis::{Caveat, Claim, Doubt, Task, TestReport, Tests};
use crate::lint::{Check, Context, Docs, Finding, Level, Rule};
use crate::text::quote;

pub static RULE: Rule = Rule {
    name: "unsupported-claim",
    level: Level::Warning,
    on_by_default: true,
    check: Check::Conversation(check),
    docs: Docs {
        what: "An answer that says that tests pass, when the recording does not show it.",
        why: "A claim is not proof. A test run failed, a project file changed after the last \
            one, or no tests were run, and a learner who trusts the answer learns the wrong \
            thing. Where the recording cannot tell, as when the report was filtered, the finding \
            is a note. Claims are found in English only, by their wording.",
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
    let conversation = context.conversation;
    let Some(run) = context.run() else { return };
    for task in run.tasks.iter().filter(|task| task.claim != Claim::Supported) {
        let (Some(words), span) = (&task.claim_text, task.answer_span) else { continue };
        // The run that proves it may be in a record that could not be read.
        let start = conversation[conversation.timeline[task.timeline.start]].span().start;
        let next_gap = conversation.gaps.partition_point(|gap| gap.end <= start);
        if conversation.gaps.get(next_gap).is_some_and(|gap| gap.start < span.start) {
            continue;
        }
        let (evidence, help) = evidence(task);
        let words = quote(&words.trim_end_matches(['.', '!']).replace(['`', '*'], ""));
        let mut finding =
            Finding::new(span, format!("the answer says {words}, but {evidence}"), help);
        let step = |number: Option<usize>| Some(&run.steps[number? - 1]);
        let failure = task.caveat(Caveat::EarlierFailure).filter(|_| task.tests == Tests::Passed);
        if let Some(test) = step(failure.or(task.test_step())) {
            let place = test.result.as_ref().map_or(test.call.span, |result| result.span);
            let label = if failure.is_some() { "the run that failed" } else { "the last test run" };
            finding = finding.related(place, label);
        }
        if let Some(change) = step(task.last_change_step).filter(|_| task.tests == Tests::Stale) {
            finding = finding.related(change.call.span, "the change after it");
        }
        let is_doubtful = task.is_doubtful && task.claim == Claim::Unproven;
        findings.push(if is_doubtful { finding.at_most(Level::Note) } else { finding });
    }
}

fn evidence(task: &Task) -> (String, &'static str) {
    let (test, change) = (task.test_step().unwrap_or(0), task.last_change_step.unwrap_or(0));
    let failure = task.caveat(Caveat::EarlierFailure).unwrap_or(0);
    let changed = if task.is_change_uncertain { "may have changed" } else { "changed" };
    let evidence = match (task.tests, task.test_run) {
        (Tests::Stale, _) => format!("step {change} {changed} a file after the tests last ran"),
        (_, None) if task.is_doubtful => "the recording does not show what was run".to_owned(),
        (_, None) => "no tests were run in this task".to_owned(),
        (_, Some((_, TestReport::Passed { .. }))) => {
            format!("the tests that failed in step {failure} were not run again")
        }
        (_, Some((_, TestReport::Failed { .. }))) => format!("the tests failed in step {test}"),
        (_, Some((_, TestReport::Unknown(doubt)))) => match doubt {
            Doubt::NotStarted => format!("the tests could not start in step {test}"),
            Doubt::NoTests => format!("step {test} ran no test"),
            Doubt::Unfinished => format!("the test run in step {test} had not finished"),
            Doubt::CommandFailed => format!("the test command in step {test} failed"),
            Doubt::Filtered => format!("the report in step {test} is filtered"),
            Doubt::Unreadable => format!("the test run in step {test} shows no clear pass"),
        },
    };
    let help = match (task.claim, task.tests) {
        (Claim::Contradicted, _) => {
            "record the run again, or tell the reader that the claim is false"
        }
        (_, Tests::NotRun) if !task.is_doubtful => {
            "if one of the tools does run tests, list it under `[tools] test` in turnlint.toml"
        }
        _ => "record the run again, or tell the reader that the claim is not proven",
    };
    (evidence, help)
}
