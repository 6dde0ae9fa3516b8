//! The effects of programs that change files, such as `sed -i`, `rm`, `mv` and `git`.

use super::effects::Effect;
use super::program_name;
use crate::analysis::files::paths::{is_build_folder, is_disposable};

/// The placeholder that `find` and `xargs` replace with a file name.
const FOUND: &str = "{}";
const MODIFYING_PROGRAMS: &[&str] = &["sed", "gsed", "perl", "rm", "mv", "cp"];

/// The file changes made by a command. `feeder` is the first command of its pipeline, which selects
/// the files for `xargs`.
pub fn effects(words: &[&str], feeder: &[String]) -> Vec<Effect> {
    let Some((program, arguments)) = words.split_first() else { return Vec::new() };
    let unnamed = |changes: bool| changes.then_some(Effect::Unnamed).into_iter().collect();
    match program_name(program) {
        _ if applies_patch(words) => unnamed(true),
        "find" | "xargs" => {
            unnamed(changes_what_it_finds(arguments) && !finds_only_scratch(feeder))
        }
        "git" => git(arguments).unwrap_or_else(|| unnamed(true)),
        program => program_effects(program, arguments),
    }
}

pub fn applies_patch(words: &[&str]) -> bool {
    let read_only_flags =
        ["--check", "--dry-run", "--stat", "--numstat", "--cached", "--help", "--version"];
    matches!(words, ["apply_patch" | "applypatch" | "patch", ..] | ["git", "apply", ..])
        && !read_only_flags.iter().any(|flag| words.contains(flag))
}

pub fn operands<'a>(arguments: &[&'a str]) -> Vec<&'a str> {
    arguments.iter().copied().filter(|word| !word.starts_with('-')).collect()
}

fn has_flag(arguments: &[&str], letters: &[char], long: &str) -> bool {
    arguments.iter().filter_map(|word| word.strip_prefix('-')).any(|flags| {
        let mut short = flags.chars().take_while(char::is_ascii_alphanumeric);
        flags.strip_prefix('-').is_some_and(|name| name.starts_with(long))
            || !flags.starts_with(['M', 'I']) && short.any(|flag| letters.contains(&flag))
    })
}

fn program_effects(program: &str, arguments: &[&str]) -> Vec<Effect> {
    let mut paths = operands(arguments);
    match program {
        "sed" | "gsed" | "perl" if has_flag(arguments, &['i'], "in-place") => {
            files_after_script(arguments).into_iter().filter_map(Effect::writing).collect()
        }
        "rm" if has_flag(arguments, &['r', 'R'], "recursive") => {
            paths.retain(|path| !is_disposable(path) && !is_build_folder(path));
            paths.iter().map(|_| Effect::Unnamed).collect()
        }
        "rm" => paths
            .into_iter()
            .filter(|path| !is_disposable(path))
            .filter_map(Effect::removing)
            .collect(),
        "mv" | "cp" => {
            let target = paths.pop().filter(|path| !is_disposable(path));
            paths.retain(|path| program == "mv" && !is_disposable(path));
            paths
                .into_iter()
                .filter_map(Effect::removing)
                .chain(target.and_then(Effect::writing))
                .collect()
        }
        _ => Vec::new(),
    }
}

fn changes_what_it_finds(arguments: &[&str]) -> bool {
    let changes = |at: usize| {
        let mut rest = arguments[at + 1..].to_vec();
        rest.push(FOUND);
        !program_effects(arguments[at], &rest).is_empty()
    };
    arguments.contains(&"-delete")
        || arguments.iter().position(|word| MODIFYING_PROGRAMS.contains(word)).is_some_and(changes)
}

fn finds_only_scratch(find: &[String]) -> bool {
    let is_chosen = |at: usize| find[..at].last().is_none_or(|word| word != "-not" && word != "!");
    let pairs = find.windows(2).enumerate();
    let mut names = pairs.filter(|(at, pair)| pair[0] == "-name" && is_chosen(*at)).peekable();
    names.peek().is_some() && names.all(|(_, pair)| is_disposable(&pair[1]))
}

/// The effects of a `git` command, or `None` if it changes files without naming them.
fn git(mut arguments: &[&str]) -> Option<Vec<Effect>> {
    while let ["-C" | "-c", _, rest @ ..] | ["--no-pager", rest @ ..] = arguments {
        arguments = rest;
    }
    let Some((verb, rest)) = arguments.split_first() else { return Some(Vec::new()) };
    let has = |flags: &[&str]| rest.iter().any(|word| flags.contains(word));
    let written = |paths: Vec<&str>| Some(paths.into_iter().filter_map(Effect::writing).collect());
    let changes = match *verb {
        _ if has(&["--cached", "--dry-run", "--help"]) => false,
        "rm" | "mv" => return Some(program_effects(verb, rest)),
        "restore" if has(&["--staged", "-S"]) && !has(&["--worktree", "-W"]) => false,
        "restore" if !has(&["--source", "-s"]) => return written(operands(rest)),
        "checkout" if has(&["--"]) => {
            return written(
                rest.iter().copied().skip_while(|word| *word != "--").skip(1).collect(),
            );
        }
        // Creating a branch changes no files unless a start point is given.
        "checkout" | "switch" => operands(rest).len() > usize::from(has(&["-b", "-B", "-c", "-C"])),
        "reset" => has(&["--hard", "--merge", "--keep"]),
        "stash" => !has(&["list", "show", "drop", "clear"]),
        "clean" => !has_flag(rest, &['n', 'X'], "dry-run"),
        "apply" => applies_patch(&[&["git"], arguments].concat()),
        "restore" | "merge" | "rebase" | "pull" | "cherry-pick" | "revert" | "am" => true,
        _ => false,
    };
    (!changes).then(Vec::new)
}

/// The file operands of `sed` or `perl`. The script follows `-e`, or else is the first operand.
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
