//! A file that has been read: its text, its JSON values and its transcript.

mod parts;
mod syntax;

use std::io::Read;

pub use self::parts::{Part, read_in_parts};
use crate::formats::{self, Format, Input, Record};
use crate::json::{Node, Resends, Span};
use crate::model::Transcript;
use crate::source::{self, Limits, ReadError, Source, Window};

#[derive(Debug, Default)]
pub struct Document {
    pub source: Source,
    /// The top-level values that parsed, in file order.
    pub values: Vec<Node>,
    /// The stretches between them that did not.
    pub damaged: Vec<Span>,
    /// What was rescued from those stretches.
    salvaged: Vec<Node>,
    pub transcript: Transcript,
    /// Nothing is left to tell what the file was: it is empty, or cut off in its first bytes.
    pub is_stump: bool,
    /// Decompression stopped early, so the text is not all that the file holds.
    pub is_partly_packed: bool,
}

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

/// `size` is how many bytes `reader` will give, if that is known.
pub fn read(
    reader: impl Read + Send,
    size: Option<u64>,
    options: &ReadOptions,
) -> Result<Document, ReadError> {
    read_window(Window::open(reader, size, options.limits)?, options)
}

fn read_window(window: Window<'_>, options: &ReadOptions) -> Result<Document, ReadError> {
    let may_resend = formats::looks_like_course(window.bytes());
    let skips = may_resend && !options.parse_resends;
    let split = source::split(window, skips.then(|| Resends::under(formats::RESENT_UNDER)))?;
    let whole = split.values.iter().map(|node| Record { node, whole: true });
    let rescued = split.damage.iter().filter_map(|damage| damage.salvaged.as_ref());
    let mut records: Vec<Record<'_>> =
        whole.chain(rescued.map(|part| Record { node: &part.node, whole: false })).collect();
    records.sort_by_key(|record| record.node.span.start);
    let gaps = syntax::gaps(&split);
    let input = Input::new(&split.source, &records, &gaps, options.messages_at.as_deref());
    let mut transcript = formats::read(&input, options.format);
    let resends =
        may_resend || transcript.conversations.iter().any(|each| !each.requests.is_empty());
    transcript.problems.extend(syntax::problems(&split, resends));
    Ok(Document {
        is_partly_packed: split.unpacking_fault.is_some(),
        is_stump: syntax::is_stump(&split),
        damaged: split.damage.iter().map(|damage| damage.span).collect(),
        salvaged: split
            .damage
            .into_iter()
            .filter_map(|damage| Some(damage.salvaged?.node))
            .collect(),
        source: split.source,
        values: split.values,
        transcript,
    })
}

impl Document {
    /// Reads a text with the default options. One past a limit gives an empty document.
    #[cfg(test)]
    pub fn of(text: &str) -> Self {
        read(text.as_bytes(), Some(text.len() as u64), &ReadOptions::default()).unwrap_or_default()
    }

    /// A text that is no JSON, such as a lesson, so that findings can be placed in it.
    pub fn of_prose(text: &str) -> Self {
        let source = Source::of(text);
        Self { damaged: vec![source.whole()], source, ..Self::default() }
    }

    /// Whether any conversation could be read.
    pub fn is_understood(&self) -> bool {
        !self.transcript.conversations.is_empty()
    }

    /// Whether the file seems meant as a transcript, understood or not.
    /// `may_be_prose`: its name does not promise JSON.
    pub fn seems_transcript(&self, may_be_prose: bool) -> bool {
        let bytes_of = |span| self.source.bytes(span);
        self.transcript.format.is_some()
            || formats::shows_signs(&self.values, &self.damaged, may_be_prose, bytes_of)
    }

    /// The top-level value that holds `span`.
    pub fn value_at(&self, span: Span) -> Option<&Node> {
        value_at(&self.values, span).or_else(|| value_at(&self.salvaged, span))
    }
}

fn value_at(values: &[Node], span: Span) -> Option<&Node> {
    let index = values.partition_point(|value| value.span.end <= span.start);
    values.get(index).filter(|value| value.span.contains(span))
}
