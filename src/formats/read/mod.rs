//! Reads a file as a document and a transcript.

pub(super) mod error_markers;
pub(super) mod fields;
pub(super) mod input;
pub(super) mod log;
mod replies;
mod syntax;
pub(super) mod tally;
pub(super) mod turns;
pub(super) mod wrapper;

use super::detect::{self, Confidence, python, unknown};
use super::wire::{self, Unpacked};
use super::{FORMATS, Format, Input, Record};
use crate::input::json::{Resends, Span};
use crate::input::{Document, Limits, ReadError, Window, logger};
use crate::model::{Loss, Problem, ProblemKind, Transcript};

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
    if document.is_zip() {
        let (message, help) =
            ("this is a zip archive, which is not read", "unpack it, and name the files in it");
        let problem = Problem::new(ProblemKind::UnknownFormat, Span::new(0, 2), message, help);
        return Ok((document, Transcript { problems: vec![problem], ..Transcript::default() }));
    }
    let document = logger::without_prefixes(document, options.limits.nesting, wire::is_traffic);
    let whole = document.values.iter().map(|node| Record { node, whole: true });
    let rescued = document.damage.iter().filter_map(|damage| damage.salvaged.as_ref());
    let mut records: Vec<Record<'_>> =
        whole.chain(rescued.map(|part| Record { node: &part.node, whole: false })).collect();
    records.sort_by_key(|record| record.node.span.start);
    let gaps = syntax::gaps(&document);
    let input = Input::new(&document.source, &records, &gaps, options.messages_at.as_deref());
    let mut transcript = transcript(&input, options, !document.logger_text.is_empty());
    let resends = resent_under.is_some()
        || transcript.conversations.iter().any(|each| !each.requests.is_empty());
    transcript.problems.extend(syntax::problems(&document, resends));
    python::report(&document, &mut transcript);
    for (index, conversation) in transcript.conversations.iter_mut().enumerate() {
        conversation.number = index + 1;
    }
    Ok((document, transcript))
}

/// Given a file's first bytes, the key under which it may resend messages. The parser skips those
/// copies to save time; no finding depends on it.
pub fn resent_under(head: &[u8]) -> Option<&'static str> {
    FORMATS.iter().find_map(|format| (format.resent_under)(head))
}

/// Reads `input` as the format that `options` names, or else as the best match.
fn transcript(input: &Input<'_>, options: &ReadOptions, has_logger: bool) -> Transcript {
    let (forced, has_header) = (options.format, Unpacked::has_header(input));
    let by_records = (forced.is_none() && !has_header).then(|| detect::by_records(input)).flatten();
    let may_be_log = by_records.is_none()
        && input.messages_at.is_none()
        && forced.is_none_or(|format| format.shape().is_some());
    if let Some(unpacked) =
        may_be_log.then(|| Unpacked::of(input, options.limits, has_logger)).flatten()
    {
        return read_unpacked(input, unpacked, forced);
    }
    let detected = by_records.or_else(|| forced.is_none().then(|| detect::by_lists(input))?);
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
    complete(&mut transcript, chosen);
    // The messages may be in the part that did not parse, which is already reported.
    if !transcript.is_understood() && input.gaps.is_empty() {
        transcript.problems.retain(|problem| !problem.loses_content());
        let best = detect::best_match(input).map(|(format, _)| format);
        transcript.problems.extend(unknown::explain(input, chosen, best));
    }
    transcript
}

/// Reads the exchanges of a log as the format of their API, or as one of its dialects.
fn read_unpacked(
    file: &Input<'_>,
    mut unpacked: Unpacked,
    forced: Option<&'static Format>,
) -> Transcript {
    let input = file.with_lists(unpacked.lists(), &unpacked.exchanges);
    let (detected, own) =
        (detect::by_lists(&input).map(|it| it.0), unpacked.api.map(|it| it.format));
    let fits = |format: &&Format| own.is_none_or(|own| own.has_shape_of(format));
    let chosen = forced.or(detected.filter(fits)).or(own);
    let mut transcript = chosen.map(|format| (format.read)(&input)).unwrap_or_default();
    drop(input);
    transcript.conversations.iter_mut().for_each(|it| it.omit(Loss::Envelopes));
    transcript.problems.append(&mut unpacked.problems);
    (transcript.header, transcript.joined) = (unpacked.header, unpacked.joined);
    (transcript.messages_at, transcript.is_unpacked) = (None, true);
    complete(&mut transcript, chosen);
    let is_explained = transcript.problems.iter().any(|problem| problem.loses_content());
    if !transcript.is_understood() && !is_explained && file.gaps.is_empty() {
        transcript.problems.extend(unknown::explain(file, None, chosen));
    }
    transcript
}

/// Drops the empty conversations, and names the format if anything was read.
fn complete(transcript: &mut Transcript, format: Option<&'static Format>) {
    transcript.conversations.retain(|conversation| !conversation.timeline.is_empty());
    if transcript.is_understood() || transcript.header.is_some() {
        transcript.format = format.map(|format| format.name);
    }
}
