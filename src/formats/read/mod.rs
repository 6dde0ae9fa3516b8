//! Reads a file as a document and a transcript.

pub(super) mod error_markers;
pub(super) mod fields;
pub(super) mod input;
pub(super) mod list;
pub(super) mod log;
mod replies;
pub(super) mod session;
mod syntax;
pub(super) mod tally;
pub(super) mod text;
pub(super) mod tree;
pub(super) mod turns;
pub(super) mod wrapper;

use super::detect::{self, Confidence, others, python, unknown, unread};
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
    /// Leave calls and reasoning in the text that the model wrote them in, as a replay needs them.
    pub keeps_text: bool,
}

/// Reads `window` to its end.
pub fn read(
    window: Window<'_>,
    options: &ReadOptions,
) -> Result<(Document, Transcript), ReadError> {
    let resent_under = resent_under(window.bytes());
    let resends = resent_under.filter(|_| !options.parse_resends).map(Resends::under);
    let document = crate::input::split(window, resends)?;
    if let Some(problem) = document.damage.first().and_then(|_| others::by_text(&document)) {
        return Ok((document, refused(problem)));
    }
    let mut document = logger::without_prefixes(document, options.limits, wire::is_traffic);
    FORMATS
        .iter()
        .filter_map(|it| it.banner)
        .for_each(|banner| logger::skip_banner(&mut document, banner));
    let whole = document.values.iter().map(|node| Record { node, whole: true });
    let rescued = document.damage.iter().filter_map(|damage| damage.salvaged.as_ref());
    let mut records: Vec<Record<'_>> =
        whole.chain(rescued.map(|part| Record { node: &part.node, whole: false })).collect();
    records.sort_by_key(|record| record.node.span.start);
    let gaps = syntax::gaps(&document);
    let input = Input::new(&document.source, &records, &gaps, options.messages_at.as_deref());
    let mut transcript = transcript(&input, options, !document.logger_text.is_empty());
    if document.is_zip()
        && !transcript.is_refused
        && Format::of(&transcript).is_none_or(|it| !it.is_archived)
    {
        let message = "this is a zip archive that is damaged, or is not an Inspect log";
        let help = "copy it again, or unpack it and name the files in it";
        let problem = Problem::new(ProblemKind::UnknownFormat, Span::new(0, 2), message, help);
        return Ok((document, Transcript { problems: vec![problem], ..Transcript::default() }));
    }
    if !options.keeps_text {
        transcript.conversations.iter_mut().for_each(|it| text::read(it, &document.source));
    }
    transcript.problems.extend(unread::report(&input, &transcript));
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
    let may_be_other = by_records.is_none() && forced.is_none() && input.messages_at.is_none();
    if let Some(problem) = may_be_other.then(|| others::by_records(input, false)).flatten() {
        return refused(problem);
    }
    let may_be_log = by_records.is_none()
        && input.messages_at.is_none()
        && forced.is_none_or(|format| format.shape().is_some());
    if let Some(unpacked) =
        may_be_log.then(|| Unpacked::of(input, options.limits, has_logger)).flatten()
    {
        return read_unpacked(input, unpacked, forced);
    }
    let detected = by_records.or_else(|| forced.is_none().then(|| detect::by_lists(input))?);
    if let Some(problem) = FORMATS.iter().find_map(|it| (it.refuse)(input, detected.map(|it| it.0)))
    {
        return refused(problem);
    }
    let chosen = forced.or(detected.map(|(format, _)| format));
    let mut transcript = chosen.map(|format| (format.read)(input)).unwrap_or_default();
    if may_be_other
        && detected.is_none_or(|(_, confidence)| confidence == Confidence::Weak)
        && let Some(problem) = others::by_records(input, true)
    {
        return refused(problem);
    }
    if let Some((format, Confidence::Weak)) = detected
        && let Some(problem) = unknown::mismatch(format, &transcript)
    {
        return refused(problem);
    }
    complete(&mut transcript, chosen);
    // The messages may be in the part that did not parse, which is already reported.
    if !transcript.is_understood() && !transcript.is_refused && input.gaps.is_empty() {
        transcript.problems.retain(|problem| !problem.loses_content());
        let best = detect::best_match(input).map(|(format, _)| format);
        transcript.problems.extend(unknown::explain(input, chosen, best));
    }
    transcript
}

/// The transcript of a file that is recognised, and cannot be read.
fn refused(problem: Problem) -> Transcript {
    Transcript { problems: vec![problem], is_refused: true, ..Transcript::default() }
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
    transcript.header = unpacked.header;
    transcript.joined.append(&mut unpacked.joined);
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
