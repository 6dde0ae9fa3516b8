//! Hands each finding to the innermost thing shown that holds its place.

use std::collections::BTreeMap;

use foldhash::HashSet;
use serde::Serialize;

use super::plain;
use crate::json::Span;
use crate::lint::{Finding, Level};
use crate::model::Transcript;
use crate::text::count;

/// In one place. `check` is the tool for longer lists.
const MOST_SHOWN: usize = 8;

#[derive(Clone, Debug, Serialize)]
pub struct Flaw {
    pub level: Level,
    /// Absent from the line that counts those left out.
    pub rule: Option<&'static str>,
    pub message: String,
}

/// The findings that nothing has claimed yet, by where they start.
pub struct Flaws<'a>(BTreeMap<(u64, usize), &'a Finding>);

impl<'a> Flaws<'a> {
    pub fn of(findings: &'a [Finding], transcript: &Transcript) -> Self {
        let shown: HashSet<usize> = transcript.conversations.iter().map(|c| c.number).collect();
        let matters = |finding: &&Finding| {
            finding.level > Level::Note && finding.conversation.is_none_or(|n| shown.contains(&n))
        };
        let numbered = findings.iter().filter(matters).enumerate();
        Self(numbered.map(|(index, finding)| ((finding.span.start, index), finding)).collect())
    }

    /// Claims the findings that start within these places.
    pub fn take(&mut self, places: impl IntoIterator<Item = Span>) -> Vec<Flaw> {
        let mut taken = Vec::new();
        for place in places {
            let within = self.0.extract_if((place.start, 0)..(place.end, 0), |_, _| true);
            taken.extend(within.map(|(_, finding)| finding));
        }
        flaws(&taken)
    }

    pub fn rest(self) -> Vec<Flaw> {
        flaws(&self.0.into_values().collect::<Vec<_>>())
    }
}

fn flaws(findings: &[&Finding]) -> Vec<Flaw> {
    let (shown, others) = findings.split_at(findings.len().min(MOST_SHOWN));
    let flaw = |finding: &&Finding| Flaw {
        level: finding.level,
        rule: Some(finding.rule),
        // These quote private text, which may be from a field that no view shows.
        message: match finding.rule {
            "email" => "it holds an email address".into(),
            "home-path" => "it holds a home folder that names a person".into(),
            _ => plain(&finding.message).replace('\n', " "),
        },
    };
    let more = others.iter().map(|finding| finding.level).max().map(|level| Flaw {
        level,
        rule: None,
        message: format!("{}, which `turnlint check` lists", count(others.len(), "more flaw")),
    });
    shown.iter().map(flaw).chain(more).collect()
}
