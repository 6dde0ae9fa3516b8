//! The rules, and running them over a document.

mod context;
mod finding;
pub mod fix;
mod level;
#[cfg(feature = "cli")]
pub mod manual;
pub mod report;
mod rule;
mod rules;

use foldhash::HashSet;

pub use self::context::{Cache, Context, FileContext, Scope};
pub use self::finding::Finding;
pub use self::level::Level;
pub use self::rule::{Check, Docs, Rule, RuleSettings};
pub use self::rules::{Category, RuleId};
use crate::model::{Conversation, Problem, Transcript};

/// Runs the enabled rules on `file`. The findings are in order of position.
pub fn lint(file: FileContext<'_>) -> Vec<Finding> {
    let FileContext { transcript, settings, .. } = file;
    let rules: Vec<_> =
        RuleId::ALL.iter().copied().filter(|id| id.level_in(settings).is_some()).collect();
    let mut findings = Vec::new();
    for &rule in &rules {
        rule.run(settings, &mut findings, |found| match rule.rule().check {
            Check::Reading(kind) => found.extend(file.problems(kind)),
            Check::File(check) => check(&file, found),
            _ => {}
        });
    }
    for conversation in &transcript.conversations {
        let first = findings.len();
        lint_conversation(file, conversation, &rules, &mut findings);
        findings[first..]
            .iter_mut()
            .for_each(|found| found.conversation = Some(conversation.number));
    }
    if !transcript.is_understood() {
        report_cause(transcript, &mut findings);
    }
    findings.sort_by_key(|finding| (finding.span.start, finding.rule.name()));
    place_in_conversations(&transcript.conversations, &mut findings);
    findings
}

fn lint_conversation(
    file: FileContext<'_>,
    conversation: &Conversation,
    rules: &[RuleId],
    findings: &mut Vec<Finding>,
) {
    let (first, settings) = (findings.len(), file.settings);
    let context = Context::new(file, conversation);
    for rule in rules {
        rule.run(settings, findings, |found| match rule.rule().check {
            Check::Conversation(check) => check(&context, found),
            Check::Pairing(check) => check(&context.timeline, found),
            _ => {}
        });
    }
    // Each request must pair up too. A mistake is resent by later requests, so report it once.
    let key = |finding: &Finding| (finding.rule, finding.call_id.clone());
    let mut reported: HashSet<_> = findings[first..].iter().map(key).collect();
    for scope in context.rearranged_requests() {
        let mut of_request = Vec::new();
        for rule in rules {
            if let Check::Pairing(check) = rule.rule().check {
                rule.run(settings, &mut of_request, |found| check(&scope, found));
            }
        }
        findings.extend(of_request.into_iter().filter(|finding| reported.insert(key(finding))));
    }
}

/// Reports why a file was not understood, even if that rule is off, so that the file cannot pass.
fn report_cause(transcript: &Transcript, findings: &mut Vec<Finding>) {
    let Some(problem) = transcript.problems.iter().find(|it| it.loses_content()) else { return };
    let reports =
        |id: &&RuleId| matches!(id.rule().check, Check::Reading(it) if it == problem.kind);
    if let Some(&rule) = RuleId::ALL.iter().find(reports) {
        findings.retain(|finding| finding.rule != rule || finding.span != problem.span);
        findings.push(Finding { rule, ..problem.into() });
    }
}

/// Sets the conversation of each finding that has none, from its position in the file.
fn place_in_conversations<'a>(conversations: &'a [Conversation], findings: &mut [Finding]) {
    if findings.iter().all(|finding| finding.conversation.is_some()) {
        return;
    }
    let numbered = |each: &'a Conversation| each.spans().map(|span| (span, each.number));
    let mut spans: Vec<_> = conversations.iter().flat_map(numbered).collect();
    spans.sort_unstable();
    // A subagent's conversation lies inside the first, and damage between two of its requests.
    let outer = conversations.first().map(|first| (first.span, first.number));
    for finding in findings.iter_mut().filter(|finding| finding.conversation.is_none()) {
        let after = spans.partition_point(|(span, _)| span.start <= finding.span.start);
        let mut holders = spans[..after].last().into_iter().chain(&outer);
        finding.conversation = holders.find(|it| it.0.contains(finding.span)).map(|it| it.1);
    }
}

impl From<&Problem> for Finding {
    fn from(problem: &Problem) -> Self {
        Self::new(problem.span, &problem.message, &problem.help)
    }
}
