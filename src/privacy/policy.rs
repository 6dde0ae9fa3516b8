//! The author's own lists: text that is private, and text that only looks it.

use std::ops::Range;

use regex::Regex;

use super::detect::Detection;
use super::scan::account::Accounts;
use super::scan::known::Known;
use super::{Hit, Kind};
use crate::input::json::Str;

const DENIED: &str = "private text";
const LONGEST_REASON: usize = 60;

#[derive(Clone, Debug, Default)]
pub struct Policy {
    pub allow: Vec<Entry>,
    pub deny: Vec<Entry>,
    /// Secrets found elsewhere in the same file.
    pub(super) known: Option<Known>,
    /// User names found elsewhere in the same file.
    pub(super) accounts: Option<Accounts>,
}

/// One literal or pattern of a list.
#[derive(Clone, Debug)]
pub struct Entry {
    regex: Regex,
    /// Absent for a pattern.
    literal: Option<Str>,
    reason: Str,
}

impl Entry {
    /// Matches `text` in any letter case, also where a line ends between its words.
    pub fn literal(text: &str) -> Result<Self, String> {
        if text.trim().is_empty() {
            return Err("this text is empty, and so is in every text".into());
        }
        // Texts are searched with their escapes decoded, so a path has to be decoded alike.
        let plain = super::Plain::of(text);
        let words: Vec<_> = plain.text().split_whitespace().map(regex::escape).collect();
        let pattern = format!("(?i){}", words.join(r"\s+"));
        Ok(Self { literal: Some(text.into()), ..Self::pattern(&pattern)? })
    }

    /// The error says what is wrong with the pattern.
    pub fn pattern(pattern: &str) -> Result<Self, String> {
        let regex = Regex::new(pattern).map_err(|error| {
            let cause = error.to_string();
            let cause = cause.lines().last().unwrap_or_default().trim_start_matches("error: ");
            format!("this pattern cannot be used: {cause}")
        })?;
        if regex.is_match("") {
            return Err("this pattern matches an empty text, and so every text".into());
        }
        Ok(Self { regex, literal: None, reason: Str::new_static(DENIED) })
    }

    /// Sets what the marker calls a match. `None` unless the words need no escape in any text.
    pub fn called(self, reason: &str) -> Option<Self> {
        let is_plain = |character: char| character.is_alphanumeric() || " -".contains(character);
        (reason.len() <= LONGEST_REASON && reason.chars().all(is_plain))
            .then(|| Self { reason: reason.into(), ..self })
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

    /// A literal does not match inside a longer word: `Ann` is not in `annual`.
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
    /// This policy, also finding further copies of `hits`. `None` if none of them needs that.
    pub fn knowing<'a>(&self, hits: impl Iterator<Item = &'a Hit>) -> Option<Self> {
        Some(Self { known: Some(Known::of(hits)?), ..self.clone() })
    }

    /// This policy, also finding the user names of `hits` outside home folders. `None` if there are none.
    pub fn knowing_accounts<'a>(&self, hits: impl Iterator<Item = &'a Hit>) -> Option<Self> {
        Some(Self { accounts: Some(Accounts::of(hits)?), ..self.clone() })
    }

    pub(super) fn adds_nothing(&self) -> bool {
        self.deny.is_empty() && self.known.is_none() && self.accounts.is_none()
    }

    /// Adds what is denied, and takes away what is allowed.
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
                matches.extend(
                    places
                        .filter(|at| !at.is_empty() && entry.is_whole(text, at) && !in_marker(at))
                        .map(|at| Detection::from_outside(Kind::Denied, at, &entry.reason)),
                );
            }
        }
        if !self.allow.is_empty() {
            matches.retain(|found| {
                !found.kind.is_private()
                    || !self.allow.iter().any(|entry| entry.allows(text, found))
            });
        }
    }
}
