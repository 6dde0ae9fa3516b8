//! Works out what a call is expected to do, whatever kind of tool it is to.

use super::{action, code_mode};
use crate::analysis::files::edits::{self, first_text};
use crate::analysis::files::{Files, patch, paths};
use crate::analysis::shell::effects::{Effect, Stage};
use crate::analysis::shell::{self, python};
use crate::analysis::test_reports::runners::{self, Runs};
use crate::analysis::test_reports::selection::Selection;
use crate::analysis::vocabulary::{self, ToolKind};
use crate::analysis::{Action, Step, Vocabulary};
use crate::input::json::{Node, Str};

const FOLDER: &[&str] = &["workdir", "cwd", "dir_path", "directory", "working_directory"];
const TEST_TARGET: &[&str] =
    &["path", "file", "file_path", "test", "test_name", "target", "pattern", "filter"];
/// Signs that a Python snippet runs tests.
const PYTHON_TESTS: &[&str] = &["pytest", "unittest"];

/// A call, or one of the calls that a script makes.
#[derive(Clone, Copy)]
pub struct Invocation<'a> {
    pub tool: &'a str,
    pub kind: ToolKind,
    pub action: &'a Action,
    pub arguments: Option<&'a Node>,
    /// The arguments, if they are not an object.
    pub text: &'a str,
}

impl Invocation<'_> {
    /// The stages of the call. `folder` is where it starts, and becomes where it ends.
    pub fn stages(self, folder: &mut Str, files: &Files, vocabulary: &Vocabulary) -> Vec<Stage> {
        let text = |keys: &[&str]| self.arguments.and_then(|arguments| first_text(arguments, keys));
        if let Some(own) = text(FOLDER).filter(|_| self.kind != ToolKind::Search) {
            *folder = paths::enter(folder, Some(own)).into();
        }
        let mut stage = Stage { folder: folder.clone(), ..Stage::default() };
        let code = text(&["code", "input"]).unwrap_or(self.text);
        match (self.action, self.kind) {
            (Action::Command(script), ToolKind::Test) => {
                let words: Vec<&str> = script.split_whitespace().collect();
                (stage.runs, stage.selection) =
                    (Runs::Tests, Selection::of(shell::wrappers::strip(&words)));
            }
            (_, ToolKind::Test) => {
                (stage.runs, stage.selection) =
                    (Runs::Tests, Selection::of_targets(text(TEST_TARGET).into_iter()));
            }
            (_, ToolKind::Shell) if code_mode::is_code(code) => {
                return inner_stages(code, files, vocabulary);
            }
            (Action::Command(script), _) => {
                let stages;
                (stages, *folder) = shell::stages::stages(script, folder, files);
                return stages;
            }
            (_, ToolKind::Python) => {
                let names_tests = PYTHON_TESTS.iter().any(|sign| code.contains(sign));
                stage.runs = if names_tests { Runs::Maybe } else { Runs::Anything };
                stage.effects = python::effects(code);
            }
            _ if self.arguments.is_some_and(is_dry_run) => {}
            (Action::Edit(edits), _) => {
                stage.effects = edits.iter().cloned().map(Effect::Changes).collect()
            }
            (Action::Read(path), _) => stage.effects.push(Effect::Reads(path.clone())),
            (_, ToolKind::Edit) => {
                let patch = self.arguments.map_or(Some(self.text), edits::patch_text);
                stage
                    .effects
                    .extend((!patch.is_some_and(patch::is_empty)).then_some(Effect::Unnamed));
            }
            (_, ToolKind::Poll) => stage.runs = Runs::Anything,
            (_, ToolKind::Other) if vocabulary::may_launch(self.tool) => {
                let script = self.arguments.and_then(edits::path).map(paths::file_name);
                stage.runs = runners::script_named(script.unwrap_or(self.tool)).min(Runs::Maybe);
            }
            _ => {}
        }
        vec![stage]
    }
}

/// The stages of the calls that a script of Codex's code mode makes.
fn inner_stages(code: &str, files: &Files, vocabulary: &Vocabulary) -> Vec<Stage> {
    let stages = |(tool, arguments): (&str, Node)| {
        let kind = vocabulary.kind_of(tool);
        let action = action::from_object(kind, tool, &arguments, None).unwrap_or(Action::Other);
        let is_known =
            action != Action::Other && !arguments.str("input").is_some_and(code_mode::is_code);
        match kind {
            ToolKind::Shell if !is_known => {
                vec![Stage { runs: Runs::Anything, ..Stage::default() }]
            }
            _ => Invocation { tool, kind, action: &action, arguments: Some(&arguments), text: "" }
                .stages(&mut Str::default(), files, vocabulary),
        }
    };
    code_mode::calls(code).into_iter().flat_map(stages).collect()
}

fn is_dry_run(arguments: &Node) -> bool {
    arguments.get_any(&["dryRun", "dry_run", "preview"]).and_then(Node::as_bool) == Some(true)
}

/// The id of the running command that a step asks for more output of. It is empty if none is given.
pub fn polled_id(step: &Step, kind: ToolKind) -> Option<String> {
    const IDS: &[&str] =
        &["session_id", "bash_id", "shell_id", "task_id", "cell_id", "shellId", "sessionId", "id"];
    let id = |arguments: &Node| {
        arguments.get_any(IDS).and_then(super::output::id_text).unwrap_or_default()
    };
    match (kind, &step.arguments, &step.action) {
        (ToolKind::Poll, Some(arguments), _) => Some(id(arguments)),
        // An empty command waits for the last one.
        (ToolKind::Shell, Some(arguments), Action::Other) if arguments.get("code").is_none() => {
            Some(id(arguments))
        }
        (ToolKind::Shell, None, Action::Other) => {
            match &code_mode::calls(&step.call.arguments.text())[..] {
                [("write_stdin", arguments)] => Some(id(arguments)),
                _ => None,
            }
        }
        _ => None,
    }
}
