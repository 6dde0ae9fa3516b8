//! Infers from a shell script's text which files it changes and whether it runs tests.

use foldhash::HashMap;

use super::file_commands::{self, applies_patch, operands};
use super::{Command, program_name, python};
use crate::analysis::files::patch;
use crate::analysis::files::paths::{self, is_disposable, is_literal, is_scratch};
use crate::analysis::test_reports::runners::{self, Runs};
use crate::analysis::{Change, FileEdit, shell};

/// The maximum depth of nested `sh -c` and `$(…)` to analyse.
const MAX_NESTING: usize = 3;

/// Programs whose output is text written by the agent, as opposed to a log.
const WRITERS: &[&str] = &["cat", "echo", "printf", "sed", "awk"];

#[derive(Debug, PartialEq)]
pub enum Effect {
    Writes(String),
    Removes(String),
    /// Changes files that it does not name, as `git apply fix.patch` does.
    Unnamed,
    Runs(Runs),
}

impl Effect {
    pub fn of_edit(edit: &FileEdit) -> Self {
        match edit.change {
            Change::Delete => Self::Removes(edit.path.clone()),
            _ => Self::Writes(edit.path.clone()),
        }
    }

    /// The effect of writing to `path`, which may be a glob or variable. `None` for a scratch file.
    pub fn writing(path: &str) -> Option<Self> {
        if is_scratch(path) || path.starts_with('$') && is_disposable(path) {
            return None;
        }
        Some(if is_literal(path) { Self::Writes(path.to_owned()) } else { Self::Unnamed })
    }

    pub fn removing(path: &str) -> Option<Self> {
        Self::writing(path).map(|effect| match effect {
            Self::Writes(path) => Self::Removes(path),
            unnamed => unnamed,
        })
    }

    pub fn runs(&self) -> Option<Runs> {
        match self {
            Self::Runs(runs) => Some(*runs),
            _ => None,
        }
    }
}

/// One pipeline of a shell script. A call to any other kind of tool is a single stage.
#[derive(Debug, Default)]
pub struct Stage {
    /// The first program of the pipeline.
    pub program: String,
    /// The working directory after any `cd`. Empty for the starting directory.
    pub folder: String,
    /// The stage follows `&&`, so it runs only if the previous stage succeeded.
    pub needs_success: bool,
    pub effects: Vec<Effect>,
}

impl Stage {
    pub fn runs(&self) -> Option<Runs> {
        self.effects.iter().filter_map(Effect::runs).max()
    }
}

/// Splits a script into its pipelines, in order, each with its effects.
pub fn stages(script: &str) -> Vec<Stage> {
    let mut stages = Vec::new();
    collect(script, 0, "", &mut stages);
    stages
}

/// The edits of a script that does nothing but apply one patch.
pub fn sole_patch(script: &str) -> Option<Vec<FileEdit>> {
    if !script.contains("apply_patch") && !script.contains("applypatch") {
        return None;
    }
    let mut commands = shell::commands(script);
    commands.retain(|command| command.words.first().is_none_or(|program| program != "cd"));
    let [command] = &commands[..] else { return None };
    let words: Vec<&str> = command.words.iter().map(String::as_str).collect();
    Some(patch_edits(&words, command.input.as_deref())).filter(|edits| !edits.is_empty())
}

fn collect(script: &str, depth: usize, start: &str, stages: &mut Vec<Stage>) {
    // The working directory of each subshell: a `cd` lasts until its subshell ends.
    let mut folders: HashMap<usize, String> = HashMap::default();
    for pipeline in shell::commands(script).split_inclusive(|command| !command.piped) {
        let first = &pipeline[0];
        let folder = folders.get(&first.subshell).or(folders.get(&0)).map_or(start, String::as_str);
        let mut stage = Stage {
            folder: folder.to_owned(),
            needs_success: first.needs_success,
            ..Stage::default()
        };
        let mut source = Source::Program;
        let mut is_wrapper = false;
        for (index, command) in pipeline.iter().enumerate() {
            let words: Vec<&str> = command.words.iter().map(String::as_str).collect();
            let words = runners::strip_wrappers(&words);
            let inner = shell::inner_script(words);
            if depth < MAX_NESTING {
                for script in command.substitutions.iter().map(String::as_str).chain(inner) {
                    collect(script, depth + 1, &stage.folder, stages);
                }
            }
            let program = words.first().map_or("", |program| program_name(program));
            if index == 0 {
                stage.program = program.to_owned();
                is_wrapper = inner.is_some() || words.is_empty();
                if WRITERS.contains(&program) || command.input.is_some() {
                    source = Source::Agent;
                } else if is_report(words) {
                    source = Source::Report;
                }
            }
            if let ["cd", arguments @ ..] = words {
                folders
                    .insert(first.subshell, paths::enter(&stage.folder, operands(arguments).pop()));
            } else if let Some(runs) = runners::runs(words).filter(|_| inner.is_none()) {
                stage.effects.push(Effect::Runs(runs));
                source = Source::Report;
            }
            stage.effects.extend(snippet(words, command).into_iter().flat_map(python::effects));
            let edits = patch_edits(words, command.input.as_deref().or(first.input.as_deref()));
            if edits.is_empty() {
                stage.effects.extend(file_commands::effects(words, &first.words));
            }
            stage.effects.extend(edits.iter().map(Effect::of_edit));
            stage.effects.extend(redirect_effects(command, words, source));
        }
        // Omit a bare `sh -c …` or `out=$(…)`: its exit code is that of the inner script.
        if !is_wrapper || !stage.effects.is_empty() || pipeline.len() > 1 {
            stages.push(stage);
        }
    }
}

/// The code of `python -c CODE` or `python - <<END`.
fn snippet<'a>(words: &[&'a str], command: &'a Command) -> Option<&'a str> {
    let (program, arguments) = words.split_first()?;
    match arguments {
        _ if !runners::is_python(program_name(program)) => None,
        ["-c", code, ..] => Some(code),
        [] | ["-", ..] => command.input.as_deref(),
        _ => None,
    }
}

/// Where the text in a pipeline comes from.
#[derive(Clone, Copy, PartialEq)]
enum Source {
    Agent,
    /// Tests, or a program that only describes the project.
    Report,
    Program,
}

fn is_report(words: &[&str]) -> bool {
    matches!(
        words,
        ["diff" | "ls" | "tree" | "wc", ..] | ["git", "diff" | "log" | "status" | "blame", ..]
    )
}

/// The effects of redirecting a command's output to files. Logs and reports are ignored.
fn redirect_effects(command: &Command, words: &[&str], source: Source) -> Vec<Effect> {
    let mut paths: Vec<&str> = command.outputs.iter().map(String::as_str).collect();
    if let ["tee", arguments @ ..] = words {
        paths.extend(operands(arguments));
    }
    paths.retain(|path| match source {
        Source::Agent => true,
        Source::Report => false,
        Source::Program => is_literal(path) && !is_disposable(path),
    });
    paths.into_iter().filter_map(Effect::writing).collect()
}

fn patch_edits(words: &[&str], input: Option<&str>) -> Vec<FileEdit> {
    let text = match words {
        ["apply_patch" | "applypatch", text] => Some(*text),
        _ => input,
    };
    text.filter(|_| applies_patch(words)).map(|text| patch::edits(text, None)).unwrap_or_default()
}
