//! The user's deny list (extra private text) and allow list (false positives).

use std::ops::Range;

use regex::Regex;

use super::detect::Detection;
use super::scan::account::UserNames;
use super::scan::known::KnownSecrets;
use super::{Hit, Kind};
use crate::input::json::Str;

const DENIED: &str = "private text";
const LONGEST_REASON: usize = 60;

#[derive(Clone, Debug, Default)]
pub struct Policy {
    pub allow: Vec<Pattern>,
    pub deny: Vec<Pattern>,
    /// Secrets found elsewhere in the same file.
    pub(super) known: Option<KnownSecrets>,
    /// User names found elsewhere in the same file.
    pub(super) accounts: Option<UserNames>,
}

/// One literal or regular expression of an allow or deny list.
#[derive(Clone, Debug)]
pub struct Pattern {
    regex: Regex,
    /// The original text of a literal. `None` for a pattern.
    literal: Option<Str>,
    reason: Str,
    /// What a redaction writes in place of a marker.
    replacement: Option<Str>,
    /// An allow list's entry for `replacement`, so that only another entry can redact it in turn.
    spares: Option<Box<Pattern>>,
}

impl Pattern {
    /// An entry that matches `text` case-insensitively, with any whitespace between its words.
    pub fn literal(text: &str) -> Result<Self, String> {
        if text.trim().is_empty() {
            return Err("an empty text would match everything".into());
        }
        // Text is decoded before it is searched, so decode backslashes in the literal the same way.
        let decoded = super::Decoded::of(text);
        let words: Vec<_> = decoded.text().split_whitespace().map(regex::escape).collect();
        let pattern = format!("(?i){}", words.join(r"\s+"));
        Ok(Self { literal: Some(text.into()), ..Self::regex(&pattern)? })
    }

    /// An entry that matches a regular expression. The error is a message for the user.
    pub fn regex(pattern: &str) -> Result<Self, String> {
        let regex = Regex::new(pattern).map_err(|error| {
            let cause = error.to_string();
            let cause = cause.lines().last().unwrap_or_default().trim_start_matches("error: ");
            format!("invalid pattern: {cause}")
        })?;
        if regex.is_match("") {
            return Err(
                "this pattern matches the empty string, so it would match everything".into()
            );
        }
        Ok(Self {
            regex,
            literal: None,
            reason: Str::new_static(DENIED),
            replacement: None,
            spares: None,
        })
    }

    /// Sets the reason shown in the marker. `None` if it is too long or could need escaping.
    pub fn with_reason(self, reason: &str) -> Option<Self> {
        let is_plain = |character: char| character.is_alphanumeric() || " -".contains(character);
        (reason.len() <= LONGEST_REASON && reason.chars().all(is_plain))
            .then(|| Self { reason: reason.into(), ..self })
    }

    /// An entry that matches the literal `old`, and has it redacted as `new`.
    #[cfg(feature = "cli")]
    pub fn replacing(old: &str, new: &str) -> Result<Self, String> {
        // A match may be in JSON that is nested to any depth, so an escape could not be written.
        if new.contains(|c: char| c.is_control() || "\"\\\u{2028}\u{2029}".contains(c)) {
            return Err(
                "the new text cannot hold a double quote, a backslash or a line break".into()
            );
        }
        if old.to_lowercase() == new.to_lowercase() {
            return Err(
                "the old text is matched in any letter case, so the new one must differ".into()
            );
        }
        let spares = Self::literal(new).ok().map(Box::new);
        Ok(Self { replacement: Some(new.into()), spares, ..Self::literal(old)? })
    }

    fn allows(&self, text: &str, found: &Detection) -> bool {
        let own = &text[found.range.clone()];
        let Some(literal) = &self.literal else {
            return self.regex.is_match(own) || self.regex.is_match(&text[found.context.clone()]);
        };
        let is_domain = |(_, domain): (&str, &str)| {
            domain.eq_ignore_ascii_case(literal.strip_prefix('@').unwrap_or(literal))
        };
        if found.kind == Kind::Email && own.rsplit_once('@').is_some_and(is_domain) {
            return true;
        }
        let start = text.floor_char_boundary(found.range.start.saturating_sub(literal.len()));
        let end = text.ceil_char_boundary(found.range.end + literal.len());
        self.regex.find_iter(&text[start..end]).any(|place| {
            start + place.start() <= found.range.start && found.range.end <= start + place.end()
        })
    }

    /// False if a literal matched inside a longer word, like `Ann` in `annual`.
    fn is_whole(&self, text: &str, range: &Range<usize>) -> bool {
        let joins = |at: usize| {
            let (before, after) = (text[..at].chars().next_back(), text[at..].chars().next());
            before.zip(after).is_some_and(|(before, after)| {
                before.is_ascii_alphabetic()
                    && after.is_ascii_alphabetic()
                    && !(before.is_ascii_lowercase() && after.is_ascii_uppercase())
            })
        };
        self.literal.is_none() || !(joins(range.start) || joins(range.end))
    }
}

impl Policy {
    /// A copy of this policy that also finds other copies of the secrets in `hits`. `None` if none
    /// of them was recognised by context alone.
    pub fn with_known_secrets<'a>(&self, hits: impl Iterator<Item = &'a Hit>) -> Option<Self> {
        Some(Self { known: Some(KnownSecrets::of(hits)?), ..self.clone() })
    }

    /// A copy of this policy that also finds the user names in `hits` outside home folder paths.
    /// `None` if `hits` has no user name.
    pub fn with_user_names<'a>(&self, hits: impl Iterator<Item = &'a Hit>) -> Option<Self> {
        Some(Self { accounts: Some(UserNames::of(hits)?), ..self.clone() })
    }

    /// A copy of this policy that also finds the secrets and user names of `hits` anywhere.
    pub fn informed_by<'a>(&self, hits: impl Iterator<Item = &'a Hit> + Clone) -> Self {
        let policy = self.with_known_secrets(hits.clone()).unwrap_or_else(|| self.clone());
        policy.with_user_names(hits).unwrap_or(policy)
    }

    /// The author's own replacement for a private `text`, if an entry matches all of it.
    pub(super) fn replacement(&self, text: &str) -> Option<&str> {
        self.deny.iter().find_map(|entry| {
            let is_all = || entry.regex.find(text).is_some_and(|it| it.len() == text.len());
            entry.replacement.as_deref().filter(|_| is_all())
        })
    }

    /// This policy without the entries that have a replacement. `None` if it has no such entry.
    pub fn without_replacements(&self) -> Option<Self> {
        let mut policy = self.clone();
        policy.deny.retain(|entry| entry.replacement.is_none());
        (policy.deny.len() < self.deny.len()).then_some(policy)
    }

    pub(super) fn adds_no_patterns(&self) -> bool {
        self.deny.is_empty() && self.known.is_none() && self.accounts.is_none()
    }

    /// Adds matches for known secrets, user names and the deny list, then removes allowed matches.
    pub(super) fn apply(&self, text: &str, matches: &mut Vec<Detection>) {
        if let Some(known) = &self.known {
            known.find(text, matches);
        }
        if let Some(accounts) = &self.accounts {
            accounts.find(text, matches);
        }
        if !self.deny.is_empty() {
            let is_marker = |found: &&Detection| found.kind == Kind::Marker;
            let markers: Vec<_> =
                matches.iter().filter(is_marker).map(|m| m.range.clone()).collect();
            let in_marker = |range: &Range<usize>| {
                let next = markers.partition_point(|marker| marker.end <= range.start);
                markers.get(next).is_some_and(|marker| marker.start < range.end)
            };
            for entry in &self.deny {
                let places = entry.regex.find_iter(text).map(|place| place.range());
                let is_own = |it: &Detection| entry.spares.iter().any(|new| new.allows(text, it));
                matches.extend(
                    places
                        .filter(|at| !at.is_empty() && entry.is_whole(text, at) && !in_marker(at))
                        .map(|at| Detection::by_context(Kind::Denied, at, &entry.reason))
                        .filter(|found| !is_own(found)),
                );
            }
        }
        let spared = self.deny.iter().filter_map(|entry| entry.spares.as_deref());
        matches.retain(|found| {
            let spared = spared.clone().filter(|_| found.kind != Kind::Denied);
            let mut allowed = self.allow.iter().chain(spared);
            !found.kind.is_private() || !allowed.any(|entry| entry.allows(text, found))
        });
    }
}
