//! What `render` and `show` share: reading a recording to look at it, and `--steps`.

use std::ops::RangeInclusive;

use super::input::{Loaded, RecordingArgs};
use super::{Console, Failure};
use crate::lint::{Finding, Level, lint};
use crate::model::{Conversation, Transcript};
use crate::text::count;
use crate::view::{Masked, Recording};

/// The conversations that were asked for, and what `check` finds in their file.
pub struct Viewed {
    pub loaded: Loaded,
    pub masked: Masked,
    findings: Vec<Finding>,
}

impl Viewed {
    pub fn load(args: &RecordingArgs) -> Result<Self, Failure> {
        let loaded = args.load()?;
        let findings = lint(&loaded.document, &loaded.settings);
        let is_chosen = |each: &Conversation| args.conversation.is_none_or(|n| n == each.number);
        let mut masked = Masked::of(&loaded.document, &loaded.settings.privacy);
        masked.transcript.conversations.retain(is_chosen);
        Ok(Self { loaded, masked, findings })
    }

    pub fn transcript(&self) -> &Transcript {
        &self.masked.transcript
    }

    /// The one that step and request numbers refer to.
    pub fn first(&self) -> &Conversation {
        &self.transcript().conversations[0]
    }

    pub fn recording(&self) -> Recording {
        Recording::new(&self.masked, &self.findings, &self.loaded.settings.vocabulary)
    }

    /// The numbers that `--steps` stands for, sorted.
    pub fn steps(&self, wanted: Option<&Steps>) -> Result<Option<Vec<usize>>, Failure> {
        let Some(Steps(ranges)) = wanted else { return Ok(None) };
        let held = self.first().messages().flat_map(|message| message.calls()).count();
        let named = ranges.iter().flat_map(|range| [*range.start(), *range.end()]);
        if let Some(number) = named.filter(|&n| n != usize::MAX).find(|&n| n > held) {
            return Err(self.lacks("step", number, held));
        }
        Ok(Some((1..=held).filter(|n| ranges.iter().any(|range| range.contains(n))).collect()))
    }

    pub fn lacks(&self, noun: &str, number: usize, held: usize) -> Failure {
        let (name, held) = (&self.loaded.name, count(held, noun));
        match self.transcript().conversations.len() {
            1 => format!("there is no {noun} {number}: {name} has {held}").into(),
            _ => format!(
                "there is no {noun} {number}: the first conversation of {name} has {held}; \
                 choose another with --conversation"
            )
            .into(),
        }
    }

    pub fn report(&self, console: &Console) {
        let name = &self.loaded.name;
        if self.masked.hid_secret {
            console.warn(format!(
                "{name} holds a secret, which is masked in this view; `turnlint redact` takes it \
                 out of the recording"
            ));
        }
        let errors = self.findings.iter().filter(|finding| finding.level == Level::Error).count();
        if errors > 0 {
            let errors = count(errors, "error");
            console.warn(format!("{name} has {errors}; run `turnlint check` on it for details"));
        }
    }
}

#[derive(Clone, Debug)]
pub struct Steps(Vec<RangeInclusive<usize>>);

impl std::str::FromStr for Steps {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let number = |text: &str| text.trim().parse().ok().filter(|&number: &usize| number > 0);
        let range = |text: &str| match text.split_once(['-', '–']) {
            None => number(text).map(|only| only..=only),
            Some((first, "")) => Some(number(first)?..=usize::MAX),
            Some((first, last)) => Some(number(first)?..=number(last)?).filter(|r| !r.is_empty()),
        };
        let ranges: Option<Vec<_>> = text.split(',').map(|text| range(text.trim())).collect();
        ranges.map(Self).ok_or("write numbers from 1 and rising ranges, as in 3-7 or 1,4,9-")
    }
}
