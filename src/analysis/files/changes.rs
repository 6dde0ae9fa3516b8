//! Works out which file changes in a step took effect, given that it may have failed partway.

use std::collections::BTreeMap;

use super::paths::Paths;
use crate::analysis::shell::effects::{Effect, Stage};
use crate::analysis::steps::output::CommandOutput;
use crate::analysis::{Outcome, Step, TestReport};

#[derive(Clone, Copy, PartialEq)]
enum Done {
    Yes,
    /// May have run. This makes earlier test results stale, but the file is not listed as changed.
    Maybe,
    No,
}

pub fn record(step: &mut Step, stages: &[Stage], output: &CommandOutput<'_>, paths: &mut Paths) {
    let never_ran = output.text.trim_start().starts_with("<tool_use_error>");
    if never_ran || matches!(step.outcome, Outcome::Denied | Outcome::Unanswered) {
        return;
    }
    let mut runs_left =
        stages.iter().flat_map(|stage| &stage.effects).filter_map(Effect::runs).count();
    let mut is_removed = BTreeMap::new();
    let has_report = step.tests.is_some_and(|report| report != TestReport::Unreadable);
    for (stage, done) in stages.iter().zip(progress(step, stages, output)) {
        for effect in &stage.effects {
            // A test report shows that the script ran at least as far as the tests.
            let done =
                if has_report && runs_left > 0 && stages.len() == 1 { Done::Yes } else { done };
            match (effect, done) {
                (Effect::Runs(_), _) => {
                    runs_left -= 1;
                    continue;
                }
                (_, Done::No) => continue,
                (Effect::Unnamed, _) | (_, Done::Maybe) => step.changed_unnamed = true,
                (Effect::Writes(path) | Effect::Removes(path), Done::Yes) => {
                    let name = paths.normalise(&stage.folder, path);
                    if is_removed
                        .insert(name.clone(), matches!(effect, Effect::Removes(_)))
                        .is_none()
                    {
                        step.changed.push(name);
                    }
                }
            }
            step.changed_after_tests |= step.tests.is_some() && runs_left == 0;
        }
    }
    step.removed = is_removed.into_iter().filter(|(_, gone)| *gone).map(|(path, _)| path).collect();
}

/// Estimates, for each stage, whether it ran successfully.
fn progress(step: &Step, stages: &[Stage], output: &CommandOutput<'_>) -> Vec<Done> {
    let mut done = vec![Done::Yes; stages.len()];
    if step.outcome == Outcome::Ok || output.exit_code == Some(0) {
        return done;
    }
    let tests_failed = matches!(step.tests, Some(TestReport::Failed { .. }));
    let has_report = tests_failed || matches!(step.tests, Some(TestReport::Passed { .. }));
    let last_run = stages.iter().rposition(|stage| stage.runs().is_some()).filter(|_| has_report);
    let failed_stage = failed_stage(stages, &output.text).filter(|_| !has_report);
    // With no exit code and no report, the script may not even have started.
    let at_best = if has_report || output.exit_code.is_some() { Done::Yes } else { Done::Maybe };
    let mut chain = at_best;
    for (index, stage) in stages.iter().enumerate().skip(last_run.unwrap_or(0)) {
        if !stage.needs_success {
            chain = at_best;
        }
        // The exit code comes from the last stage, or from an earlier one that stopped it.
        let is_last = index + 1 == stages.len();
        let ends_badly = is_last && (output.exit_code.is_some() || index == 0);
        done[index] = if ends_badly || failed_stage == Some(index) { Done::No } else { chain };
        let only_changes = stage.runs().is_none() && !stage.effects.is_empty();
        if failed_stage == Some(index) || tests_failed && last_run == Some(index) {
            chain = Done::No;
        } else if chain == Done::Yes
            && !only_changes
            && stage.program != "cd"
            && last_run != Some(index)
        {
            chain = Done::Maybe;
        }
    }
    done
}

/// The stage named in the output's first line (`sed: can't read a.py`), if exactly one matches.
fn failed_stage(stages: &[Stage], output: &str) -> Option<usize> {
    let (program, _) = output.trim_start().lines().next()?.split_once(": ")?;
    let is_named = |stage: &Stage| stage.program == program;
    stages.iter().position(is_named).filter(|&at| stages.iter().rposition(is_named) == Some(at))
}
