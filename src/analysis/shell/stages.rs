//! Turns a script into stages. Nested scripts are followed, as are those that the agent wrote.

use foldhash::HashMap;
use smallvec::SmallVec;

use super::effects::{Effect, Stage};
use super::file_commands::{self, applies_patch};
use super::syntax::{self, Command, Output, Pipeline};
use super::{Condition, Filter, is_shell, operands, program_name, python, wrappers};
use crate::analysis::files::kinds::is_disposable;
use crate::analysis::files::{Files, patch, paths};
use crate::analysis::test_reports::runners::{self, Runs};
use crate::analysis::test_reports::selection::Selection;
use crate::analysis::{Change, FileEdit};
use crate::input::json::Str;
use crate::text::contains;

/// The most nested scripts, such as `sh -c`, to read for one call.
const MAX_SCRIPTS: usize = 32;

/// Programs whose output is text written by the agent, as opposed to a log.
const WRITERS: &[&str] = &["cat", "echo", "printf", "sed", "awk", "head", "tail", ""];

/// A script's stages in order, and the folder that it ends in.
pub fn stages(script: &str, folder: &str, files: &Files) -> (Vec<Stage>, Str) {
    let mut reader = Reader { files, written: HashMap::default(), stages: Vec::new(), scripts: 0 };
    let folder = reader.script(script, folder);
    (reader.stages, folder)
}

/// The edits of a script that does nothing but apply one patch.
pub fn sole_patch(script: &str) -> Option<Vec<FileEdit>> {
    if !contains(script, "apply_patch") && !contains(script, "applypatch") {
        return None;
    }
    let (pipelines, _) = syntax::parse(script, "")?;
    let mut commands = pipelines.iter().flat_map(|pipeline| &pipeline.commands);
    let mut next = || commands.find(|command| command.words.first().is_none_or(|it| it != "cd"));
    let (Some(command), None) = (next(), next()) else { return None };
    let words: Vec<&str> = words_of(command).collect();
    let text =
        inline_patch(&words).or(command.input.as_deref()).filter(|_| applies_patch(&words))?;
    Some(patch::edits(text, None)).filter(|edits| !edits.is_empty())
}

struct Reader<'a> {
    files: &'a Files,
    /// What earlier stages of this call wrote, by path. `None` if the content is not known.
    written: HashMap<String, Option<String>>,
    stages: Vec<Stage>,
    scripts: usize,
}

impl Reader<'_> {
    fn script(&mut self, script: &str, folder: &str) -> Str {
        self.scripts += 1;
        let parsed = (self.scripts <= MAX_SCRIPTS).then(|| syntax::parse(script, folder));
        let Some((pipelines, end)) = parsed.flatten() else {
            let (effects, condition) = (vec![Effect::Unnamed], Condition::Maybe);
            self.stages.push(Stage {
                effects,
                condition,
                runs: Runs::Anything,
                ..Stage::default()
            });
            return folder.into();
        };
        self.stages.reserve(pipelines.len());
        pipelines.iter().for_each(|pipeline| self.pipeline(pipeline));
        end
    }

    fn pipeline(&mut self, Pipeline { commands, condition, folder }: &Pipeline) {
        let words: SmallVec<[&str; 32]> = commands.iter().flat_map(words_of).collect();
        let mut rest = &words[..];
        let own = |command: &Command| rest.split_off(..command.words.len()).unwrap_or_default();
        let all: SmallVec<[&[&str]; 4]> = commands.iter().map(own).map(wrappers::strip).collect();
        let first_inner = self.stages.len();
        let mut stage = Stage {
            program: all[0].first().map_or("", |program| program_name(program)).into(),
            folder: folder.clone(),
            condition: *condition,
            is_piped: commands.len() > 1,
            status_label: status_label(all[0]),
            ..Stage::default()
        };
        let mut input = self.input(&commands[0], all[0], folder);
        for (command, &words) in commands.iter().zip(&all) {
            let runs = runners::runs(words);
            match self.inner_script(words, input.as_deref(), folder) {
                Some(script) => drop(self.script(&script, folder)),
                None if runs > stage.runs => {
                    (stage.runs, stage.selection) = (runs, Selection::of(words))
                }
                None => {}
            }
            stage.filter = stage.filter.then(Filter::of(words));
            stage.effects.extend(self.effects(words, input.as_deref(), &all, folder));
            stage.effects.extend(command.input_file.clone().map(Effect::Reads));
            stage.effects.extend(generated(words).filter(|_| runs > Runs::Nothing));
            input = printed(words, input);
            let runs =
                self.stages[first_inner..].iter().fold(stage.runs, |all, it| all.max(it.runs));
            let is_report = runs >= Runs::Maybe || describes_project(all[0]);
            let is_authored = WRITERS.contains(&&*stage.program) || commands[0].input.is_some();
            for Output { path, appends } in outputs(command, words) {
                stage.effects.push(match &input {
                    _ if is_report || !is_authored && is_disposable(&path) => Effect::Logs(path),
                    _ if !is_authored && !paths::is_literal(&path) => continue,
                    Some(text) if !appends => Effect::change(&path, Change::Write(text.clone())),
                    _ if appends => Effect::change(&path, Change::Unknown),
                    _ => Effect::Overwrites(path),
                });
            }
        }
        self.remember(&stage);
        let inner = &mut self.stages[first_inner..];
        for each in &mut *inner {
            each.condition = each.condition.max(stage.condition);
            each.filter = each.filter.max(stage.filter);
            each.is_piped |= stage.is_piped;
        }
        // The exit code of `sh -c …` is that of its inner script, so it is not a stage of its own.
        match inner.last_mut() {
            Some(last) if !stage.changes_files() => last.effects.extend(stage.effects),
            _ => self.stages.push(stage),
        }
    }

    fn effects(
        &self,
        words: &[&str],
        input: Option<&str>,
        pipeline: &[&[&str]],
        folder: &str,
    ) -> Vec<Effect> {
        let Some((program, arguments)) = words.split_first() else { return Vec::new() };
        let saved = || self.content(operands(arguments).last()?, folder);
        if applies_patch(words) {
            let text = inline_patch(words).or(input).map(str::to_owned).or_else(saved);
            return text.map_or(vec![Effect::Unnamed], |text| {
                patch::edits(&text, None).into_iter().map(Effect::Changes).collect()
            });
        }
        let name = program_name(program);
        if !wrappers::is_python(name) && name != "node" {
            return file_commands::effects(words, pipeline[0]);
        }
        let code = match arguments {
            ["-c" | "-e", code, ..] => Some((*code).to_owned()),
            [] | ["-", ..] => input.map(str::to_owned),
            // What a test writes is not a change to the project.
            _ if runners::runs(words) >= Runs::Maybe => None,
            _ => wrappers::after_interpreter_options(arguments)
                .first()
                .and_then(|it| self.content(it, folder)),
        };
        code.map(|code| python::effects(&code)).unwrap_or_default()
    }

    /// The shell script that a command runs: `sh -c SCRIPT`, `bash <<END`, or one that was saved.
    fn inner_script(&self, words: &[&str], input: Option<&str>, folder: &str) -> Option<String> {
        if let Some(script) = super::inner_script(words) {
            return Some(script.to_owned());
        }
        let path = match *words {
            [shell] if is_shell(program_name(shell)) => return input.map(str::to_owned),
            [shell, ref rest @ ..] if is_shell(program_name(shell)) && !rest.contains(&"-n") => {
                *operands(rest).first()?
            }
            ["source" | ".", path, ..] => path,
            [path, ..] if path.contains('/') && path.ends_with(".sh") => path,
            _ => return None,
        };
        self.content(path, folder)
    }

    /// The text that the first command of a pipeline reads, if it is known.
    fn input(&self, command: &Command, words: &[&str], folder: &str) -> Option<String> {
        let file = match words {
            ["cat", path] => Some(*path),
            _ => command.input_file.as_deref(),
        };
        command.input.clone().or_else(|| self.content(file?, folder))
    }

    fn content(&self, path: &str, folder: &str) -> Option<String> {
        let written = self.written.get(&paths::join(folder, path)).cloned();
        written.unwrap_or_else(|| self.files.written_content(folder, path).map(str::to_owned))
    }

    fn remember(&mut self, stage: &Stage) {
        for effect in &stage.effects {
            let (path, text) = match effect {
                Effect::Changes(FileEdit { path, change: Change::Write(text) }) => {
                    (path, Some(text))
                }
                Effect::Overwrites(path) | Effect::Logs(path) => (path, None),
                _ => continue,
            };
            self.written.insert(paths::join(&stage.folder, path), text.cloned());
        }
    }
}

fn words_of(command: &Command) -> impl Iterator<Item = &str> {
    command.words.iter().map(|word| word.as_str())
}

fn inline_patch<'a>(words: &[&'a str]) -> Option<&'a str> {
    match words {
        ["apply_patch" | "applypatch", text] => Some(text),
        _ => None,
    }
}

/// What a command prints, if that is known from its words and its input.
fn printed(words: &[&str], input: Option<String>) -> Option<String> {
    match words {
        ["cat"] | ["cat", _] | ["tee", ..] => input,
        ["echo", text] if !text.contains('$') => Some(format!("{text}\n")),
        _ => None,
    }
}

/// The files that a command's output goes to, by redirection or by `tee`.
fn outputs(command: &Command, words: &[&str]) -> Vec<Output> {
    let mut outputs = command.outputs.clone();
    if let ["tee", arguments @ ..] = words {
        let appends = super::has_flag(arguments, &['a'], "append");
        outputs.extend(operands(arguments).iter().map(|&it| Output { path: it.into(), appends }));
    }
    outputs
}

fn generated(words: &[&str]) -> Option<Effect> {
    let option = words.windows(2).find(|pair| ["-o", "--out", "--output"].contains(&pair[0]))?;
    Some(Effect::Generates(option[1].to_owned()))
}

fn status_label(words: &[&str]) -> Option<String> {
    let ["echo", text @ ..] = words else { return None };
    let text = text.iter().any(|word| word.contains('$')).then(|| text.join(" "))?;
    let (label, _) = text.split_once("$?").or_else(|| text.split_once("$PIPESTATUS"))?;
    Some(label.trim().to_owned())
}

fn describes_project(words: &[&str]) -> bool {
    matches!(
        words,
        ["diff" | "ls" | "tree" | "wc" | "find", ..]
            | ["git", "diff" | "log" | "status" | "blame", ..]
    )
}
