//! Finds further copies of secrets that only their surroundings gave away.
//!
//! A password is recognised in `DB_PASSWORD=…`, and then the model repeats it in a sentence.

use aho_corasick::{AhoCorasick, Input};

use crate::input::json::Str;
use crate::privacy::detect::{Detection, may_be_random};
use crate::privacy::{Evidence, Hit, Kind};

/// A copy is searched for by this many bytes of its start.
const HEAD: usize = 8;
/// A copy that was cut off counts if this much of it is left.
const SHORTEST_PART: usize = 12;

#[derive(Clone, Debug)]
pub struct Known {
    heads: AhoCorasick,
    /// Each text and its reason, sorted.
    secrets: Vec<(Str, Str)>,
}

impl Known {
    /// `None` if there is nothing to look for.
    pub fn of<'a>(hits: impl Iterator<Item = &'a Hit>) -> Option<Self> {
        // A password that is an ordinary word would be found in ordinary sentences.
        let mut secrets: Vec<_> = hits
            .filter(|hit| hit.kind == Kind::Secret && hit.evidence != Evidence::Itself)
            .filter(|hit| hit.text.len() >= HEAD && is_distinctive(&hit.text))
            .map(|hit| (hit.text.clone(), hit.reason.clone()))
            .collect();
        if secrets.is_empty() {
            return None;
        }
        secrets.sort();
        secrets.dedup_by(|(text, _), (kept, _)| text == kept);
        let heads = AhoCorasick::new(secrets.iter().map(|(text, _)| &text.as_bytes()[..HEAD]));
        Some(Self { heads: heads.ok()?, secrets })
    }

    pub fn find(&self, text: &str, found: &mut Vec<Detection>) {
        let mut from = 0;
        while let Some(head) = self.heads.find(Input::new(text).range(from..)) {
            let rest = &text[head.start()..];
            // Of sorted texts, the one that shares most with `rest` is next to where it would go.
            let next = self.secrets.partition_point(|(secret, _)| secret.as_str() <= rest);
            let neighbours = self.secrets[next.saturating_sub(1)..].iter().take(2);
            let shared = neighbours.map(|known| (shared_length(&known.0, rest), known));
            let Some((length, (secret, reason))) = shared.max_by_key(|(length, _)| *length) else {
                return;
            };
            if length == secret.len() || length >= SHORTEST_PART && is_distinctive(&rest[..length])
            {
                let copy = Detection::from_outside(
                    Kind::Secret,
                    head.start()..head.start() + length,
                    reason,
                );
                found.push(Detection { whole: Some(secret.clone()), ..copy });
            }
            from = head.start() + length.max(1);
        }
    }
}

fn is_distinctive(text: &str) -> bool {
    may_be_random(text) || text.contains(['!', '#', '$', '%', '&', '*', '@', '^'])
}

fn shared_length(one: &str, other: &str) -> usize {
    one.floor_char_boundary(one.bytes().zip(other.bytes()).take_while(|(a, b)| a == b).count())
}
