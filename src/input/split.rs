//! Splits a file into its top-level values, recovering from syntax errors.

use super::json::{Fault, FaultKind, Node, Parser, Resends, Span};
use super::resync::{self, Layout};
use super::salvage::salvage;
use super::{Damage, Document, ReadError, Window};

/// Parses the whole file. With `resends`, it is read in small chunks and repeats are skipped.
pub fn split(window: Window<'_>, resends: Option<Resends>) -> Result<Document, ReadError> {
    let limit = usize::try_from(window.limits.value).unwrap_or(usize::MAX).min(usize::MAX - 1);
    let mut splitter = Splitter { window, resends, limit, found: Document::default() };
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
    let unpacking_fault = window.unpacking_fault.take();
    Ok(Document { source: window.into_source(), unpacking_fault, ..found })
}

const LARGE_FILE: u64 = 128 << 20;
const READ_AHEAD: usize = 64 << 10;
/// Past this length, a value that may exceed the size limit is measured before it is parsed.
const MEASURE_THRESHOLD: usize = 4 << 20;

struct Splitter<'r> {
    window: Window<'r>,
    resends: Option<Resends>,
    /// The most bytes that one value may have.
    limit: usize,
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
            None => (MEASURE_THRESHOLD, usize::MAX),
        };
        if self.window.bytes().len() < low {
            self.window.fill(high.min(self.limit + 1))
        } else {
            Ok(())
        }
    }

    /// Reads more input after the window proved too short. Returns `false` at the end of the file.
    fn grow_window(&mut self) -> Result<bool, ReadError> {
        let have = self.window.bytes().len();
        if have > self.limit {
            return Err(self.too_large());
        }
        self.window.fill((have * 4).max(READ_AHEAD).min(self.limit + 1))?;
        Ok(self.window.bytes().len() > have)
    }

    fn next_value(&mut self) -> Result<(), ReadError> {
        self.read_ahead()?;
        let mut fits = false;
        let fault = loop {
            let bytes = self.window.bytes();
            let may_be_too_large = bytes.len() > self.limit && !fits;
            let length =
                if may_be_too_large { MEASURE_THRESHOLD.min(self.limit) } else { bytes.len() };
            let complete = self.window.ended() && length == bytes.len();
            let mut parser =
                Parser::new(&bytes[..length], self.window.offset(), self.window.limits.nesting)
                    .with_resends(self.resends.as_mut());
            let fault = match parser.value().and_then(|node| own_line(node, &mut parser, complete))
            {
                Ok(node) => {
                    self.found.oddities.append(&mut parser.oddities);
                    self.window.keep_value(node.span.len(), self.resends.as_mut());
                    self.found.values.push(node);
                    return Ok(());
                }
                Err(fault) => fault,
            };
            self.resends.iter_mut().for_each(Resends::roll_back);
            match fault.kind {
                FaultKind::TooDeep => {
                    let line = self.window.line_at((fault.offset - self.window.offset()) as usize);
                    return Err(ReadError::TooDeep { limit: self.window.limits.nesting, line });
                }
                FaultKind::Ended if complete => break fault,
                FaultKind::Ended if may_be_too_large && resync::has_end(&bytes[..self.limit]) => {
                    fits = true;
                }
                FaultKind::Ended => drop(self.grow_window()?),
                _ => break fault,
            }
        };
        self.skip_damage(fault)
    }

    fn skip_damage(&mut self, mut fault: Fault) -> Result<(), ReadError> {
        let layout = match self.found.values.last() {
            Some(last) if !self.window.source.first_breaks_line(last.span) => Layout::OnePerLine,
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
        let start = self.window.offset();
        let bytes = self.window.bytes()[..resume].trim_ascii_end();
        let span = Span::new(start, start + bytes.len() as u64);
        if fault.offset >= span.end {
            fault = Fault { offset: span.end, kind: FaultKind::Ended };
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
                let salvaged = salvage(bytes, start, self.window.limits.nesting);
                self.found.damage.push(Damage { span, fault, salvaged });
            }
        }
        self.window.keep(resume);
        Ok(())
    }
}

/// Rejects a top-level scalar that is followed by more text on its line: `1. Read` is prose.
fn own_line(node: Node, parser: &mut Parser<'_>, complete: bool) -> Result<Node, Fault> {
    if node.is_object() || node.is_array() {
        return Ok(node);
    }
    match parser.rest().iter().find(|byte| !matches!(byte, b' ' | b'\t')) {
        Some(b'\n' | b'\r') => Ok(node),
        None if complete => Ok(node),
        None => Err(Fault { offset: node.span.end, kind: FaultKind::Ended }),
        Some(_) => Err(Fault { offset: node.span.start, kind: FaultKind::Expected("a value") }),
    }
}
