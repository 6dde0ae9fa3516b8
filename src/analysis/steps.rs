//! Turns each call and its result into a step.

use std::collections::BTreeMap;

use super::effects::{Effect, effects};
use super::outcome::{Evidence, outcome};
use super::pairing::{self, Pair};
use super::report::Summary;
use super::runners::Runs;
use super::vocabulary::ToolKind;
use super::{Action, Outcome, Step, TestReport, Vocabulary, action, output, python};
use crate::model::{Conversation, ToolResult};

pub fn steps<'a>(conversation: &'a Conversation, vocabulary: &Vocabulary) -> Vec<Step<'a>> {
    let pairs = pairing::pair(conversation, &conversation.timeline).pairs;
    let mut reader = Reader { vocabulary, open_file: None, awaits_report: false };
    pairs.iter().enumerate().map(|(index, pair)| reader.step(index + 1, pair)).collect()
}

/// What one step needs to know of those before it.
struct Reader<'v> {
    vocabulary: &'v Vocabulary,
    /// The file that a tool such as SWE-agent's `edit` works on.
    open_file: Option<String>,
    /// The last test run gave no report yet, and no file has changed since it started.
    awaits_report: bool,
}

impl Reader<'_> {
    fn step<'a>(&mut self, number: usize, pair: &Pair<'a>) -> Step<'a> {
        let call = pair.call.item;
        let kind = self.vocabulary.kind_of(&call.name);
        let arguments = call.arguments.object();
        let mut step = Step {
            number,
            call,
            call_message: pair.call.message,
            result: pair.result.map(|result| result.item),
            result_message: pair.result.map(|result| result.message),
            action: action::action(kind, call, arguments.as_ref(), self.open_file.as_deref()),
            arguments,
            outcome: Outcome::Unanswered,
            tests: None,
            changed: Vec::new(),
            removed: Vec::new(),
            changed_after_tests: false,
            closing: self.vocabulary.is_closing_tool(&call.name),
            position: pair.call.position,
        };
        let effects = match &step.action {
            _ if kind == ToolKind::Test => vec![Effect::Runs(Runs::Tests)],
            _ if kind == ToolKind::Poll && self.awaits_report => vec![Effect::Runs(Runs::Perhaps)],
            _ if kind == ToolKind::Python => match &step.arguments {
                Some(arguments) => python::effects(arguments.str("code").unwrap_or("")),
                None => python::effects(&call.arguments.text()),
            },
            Action::Command(script) => effects(script),
            Action::Edit(edits) => edits.iter().map(Effect::of_edit).collect(),
            _ => Vec::new(),
        };
        self.judge(&mut step, kind, &effects);
        record_changes(&mut step, effects);
        self.remember(&step);
        step
    }

    /// Sets the step's outcome and test report.
    fn judge(&self, step: &mut Step<'_>, kind: ToolKind, effects: &[Effect]) {
        let text = step.result.map(ToolResult::text).unwrap_or_default();
        let json = output::parse_container(&text);
        let output = output::unwrap(&text, json.as_ref());
        if let Some(result) = step.result {
            let evidence =
                Evidence { text: &text, flag: result.flag, json: json.as_ref(), output: &output };
            step.outcome = outcome(&evidence, &step.action, self.vocabulary);
        }
        let runs = |effect: &Effect| match effect {
            Effect::Runs(runs) => Some(*runs),
            _ => None,
        };
        let Some(certainty) = effects.iter().filter_map(runs).max() else { return };
        let summary = match (step.outcome, kind) {
            (Outcome::Denied, _) => return,
            (Outcome::Unanswered, _) => Summary::default(),
            (_, ToolKind::Test) => Summary::of_test_tool(&output.text, json.as_ref()),
            _ => Summary::of(&output.text),
        };
        // Without a flag or an exit code, "error" may only be what a passing test printed first.
        let surely_failed = step.outcome == Outcome::Error
            && (output.exit_code.is_some() || step.result.is_some_and(|r| r.flag.is_some()));
        let ends_with_tests = effects.last().and_then(runs).is_some();
        let report = match summary.report() {
            TestReport::Passed { .. } if surely_failed && ends_with_tests => TestReport::Unreadable,
            TestReport::Failed { .. } if summary.is_mixed() && edits_between_runs(effects) => {
                TestReport::Unreadable
            }
            report => report,
        };
        match report {
            TestReport::Failed { .. } => step.outcome = Outcome::Error,
            TestReport::Passed { .. } if !surely_failed => step.outcome = Outcome::Ok,
            TestReport::Unreadable if certainty == Runs::Perhaps => return,
            // In `pytest | tail` the exit code is that of `tail`.
            TestReport::Unreadable if lacks_runner(&output.text) => step.outcome = Outcome::Error,
            _ => {}
        }
        step.tests = Some(report);
    }

    fn remember(&mut self, step: &Step<'_>) {
        match (step.call.name.as_str(), &step.action, step.outcome) {
            ("open", Action::Read(path), Outcome::Ok) => self.open_file = Some(path.clone()),
            ("create", _, Outcome::Ok) => self.open_file = step.changed.first().cloned(),
            _ => {}
        }
        if let Some(report) = step.tests {
            self.awaits_report = report == TestReport::Unreadable;
        } else if !step.changed.is_empty() {
            self.awaits_report = false;
        }
    }
}

fn lacks_runner(output: &str) -> bool {
    let first = output.trim_start().lines().next().unwrap_or("");
    first.contains(": No module named ") || first.contains(": command not found")
}

fn is_run(effect: &Effect) -> bool {
    matches!(effect, Effect::Runs(_))
}

/// In `pytest; sed -i …; pytest` only the last report counts, and we cannot tell them apart.
fn edits_between_runs(effects: &[Effect]) -> bool {
    match (effects.iter().position(is_run), effects.iter().rposition(is_run)) {
        (Some(first), Some(last)) => {
            effects[first..last].iter().any(|effect| effect.path().is_some())
        }
        _ => false,
    }
}

fn record_changes(step: &mut Step<'_>, effects: Vec<Effect>) {
    let last_run = effects.iter().rposition(is_run).filter(|_| step.tests.is_some());
    // A script that failed got at least as far as the tests whose report it printed.
    let reached = match (step.outcome, step.tests) {
        (Outcome::Ok, _) => effects.len(),
        (Outcome::Error, Some(report)) if report != TestReport::Unreadable => last_run.unwrap_or(0),
        _ => 0,
    };
    let mut is_removed = BTreeMap::new();
    for (index, effect) in effects.iter().enumerate().take(reached) {
        if let Some(path) = effect.path() {
            step.changed_after_tests |= last_run.is_some_and(|run| run < index);
            let path = path.strip_prefix("./").unwrap_or(path);
            if is_removed.insert(path, matches!(effect, Effect::Removes(_))).is_none() {
                step.changed.push(path.to_owned());
            }
        }
    }
    step.removed =
        is_removed.into_iter().filter(|(_, gone)| *gone).map(|(path, _)| path.into()).collect();
}
