//! Tells a file's contents, whose words say nothing about the step, from a failure to get them.

use super::outcome::{Evidence, opening};
use crate::analysis::Action;
use crate::analysis::files::paths::file_name;
use crate::analysis::shell::effects::Stage;
use crate::analysis::vocabulary::ToolKind;

const VIEWERS: &[&str] = &["cat", "head", "tail", "grep", "rg", "sed", "nl", "zcat", "cd"];
const PROSE: &[&str] = &[".log", ".txt", ".out", ".md"];
#[rustfmt::skip]
const ABOUT_THE_STEP: &[&str] = &[
    "file", "path", "director", "not found", "permission", "denied", "user", "command", "timed out",
    "regex", "pattern",
];

/// What a step prints if it works.
#[derive(Clone, Copy)]
pub enum Shown<'a> {
    File(&'a str),
    /// The output of `cat`, a search or the like.
    Lines,
}

impl<'a> Shown<'a> {
    pub fn by(action: &'a Action, kind: ToolKind, stages: &[Stage]) -> Option<Self> {
        let views = |stage: &Stage| stage.effects.is_empty() && VIEWERS.contains(&&*stage.program);
        match action {
            Action::Read(path) => Some(Self::File(path)),
            Action::Command(_) => stages.iter().all(views).then_some(Self::Lines),
            _ => (kind == ToolKind::Search).then_some(Self::Lines),
        }
    }

    pub fn is_content(self, result: &Evidence<'_>) -> bool {
        let text = result.text.trim();
        let start = opening(text).to_ascii_lowercase();
        if start.starts_with("the user") || start.starts_with("<tool_use_error>") {
            return false;
        }
        // A traceback gives its cause last.
        let is_traceback = start.starts_with("traceback (most");
        let cause = if is_traceback { text.lines().next_back() } else { text.lines().next() };
        let cause = opening(cause.unwrap_or("")).to_ascii_lowercase();
        let about_the_step = ABOUT_THE_STEP.iter().any(|word| cause.contains(word));
        let lines = text.lines().take(3).count();
        let Self::File(path) = self else {
            let is_bare = result.json.is_none() && result.output.exit_code.is_none();
            return is_bare && lines > 1 && !about_the_step;
        };
        let name = file_name(path).to_ascii_lowercase();
        if result.json.is_some() {
            return (name.ends_with(".json") || name.ends_with(".jsonl")) && !start.contains(&name);
        }
        let is_prose = PROSE.iter().any(|extension| name.ends_with(extension));
        match lines {
            _ if cause.contains(&name) => false,
            3 if is_prose => true,
            _ if is_traceback || about_the_step => false,
            // A file ends its line, and a tool's complaint as a rule does not.
            1 => is_prose && result.text.ends_with('\n'),
            _ => true,
        }
    }
}
