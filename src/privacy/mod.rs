//! Detects, masks and redacts private text: secrets, denied text, email addresses and home folders.
//!
//! [`scan::decode`] removes a text's escapes and terminal codes, [`detect`] searches the result,
//! and each hit is mapped back to the original bytes. [`scan::tree`] adds JSON context.

mod detect;
mod mask;
mod policy;
pub mod redact;
mod scan;
#[cfg(test)]
mod tests;

use std::ops::Range;

use self::detect::private_key;
use self::scan::decode::Decoded;
use self::scan::tree::{Place, place_of};
use crate::input::json::Str;
pub use mask::source::MaskedSource;
pub use mask::{Masked, Masker, marker, without_private_text};
pub use policy::{Pattern, Policy};
pub use scan::{Match, Scan, with_resent_copies};

/// The kind of a detected text, most severe first. Where matches overlap, the earlier kind wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    Secret,
    /// On the author's deny list.
    Denied,
    Email,
    HomePath,
    HiddenText,
    /// A `[REDACTED…]` marker left by an earlier redaction.
    Marker,
}

impl Kind {
    /// True if text of this kind must be masked in all output.
    pub fn is_masked(self) -> bool {
        self <= Self::Denied
    }

    pub fn is_private(self) -> bool {
        self <= Self::HomePath
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hit {
    pub kind: Kind,
    /// The byte range in the scanned text. It never splits an escape or includes a double quote, so
    /// replacing it keeps any JSON in that text valid, however deeply nested.
    pub range: Range<usize>,
    /// A description of what was found, such as "GitHub token" or "email address".
    pub reason: Str,
    /// The matched text without escapes or terminal codes, so that all its copies compare equal.
    pub text: Str,
    /// True if this continues the previous hit, like the next line of a private key.
    pub continues: bool,
    pub evidence: Evidence,
}

/// How a text was recognised as private.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Evidence {
    /// By its own shape, such as a token's prefix.
    Itself,
    /// By its name, the words next to it, or a copy elsewhere in the file.
    Context,
}

/// The secrets, addresses, home folders and denied text in `text`, in order and not overlapping.
pub fn scan(text: &str, policy: &Policy) -> Vec<Hit> {
    let mut hits = scan_value(None, text, policy);
    hits.retain(|hit| hit.kind.is_private());
    hits
}

/// Scans `text` for hits of every kind. `name` is the key or option that it is the value of.
#[inline]
fn scan_value(name: Option<&str>, text: &str, policy: &Policy) -> Vec<Hit> {
    match policy.adds_no_patterns() && detect::is_clean(name, text) {
        true => Vec::new(),
        false => search(name, text, policy),
    }
}

fn search(name: Option<&str>, text: &str, policy: &Policy) -> Vec<Hit> {
    let decoded = Decoded::of(text);
    let mut matches = detect::all(name, &decoded);
    policy.apply(decoded.text(), &mut matches);
    detect::encoded::drop_chance_matches(decoded.text(), &mut matches);
    if matches.is_empty() {
        return Vec::new();
    }
    let origins = decoded.origins();
    let mut hits = Vec::new();
    for found in detect::without_overlaps(matches) {
        for (index, piece) in between_quotes(decoded.text(), found.range.clone()).enumerate() {
            hits.push(Hit {
                kind: found.kind,
                reason: found.reason.clone(),
                text: found.whole.clone().unwrap_or_else(|| decoded.text()[piece.clone()].into()),
                range: origins.of(piece),
                continues: index > 0,
                evidence: found.evidence,
            });
        }
    }
    hits
}

/// Splits `range` at double quotes, dropping the pieces that are only JSON syntax between strings.
fn between_quotes(text: &str, range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let mut start = range.start;
    text[range.clone()].split('"').filter_map(move |piece| {
        let place = start..start + piece.len();
        start = place.end + 1;
        (place == range || !joins_strings(piece)).then_some(place)
    })
}

/// True if `piece` could be the JSON between two strings, such as `, ` or `: 3}, {`.
fn joins_strings(piece: &str) -> bool {
    let is_scalar =
        |word: &str| matches!(word, "" | "true" | "false" | "null") || word.parse::<f64>().is_ok();
    let is_punctuation = |c: char| c.is_whitespace() || ":,[]{}".contains(c);
    !piece.contains(char::is_alphanumeric)
        || piece.trim_start().starts_with([':', ',', ']', '}'])
            && piece.split(is_punctuation).all(is_scalar)
}
