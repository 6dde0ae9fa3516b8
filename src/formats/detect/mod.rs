//! Recognises formats by the shape of their content.

pub mod envelopes;
pub mod lists;
pub mod mixed;
pub mod others;
pub mod python;
pub mod unknown;
pub mod unread;

use super::{FORMATS, Format, Input, Layout, chat};
use crate::input::json::Node;
use crate::model::Transcript;

/// How well a file matches a format. The greatest wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Confidence {
    /// It has only what many formats have, such as messages with a `role`.
    Weak,
    /// It has this format's keys or parts, and a score for the calls spelled this way.
    Likely(usize),
    /// It has this many records that no other format has.
    Certain(usize),
}

pub type Match = (&'static Format, Confidence);

/// At most this many records or calls are counted for a [`Confidence`].
pub const COUNTED: usize = 256;

/// Finds the format that matches best.
pub fn best_match(input: &Input<'_>) -> Option<Match> {
    // Searching for lists is costly, and a list never beats a format's own records.
    by_records(input).or_else(|| by_lists(input))
}

/// The best match among the formats that have records of their own.
pub fn by_records(input: &Input<'_>) -> Option<Match> {
    best(input, false)
}

/// The best match among the formats that are lists of messages.
pub fn by_lists(input: &Input<'_>) -> Option<Match> {
    best(input, true)
}

fn best(input: &Input<'_>, of_lists: bool) -> Option<Match> {
    let mut best: Option<Match> = None;
    // No other format can have more records than one that has most of them.
    let records: usize = input.records.iter().map(|record| record.node.one_or_many().len()).sum();
    let decisive = COUNTED.min(records / 2 + 1);
    for &format in FORMATS.iter().filter(|format| format.shape().is_some() == of_lists) {
        match (format.detect)(input) {
            Some(most) if most >= Confidence::Certain(decisive) => return Some((format, most)),
            found if found > best.map(|it| it.1) => best = found.map(|it| (format, it)),
            _ => {}
        }
    }
    best
}

/// True if each of several records is a whole conversation, as in a data set.
pub fn has_conversation_per_record(transcript: &Transcript, records: &[Node]) -> bool {
    let conversations = &transcript.conversations;
    Format::of(transcript).is_some_and(|format| !matches!(format.layout, Layout::Records))
        && records.len() > 1
        && conversations.iter().all(|conversation| conversation.requests.is_empty())
        && conversations.iter().map(|it| it.span).eq(records.iter().map(|record| record.span))
}

/// The format of a file that starts with `transcript`. `None` if later records could change it: a
/// conversation without calls is read as `chat` by default.
pub fn settled(transcript: &Transcript) -> Option<&'static Format> {
    Format::of(transcript).filter(|format| format.name != chat::CHAT.name)
}

/// Given the formats of two chunks of a file, picks the one to report for the file.
pub fn more_specific(
    first: Option<&'static str>,
    next: Option<&'static str>,
) -> Option<&'static str> {
    first.filter(|&name| name != chat::CHAT.name).or(next).or(first)
}
