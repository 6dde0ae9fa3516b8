//! Replaces private text by markers, and removes recorded headers.

use foldhash::HashMap;

use super::splice::{self, Edit};
use super::style::Style;
use super::{Refusal, reread};
use crate::audit;
use crate::audit::{Spot, Survey};
use crate::document::{Document, ReadOptions};
use crate::json::{Span, Str, write};
use crate::privacy::{self, Policy};
use crate::source::Source;

const HEADERS: &str = "HTTP headers";
/// A marker can bring to light what a match hid, but not again and again.
const ROUNDS: usize = 8;

pub struct Redacted {
    /// `None` if the file holds nothing private.
    pub document: Option<Document>,
    /// Each reason and the number of places, resent ones included, in order of first appearance.
    pub done: Vec<(Str, usize)>,
}

/// The result has been read again, and holds nothing that `policy` finds.
pub fn redact(
    document: &Document,
    policy: &Policy,
    options: &ReadOptions,
) -> Result<Redacted, Refusal> {
    let mut redacted = Redacted { document: None, done: Vec::new() };
    for _ in 0..ROUNDS {
        let current = redacted.document.as_ref().unwrap_or(document);
        let removals = removals(current, &survey(current, policy));
        if removals.is_empty() {
            return Ok(redacted);
        }
        let (edits, reasons): (Vec<Edit>, Vec<Str>) = removals.into_iter().unzip();
        count(&mut redacted.done, reasons);
        let text = current.source.bytes(current.source.whole());
        let edits = edits.into_iter().chain(declaration(current, &text, &redacted.done)).collect();
        let next = reread(current, &splice::apply(&text, edits), current.source.encoding, options)?;
        if !policy.deny.is_empty() && !is_read_alike(current, &next) {
            return Err(Refusal::Structure);
        }
        redacted.document = Some(next);
    }
    Err(Refusal::Unsettled)
}

/// Also finds user names outside home folders. They add no finding, so `check` saves the search.
fn survey(document: &Document, policy: &Policy) -> Survey {
    let first = audit::survey(document, policy);
    match policy.knowing_accounts(first.spots.iter().map(|spot| &spot.hit)) {
        Some(policy) => audit::survey(document, &policy),
        None => first,
    }
}

/// An edit and its reason for every copy of what is private.
fn removals(document: &Document, survey: &Survey) -> Vec<(Edit, Str)> {
    let mut keys = KeyNumbers::default();
    let private = survey.spots.iter().filter(|spot| spot.hit.kind.is_private());
    let replacement = |spot| {
        let (marker, reason) = (keys.marker(spot), Str::clone(&spot.hit.reason));
        match nested_number(&document.source, spot.span) {
            Some((number, quote)) => (number, (format!("{quote}{marker}{quote}"), reason)),
            None => (spot.span, (marker, reason)),
        }
    };
    let mut places: Vec<_> = private.map(replacement).collect();
    for object in &survey.headers {
        let edits = splice::without(&object.siblings, |index| object.is_headers(index));
        places.extend(edits.iter().map(|edit| (edit.span, (String::new(), HEADERS.into()))));
    }
    places.sort_by_key(|(span, _)| (span.start, std::cmp::Reverse(span.end)));
    places.dedup_by(|(span, _), (kept, _)| kept.contains(*span));
    let all = audit::with_resent_copies(&document.values, places);
    all.into_iter().map(|(span, (text, reason))| (Edit::replace(span, text), reason)).collect()
}

/// If `span` is in a number that is a member's value in nested JSON: that number, and a quote as
/// it is written at that depth. A marker can stand there only as a string.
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

/// Two keys of an object must not become the same marker, or a reader would keep only one.
#[derive(Default)]
struct KeyNumbers<'a> {
    by_reason: HashMap<&'a str, HashMap<&'a str, usize>>,
}

impl<'a> KeyNumbers<'a> {
    fn marker(&mut self, spot: &'a Spot) -> String {
        let reason = spot.hit.reason.as_str();
        if !spot.in_key {
            return privacy::marker(reason);
        }
        let numbers = self.by_reason.entry(reason).or_default();
        let next = numbers.len() + 1;
        match *numbers.entry(&spot.hit.text).or_insert(next) {
            1 => privacy::marker(reason),
            number => privacy::marker(&format!("{reason} {number}")),
        }
    }
}

fn count(done: &mut Vec<(Str, usize)>, reasons: Vec<Str>) {
    for reason in reasons {
        match done.iter_mut().find(|(known, _)| *known == reason) {
            Some((_, places)) => *places += 1,
            None => done.push((reason, 1)),
        }
    }
}

/// Adds the reasons that the header's list lacks.
fn declaration(document: &Document, text: &[u8], done: &[(Str, usize)]) -> Option<Edit> {
    let header = document.transcript.header.as_ref()?;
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

/// An author's pattern can match the format's own keys and words.
fn is_read_alike(before: &Document, after: &Document) -> bool {
    let outline = |document: &Document| {
        let conversations = document.transcript.conversations.iter();
        let messages = conversations.flat_map(|conversation| conversation.messages());
        let shapes = messages.map(|message| (message.role.clone(), message.parts.len()));
        (document.transcript.format, shapes.collect::<Vec<_>>())
    };
    outline(before) == outline(after)
}
