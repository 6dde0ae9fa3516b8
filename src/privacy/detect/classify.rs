//! Decides whether a value assigned to a secret's name is a secret, a placeholder, a path or code.

use super::entropy::{is_hex, is_placeholder, is_random, is_reference, is_sequence, may_be_random};
use super::name::Hint;
use super::{is_in, is_word, run_end};

/// The number of leading bytes of a value that are used to classify it.
pub const SAMPLE_LEN: usize = 128;

pub fn is_secret(value: &str, hint: Hint) -> bool {
    let shortest = match hint {
        Hint::Password => 8,
        Hint::Key | Hint::Session => 12,
        Hint::Ambiguous => 16,
    };
    value.len() >= shortest
        && (is_random(value)
            || hint == Hint::Password && (is_strong_password(value) || is_punctuated(value)))
        && !(hint == Hint::Ambiguous
            && is_hex(value)
            && (value.contains('-') || value.starts_with("0x")))
        && !(hint == Hint::Session && is_session_id(value))
        && !is_dummy(value)
        && !is_location_or_hash(value)
}

/// True for a UUID, alone or after a label, and for a path such as `agent:main:C04F2`.
fn is_session_id(value: &str) -> bool {
    const UUID_LEN: usize = 36;
    let last = value.get(value.len().saturating_sub(UUID_LEN)..).unwrap_or_default();
    let is_word = |part: &str| part.bytes().all(|byte| byte.is_ascii_lowercase());
    last.split('-').map(str::len).eq([8, 4, 4, 4, 12]) && is_hex(last)
        || value.split_once(':').is_some_and(|(first, _)| is_word(first) && !is_random(first))
}

/// True for a value with lower case, upper case, digits and symbols, as password rules require.
fn is_strong_password(value: &str) -> bool {
    let classes: [fn(&u8) -> bool; 4] =
        [u8::is_ascii_lowercase, u8::is_ascii_uppercase, u8::is_ascii_digit, |byte| {
            b"!#$%&*@^?".contains(byte)
        }];
    value.len() >= 10
        && classes.iter().all(|class| value.as_bytes().iter().any(class))
        && !["pass", "test", "secret"].iter().any(|word| value.to_ascii_lowercase().contains(word))
}

/// True for a password with several symbols. It has few letter pairs to score, so the randomness
/// threshold is lower.
fn is_punctuated(value: &str) -> bool {
    value.len() >= 12
        && value.contains(['#', '@', '^'])
        && value.matches(['!', '#', '$', '%', '&', '*', '+', '?', '@', '^']).count() >= 2
        && value.contains(char::is_uppercase)
        && value.contains(char::is_lowercase)
        && may_be_random(value)
}

pub fn is_dummy(value: &str) -> bool {
    is_placeholder(value) || is_sequence(value) || is_reference(value) && !is_generated(value)
}

/// True for a generated password, even one that happens to start like a reference (`$(`, `%s`).
fn is_generated(value: &str) -> bool {
    is_strong_password(value)
        && is_random(value)
        && value.bytes().skip(1).any(|byte| b"!#&*@^".contains(&byte))
        && !value.starts_with("{{")
        && !value.ends_with('}')
}

/// True for a path, a URL, a password hash or a publishable key.
fn is_location_or_hash(value: &str) -> bool {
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
        || value.rsplit_once('.').is_some_and(|(_, extension)| is_in(extension, EXTENSIONS))
}

/// True if an unquoted value looks like code: `b64decode(x)`, `cfg.s3.pwd`, `aws_s3_kms_key`.
pub fn is_code(value: &str) -> bool {
    let name = &value[..run_end(value, 0, SAMPLE_LEN, |byte| is_word(byte) || byte == b'.')];
    let is_joined = is_joined(name, &['.', '_']);
    // In code, these symbols appear only at the start of a name, as in `digest(@salt)`.
    let is_stray = |pair: &[u8]| b"@#^".contains(&pair[1]) && !b"(.[{".contains(&pair[0]);
    match value.as_bytes()[name.len()..] {
        _ if value.as_bytes().windows(2).any(is_stray) && !value.ends_with(['(', '[']) => false,
        [] => is_joined,
        [b'(' | b'[' | b'{', ..] | [b':', b':', ..] | [b'?' | b'!', b'.', ..] => {
            is_joined || name.is_empty() || !name.contains(char::is_uppercase) || !is_random(name)
        }
        _ => false,
    }
}

/// A stricter [`is_code`] for `.env` lines, where a bracket is more often part of a password.
pub fn is_clearly_code(value: &str) -> bool {
    let is_whole = |(name, rest): (&str, &str)| {
        name.trim_end_matches('.').contains('.')
            || rest.is_empty()
            || rest.starts_with(['"', '\''])
            || rest.trim_end_matches([',', ';']).ends_with([')', ']', '}', '('])
    };
    is_code(value.trim_end_matches([',', ';']))
        && !value.contains(['!', '#', '$', '%', '&', '*', '+', '@', '^', '~'])
        && value.split_once(['(', '[', '{']).is_none_or(is_whole)
}

/// True for the name of a secret, like `prod-s3-key`. Lists and tables usually hold names.
pub fn is_label(value: &str) -> bool {
    value.len() < SAMPLE_LEN && is_joined(value, &['.', '_', '-', '/'])
}

fn is_joined(name: &str, separators: &[char]) -> bool {
    let is_short_word = |word: &str| {
        let is_one_case = !word.contains(char::is_uppercase) || !word.contains(char::is_lowercase);
        word.len() <= 7 && is_one_case || !is_random(word)
    };
    name.contains(separators) && name.split(separators).all(is_short_word)
}

/// True for a password that has spaces or quotes. Strict, as non-English prose can look random.
pub fn is_secret_phrase(value: &str) -> bool {
    let classes = [u8::is_ascii_lowercase, u8::is_ascii_uppercase, u8::is_ascii_digit];
    value.is_ascii()
        && !value.starts_with([' ', ',', ')'])
        && classes.iter().all(|class| value.as_bytes().iter().any(class))
        && is_random(value)
        && is_secret(value, Hint::Password)
}
