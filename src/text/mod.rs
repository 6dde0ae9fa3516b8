//! Quoting, escaping and wording helpers for text that is shown to users.

pub mod ansi;
mod byte_set;
pub mod citations;
pub mod finder;
mod search;
pub mod strings;

use std::borrow::Cow;
use std::ops::RangeInclusive;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC};
use sha2::{Digest, Sha256};

pub use self::byte_set::ByteSet;
pub use self::search::{
    block_of, contains, first_line, is_listed, is_one_of, split_at, split_at_first, split_at_last,
    starts_with_any,
};

/// The bytes of a path that are escaped in a URL.
pub const URL_ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'_').remove(b'.').remove(b'~');
const QUOTED_CHARACTERS: usize = 60;
/// Delimits a quotation until it is printed. It is a Unicode noncharacter, meant for internal use.
const QUOTE_DELIMITER: char = '\u{fdd0}';

/// The first `digits` hexadecimal digits of the SHA-256 of `bytes`, which has 64.
pub fn hex_digest(bytes: impl AsRef<[u8]>, digits: usize) -> String {
    Sha256::digest(bytes).iter().take(digits / 2).map(|byte| format!("{byte:02x}")).collect()
}

/// Marks untrusted text as a quotation in a message. [`finish_quotes`] makes it safe to print.
///
/// Truncation is deferred until then because masking must come first: a truncated secret would not
/// be detected.
pub fn quote(text: &str) -> String {
    const KEPT_BYTES: usize = 4096;
    let text = text[..text.floor_char_boundary(KEPT_BYTES)].replace(QUOTE_DELIMITER, "\u{fffd}");
    format!("{QUOTE_DELIMITER}{text}{QUOTE_DELIMITER}")
}

/// Applies `mask` to each piece of a message, then truncates each [`quote`], escapes it and wraps
/// it in backticks.
pub fn finish_quotes(message: &str, mask: impl Fn(&str) -> String) -> String {
    let finish = |(index, piece)| match index % 2 {
        0 => mask(piece),
        _ => format!("`{}`", printable(&shorten(&mask(piece), QUOTED_CHARACTERS))),
    };
    message.split(QUOTE_DELIMITER).enumerate().map(finish).collect()
}

/// Truncates `text` to at most `limit` characters, ending with `…` if any were removed.
pub fn shorten(text: &str, limit: usize) -> Cow<'_, str> {
    let mut rest = text.char_indices().skip(limit.saturating_sub(1));
    match (rest.next(), rest.next()) {
        (Some((cut, _)), Some(_)) => format!("{}…", &text[..cut]).into(),
        _ => text.into(),
    }
}

/// Whether a character moves the cursor, ends a line, reorders its neighbours or hides text.
pub fn is_unsafe_to_print(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{e0000}'..='\u{e007f}')
}

/// Escapes `text` into one line that a terminal or CI runner will not interpret as a command.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if is_unsafe_to_print(character) {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    break_ci_commands(shown, " [")
}

/// True if a `[` after `before` starts a command that GitHub or Azure obeys anywhere in a line.
pub fn opens_ci_command(before: &str) -> bool {
    before.ends_with("##") || before.ends_with("##vso")
}

pub fn has_ci_command(text: &str) -> bool {
    text.contains("##") && text.match_indices('[').any(|(at, _)| opens_ci_command(&text[..at]))
}

/// Replaces the `[` of each such command with `bracket`.
pub fn break_ci_commands(text: String, bracket: &str) -> String {
    if !has_ci_command(&text) {
        return text;
    }
    let pieces = text.split_inclusive('[').map(|piece| match piece.strip_suffix('[') {
        Some(before) if opens_ci_command(before) => [before, bracket],
        _ => [piece, ""],
    });
    pieces.flatten().collect()
}

/// Joins the words of `text` with single spaces.
pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// `text` with a capital first letter. `None` if it is empty.
pub fn capitalised(text: &str) -> Option<String> {
    let mut characters = text.chars();
    characters.next().map(|first| first.to_uppercase().chain(characters).collect())
}

/// Formats a count with its noun: "1 step", "2 steps".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Joins items into an English list: "a", "a or b", "a, b or c".
pub fn list(items: impl IntoIterator<Item = impl AsRef<str>>, last_word: &str) -> String {
    let items: Vec<String> = items.into_iter().map(|item| item.as_ref().to_owned()).collect();
    match items.split_last() {
        Some((last, others @ [_, ..])) => format!("{} {last_word} {last}", others.join(", ")),
        _ => items.concat(),
    }
}

/// Reads numbers and ranges, such as `1,4-6,9-`. An open range ends at `usize::MAX`.
pub fn ranges(text: &str) -> Result<Vec<RangeInclusive<usize>>, &'static str> {
    let number = |text: &str| text.trim().parse().ok().filter(|&number: &usize| number > 0);
    let range = |text: &str| match text.split_once(['-', '–']) {
        None => number(text).map(|only| only..=only),
        Some((first, "")) => Some(number(first)?..=usize::MAX),
        Some((first, last)) => Some(number(first)?..=number(last)?).filter(|r| !r.is_empty()),
    };
    let ranges: Option<Vec<_>> = text.split(',').map(|text| range(text.trim())).collect();
    ranges.ok_or("use numbers from 1 and ascending ranges, as in 3-7 or 1,4,9-")
}

/// The choice that `word` is most likely a typo of, if any is close enough.
pub fn nearest<'a>(word: &str, choices: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let fold = |text: &str| text.to_lowercase().replace(['_', '-', ' '], "");
    let word = fold(&shorten(word, QUOTED_CHARACTERS));
    let allowed = (word.chars().count() / 3).max(1);
    let scored =
        choices.into_iter().map(|choice| (strsim::osa_distance(&word, &fold(choice)), choice));
    scored
        .filter(|(distance, _)| *distance <= allowed)
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, choice)| choice)
}

/// Escapes anything in a JSON text that a terminal or CI runner would interpret as a command.
pub fn printable_json(json: String) -> String {
    let is_unsafe = |character: char| character != '\n' && is_unsafe_to_print(character);
    let json = break_ci_commands(json, r"\u005b");
    if !json.contains(is_unsafe) {
        return json;
    }
    let mut inert = String::with_capacity(json.len());
    for character in json.chars() {
        if is_unsafe(character) {
            let units = character.encode_utf16(&mut [0; 2]).to_vec();
            inert.extend(units.iter().map(|unit| format!("\\u{unit:04x}")));
        } else {
            inert.push(character);
        }
    }
    inert
}

/// A report as indented, [printable](printable_json) JSON.
pub fn json_report(report: &impl serde::Serialize) -> String {
    printable_json(serde_json::to_string_pretty(report).expect("every key is a string")) + "\n"
}

/// Like [`printable`] for text that may start a line. Also defuses a `::` CI command.
pub fn printable_line(text: &str) -> String {
    match printable(text) {
        line if line.trim_start().starts_with("::") => format!("· {line}"),
        line => line,
    }
}

/// Like [`printable_line`] for multi-line text.
pub fn printable_lines(text: &str) -> String {
    finish_quotes(text, str::to_owned).lines().map(printable_line).collect::<Vec<_>>().join("\n")
}

/// Prefixes the indefinite article: "a token", "an API key".
pub fn with_article(noun: &str) -> String {
    let starts_with_vowel = noun.starts_with(['a', 'e', 'i', 'o', 'A', 'E', 'I', 'O'])
        || ["npm", "xAI", "NVIDIA"].iter().any(|letters| noun.starts_with(letters));
    format!("{} {noun}", if starts_with_vowel { "an" } else { "a" })
}
