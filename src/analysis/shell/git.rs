//! The effects of `git` commands on the working tree.

use super::effects::Effect;
use super::file_commands::{applies_patch, has_extension, program_effects};
use super::{has_flag, operands};
use crate::analysis::Change;

/// Splits the arguments of `git` into the subcommand and its own arguments.
pub fn subcommand<'a, 'b>(mut arguments: &'a [&'b str]) -> Option<(&'b str, &'a [&'b str])> {
    while let ["-C" | "-c", _, rest @ ..] | ["--no-pager", rest @ ..] = arguments {
        arguments = rest;
    }
    arguments.split_first().map(|(verb, rest)| (*verb, rest))
}

pub fn effects(arguments: &[&str]) -> Vec<Effect> {
    let Some((verb, rest)) = subcommand(arguments) else { return Vec::new() };
    let has = |flags: &[&str]| rest.iter().any(|word| flags.contains(word));
    let restored =
        |paths: &[&str]| paths.iter().map(|it| Effect::change(it, Change::Unknown)).collect();
    let named = operands(rest);
    let makes_branch = has(&["-b", "-B", "-c", "-C"]);
    let changes = match verb {
        _ if has(&["--cached", "--dry-run", "--help", "--continue"]) => false,
        "rm" | "mv" => return program_effects(verb, rest),
        "restore" if has(&["--staged", "-S"]) && !has(&["--worktree", "-W"]) => false,
        "restore" | "checkout" if let Some(at) = rest.iter().position(|word| *word == "--") => {
            return restored(&rest[at + 1..]);
        }
        "restore" => {
            return restored(named.get(usize::from(has(&["--source", "-s"]))..).unwrap_or(&[]));
        }
        "checkout" if !makes_branch && named.last().is_some_and(|last| has_extension(last)) => {
            return restored(&named[usize::from(!has_extension(named[0]))..]);
        }
        // Creating a branch changes no files unless a start point is given.
        "checkout" | "switch" => named.len() > usize::from(makes_branch) || has(&["-"]),
        "reset" => has(&["--hard", "--merge", "--keep"]),
        "stash" if has(&["pop", "apply"]) => return vec![Effect::Unstashes],
        "stash" if !has(&["list", "show", "drop", "clear"]) => return vec![Effect::Stashes],
        "clean" => !has_flag(rest, &['n', 'X'], "dry-run"),
        "apply" => applies_patch(&[&["git", verb], rest].concat()),
        "merge" | "rebase" | "pull" | "cherry-pick" | "revert" | "am" => true,
        _ => false,
    };
    changes.then_some(Effect::Unnamed).into_iter().collect()
}
