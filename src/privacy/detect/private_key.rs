//! Private keys in PEM, OpenSSH, PGP and PuTTY form: whole, cut off, or with numbered lines.

use std::ops::Range;

use super::entropy::{is_placeholder, is_random};
use super::{Detection, is_base64, run_end, run_start};

pub const REASON: &str = "private key";

/// The shortest stretch of base64 that counts as a line of a key.
const LINE: usize = 20;
/// The most that lies between two lines: a line number, a file name, quotes.
const GAP: usize = 120;
/// The most that lies before the first line: `Proc-Type:` and such headers.
const HEADERS: usize = 300;

/// Every armour line starts with these, so no search for a key's lines runs past one.
const DASHES: &[u8] = b"----";

pub fn at(text: &str, cue: Range<usize>) -> Option<Detection> {
    if text[cue.clone()].ends_with(':') {
        return lines_from(text, cue.end).map(|lines| Detection::secret(lines, REASON));
    }
    let (armour, opens) = armour(text, cue)?;
    let range = if opens {
        let lines = lines_from(text, armour.end)?;
        armour.start..closing_after(text, lines.end).unwrap_or(lines.end)
    } else {
        lines_before(text, armour.start)?..armour.end
    };
    Some(Detection::secret(range, REASON))
}

/// The `-----BEGIN … PRIVATE KEY-----` or `END` line around a cue, and whether it is the first.
fn armour(text: &str, cue: Range<usize>) -> Option<(Range<usize>, bool)> {
    let is_label = |byte: u8| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b' ';
    let label = run_start(text, cue.start, 30, is_label)..run_end(text, cue.end, 10, is_label);
    let start = run_start(text, label.start, 5, |byte| byte == b'-');
    let end = run_end(text, label.end, 5, |byte| byte == b'-');
    let words = text[label.clone()].trim_start();
    let opens = words.starts_with("BEGIN ");
    (label.start - start >= DASHES.len() && (opens || words.starts_with("END ")))
        .then_some((start..end, opens))
}

/// A line's short remainder, a PGP checksum and the closing line, if they come next.
fn closing_after(text: &str, from: usize) -> Option<usize> {
    const CUE: &str = "PRIVATE KEY";
    let near = &text[from..text.floor_char_boundary(from + 2 * GAP)];
    let closing = near.find(CUE).and_then(|at| armour(text, from + at..from + at + CUE.len()));
    closing.filter(|(_, opens)| !opens).map(|(armour, _)| armour.end)
}

fn is_line(run: &str) -> bool {
    // OpenSSH keys open with long stretches of `A`, which are zeros.
    run.len() >= LINE && (is_random(run) && !is_placeholder(run) || run.contains("AAAA"))
}

/// From the first line of base64 after `from` to the last.
fn lines_from(text: &str, from: usize) -> Option<Range<usize>> {
    let mut lines: Option<Range<usize>> = None;
    let (mut at, mut limit) = (from, from + HEADERS);
    while at < limit.min(text.len()) && !text.as_bytes()[at..].starts_with(DASHES) {
        if !is_base64(text.as_bytes()[at]) {
            at += 1;
            continue;
        }
        let end = run_end(text, at, usize::MAX, is_base64);
        // A key that was cut off ends in a short line.
        let is_last = lines.as_ref().is_some_and(|lines| at - lines.end <= 2)
            && (is_random(&text[at..end]) || text[..end].ends_with('='));
        if is_line(&text[at..end]) || is_last {
            lines = Some(lines.map_or(at, |lines| lines.start)..end);
            limit = end + GAP;
        }
        at = end;
    }
    lines
}

/// Where the lines of base64 before a closing line start.
fn lines_before(text: &str, end: usize) -> Option<usize> {
    let (mut at, mut first) = (end, None);
    while at > first.unwrap_or(end).saturating_sub(GAP) && !text.as_bytes()[..at].ends_with(DASHES)
    {
        if !is_base64(text.as_bytes()[at - 1]) {
            at -= 1;
            continue;
        }
        let start = run_start(text, at, usize::MAX, is_base64);
        if is_line(&text[start..at]) {
            first = Some(start);
        }
        at = start;
    }
    first
}

/// Whether a text ends with a key's first line, so that the rest may be in the next strings.
#[inline]
pub fn ends_with_opening(text: &str) -> bool {
    let line = text.trim_ascii_end();
    (line.ends_with("PRIVATE KEY-----") || line.ends_with("PRIVATE KEY BLOCK-----"))
        && line.rsplit("-----").nth(1).is_some_and(|label| label.starts_with("BEGIN "))
}

/// The base64 of a string that is one line of a key. Only a later line can be short.
pub fn listed_line(text: &str, is_later: bool) -> Option<Range<usize>> {
    let end = text.trim_ascii_end().len();
    let start = run_start(text, end, usize::MAX, is_base64);
    let is_alone = !text[..start].contains(char::is_alphabetic);
    (is_alone && (is_line(&text[start..end]) || is_later && end - start >= 4)).then_some(start..end)
}

/// The same for a key however its lines are numbered or indented. Keys of one type start alike.
pub fn last_whole_line(key: &str) -> &str {
    const WHOLE: usize = 60;
    let mut runs = key.rsplit(|character: char| !u8::try_from(character).is_ok_and(is_base64));
    runs.find(|run| run.len() >= WHOLE).unwrap_or(key)
}
