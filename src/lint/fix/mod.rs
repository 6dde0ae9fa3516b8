//! The edits that fix findings. Each fix is a pass that edits all its places at once.

mod diff;
pub mod items;
mod lists;
mod order;
mod results;
mod spelling;

use foldhash::HashSet;

pub use self::diff::diff;
use super::{FileContext, Finding};
use crate::formats::Format;
use crate::formats::repair::Repair;
use crate::input::Document;
use crate::input::edit::Edit;
use crate::input::json::Span;
use crate::model::{Conversation, Transcript};

/// How much a fix may change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Safety {
    /// Keeps the meaning.
    Safe,
    /// Alters the record: moves a result, or adds a placeholder for a missing one.
    Unsafe,
}

pub struct Pass {
    pub rule: &'static str,
    pub safety: Safety,
    edits: fn(&Draft<'_>) -> Vec<Edit>,
}

pub const LAYOUT: &str = "layout";
pub const ORDER: &str = "out-of-order-result";

/// Ordering comes last, since the passes before it add results at the end of their batch.
pub const PASSES: [Pass; 6] = [
    Pass { rule: LAYOUT, safety: Safety::Safe, edits: spelling::one_record_a_line },
    Pass { rule: "mixed-dialect", safety: Safety::Safe, edits: spelling::one_dialect },
    Pass { rule: "result-before-call", safety: Safety::Unsafe, edits: results::early },
    Pass { rule: "late-result", safety: Safety::Unsafe, edits: results::late },
    Pass { rule: "dangling-call", safety: Safety::Unsafe, edits: results::stand_ins },
    Pass { rule: ORDER, safety: Safety::Safe, edits: order::edits },
];

/// What a pass works from.
struct Draft<'a> {
    document: &'a Document,
    transcript: &'a Transcript,
    repair: Option<Repair>,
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
        let conversations = self.transcript.conversations.iter();
        conversations.filter(move |conversation| numbers.contains(&conversation.number))
    }
}

impl Pass {
    /// The edits for those of `findings` that are this pass's. `text` is the whole file.
    pub fn edits(&self, file: FileContext<'_>, text: &[u8], findings: &[Finding]) -> Vec<Edit> {
        let FileContext { document, transcript, .. } = file;
        let findings = findings.iter().filter(|finding| finding.rule == self.rule).collect();
        let repair = Format::of(transcript).and_then(|format| format.repair);
        (self.edits)(&Draft { document, transcript, repair, text, findings })
    }
}
