//! Finds where a secret value ends. Stopping too early would leave the rest of it unmasked.

use std::ops::Range;

use super::classify::{SAMPLE_LEN, is_clearly_code, is_code, is_secret, is_secret_phrase};
use super::name::Hint;
use super::{Decoded, Detection, is_in, is_word, run_end};

/// The maximum number of bytes to search for a closing quote.
const LONGEST_QUOTED: usize = 512;

/// Detects a secret in the quoted or unquoted value at `start`.
pub fn at(decoded: &Decoded, start: usize, hint: Hint) -> Option<Detection> {
    let text = decoded.text();
    let range = match opening_quote(text, start) {
        Some(open) => {
            delimited(text, open + 1, || closing_quote(decoded, open), text.as_bytes()[open], hint)
        }
        None => bare(text, after_scheme(text, start), hint),
    };
    Some(secret(range?, hint))
}

/// Detects a secret that makes up the whole first line of the text.
pub fn whole(decoded: &Decoded, hint: Hint) -> Option<Detection> {
    let text = decoded.text();
    if opening_quote(text, 0).is_some() {
        return at(decoded, 0, hint);
    }
    let end = run_end(text, 0, usize::MAX, |byte| !byte.is_ascii_control());
    Some(secret(delimited(text, 0, || Some(text[..end].trim_end().len()), b'"', hint)?, hint))
}

/// Detects a secret in an `.env` value or a command argument, which extends to the next whitespace.
pub fn of_variable(decoded: &Decoded, start: usize, hint: Hint) -> Option<Detection> {
    let text = decoded.text();
    let found = at(decoded, start, hint);
    if opening_quote(text, start).is_some() {
        return found;
    }
    let word = |limit| {
        let end = end_where(text, start, limit, |at, byte| match byte {
            b'"' | b'\'' | b'`' => ends_string(text, at),
            b'<' => text[at..].starts_with("</"),
            _ => !byte.is_ascii_graphic(),
        });
        let goes_on = text[end..].starts_with(' ');
        if goes_on { text[start..end].trim_end_matches([';', ',']) } else { &text[start..end] }
    };
    let sample = word(SAMPLE_LEN);
    let is_call = || text[start + sample.len()..].starts_with(", ") && is_code(sample);
    if found.is_none() && (!is_secret(sample, hint) || is_clearly_code(sample) || is_call()) {
        return None;
    }
    let own = start..start + word(usize::MAX).len();
    // After `Basic`, the secret is the second word.
    found.filter(|found| found.range.start > start).or(Some(secret(own, hint)))
}

/// The offset just past the value at `start`, whether or not it is a secret.
pub fn end(decoded: &Decoded, start: usize) -> usize {
    let text = decoded.text();
    let close = opening_quote(text, start).and_then(|open| closing_quote(decoded, open));
    let word =
        || run_end(text, start, SAMPLE_LEN, |b| b.is_ascii_graphic() && !b",])".contains(&b));
    close.map_or_else(word, |close| close + 1)
}

pub fn opening_quote(text: &str, start: usize) -> Option<usize> {
    match text.as_bytes()[start..] {
        [b'"' | b'\'' | b'`', ..] => Some(start),
        [b'b' | b'r', b'"' | b'\'', ..] => Some(start + 1),
        _ => None,
    }
}

fn secret(range: Range<usize>, hint: Hint) -> Detection {
    Detection::secret(range, if hint == Hint::Password { "password" } else { "credential" })
}

/// Finds the quote that closes the one at `open`: on the same line, at the same escaping depth.
fn closing_quote(decoded: &Decoded, open: usize) -> Option<usize> {
    let text = decoded.text();
    let quote = text.as_bytes()[open];
    let is_escaped = |at| {
        let (depth, own) = (decoded.backslashes_before(open), decoded.backslashes_before(at));
        // Each level of nested JSON doubles the backslashes, and adds one before a double quote.
        if quote == b'"' { own % (2 * depth + 2) == 2 * depth + 1 } else { own > depth }
    };
    let end = end_where(text, open + 1, LONGEST_QUOTED, |at, byte| match byte {
        _ if byte == quote => !is_escaped(at),
        b'"' => ends_string(text, at),
        _ => byte.is_ascii_control(),
    });
    (text.as_bytes().get(end) == Some(&quote)).then_some(end)
}

/// True if the quote at `at` closes an outer string that contains the whole assignment.
fn ends_string(text: &str, at: usize) -> bool {
    let next = run_end(text, at + 1, 8, |byte| b",:;[]{}()".contains(&byte));
    text.as_bytes().get(next).is_none_or(|byte| byte.is_ascii_whitespace() || *byte == b'"')
}

fn after_scheme(text: &str, start: usize) -> usize {
    let end = run_end(text, start, 8, |byte| byte.is_ascii_alphabetic());
    let is_scheme =
        text[end..].starts_with(' ') && is_in(&text[start..end], "basic token bot apikey");
    if is_scheme { end + 1 } else { start }
}

/// The range of a secret that ends at `close`, or at the end of its first word if it is truncated.
fn delimited(
    text: &str,
    start: usize,
    close: impl Fn() -> Option<usize>,
    quote: u8,
    hint: Hint,
) -> Option<Range<usize>> {
    let start = after_scheme(text, start);
    let word_end = |limit| {
        run_end(text, start, limit, |byte| byte.is_ascii_graphic() && byte != b'"' && byte != quote)
    };
    let is_phrase = |close: usize| {
        let all = text.get(start..close).filter(|all| all.len() <= SAMPLE_LEN);
        all.is_some_and(is_secret_phrase)
    };
    (is_secret(&text[start..word_end(SAMPLE_LEN)], hint)
        || hint == Hint::Password && close().is_some_and(is_phrase))
    .then(|| start..close().unwrap_or_else(|| word_end(usize::MAX)))
}

/// The range of an unquoted secret in code or prose. Only the part before any separator is scored.
fn bare(text: &str, start: usize, hint: Hint) -> Option<Range<usize>> {
    let ends = |byte: u8| !byte.is_ascii_graphic() || b"\"'`\\<>".contains(&byte);
    let trimmed = |end: usize| text[start..end].trim_end_matches(['.', ')', ']', '}', ':']);
    let is_password = hint == Hint::Password;
    let first = |at: usize, byte: u8| match byte {
        b'&' if is_password => ends_value(text, at),
        b'|' => !is_password,
        _ => ends(byte) || b",;&".contains(&byte),
    };
    let sample = trimmed(end_where(text, start, SAMPLE_LEN, first));
    if !is_secret(sample, hint) || is_code(sample) {
        return None;
    }
    let end = end_where(text, start, usize::MAX, |at, byte| match byte {
        b',' | b';' if is_password => ends_value(text, at),
        _ => first(at, byte),
    });
    Some(start..start + trimmed(end).len())
}

/// True if the `,`, `;` or `&` at `at` ends the value: another setting follows, or nothing does.
fn ends_value(text: &str, at: usize) -> bool {
    let is_spaced = text[at..].starts_with(';');
    let name = run_end(text, at + 1, 32, |byte| is_word(byte) || is_spaced && byte == b' ');
    let goes_on = |next: char| next.is_ascii_graphic() && !"\"'`&".contains(next);
    !text[at + 1..].starts_with(goes_on) || name > at + 1 && text[name..].starts_with(['=', ':'])
}

/// The first offset from `start` at which `ends` is true, at most `limit` bytes later.
fn end_where(text: &str, start: usize, limit: usize, ends: impl Fn(usize, u8) -> bool) -> usize {
    let bytes = (start..).zip(text.as_bytes()[start..].iter().copied()).take(limit);
    text.floor_char_boundary(start + bytes.take_while(|&(at, byte)| !ends(at, byte)).count())
}
