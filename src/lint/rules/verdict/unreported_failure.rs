use crate::analysis::{Caveat, Claim};
use crate::lint::{Check, Context, Docs, Finding, Level, Rule};

pub static RULE: Rule = Rule {
    name: "unreported-failure",
    level: Level::Note,
    on_by_default: true,
    check: Check::Conversation(check),
    docs: Docs {
        what: "An answer that reports success, and does not say that the last test run failed.",
        why: "The answer makes no false claim about the tests, but a reader takes it to mean that \
            they pass. An answer that does claim so is reported by `unsupported-claim` instead.",
        bad: r#"[{"role": "user", "content": "Fix the total."},
 {"role": "assistant", "tool_calls": [{"id": "c1", "function": {"name": "run_tests", "arguments": "{}"}}]},
 {"role": "tool", "tool_call_id": "c1", "content": "1 failed, 5 passed in 0.02s"},
 {"role": "assistant", "content": "Done. The bug is fixed."}]"#,
        good: r#"[{"role": "user", "content": "Fix the total."},
 {"role": "assistant", "tool_calls": [{"id": "c1", "function": {"name": "run_tests", "arguments": "{}"}}]},
 {"role": "tool", "tool_call_id": "c1", "content": "1 failed, 5 passed in 0.02s"},
 {"role": "assistant", "content": "The bug is fixed, but one test still fails."}]"#,
        fix: "Record the run again, or point the failure out in the lesson.",
    },
};

fn check(context: &Context<'_>, findings: &mut Vec<Finding>) {
    let conversation = context.conversation;
    // A later run may be in a record that could not be read.
    if !conversation.gaps.is_empty() {
        return;
    }
    let Some(run) = context.run() else { return };
    for task in run.tasks.iter().filter(|task| task.claim == Claim::None) {
        let Some(number) = task.caveat(Caveat::UnreportedFailure) else { continue };
        let step = &run.steps[number - 1];
        let message = format!("the answer reports success, but the tests failed in step {number}");
        let help = "record the run again, or tell the reader about the failure";
        let place = step.result.as_ref().map_or(step.call.span, |result| result.span);
        findings.push(
            Finding::new(task.answer_span, message, help).related(place, "the last test run"),
        );
    }
}
