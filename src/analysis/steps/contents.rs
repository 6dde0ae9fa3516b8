//! Distinguishes a file's contents, which may mention errors, from an error in reading the file.

use super::outcome::{ParsedResult, opening};
use crate::analysis::Action;
use crate::analysis::files::paths::file_name;
use crate::analysis::shell::effects::Stage;
use crate::analysis::vocabulary::ToolKind;

const VIEWERS: &[&str] = &["cat", "head", "tail", "grep", "rg", "sed", "nl", "zcat", "cd"];
const PROSE: &[&str] = &[".log", ".txt", ".out", ".md"];
#[rustfmt::skip]
const TOOL_ERROR_WORDS: &[&str] = &[
    "file", "path", "director", "not found", "permission", "denied", "user", "command", "timed out",
    "regex", "pattern",
];

/// The kind of content that a step prints if it succeeds.
#[derive(Clone, Copy)]
pub enum ContentKind<'a> {
    File(&'a str),
    /// The output of `cat`, a search or the like.
    Lines,
}

impl<'a> ContentKind<'a> {
    pub fn of(action: &'a Action, kind: ToolKind, stages: &[Stage]) -> Option<Self> {
        let views = |stage: &Stage| !stage.changes_files() && VIEWERS.contains(&&*stage.program);
        match action {
            Action::Read(path) => Some(Self::File(path)),
            Action::Command(_) => stages.iter().all(views).then_some(Self::Lines),
            _ => (kind == ToolKind::Search).then_some(Self::Lines),
        }
    }

    pub fn is_content(self, result: &ParsedResult<'_>) -> bool {
        let text = result.text.trim();
        let start = opening(text).to_ascii_lowercase();
        if start.starts_with("the user") || start.starts_with("<tool_use_error>") {
            return false;
        }
        // The last line of a Python traceback gives the cause.
        let is_traceback = start.starts_with("traceback (most");
        let cause = if is_traceback { text.lines().next_back() } else { text.lines().next() };
        let cause = opening(cause.unwrap_or("")).to_ascii_lowercase();
        let is_tool_error = || TOOL_ERROR_WORDS.iter().any(|word| cause.contains(word));
        let lines = text.lines().take(3).count();
        let Self::File(path) = self else {
            let is_bare = result.json.is_none() && result.output.exit_code.is_none();
            return is_bare && lines > 1 && !is_tool_error();
        };
        let name = file_name(path).to_ascii_lowercase();
        if result.json.is_some() {
            return (name.ends_with(".json") || name.ends_with(".jsonl")) && !start.contains(&name);
        }
        let is_prose = PROSE.iter().any(|extension| name.ends_with(extension));
        match lines {
            _ if cause.contains(&name) => false,
            3 if is_prose => true,
            _ if is_traceback || is_tool_error() => false,
            // A one-line file ends with a newline; an error message usually does not.
            1 => is_prose && result.text.ends_with('\n'),
            _ => true,
        }
    }
}
