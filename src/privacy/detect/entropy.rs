//! Heuristics that distinguish randomly generated values from words, names and placeholders.

use super::is_in;

/// For each letter from a to z, the letters that commonly follow it in English and in code.
const FOLLOWERS: [&str; 26] = [
    "bcdfgiklmnprstuvwxy",
    "aeijlorsuy",
    "acehiklorstuy",
    "abdegilorsuy",
    "abcdefgilmnpqrstvwxy",
    "aefilortuy",
    "aeghilnorsu",
    "aeiortu",
    "abcdefgklmnoprstvxz",
    "aeosu",
    "aeins",
    "adefilopstuy",
    "abeilmopsuy",
    "acdefgiklnopstuvy",
    "abcdefgijklmnoprstuvwx",
    "aehiloprstuy",
    "lu",
    "acdegiklmnorstuvy",
    "acehiklmopqstuwy",
    "acehiloprstuwy",
    "abcdefgilmnprst",
    "aeio",
    "aehinors",
    "aceipt",
    "elmnopst",
    "aeo",
];

/// True if many adjacent character pairs in `value` are unusual in words. Shannon entropy is not
/// used because it rates `getAccessTokenFromVault` as high as a key of the same length.
pub fn is_random(value: &str) -> bool {
    exceeds_score(value, 32)
}

/// Like [`is_random`] with a lower threshold, for values whose context suggests a credential.
pub fn may_be_random(value: &str) -> bool {
    exceeds_score(value, 20)
}

fn exceeds_score(value: &str, percent: usize) -> bool {
    let bytes = value.as_bytes();
    if distinct(bytes) < 6 {
        return false;
    }
    if is_hex(value) {
        return bytes.iter().any(u8::is_ascii_alphabetic);
    }
    let (odd, all) = bytes
        .windows(2)
        .filter_map(|pair| pair_score(pair[0], pair[1]))
        .fold((0, 0), |(odd, all), score| (odd + score, all + 2));
    all >= 8 && odd * 100 >= all * percent
}

/// Scores how unusual a character pair is, from 0 to 2. `None` unless both are alphanumeric.
fn pair_score(first: u8, second: u8) -> Option<usize> {
    if !first.is_ascii_alphanumeric() || !second.is_ascii_alphanumeric() {
        return None;
    }
    if first.is_ascii_digit() || second.is_ascii_digit() {
        return Some(if first.is_ascii_digit() == second.is_ascii_digit() { 0 } else { 2 });
    }
    if first.is_ascii_lowercase() && second.is_ascii_uppercase() {
        return Some(1);
    }
    let followers = FOLLOWERS[usize::from(first.to_ascii_lowercase() - b'a')];
    Some(if followers.as_bytes().contains(&second.to_ascii_lowercase()) { 0 } else { 2 })
}

fn distinct(bytes: &[u8]) -> u32 {
    bytes.iter().fold(0u128, |seen, byte| seen | 1 << (byte & 0x7f)).count_ones()
}

/// True for 16 or more hex digits and dashes: the shape of hashes, ids and some keys.
pub fn is_hex(value: &str) -> bool {
    let digits = value.strip_prefix("0x").unwrap_or(value);
    digits.len() >= 16 && digits.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-')
}

/// True for an example value that is meant to be replaced, or one that is already redacted.
pub fn is_placeholder(value: &str) -> bool {
    // These are long enough not to appear in a random value by chance.
    const ANYWHERE: [&str; 14] = [
        "example",
        "EXAMPLE",
        "Example",
        "xxxxx",
        "XXXXX",
        "00000000",
        "***",
        "...",
        "…",
        "placeholder",
        "PLACEHOLDER",
        "changeme",
        "REDACTED",
        "redacted",
    ];
    const WORDS: &str = "your here dummy fake sample insert replace todo mock";
    ANYWHERE.iter().any(|word| value.contains(word))
        || value.split(['-', '_', '.', ' ']).any(|word| is_in(word, WORDS))
        || distinct(value.as_bytes()) < (value.len() as u32 / 2).min(6)
}

/// True if a value is mostly consecutive characters, as in `abcdef123456`.
pub fn is_sequence(value: &str) -> bool {
    let steps = value.as_bytes().windows(2).filter(|pair| pair[0].wrapping_add(1) == pair[1]);
    steps.count() * 5 >= value.len() * 3
}

/// True if a value refers to a variable or a template field, like `$TOKEN` or `{{ token }}`.
pub fn is_reference(value: &str) -> bool {
    let is_variable = |name: &str| {
        name.bytes().all(|byte| super::is_word(byte) || byte == b':' || byte == b'.')
            && (!is_random(name) || !name.contains(|c: char| c.is_ascii_lowercase()))
    };
    ["${", "$(", "{{", "#{", "%(", "%s"].iter().any(|opening| value.starts_with(opening))
        || [('{', '}'), ('<', '>'), ('[', ']'), ('%', '%')]
            .iter()
            .any(|&(open, close)| value.starts_with(open) && value.ends_with(close))
        || value.strip_prefix('$').is_some_and(is_variable)
        || value.contains("${")
}
