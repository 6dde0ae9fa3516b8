//! The detectors. Each is a small check that runs only where a fast search finds its cue.
//!
//! They read plain text, with no escapes or terminal codes. Each looks a bounded distance around
//! its cue, or else the search goes on from where it stopped, so no text takes more than linear time.

mod address;
mod assigned;
pub mod classify;
mod database;
mod entropy;
mod home;
mod http;
mod name;
pub mod prefilter;
pub mod private_key;
pub mod separator;
mod token;
mod value;

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, Input, MatchKind, packed};

pub use entropy::may_be_random;

use super::{Evidence, Kind, Plain};
use crate::input::json::Str;

#[derive(Clone, Debug)]
pub struct Detection {
    pub kind: Kind,
    /// The private part.
    pub range: Range<usize>,
    /// That part with the text that gave it away, such as `/home/` before a name.
    pub context: Range<usize>,
    pub reason: Str,
    pub evidence: Evidence,
    /// The known secret that this is a copy of, or the start of one.
    pub whole: Option<Str>,
}

impl Detection {
    pub fn new(kind: Kind, range: Range<usize>, reason: &'static str) -> Self {
        let reason = Str::new_static(reason);
        Self {
            kind,
            context: range.clone(),
            range,
            reason,
            evidence: Evidence::Itself,
            whole: None,
        }
    }

    /// For a match that only something outside the text accounts for.
    pub fn from_outside(kind: Kind, range: Range<usize>, reason: &Str) -> Self {
        Self { reason: reason.clone(), evidence: Evidence::Context, ..Self::new(kind, range, "") }
    }

    fn secret(range: Range<usize>, reason: &'static str) -> Self {
        Self::new(Kind::Secret, range, reason)
    }

    fn introduced_at(self, start: usize) -> Self {
        Self { context: start..self.range.end, evidence: Evidence::Context, ..self }
    }
}

/// Whether a text, as it is written, certainly holds nothing. Most do.
#[inline]
pub fn is_inert(name: Option<&str>, written: &str) -> bool {
    prefilter::is_quiet(written) && name.is_none_or(prefilter::is_quiet)
}

/// Everything found in a text, which is the value of `name` if it has one.
pub fn all(name: Option<&str>, plain: &Plain) -> Vec<Detection> {
    let (text, mut found) = (plain.text(), Vec::new());
    token::find(text, &mut found);
    by_character(text, &mut found);
    by_word(plain, &mut found);
    found.extend(name.and_then(|name| assigned::named(name, plain)));
    found
}

/// In order of position. Overlapping matches become one that covers them all, named after the
/// weightiest; of equals, after the one found first, whose detector is the most exact.
pub fn without_overlaps(matches: Vec<Detection>) -> Vec<Detection> {
    let mut ranked: Vec<_> = matches.into_iter().enumerate().collect();
    ranked.sort_by_key(|(_, found)| found.range.start);
    ranked.dedup_by(|(rank, found), (kept_rank, kept)| {
        if found.range.start >= kept.range.end {
            return false;
        }
        let mut range = kept.range.start..kept.range.end.max(found.range.end);
        if !kept.kind.is_private() && found.kind.is_private() {
            range = found.range.clone();
        }
        if (found.kind, *rank) < (kept.kind, *kept_rank) {
            (*kept_rank, *kept) = (*rank, found.clone());
        }
        kept.range = range;
        true
    });
    ranked.into_iter().map(|(_, found)| found).collect()
}

/// `@`, and the first bytes of the hidden characters.
fn by_character(text: &str, found: &mut Vec<Detection>) {
    let mut done = 0;
    for at in memchr::memchr3_iter(b'@', 0xe2, 0xf3, text.as_bytes()) {
        if at < done {
            continue;
        }
        let next =
            if text.as_bytes()[at] == b'@' { address::at(text, at) } else { hidden(text, at) };
        done = next.as_ref().map_or(0, |next| next.range.end);
        found.extend(next);
    }
}

fn hidden(text: &str, at: usize) -> Option<Detection> {
    const TAG: usize = 4;
    const LONGEST_FLAG: usize = 7 * TAG;
    let is_tag = |character| matches!(character, '\u{e0000}'..='\u{e007f}');
    match text[at..].chars().next()? {
        // The two that end a reordering do nothing alone.
        '\u{202a}' | '\u{202b}' | '\u{202d}' | '\u{202e}' | '\u{2066}'..='\u{2068}' => {
            Some(Detection::new(Kind::HiddenText, at..at + 3, "bidirectional control characters"))
        }
        first if is_tag(first) && !text[..at].ends_with(is_tag) => {
            let end = text.len() - text[at..].trim_start_matches(is_tag).len();
            // The flags of England, Scotland and Wales are spelt with tags.
            let is_flag = text[..at].ends_with('🏴')
                && text[..end].ends_with('\u{e007f}')
                && end - at <= LONGEST_FLAG;
            (!is_flag)
                .then(|| Detection::new(Kind::HiddenText, at..end, "invisible tag characters"))
        }
        _ => None,
    }
}

#[derive(Clone, Copy)]
enum Detector {
    Shape(fn(&str, Range<usize>) -> Option<Detection>),
    /// Of values, which may be listed, and may hold quotes that were escaped.
    Values(fn(&Plain, Range<usize>) -> Vec<Detection>),
    /// Of a password further on in a command, whose other words have yet to be searched.
    Command(fn(&Plain, Range<usize>) -> Option<Detection>),
}

use Detector::{Command, Shape, Values};

/// Most cues leave out a word's first letter, to serve for both `token` and `Token`.
const CUES: &[(&[&str], Detector)] = &[
    (&["PRIVATE KEY", "Private-Lines:"], Shape(private_key::at)),
    (&["earer", "EARER"], Shape(http::bearer)),
    (&["ookie"], Shape(http::cookie)),
    (&["curl "], Command(http::curl_user)),
    (&["mysql"], Command(database::mysql_option)),
    (&["IDENTIFIED BY ", "identified by "], Command(database::identified_by)),
    (&["hooks.slack.com/", "/api/webhooks/"], Shape(token::webhook)),
    (&["/home/", "-home-", "Users", "\\users\\", "\\USERS\\", ":/users/"], Shape(home::at)),
    (&["[REDACTED"], Shape(marker)),
    (
        &[
            "key",
            "Key",
            "KEY",
            "oken",
            "OKEN",
            "ecret",
            "ECRET",
            "pass",
            "Pass",
            "PASS",
            "pwd",
            "Pwd",
            "PWD",
            "auth",
            "Auth",
            "AUTH",
            "redential",
            "REDENTIAL",
        ],
        Values(assigned::at),
    ),
];

const SHORTEST_WITH_CUE: usize = "/home/a".len();

struct Cues {
    searcher: Searcher,
    detectors: Vec<Detector>,
}

enum Searcher {
    Simd(packed::Searcher),
    /// For processors that lack the instructions.
    Portable(AhoCorasick),
}

static SEARCH: LazyLock<Cues> = LazyLock::new(|| {
    let (words, detectors): (Vec<&str>, _) = CUES
        .iter()
        .flat_map(|(words, detector)| words.iter().map(move |word| (*word, *detector)))
        .unzip();
    let searcher = packed::Searcher::new(&words).map(Searcher::Simd).unwrap_or_else(|| {
        let automaton = AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(&words);
        Searcher::Portable(automaton.expect("a few short words fit any automaton"))
    });
    Cues { searcher, detectors }
});

fn by_word(plain: &Plain, found: &mut Vec<Detection>) {
    let text = plain.text();
    if text.len() < SHORTEST_WITH_CUE {
        return;
    }
    let Cues { searcher, detectors } = &*SEARCH;
    let next = |from: usize| match searcher {
        Searcher::Simd(searcher) => searcher.find_in(text, (from..text.len()).into()),
        Searcher::Portable(searcher) => searcher.find(Input::new(text).range(from..)),
    };
    let mut from = 0;
    while let Some(cue) = next(from) {
        let mut before = found.len();
        match detectors[cue.pattern()] {
            Shape(detect) => found.extend(detect(text, cue.range())),
            Values(detect) => found.extend(detect(plain, cue.range())),
            Command(detect) => {
                found.extend(detect(plain, cue.range()));
                before = found.len();
            }
        }
        // One byte back, since two cues can share a slash.
        from = (cue.end() - 1).max(found[before..].last().map_or(0, |hit| hit.range.end));
    }
}

fn marker(text: &str, cue: Range<usize>) -> Option<Detection> {
    const LONGEST_REASON: usize = 80;
    let end =
        run_end(text, cue.end, LONGEST_REASON, |byte| !matches!(byte, b']' | b'[' | b'"' | b'\n'));
    text[end..].starts_with(']').then(|| Detection::new(Kind::Marker, cue.start..end + 1, "marker"))
}

/// Where the bytes that `belong`, from `start` on, end; at most `limit` bytes later.
fn run_end(text: &str, start: usize, limit: usize, belong: impl Fn(u8) -> bool) -> usize {
    let length =
        text.as_bytes()[start..].iter().take(limit).take_while(|&&byte| belong(byte)).count();
    text.floor_char_boundary(start + length)
}

/// Where the bytes that `belong`, up to `end`, start; at most `limit` bytes earlier.
fn run_start(text: &str, end: usize, limit: usize, belong: impl Fn(u8) -> bool) -> usize {
    let before = text.as_bytes()[..end].iter().rev();
    text.ceil_char_boundary(end - before.take(limit).take_while(|&&byte| belong(byte)).count())
}

/// Whether `word`, in any letter case, is one of the space-separated words of `list`.
fn is_among(word: &str, list: &str) -> bool {
    list.split_ascii_whitespace().any(|listed| listed.eq_ignore_ascii_case(word))
}

/// A letter, a digit, `_` or `-`.
const fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-'
}

fn is_base64(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'=')
}
