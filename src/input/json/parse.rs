//! A recursive-descent JSON parser that accepts and records harmless deviations from the grammar.
//!
//! Inlining is forced only in a release. Without optimisation, the recursive frames would grow too
//! large for the deepest nesting.

use std::sync::Arc;

use super::recent::{self, Recent};
use super::resend::Resends;
use super::scratch::Scratch;
use super::{Key, Member, Node, Number, Span, Str, Value};
use crate::input::Limits;

/// A syntax error that stopped the parsing of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    pub offset: u64,
    pub kind: SyntaxErrorKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SyntaxErrorKind {
    /// The input ended in the middle of the value.
    Ended,
    LineEndsInString,
    Expected(&'static str),
    TooDeep,
    TooDense,
}

/// A deviation from strict JSON that the parser accepts because its meaning is clear.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Deviation {
    pub span: Span,
    pub kind: DeviationKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DeviationKind {
    NotFinite,
    LoneSurrogate,
    RepeatedKey,
    TrailingComma,
    NotUtf8,
    BadEscape,
    ControlCharacter,
}

impl DeviationKind {
    /// True for what Python's `json` module writes and reads. No common parser accepts the rest.
    pub fn is_tolerated(self) -> bool {
        matches!(self, Self::NotFinite | Self::LoneSurrogate | Self::RepeatedKey)
    }
}

/// What an object, a top-level value or a deviation adds to [`Parser::count`]. Each may become a
/// message or a finding.
const RECORD_WEIGHT: u64 = 4;

/// Parses a text that is one JSON value, such as a call's arguments. Spans are offsets in `text`.
pub fn parse(text: &str) -> Result<Node, SyntaxError> {
    let mut parser = Parser::new(text.as_bytes(), 0, Limits::default());
    let node = parser.value()?;
    if parser.next_token().is_ok() {
        return Err(parser.error(SyntaxErrorKind::Expected("the end of the text")));
    }
    match parser.deviations.iter().find(|deviation| !deviation.kind.is_tolerated()) {
        Some(deviation) => Err(SyntaxError {
            offset: deviation.span.start,
            kind: SyntaxErrorKind::Expected("valid JSON"),
        }),
        None => Ok(node),
    }
}

#[derive(Default)]
pub struct Parser<'a> {
    pub(super) bytes: &'a [u8],
    /// The index in `bytes` of the next byte to read.
    pub at: usize,
    /// The file offset of `bytes[0]`.
    base: u64,
    limits: Limits,
    depth_left: usize,
    /// How many keys, values and deviations the file has had so far.
    pub count: u64,
    pub deviations: Vec<Deviation>,
    pub(super) scratch: Scratch,
    /// If present, equal strings are shared, which pays only in a file of some size.
    pub(super) recent: Option<&'a mut Recent>,
    resends: Option<&'a mut Resends>,
}

/// Where a value is relative to the arrays that each request resends, such as its messages.
#[derive(Clone, Copy, PartialEq)]
enum Context {
    Outside,
    Request,
    ResentList,
    ResentItem,
}

impl<'a> Parser<'a> {
    pub fn new(bytes: &'a [u8], base: u64, limits: Limits) -> Self {
        Self { bytes, base, limits, depth_left: limits.nesting, ..Self::default() }
    }

    pub fn with_resends(self, resends: Option<&'a mut Resends>) -> Self {
        Self { resends, ..self }
    }

    pub fn with_recent(self, recent: Option<&'a mut Recent>) -> Self {
        Self { recent, ..self }
    }

    /// Parses the next value. After an error, the caller can set `at` and use the parser again.
    pub fn value(&mut self) -> Result<Node, SyntaxError> {
        self.count += RECORD_WEIGHT;
        self.check_count()?;
        self.value_in(Context::Outside).inspect_err(|_| {
            self.depth_left = self.limits.nesting;
            self.scratch.items.clear();
            self.scratch.members.clear();
        })
    }

    /// Skips whitespace and peeks at the next byte.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn next_token(&mut self) -> Result<u8, SyntaxError> {
        match self.bytes.get(self.at) {
            Some(&byte) if byte > b' ' => Ok(byte),
            _ => self.after_whitespace().ok_or_else(|| self.error(SyntaxErrorKind::Ended)),
        }
    }

    fn after_whitespace(&mut self) -> Option<u8> {
        while let Some(&byte) = self.bytes.get(self.at) {
            if byte > b' ' || !matches!(byte, b' ' | b'\n' | b'\r' | b'\t') {
                return Some(byte);
            }
            self.at += 1;
            // Fast path: skip indentation two spaces at a time.
            while self.bytes.get(self.at..self.at + 2) == Some(b"  ") {
                self.at += 2;
            }
        }
        None
    }

    /// The bytes not yet read.
    pub fn rest(&self) -> &'a [u8] {
        self.bytes.get(self.at..).unwrap_or_default()
    }

    pub fn span_from(&self, start: usize) -> Span {
        Span::new(self.base + start as u64, self.base + self.at as u64)
    }

    pub(super) fn error(&self, kind: SyntaxErrorKind) -> SyntaxError {
        SyntaxError { offset: self.base + self.at as u64, kind }
    }

    #[inline]
    pub(super) fn check_count(&self) -> Result<(), SyntaxError> {
        let open = || self.scratch.items.len() + 2 * self.scratch.members.len();
        match self.limits.is_too_dense(self.count, self.base + self.at as u64, open) {
            true => Err(self.error(SyntaxErrorKind::TooDense)),
            false => Ok(()),
        }
    }

    pub(super) fn record_deviation(&mut self, kind: DeviationKind, start: usize, length: usize) {
        self.count += RECORD_WEIGHT;
        let start = self.base + start as u64;
        self.deviations.push(Deviation { span: Span::new(start, start + length as u64), kind });
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn value_in(&mut self, context: Context) -> Result<Node, SyntaxError> {
        let first = self.next_token()?;
        let start = self.at;
        let value = match first {
            b'"' => {
                let mut text = Str::default();
                self.string(&mut text)?;
                Value::String(text)
            }
            b'{' | b'[' => {
                self.depth_left =
                    self.depth_left.checked_sub(1).ok_or(self.error(SyntaxErrorKind::TooDeep))?;
                self.at += 1;
                let container =
                    if first == b'{' { self.object(context)? } else { self.array(context)? };
                self.depth_left += 1;
                container
            }
            b't' => self.word("true", Value::Bool(true))?,
            b'f' => self.word("false", Value::Bool(false))?,
            b'n' => self.word("null", Value::Null)?,
            b'N' => self.not_finite("NaN")?,
            b'I' => self.not_finite("Infinity")?,
            b'-' if self.bytes.get(start + 1) == Some(&b'I') => self.not_finite("-Infinity")?,
            b'-' | b'0'..=b'9' => self.number()?,
            _ => return Err(self.error(SyntaxErrorKind::Expected("a value"))),
        };
        Ok(Node { span: self.span_from(start), shift: 0, value })
    }

    #[inline]
    fn word(&mut self, word: &str, value: Value) -> Result<Value, SyntaxError> {
        let rest = &self.bytes[self.at..];
        if rest.starts_with(word.as_bytes()) {
            self.at += word.len();
            Ok(value)
        } else if word.as_bytes().starts_with(rest) {
            self.at = self.bytes.len();
            Err(self.error(SyntaxErrorKind::Ended))
        } else {
            Err(self.error(SyntaxErrorKind::Expected("a value")))
        }
    }

    fn not_finite(&mut self, word: &'static str) -> Result<Value, SyntaxError> {
        let value = self.word(word, Value::Number(Number::new(word)))?;
        self.record_deviation(DeviationKind::NotFinite, self.at - word.len(), word.len());
        Ok(value)
    }

    fn number(&mut self) -> Result<Value, SyntaxError> {
        let (start, rest) = (self.at, self.rest());
        // Most numbers are counts, which take one pass.
        let (mut whole, mut length) = (0, 0);
        while length < u64::MAX.ilog10() as usize
            && let Some(digit @ b'0'..=b'9') = rest.get(length)
        {
            (whole, length) = (whole * 10 + u64::from(digit - b'0'), length + 1);
        }
        let goes_on = matches!(rest.get(length), Some(b'0'..=b'9' | b'.' | b'e' | b'E'));
        if !goes_on && (length == 1 || length > 1 && rest[0] != b'0') {
            self.at += length;
            return Ok(Value::Number(whole.into()));
        }
        self.skip_one_of(b"-");
        if !self.skip_one_of(b"0") {
            self.digits()?;
        }
        if self.skip_one_of(b".") {
            self.digits()?;
        }
        if self.skip_one_of(b"eE") {
            self.skip_one_of(b"+-");
            self.digits()?;
        }
        Ok(Value::Number(Number::new(&String::from_utf8_lossy(&self.bytes[start..self.at]))))
    }

    fn skip_one_of(&mut self, bytes: &[u8]) -> bool {
        let found = self.bytes.get(self.at).is_some_and(|byte| bytes.contains(byte));
        self.at += usize::from(found);
        found
    }

    fn digits(&mut self) -> Result<(), SyntaxError> {
        let count = self.bytes[self.at..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        self.at += count;
        match count {
            0 if self.at == self.bytes.len() => Err(self.error(SyntaxErrorKind::Ended)),
            0 => Err(self.error(SyntaxErrorKind::Expected("a digit"))),
            _ => Ok(()),
        }
    }

    /// Skips whitespace, then consumes `token` if it comes next.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn eat(&mut self, token: u8) -> Result<bool, SyntaxError> {
        let found = self.next_token()? == token;
        self.at += usize::from(found);
        Ok(found)
    }

    /// Consumes the comma or closing bracket after an item. True if another item follows.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn has_more(&mut self, close: u8) -> Result<bool, SyntaxError> {
        if let [b',', b'"', ..] = self.rest() {
            self.at += 1;
            return Ok(true);
        }
        if self.eat(close)? {
            return Ok(false);
        }
        let comma = self.at;
        if !self.eat(b',')? {
            let expected = if close == b']' { "`,` or `]`" } else { "`,` or `}`" };
            return Err(self.error(SyntaxErrorKind::Expected(expected)));
        }
        let trailing = self.eat(close)?;
        if trailing {
            self.record_deviation(DeviationKind::TrailingComma, comma, 1);
        }
        Ok(!trailing)
    }

    #[inline(never)]
    fn array(&mut self, context: Context) -> Result<Value, SyntaxError> {
        let first = self.scratch.items.len();
        let mut more = !self.eat(b']')?;
        let mut previous = None;
        while more {
            let item = match context {
                Context::ResentList => self.resent_item(&mut previous)?,
                Context::ResentItem => self.value_in(Context::ResentItem)?,
                _ => self.value_in(Context::Outside)?,
            };
            self.scratch.items.push(item);
            self.count += 1;
            self.check_count()?;
            more = self.has_more(b']')?;
        }
        Ok(Value::Array(self.scratch.items.drain(first..).collect()))
    }

    /// Parses an item of a resent array. A correctly predicted repeat costs one byte comparison.
    fn resent_item(&mut self, previous: &mut Option<usize>) -> Result<Node, SyntaxError> {
        let (start, offset) = (self.at, self.base + self.at as u64);
        let known =
            self.resends.as_mut().and_then(|r| r.recognise(&self.bytes[start..], offset, previous));
        if let Some(node) = known {
            self.at += node.span.len();
            return Ok(node);
        }
        let deviations = self.deviations.len();
        let mut node = self.value_in(Context::ResentItem)?;
        if let Some(resends) = self.resends.as_mut().filter(|_| node.is_object()) {
            node = resends.remember(&self.bytes[start..self.at], node, previous);
        }
        if node.is_repeat() {
            self.deviations.truncate(deviations);
        }
        Ok(node)
    }

    /// Reads `"key":` and the whitespace up to the value.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn key(&mut self) -> Result<Key, SyntaxError> {
        let Some((written, length)) = recent::short_key(self.rest()) else { return self.new_key() };
        if let Some(key) = self.scratch.keys.get(written) {
            self.at += length;
            return Ok(key);
        }
        let (deviations, key) = (self.deviations.len(), self.new_key()?);
        if self.deviations.len() == deviations {
            self.scratch.keys.insert(written, key.clone());
        }
        Ok(key)
    }

    #[inline(never)]
    fn new_key(&mut self) -> Result<Key, SyntaxError> {
        if self.next_token()? != b'"' {
            return Err(self.error(SyntaxErrorKind::Expected("a key in double quotes")));
        }
        let (start, mut text) = (self.at, Str::default());
        self.string(&mut text)?;
        let span = self.span_from(start);
        if !self.eat(b':')? {
            return Err(self.error(SyntaxErrorKind::Expected("`:`")));
        }
        self.next_token()?;
        Ok(Key::new(text, span, self.base + self.at as u64))
    }

    #[inline(never)]
    fn object(&mut self, context: Context) -> Result<Value, SyntaxError> {
        let first = self.scratch.members.len();
        self.count += RECORD_WEIGHT;
        let mut more = !self.eat(b'}')?;
        // A filter of the keys so far, which spares most objects the search for a repeated one.
        let (mut seen, mut collisions) = ([0u64; 4], 0);
        while more {
            let key = self.key()?;
            let (word, bit) = (key.quick_hash() / 64 % 4, 1 << (key.quick_hash() % 64));
            collisions |= seen[word] & bit;
            seen[word] |= bit;
            self.count += 2;
            self.check_count()?;
            // Most values are strings, which are spared the way through a `Result`.
            if self.next_token()? == b'"' {
                let (start, mut text) = (self.at, Str::default());
                self.string(&mut text)?;
                let value =
                    Node { span: self.span_from(start), shift: 0, value: Value::String(text) };
                self.scratch.members.push(Member { key, value });
            } else {
                let inner = match context {
                    Context::Outside if self.resends.as_ref().is_some_and(|r| key == r.key) => {
                        Context::Request
                    }
                    Context::Outside => Context::Outside,
                    Context::Request => Context::ResentList,
                    Context::ResentList | Context::ResentItem => Context::ResentItem,
                };
                let value = self.value_in(inner)?;
                self.scratch.members.push(Member { key, value });
            }
            more = self.has_more(b'}')?;
        }
        let members: Arc<[Member]> = self.scratch.members.drain(first..).collect();
        if collisions != 0 {
            self.note_repeated_keys(&members);
        }
        Ok(Value::Object(members))
    }

    #[inline(never)]
    fn note_repeated_keys(&mut self, members: &[Member]) {
        const SMALL: usize = 32;
        let mut seen = None::<foldhash::HashSet<&str>>;
        for (index, member) in members.iter().enumerate() {
            let repeated = match members.len() {
                ..=SMALL => members[..index].iter().any(|it| it.key == member.key),
                _ => !seen.get_or_insert_default().insert(member.key.as_str()),
            };
            if repeated {
                self.deviations
                    .push(Deviation { span: member.key_span(), kind: DeviationKind::RepeatedKey });
            }
        }
    }
}
