//! Estimates which stages of a step ran, given that it may have failed partway.

use smallvec::{SmallVec, smallvec};

use crate::analysis::shell::Condition;
use crate::analysis::shell::effects::{Stage, test_stage};
use crate::analysis::steps::output::CommandOutput;
use crate::analysis::test_reports::runners::Runs;
use crate::analysis::{Outcome, Step, TestReport};
use crate::text::contains;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Done {
    No,
    /// May have run. This makes earlier test results stale, but no file is listed as changed.
    Maybe,
    Yes,
}

type Progress = SmallVec<[Done; 16]>;

/// Whether each stage ran successfully.
pub fn progress(step: &Step, stages: &[Stage], output: &CommandOutput<'_>) -> Progress {
    let never_ran = output.text.trim_start().starts_with("<tool_use_error>");
    if never_ran || matches!(step.outcome, Outcome::Denied | Outcome::Unanswered) {
        return smallvec![Done::No; stages.len()];
    }
    let tests = test_stage(stages).filter(|_| step.tests.is_some_and(TestReport::is_conclusive));
    let tests_failed = matches!(step.tests, Some(TestReport::Failed { .. }));
    let mut done = match step.outcome == Outcome::Ok || output.exit_code == Some(0) {
        true => smallvec![Done::Yes; stages.len()],
        false => after_failure(stages, output, tests, tests_failed),
    };
    let mut follows_tests = false;
    for (index, stage) in stages.iter().enumerate() {
        let at_best = match stage.condition {
            _ if did_nothing(stage, &output.text) => Done::No,
            Condition::AfterSuccess if follows_tests && tests_failed => Done::No,
            Condition::AfterFailure if follows_tests && !tests_failed => Done::No,
            Condition::AfterFailure | Condition::Maybe => Done::Maybe,
            Condition::Always | Condition::AfterSuccess => Done::Yes,
        };
        done[index] = done[index].min(at_best);
        follows_tests &= at_best == Done::No;
        follows_tests |= tests == Some(index) && !stage.is_piped && stage.runs == Runs::Tests;
    }
    done
}

/// The progress of a step that failed. `tests` is the stage that printed a test report.
fn after_failure(
    stages: &[Stage],
    output: &CommandOutput<'_>,
    tests: Option<usize>,
    tests_failed: bool,
) -> Progress {
    let mut done = smallvec![Done::Yes; stages.len()];
    let failed_stage = failed_stage(stages, &output.text).filter(|_| tests.is_none());
    // With no exit code and no report, the script may not even have started.
    let at_best =
        if tests.is_some() || output.exit_code.is_some() { Done::Yes } else { Done::Maybe };
    let mut chain = at_best;
    for (index, stage) in stages.iter().enumerate().skip(tests.map_or(0, |at| at + 1)) {
        if stage.condition != Condition::AfterSuccess {
            chain = at_best;
        }
        // The exit code comes from the last stage, or from an earlier one that stopped it.
        let is_last = index + 1 == stages.len();
        let ends_badly = is_last && (output.exit_code.is_some() || index == 0);
        // A program that fails may have written files first.
        let failed = if stage.runs == Runs::Nothing { Done::No } else { chain.min(Done::Maybe) };
        done[index] = match ends_badly && !tests_failed || failed_stage == Some(index) {
            true => failed,
            false => chain,
        };
        if failed_stage == Some(index) {
            chain = Done::No;
        } else if !stage.changes_files() && !["cd", "mkdir"].contains(&&*stage.program) {
            chain = chain.min(Done::Maybe);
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

/// True if the output says that the stage's program is missing, or found nothing to do.
fn did_nothing(stage: &Stage, output: &str) -> bool {
    const GIT: &[&str] = &["Already up to date", "Already on '", "No local changes to save"];
    let is_unnamed = || stage.effects.iter().all(|effect| effect.is_unnamed());
    stage.changes_files()
        && (contains(output, ": command not found")
            && output.contains(&format!(" {}: command not found", stage.program))
            || stage.program == "git"
                && is_unnamed()
                && GIT.iter().any(|it| output.contains(it))
                && !output.contains("Switched to"))
}
