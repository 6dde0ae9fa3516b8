//! Whether a value that has a secret's name is one, or is a stand-in, a path or code.

use super::entropy::{is_hex, is_placeholder, is_random, is_reference, is_sequence, may_be_random};
use super::name::Role;
use super::{is_among, is_word, run_end};

/// How much of a value is read to judge it.
pub const SAMPLE: usize = 128;

pub fn is_secret(value: &str, role: Role) -> bool {
    let shortest = match role {
        Role::Password => 8,
        Role::Key => 12,
        Role::Vague => 16,
    };
    value.len() >= shortest
        && (is_random(value)
            || role == Role::Password && (is_strong_password(value) || is_punctuated(value)))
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

/// Signs among letters leave few neighbours to judge, so the bar is lower.
fn is_punctuated(value: &str) -> bool {
    value.len() >= 12
        && value.contains(['#', '@', '^'])
        && value.matches(['!', '#', '$', '%', '&', '*', '+', '?', '@', '^']).count() >= 2
        && value.contains(char::is_uppercase)
        && value.contains(char::is_lowercase)
        && may_be_random(value)
}

pub fn is_stand_in(value: &str) -> bool {
    is_placeholder(value) || is_sequence(value) || is_reference(value) && !is_jumble(value)
}

/// A generated password, which may start with `$(` or `%s` by chance.
fn is_jumble(value: &str) -> bool {
    is_strong_password(value)
        && is_random(value)
        && value.bytes().skip(1).any(|byte| b"!#&*@^".contains(&byte))
        && !value.starts_with("{{")
        && !value.ends_with('}')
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
pub fn is_code(value: &str) -> bool {
    let name = &value[..run_end(value, 0, SAMPLE, |byte| is_word(byte) || byte == b'.')];
    let is_joined = is_joined(name, &['.', '_']);
    // A program has these signs only where a name starts, as in `digest(@salt)`.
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

/// For the line of an `.env` file, where a password with a bracket is likelier than a call.
pub fn is_plainly_code(value: &str) -> bool {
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

/// `prod-s3-key`: what a secret is called. Lists and tables hold such names more often than values.
pub fn is_label(value: &str) -> bool {
    value.len() < SAMPLE && is_joined(value, &['.', '_', '-', '/'])
}

fn is_joined(name: &str, joints: &[char]) -> bool {
    let is_short_word = |word: &str| {
        let is_one_case = !word.contains(char::is_uppercase) || !word.contains(char::is_lowercase);
        word.len() <= 7 && is_one_case || !is_random(word)
    };
    name.contains(joints) && name.split(joints).all(is_short_word)
}

/// A password with spaces or quotes in it. A sentence in some other language can look random too.
pub fn is_secret_phrase(value: &str) -> bool {
    let sorts = [u8::is_ascii_lowercase, u8::is_ascii_uppercase, u8::is_ascii_digit];
    value.is_ascii()
        && !value.starts_with([' ', ',', ')'])
        && sorts.iter().all(|sort| value.as_bytes().iter().any(sort))
        && is_random(value)
        && is_secret(value, Role::Password)
}
