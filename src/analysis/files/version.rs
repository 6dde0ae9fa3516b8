//! What a file is known to have held, which is the base of a later diff.

use std::sync::{Arc, LazyLock};

use regex::Regex;

use super::edits;
use super::numbered::Numbered;
use crate::input::json::{Node, Str};

/// Longer content is not kept.
pub(super) const MAX_BYTES: usize = 200_000;
/// Arguments of a read that select no part of the file.
#[rustfmt::skip]
const NEUTRAL_KEYS: &[&str] = &[
    "command", "description", "explanation", "reason", "purpose", "intent", "encoding", "cwd",
];
/// Several agents stop reading here without saying so.
const USUAL_LINE_LIMIT: usize = 2000;

/// An old and a new text for each replacement.
type Hunks = [(String, String)];

/// A file's text, as of a step.
#[derive(Clone, Debug)]
pub struct FileVersion {
    /// With line numbers, if it was read with them.
    pub(super) text: Str,
    /// The replacements of each later edit. Only a page needs the result, so they wait for it.
    edits: Vec<Arc<Hunks>>,
    pub step: usize,
    /// True if the last thing done to it was to write or edit it.
    pub was_written: bool,
    /// True if `text` is what a tool printed.
    was_read: bool,
}

impl FileVersion {
    pub(super) fn new(text: Str, step: usize, was_written: bool) -> Self {
        Self { text, edits: Vec::new(), step, was_written, was_read: !was_written }
    }

    /// This version after an edit. `None` if its text is then found to be unknown.
    pub(super) fn edited(mut self, hunks: &Hunks, step: usize, may_wait: bool) -> Option<Self> {
        const MAX_WAITING: usize = 64;
        self.edits.push(hunks.into());
        match may_wait && self.edits.len() < MAX_WAITING {
            true => Some(Self { step, was_written: true, ..self }),
            false => Some(Self::new(self.text()?, step, true)),
        }
    }

    /// The whole text. `None` if the read turns out to hold only a part, or an edit does not fit.
    pub fn text(&self) -> Option<Str> {
        self.edits.iter().try_fold(self.first_text()?, |text, hunks| replaced(&text, hunks))
    }

    fn first_text(&self) -> Option<Str> {
        if !self.was_read {
            return Some(self.text.clone());
        }
        let Some(Numbered { before, first, code, after }) = Numbered::find(&self.text) else {
            let is_whole =
                !has_notice(&self.text) && !is_notice(&self.text) && !Numbered::starts(&self.text);
            return is_whole.then(|| self.text.clone());
        };
        let is_partial = first > 1
            || code.lines().count() == USUAL_LINE_LIMIT
            || after.lines().any(Numbered::starts)
            || [before, &code, after].into_iter().any(has_notice);
        (!is_partial).then(|| code.into())
    }

    /// The whole text, to compare with `new`. Line numbers hide whether the last line has a line
    /// break, so a text that was read with them ends as `new` does.
    pub fn text_replaced_by(&self, new: &str) -> Option<String> {
        let mut old = self.text()?.to_string();
        if self.was_written || Numbered::find(&self.text).is_none() {
            return Some(old);
        }
        match (old.strip_suffix('\n'), new.ends_with('\n')) {
            (None, true) if old.contains("\r\n") && !old.ends_with('\r') => old += "\r\n",
            (None, true) => old += "\n",
            (Some(rest), false) => old.truncate(rest.trim_end_matches('\r').len()),
            _ => {}
        }
        Some(old)
    }
}

/// Applies replacements. `None` unless each old text is there exactly once.
fn replaced(text: &str, hunks: &Hunks) -> Option<Str> {
    const MAX_HUNKS: usize = 100;
    let mut text = (hunks.len() <= MAX_HUNKS).then(|| text.to_owned())?;
    for (old, new) in hunks {
        let (finder, bytes) = (memchr::memmem::Finder::new(old), text.as_bytes());
        let at = finder
            .find(bytes)
            .filter(|&at| !old.is_empty() && finder.find(&bytes[at + 1..]).is_none())?;
        text.replace_range(at..at + old.len(), new);
    }
    (text.len() <= MAX_BYTES).then(|| text.into())
}

/// True if the arguments of a read ask for the whole file. An unknown one may be a range.
pub fn asks_for_whole_file(arguments: &Node) -> bool {
    let path = edits::path(arguments);
    arguments.members().iter().all(|member| {
        member.value.is_null()
            || member.value.as_str().is_some_and(|text| Some(text) == path)
            || NEUTRAL_KEYS.contains(&member.key.as_str())
    })
}

/// True if `text` is a tool's remark in place of the file.
fn is_notice(text: &str) -> bool {
    let starts = ["File unchanged since", "File content (", "File is empty", "<system-reminder>"];
    let is_bracketed = text.starts_with('[') && text.ends_with(']') && !text.contains(['\n', '"']);
    is_bracketed || starts.iter().any(|start| text.starts_with(start))
}

/// True if a tool says in `text` that it left something out.
fn has_notice(text: &str) -> bool {
    static NOTICE: LazyLock<Regex> = LazyLock::new(|| {
        let start =
            r"^[ \t]*(?:[\[(<]|-{2,}|important|warning|note|showing|output|file )|…|\.\.\.|\[";
        let words = "truncated|omitted|elided|clipped|abbreviated|snip|more lines|more characters\
            |lines? (?:cut|hidden|skipped|remaining|left out)|lines [0-9]+[^0-9\n]{1,4}[0-9]+ of";
        Regex::new(&format!("(?im)(?:{start}).{{0,80}}(?:{words})")).expect("the pattern is valid")
    });
    NOTICE.is_match(text)
}
