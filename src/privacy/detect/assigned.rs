//! Detects secrets by the name that they are assigned to, as in `DB_PASSWORD=…`.

use std::ops::Range;

use super::classify::is_label;
use super::name::{Hint, MAX_NAME_LEN, hint_of, is_plural};
use super::separator::{
    after_gap, after_separator, is_in_cell, is_variable, paired_value, skip_wrappers,
};
use super::{Decoded, Detection, is_word, run_end, run_start, value};

/// The least length of a JSON string that its key can mark as a secret.
pub const SHORTEST: usize = 8;

/// Detects the secrets assigned to the name that contains `cue`. The value may be a list.
pub fn at(decoded: &Decoded, cue: Range<usize>) -> Vec<Detection> {
    let text = decoded.text();
    let Some((name, hint, at)) = assignment(text, cue) else { return Vec::new() };
    let word = &text[name.clone()];
    let (inner, is_bracketed) = skip_wrappers(text, at);
    let is_cell = is_in_cell(text, name.end) && text[name.end..at].contains('|');
    let found = if inner == name.end + 1 && is_variable(text, name.end) && !is_plural(word) {
        Vec::from_iter(value::of_variable(decoded, at, hint))
    } else if is_cell {
        Vec::from_iter(listed(decoded, inner, hint))
    } else {
        values(decoded, word, hint, inner, is_bracketed)
    };
    found.into_iter().map(|found| found.context_from(name.start)).collect()
}

/// Detects a secret in a JSON string whose key is `name`.
pub fn named(name: &str, decoded: &Decoded) -> Option<Detection> {
    let found = value::whole(decoded, hint_of(name)?)?;
    (!is_plural(name) || !is_label(&decoded.text()[found.range.clone()]))
        .then(|| Detection::by_context(found.kind, found.range, &found.reason))
}

/// Parses the assignment around `cue`: the name's range, its role and the offset of the value.
fn assignment(text: &str, cue: Range<usize>) -> Option<(Range<usize>, Hint, usize)> {
    let end = run_end(text, cue.end, MAX_NAME_LEN, is_word);
    // Most cues are in the middle of code, as in `token.Next()` or `f(key)`.
    if matches!(text.as_bytes().get(end), None | Some(b'.' | b')' | b'/' | b'[' | b';' | b'}')) {
        return None;
    }
    let value = after_separator(text, end);
    let space = end + usize::from(text[end..].starts_with(['"', '\'']));
    if value.is_none() && !text[space..].starts_with(' ') {
        return None;
    }
    let mut start = run_start(text, cue.start, MAX_NAME_LEN, is_word);
    let value = value.or_else(|| needs_no_separator(text, start..end).then_some(space + 1))?;
    if text[start..end].eq_ignore_ascii_case("key") && text[..start].ends_with([' ', '.']) {
        start = run_start(text, start - 1, MAX_NAME_LEN, is_word);
    }
    Some((start..end, hint_of(&text[start..end])?, value))
}

/// True if a space alone assigns to `name`: `--password V`, `-Password V`, `password V` in a
/// `.netrc`, SQL's `PASSWORD 'V'`, `ENV NAME V`, `set NAME V` or `config NAME V`.
fn needs_no_separator(text: &str, name: Range<usize>) -> bool {
    let word = &text[name.clone()];
    let path = run_start(text, name.start, MAX_NAME_LEN, |b| is_word(b) || b"./:".contains(&b));
    let command = text[..path].trim_end_matches(['"', '\'']);
    word.starts_with('-') && word.len() > 1
        || word == "password" && text[name.end..].starts_with(' ')
        || word == "PASSWORD" && text[name.end + 1..].starts_with(['\'', '"'])
        || ["ENV ", " set ", "setx ", "setenv ", "set -x ", "set -gx ", " config ", " --global "]
            .iter()
            .any(|verb| command.ends_with(verb))
}

/// Detects secrets in the value at `at` and in any list items that follow it.
fn values(
    decoded: &Decoded,
    name: &str,
    mut hint: Hint,
    mut at: usize,
    is_bracketed: bool,
) -> Vec<Detection> {
    const MAX_NON_SECRETS: usize = 8;
    let text = decoded.text();
    let is_list = is_bracketed || is_plural(name) || is_item(text, at);
    let (mut found, mut harmless) = (Vec::new(), 0);
    while harmless < MAX_NON_SECRETS {
        let secret = if is_list { listed(decoded, at, hint) } else { value::at(decoded, at, hint) };
        let is_paired = text[..at].ends_with("value: ");
        if !is_list && !is_paired && !is_item(text, at) {
            found.extend(secret);
            break;
        }
        let end = value::end(decoded, at).max(secret.as_ref().map_or(0, |secret| secret.range.end));
        harmless += usize::from(secret.is_none());
        found.extend(secret);
        let after_comma = after_gap(text, end + usize::from(text[end..].starts_with(',')));
        let next = if is_bracketed {
            value::opening_quote(text, after_comma).map(|_| after_comma)
        } else if is_item(text, at) && is_item(text, after_comma) {
            Some(after_comma)
        } else if is_plural(name) && text[end..].starts_with(',') && after_comma == end + 1 {
            value::opening_quote(text, after_comma).is_none().then_some(after_comma)
        } else {
            None
        };
        // In a diff, the old `value:` line is followed by the new one.
        let changed = || Some(after_gap(text, paired_value(text, end)?));
        match next.or_else(|| is_paired.then(changed)?) {
            Some(next) if next > at => at = next,
            _ => break,
        }
        // `auth=("name", "password")`
        if is_bracketed && (name.ends_with("auth") || name.ends_with("Auth")) {
            hint = Hint::Password;
        }
    }
    found
}

fn listed(decoded: &Decoded, at: usize, hint: Hint) -> Option<Detection> {
    value::at(decoded, at, hint).filter(|found| !is_label(&decoded.text()[found.range.clone()]))
}

/// Whether an item of a YAML list starts at `at`.
fn is_item(text: &str, at: usize) -> bool {
    text[..at].ends_with("- ")
}
