//! The view of a step: a tool call and its result, shown together.

use serde::Serialize;

use super::block::tool_call;
use super::figures::{name, path_end, preview};
use super::flaws::{Flaw, Flaws};
use super::link::{Link, anchor};
use super::{Block, Tone};
use crate::analysis::{self, Action, Doubt, Outcome, PlanStatus, Run, TestReport};
use crate::input::json::{Node, write};
use crate::model::Conversation;
use crate::text::count;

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
    pub subagents: Vec<Link>,
    pub flaws: Vec<Flaw>,
    /// The lesson author's note on this step, already rendered in the output format.
    pub note: Option<String>,
}

pub fn steps(conversation: &Conversation, run: &Run, flaws: &mut Flaws) -> Vec<Step> {
    let first_plan = run.steps.iter().find(|step| matches!(step.action, Action::Plan(_)));
    let view = |step: &analysis::Step| {
        let flaws = flaws.take(
            [Some(step.call.span), step.result.as_ref().map(|r| r.span)].into_iter().flatten(),
        );
        let (call, result) = tool_call::blocks(step);
        let (status, tone) = status(step);
        let is_notable = matches!(step.action, Action::Edit(_))
            || matches!(tone, Tone::Bad | Tone::Warn)
            || step.tests.is_some()
            || step.changes_files()
            || first_plan.is_some_and(|plan| plan.number == step.number)
            || result.iter().any(|block| matches!(block, Block::Image { .. }));
        Step {
            number: step.number,
            anchor: anchor(conversation.number, "step", step.number),
            tool: tool_name(step),
            call_id: step.call.id.as_deref().map(name),
            summary: preview(&summary(step), SUMMARY_CHARACTERS),
            outcome: step.outcome,
            status,
            tone,
            open: is_notable || !flaws.is_empty(),
            call,
            result,
            changed: step.changed().map(|path| name(path)).collect(),
            subagents: Vec::new(),
            flaws,
            note: None,
        }
    };
    run.steps.iter().map(view).collect()
}

pub fn tool_name(step: &analysis::Step) -> String {
    Some(name(&step.call.name)).filter(|name| !name.is_empty()).unwrap_or("(no tool)".into())
}

/// True if a missing result is expected: the call ends the run, or shares its batch's output.
pub fn needs_no_result(step: &analysis::Step) -> bool {
    step.outcome == Outcome::Unanswered && (step.closing || step.call.shares_output)
}

fn status(step: &analysis::Step) -> (String, Tone) {
    let tests = |number: Option<u64>, verb: &str| match number {
        Some(number @ 1..) => format!("{} {verb}", count(number as usize, "test")),
        _ => format!("Tests {verb}"),
    };
    match (step.outcome, step.tests) {
        (Outcome::Unanswered, _) if step.closing => ("Ends the run".into(), Tone::Plain),
        (Outcome::Unanswered, _) if needs_no_result(step) => {
            ("Output with its batch".into(), Tone::Plain)
        }
        (Outcome::Unanswered, _) => ("No result".into(), Tone::Warn),
        (Outcome::Denied, _) => ("Denied".into(), Tone::Warn),
        (_, Some(TestReport::Failed { failed })) => (tests(failed, "failed"), Tone::Bad),
        (_, Some(TestReport::Unknown(Doubt::NotStarted))) => {
            ("Tests could not start".into(), Tone::Bad)
        }
        (Outcome::Error, _) => ("Error".into(), Tone::Bad),
        (Outcome::Ok, Some(TestReport::Unknown(Doubt::Unfinished))) => {
            ("Tests not finished".into(), Tone::Plain)
        }
        (Outcome::Ok, Some(TestReport::Passed { passed })) => (tests(passed, "passed"), Tone::Good),
        (Outcome::Ok, _) if step.result.is_none() => ("Output with its batch".into(), Tone::Plain),
        (Outcome::Ok, _) => ("OK".into(), Tone::Good),
    }
}

fn summary(step: &analysis::Step) -> String {
    match &step.action {
        Action::Edit(edits) => {
            edits.iter().map(|e| path_end(&e.path)).collect::<Vec<_>>().join(", ")
        }
        Action::Command(script) => script.clone(),
        Action::Read(path) => path_end(path),
        Action::Plan(items) => {
            let done = items.iter().filter(|item| item.status == PlanStatus::Done).count();
            format!("{done} of {} done", items.len())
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
