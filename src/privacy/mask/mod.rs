//! Replaces secrets in text that is about to be shown.

pub mod model;
pub mod source;

use std::ops::Deref;

use foldhash::HashMap;
use serde::Serialize;

use super::scan::tree::{self, Place};
use super::{Decoded, Hit, Policy};
use crate::input::json::{Member, Node, Str, Value};
use crate::text::{self, ansi};

/// A value with a marker in place of each secret. Only a [`Masker`] makes one.
#[derive(Clone, Debug, Serialize)]
#[serde(transparent)]
pub struct Masked<T = String> {
    pub(super) value: T,
    /// True if anything was replaced.
    #[serde(skip)]
    pub changed: bool,
}

impl std::fmt::Display for Masked {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(&self.value)
    }
}

impl Masked {
    /// Adds `items` to the index that this JSON pointer starts with.
    pub fn move_index(&mut self, items: usize) {
        let first = self.value.split('/').nth(1).unwrap_or_default();
        if let Ok(index) = first.parse::<usize>() {
            self.value.replace_range(1..=first.len(), &(index + items).to_string());
        }
    }
}

impl<T> Deref for Masked<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

/// Masks the text of one file. It comes from that file's [`Scan`](super::Scan), so a secret that
/// is recognised in one place is masked in all.
#[derive(Debug, Default)]
pub struct Masker {
    pub(super) policy: Policy,
    /// Maps each secret and denied text in the file to its reason, such as "GitHub token".
    secrets: HashMap<Str, Str>,
}

/// The `[REDACTED: …]` marker that replaces private text.
pub fn marker(reason: &str) -> String {
    format!("[REDACTED: {reason}]")
}

impl Masker {
    pub(super) fn new<'a>(policy: Policy, hits: impl Iterator<Item = &'a Hit>) -> Self {
        let secrets = hits.filter(|hit| hit.kind.is_masked());
        Self {
            policy,
            secrets: secrets.map(|hit| (hit.text.clone(), hit.reason.clone())).collect(),
        }
    }

    /// True if the file has a secret or a denied text.
    pub fn has_secrets(&self) -> bool {
        !self.secrets.is_empty()
    }

    /// Masks a text that was taken from the file or derived from it.
    pub fn text(&self, text: &str) -> Masked {
        let whole = self.secrets.get(text).map(|reason| marker(reason));
        let masked = whole.or_else(|| replaced(text, &super::scan(text, &self.policy)));
        Masked { changed: masked.is_some(), value: masked.unwrap_or_else(|| text.to_owned()) }
    }

    /// Like [`Self::text`], but also replaces addresses and home folders, as `redact` would.
    pub fn redacted(&self, text: &str) -> String {
        without_private_text(text, &self.policy)
    }

    /// Masks a message and finishes its [quotations](text::quote).
    pub fn message(&self, message: &str) -> Masked {
        // A piece may be JSON, and an anchored pattern matches only a string inside it.
        let mask = |piece: &str| {
            let masked = self.text(piece);
            if !masked.changed && !piece.contains('"') {
                return masked.value;
            }
            masked.split('"').map(|it| self.text(it).value).collect::<Vec<_>>().join("\"")
        };
        Masked { changed: false, value: text::finish_quotes(message, mask) }
    }

    /// Masks each key of a JSON pointer.
    pub fn pointer(&self, pointer: &str) -> Masked {
        let mask = |key: &str| {
            let key = self.text(&key.replace("~1", "/").replace("~0", "~"));
            key.replace('~', "~0").replace('/', "~1")
        };
        let value = pointer.split('/').map(mask).collect::<Vec<_>>().join("/");
        Masked { changed: value != pointer, value }
    }

    /// Masks the strings and keys of a value of the file. Unchanged parts are shared.
    pub fn node(&self, node: &Node) -> Masked<Node> {
        let masked = self.changed_node(node, &mut Place::default());
        Masked { changed: masked.is_some(), value: masked.unwrap_or_else(|| node.clone()) }
    }

    /// Masks a string from the file. `None` if it contains no secret.
    pub(super) fn changed_string(&self, text: &str, place: &mut Place) -> Option<Str> {
        let masked =
            self.has_secrets().then(|| replaced(text, &place.scan(text, &self.policy))).flatten();
        self.changed_by_terminal(masked.as_deref().unwrap_or(text)).or(masked).map(Str::from)
    }

    /// Returns the text as a terminal shows it, masked, if control codes split a secret in it.
    fn changed_by_terminal(&self, text: &str) -> Option<String> {
        // This runs on every string, and `replace` is far slower than `contains`.
        let written = text.contains("\\b").then(|| text.replace("\\b", "\x08"));
        let decoded = Decoded::of(written.as_deref().unwrap_or(text));
        let text = decoded.text();
        memchr::memchr3(0x07, 0x08, 0x1b, text.as_bytes())?;
        let shown = [ansi::screen(text).0, ansi::plain(text).into_owned()];
        shown.iter().find_map(|text| replaced(text, &super::scan(text, &self.policy)))
    }

    fn changed_node(&self, node: &Node, place: &mut Place) -> Option<Node> {
        let value = match &node.value {
            Value::String(text) => Value::String(self.changed_string(text, place)?),
            Value::Array(items) => {
                Value::Array(with_changes(items, |item| self.changed_node(item, place))?.into())
            }
            Value::Object(members) => {
                let change = |member: &Member| {
                    let key = self.changed_string(&member.key, &mut Place::default());
                    let place = &mut tree::place_of(member, node, place);
                    let value = self.changed_node(&member.value, place);
                    (key.is_some() || value.is_some()).then(|| {
                        let key = key.unwrap_or_else(|| member.key.text());
                        Member::at(
                            key,
                            member.key_span(),
                            value.unwrap_or_else(|| member.value.clone()),
                        )
                    })
                };
                Value::Object(with_changes(members, change)?.into())
            }
            _ => return None,
        };
        Some(Node { value, ..*node })
    }
}

/// Replaces each secret or denied text in `hits` with a marker. `None` if there is none.
fn replaced(text: &str, hits: &[Hit]) -> Option<String> {
    with_markers(text, hits.iter().filter(|hit| hit.kind.is_masked()))
}

/// Replaces addresses and home folders, which a masked run still has, as `redact` would.
pub fn without_private_text(text: &str, policy: &Policy) -> String {
    with_markers(text, super::scan(text, policy).iter()).unwrap_or_else(|| text.to_owned())
}

fn with_markers<'a>(text: &str, hits: impl Iterator<Item = &'a Hit>) -> Option<String> {
    let mut out = String::new();
    let mut copied = 0;
    for hit in hits {
        out.push_str(&text[copied..hit.range.start]);
        out.push_str(&marker(&hit.reason));
        copied = hit.range.end;
    }
    (copied > 0).then(|| out + &text[copied..])
}

fn with_changes<T: Clone>(items: &[T], mut change: impl FnMut(&T) -> Option<T>) -> Option<Vec<T>> {
    let mut copy = None;
    for (index, item) in items.iter().enumerate() {
        if let Some(changed) = change(item) {
            copy.get_or_insert_with(|| items.to_vec())[index] = changed;
        }
    }
    copy
}
