//! Builds the edits that replace private text with markers and remove recorded HTTP headers.

use foldhash::HashMap;

use super::{Match, Scan};
use crate::input::edit::style::Style;
use crate::input::edit::{self, Edit};
use crate::input::json::{Span, Str, write};
use crate::input::{Document, Source};
use crate::model::Header;
use crate::privacy;

const HEADERS: &str = "HTTP headers";

/// The edits that redact what `scan` found and declare it in the header. `text` is the whole file.
/// Each replacement is counted in `counts`, by reason.
pub fn redactions(
    (document, header): (&Document, Option<&Header>),
    text: &[u8],
    scan: &Scan,
    counts: &mut Vec<(Str, usize)>,
) -> Vec<Edit> {
    let (mut edits, reasons): (Vec<Edit>, Vec<Str>) = removals(document, scan).into_iter().unzip();
    reasons.into_iter().for_each(|reason| add_count(counts, reason, 1));
    edits.extend(header.and_then(|header| declaration(header, text, counts)));
    edits
}

/// An edit, with its reason, for every copy of private text or recorded headers.
fn removals<'a>(document: &Document, scan: &'a Scan) -> Vec<(Edit, Str)> {
    let mut keys = KeyNumbers::default();
    let private = scan.matches.iter().filter(|found| found.hit.kind.is_private());
    let replacement = |found: &'a Match| {
        let reason = Str::clone(&found.hit.reason);
        let own = scan.masker.policy.replacement(&found.hit.text);
        let marker = own.map_or_else(|| keys.marker(found), str::to_owned);
        match nested_number(&document.source, found.span) {
            _ if found.is_tail => (found.span, (String::new(), reason)),
            Some((number, quote)) => (number, (format!("{quote}{marker}{quote}"), reason)),
            None => (found.span, (marker, reason)),
        }
    };
    let mut places: Vec<_> = private.map(replacement).collect();
    for object in &scan.headers {
        let edits = edit::without(&object.siblings, |index| object.is_headers(index));
        places.extend(edits.iter().map(|edit| (edit.span, (String::new(), HEADERS.into()))));
    }
    places.sort_by_key(|(span, _)| (span.start, std::cmp::Reverse(span.end)));
    places.dedup_by(|(span, _), (kept, _)| kept.contains(*span));
    let all = privacy::with_resent_copies(&document.values, places);
    all.into_iter().map(|(span, (text, reason))| (Edit::replace(span, text), reason)).collect()
}

/// If `span` is in a numeric member value of JSON nested in a string, returns the number's span and
/// a quote escaped for that depth. The marker must be quoted there to keep the JSON valid.
fn nested_number(source: &Source, span: Span) -> Option<(Span, String)> {
    const NEAR: u64 = 64;
    let is_numeric = |character: char| character.is_ascii_digit() || ".-".contains(character);
    if !source.text(span).chars().all(is_numeric) {
        return None;
    }
    let before = source.text(Span::new(span.start.saturating_sub(NEAR), span.start));
    let after = source.text(Span::new(span.end, span.end + NEAR));
    let (lead, rest) = (before.trim_end_matches(is_numeric), after.trim_start_matches(is_numeric));
    let key = lead.trim_end().strip_suffix("\":")?;
    let backslashes = &key[key.trim_end_matches('\\').len()..];
    let start = span.start - (before.len() - lead.len()) as u64;
    let end = span.end + (after.len() - rest.len()) as u64;
    (!backslashes.is_empty()).then(|| (Span::new(start, end), format!("{backslashes}\"")))
}

/// Numbers the markers of redacted object keys, so that different keys do not become duplicates.
#[derive(Default)]
struct KeyNumbers<'a> {
    by_reason: HashMap<&'a str, HashMap<&'a str, usize>>,
}

impl<'a> KeyNumbers<'a> {
    fn marker(&mut self, found: &'a Match) -> String {
        let reason = found.hit.reason.as_str();
        if !found.in_key {
            return privacy::marker(reason);
        }
        let numbers = self.by_reason.entry(reason).or_default();
        let next = numbers.len() + 1;
        match *numbers.entry(&found.hit.text).or_insert(next) {
            1 => privacy::marker(reason),
            number => privacy::marker(&format!("{reason} {number}")),
        }
    }
}

/// Adds replacements to the count of their reason.
pub fn add_count(counts: &mut Vec<(Str, usize)>, reason: Str, places: usize) {
    match counts.iter_mut().find(|(known, _)| *known == reason) {
        Some((_, known)) => *known += places,
        None => counts.push((reason, places)),
    }
}

/// An edit that adds any missing reasons to the list of redactions in the recording's header.
fn declaration(header: &Header, text: &[u8], done: &[(Str, usize)]) -> Option<Edit> {
    let declared = header.redactions.as_ref()?;
    let list = &header.raw.members().iter().find(|m| m.value.span == declared.span)?.value;
    let new = done.iter().map(|(reason, _)| reason).filter(|new| !declared.reasons.contains(new));
    let new: Vec<_> = new.map(|reason| write::quoted(reason)).collect();
    let style = |entry: Span| Style::of(text, entry, false);
    match list.items().last() {
        _ if new.is_empty() || !list.is_array() => None,
        Some(last) => {
            let separator = style(last.span).separator;
            Some(Edit::insert(last.span.end, format!("{separator}{}", new.join(&separator))))
        }
        None => Some(Edit::insert(list.span.start + 1, new.join(&style(list.span).separator))),
    }
}
