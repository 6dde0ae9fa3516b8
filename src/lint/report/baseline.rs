//! The baseline: findings that were accepted once, and are left out of later reports.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Counts, FileReport, Report};
use crate::input::json::Span;
use crate::lint::{Category, FileContext, Finding};
use crate::text::{hex_digest, json_report};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Baseline {
    version: u32,
    /// For each path and rule, the fingerprint of each finding. Equal ones are repeated.
    accepted: BTreeMap<String, BTreeMap<String, Vec<String>>>,
}

#[derive(Debug, thiserror::Error)]
pub enum BaselineError {
    #[error("it is not a baseline ({0}); `turnlint check --write-baseline` makes one")]
    Invalid(#[from] serde_json::Error),
    #[error("it has version {0}, and this turnlint reads version {VERSION}; upgrade turnlint")]
    Version(u32),
}

impl Baseline {
    /// Accepts every finding of `report` that has a fingerprint. `key` names a file in it.
    pub fn of(report: &Report, key: impl Fn(&str) -> String) -> Self {
        let mut accepted = BTreeMap::<String, BTreeMap<String, Vec<String>>>::new();
        for file in report.files.iter().filter(|file| !file.findings.is_empty()) {
            let mut rules = BTreeMap::<String, Vec<String>>::new();
            for (finding, print) in
                file.findings.iter().filter_map(|it| Some((it, it.fingerprint.clone()?)))
            {
                rules.entry(finding.rule.name().into()).or_default().push(print);
            }
            rules.values_mut().for_each(|prints| prints.sort());
            accepted.extend((!rules.is_empty()).then(|| (key(&file.path), rules)));
        }
        Self { version: VERSION, accepted }
    }

    pub fn parse(text: &str) -> Result<Self, BaselineError> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        match serde_json::from_str::<Versioned>(text)?.version {
            VERSION => Ok(serde_json::from_str(text)?),
            other => Err(BaselineError::Version(other)),
        }
    }

    pub fn text(&self) -> String {
        json_report(self)
    }

    /// Removes the accepted findings from `report`, and counts them there.
    pub fn apply(&self, report: &mut Report, key: impl Fn(&str) -> String) {
        for file in report.files.iter_mut().filter(|file| !file.findings.is_empty()) {
            let before = file.findings.len();
            self.accepted.get(&key(&file.path)).into_iter().for_each(|rules| remove(rules, file));
            report.baselined += before - file.findings.len();
        }
    }
}

/// Removes one finding for each fingerprint of `rules`, the earliest first.
fn remove(rules: &BTreeMap<String, Vec<String>>, file: &mut FileReport) {
    let mut left = BTreeMap::<(&str, String), usize>::new();
    for (rule, prints) in rules {
        prints.iter().for_each(|print| *left.entry((rule, print.clone())).or_default() += 1);
    }
    file.findings.retain(|finding| {
        let key = finding.fingerprint.clone().map(|print| (finding.rule.name(), print));
        let count = key.and_then(|key| left.get_mut(&key)).filter(|count| **count > 0);
        count.map(|count| *count -= 1).is_none()
    });
    file.counts = Counts::of(file.findings.iter().map(|finding| finding.level));
}

/// Identifies a finding by its call and by the start of the text that it marks, as `redact` would
/// leave that and without white space. So neither its line nor its wording matters.
///
/// `None` if it can never be accepted: private text, and the reason that a file is not understood.
/// Baselines store these values, so a change here needs a new [`VERSION`].
pub(super) fn fingerprint(file: FileContext<'_>, finding: &Finding) -> Option<String> {
    const MASKED_BYTES: u64 = 16 << 10;
    const CHARACTERS: usize = 256;
    const DIGITS: usize = 16;
    let is_unread = !file.transcript.is_understood() && finding.rule.reports_damage();
    if is_unread || finding.rule.category() == Category::Privacy {
        return None;
    }
    let Span { start, end } = finding.span;
    let marked = file.document.source.text(Span::new(start, end.min(start + MASKED_BYTES)));
    let call = finding.call_id.as_deref().unwrap_or_default();
    let text = file.cache.scan().masker.redacted(&format!("{call} {marked}"));
    let start: String = text.chars().filter(|c| !c.is_whitespace()).take(CHARACTERS).collect();
    Some(hex_digest(start, DIGITS))
}
