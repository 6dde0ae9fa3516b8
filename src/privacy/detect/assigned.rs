//! Values that are secrets because of what they are called: `DB_PASSWORD=…`.

use std::ops::Range;

use super::classify::is_label;
use super::name::{LONGEST_NAME, Role, is_plural, role};
use super::separator::{after_gap, after_sign, is_in_cell, is_variable, paired_value, unwrapped};
use super::{Detection, Plain, is_word, run_end, run_start, value};

/// A name in the text, a sign that assigns, and a value or a list of them.
pub fn at(plain: &Plain, cue: Range<usize>) -> Vec<Detection> {
    let text = plain.text();
    let Some((name, role, at)) = assignment(text, cue) else { return Vec::new() };
    let word = &text[name.clone()];
    let (inner, is_bracketed) = unwrapped(text, at);
    let is_cell = is_in_cell(text, name.end) && text[name.end..at].contains('|');
    let found = if inner == name.end + 1 && is_variable(text, name.end) && !is_plural(word) {
        Vec::from_iter(value::of_variable(plain, at, role))
    } else if is_cell {
        Vec::from_iter(listed(plain, inner, role))
    } else {
        values(plain, word, role, inner, is_bracketed)
    };
    found.into_iter().map(|found| found.introduced_at(name.start)).collect()
}

/// A string that is the value of a JSON key.
pub fn named(name: &str, plain: &Plain) -> Option<Detection> {
    const SHORTEST: usize = 8;
    if plain.text().len() < SHORTEST {
        return None;
    }
    let found = value::whole(plain, role(name)?)?;
    (!is_plural(name) || !is_label(&plain.text()[found.range.clone()]))
        .then(|| Detection::from_outside(found.kind, found.range, &found.reason))
}

/// The name around a cue, what it says of its value, and where that starts.
fn assignment(text: &str, cue: Range<usize>) -> Option<(Range<usize>, Role, usize)> {
    let end = run_end(text, cue.end, LONGEST_NAME, is_word);
    let value = after_sign(text, end);
    if value.is_none() && !text[end..].starts_with(' ') {
        return None;
    }
    let mut start = run_start(text, cue.start, LONGEST_NAME, is_word);
    let value = value.or_else(|| needs_no_sign(text, start..end).then_some(end + 1))?;
    if text[start..end].eq_ignore_ascii_case("key") && text[..start].ends_with([' ', '.']) {
        start = run_start(text, start - 1, LONGEST_NAME, is_word);
    }
    Some((start..end, role(&text[start..end])?, value))
}

/// `--password V`, `password V` in a `.netrc`, SQL's `PASSWORD 'V'`, `ENV NAME V`, `set NAME V`.
fn needs_no_sign(text: &str, name: Range<usize>) -> bool {
    let word = &text[name.clone()];
    let path = run_start(text, name.start, LONGEST_NAME, |b| is_word(b) || b"./:".contains(&b));
    word.starts_with("--")
        || word == "password"
        || word == "PASSWORD" && text[name.end + 1..].starts_with(['\'', '"'])
        || ["ENV ", " set ", "setx ", "setenv "].iter().any(|verb| text[..path].ends_with(verb))
}

/// The secrets among the value at `at` and those that are listed after it.
fn values(
    plain: &Plain,
    name: &str,
    mut role: Role,
    mut at: usize,
    is_bracketed: bool,
) -> Vec<Detection> {
    const MOST_HARMLESS: usize = 8;
    let text = plain.text();
    let is_list = is_bracketed || is_plural(name) || is_item(text, at);
    let (mut found, mut harmless) = (Vec::new(), 0);
    while harmless < MOST_HARMLESS {
        let secret = if is_list { listed(plain, at, role) } else { value::at(plain, at, role) };
        let end = value::end(plain, at).max(secret.as_ref().map_or(0, |secret| secret.range.end));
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
        // A diff has the old `value:` and the new.
        let changed = || Some(after_gap(text, paired_value(text, end)?));
        let is_paired = text[..at].ends_with("value: ");
        match next.or_else(|| is_paired.then(changed)?) {
            Some(next) if next > at => at = next,
            _ => break,
        }
        // `auth=("name", "password")`
        if is_bracketed && (name.ends_with("auth") || name.ends_with("Auth")) {
            role = Role::Password;
        }
    }
    found
}

fn listed(plain: &Plain, at: usize, role: Role) -> Option<Detection> {
    value::at(plain, at, role).filter(|found| !is_label(&plain.text()[found.range.clone()]))
}

/// Whether an item of a YAML list starts at `at`.
fn is_item(text: &str, at: usize) -> bool {
    text[..at].ends_with("- ")
}
