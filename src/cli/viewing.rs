//! What `render` and `show` share: `--steps`, and the warnings about a viewed recording.

use std::ops::RangeInclusive;

use super::Failure;
use super::console::Messages;
use crate::project::Input;
use crate::recording::Analysis;
use crate::render::view;
use crate::text::count;
use crate::text::strings::Strings;

impl Input {
    /// The selected conversations. Step and request numbers refer to the first.
    pub fn analyses(&self) -> Vec<&Analysis> {
        self.recording.analyses(self.conversation).collect()
    }

    pub fn view(&self, strings: &Strings) -> view::Recording {
        view::Recording::new(&self.recording, self.conversation, strings)
    }

    /// The sorted step numbers that `--steps` selects. Fails if one does not exist.
    pub fn steps(&self, wanted: Option<&Steps>) -> Result<Option<Vec<usize>>, Failure> {
        let Some(Steps(ranges)) = wanted else { return Ok(None) };
        let total = self.analyses()[0].run.steps.len();
        let bounds = ranges.iter().flat_map(|range| [*range.start(), *range.end()]);
        if let Some(number) = bounds.filter(|&n| n != usize::MAX).find(|&n| n > total) {
            return Err(self.out_of_range("step", number, total));
        }
        Ok(Some((1..=total).filter(|n| ranges.iter().any(|range| range.contains(n))).collect()))
    }

    /// See [`flaws`]. `masked_more` says that text outside the conversations was masked.
    pub fn flaws(&self, masked_more: bool) -> Messages {
        let masks_secret = masked_more || self.recording.masks_secret(self.conversation);
        flaws(&self.name, masks_secret, self.errors())
    }

    /// The error for a step or request `number` that does not exist, out of `total`.
    pub fn out_of_range(&self, noun: &str, number: usize, total: usize) -> Failure {
        let (name, total) = (&self.name, count(total, noun));
        Failure::from(match self.recording.conversations(self.conversation).len() {
            1 => format!("there is no {noun} {number}: {name} has {total}"),
            _ => format!(
                "there is no {noun} {number}: the first conversation of {name} has {total}; \
                 choose another with --conversation"
            ),
        })
    }
}

/// Warns that a view of the file `name` masks a secret, and that it has errors.
pub fn flaws(name: &str, masks_secret: bool, errors: usize) -> Messages {
    let mut messages = Messages::default();
    if masks_secret {
        messages.warn(format!(
            "{name} holds a secret, which is masked in this view; `turnlint redact` takes it out \
             of the recording"
        ));
    }
    if errors > 0 {
        let errors = count(errors, "error");
        messages.warn(format!("{name} has {errors}; run `turnlint check` on it for details"));
    }
    messages
}

#[derive(Clone, Debug)]
pub struct Steps(Vec<RangeInclusive<usize>>);

impl std::str::FromStr for Steps {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        crate::text::ranges(text).map(Self)
    }
}
