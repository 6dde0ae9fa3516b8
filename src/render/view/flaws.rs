//! Attaches each lint finding to the innermost step, message or request whose span contains it.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use foldhash::HashMap;
use serde::Serialize;

use super::Link;
use crate::input::json::Span;
use crate::lint::{Finding, Level};
use crate::recording::Recording;
use crate::text::ansi::plain;
use crate::text::quote;
use crate::text::strings::{Strings, t};

/// The most steps named after one id.
const MAX_STEPS_NAMED: usize = 3;
/// The most findings shown on one item. `turnlint check` lists them all.
const MAX_SHOWN: usize = 8;

#[derive(Clone, Debug, Serialize)]
pub struct Flaw {
    pub level: Level,
    /// The rule's name, or `None` for the final line that says how many findings were left out.
    pub rule: Option<&'static str>,
    pub message: String,
    /// The message, split into plain text and links to the steps whose call ids it quotes.
    pub text: Vec<Link>,
}

impl Flaw {
    fn new(level: Level, rule: Option<&'static str>, text: Vec<Link>) -> Self {
        Self { level, rule, message: Link::text_of(&text), text }
    }
}

pub struct Flaws<'a> {
    /// The findings not yet attached to an item, keyed by start offset and then by original order.
    left: BTreeMap<(u64, usize), Flaw>,
    strings: &'a Strings,
}

impl<'a> Flaws<'a> {
    /// Collects the warnings and errors of conversation `number`, or of all if it is `None`.
    pub fn of(recording: &Recording, number: Option<usize>, strings: &'a Strings) -> Self {
        let is_shown = |finding: &&Finding| {
            finding.level > Level::Note
                && finding.conversation.zip(number).is_none_or(|(a, b)| a == b)
        };
        let ids = OnceCell::new();
        let flaw = |finding: &Finding| {
            // Even English replaces the messages of `email` and `home-path`. They quote private
            // text that the page may not otherwise show.
            let text = match strings.text(&format!("rule-{}", finding.rule.name()), None) {
                Some(replacement) => vec![Link::words(replacement)],
                None => {
                    let message =
                        plain(&recording.masker().message(&finding.message)).replace('\n', " ");
                    let ids = ids.get_or_init(|| steps_by_id(recording, number));
                    with_steps(&message, finding.conversation, ids, strings)
                }
            };
            Flaw::new(finding.level, Some(finding.rule.name()), text)
        };
        let numbered = recording.findings().iter().filter(is_shown).enumerate();
        let left =
            numbered.map(|(index, found)| ((found.span.start, index), flaw(found))).collect();
        Self { left, strings }
    }

    /// Removes and returns the findings that start inside any of these spans.
    pub fn take(&mut self, spans: impl IntoIterator<Item = Span>) -> Vec<Flaw> {
        let mut taken = Vec::new();
        for span in spans {
            let within = self.left.extract_if((span.start, 0)..(span.end, 0), |_, _| true);
            taken.extend(within.map(|(_, flaw)| flaw));
        }
        capped(taken, self.strings)
    }

    pub fn rest(self) -> Vec<Flaw> {
        capped(self.left.into_values().collect(), self.strings)
    }
}

/// The conversation and number of each step, by its call id as a message quotes it.
type StepsById = HashMap<String, Vec<(usize, usize)>>;

fn steps_by_id(recording: &Recording, number: Option<usize>) -> StepsById {
    let mut ids = StepsById::default();
    for analysis in recording.analyses(number) {
        for (step, id) in
            analysis.run.steps.iter().filter_map(|it| Some((it, it.call.id.as_ref()?)))
        {
            let quoted = recording.masker().message(&quote(id));
            let steps = ids.entry(quoted.trim_matches('`').to_owned()).or_default();
            steps.push((analysis.conversation.number, step.number));
        }
    }
    ids
}

/// Adds its step after each call id in `message`, as in "call `c7` (step 3)".
fn with_steps(
    message: &str,
    conversation: Option<usize>,
    ids: &StepsById,
    strings: &Strings,
) -> Vec<Link> {
    let (mut text, mut words) = (Vec::new(), String::new());
    for (index, piece) in message.split_inclusive('`').enumerate() {
        words.push_str(piece);
        let id = piece.strip_suffix('`').filter(|_| index % 2 == 1);
        let steps = id.and_then(|id| ids.get(id)).into_iter().flatten();
        let steps = steps.filter(|(own, _)| conversation == Some(*own)).take(MAX_STEPS_NAMED);
        let named = text.len();
        for &(conversation, number) in steps {
            words.push_str(if text.len() == named { " (" } else { ", " });
            let name = t!(strings, "step-link", number = number);
            let before = Link::words(std::mem::take(&mut words));
            text.extend([before, Link::to(conversation, "step", number, name)]);
        }
        words.extend((text.len() > named).then_some(')'));
    }
    text.push(Link::words(words));
    text
}

/// Keeps the first [`MAX_SHOWN`] findings, and adds a line that counts the rest.
fn capped(mut flaws: Vec<Flaw>, strings: &Strings) -> Vec<Flaw> {
    let others = flaws.split_off(flaws.len().min(MAX_SHOWN));
    flaws.extend(others.iter().map(|flaw| flaw.level).max().map(|level| {
        Flaw::new(level, None, vec![Link::words(t!(strings, "more-flaws", count = others.len()))])
    }));
    flaws
}
