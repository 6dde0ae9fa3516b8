//! Finds other copies of secrets that were recognised only by their context.
//!
//! For example, a password is detected in `DB_PASSWORD=…`, and the model later repeats it in prose.

use aho_corasick::{AhoCorasick, Input};

use crate::input::json::Str;
use crate::privacy::detect::{Detection, may_be_random};
use crate::privacy::{Evidence, Hit, Kind};

/// The length in bytes of the prefix by which copies of a secret are searched for.
const PREFIX_LEN: usize = 8;
/// The minimum length in bytes at which a truncated copy still counts.
const MIN_PARTIAL_LEN: usize = 12;

#[derive(Clone, Debug)]
pub struct KnownSecrets {
    prefixes: AhoCorasick,
    /// Each secret and its reason, sorted.
    secrets: Vec<(Str, Str)>,
}

impl KnownSecrets {
    /// Builds a searcher for the secrets in `hits` that need context. `None` if there are none.
    pub fn of<'a>(hits: impl Iterator<Item = &'a Hit>) -> Option<Self> {
        // Skip passwords that are ordinary words, which would match in ordinary sentences.
        let mut secrets: Vec<_> = hits
            .filter(|hit| hit.kind == Kind::Secret && hit.evidence != Evidence::Itself)
            .filter(|hit| hit.text.len() >= PREFIX_LEN && is_distinctive(&hit.text))
            .map(|hit| (hit.text.clone(), hit.reason.clone()))
            .collect();
        if secrets.is_empty() {
            return None;
        }
        secrets.sort();
        secrets.dedup_by(|(text, _), (kept, _)| text == kept);
        let mut prefixes: Vec<_> =
            secrets.iter().map(|it| &it.0.as_bytes()[..PREFIX_LEN]).collect();
        prefixes.dedup();
        Some(Self { prefixes: AhoCorasick::new(prefixes).ok()?, secrets })
    }

    pub fn find(&self, text: &str, found: &mut Vec<Detection>) {
        let mut from = 0;
        while let Some(prefix) = self.prefixes.find(Input::new(text).range(from..)) {
            let rest = &text[prefix.start()..];
            // The secret with the longest common prefix is adjacent to `rest` in sorted order.
            let next = self.secrets.partition_point(|(secret, _)| secret.as_str() <= rest);
            let neighbours = self.secrets[next.saturating_sub(1)..].iter().take(2);
            let shared = neighbours.map(|known| (shared_length(&known.0, rest), known));
            let Some((length, (secret, reason))) = shared.max_by_key(|(length, _)| *length) else {
                return;
            };
            if length == secret.len()
                || length >= MIN_PARTIAL_LEN && is_distinctive(&rest[..length])
            {
                let range = prefix.start()..prefix.start() + length;
                let copy = Detection::by_context(Kind::Secret, range, reason);
                found.push(Detection { whole: Some(secret.clone()), ..copy });
            }
            from = prefix.start() + length.max(1);
        }
    }
}

fn is_distinctive(text: &str) -> bool {
    may_be_random(text) || text.contains(['!', '#', '$', '%', '&', '*', '@', '^'])
}

fn shared_length(one: &str, other: &str) -> usize {
    one.floor_char_boundary(one.bytes().zip(other.bytes()).take_while(|(a, b)| a == b).count())
}
