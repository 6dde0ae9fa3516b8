//! Reads a file as a document and a transcript.

pub(super) mod error_markers;
pub(super) mod fields;
pub(super) mod input;
pub(super) mod log;
mod syntax;
pub(super) mod tally;
pub(super) mod turns;
pub(super) mod wrapper;

use super::{Format, Input, Record};
use crate::formats;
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
    let may_resend = formats::looks_like_course(window.bytes());
    let skips = may_resend && !options.parse_resends;
    let document =
        crate::input::split(window, skips.then(|| Resends::under(formats::RESENT_UNDER)))?;
    let whole = document.values.iter().map(|node| Record { node, whole: true });
    let rescued = document.damage.iter().filter_map(|damage| damage.salvaged.as_ref());
    let mut records: Vec<Record<'_>> =
        whole.chain(rescued.map(|part| Record { node: &part.node, whole: false })).collect();
    records.sort_by_key(|record| record.node.span.start);
    let gaps = syntax::gaps(&document);
    let input = Input::new(&document.source, &records, &gaps, options.messages_at.as_deref());
    let mut transcript = formats::read(&input, options.format);
    let resends =
        may_resend || transcript.conversations.iter().any(|each| !each.requests.is_empty());
    transcript.problems.extend(syntax::problems(&document, resends));
    Ok((document, transcript))
}
