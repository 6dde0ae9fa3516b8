//! What `render` and `show` share: reading a recording to look at it, and `--steps`.

use std::ops::RangeInclusive;

use super::input::{Loaded, RecordingArgs};
use super::{Console, Failure};
use crate::lint::{Finding, Level, lint};
use crate::model::{Conversation, Transcript};
use crate::text::count;
use crate::view::Recording;

/// The conversations that were asked for, and what `check` finds in their file.
pub struct Viewed {
    pub loaded: Loaded,
    findings: Vec<Finding>,
    is_starred: bool,
}

impl Viewed {
    pub fn load(args: &RecordingArgs) -> Result<Self, Failure> {
        let mut loaded = args.load()?;
        let findings = lint(&loaded.document, &loaded.settings);
        let options = args.read.options(&loaded.settings);
        let starred = crate::edit::starred(&loaded.document, &loaded.settings.privacy, &options);
        let is_starred = starred.is_some();
        loaded.document = starred.unwrap_or(loaded.document);
        let is_chosen = |each: &Conversation| args.conversation.is_none_or(|n| n == each.number);
        loaded.document.transcript.conversations.retain(is_chosen);
        Ok(Self { loaded, findings, is_starred })
    }

    pub fn transcript(&self) -> &Transcript {
        &self.loaded.document.transcript
    }

    /// The one that step and request numbers refer to.
    pub fn first(&self) -> &Conversation {
        &self.transcript().conversations[0]
    }

    pub fn recording(&self) -> Recording {
        Recording::new(self.transcript(), &self.findings, &self.loaded.settings.vocabulary)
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

    pub fn report(&self, masked: bool, console: &Console) {
        let name = &self.loaded.name;
        if masked || self.is_starred {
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
