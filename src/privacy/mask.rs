//! Replaces secrets in text that is about to be shown.

use std::borrow::Cow;

use super::tree::{self, Place};
use super::{Hit, Policy};
use crate::json::{Member, Node, Str, Value};

/// What stands in for private text.
pub fn marker(reason: &str) -> String {
    format!("[REDACTED: {reason}]")
}

/// The text with a marker for each secret; borrowed if it holds none.
pub fn mask(text: &str) -> Cow<'_, str> {
    replaced(text, &super::scan(text, &Policy::default()))
}

/// The value with a marker for each secret in its strings and keys. Parts with none are shared.
pub fn mask_node(node: &Node) -> Node {
    mask_node_under(node, &Policy::default())
}

pub fn mask_node_under(node: &Node, policy: &Policy) -> Node {
    masked(node, &mut Place::default(), policy).unwrap_or_else(|| node.clone())
}

pub fn replaced<'a>(text: &'a str, hits: &[Hit]) -> Cow<'a, str> {
    let mut out = String::new();
    let mut copied = 0;
    for hit in hits.iter().filter(|hit| hit.kind.is_masked()) {
        out.push_str(&text[copied..hit.range.start]);
        out.push_str(&marker(&hit.reason));
        copied = hit.range.end;
    }
    if copied == 0 { text.into() } else { (out + &text[copied..]).into() }
}

fn masked_text(text: &str, place: &mut Place, policy: &Policy) -> Option<Str> {
    match replaced(text, &place.scan(text, policy)) {
        Cow::Owned(text) => Some(text.into()),
        Cow::Borrowed(_) => None,
    }
}

/// `None` if nothing needs masking.
fn masked(node: &Node, place: &mut Place, policy: &Policy) -> Option<Node> {
    let value = match &node.value {
        Value::String(text) => Value::String(masked_text(text, place, policy)?),
        Value::Array(items) => {
            Value::Array(with_changes(items, |item| masked(item, place, policy))?.into())
        }
        Value::Object(members) => {
            let change = |member: &Member| {
                let key = masked_text(&member.key, &mut Place::default(), policy);
                let value = masked(&member.value, &mut tree::place_of(member, node, place), policy);
                (key.is_some() || value.is_some()).then(|| Member {
                    key: key.unwrap_or_else(|| member.key.clone()),
                    key_span: member.key_span,
                    value: value.unwrap_or_else(|| member.value.clone()),
                })
            };
            Value::Object(with_changes(members, change)?.into())
        }
        _ => return None,
    };
    Some(Node { value, ..*node })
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
