//! Mends what has one right remedy.
//!
//! Each fix is a pass that edits all its places at once. The file is then read and checked again,
//! and the pass is kept only if it did good and no harm.

mod entries;
mod lists;
mod order;
mod results;
mod spelling;

use foldhash::HashSet;

use super::splice::{self, Edit};
use super::{Refusal, can_be_written_back, reread};
use crate::document::{Document, ReadOptions};
use crate::json::Span;
use crate::lint::{self, Finding, Level};
use crate::model::Conversation;
use crate::settings::Settings;
use crate::source::Encoding;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Safety {
    /// Keeps the meaning.
    Safe,
    /// Alters the record.
    Unsafe,
}

struct Pass {
    rule: &'static str,
    safety: Safety,
    edits: fn(&Draft<'_>) -> Vec<Edit>,
}

const LAYOUT: &str = "layout";
const ORDER: &str = "out-of-order-result";

/// Ordering comes last, since the passes before it add results at the end of their batch.
const PASSES: [Pass; 6] = [
    Pass { rule: LAYOUT, safety: Safety::Safe, edits: spelling::one_record_a_line },
    Pass { rule: "mixed-dialect", safety: Safety::Safe, edits: spelling::one_dialect },
    Pass { rule: "result-before-call", safety: Safety::Unsafe, edits: results::early },
    Pass { rule: "late-result", safety: Safety::Unsafe, edits: results::late },
    Pass { rule: "dangling-call", safety: Safety::Unsafe, edits: results::stand_ins },
    Pass { rule: ORDER, safety: Safety::Safe, edits: order::edits },
];

/// One fix can clear the way for an earlier one.
const ROUNDS: usize = 3;

pub struct Fixed {
    pub document: Document,
    /// What is left.
    pub findings: Vec<Finding>,
    /// How many findings went away.
    pub count: usize,
}

/// What a pass works from.
struct Draft<'a> {
    document: &'a Document,
    format: &'static str,
    text: &'a [u8],
    /// Those of the pass's rule.
    findings: Vec<&'a Finding>,
}

impl<'a> Draft<'a> {
    fn bytes(&self, span: Span) -> &'a [u8] {
        &self.text[span.start as usize..span.end as usize]
    }

    fn flagged_conversations(&self) -> impl Iterator<Item = &'a Conversation> {
        let numbers: HashSet<_> = self.findings.iter().filter_map(|f| f.conversation).collect();
        let conversations = self.document.transcript.conversations.iter();
        conversations.filter(move |conversation| numbers.contains(&conversation.number))
    }
}

/// Fixes those of `findings` that can be, up to `safety`. `None` if nothing changed.
pub fn fix(
    document: &Document,
    findings: &[Finding],
    settings: &Settings,
    options: &ReadOptions,
    safety: Safety,
) -> Result<Option<Fixed>, Refusal> {
    let mut fixed: Option<Fixed> = None;
    for _ in 0..ROUNDS {
        let count_before = fixed.as_ref().map(|fixed| fixed.count);
        for pass in PASSES.iter().filter(|pass| pass.safety <= safety) {
            let (document, findings, count) = match &fixed {
                Some(fixed) => (&fixed.document, &fixed.findings[..], fixed.count),
                None => (document, findings, 0),
            };
            if let Some(next) = pass.run(document, findings, settings, options)? {
                fixed = Some(Fixed { count: count + next.count, ..next });
            }
        }
        if fixed.as_ref().map(|fixed| fixed.count) == count_before {
            break;
        }
    }
    Ok(fixed)
}

impl Pass {
    fn run(
        &self,
        document: &Document,
        findings: &[Finding],
        settings: &Settings,
        options: &ReadOptions,
    ) -> Result<Option<Fixed>, Refusal> {
        let own: Vec<_> = findings.iter().filter(|finding| finding.rule == self.rule).collect();
        let Some(format) = document.transcript.format.filter(|_| !own.is_empty()) else {
            return Ok(None);
        };
        let text = document.source.bytes(document.source.whole());
        let draft = Draft { document, format, text: &text, findings: own };
        let edits = (self.edits)(&draft);
        if edits.is_empty() {
            return Ok(None);
        }
        if !can_be_written_back(document) {
            return Err(Refusal::Lossy);
        }
        let encoding = if self.rule == LAYOUT { Encoding::Utf8 } else { document.source.encoding };
        let next = reread(document, &splice::apply(&text, edits), encoding, options)?;
        let left = lint::lint(&next, settings);
        let count = draft.findings.len().saturating_sub(number_of(self.rule, &left));
        let is_better = count > 0
            && next.transcript.problems.len() <= document.transcript.problems.len()
            && !adds_a_fault(findings, &left);
        Ok(is_better.then_some(Fixed { document: next, findings: left, count }))
    }
}

fn number_of(rule: &str, findings: &[Finding]) -> usize {
    findings.iter().filter(|finding| finding.rule == rule).count()
}

fn adds_a_fault(before: &[Finding], after: &[Finding]) -> bool {
    let faults =
        after.iter().filter(|finding| finding.level > Level::Note && finding.rule != ORDER);
    let rules: HashSet<_> = faults.map(|finding| finding.rule).collect();
    rules.into_iter().any(|rule| number_of(rule, after) > number_of(rule, before))
}
