//! Splits a file into its top-level values, recovering from syntax errors.

use super::json::{Node, Parser, Recent, Resends, Span, SyntaxError, SyntaxErrorKind};
use super::resync::{self, Layout};
use super::salvage::salvage;
use super::{Damage, Document, Limits, ReadError, Window};

/// Parses the whole file. With `resends`, it is read in small chunks and repeats are skipped.
pub fn split(window: Window<'_>, resends: Option<Resends>) -> Result<Document, ReadError> {
    let limit = usize::try_from(window.limits.value).unwrap_or(usize::MAX).min(usize::MAX - 1);
    let recent = (window.bytes().len() > SHARING_THRESHOLD).then(Recent::new);
    let (count, found) = Default::default();
    let mut splitter = Splitter { window, resends, limit, count, recent, found };
    let mut measured = false;
    while splitter.skip_separators()? {
        splitter.next_value()?;
        let seen = splitter.window.offset() + splitter.window.bytes().len() as u64;
        if !measured && !splitter.window.ended() && seen > LARGE_FILE {
            measured = true;
            splitter.window.refuse_if_too_large()?;
        }
    }
    let Splitter { mut window, found, .. } = splitter;
    let decompression_error = window.decompression_error.take();
    Ok(Document { source: window.into_source(), decompression_error, ..found })
}

const LARGE_FILE: u64 = 128 << 20;
/// What damage adds to [`Parser::count`], since each becomes a finding.
const DAMAGE_WEIGHT: u64 = 8;
const SHARING_THRESHOLD: usize = 60 << 10;
const READ_AHEAD: usize = 64 << 10;
/// Past this length, a value that may exceed the size limit is measured before it is parsed.
const MEASURE_THRESHOLD: usize = 4 << 20;

struct Splitter<'r> {
    window: Window<'r>,
    resends: Option<Resends>,
    /// The most bytes that one value may have.
    limit: usize,
    /// See [`Parser::count`].
    count: u64,
    recent: Option<Box<Recent>>,
    found: Document,
}

impl Splitter<'_> {
    /// Consumes the whitespace between values. Returns `false` at the end of the file.
    fn skip_separators(&mut self) -> Result<bool, ReadError> {
        let start = self.window.offset();
        loop {
            if self.window.bytes().len() < 8 {
                let passed = (self.window.offset() - start) as usize;
                let to_limit = (self.limit + 1).saturating_sub(passed).max(READ_AHEAD);
                self.window.fill(if passed < MEASURE_THRESHOLD { READ_AHEAD } else { to_limit })?;
            }
            match resync::separator_len(self.window.bytes()) {
                0 => return Ok(!self.window.bytes().is_empty()),
                length => self.window.keep(length),
            }
            if self.window.offset() - start > self.limit as u64 {
                return Err(self.too_large());
            }
        }
    }

    fn too_large(&mut self) -> ReadError {
        ReadError::ValueTooLarge { limit: self.limit as u64, line: self.window.line_at(0) }
    }

    /// Reads ahead far enough that a value is seldom parsed twice.
    fn read_ahead(&mut self) -> Result<(), ReadError> {
        let last = self.found.values.last().map_or(0, |value| value.span.len());
        let (low, high) = match self.resends {
            Some(_) => (last + last / 8 + READ_AHEAD / 4, last * 3 + READ_AHEAD),
            None => (last + last / 8 + MEASURE_THRESHOLD / 4, last * 3 + MEASURE_THRESHOLD),
        };
        if self.window.bytes().len() >= low || self.window.ended() {
            return Ok(());
        }
        if self.resends.is_none() {
            self.window.pack(&self.found.values);
        }
        self.window.fill(high.min(self.limit + 1))
    }

    /// Reads more input after the window proved too short. Returns `false` at the end of the file.
    fn grow_window(&mut self) -> Result<bool, ReadError> {
        let have = self.window.bytes().len();
        if have > self.limit {
            return Err(self.too_large());
        }
        // A first value of this size is usually the whole file.
        let is_only_value =
            self.found.values.is_empty() && self.resends.is_none() && have >= MEASURE_THRESHOLD / 4;
        let wanted = if is_only_value { usize::MAX } else { (have * 4).max(READ_AHEAD) };
        self.window.fill(wanted.min(self.limit + 1))?;
        Ok(self.window.bytes().len() > have)
    }

    fn next_value(&mut self) -> Result<(), ReadError> {
        self.read_ahead()?;
        let mut fits = false;
        let error = loop {
            let bytes = self.window.bytes();
            let may_be_too_large = bytes.len() > self.limit && !fits;
            let length =
                if may_be_too_large { MEASURE_THRESHOLD.min(self.limit) } else { bytes.len() };
            let complete = self.window.ended() && length == bytes.len();
            let mut parser =
                Parser::new(&bytes[..length], self.window.offset(), self.window.limits)
                    .with_resends(self.resends.as_mut())
                    .with_recent(self.recent.as_deref_mut());
            parser.count = self.count;
            let parsed = parser.value().and_then(|node| own_line(node, &mut parser, complete));
            let error = match parsed {
                Ok(node) => {
                    self.count = parser.count;
                    self.found.deviations.append(&mut parser.deviations);
                    self.window.keep_value(node.span.len(), self.resends.as_mut());
                    self.found.values.push(node);
                    return Ok(());
                }
                Err(error) => error,
            };
            self.resends.iter_mut().for_each(Resends::roll_back);
            match error.kind {
                SyntaxErrorKind::TooDeep | SyntaxErrorKind::TooDense => {
                    let line = self.window.line_at((error.offset - self.window.offset()) as usize);
                    let Limits { nesting, items, .. } = self.window.limits;
                    return Err(match error.kind {
                        SyntaxErrorKind::TooDeep => ReadError::TooDeep { limit: nesting, line },
                        _ => ReadError::TooDense { limit: items, line },
                    });
                }
                SyntaxErrorKind::Ended if complete => break error,
                SyntaxErrorKind::Ended
                    if may_be_too_large && resync::has_end(&bytes[..self.limit]) =>
                {
                    fits = true;
                }
                SyntaxErrorKind::Ended => drop(self.grow_window()?),
                _ => break error,
            }
        };
        self.skip_damage(error)
    }

    fn skip_damage(&mut self, mut error: SyntaxError) -> Result<(), ReadError> {
        let layout = match self.found.values.last() {
            Some(last) if !self.window.source.has_line_break(last.span) => Layout::OnePerLine,
            _ => Layout::Unknown,
        };
        let resume = loop {
            if let Some(resume) = resync::next_record(self.window.bytes(), layout) {
                break resume;
            }
            if !self.grow_window()? {
                break self.window.bytes().len();
            }
        };
        self.count += DAMAGE_WEIGHT;
        let start = self.window.offset();
        let bytes = self.window.bytes()[..resume].trim_ascii_end();
        let span = Span::new(start, start + bytes.len() as u64);
        if error.offset >= span.end {
            error = SyntaxError { offset: span.end, kind: SyntaxErrorKind::Ended };
        }
        let follows_value = |damage: &Damage| {
            self.found.values.last().is_some_and(|value| value.span.start > damage.span.start)
        };
        match self.found.damage.last_mut() {
            // Merge consecutive non-JSON text into one damaged span, even if it has brackets.
            Some(last) if !follows_value(last) && !resync::starts_record(bytes) => {
                last.span.end = span.end;
            }
            _ => {
                let salvaged = salvage(bytes, start, self.window.limits);
                self.found.damage.push(Damage { span, error, salvaged });
            }
        }
        self.window.keep(resume);
        Ok(())
    }
}

/// Rejects a top-level scalar that is followed by more text on its line: `1. Read` is prose.
fn own_line(node: Node, parser: &mut Parser<'_>, complete: bool) -> Result<Node, SyntaxError> {
    if node.is_object() || node.is_array() {
        return Ok(node);
    }
    match parser.rest().iter().find(|byte| !matches!(byte, b' ' | b'\t')) {
        Some(b'\n' | b'\r') => Ok(node),
        None if complete => Ok(node),
        None => Err(SyntaxError { offset: node.span.end, kind: SyntaxErrorKind::Ended }),
        Some(_) => {
            Err(SyntaxError { offset: node.span.start, kind: SyntaxErrorKind::Expected("a value") })
        }
    }
}
