//! Where a secret value ends. To stop early would publish its tail.

use std::ops::Range;

use super::classify::{SAMPLE, is_code, is_plainly_code, is_secret, is_secret_phrase};
use super::name::Role;
use super::{Detection, Plain, is_among, is_word, run_end};

/// How far a closing quote is looked for.
const LONGEST_QUOTED: usize = 512;

/// The secret at `start`, in quotes or not.
pub fn at(plain: &Plain, start: usize, role: Role) -> Option<Detection> {
    let text = plain.text();
    let range = match opening_quote(text, start) {
        Some(open) => {
            delimited(text, open + 1, closing_quote(plain, open), text.as_bytes()[open], role)
        }
        None => bare(text, after_scheme(text, start), role),
    };
    Some(secret(range?, role))
}

/// The secret that a text's first line is.
pub fn whole(plain: &Plain, role: Role) -> Option<Detection> {
    let text = plain.text();
    if opening_quote(text, 0).is_some() {
        return at(plain, 0, role);
    }
    let end = run_end(text, 0, usize::MAX, |byte| !byte.is_ascii_control());
    Some(secret(delimited(text, 0, Some(text[..end].trim_end().len()), b'"', role)?, role))
}

/// A value in an `.env` file or a command, which runs to white space.
pub fn of_variable(plain: &Plain, start: usize, role: Role) -> Option<Detection> {
    let text = plain.text();
    let found = at(plain, start, role);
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
    let sample = word(SAMPLE);
    let is_call = || text[start + sample.len()..].starts_with(", ") && is_code(sample);
    if found.is_none() && (!is_secret(sample, role) || is_plainly_code(sample) || is_call()) {
        return None;
    }
    let own = start..start + word(usize::MAX).len();
    // After `Basic`, the secret is the second word.
    found.filter(|found| found.range.start > start).or(Some(secret(own, role)))
}

/// Just past the value at `start`, secret or not.
pub fn end(plain: &Plain, start: usize) -> usize {
    let text = plain.text();
    let close = opening_quote(text, start).and_then(|open| closing_quote(plain, open));
    let word = || run_end(text, start, SAMPLE, |b| b.is_ascii_graphic() && !b",])".contains(&b));
    close.map_or_else(word, |close| close + 1)
}

pub fn opening_quote(text: &str, start: usize) -> Option<usize> {
    match text.as_bytes()[start..] {
        [b'"' | b'\'' | b'`', ..] => Some(start),
        [b'b' | b'r', b'"' | b'\'', ..] => Some(start + 1),
        _ => None,
    }
}

fn secret(range: Range<usize>, role: Role) -> Detection {
    Detection::secret(range, if role == Role::Password { "password" } else { "credential" })
}

/// The first quote on the line that is not escaped at the depth of the opening one.
fn closing_quote(plain: &Plain, open: usize) -> Option<usize> {
    let text = plain.text();
    let quote = text.as_bytes()[open];
    let is_escaped = |at| {
        let (depth, own) = (plain.backslashes_before(open), plain.backslashes_before(at));
        // JSON that holds JSON doubles each backslash, and adds one only to a double quote.
        if quote == b'"' { own % (2 * depth + 2) == 2 * depth + 1 } else { own > depth }
    };
    let end = end_where(text, open + 1, LONGEST_QUOTED, |at, byte| match byte {
        _ if byte == quote => !is_escaped(at),
        b'"' => ends_string(text, at),
        _ => byte.is_ascii_control(),
    });
    (text.as_bytes().get(end) == Some(&quote)).then_some(end)
}

/// Whether the quote at `at` closes a string that the whole assignment is in.
fn ends_string(text: &str, at: usize) -> bool {
    let next = run_end(text, at + 1, 8, |byte| b",:;[]{}()".contains(&byte));
    text.as_bytes().get(next).is_none_or(|byte| byte.is_ascii_whitespace() || *byte == b'"')
}

fn after_scheme(text: &str, start: usize) -> usize {
    let end = run_end(text, start, 8, |byte| byte.is_ascii_alphabetic());
    let is_scheme =
        text[end..].starts_with(' ') && is_among(&text[start..end], "basic token bot apikey");
    if is_scheme { end + 1 } else { start }
}

/// A value that runs to `close`, or is one word if it was cut off before that.
fn delimited(
    text: &str,
    start: usize,
    close: Option<usize>,
    quote: u8,
    role: Role,
) -> Option<Range<usize>> {
    let start = after_scheme(text, start);
    let word_end = |limit| {
        run_end(text, start, limit, |byte| byte.is_ascii_graphic() && byte != b'"' && byte != quote)
    };
    let is_phrase = |close: usize| {
        let all = text.get(start..close).filter(|all| all.len() <= SAMPLE);
        role == Role::Password && all.is_some_and(is_secret_phrase)
    };
    (is_secret(&text[start..word_end(SAMPLE)], role) || close.is_some_and(is_phrase))
        .then(|| start..close.unwrap_or_else(|| word_end(usize::MAX)))
}

/// A value with no quotes, amid code or prose. It is judged by what comes before any separator.
fn bare(text: &str, start: usize, role: Role) -> Option<Range<usize>> {
    let ends = |byte: u8| !byte.is_ascii_graphic() || b"\"'`\\<>".contains(&byte);
    let trimmed = |end: usize| text[start..end].trim_end_matches(['.', ')', ']', '}', ':']);
    let is_password = role == Role::Password;
    let first = |at: usize, byte: u8| match byte {
        b'&' if is_password => separates(text, at),
        b'|' => !is_password,
        _ => ends(byte) || b",;&".contains(&byte),
    };
    let sample = trimmed(end_where(text, start, SAMPLE, first));
    if !is_secret(sample, role) || is_code(sample) {
        return None;
    }
    let end = end_where(text, start, usize::MAX, |at, byte| match byte {
        b',' | b';' if is_password => separates(text, at),
        _ => first(at, byte),
    });
    Some(start..start + trimmed(end).len())
}

/// Whether the `,`, `;` or `&` at `at` is followed by the next setting, or by nothing.
fn separates(text: &str, at: usize) -> bool {
    let is_spaced = text[at..].starts_with(';');
    let name = run_end(text, at + 1, 32, |byte| is_word(byte) || is_spaced && byte == b' ');
    let goes_on = |next: char| next.is_ascii_graphic() && !"\"'`&".contains(next);
    !text[at + 1..].starts_with(goes_on) || name > at + 1 && text[name..].starts_with(['=', ':'])
}

/// The first place from `start` on that `ends`; at most `limit` bytes later.
fn end_where(text: &str, start: usize, limit: usize, ends: impl Fn(usize, u8) -> bool) -> usize {
    let bytes = (start..).zip(text.as_bytes()[start..].iter().copied()).take(limit);
    text.floor_char_boundary(start + bytes.take_while(|&(at, byte)| !ends(at, byte)).count())
}
