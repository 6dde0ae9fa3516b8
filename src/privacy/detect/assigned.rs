//! Values that are secrets because of what they are called: `DB_PASSWORD=…`.

use std::ops::Range;

use super::entropy::{is_hex, is_placeholder, is_random, is_reference, is_sequence};
use super::name::{Role, role};
use super::{Match, is_among, is_word, run_end, run_start};

pub const LONGEST_NAME: usize = 64;
/// How much of a value is read to judge it.
pub const SAMPLE: usize = 128;

/// A name in the text, a sign that assigns, and a value.
pub fn at(text: &str, cue: Range<usize>) -> Option<Match> {
    let end = run_end(text, cue.end, LONGEST_NAME, is_word);
    let value = after_sign(text, end);
    if value.is_none() && !text[end..].starts_with(' ') {
        return None;
    }
    let mut start = run_start(text, cue.start, LONGEST_NAME, is_word);
    let value = value.or_else(|| {
        // `--password VALUE`, `password VALUE` in a `.netrc`, and `ENV NAME VALUE` in a Dockerfile.
        let is_option = text[start..].starts_with("--")
            || &text[start..end] == "password"
            || text[..start].ends_with("ENV ");
        is_option.then_some(end + 1)
    })?;
    if text[start..end].eq_ignore_ascii_case("key") && text[..start].ends_with([' ', '.']) {
        start = run_start(text, start - 1, LONGEST_NAME, is_word);
    }
    Some(value_at(text, value, role(&text[start..end])?, false)?.introduced_at(start))
}

/// A string that is the value of a JSON key.
pub fn named(name: &str, text: &str) -> Option<Match> {
    const SHORTEST: usize = 8;
    if text.len() < SHORTEST {
        return None;
    }
    let found = value_at(text, 0, role(name)?, true)?;
    Some(Match::from_outside(found.kind, found.range, &found.reason))
}

/// Where the value starts, if what follows a name at `end` gives it one.
pub fn after_sign(text: &str, end: usize) -> Option<usize> {
    let spaces = |at| run_end(text, at, 40, |byte| byte == b' ' || byte == b'\t');
    let closed = run_end(text, end, 3, |byte| matches!(byte, b'"' | b'\'' | b']' | b'`' | b'*'));
    let at = spaces(closed);
    let length = match text.as_bytes()[at..] {
        [b'=', b'=', ..] | [b':', b':', ..] => return None,
        [b':', b'*', b'*', ..] => 3,
        [b':' | b'?', b'=', ..] | [b'=', b'>', ..] => 2,
        [b':', ..] => {
            // `token: str = …`
            let annotation = run_end(text, spaces(at + 1), 20, |b| is_word(b) || b == b'&');
            if text[annotation..].starts_with(" = ") { annotation + 2 - at } else { 1 }
        }
        [b'=', ..] => 1,
        [b'>', ..] if at == end => 1,
        // `setenv("API_KEY", "…")`
        [b',', ..]
            if closed > end
                && paired_value(text, at).is_none()
                && text[spaces(at + 1)..].starts_with(['"', '\'']) =>
        {
            let name = run_start(text, end, LONGEST_NAME, is_word);
            text[..name].trim_end_matches(['"', '\'']).ends_with('(').then_some(1)?
        }
        [b'i', b's', b' ' | b':', ..] if at > closed => 3,
        [b',' | b'\n' | b'\r', ..] => paired_value(text, at)? - at,
        _ => return None,
    };
    let value = spaces(at + length);
    // A long value is often put on the next line, indented.
    let next_line = run_end(text, value, 2, |byte| byte == b'\r' || byte == b'\n');
    Some(if spaces(next_line) > next_line { spaces(next_line) } else { value })
}

/// Just past the `value:` that follows `name: API_KEY`, in YAML or JSON.
fn paired_value(text: &str, from: usize) -> Option<usize> {
    let key = run_end(text, from, 80, |byte| byte.is_ascii_whitespace() || b",\"'".contains(&byte));
    let rest = text[key..].strip_prefix(['v', 'V'])?.strip_prefix("alue")?;
    let rest = rest.strip_prefix(['"', '\'']).unwrap_or(rest).strip_prefix(':')?;
    Some(text.len() - rest.len())
}

pub fn value_at(text: &str, start: usize, role: Role, is_whole_text: bool) -> Option<Match> {
    let prefix = usize::from(matches!(text.as_bytes()[start..], [b'b' | b'r', b'"' | b'\'', ..]));
    let quote = text.as_bytes().get(start + prefix).copied().filter(|byte| b"\"'`".contains(byte));
    let mut start = if quote.is_some() { start + prefix + 1 } else { start };
    let scheme = run_end(text, start, 8, |byte| byte.is_ascii_alphabetic());
    if text[scheme..].starts_with(' ') && is_among(&text[start..scheme], "basic token bot apikey") {
        start = scheme + 1;
    }
    let is_delimited = quote.is_some() || is_whole_text;
    let belongs = |byte: u8| match role {
        _ if !byte.is_ascii_graphic() || byte == b'"' || Some(byte) == quote => false,
        _ if is_delimited => true,
        Role::Password => !b"'`\\<>,;".contains(&byte),
        _ => !b"'`\\<>,;&|".contains(&byte),
    };
    let trimmed = |limit| {
        let value = &text[start..run_end(text, start, limit, belongs)];
        // `&name=` starts a query's next parameter.
        let next = value.find('&').filter(|&at| !is_delimited && value[at..].contains('='));
        let value = &value[..next.unwrap_or(value.len())];
        if is_delimited { value } else { value.trim_end_matches(['.', ')', ']', '}', ':']) }
    };
    let sample = trimmed(SAMPLE);
    if !is_secret(sample, role) || !is_delimited && is_code(sample) {
        return None;
    }
    let length = if sample.len() + 8 < SAMPLE { sample.len() } else { trimmed(usize::MAX).len() };
    let reason = if role == Role::Password { "password" } else { "credential" };
    Some(Match::secret(start..start + length, reason))
}

fn is_secret(value: &str, role: Role) -> bool {
    let shortest = match role {
        Role::Password => 8,
        Role::Key => 12,
        Role::Vague => 16,
    };
    value.len() >= shortest
        && (is_random(value) || role == Role::Password && is_strong_password(value))
        && !(role == Role::Vague
            && is_hex(value)
            && (value.contains('-') || value.starts_with("0x")))
        && !is_stand_in(value)
        && !is_place_or_hash(value)
}

/// Of all four sorts of character, as password rules demand.
fn is_strong_password(value: &str) -> bool {
    let sorts: [fn(&u8) -> bool; 4] =
        [u8::is_ascii_lowercase, u8::is_ascii_uppercase, u8::is_ascii_digit, |byte| {
            b"!#$%&*@^?".contains(byte)
        }];
    value.len() >= 10
        && sorts.iter().all(|sort| value.as_bytes().iter().any(sort))
        && !["pass", "test", "secret"].iter().any(|word| value.to_ascii_lowercase().contains(word))
}

pub fn is_stand_in(value: &str) -> bool {
    is_placeholder(value) || is_sequence(value) || is_reference(value)
}

/// A path, an address, a password's hash or a key that is meant to be seen.
fn is_place_or_hash(value: &str) -> bool {
    const STARTS: &str = "./ ../ ~/ arn: $2a$ $2b$ $2y$ $argon2 $6$ $5$ $1$ $y$ pbkdf2 scrypt: \
        sha256 sha512 sha1 md5: pk_live_ pk_test_ ENC[";
    const EXTENSIONS: &str = "json pem key txt env yaml yml toml p12 crt";
    let is_path = value.starts_with('/')
        && value.split('/').nth(1).is_some_and(|top| {
            top.len() > 2
                && top[1..].bytes().all(|byte| byte.is_ascii_lowercase())
                && top.len() < 12
        });
    is_path
        || value.contains("://")
        || STARTS.split_ascii_whitespace().any(|start| value.starts_with(start))
        || value.rsplit_once('.').is_some_and(|(_, extension)| is_among(extension, EXTENSIONS))
}

/// Without quotes, `b64decode(x)`, `cfg.s3.pwd` and `aws_s3_kms_key` are a program's words.
fn is_code(value: &str) -> bool {
    let name = &value[..run_end(value, 0, SAMPLE, |byte| is_word(byte) || byte == b'.')];
    let is_short_word = |word: &str| {
        let is_one_case = !word.contains(char::is_uppercase) || !word.contains(char::is_lowercase);
        word.len() <= 7 && is_one_case || !is_random(word)
    };
    let is_joined = name.contains(['.', '_']) && name.split(['.', '_']).all(is_short_word);
    match value.as_bytes()[name.len()..] {
        [] => is_joined,
        [b'(' | b'[' | b'{', ..] | [b':', b':', ..] | [b'?' | b'!', b'.', ..] => {
            is_joined || name.is_empty() || !name.contains(char::is_uppercase) || !is_random(name)
        }
        _ => false,
    }
}
