//! Detects PEM, OpenSSH, PGP and PuTTY private keys, even if truncated or shown with line numbers.

use std::ops::Range;

use super::entropy::{is_placeholder, is_random};
use super::{Detection, is_base64, run_end, run_start};

pub const REASON: &str = "private key";

/// The shortest run of base64 that counts as a line of a key.
const MIN_LINE_LEN: usize = 20;
/// The maximum number of bytes between two lines of a key, for a line number, file name or quotes.
const MAX_GAP: usize = 120;
/// The maximum number of bytes before a key's first line, for headers such as `Proc-Type:`.
const MAX_HEADERS_LEN: usize = 300;

/// The start of every `-----BEGIN` or `-----END` line. The search for a key's lines stops there.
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

/// Finds the `-----BEGIN … PRIVATE KEY-----` or `END` line at `cue`. The flag is true for `BEGIN`.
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

/// The end of the `-----END` line near `from`, allowing for a short last line and a PGP checksum.
fn closing_after(text: &str, from: usize) -> Option<usize> {
    const CUE: &str = "PRIVATE KEY";
    let near = &text[from..text.floor_char_boundary(from + 2 * MAX_GAP)];
    let closing = near.find(CUE).and_then(|at| armour(text, from + at..from + at + CUE.len()));
    closing.filter(|(_, opens)| !opens).map(|(armour, _)| armour.end)
}

fn is_line(run: &str) -> bool {
    // OpenSSH keys start with long runs of `A`, which is base64 for zero bytes.
    run.len() >= MIN_LINE_LEN && (is_random(run) && !is_placeholder(run) || run.contains("AAAA"))
}

/// The range from the first to the last line of base64 after `from`.
fn lines_from(text: &str, from: usize) -> Option<Range<usize>> {
    let mut lines: Option<Range<usize>> = None;
    let (mut at, mut limit) = (from, from + MAX_HEADERS_LEN);
    while at < limit.min(text.len()) && !text.as_bytes()[at..].starts_with(DASHES) {
        if !is_base64(text.as_bytes()[at]) {
            at += 1;
            continue;
        }
        let end = run_end(text, at, usize::MAX, is_base64);
        // The last line may be short, as it is in a truncated key.
        let is_last = lines.as_ref().is_some_and(|lines| at - lines.end <= 2)
            && (is_random(&text[at..end]) || text[..end].ends_with('='));
        if is_line(&text[at..end]) || is_last {
            lines = Some(lines.map_or(at, |lines| lines.start)..end);
            limit = end + MAX_GAP;
        }
        at = end;
    }
    lines
}

/// The start of the base64 lines that precede the `-----END` line at `end`.
fn lines_before(text: &str, end: usize) -> Option<usize> {
    let (mut at, mut first) = (end, None);
    while at > first.unwrap_or(end).saturating_sub(MAX_GAP)
        && !text.as_bytes()[..at].ends_with(DASHES)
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

/// True if `text` ends with a key's `-----BEGIN` line, so the key may continue in later strings.
#[inline]
pub fn ends_with_opening(text: &str) -> bool {
    let line = text.trim_ascii_end();
    (line.ends_with("PRIVATE KEY-----") || line.ends_with("PRIVATE KEY BLOCK-----"))
        && line.rsplit("-----").nth(1).is_some_and(|label| label.starts_with("BEGIN "))
}

/// The range of the base64 in `text`, if it is one line of a key. The first line cannot be short.
pub fn listed_line(text: &str, is_later: bool) -> Option<Range<usize>> {
    let end = text.trim_ascii_end().len();
    let start = run_start(text, end, usize::MAX, is_base64);
    let is_alone = !text[..start].contains(char::is_alphabetic);
    (is_alone && (is_line(&text[start..end]) || is_later && end - start >= 4)).then_some(start..end)
}

/// A key's last full line, which identifies it regardless of line numbers or indentation. The first
/// line would not, as keys of one type start alike.
pub fn last_whole_line(key: &str) -> &str {
    const WHOLE: usize = 60;
    let mut runs = key.rsplit(|character: char| !u8::try_from(character).is_ok_and(is_base64));
    runs.find(|run| run.len() >= WHOLE).unwrap_or(key)
}
