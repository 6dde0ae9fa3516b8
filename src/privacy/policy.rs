//! The author's own lists: text that is private, and text that only looks it.

use std::ops::Range;

use regex::{Regex, RegexBuilder};

use super::Kind;
use super::detect::Match;
use crate::json::Str;

const DENIED: &str = "private text";

#[derive(Clone, Debug, Default)]
pub struct Policy {
    pub allow: Vec<Entry>,
    pub deny: Vec<Entry>,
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
    /// Matches `text` in any letter case.
    pub fn literal(text: &str) -> Result<Self, regex::Error> {
        // A path is searched for with its separators as they read once escapes are decoded.
        let plain = super::Plain::of(text);
        let regex =
            RegexBuilder::new(&regex::escape(plain.text())).case_insensitive(true).build()?;
        Ok(Self { regex, literal: Some(text.into()), reason: Str::new_static(DENIED) })
    }

    pub fn pattern(pattern: &str) -> Result<Self, regex::Error> {
        Ok(Self { regex: Regex::new(pattern)?, literal: None, reason: Str::new_static(DENIED) })
    }

    /// Sets what the marker calls a match.
    pub fn called(self, reason: &str) -> Self {
        Self { reason: reason.into(), ..self }
    }

    fn allows(&self, text: &str, found: &Match) -> bool {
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
    /// Adds what is denied, and takes away what is allowed.
    pub(super) fn apply(&self, text: &str, matches: &mut Vec<Match>) {
        if !self.deny.is_empty() {
            let is_marker = |found: &&Match| found.kind == Kind::Marker;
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
                        .map(|at| Match {
                            reason: entry.reason.clone(),
                            ..Match::new(Kind::Denied, at, "")
                        }),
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
