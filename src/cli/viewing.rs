//! What `render` and `show` share: reading a recording to look at it, and `--steps`.

use std::ops::RangeInclusive;

use super::{Console, Failure};
use crate::lint::{Finding, Level};
use crate::project::Input;
use crate::recording::Analysis;
use crate::render::view;
use crate::text::count;

impl Input {
    /// The conversations that were asked for. Step and request numbers refer to the first.
    pub fn analyses(&self) -> Vec<&Analysis> {
        self.recording.analyses(self.conversation).collect()
    }

    pub fn view(&self) -> view::Recording {
        view::Recording::new(&self.recording, self.conversation)
    }

    /// The numbers that `--steps` stands for, sorted.
    pub fn steps(&self, wanted: Option<&Steps>) -> Result<Option<Vec<usize>>, Failure> {
        let Some(Steps(ranges)) = wanted else { return Ok(None) };
        let held = self.analyses()[0].run.steps.len();
        let named = ranges.iter().flat_map(|range| [*range.start(), *range.end()]);
        if let Some(number) = named.filter(|&n| n != usize::MAX).find(|&n| n > held) {
            return Err(self.lacks("step", number, held));
        }
        Ok(Some((1..=held).filter(|n| ranges.iter().any(|range| range.contains(n))).collect()))
    }

    /// See [`warn_of_flaws`]. `masked_more` says that text outside the conversations was masked.
    pub fn warn_of_flaws(&self, masked_more: bool, console: &Console) {
        let masks_secret = masked_more || self.recording.masks_secret(self.conversation);
        warn_of_flaws(&self.name, masks_secret, self.recording.findings(), console);
    }

    pub fn lacks(&self, noun: &str, number: usize, held: usize) -> Failure {
        let (name, held) = (&self.name, count(held, noun));
        Failure::from(match self.recording.conversations(self.conversation).len() {
            1 => format!("there is no {noun} {number}: {name} has {held}"),
            _ => format!(
                "there is no {noun} {number}: the first conversation of {name} has {held}; \
                 choose another with --conversation"
            ),
        })
    }
}

/// Warns that a view of the file `name` masks a secret, and that its `findings` include errors.
pub fn warn_of_flaws(name: &str, masks_secret: bool, findings: &[Finding], console: &Console) {
    if masks_secret {
        console.warn(format!(
            "{name} holds a secret, which is masked in this view; `turnlint redact` takes it out \
             of the recording"
        ));
    }
    let errors = findings.iter().filter(|finding| finding.level == Level::Error).count();
    if errors > 0 {
        let errors = count(errors, "error");
        console.warn(format!("{name} has {errors}; run `turnlint check` on it for details"));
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
