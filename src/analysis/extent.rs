//! How much of a conversation is analysed.

use std::cell::LazyCell;

use super::tasks::{self, answer, prompt};
use super::{Vocabulary, claims};
use crate::model::{Conversation, Message};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    Whole,
    /// Only what shows an answer to be wrong, in the tasks that start before this place in the
    /// timeline. Tasks that passed are left out, and steps lack their arguments and files, and have
    /// only the span of their result. One that gives no evidence has no outcome either.
    Faults(usize),
}

impl Extent {
    /// The extent that reaches the last answer that a verdict could find fault with, if there is one.
    /// It reads the answers alone, which is much quicker than the analysis.
    pub fn at_stake(conversation: &Conversation, vocabulary: &Vocabulary) -> Option<Self> {
        let mut calls = conversation.messages().flat_map(Message::calls);
        let may_test = LazyCell::new(move || calls.any(|it| vocabulary.may_run_tests(&it.name)));
        let is_at_stake = |answer: answer::Answer| {
            answer.may_claim
                || claims::may_report_success(&answer.text)
                    && *may_test
                    && answer.statements().hides_failure()
        };
        let ranges = tasks::ranges(conversation, &prompt::injected(conversation, vocabulary));
        let answer = |range| answer::find(conversation, range, &[], vocabulary);
        let last = ranges.into_iter().rfind(|it| answer(it.clone()).is_some_and(is_at_stake))?;
        Some(Self::Faults(last.end))
    }

    pub(super) fn includes(self, position: usize) -> bool {
        !matches!(self, Self::Faults(end) if end <= position)
    }
}
