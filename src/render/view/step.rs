//! The view of a step: a tool call and its result, shown together.

use serde::Serialize;

use super::block::{folds, tool_call};
use super::figures::{name, path_end, preview};
use super::flaws::{Flaw, Flaws};
use super::link::{Link, anchor};
use super::{Block, Tone};
use crate::analysis::{self, Action, Doubt, Outcome, PlanStatus, Run, TestReport};
use crate::input::json::{Node, write};
use crate::model::Conversation;
use crate::text::strings::{Strings, t};

const SUMMARY_CHARACTERS: usize = 100;
/// The arguments that best summarise a call, in order of preference.
const SUMMARY_KEYS: &[&str] = &["description", "query", "pattern", "url", "goal", "title", "path"];

#[derive(Clone, Debug, Serialize)]
pub struct Step {
    pub number: usize,
    pub anchor: String,
    pub tool: String,
    pub call_id: Option<String>,
    pub summary: String,
    pub outcome: Outcome,
    /// The outcome in words: "OK", "1 test failed".
    pub status: String,
    pub tone: Tone,
    /// True if the step starts expanded, as for an edit, a test run or a failure.
    pub open: bool,
    pub call: Vec<Block>,
    pub result: Vec<Block>,
    pub changed: Vec<String>,
    /// True if it changed any file, even one that is unnamed or outside the project.
    pub edits: bool,
    pub runs_tests: bool,
    /// The lines of `result` that report a failure.
    pub failures: Vec<String>,
    pub subagents: Vec<Link>,
    pub flaws: Vec<Flaw>,
    /// The lesson author's note on this step, already rendered in the output format.
    pub note: Option<String>,
}

impl Step {
    /// A copy with only the call, and nothing that shows how it ended.
    pub fn without_result(&self) -> Self {
        let mut call = self.call.clone();
        for block in &mut call {
            if let Block::Diff { applied, unknown, .. } = block {
                (*applied, *unknown) = (true, false);
            }
        }
        let (result, status, failures) = Default::default();
        Self { call, result, status, failures, tone: Tone::Plain, note: None, ..self.clone() }
    }
}

pub fn steps(
    conversation: &Conversation,
    run: &Run,
    flaws: &mut Flaws,
    strings: &Strings,
) -> Vec<Step> {
    let first_plan = run.steps.iter().find(|step| matches!(step.action, Action::Plan(_)));
    let view = |step: &analysis::Step| {
        let flaws = flaws.take(
            [Some(step.call.span), step.result.as_ref().map(|r| r.span)].into_iter().flatten(),
        );
        let (call, result) = tool_call::blocks(step, strings);
        let (status, tone) = status(step, strings);
        let is_notable = matches!(step.action, Action::Edit(_))
            || matches!(tone, Tone::Bad | Tone::Warn)
            || step.tests.is_some()
            || step.changes_files()
            || first_plan.is_some_and(|plan| plan.number == step.number)
            || result.iter().any(|block| matches!(block, Block::Image { .. }));
        Step {
            number: step.number,
            anchor: anchor(conversation.number, "step", step.number),
            tool: tool_name(step, strings),
            call_id: step.call.id.as_deref().map(name),
            summary: preview(&summary(step, strings), SUMMARY_CHARACTERS),
            outcome: step.outcome,
            status,
            tone,
            open: is_notable || !flaws.is_empty(),
            failures: folds::failure_lines(&result),
            call,
            result,
            changed: step.changed().map(|path| name(path)).collect(),
            edits: step.changes_files(),
            runs_tests: step.tests.is_some(),
            subagents: Vec::new(),
            flaws,
            note: None,
        }
    };
    run.steps.iter().map(view).collect()
}

pub fn tool_name(step: &analysis::Step, strings: &Strings) -> String {
    Some(name(&step.call.name))
        .filter(|name| !name.is_empty())
        .unwrap_or_else(|| t!(strings, "no-tool"))
}

/// True if a missing result is expected: the call ends the run, or shares its batch's output.
pub fn needs_no_result(step: &analysis::Step) -> bool {
    step.outcome == Outcome::Unanswered && (step.closing || step.call.shares_output)
}

fn status(step: &analysis::Step, strings: &Strings) -> (String, Tone) {
    let (key, tone) = match (step.outcome, step.tests) {
        (Outcome::Unanswered, _) if step.closing => ("status-closing", Tone::Plain),
        (Outcome::Unanswered, _) if needs_no_result(step) => ("status-batch", Tone::Plain),
        (Outcome::Unanswered, _) => ("status-no-result", Tone::Warn),
        (Outcome::Denied, _) => ("status-denied", Tone::Warn),
        (_, Some(TestReport::Failed { failed: Some(count @ 1..) })) => {
            return (t!(strings, "status-failed-count", count = count), Tone::Bad);
        }
        (_, Some(TestReport::Failed { .. })) => ("status-failed", Tone::Bad),
        (_, Some(TestReport::Unknown(Doubt::NotStarted))) => ("status-not-started", Tone::Bad),
        (Outcome::Error, _) => ("status-error", Tone::Bad),
        (_, Some(TestReport::Unknown(Doubt::Unfinished))) => ("status-unfinished", Tone::Plain),
        (_, Some(TestReport::Passed { passed: Some(count @ 1..) })) => {
            return (t!(strings, "status-passed-count", count = count), Tone::Good);
        }
        (_, Some(TestReport::Passed { .. })) => ("status-passed", Tone::Good),
        _ if step.result.is_none() => ("status-batch", Tone::Plain),
        _ => ("status-ok", Tone::Good),
    };
    (t!(strings, key), tone)
}

fn summary(step: &analysis::Step, strings: &Strings) -> String {
    match &step.action {
        Action::Edit(edits) => {
            edits.iter().map(|e| path_end(&e.path)).collect::<Vec<_>>().join(", ")
        }
        Action::Command(script) => script.clone(),
        Action::Read(path) => path_end(path),
        Action::Plan(items) => {
            let done = items.iter().filter(|item| item.status == PlanStatus::Done).count();
            t!(strings, "plan-progress", done = done, total = items.len())
        }
        Action::Other => match &step.arguments {
            Some(arguments) => summarise_arguments(arguments),
            None => step.call.arguments.text().into_owned(),
        },
    }
}

/// Summarises a call's arguments: one of [`SUMMARY_KEYS`] if present, else the first eight.
pub fn summarise_arguments(arguments: &Node) -> String {
    if let Some(text) = SUMMARY_KEYS.iter().find_map(|key| arguments.str(key)) {
        return text.to_owned();
    }
    let pairs = arguments.members().iter().filter(|member| !member.value.is_null()).map(|member| {
        match (member.value.as_str(), arguments.members().len()) {
            (Some(text), 1) => text.to_owned(),
            (Some(text), _) => format!("{}: {text}", member.key),
            (None, _) => format!("{}: {}", member.key, write::spaced(&member.value)),
        }
    });
    pairs.take(8).collect::<Vec<_>>().join(", ")
}
