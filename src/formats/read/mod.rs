//! Reads a file as a document and a transcript.

pub(super) mod error_markers;
pub(super) mod fields;
pub(super) mod input;
pub(super) mod log;
mod syntax;
pub(super) mod tally;
pub(super) mod turns;
pub(super) mod wrapper;

use super::detect::{self, Confidence, unknown};
use super::{FORMATS, Format, Input, Record};
use crate::input::json::Resends;
use crate::input::{Document, Limits, ReadError, Window};
use crate::model::Transcript;

#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    /// Read as this format, whatever the file looks like.
    pub format: Option<&'static Format>,
    /// The JSON pointer of the list of messages.
    pub messages_at: Option<String>,
    pub limits: Limits,
    /// Parse every copy of a resent message. Only tests do, to show that skipping changes nothing.
    pub parse_resends: bool,
}

/// Reads `window` to its end.
pub fn read(
    window: Window<'_>,
    options: &ReadOptions,
) -> Result<(Document, Transcript), ReadError> {
    let resent_under = resent_under(window.bytes());
    let resends = resent_under.filter(|_| !options.parse_resends).map(Resends::under);
    let document = crate::input::split(window, resends)?;
    let whole = document.values.iter().map(|node| Record { node, whole: true });
    let rescued = document.damage.iter().filter_map(|damage| damage.salvaged.as_ref());
    let mut records: Vec<Record<'_>> =
        whole.chain(rescued.map(|part| Record { node: &part.node, whole: false })).collect();
    records.sort_by_key(|record| record.node.span.start);
    let gaps = syntax::gaps(&document);
    let input = Input::new(&document.source, &records, &gaps, options.messages_at.as_deref());
    let mut transcript = transcript(&input, options.format);
    let resends = resent_under.is_some()
        || transcript.conversations.iter().any(|each| !each.requests.is_empty());
    transcript.problems.extend(syntax::problems(&document, resends));
    Ok((document, transcript))
}

/// Given a file's first bytes, the key under which it may resend messages. The parser skips those
/// copies to save time; no finding depends on it.
pub fn resent_under(head: &[u8]) -> Option<&'static str> {
    FORMATS.iter().find_map(|format| (format.resent_under)(head))
}

/// Reads `input` as the `forced` format, or else as the best match.
fn transcript(input: &Input<'_>, forced: Option<&'static Format>) -> Transcript {
    let detected = forced.is_none().then(|| detect::best_match(input)).flatten();
    let refused =
        |problem| Transcript { problems: vec![problem], is_refused: true, ..Transcript::default() };
    if let Some(problem) = FORMATS.iter().find_map(|it| (it.refuse)(input, detected.map(|it| it.0)))
    {
        return refused(problem);
    }
    let chosen = forced.or(detected.map(|(format, _)| format));
    let mut transcript = chosen.map(|format| (format.read)(input)).unwrap_or_default();
    if let Some((format, Confidence::Weak)) = detected
        && let Some(problem) = unknown::mismatch(format, &transcript)
    {
        return refused(problem);
    }
    transcript.conversations.retain(|conversation| !conversation.timeline.is_empty());
    for (index, conversation) in transcript.conversations.iter_mut().enumerate() {
        conversation.number = index + 1;
    }
    if transcript.is_understood() || transcript.header.is_some() {
        transcript.format = chosen.map(|format| format.name);
    }
    // The messages may be in the part that did not parse, which is already reported.
    if !transcript.is_understood() && input.gaps.is_empty() {
        transcript.problems.retain(|problem| !problem.loses_content());
        let best = detect::best_match(input).map(|(format, _)| format);
        transcript.problems.extend(unknown::explain(input, chosen, best));
    }
    transcript
}
