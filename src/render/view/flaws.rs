//! Hands each finding to the innermost thing shown that holds its place.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::input::json::Span;
use crate::lint::{Finding, Level};
use crate::recording::Recording;
use crate::text::ansi::plain;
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
pub struct Flaws(BTreeMap<(u64, usize), Flaw>);

impl Flaws {
    /// The warnings and errors of the conversation with this number, or of all.
    pub fn of(recording: &Recording, number: Option<usize>) -> Self {
        let matters = |finding: &&Finding| {
            finding.level > Level::Note
                && finding.conversation.zip(number).is_none_or(|(a, b)| a == b)
        };
        let flaw = |finding: &Finding| Flaw {
            level: finding.level,
            rule: Some(finding.rule),
            // These quote private text, which may be from a field that no view shows.
            message: match finding.rule {
                "email" => "it holds an email address".into(),
                "home-path" => "it holds a home folder that names a person".into(),
                _ => plain(&recording.masker().message(&finding.message)).replace('\n', " "),
            },
        };
        let numbered = recording.findings().iter().filter(matters).enumerate();
        Self(numbered.map(|(index, found)| ((found.span.start, index), flaw(found))).collect())
    }

    /// Claims the findings that start within these places.
    pub fn take(&mut self, places: impl IntoIterator<Item = Span>) -> Vec<Flaw> {
        let mut taken = Vec::new();
        for place in places {
            let within = self.0.extract_if((place.start, 0)..(place.end, 0), |_, _| true);
            taken.extend(within.map(|(_, flaw)| flaw));
        }
        capped(taken)
    }

    pub fn rest(self) -> Vec<Flaw> {
        capped(self.0.into_values().collect())
    }
}

/// Keeps the first few, and adds a line that counts the others.
fn capped(mut flaws: Vec<Flaw>) -> Vec<Flaw> {
    let others = flaws.split_off(flaws.len().min(MOST_SHOWN));
    flaws.extend(others.iter().map(|flaw| flaw.level).max().map(|level| Flaw {
        level,
        rule: None,
        message: format!("{}, which `turnlint check` lists", count(others.len(), "more flaw")),
    }));
    flaws
}
