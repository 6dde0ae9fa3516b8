//! Describes a task's verdict in words, with links to the steps that are its evidence.

use serde::Serialize;

use super::figures::{name, preview};
use super::step::tool_name;
use super::{Link, Tone};
use crate::analysis::{Claim, Ending, Run, Step, Task, Tests};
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
    pub changed: Vec<String>,
    /// A link to each of the task's steps, labelled with its tool's name.
    pub trace: Vec<Link>,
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
            quote: task.claim_words.as_ref().map(|(words, _)| preview(words, 240)),
            evidence: evidence(conversation.number, task),
            changed: task.changed.iter().map(|path| name(path)).collect(),
            trace: run.steps[task.steps.clone()].iter().map(tool).collect(),
        }
    }
}

fn headline(task: &Task) -> (&'static str, Tone) {
    match (task.claim, task.ending, task.tests) {
        (Claim::Supported, ..) => ("The recording backs the claim", Tone::Good),
        (Claim::Contradicted, ..) => ("The recording contradicts the claim", Tone::Bad),
        (Claim::Unproven, ..) => ("The recording does not prove the claim", Tone::Warn),
        (_, Ending::Stopped, _) => ("Stopped without an answer", Tone::Warn),
        (.., Tests::Passed) => ("The tests passed", Tone::Good),
        (.., Tests::Failed) => ("The tests failed", Tone::Bad),
        (.., Tests::Stale) => ("The last change was not tested", Tone::Warn),
        (.., Tests::Unknown) => ("The result of the tests is unknown", Tone::Warn),
        _ if task.last_change_step.is_some() => ("The changes were not tested", Tone::Warn),
        _ => ("Answered, with no claim about tests", Tone::Plain),
    }
}

fn evidence(conversation: usize, task: &Task) -> Vec<Link> {
    let changed = task.last_change_step.is_some();
    let sentence = match task.tests {
        Tests::Passed if changed => "The tests passed in |run|, after the last change in |change|.",
        Tests::Passed => "The tests passed in |run|, and no file was changed.",
        Tests::Failed if changed => "The tests failed in |run|, after the last change in |change|.",
        Tests::Failed => "The tests failed in |run|, and no file was changed.",
        Tests::Stale => "The tests last ran in |run|, and a file changed after that, in |change|.",
        Tests::Unknown => "The tests were run in |run|, but no report of that run can be read.",
        Tests::NotRun if changed => "No tests were run. The last change was in |change|.",
        Tests::NotRun => "No tests were run, and no file was changed.",
    };
    let step = |number: Option<usize>| number.map(|n| Link::to(conversation, "step", n));
    let piece = |words| match words {
        "run" => step(task.last_test_step),
        "change" => step(task.last_change_step),
        _ => Some(Link::words(words)),
    };
    sentence.split('|').filter_map(piece).collect()
}
