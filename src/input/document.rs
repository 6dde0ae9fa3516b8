//! A file as text and top-level JSON values.

use std::io;

use super::json::{Deviation, Node, Span, SyntaxError, SyntaxErrorKind};
use super::salvage::Salvaged;
use super::{Compression, Encoding, Source, zip};

#[derive(Debug, Default)]
pub struct Document {
    pub source: Source,
    /// The top-level values that parsed, in file order.
    pub values: Vec<Node>,
    /// The spans that did not parse, in file order.
    pub damage: Vec<Damage>,
    /// In a logger's file, the text around the values: prefixes, and lines without JSON.
    pub logger_text: Vec<Span>,
    /// Deviations from strict JSON that the parser accepted.
    pub deviations: Vec<Deviation>,
    /// Why decompression stopped early.
    pub decompression_error: Option<String>,
}

/// A span that did not parse, with its syntax error and whatever could be salvaged from it.
#[derive(Debug)]
pub struct Damage {
    pub span: Span,
    pub error: SyntaxError,
    pub salvaged: Option<Salvaged>,
}

impl Document {
    /// Wraps a text that is not JSON, such as a lesson, as one unparsed range.
    pub fn of_text(text: &str) -> Self {
        let source = Source::of(text);
        let error = SyntaxError { kind: SyntaxErrorKind::Ended, offset: 0 };
        let damage = vec![Damage { span: source.whole(), error, salvaged: None }];
        Self { source, damage, ..Self::default() }
    }

    /// The spans that did not parse.
    pub fn damaged(&self) -> Vec<Span> {
        self.damage.iter().map(|damage| damage.span).collect()
    }

    /// The top-level value that contains `span`, whether it parsed or was salvaged.
    pub fn value_at(&self, span: Span) -> Option<&Node> {
        let value = self.values.get(self.values.partition_point(|v| v.span.end <= span.start));
        let damage = self.damage.get(self.damage.partition_point(|d| d.span.end <= span.start));
        let salvaged = damage.and_then(|damage| Some(&damage.salvaged.as_ref()?.node));
        value.into_iter().chain(salvaged).find(|value| value.span.contains(span))
    }

    /// True if too little of the file survives to detect its format: it is empty, all zeros,
    /// truncated in its first bytes, or failed to decompress.
    pub fn is_truncated_early(&self) -> bool {
        const ENOUGH: usize = 64;
        let is_short = |d: &Damage| d.error.kind == SyntaxErrorKind::Ended && d.span.len() < ENOUGH;
        let is_zeroed =
            |d: &Damage| self.source.pieces(d.span).all(|it| it.iter().all(|&byte| byte == 0));
        self.decompression_error.is_some()
            || self.values.is_empty() && self.damage.iter().all(|d| is_short(d) || is_zeroed(d))
    }

    pub fn is_zip(&self) -> bool {
        self.source.compression == Some(Compression::Zip)
            || *self.source.bytes(Span::new(0, 4)) == *zip::MAGIC
    }

    /// True if decompression and decoding lost nothing, so the text can safely be written back.
    pub fn is_lossless(&self) -> bool {
        let is_decoded = || str::from_utf8(&self.source.bytes(self.source.whole())).is_ok();
        self.decompression_error.is_none()
            && (!matches!(self.source.encoding, Encoding::Utf16 { .. }) || is_decoded())
    }

    /// The text in the file's original encoding.
    pub fn encoded(&self) -> Vec<u8> {
        match (self.source.encoding, self.source.bytes(self.source.whole())) {
            (Encoding::Utf8, text) => text.into_owned(),
            (encoding, text) => encoding.encode(&text),
        }
    }

    /// [`Self::encoded`], and then compressed by `compression`, if any.
    #[cfg(feature = "cli")]
    pub fn to_bytes(&self, compression: Option<Compression>) -> io::Result<Vec<u8>> {
        if compression == Some(Compression::Zip) {
            return zip::archive(self);
        }
        let text = self.encoded();
        let mut encoder = super::encoder::Encoder::new(compression, Some(text.len() as u64))?;
        let mut bytes = encoder.push(text)?;
        bytes.extend(encoder.finish()?);
        Ok(bytes)
    }
}
