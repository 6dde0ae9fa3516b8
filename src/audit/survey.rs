//! Scans a whole file: every string and key, and every byte that did not parse.

use std::borrow::Cow;

use foldhash::HashSet;

use super::headers::{self, Candidate, Headers};
use crate::document::Document;
use crate::json::{Node, Places, Span, Str, Value};
use crate::privacy::{self, Hit, Kind, Place, Policy, private_key};

/// A hit, and its place in the file.
#[derive(Clone, Debug)]
pub struct Spot {
    pub span: Span,
    pub hit: Hit,
    /// It is in an object's key, which has to stay unlike the others.
    pub in_key: bool,
    /// The string that it is in.
    holder: Str,
}

/// What a file holds, in order of position. A resent message is here only once.
#[derive(Debug, Default)]
pub struct Survey {
    pub spots: Vec<Spot>,
    pub headers: Vec<Headers>,
    /// The policy that it was made with, and the secrets that were found.
    policy: Policy,
}

impl Survey {
    /// The first appearance of each text of a kind.
    pub fn distinct(&self, kind: Kind) -> impl Iterator<Item = &Spot> {
        let spots =
            self.spots.iter().filter(move |spot| spot.hit.kind == kind && !spot.hit.continues);
        let secrets = spots.clone().filter(|_| kind == Kind::Secret);
        let mut identities: Vec<_> = secrets.map(Spot::identity).collect();
        identities.sort();
        let mut seen = HashSet::default();
        let mut last_holder = None;
        // The hits of one long string must not each have it hashed.
        let spots = spots.filter(move |spot| {
            let holder = Some(spot.holder.as_ptr());
            kind != Kind::HiddenText || std::mem::replace(&mut last_holder, holder) != holder
        });
        spots.filter(move |spot| {
            let identity = spot.identity();
            // A copy that was cut off is no new secret.
            let next = identities.get(identities.partition_point(|other| *other <= identity));
            let is_part = next.is_some_and(|next| next.starts_with(&*identity));
            !is_part && seen.insert(identity)
        })
    }

    /// Masks a text that quotes the file, in which a secret may have lost what gave it away.
    pub fn mask<'a>(&self, text: &'a str) -> Cow<'a, str> {
        match self.spots.is_empty() {
            true => text.into(),
            false => privacy::replaced(text, &privacy::scan(text, &self.policy)),
        }
    }

    /// Masks a value that was read from the file, or built of its parts.
    pub fn mask_node(&self, node: &Node) -> Node {
        match self.spots.is_empty() {
            true => node.clone(),
            false => privacy::mask_node_under(node, &self.policy),
        }
    }
}

impl Spot {
    /// The same for all copies of one fault.
    fn identity(&self) -> Cow<'_, str> {
        match self.hit.kind {
            Kind::HiddenText => self.holder.as_str().into(),
            Kind::Secret if self.hit.reason == private_key::REASON => {
                private_key::last_whole_line(&self.hit.text).into()
            }
            Kind::Secret => self.hit.text.as_str().into(),
            _ => self.hit.text.to_lowercase().into(),
        }
    }
}

pub fn survey(document: &Document, policy: &Policy) -> Survey {
    let first = Walk::over(document, policy);
    let headers = headers::recorded(&first.candidates, &document.transcript);
    let Some(policy) = policy.knowing(first.spots.iter().map(|spot| &spot.hit)) else {
        return Survey { spots: first.spots, headers, policy: policy.clone() };
    };
    Survey { spots: Walk::over(document, &policy).spots, headers, policy }
}

struct Walk<'a> {
    document: &'a Document,
    policy: &'a Policy,
    spots: Vec<Spot>,
    candidates: Vec<Candidate<'a>>,
}

impl<'a> Walk<'a> {
    fn over(document: &'a Document, policy: &'a Policy) -> Self {
        let mut walk = Self { document, policy, spots: Vec::new(), candidates: Vec::new() };
        for value in &document.values {
            walk.value(value, &mut Place::default());
        }
        for &span in &document.damaged {
            walk.damaged(span);
        }
        walk.spots.sort_by_key(|spot| spot.span);
        walk
    }

    fn value(&mut self, node: &'a Node, place: &mut Place<'a>) {
        match &node.value {
            _ if node.is_repeat() => {}
            Value::String(text) => {
                let hits = place.scan(text, self.policy);
                self.locate(hits, text, node.span, false);
            }
            Value::Array(items) => items.iter().for_each(|item| self.value(item, place)),
            Value::Object(members) => {
                for (index, member) in members.iter().enumerate() {
                    let hits = privacy::scan_value(None, &member.key, self.policy);
                    self.locate(hits, &member.key, member.key_span, true);
                    if headers::is_name(&member.key) {
                        self.candidates.push(Candidate { parent: place.name(), members, index });
                    }
                    self.value(&member.value, &mut privacy::place_of(member, node, place));
                }
            }
            _ => {}
        }
    }

    /// `hits` are in `text`, which is what the string literal at `span` means.
    #[inline]
    fn locate(&mut self, hits: Vec<Hit>, text: &Str, span: Span, is_key: bool) {
        if hits.is_empty() {
            return;
        }
        let places = Places::new(&self.document.source.bytes(span), span);
        self.spots.extend(hits.into_iter().map(|hit| Spot {
            span: places.of(hit.range.clone()),
            holder: text.clone(),
            in_key: is_key || is_in_nested_key(&text.as_bytes()[hit.range.end..]),
            hit,
        }));
    }

    fn damaged(&mut self, span: Span) {
        let text = Str::from(same_length_text(&self.document.source.bytes(span)));
        let at = |offset: usize| span.start + offset as u64;
        self.spots.extend(privacy::scan_value(None, &text, self.policy).into_iter().map(|hit| {
            Spot {
                span: Span::new(at(hit.range.start), at(hit.range.end)),
                holder: text.clone(),
                in_key: false,
                hit,
            }
        }));
    }
}

/// Whether the next quote closes a key of JSON that is nested in the string.
fn is_in_nested_key(after: &[u8]) -> bool {
    let near = &after[..after.len().min(200)];
    memchr::memchr(b'"', near).is_some_and(|quote| after.get(quote + 1) == Some(&b':'))
}

/// With a space for each byte that is not UTF-8, so that offsets hold.
fn same_length_text(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().map(|_| ' '));
    }
    text
}

/// Adds to `places`, which are in order, their copies in resent messages. The result is in order.
pub fn with_resent_copies<T: Clone>(values: &[Node], places: Vec<(Span, T)>) -> Vec<(Span, T)> {
    fn visit<T: Clone>(node: &Node, places: &[(Span, T)], copies: &mut Vec<(Span, T)>) {
        if !node.is_repeat() {
            let values = node.members().iter().map(|member| &member.value);
            return node
                .items()
                .iter()
                .chain(values)
                .for_each(|child| visit(child, places, copies));
        }
        let first = places.partition_point(|(span, _)| span.start < node.first_offset());
        let moved = places[first..].iter().map(|(span, item)| {
            (Span::new(span.start + node.shift, span.end + node.shift), item.clone())
        });
        copies.extend(moved.take_while(|(span, _)| span.end <= node.span.end));
    }
    if places.is_empty() {
        return places;
    }
    let mut all = Vec::new();
    values.iter().for_each(|value| visit(value, &places, &mut all));
    all.extend(places);
    all.sort_by_key(|(span, _)| *span);
    all
}
