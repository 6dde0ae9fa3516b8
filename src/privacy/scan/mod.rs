//! Scans a whole file: every string and key, and every byte that did not parse.

pub mod account;
pub mod decode;
mod deltas;
pub mod headers;
mod joined;
pub mod known;
pub mod tree;

use std::borrow::Cow;
use std::hash::{BuildHasher, Hasher};
use std::sync::Arc;

use foldhash::HashSet;

use self::headers::{Candidate, Headers};
use super::{Hit, Kind, Masker, Place, Policy, place_of, private_key, scan_value};
use crate::input::Document;
use crate::input::json::{Node, Places, Span, Str, Value};
use crate::model::Transcript;

/// A hit with its span in the file.
#[derive(Clone, Debug)]
pub struct Match {
    pub span: Span,
    pub hit: Hit,
    /// The hit is in an object key, which must stay unique after redaction.
    pub in_key: bool,
    /// True for the rest of a hit that starts in an earlier piece of a stream.
    pub is_tail: bool,
    /// The whole string that contains the hit.
    string: Str,
}

/// The result of scanning a file, in file order. A resent message is scanned only once.
#[derive(Debug, Default)]
pub struct Scan {
    pub matches: Vec<Match>,
    pub headers: Vec<Headers>,
    pub masker: Arc<Masker>,
}

impl Scan {
    /// Scans the file. If a secret is recognised only by its context, a second pass finds its
    /// other copies.
    pub fn of(document: &Document, transcript: &Transcript, policy: &Policy) -> Self {
        let (first, candidates) = Walk::over(document, transcript, policy);
        let headers = headers::recorded(&candidates, transcript);
        let (matches, policy) =
            match policy.with_known_secrets(first.iter().map(|found| &found.hit)) {
                Some(policy) => (Walk::over(document, transcript, &policy).0, policy),
                None => (first, policy.clone()),
            };
        let masker = Arc::new(Masker::new(policy, matches.iter().map(|found| &found.hit)));
        Self { matches, headers, masker }
    }

    pub fn has_private_text(&self) -> bool {
        self.matches.iter().any(|found| found.hit.kind.is_private())
    }

    /// The text of each distinct secret.
    pub fn secret_texts(&self) -> Vec<Str> {
        self.distinct(Kind::Secret).map(|found| found.hit.text.clone()).collect()
    }

    /// The first match of each distinct text of the given kind.
    pub fn distinct(&self, kind: Kind) -> impl Iterator<Item = &Match> {
        let matches =
            self.matches.iter().filter(move |found| found.hit.kind == kind && !found.hit.continues);
        let secrets = matches.clone().filter(|_| kind == Kind::Secret);
        let mut identities: Vec<_> = secrets.map(Match::identity).collect();
        identities.sort();
        let mut seen = HashSet::default();
        let mut last_string = None;
        // Hidden text is identified by its whole string, so avoid hashing that once per hit.
        let matches = matches.filter(move |found| {
            let string = Some(found.string.as_ptr());
            kind != Kind::HiddenText || std::mem::replace(&mut last_string, string) != string
        });
        matches.filter(move |found| {
            let identity = found.identity();
            // A truncated copy of another secret does not count as distinct.
            let next = identities.get(identities.partition_point(|other| *other <= identity));
            let is_part = next.is_some_and(|next| next.starts_with(&*identity));
            !is_part && seen.insert(identity)
        })
    }
}

impl Match {
    /// The key by which matches are deduplicated. It is the same for all copies of one text.
    fn identity(&self) -> Cow<'_, str> {
        match self.hit.kind {
            Kind::HiddenText => self.string.as_str().into(),
            Kind::Secret if self.hit.reason == private_key::REASON => {
                private_key::last_whole_line(&self.hit.text).into()
            }
            Kind::Secret => self.hit.text.as_str().into(),
            _ => self.hit.text.to_lowercase().into(),
        }
    }
}

struct Walk<'a> {
    document: &'a Document,
    policy: &'a Policy,
    matches: Vec<Match>,
    candidates: Vec<Candidate<'a>>,
    has_deltas: bool,
    /// Recent keys and strings that had no hit, by their hash. A log repeats most of them.
    clean: [&'a str; 512],
}

impl<'a> Walk<'a> {
    fn over(
        document: &'a Document,
        transcript: &Transcript,
        policy: &'a Policy,
    ) -> (Vec<Match>, Vec<Candidate<'a>>) {
        let (matches, candidates) = Default::default();
        let mut walk =
            Self { document, policy, matches, candidates, has_deltas: false, clean: [""; _] };
        for value in &document.values {
            walk.value(value, &mut Place::default());
        }
        let damaged = document.damage.iter().map(|damage| &damage.span);
        damaged.chain(&document.logger_text).for_each(|&span| walk.unparsed(span));
        let deltas = (walk.has_deltas && transcript.joined.is_empty())
            .then(|| deltas::joined(&document.values));
        let pieces = deltas.as_ref().unwrap_or(&transcript.joined);
        joined::add(&mut walk.matches, pieces, &document.source, policy);
        (walk.matches, walk.candidates)
    }

    fn value(&mut self, node: &'a Node, place: &mut Place<'a>) {
        match &node.value {
            _ if node.is_repeat() => {}
            Value::String(text) if place.is_irrelevant_to(text) => {
                self.alone(text, node.span, false)
            }
            Value::String(text) => {
                self.locate(place.scan(text, self.policy), text, node.span, false);
            }
            Value::Array(items) => items.iter().for_each(|item| self.value(item, place)),
            Value::Object(members) => {
                // A class knows nothing of the policy's own patterns, which any key may match.
                let has_patterns = !self.policy.adds_no_patterns();
                for (index, member) in members.iter().enumerate() {
                    let class = member.key.class(classify_key);
                    self.has_deltas |= class & MAY_BE_DELTA != 0 && deltas::is_sign(member);
                    if has_patterns || class & SPECIAL != 0 {
                        self.member(node, index, place);
                        continue;
                    }
                    let value = &member.value;
                    match &value.value {
                        Value::Null | Value::Bool(_) | Value::Number(_) => {}
                        // No item follows it, so its place adds only the name.
                        Value::String(text) if class & MAY_MARK == 0 => {
                            self.alone(text, value.span, false)
                        }
                        _ => self.value(value, &mut Place::named(&member.key)),
                    }
                }
            }
            _ => {}
        }
    }

    /// Scans a member of `object` with all its context.
    #[inline(never)]
    fn member(&mut self, object: &'a Node, index: usize, place: &Place<'a>) {
        let members = object.members();
        let member = &members[index];
        self.alone(&member.key, member.key_span(), true);
        if headers::is_name(&member.key) || headers::is_cookies(&member.key, object) {
            self.candidates.push(Candidate { parent: place.name(), members, index });
        }
        self.value(&member.value, &mut place_of(member, object, place));
    }

    /// Scans a text whose context adds nothing, unless it is known to have no hit.
    #[inline(always)]
    fn alone(&mut self, text: &'a Str, span: Span, is_key: bool) {
        let (bytes, mut hasher) =
            (text.as_bytes(), foldhash::fast::FixedState::default().build_hasher());
        hasher.write(&bytes[bytes.len().saturating_sub(16)..]);
        let slot = (hasher.finish() as usize).wrapping_add(bytes.len()) % self.clean.len();
        let known = self.clean[slot].as_bytes();
        if !std::ptr::eq(known, bytes) && known != bytes {
            self.search(text, span, is_key, slot);
        }
    }

    #[inline(never)]
    fn search(&mut self, text: &'a Str, span: Span, is_key: bool, slot: usize) {
        match scan_value(None, text, self.policy) {
            hits if hits.is_empty() => self.clean[slot] = text,
            hits => self.locate(hits, text, span, is_key),
        }
    }

    /// Records `hits` with their file spans. `text` is the decoded string literal at `span`.
    #[inline]
    fn locate(&mut self, hits: Vec<Hit>, text: &Str, span: Span, is_key: bool) {
        if hits.is_empty() {
            return;
        }
        let map = Places::new(&self.document.source.bytes(span), span);
        self.matches.extend(hits.into_iter().map(|hit| Match {
            span: map.of(hit.range.clone()),
            string: text.clone(),
            in_key: is_key || is_in_nested_key(&text.as_bytes()[hit.range.end..]),
            is_tail: false,
            hit,
        }));
    }

    fn unparsed(&mut self, span: Span) {
        let text = Str::from(same_length_text(&self.document.source.bytes(span)));
        let at = |offset: usize| span.start + offset as u64;
        self.matches.extend(scan_value(None, &text, self.policy).into_iter().map(|hit| Match {
            span: Span::new(at(hit.range.start), at(hit.range.end)),
            string: text.clone(),
            in_key: false,
            is_tail: false,
            hit,
        }));
    }
}

/// A key that has a hit, holds headers, or gives its value another name than its own.
const SPECIAL: u8 = 1;
/// A key that may mark its value as a secret.
const MAY_MARK: u8 = 2;
const MAY_BE_DELTA: u8 = 4;

/// The classes of a key, as bits.
#[cold]
fn classify_key(key: &str) -> u8 {
    let is_special = headers::is_name(key)
        || key == "cookies"
        || tree::is_wrapper(key)
        || !scan_value(None, key, &Policy::default()).is_empty();
    let classes = [
        (is_special, SPECIAL),
        (super::detect::prefilter::may_have_cue(key), MAY_MARK),
        (deltas::may_be_sign(key), MAY_BE_DELTA),
    ];
    classes.iter().filter(|(holds, _)| *holds).fold(0, |all, (_, class)| all | class)
}

/// True if the next quote in `after` closes an object key of JSON nested in the string.
fn is_in_nested_key(after: &[u8]) -> bool {
    let near = &after[..after.len().min(200)];
    memchr::memchr(b'"', near).is_some_and(|quote| after.get(quote + 1) == Some(&b':'))
}

/// Decodes `bytes`, replacing each invalid UTF-8 byte with a space so that offsets are unchanged.
fn same_length_text(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().map(|_| ' '));
    }
    text
}

/// Extends the sorted `spans` with their copies in resent messages. The result is sorted too.
pub fn with_resent_copies<T: Clone>(values: &[Node], spans: Vec<(Span, T)>) -> Vec<(Span, T)> {
    fn visit<T: Clone>(node: &Node, spans: &[(Span, T)], copies: &mut Vec<(Span, T)>) {
        if !node.is_repeat() {
            return node.children().for_each(|child| visit(child, spans, copies));
        }
        let first = spans.partition_point(|(span, _)| span.start < node.first_offset());
        let moved = spans[first..].iter().map(|(span, item)| {
            (Span::new(span.start + node.shift, span.end + node.shift), item.clone())
        });
        copies.extend(moved.take_while(|(span, _)| span.end <= node.span.end));
    }
    if spans.is_empty() {
        return spans;
    }
    let mut all = Vec::new();
    values.iter().for_each(|value| visit(value, &spans, &mut all));
    all.extend(spans);
    all.sort_by_key(|(span, _)| *span);
    all
}
