//! The detectors of private text. Each runs only where a fast search finds its cue, a short
//! substring such as `@` or `PRIVATE KEY`.
//!
//! They read decoded text, without escapes or terminal codes. Each either looks a bounded distance
//! around its cue or lets the search resume where it stopped, so a scan takes linear time.

mod address;
mod assigned;
pub mod classify;
mod command;
pub mod encoded;
mod entropy;
mod home;
mod http;
mod landmarks;
mod name;
pub mod prefilter;
pub mod private_key;
pub mod separator;
mod shapes;
mod token;
mod value;
mod webhook;

use std::ops::Range;
use std::sync::LazyLock;

use smol_str::StrExt;

pub use entropy::may_be_random;
#[cfg(test)]
pub use shapes::SHAPES;

use super::{Decoded, Evidence, Kind};
use crate::input::json::Str;
use crate::text::finder::Finder;
use crate::text::{ByteSet, is_listed};

#[derive(Clone, Debug)]
pub struct Detection {
    pub kind: Kind,
    /// The range of the private text itself.
    pub range: Range<usize>,
    /// `range` extended to include the text that identified it, such as `/home/` before a name.
    pub context: Range<usize>,
    pub reason: Str,
    pub evidence: Evidence,
    /// If this is a full or truncated copy of a known secret, that secret's full text.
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

    /// A match whose evidence lies outside the text, such as a JSON key or the deny list.
    pub fn by_context(kind: Kind, range: Range<usize>, reason: &Str) -> Self {
        Self { reason: reason.clone(), evidence: Evidence::Context, ..Self::new(kind, range, "") }
    }

    fn secret(range: Range<usize>, reason: &'static str) -> Self {
        Self::new(Kind::Secret, range, reason)
    }

    fn context_from(self, start: usize) -> Self {
        Self { context: start..self.range.end, evidence: Evidence::Context, ..self }
    }
}

/// True if the prefilter rules out any match in a raw text and its name (the usual case).
#[inline]
pub fn is_clean(name: Option<&str>, written: &str) -> bool {
    // The searches are quicker than the prefilter on a long text, unless it must be decoded first.
    let is_worth_it = written.len() < SHORT
        || memchr::memchr_iter(b'\\', &written.as_bytes()[..written.len().min(4 * SHORT)])
            .nth(1)
            .is_some();
    // Only a token can be one word, and most such words are keys or ids.
    let is_plain_word = || written.bytes().all(is_word) && !token::is_in_word(written);
    is_worth_it
        && (is_plain_word() || prefilter::is_clean(written))
        && !name.is_some_and(|it| is_secret_name(it, written))
}

/// False if `name` cannot mark `value` as a secret.
#[inline]
pub fn is_secret_name(name: &str, value: &str) -> bool {
    value.len() >= assigned::SHORTEST && prefilter::may_have_cue(name)
}

/// Runs every detector on a text. `name` is the key or option that the text is the value of.
pub fn all(name: Option<&str>, decoded: &Decoded) -> Vec<Detection> {
    let (text, mut found) = (decoded.text(), Vec::new());
    let (mut from, mut by_sign) = (0, Vec::new());
    landmarks::find(
        text.as_bytes(),
        |word| token::at_word(text, word, &mut from, &mut found),
        |at| at_sign(text, at, &mut by_sign),
    );
    found.append(&mut by_sign);
    if text.len() >= SHORT || prefilter::may_have_cue(text) {
        by_word(decoded, &mut found);
    }
    let name = name.filter(|name| is_secret_name(name, text));
    found.extend(name.and_then(|name| assigned::named(name, decoded)));
    found
}

/// Sorts matches by position and merges those that overlap. A merged match takes the most severe
/// kind. On a tie the one found first wins, as the more specific detectors run first.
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

/// Runs the detector whose cue is the byte at `at`. `found` holds the matches at earlier signs.
fn at_sign(text: &str, at: usize, found: &mut Vec<Detection>) {
    if found.last().is_none_or(|last| last.range.end <= at) {
        let is_address = text.as_bytes()[at] == b'@';
        found.extend(if is_address { address::at(text, at) } else { hidden(text, at) });
    }
}

fn hidden(text: &str, at: usize) -> Option<Detection> {
    const TAG: usize = 4;
    const LONGEST_FLAG: usize = 7 * TAG;
    let is_tag = |character| matches!(character, '\u{e0000}'..='\u{e007f}');
    match text[at..].chars().next()? {
        // U+202C and U+2069 only end a reordering, so they are harmless alone.
        '\u{202a}' | '\u{202b}' | '\u{202d}' | '\u{202e}' | '\u{2066}'..='\u{2068}' => {
            Some(Detection::new(Kind::HiddenText, at..at + 3, "bidirectional control characters"))
        }
        first if is_tag(first) && !text[..at].ends_with(is_tag) => {
            let end = text.len() - text[at..].trim_start_matches(is_tag).len();
            // The flag emoji of England, Scotland and Wales are encoded with tag characters.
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
    /// Finds assigned values, which may form a list and may contain escaped quotes.
    Values(fn(&Decoded, Range<usize>) -> Vec<Detection>),
    /// Finds a password later in a command. The search resumes at the cue, so no word is skipped.
    Command(fn(&Decoded, Range<usize>) -> Option<Detection>),
}

use Detector::{Command, Shape, Values};

/// Each detector with its cues. Many omit the first letter, to match both `token` and `Token`.
const CUES: &[(&[&str], Detector)] = &[
    (&["PRIVATE KEY", "Private-Lines:"], Shape(private_key::at)),
    (&["earer", "EARER"], Shape(http::bearer)),
    (&["ookie"], Shape(http::cookie)),
    (&["curl "], Command(http::curl_user)),
    (&command::CUES, Command(command::password)),
    (&["IDENTIFIED BY ", "identified by "], Command(command::identified_by)),
    (webhook::CUES, Shape(webhook::at)),
    (&["7Q~", "8Q~", "whsec_"], Shape(token::at_prefix)),
    (
        &["/home/", "\\home\\", "-home-", "Users", "\\users\\", "\\USERS\\", ":/users/"],
        Shape(home::at),
    ),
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

const SHORT: usize = 64;
const SHORTEST_WITH_CUE: usize = "/home/a".len();

static SEARCH: LazyLock<(Finder, Vec<Detector>)> = LazyLock::new(|| {
    let (words, detectors) = CUES
        .iter()
        .flat_map(|(words, detector)| words.iter().map(move |word| (*word, *detector)))
        .unzip();
    (Finder::new(words, false), detectors)
});

fn by_word(decoded: &Decoded, found: &mut Vec<Detection>) {
    let text = decoded.text();
    if text.len() < SHORTEST_WITH_CUE {
        return;
    }
    let (cues, detectors) = &*SEARCH;
    let mut from = 0;
    cues.find(text.as_bytes(), |cue, index| {
        if cue.start < from {
            return;
        }
        let (mut before, end) = (found.len(), cue.end);
        match detectors[index] {
            Shape(detect) => found.extend(detect(text, cue)),
            Values(detect) => found.extend(detect(decoded, cue)),
            Command(detect) => {
                found.extend(detect(decoded, cue));
                before = found.len();
            }
        }
        // One byte back, since two cues can share a slash.
        from = (end - 1).max(found[before..].last().map_or(0, |hit| hit.range.end));
    });
}

fn marker(text: &str, cue: Range<usize>) -> Option<Detection> {
    const LONGEST_REASON: usize = 80;
    let end =
        run_end(text, cue.end, LONGEST_REASON, |byte| !matches!(byte, b']' | b'[' | b'"' | b'\n'));
    text[end..].starts_with(']').then(|| Detection::new(Kind::Marker, cue.start..end + 1, "marker"))
}

/// The end of the run of bytes from `start` that satisfy `accept`, at most `limit` bytes later.
fn run_end(text: &str, start: usize, limit: usize, accept: impl Fn(u8) -> bool) -> usize {
    let length =
        text.as_bytes()[start..].iter().take(limit).take_while(|&&byte| accept(byte)).count();
    text.floor_char_boundary(start + length)
}

/// The start of the run of bytes before `end` that satisfy `accept`, at most `limit` bytes earlier.
fn run_start(text: &str, end: usize, limit: usize, accept: impl Fn(u8) -> bool) -> usize {
    let before = text.as_bytes()[..end].iter().rev();
    text.ceil_char_boundary(end - before.take(limit).take_while(|&&byte| accept(byte)).count())
}

/// Whether `word`, in any letter case, is one of the space-separated lower-case words of `list`.
fn is_in(word: &str, list: &str) -> bool {
    match word.bytes().any(|byte| byte.is_ascii_uppercase()) {
        true => is_listed(&word.to_ascii_lowercase_smolstr(), list),
        false => is_listed(word, list),
    }
}

/// True for an ASCII letter, a digit, `_` or `-`.
#[inline]
const fn is_word(byte: u8) -> bool {
    const { &ByteSet::of_word_and(b"") }.has(byte)
}

fn is_base64(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'=')
}
