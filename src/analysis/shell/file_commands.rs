//! The effects of programs that read or change files, such as `cat`, `sed -i`, `rm` and `mv`.

use super::effects::Effect;
use super::{Words, git, has_flag, operands, program_name};
use crate::analysis::Change;
use crate::analysis::files::kinds::{is_build_folder, is_disposable};
use crate::analysis::files::paths::file_name;

/// The placeholder that `find` and `xargs` replace with a file name.
const FOUND: &str = "{}";
const MODIFYING_PROGRAMS: &[&str] = &["sed", "gsed", "perl", "rm", "mv", "cp"];

/// The effects of a command. `feeder` is the first command of its pipeline, which selects the files
/// for `xargs`.
pub fn effects(words: &[&str], feeder: &[&str]) -> Vec<Effect> {
    let Some((program, arguments)) = words.split_first() else { return Vec::new() };
    match program_name(program) {
        "find" | "xargs" => {
            let changes = changes_what_it_finds(arguments) && !finds_only_scratch(feeder);
            changes.then_some(Effect::Unnamed).into_iter().collect()
        }
        "git" => git::effects(arguments),
        program => program_effects(program, arguments),
    }
}

pub fn applies_patch(words: &[&str]) -> bool {
    let read_only_flags =
        ["--check", "--dry-run", "--stat", "--numstat", "--cached", "--help", "--version"];
    matches!(words, ["apply_patch" | "applypatch" | "patch", ..] | ["git", "apply", ..])
        && !read_only_flags.iter().any(|flag| words.contains(flag))
}

pub fn program_effects(program: &str, arguments: &[&str]) -> Vec<Effect> {
    let paths = || operands(arguments);
    let each = |paths: Words<'_>, effect: fn(String) -> Effect| {
        paths.iter().map(|&path| effect(path.to_owned())).collect()
    };
    match program {
        "sed" | "gsed" | "perl" if has_flag(arguments, &['i'], "in-place") => {
            each(files_after_script(arguments), |path| Effect::change(&path, Change::Unknown))
        }
        "sed" | "grep" | "rg" | "awk" => each(files_after_script(arguments), Effect::Reads),
        "cat" | "head" | "tail" | "nl" | "less" => {
            let mut paths = paths();
            paths.retain(|path| path.parse::<u64>().is_err());
            each(paths, Effect::Reads)
        }
        "mkdir" => each(paths(), Effect::MakesFolder),
        "rm" if has_flag(arguments, &['r', 'R'], "recursive") => {
            let mut paths = paths();
            paths.retain(|path| !is_build_folder(path));
            each(paths, |path| match has_extension(&path) {
                true => Effect::change(&path, Change::Delete),
                false => Effect::RemovesFolder(path),
            })
        }
        "rm" | "unlink" => each(paths(), |path| Effect::change(&path, Change::Delete)),
        "mv" | "cp" => {
            let mut paths = paths();
            let Some(target) = paths.pop() else { return Vec::new() };
            let is_folder = paths.len() > 1 || target.ends_with(['/', '.']) || target == "/tmp";
            let effect = |from: &str| {
                let inside = || format!("{}/{}", target.trim_end_matches('/'), file_name(from));
                let to = if is_folder { inside() } else { target.to_owned() };
                match program {
                    "mv" => Effect::change(from, Change::Rename(to)),
                    _ => Effect::Copies { from: from.to_owned(), to },
                }
            };
            paths.into_iter().map(effect).collect()
        }
        _ => Vec::new(),
    }
}

/// True for `a.py`, but not for `.cache` or `v1.2`.
pub fn has_extension(path: &str) -> bool {
    file_name(path).rsplit_once('.').is_some_and(|(stem, extension)| {
        !stem.is_empty() && extension.len() <= 6 && extension.starts_with(char::is_alphabetic)
    })
}

fn changes_what_it_finds(arguments: &[&str]) -> bool {
    let changes = |at: usize| {
        let mut rest = arguments[at + 1..].to_vec();
        rest.push(FOUND);
        program_effects(arguments[at], &rest).iter().any(Effect::changes_files)
    };
    arguments.contains(&"-delete")
        || arguments.iter().position(|word| MODIFYING_PROGRAMS.contains(word)).is_some_and(changes)
}

fn finds_only_scratch(find: &[&str]) -> bool {
    let is_chosen = |at: usize| find[..at].last().is_none_or(|word| !["-not", "!"].contains(word));
    let pairs = find.windows(2).enumerate();
    let mut names = pairs.filter(|(at, pair)| pair[0] == "-name" && is_chosen(*at)).peekable();
    names.peek().is_some() && names.all(|(_, pair)| is_disposable(pair[1]))
}

/// The file operands of `sed` and the like. The script follows `-e`, or else is the first operand.
fn files_after_script<'a>(arguments: &[&'a str]) -> Words<'a> {
    let mut files = Words::new();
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
    Words::from_slice(files.get(usize::from(!has_script)..).unwrap_or_default())
}
