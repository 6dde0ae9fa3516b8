//! Finds private text, and masks it.
//!
//! [`scan::plain`] turns a text into what a reader would make of it, [`detect`] searches that, and
//! every hit is mapped back to the bytes it came from. [`scan::tree`] does the same for JSON values.

mod detect;
mod mask;
mod policy;
pub mod redact;
mod scan;
#[cfg(test)]
mod tests;

use std::ops::Range;

use self::detect::private_key;
use self::scan::plain::Plain;
use self::scan::tree::{Place, place_of};
use crate::input::json::Str;
pub use mask::source::MaskedSource;
pub use mask::{Masked, Masker, marker};
pub use policy::{Entry, Policy};
pub use scan::{Match, Scan, with_resent_copies};

/// The rules that keep a recording from being published. No lesson can allow them.
pub const RULES: [&str; 4] = ["secret", "email", "home-path", "http-headers"];

/// Where texts overlap, the earlier kind wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    Secret,
    /// On the author's deny list.
    Denied,
    Email,
    HomePath,
    HiddenText,
    /// `[REDACTED…]`.
    Marker,
}

impl Kind {
    pub fn rule(self) -> &'static str {
        match self {
            Self::Secret | Self::Denied => "secret",
            Self::Email => "email",
            Self::HomePath => "home-path",
            Self::HiddenText => "hidden-text",
            Self::Marker => "undeclared-redaction",
        }
    }

    /// Whether no report may show it.
    pub fn is_masked(self) -> bool {
        self <= Self::Denied
    }

    pub fn is_private(self) -> bool {
        self <= Self::HomePath
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hit {
    pub rule: &'static str,
    pub kind: Kind,
    /// Bytes of the scanned text. They hold whole escapes and no double quote, so JSON in that
    /// text, however deeply nested, stays valid when they are replaced.
    pub range: Range<usize>,
    /// What it is: "GitHub token", "email address".
    pub reason: Str,
    /// The text without escapes and terminal codes: the same however it was written.
    pub text: Str,
    /// A further piece of the hit before it, such as the next line of a private key.
    pub continues: bool,
    pub evidence: Evidence,
}

/// What shows that a text is private.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Evidence {
    /// Its own shape.
    Itself,
    /// Its name, the words next to it, or another place in the file.
    Context,
}

/// The secrets, addresses, home folders and denied text in `text`, in order and not overlapping.
pub fn scan(text: &str, policy: &Policy) -> Vec<Hit> {
    let mut hits = scan_value(None, text, policy);
    hits.retain(|hit| hit.kind.is_private());
    hits
}

/// Hits of every kind in a text that is the value of `name`, if it has one.
#[inline]
fn scan_value(name: Option<&str>, text: &str, policy: &Policy) -> Vec<Hit> {
    match policy.adds_nothing() && detect::is_inert(name, text) {
        true => Vec::new(),
        false => search(name, text, policy),
    }
}

fn search(name: Option<&str>, text: &str, policy: &Policy) -> Vec<Hit> {
    let plain = Plain::of(text);
    let mut matches = detect::all(name, &plain);
    policy.apply(plain.text(), &mut matches);
    if matches.is_empty() {
        return Vec::new();
    }
    let origins = plain.origins();
    let mut hits = Vec::new();
    for found in detect::without_overlaps(matches) {
        for (index, piece) in between_quotes(plain.text(), found.range.clone()).enumerate() {
            hits.push(Hit {
                rule: found.kind.rule(),
                kind: found.kind,
                reason: found.reason.clone(),
                text: found.whole.clone().unwrap_or_else(|| plain.text()[piece.clone()].into()),
                range: origins.of(piece),
                continues: index > 0,
                evidence: found.evidence,
            });
        }
    }
    hits
}

/// The parts of a range that lie between double quotes, less the punctuation that joins strings.
fn between_quotes(text: &str, range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let mut start = range.start;
    text[range.clone()].split('"').filter_map(move |piece| {
        let place = start..start + piece.len();
        start = place.end + 1;
        (place == range || !joins_strings(piece)).then_some(place)
    })
}

/// Whether JSON could have this between two strings: `, ` or `: 3}, {`.
fn joins_strings(piece: &str) -> bool {
    let is_scalar =
        |word: &str| matches!(word, "" | "true" | "false" | "null") || word.parse::<f64>().is_ok();
    let is_punctuation = |c: char| c.is_whitespace() || ":,[]{}".contains(c);
    !piece.contains(char::is_alphanumeric)
        || piece.trim_start().starts_with([':', ',', ']', '}'])
            && piece.split(is_punctuation).all(is_scalar)
}
