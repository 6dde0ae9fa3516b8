//! Reads a large file with one conversation per line in parts, in parallel and in bounded memory.

use std::collections::BTreeMap;
use std::io::Read;
use std::sync::atomic::{AtomicBool, Ordering};

use rayon::prelude::*;

use crate::config::Settings;
use crate::formats;
use crate::input::{ReadError, Window};
use crate::lint::report::Part;
use crate::recording::Recording;

/// The size of a part. It is fixed, so that a report does not depend on the machine.
const PART: usize = 1 << 20;

/// Calls `make` with each part as a separate recording. Any other kind of file is a single part,
/// for which `make`'s second argument is true.
pub fn read_in_parts<T: Send>(
    reader: impl Read + Send,
    size: Option<u64>,
    settings: &Settings,
    make: impl Fn(Recording, bool) -> T + Sync,
) -> Result<Vec<Part<T>>, ReadError> {
    let mut window = Window::open(reader, size, settings.read.limits)?;
    let Some(settings) = settings_for_parts(&mut window, settings)? else {
        let made = make(Recording::from_window(window, settings.clone())?, true);
        return Ok(vec![Part { made, lines_before: 0, conversations_before: 0 }]);
    };
    let failed = AtomicBool::new(false);
    let next = || {
        let part = window.take_lines(PART).transpose()?;
        (!failed.fetch_or(part.is_err(), Ordering::Relaxed)).then_some(part)
    };
    let read = |(index, part): (usize, Result<Window<'_>, ReadError>)| {
        let part = part.and_then(|part| Recording::from_window(part, settings.clone()));
        failed.fetch_or(part.is_err(), Ordering::Relaxed);
        let summarise = |part: Recording| {
            let source = &part.document.source;
            let lines = source.positions(&[source.len()])[0].line - 1;
            (lines, part.transcript.conversations.len(), make(part, false))
        };
        (index, part.map(summarise))
    };
    let outcomes: BTreeMap<_, _> =
        std::iter::from_fn(next).enumerate().par_bridge().map(read).collect();
    let (mut lines_before, mut conversations_before) = (0, 0);
    let mut parts = Vec::new();
    for outcome in outcomes.into_values() {
        let (lines, conversations, made) =
            outcome.map_err(|error| error.after_lines(lines_before))?;
        parts.push(Part { made, lines_before, conversations_before });
        lines_before += lines;
        conversations_before += conversations;
    }
    Ok(parts)
}

/// The settings for reading each part. `None` unless the file is large and each of its first lines
/// is a whole conversation.
fn settings_for_parts(
    window: &mut Window<'_>,
    settings: &Settings,
) -> Result<Option<Settings>, ReadError> {
    const LINES_TRIED: usize = 8;
    if formats::read::resent_under(window.bytes()).is_some() {
        return Ok(None);
    }
    window.fill(2 * PART)?;
    if window.ended() {
        return Ok(None);
    }
    let Some(end) = memchr::memchr_iter(b'\n', window.bytes()).take(LINES_TRIED).last() else {
        return Ok(None);
    };
    let head = Recording::read(&window.bytes()[..end], None, settings.clone());
    let Ok(Recording { document, transcript, mut settings, .. }) = head else { return Ok(None) };
    let is_line = |value: &crate::input::json::Node| !document.source.has_line_break(value.span);
    let splits = document.damage.is_empty()
        && document.values.iter().all(is_line)
        && formats::has_conversation_per_record(&transcript, &document.values);
    settings.read.format = settings.read.format.or(formats::settled(&transcript));
    Ok(splits.then_some(settings))
}
