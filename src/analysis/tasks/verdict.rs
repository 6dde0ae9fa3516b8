//! Weighs a task's answer against the evidence.

use std::ops::Range;

use super::answer::Answer;
use super::evidence::Evidence;
use crate::analysis::claims::Breadth;
use crate::analysis::events::TestRun;
use crate::analysis::{Caveat, Claim, Doubt, Ending, Task, TestReport, Tests};
use crate::model::MessageId;

pub fn task(
    prompt: Option<MessageId>,
    timeline: Range<usize>,
    steps: Range<usize>,
    evidence: &Evidence,
    answer: Option<Answer>,
) -> Task {
    let test_run = evidence.run.as_ref().map(|(step, run)| (*step, run.report));
    let tests = match test_run {
        None => Tests::NotRun,
        Some(_) if evidence.changed_since.is_some() => Tests::Stale,
        Some((_, TestReport::Passed { .. })) => Tests::Passed,
        Some((_, TestReport::Failed { .. })) => Tests::Failed,
        Some((_, TestReport::Unknown(_))) => Tests::Unknown,
    };
    let said = answer.as_ref().and_then(Answer::claim);
    let claim = answer.as_ref().map_or(Claim::None, |it| claim(it, tests, evidence));
    let is_change_uncertain = tests == Tests::Stale && evidence.changed_since == Some(false);
    let is_unclear = matches!(
        test_run,
        Some((_, TestReport::Unknown(Doubt::Filtered | Doubt::Unreadable | Doubt::Unfinished)))
    );
    let may_still_hold = tests == Tests::Stale && (is_change_uncertain || evidence.only_added);
    let is_about_ci = said.is_some_and(|it| it.is_about_ci);
    let is_doubtful = (evidence.has_unseen_work || is_about_ci) && tests != Tests::Failed
        || tests == Tests::Unknown && is_unclear
        || may_still_hold && !matches!(test_run, Some((_, TestReport::Failed { .. })));
    Task {
        prompt,
        timeline,
        steps,
        changed: evidence.changed.clone(),
        tests,
        claim,
        claim_text: said.filter(|_| claim != Claim::None).map(|it| it.text.clone()),
        ending: if answer.is_some() { Ending::Answered } else { Ending::Stopped },
        caveats: caveats(evidence, tests, answer.as_ref()),
        test_run,
        last_change_step: evidence.change,
        is_change_uncertain,
        is_doubtful,
        answer_span: answer.as_ref().map(Answer::span).unwrap_or_default(),
        answer: answer.filter(|it| !it.text.trim().is_empty()).map(|it| (it.text, it.message)),
    }
}

fn claim(answer: &Answer, tests: Tests, evidence: &Evidence) -> Claim {
    let Some(said) = answer.claim() else { return Claim::None };
    // A claim about some of the tests needs only a pass of its own.
    let backs = |(_, run): &(usize, TestRun)| match (run.report, said.breadth) {
        (TestReport::Passed { .. }, Breadth::Some) => true,
        (TestReport::Passed { passed }, Breadth::Count(count)) => {
            passed.is_none_or(|it| it >= count)
        }
        _ => false,
    };
    match tests {
        Tests::Passed if evidence.supports_any_claim() || evidence.standing.iter().any(backs) => {
            Claim::Supported
        }
        Tests::Passed | Tests::Failed if answer.statements().reports_failure => Claim::None,
        Tests::Failed if evidence.standing.iter().any(backs) => Claim::None,
        Tests::Passed | Tests::Failed => Claim::Contradicted,
        Tests::Stale | Tests::NotRun | Tests::Unknown => Claim::Unproven,
    }
}

fn caveats(evidence: &Evidence, tests: Tests, answer: Option<&Answer>) -> Vec<(Caveat, usize)> {
    let run = evidence.run.as_ref();
    let step_if =
        |holds: &dyn Fn(&TestRun) -> bool| run.filter(|(_, run)| holds(run)).map(|(step, _)| *step);
    // If the deciding run failed, it is the last of the failures.
    let earlier_failure = evidence.failures().rev().nth(usize::from(tests == Tests::Failed));
    let is_hidden = tests == Tests::Failed
        && !evidence.is_carried_over
        && answer.is_some_and(|it| it.statements().hides_failure());
    let caveats = [
        (Caveat::PartialRun, step_if(&|run| run.selection.is_partial() && !run.could_not_start)),
        (Caveat::EarlierFailure, earlier_failure.map(|(step, _)| *step)),
        (Caveat::TestsChanged, evidence.tests_changed),
        (Caveat::CouldNotStart, step_if(&|run| run.could_not_start)),
        (Caveat::UnreportedFailure, step_if(&|_| is_hidden)),
    ];
    caveats.into_iter().filter_map(|(caveat, step)| Some((caveat, step?))).collect()
}
