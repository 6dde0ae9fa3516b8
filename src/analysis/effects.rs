//! What a shell script plainly does: the files that it writes and the tests that it runs.

use super::runners::{self, Runs};
use super::shell::{self, Command, program_name};
use super::{Change, FileEdit, patch, python};

/// How many levels of `sh -c` are followed.
const MAX_NESTING: usize = 3;

/// Programs whose output is text that the agent composed, and not a log of something.
const WRITERS: &[&str] = &["cat", "echo", "printf", "sed", "awk"];

#[derive(Debug, PartialEq)]
pub enum Effect {
    Writes(String),
    Removes(String),
    Runs(Runs),
    /// Some other command, whose exit code may be the script's.
    Other,
}

impl Effect {
    pub fn of_edit(edit: &FileEdit) -> Self {
        match edit.change {
            Change::Delete => Self::Removes(edit.path.clone()),
            _ => Self::Writes(edit.path.clone()),
        }
    }

    /// The file that it changes.
    pub fn path(&self) -> Option<&str> {
        match self {
            Self::Writes(path) | Self::Removes(path) => Some(path),
            Self::Runs(_) | Self::Other => None,
        }
    }
}

/// In the order of the script.
pub fn effects(script: &str) -> Vec<Effect> {
    let mut effects = Vec::new();
    collect(script, 0, &mut effects);
    effects
}

/// The edits of a script that does nothing but apply one patch.
pub fn lone_patch(script: &str) -> Option<Vec<FileEdit>> {
    if !script.contains("apply_patch") && !script.contains("applypatch") {
        return None;
    }
    let mut commands = shell::commands(script);
    commands.retain(|command| command.words.first().is_none_or(|program| program != "cd"));
    let [command] = &commands[..] else { return None };
    let words: Vec<&str> = command.words.iter().map(String::as_str).collect();
    Some(patched(&words, command.input.as_deref())).filter(|edits| !edits.is_empty())
}

fn collect(script: &str, depth: usize, effects: &mut Vec<Effect>) {
    for pipeline in shell::commands(script).split_inclusive(|command| !command.piped) {
        let before = effects.len();
        let mut source = Source::Program;
        for (index, command) in pipeline.iter().enumerate() {
            let words: Vec<&str> = command.words.iter().map(String::as_str).collect();
            let words = runners::unwrapped(&words);
            if let Some(inner) = shell::inner_script(words).filter(|_| depth < MAX_NESTING) {
                collect(inner, depth + 1, effects);
            } else if let Some(runs) = runners::runs(words) {
                effects.push(Effect::Runs(runs));
                source = Source::Tests;
            }
            let program = words.first().map_or("", |program| program_name(program));
            effects.extend(snippet(words, command).into_iter().flat_map(python::effects));
            if index == 0 && (WRITERS.contains(&program) || command.input.is_some()) {
                source = Source::Agent;
            }
            let input = command.input.as_deref().or(pipeline[0].input.as_deref());
            effects.extend(patched(words, input).iter().map(Effect::of_edit));
            let outputs = captured(command, words, source).into_iter();
            let named =
                edited(words).into_iter().chain(outputs.map(|path| Effect::Writes(path.into())));
            effects.extend(named.filter(|effect| effect.path().is_some_and(is_plain)));
        }
        if effects.len() == before {
            effects.push(Effect::Other);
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
    Tests,
    Program,
}

/// The files that a command's output goes to, but for logs.
fn captured<'a>(command: &'a Command, words: &[&'a str], source: Source) -> Vec<&'a str> {
    let mut paths: Vec<&str> = command.outputs.iter().map(String::as_str).collect();
    if let ["tee", arguments @ ..] = words {
        paths.extend(operands(arguments));
    }
    paths.retain(|path| source == Source::Agent || source == Source::Program && !is_scratch(path));
    paths
}

pub fn is_scratch(path: &str) -> bool {
    path.starts_with("/tmp/") || [".log", ".out", ".pyc", ".bak"].iter().any(|e| path.ends_with(e))
}

/// A name that stands for itself: no device, variable or wildcard.
pub fn is_plain(path: &str) -> bool {
    !path.is_empty()
        && !path.starts_with("/dev/")
        && !path.eq_ignore_ascii_case("nul")
        && !path.contains(['$', '`', '*', '?', '{'])
}

fn patched(words: &[&str], input: Option<&str>) -> Vec<FileEdit> {
    let only_checks = ["--check", "--dry-run", "--stat"].iter().any(|flag| words.contains(flag));
    let text = match words {
        ["apply_patch" | "applypatch", text] => Some(*text),
        ["apply_patch" | "applypatch" | "patch", ..] | ["git", "apply", ..] => input,
        _ => None,
    };
    text.filter(|_| !only_checks).map(|text| patch::edits(text, None)).unwrap_or_default()
}

fn operands<'a>(arguments: &[&'a str]) -> Vec<&'a str> {
    arguments.iter().copied().filter(|word| !word.starts_with('-')).collect()
}

/// The files that a command names and changes.
fn edited(words: &[&str]) -> Vec<Effect> {
    let Some((program, arguments)) = words.split_first() else { return Vec::new() };
    let has_flag = |letters: &[char]| {
        arguments.iter().filter_map(|word| word.strip_prefix('-')).any(|flags| {
            let mut short = flags.chars().take_while(char::is_ascii_alphanumeric);
            !flags.starts_with(['M', 'I']) && short.any(|flag| letters.contains(&flag))
        })
    };
    let in_place = has_flag(&['i']) || arguments.iter().any(|word| word.starts_with("--in-place"));
    let paths = match (program_name(program), arguments) {
        ("sed" | "gsed" | "perl", _) if in_place => files_after_script(arguments),
        // A whole folder that goes is as a rule a cache or a build.
        ("rm", _) if !has_flag(&['r', 'R']) && !arguments.contains(&"--recursive") => {
            operands(arguments)
        }
        ("mv", _) => operands(arguments),
        ("cp", _) => operands(arguments).pop().into_iter().collect(),
        ("git", ["mv" | "rm" | "restore", rest @ ..])
            if !rest.iter().any(|word| ["--staged", "--cached", "--source"].contains(word)) =>
        {
            operands(rest)
        }
        ("git", ["checkout", rest @ ..]) => {
            rest.iter().copied().skip_while(|word| *word != "--").skip(1).collect()
        }
        _ => Vec::new(),
    };
    let removed = match (program_name(program), arguments) {
        ("rm", _) | ("git", ["rm", ..]) => paths.len(),
        ("mv", _) | ("git", ["mv", ..]) => paths.len().saturating_sub(1),
        _ => 0,
    };
    let effect = |(index, path): (usize, &str)| match index < removed {
        true => Effect::Removes(path.to_owned()),
        false => Effect::Writes(path.to_owned()),
    };
    paths
        .into_iter()
        .enumerate()
        .filter(|(_, path)| in_place || !is_scratch(path))
        .map(effect)
        .collect()
}

/// The files of `sed` or `perl`, whose script follows `-e` or else is the first operand.
fn files_after_script<'a>(arguments: &[&'a str]) -> Vec<&'a str> {
    let mut files = Vec::new();
    let mut has_script = false;
    let mut words = arguments.iter().copied().filter(|word| !word.is_empty());
    while let Some(word) = words.next() {
        if ["-e", "-f", "-pe", "-ne", "-Ee", "--expression"].contains(&word) {
            has_script = true;
            words.next();
        } else if !word.starts_with('-') {
            files.push(word);
        }
        has_script |= word.starts_with("--expression=");
    }
    files.into_iter().skip(usize::from(!has_script)).collect()
}
