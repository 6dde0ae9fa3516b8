//! Describes a task's verdict in words, with links to the steps that are its evidence.

use foldhash::HashMap;
use serde::Serialize;

use super::figures::{name, preview};
use super::step::tool_name;
use super::{Link, Tone};
use crate::analysis::{Caveat, Claim, Doubt, Ending, Run, Step, Task, TestReport, Tests};
use crate::model::Conversation;
use crate::text::strings::{Part, Strings, t};

#[derive(Clone, Debug, Serialize)]
pub struct Verdict {
    /// The task's number, from 1.
    pub task: usize,
    pub anchor: String,
    pub headline: String,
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
    /// Each path of `changed`, as a link to the last step that changed it.
    pub changes: Vec<Link>,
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
    pub fn new(
        conversation: &Conversation,
        run: &Run,
        task: &Task,
        number: usize,
        strings: &Strings,
    ) -> Self {
        let (headline, tone) = headline(task);
        let tool = |step: &Step| {
            Link::to(conversation.number, "step", step.number, tool_name(step, strings))
        };
        let steps = &run.steps[task.steps.clone()];
        let last_changes: HashMap<&String, usize> =
            steps.iter().flat_map(|step| step.changed().map(|path| (path, step.number))).collect();
        let change = |path: &String| match last_changes.get(path) {
            Some(&step) => Link::to(conversation.number, "step", step, name(path)),
            None => Link::words(name(path)),
        };
        Self {
            task: number,
            changes: task.changed.iter().map(change).collect(),
            anchor: format!("{}.{number}:verdict", conversation.number),
            headline: t!(strings, headline),
            tone,
            tests: task.tests,
            claim: task.claim,
            ending: task.ending,
            quote: task.claim_text.as_ref().map(|words| preview(words, 240)),
            evidence: evidence(conversation.number, task, strings),
            caveats: task
                .caveats
                .iter()
                .map(|&it| remark(conversation.number, it, strings))
                .collect(),
            changed: task.changed.iter().map(|path| name(path)).collect(),
            trace: steps.iter().map(tool).collect(),
        }
    }
}

/// The key of the verdict's headline. A caveat that weighs against a pass takes away its green.
pub(super) fn headline(task: &Task) -> (&'static str, Tone) {
    let has = |caveat| task.caveat(caveat).is_some();
    match (task.claim, task.ending, task.tests) {
        (Claim::Supported, ..) if has(Caveat::TestsChanged) => {
            ("verdict-supported-tests-changed", Tone::Warn)
        }
        (Claim::Supported, ..) if has(Caveat::EarlierFailure) => {
            ("verdict-supported-earlier-failure", Tone::Warn)
        }
        (Claim::Supported, ..) => ("verdict-supported", Tone::Good),
        (Claim::Contradicted, ..) => ("verdict-contradicted", Tone::Bad),
        (Claim::Unproven, ..) => ("verdict-unproven", Tone::Warn),
        (_, Ending::Stopped, _) => ("verdict-stopped", Tone::Warn),
        _ if task.is_carried_over() => ("verdict-no-claim", Tone::Plain),
        (.., Tests::Passed) if has(Caveat::EarlierFailure) => {
            ("verdict-passed-earlier-failure", Tone::Warn)
        }
        (.., Tests::Passed) if has(Caveat::TestsChanged) => {
            ("verdict-passed-tests-changed", Tone::Warn)
        }
        (.., Tests::Passed) => ("verdict-passed", Tone::Good),
        _ if has(Caveat::UnreportedFailure) => ("verdict-failed-unreported", Tone::Bad),
        (.., Tests::Failed) => ("verdict-failed", Tone::Bad),
        (.., Tests::Stale) => ("verdict-stale", Tone::Warn),
        _ if has(Caveat::CouldNotStart) => ("verdict-not-started", Tone::Warn),
        (.., Tests::Unknown) => ("verdict-unknown", Tone::Warn),
        _ if task.last_change_step.is_some() => ("verdict-untested", Tone::Warn),
        _ => ("verdict-no-claim", Tone::Plain),
    }
}

fn evidence(conversation: usize, task: &Task, strings: &Strings) -> Vec<Link> {
    let result = match task.test_run.map(|(_, report)| report) {
        None => "tests-not-run",
        Some(TestReport::Passed { .. }) => "tests-passed",
        Some(TestReport::Failed { .. }) if task.caveat(Caveat::CouldNotStart).is_some() => {
            "tests-not-loaded"
        }
        Some(TestReport::Failed { .. }) => "tests-failed",
        Some(TestReport::Unknown(doubt)) => match doubt {
            Doubt::NotStarted => "tests-not-started",
            Doubt::NoTests => "tests-none",
            Doubt::Unfinished => "tests-unfinished",
            Doubt::CommandFailed => "tests-command-failed",
            Doubt::Filtered => "tests-filtered",
            Doubt::Unreadable => "tests-unreadable",
        },
    };
    let changes = match (task.tests, task.last_change_step) {
        (Tests::Stale, _) if task.is_change_uncertain => "evidence-maybe-stale",
        (Tests::Stale, _) => "evidence-stale",
        _ if task.is_carried_over() => "evidence-carried-over",
        (Tests::NotRun, Some(_)) => "evidence-untested",
        (_, Some(_)) => "evidence-after-change",
        (_, None) if task.changed.is_empty() => "evidence-no-change",
        (_, None) => "evidence-only-documentation",
    };
    let link =
        |step: Option<usize>| Vec::from_iter(step.map(|it| step_link(conversation, it, strings)));
    let tests = sentence(result, strings, |_| link(task.test_step()));
    sentence(changes, strings, |name| match name {
        "tests" => tests.clone(),
        _ => link(task.last_change_step),
    })
}

fn remark(conversation: usize, (name, step): (Caveat, usize), strings: &Strings) -> Remark {
    let key = match name {
        Caveat::PartialRun => "caveat-partial-run",
        Caveat::EarlierFailure => "caveat-earlier-failure",
        Caveat::TestsChanged => "caveat-tests-changed",
        Caveat::CouldNotStart => "caveat-could-not-start",
        Caveat::UnreportedFailure => "caveat-unreported-failure",
    };
    Remark { name, text: sentence(key, strings, |_| vec![step_link(conversation, step, strings)]) }
}

fn step_link(conversation: usize, step: usize, strings: &Strings) -> Link {
    Link::to(conversation, "step", step, t!(strings, "step-link", number = step))
}

/// Splits the text for `key` into words, and the links that `fill` gives for each placeholder.
fn sentence(key: &str, strings: &Strings, fill: impl Fn(&str) -> Vec<Link>) -> Vec<Link> {
    let links = |part| match part {
        Part::Words(words) => vec![Link::words(words)],
        Part::Placeholder(name) => fill(name),
    };
    strings.parts(key, None).flat_map(links).collect()
}
