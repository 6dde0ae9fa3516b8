//! What a file is known to have held, which is the base of a later diff.

use std::sync::LazyLock;

use regex::Regex;

use super::edits;
use super::numbered::Numbered;
use crate::input::json::{Node, Str};

/// Arguments of a read that select no part of the file.
#[rustfmt::skip]
const NEUTRAL_KEYS: &[&str] = &[
    "command", "description", "explanation", "reason", "purpose", "intent", "encoding", "cwd",
];
/// Several agents stop reading here without saying so.
const USUAL_LINE_LIMIT: usize = 2000;

/// A file's text, as of a step.
#[derive(Clone, Debug)]
pub struct FileVersion {
    /// With line numbers, if it was read with them.
    pub(super) text: Str,
    pub step: usize,
    pub was_written: bool,
}

impl FileVersion {
    /// The whole text. `None` if the read turns out to hold only a part.
    pub fn text(&self) -> Option<Str> {
        if self.was_written {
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
