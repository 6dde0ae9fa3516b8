//! Turns each call and its result into a step.

pub mod action;
pub mod contents;
pub mod outcome;
pub mod output;

use self::contents::ContentKind;
use self::outcome::{ParsedResult, json_is_failure, outcome};
use super::files::changes;
use super::files::paths::Paths;
use super::shell::effects::{self, Effect, Stage};
use super::shell::python;
use super::test_reports::Summary;
use super::test_reports::runners::Runs;
use super::vocabulary::ToolKind;
use super::{Action, Outcome, Step, TestReport, Vocabulary};
use crate::input::json::Node;
use crate::model::pairing::{self, Pair};
use crate::model::{Conversation, ToolResult};

pub fn steps(conversation: &Conversation, vocabulary: &Vocabulary) -> Vec<Step> {
    let pairs = pairing::pair(conversation, &conversation.timeline).pairs;
    let mut builder =
        StepBuilder { vocabulary, open_file: None, awaits_report: false, paths: Paths::default() };
    pairs.iter().enumerate().map(|(index, pair)| builder.step(index + 1, pair)).collect()
}

/// Builds steps in order, carrying the state that a step needs from earlier ones.
struct StepBuilder<'v> {
    vocabulary: &'v Vocabulary,
    /// The file that a tool such as SWE-agent's `edit` works on.
    open_file: Option<String>,
    /// The last test run has printed no report yet, and no file has changed since it started.
    awaits_report: bool,
    paths: Paths,
}

impl StepBuilder<'_> {
    fn step(&mut self, number: usize, pair: &Pair<'_>) -> Step {
        let (call, result) = (pair.call.item, pair.result.map(|result| result.item));
        let kind = self.vocabulary.kind_of(&call.name);
        let arguments = call.arguments.object();
        let mut step = Step {
            number,
            call: call.clone(),
            call_message: pair.call.message,
            result: result.cloned(),
            result_message: pair.result.map(|result| result.message),
            action: action::action(kind, call, arguments.as_ref(), self.open_file.as_deref()),
            arguments,
            outcome: Outcome::Unanswered,
            tests: None,
            changed: Vec::new(),
            removed: Vec::new(),
            changed_unnamed: false,
            changed_after_tests: false,
            closing: self.vocabulary.is_closing_tool(&call.name),
            position: pair.call.position,
        };
        let stages = self.stages(&step, kind);
        let text = result.map(ToolResult::text).unwrap_or_default();
        let json = output::parse_container(&text);
        let output = output::unwrap(&text, json.as_ref());
        let flag = result.and_then(|result| result.flag);
        let parsed = ParsedResult { text: &text, flag, json: json.as_ref(), output: &output };
        if step.result.is_some() {
            let content_kind = ContentKind::of(&step.action, kind, &stages);
            step.outcome = outcome(&parsed, &step.action, content_kind, self.vocabulary);
        }
        read_report(&mut step, kind, &stages, &parsed);
        changes::record(&mut step, &stages, &output, &mut self.paths);
        self.remember(&step);
        step
    }

    fn stages(&self, step: &Step, kind: ToolKind) -> Vec<Stage> {
        let effects = match &step.action {
            _ if kind == ToolKind::Test => vec![Effect::Runs(Runs::Tests)],
            _ if kind == ToolKind::Poll && self.awaits_report => vec![Effect::Runs(Runs::Maybe)],
            _ if kind == ToolKind::Python => match &step.arguments {
                Some(arguments) => python::effects(arguments.str("code").unwrap_or("")),
                None => python::effects(&step.call.arguments.text()),
            },
            Action::Command(script) => return effects::stages(script),
            _ if step.arguments.as_ref().is_some_and(is_dry_run) => Vec::new(),
            Action::Edit(edits) => edits.iter().map(Effect::of_edit).collect(),
            _ if kind == ToolKind::Edit => vec![Effect::Unnamed],
            _ => Vec::new(),
        };
        vec![Stage { effects, ..Stage::default() }]
    }

    fn remember(&mut self, step: &Step) {
        match (step.call.name.as_str(), &step.action, step.outcome) {
            ("open", Action::Read(path), Outcome::Ok) => self.open_file = Some(path.clone()),
            ("create", _, Outcome::Ok) => self.open_file = step.changed.first().cloned(),
            _ => {}
        }
        if let Some(report) = step.tests {
            self.awaits_report = report == TestReport::Unreadable;
        } else if step.changes_files() {
            self.awaits_report = false;
        }
    }
}

/// Sets the step's test report, which may overrule its outcome.
fn read_report(step: &mut Step, kind: ToolKind, stages: &[Stage], result: &ParsedResult<'_>) {
    let Some(certainty) = stages.iter().filter_map(Stage::runs).max() else { return };
    let output = result.output;
    let summary = match (step.outcome, kind) {
        (Outcome::Denied, _) => return,
        (Outcome::Unanswered, _) => Summary::default(),
        (_, ToolKind::Test) => Summary::of_test_tool(&output.text, result.json),
        _ => Summary::of(&output.text),
    };
    // Without a flag or exit code, "error" may just be text that a passing test printed first.
    let surely_failed = step.outcome == Outcome::Error
        && (output.exit_code.is_some()
            || result.flag.is_some()
            || result.json.is_some_and(json_is_failure));
    let ends_with_tests = stages.last().and_then(|stage| stage.effects.last()?.runs()).is_some();
    let report = match summary.report() {
        TestReport::Passed { .. } if surely_failed && ends_with_tests => TestReport::Unreadable,
        TestReport::Failed { .. } if summary.is_mixed() && edits_between_runs(stages) => {
            TestReport::Unreadable
        }
        report => report,
    };
    match report {
        TestReport::Failed { .. } => step.outcome = Outcome::Error,
        TestReport::Passed { .. } if !surely_failed => step.outcome = Outcome::Ok,
        TestReport::Unreadable if certainty == Runs::Maybe => return,
        // In `pytest | tail` the exit code is that of `tail`.
        TestReport::Unreadable if lacks_runner(&output.text) => step.outcome = Outcome::Error,
        _ => {}
    }
    step.tests = Some(report);
}

fn lacks_runner(output: &str) -> bool {
    let first = output.trim_start().lines().next().unwrap_or("");
    first.contains(": No module named ") || first.contains(": command not found")
}

/// True for a script like `pytest; sed -i …; pytest`. Only its last report counts, but the reports
/// cannot be told apart in the output.
fn edits_between_runs(stages: &[Stage]) -> bool {
    let effects = stages.iter().flat_map(|stage| &stage.effects);
    let mut is_run: Vec<bool> = effects.map(|effect| effect.runs().is_some()).collect();
    is_run.dedup();
    is_run.windows(3).any(|three| three == [true, false, true])
}

fn is_dry_run(arguments: &Node) -> bool {
    arguments.get_any(&["dryRun", "dry_run", "preview"]).and_then(Node::as_bool) == Some(true)
}
