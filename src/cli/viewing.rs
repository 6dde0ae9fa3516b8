//! What `render` and `show` share: `--steps`, and the warnings about a viewed recording.

use std::ops::RangeInclusive;

use super::console::Messages;
use crate::project::{Error, Input};
use crate::text::count;

/// The [`flaws`] of `input`. `masked_more` says that text outside the conversations was masked.
pub fn flaws_of(input: &Input, masked_more: bool) -> Messages {
    let masks_secret = masked_more || input.recording.masks_secret(input.conversation);
    flaws(&input.name, masks_secret, input.errors())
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

impl Steps {
    /// The steps of `input` that `--steps` selects. `None` if the option is not given.
    pub fn numbers(given: Option<&Self>, input: &Input) -> Result<Option<Vec<usize>>, Error> {
        given.map(|Self(ranges)| input.steps(ranges)).transpose()
    }
}

impl std::str::FromStr for Steps {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        crate::text::ranges(text).map(Self)
    }
}
