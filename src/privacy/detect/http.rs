//! Detects credentials in HTTP headers, URLs and the command lines of HTTP clients.

use std::ops::Range;

use super::classify::{SAMPLE_LEN, is_dummy};
use super::command::command_end;
use super::entropy::is_random;
use super::name::{Hint, MAX_NAME_LEN};
use super::separator::after_separator;
use super::{ByteSet, Decoded, Detection, is_word, run_end, run_start, value};

fn is_token_byte(byte: u8) -> bool {
    const { &ByteSet::of_word_and(b"+/=.~%|") }.has(byte)
}

/// The range of the random-looking token at `start`, if it has at least `shortest` characters.
fn token_at(text: &str, start: usize, shortest: usize) -> Option<Range<usize>> {
    let sample = &text[start..run_end(text, start, SAMPLE_LEN, is_token_byte)];
    let is_generated = sample.len() >= shortest && is_random(sample) && !is_dummy(sample);
    is_generated.then(|| {
        let value = &text[start..run_end(text, start, usize::MAX, is_token_byte)];
        start..start + value.trim_end_matches('.').len()
    })
}

pub fn bearer(text: &str, cue: Range<usize>) -> Option<Detection> {
    let word = text[..cue.start].strip_suffix(['b', 'B'])?.len();
    let start = run_end(text, cue.end, 8, |byte| byte == b' ' || byte == b'\t');
    let value = token_at(text, start, 8).filter(|_| start > cue.end)?;
    // "Bearer JWT/OAuth2" is prose.
    let is_long = text[value.clone()].split(['/', '-']).any(|part| part.len() >= 8);
    (is_long || value.len() >= 20)
        .then(|| Detection::secret(value, "bearer token").context_from(word))
}

/// Detects the range from the first to the last random value in `Cookie:` or `Set-Cookie:`.
pub fn cookie(text: &str, cue: Range<usize>) -> Option<Detection> {
    let mut at = after_separator(text, cue.end)?;
    at += usize::from(text[at..].starts_with(['"', '\'']));
    let mut values: Option<Range<usize>> = None;
    for _ in 0..32 {
        let name = run_end(text, at, MAX_NAME_LEN, |byte| is_word(byte) || byte == b'.');
        if !text[name..].starts_with('=') {
            break;
        }
        let value = token_at(text, name + 1, 16);
        at = value
            .as_ref()
            .map_or_else(|| run_end(text, name + 1, SAMPLE_LEN, is_token_byte), |value| value.end);
        if let Some(value) = value {
            values = Some(values.map_or(value.start, |values| values.start)..value.end);
        }
        at = run_end(text, at, 2, |byte| byte == b';' || byte == b' ');
    }
    Some(Detection::secret(values?, "cookie").context_from(cue.start))
}

/// Detects the password in `curl -u name:password`.
pub fn curl_user(decoded: &Decoded, cue: Range<usize>) -> Option<Detection> {
    let text = decoded.text();
    // A `|` does not end it: URLs and request bodies hold one.
    let line = &text[cue.end - 1..command_end(text, cue.end, b"\n")];
    let name = [" -u ", " --user ", " --user="]
        .iter()
        .find_map(|flag| Some(line.find(flag)? + flag.len()))?;
    let colon =
        run_end(text, cue.end - 1 + name, MAX_NAME_LEN, |byte| byte != b':' && byte != b' ');
    let start = text[colon..].starts_with(':').then_some(colon + 1)?;
    Some(value::of_variable(decoded, start, Hint::Password)?.context_from(cue.start))
}

/// Detects a token after a label such as `?sig=`, which is too short or common to be a cue.
pub fn labelled(text: &str, word: Range<usize>) -> Option<Detection> {
    const SIGNATURES: [&str; 4] = ["?sig=", "&sig=", "-Signature=", "&Signature="];
    let start = run_start(text, word.start, 64, |byte| {
        const { &ByteSet::of_word_and(b"+/.~%|") }.has(byte)
    });
    let before = &text[..start];
    let is_login =
        || text[run_start(text, start, 100, |byte| byte != b'\n')..start].contains("login ");
    let reason = match before.as_bytes().last()? {
        b'=' if SIGNATURES.iter().any(|label| before.ends_with(label)) => "URL signature",
        b'=' if ["?key=", "&key=", "_PAT="].iter().any(|label| before.ends_with(label)) => {
            "credential"
        }
        b' ' if before.ends_with(" -p ") && is_login() => "password",
        _ => return None,
    };
    Some(Detection::secret(token_at(text, start, 16)?, reason).context_from(start))
}
