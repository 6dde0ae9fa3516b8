//! The rules, and running them over a document.

mod context;
mod finding;
pub mod fix;
mod level;
pub mod manual;
pub mod report;
mod rule;
mod rules;

use foldhash::HashSet;

pub use self::context::{Cache, Context, FileContext, Scope};
pub use self::finding::Finding;
pub use self::level::Level;
pub use self::rule::{Check, Docs, Rule, RuleSettings};
pub use self::rules::RULES;
use crate::model::{Conversation, Problem, ProblemKind, Transcript};

/// What the rules that are turned on find in `file`, in order of position.
pub fn lint(file: FileContext<'_>) -> Vec<Finding> {
    let FileContext { transcript, settings, .. } = file;
    let is_on = |rule: &&Rule| rule.level_in(settings).is_some();
    let rules: Vec<&Rule> = RULES.iter().copied().filter(is_on).collect();
    let mut findings = Vec::new();
    for &rule in &rules {
        rule.run(settings, &mut findings, |found| match rule.check {
            Check::Reading(kind) => {
                let problems = transcript.problems.iter();
                found.extend(problems.filter(|problem| problem.kind == kind).map(Finding::from));
                if kind == ProblemKind::Schema {
                    check_custom_schema(file, found);
                }
            }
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
        insist_on_cause(transcript, &mut findings);
    }
    findings.sort_by_key(|finding| (finding.span.start, finding.rule));
    place_in_conversations(&transcript.conversations, &mut findings);
    findings
}

fn lint_conversation(
    file: FileContext<'_>,
    conversation: &Conversation,
    rules: &[&'static Rule],
    findings: &mut Vec<Finding>,
) {
    let (first, settings) = (findings.len(), file.settings);
    let context = Context::new(file, conversation);
    for rule in rules {
        rule.run(settings, findings, |found| match rule.check {
            Check::Conversation(check) => check(&context, found),
            Check::Pairing(check) => check(&context.timeline, found),
            _ => {}
        });
    }
    // A request must hold together too, and one fault shows in every request after it.
    let fault = |finding: &Finding| (finding.rule, finding.call_id.clone());
    let mut reported: HashSet<_> = findings[first..].iter().map(fault).collect();
    for scope in context.rearranged_requests() {
        let mut in_request = Vec::new();
        for rule in rules {
            if let Check::Pairing(check) = rule.check {
                rule.run(settings, &mut in_request, |found| check(&scope, found));
            }
        }
        findings.extend(in_request.into_iter().filter(|finding| reported.insert(fault(finding))));
    }
}

/// Applies the user's own schema to each top-level value, and adds what `findings` lacks.
fn check_custom_schema(file: FileContext<'_>, findings: &mut Vec<Finding>) {
    let Some(schema) = &file.settings.custom_schema else { return };
    let mut reported: HashSet<_> =
        findings.iter().map(|finding| (finding.span.start, finding.message.clone())).collect();
    for value in &file.document.values {
        for violation in schema.violations(value, "this value") {
            if reported.insert((value.origin_of(violation.span), violation.message.clone())) {
                findings.push(Finding::new(violation.span, violation.message, violation.help));
            }
        }
    }
}

/// No choice of rules lets a file pass that was not understood.
fn insist_on_cause(transcript: &Transcript, findings: &mut Vec<Finding>) {
    for problem in transcript.problems.iter().filter(|problem| problem.loses_content()) {
        let reports = |rule: &&&Rule| matches!(rule.check, Check::Reading(k) if k == problem.kind);
        if let Some(rule) = RULES.iter().find(reports) {
            findings.retain(|finding| finding.rule != rule.name || finding.span != problem.span);
            return findings.push(Finding { rule: rule.name, ..problem.into() });
        }
    }
}

/// Gives findings about the file's text the conversation that they stand in.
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
