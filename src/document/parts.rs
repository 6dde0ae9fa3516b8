//! Reads a large file of one conversation a line in parts: on every core, and never all at once.

use std::io::Read;
use std::sync::atomic::{AtomicBool, Ordering};

use rayon::prelude::*;

use super::{Document, ReadOptions, read, read_window};
use crate::formats;
use crate::source::{ReadError, Window};

/// Fixed, so that a report does not depend on the machine.
const PART: usize = 1 << 20;

/// What was made of a part, and what stands before that part in the file.
pub struct Part<T> {
    pub made: T,
    pub lines_before: u64,
    pub conversations_before: usize,
}

impl<T> Part<Option<T>> {
    pub fn transpose(self) -> Option<Part<T>> {
        let Self { made, lines_before, conversations_before } = self;
        Some(Part { made: made?, lines_before, conversations_before })
    }
}

/// Hands `make` each part as a document of its own, and says whether that is the whole file, as
/// it is for all but such files.
pub fn read_in_parts<T: Send>(
    reader: impl Read + Send,
    size: Option<u64>,
    options: &ReadOptions,
    make: impl Fn(Document, bool) -> T + Sync,
) -> Result<Vec<Part<T>>, ReadError> {
    let mut window = Window::open(reader, size, options.limits)?;
    let Some(options) = options_for_parts(&mut window, options)? else {
        let made = make(read_window(window, options)?, true);
        return Ok(vec![Part { made, lines_before: 0, conversations_before: 0 }]);
    };
    let stopped = AtomicBool::new(false);
    let next = || {
        let part =
            window.take_lines(PART).transpose().filter(|_| !stopped.load(Ordering::Relaxed))?;
        stopped.fetch_or(part.is_err(), Ordering::Relaxed);
        Some(part)
    };
    let work = |part: Result<Window<'_>, ReadError>| {
        let document = read_window(part?, &options)?;
        let lines = document.source.positions(&[document.source.len()])[0].line - 1;
        let conversations = document.transcript.conversations.len();
        Ok((lines, conversations, make(document, false)))
    };
    let work = |(index, part)| {
        let outcome: Result<_, ReadError> = work(part);
        stopped.fetch_or(outcome.is_err(), Ordering::Relaxed);
        (index, outcome)
    };
    let mut outcomes: Vec<_> =
        std::iter::from_fn(next).enumerate().par_bridge().map(work).collect();
    outcomes.sort_unstable_by_key(|(index, _)| *index);
    let (mut lines_before, mut conversations_before) = (0, 0);
    let mut parts = Vec::new();
    for (_, outcome) in outcomes {
        let (lines, conversations, made) =
            outcome.map_err(|error| error.after_lines(lines_before))?;
        parts.push(Part { made, lines_before, conversations_before });
        lines_before += lines;
        conversations_before += conversations;
    }
    Ok(parts)
}

/// `None` unless the file is large and its first lines are each a whole conversation.
fn options_for_parts(
    window: &mut Window<'_>,
    options: &ReadOptions,
) -> Result<Option<ReadOptions>, ReadError> {
    const LINES_TRIED: usize = 8;
    if formats::looks_like_course(window.bytes()) {
        return Ok(None);
    }
    window.fill(2 * PART)?;
    if window.ended() {
        return Ok(None);
    }
    let Some(end) = memchr::memchr_iter(b'\n', window.bytes()).take(LINES_TRIED).last() else {
        return Ok(None);
    };
    let Ok(head) = read(&window.bytes()[..end], None, options) else { return Ok(None) };
    let is_line = |value: &crate::json::Node| !head.source.first_breaks_line(value.span);
    if !head.damaged.is_empty() || !head.values.iter().all(is_line) {
        return Ok(None);
    }
    let splits = formats::has_conversation_a_value(&head.transcript, &head.values);
    Ok(splits.then(|| ReadOptions {
        format: options.format.or(formats::settled(&head.transcript)),
        ..options.clone()
    }))
}
