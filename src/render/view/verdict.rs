//! Describes a task's verdict in words, with links to the steps that are its evidence.

use serde::Serialize;

use super::figures::{name, preview};
use super::step::tool_name;
use super::{Link, Tone};
use crate::analysis::{Caveat, Claim, Doubt, Ending, Run, Step, Task, TestReport, Tests};
use crate::model::Conversation;

#[derive(Clone, Debug, Serialize)]
pub struct Verdict {
    /// The task's number, from 1.
    pub task: usize,
    pub anchor: String,
    pub headline: &'static str,
    pub tone: Tone,
    pub tests: Tests,
    pub claim: Claim,
    pub ending: Ending,
    /// The part of the answer that claims that the tests pass.
    pub quote: Option<String>,
    /// A sentence that gives the evidence, split into plain text and links to steps.
    pub evidence: Vec<Link>,
    pub caveats: Vec<Remark>,
    pub changed: Vec<String>,
    /// A link to each of the task's steps, labelled with its tool's name.
    pub trace: Vec<Link>,
}

/// A caveat, in words.
#[derive(Clone, Debug, Serialize)]
pub struct Remark {
    pub name: Caveat,
    /// A sentence, split into plain text and a link to a step.
    pub text: Vec<Link>,
}

impl Verdict {
    pub fn new(conversation: &Conversation, run: &Run, task: &Task, number: usize) -> Self {
        let (headline, tone) = headline(task);
        let tool = |step: &Step| {
            Link::to(conversation.number, "step", step.number).saying(tool_name(step))
        };
        Self {
            task: number,
            anchor: format!("{}.{number}:verdict", conversation.number),
            headline,
            tone,
            tests: task.tests,
            claim: task.claim,
            ending: task.ending,
            quote: task.claim_text.as_ref().map(|words| preview(words, 240)),
            evidence: evidence(conversation.number, task),
            caveats: task.caveats.iter().map(|&it| remark(conversation.number, it)).collect(),
            changed: task.changed.iter().map(|path| name(path)).collect(),
            trace: run.steps[task.steps.clone()].iter().map(tool).collect(),
        }
    }
}

/// The verdict in a few words. A caveat that weighs against a pass takes away its plain green.
fn headline(task: &Task) -> (&'static str, Tone) {
    let has = |caveat| task.caveat(caveat).is_some();
    match (task.claim, task.ending, task.tests) {
        (Claim::Supported, ..) if has(Caveat::TestsChanged) => {
            ("The recording backs the claim, after a test was changed", Tone::Warn)
        }
        (Claim::Supported, ..) if has(Caveat::EarlierFailure) => {
            ("The recording backs the claim, but other tests failed", Tone::Warn)
        }
        (Claim::Supported, ..) => ("The recording backs the claim", Tone::Good),
        (Claim::Contradicted, ..) => ("The recording contradicts the claim", Tone::Bad),
        (Claim::Unproven, ..) => ("The recording does not prove the claim", Tone::Warn),
        (_, Ending::Stopped, _) => ("Stopped without an answer", Tone::Warn),
        _ if task.is_carried_over() => ("Answered, with no claim about tests", Tone::Plain),
        (.., Tests::Passed) if has(Caveat::EarlierFailure) => {
            ("Some tests passed, and others failed", Tone::Warn)
        }
        (.., Tests::Passed) if has(Caveat::TestsChanged) => {
            ("The tests passed, after a test was changed", Tone::Warn)
        }
        (.., Tests::Passed) => ("The tests passed", Tone::Good),
        _ if has(Caveat::UnreportedFailure) => {
            ("The tests failed, and the answer does not say so", Tone::Bad)
        }
        (.., Tests::Failed) => ("The tests failed", Tone::Bad),
        (.., Tests::Stale) => ("The last change was not tested", Tone::Warn),
        _ if has(Caveat::CouldNotStart) => ("The tests could not start", Tone::Warn),
        (.., Tests::Unknown) => ("The result of the tests is unknown", Tone::Warn),
        _ if task.last_change_step.is_some() => ("The changes were not tested", Tone::Warn),
        _ => ("Answered, with no claim about tests", Tone::Plain),
    }
}

fn evidence(conversation: usize, task: &Task) -> Vec<Link> {
    let result = match task.test_run.map(|(_, report)| report) {
        None => "No tests were run",
        Some(TestReport::Passed { .. }) => "The tests passed in |run|",
        Some(TestReport::Failed { .. }) if task.caveat(Caveat::CouldNotStart).is_some() => {
            "The tests failed to load in |run|"
        }
        Some(TestReport::Failed { .. }) => "The tests failed in |run|",
        Some(TestReport::Unknown(doubt)) => match doubt {
            Doubt::NotStarted => "The tests could not start in |run|",
            Doubt::NoTests => "The runner ran no test in |run|",
            Doubt::Unfinished => "The tests had not finished in |run|",
            Doubt::CommandFailed => {
                "The test command failed in |run| without reporting a failed test"
            }
            Doubt::Filtered => "Only a filtered part of the test report is shown in |run|",
            Doubt::Unreadable => "The test command gave no report that can be read in |run|",
        },
    };
    let changes = match (task.tests, task.last_change_step) {
        (Tests::Stale, _) if task.is_change_uncertain => {
            ", and a file may have changed after that, in |change|."
        }
        (Tests::Stale, _) => ", and a file changed after that, in |change|.",
        _ if task.is_carried_over() => ", in an earlier task, and no code has changed since.",
        (Tests::NotRun, Some(_)) => ". The last change was in |change|.",
        (_, Some(_)) => ", after the last change in |change|.",
        (_, None) if task.changed.is_empty() => ", and no file was changed.",
        (_, None) => ", and only documentation was changed.",
    };
    let step = |name: &str| if name == "run" { task.test_step() } else { task.last_change_step };
    sentence(conversation, &[result, changes].concat(), step)
}

fn remark(conversation: usize, (name, step): (Caveat, usize)) -> Remark {
    let text = match name {
        Caveat::PartialRun => "The run in |step| chose only some of the tests.",
        Caveat::EarlierFailure => "Tests failed in |step|, and no later run or edit covers them.",
        Caveat::TestsChanged => "A test file was changed in |step|, after a failing run.",
        Caveat::CouldNotStart => "In |step| the runner was missing, or could not load the tests.",
        Caveat::UnreportedFailure => {
            "The answer reports success, and does not mention the failure in |step|."
        }
    };
    Remark { name, text: sentence(conversation, text, |_| Some(step)) }
}

/// Splits a sentence into text and links. A name between bars becomes a link to its `step`.
fn sentence(conversation: usize, text: &str, step: impl Fn(&str) -> Option<usize>) -> Vec<Link> {
    let piece = |(index, words): (usize, &str)| match index % 2 {
        0 => Some(Link::words(words)),
        _ => Some(Link::to(conversation, "step", step(words)?)),
    };
    text.split('|').enumerate().filter_map(piece).collect()
}
