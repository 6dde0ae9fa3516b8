//! Infers what a shell script does from its text. Nothing is run.

pub mod effects;
mod file_commands;
mod filters;
pub mod git;
mod plain;
pub mod python;
pub mod stages;
mod syntax;
pub mod wrappers;

pub use filters::{Filter, Missing};
pub use syntax::Condition;

/// Words of a command. Most commands have few, which then take no allocation.
type Words<'a> = smallvec::SmallVec<[&'a str; 12]>;

/// Joins an argument vector into a quoted shell script. For `bash -lc SCRIPT`, returns `SCRIPT`.
pub fn script_of(words: &[&str]) -> String {
    if let Some(script) = inner_script(words) {
        return script.to_owned();
    }
    let is_plain = |c: char| c.is_alphanumeric() || "-_./:=@%+,".contains(c);
    let quoted = words.iter().map(|word| match word.chars().all(is_plain) && !word.is_empty() {
        true => (*word).to_owned(),
        false => format!("'{}'", word.replace('\'', r"'\''")),
    });
    quoted.collect::<Vec<_>>().join(" ")
}

fn is_shell(name: &str) -> bool {
    ["sh", "bash", "zsh", "dash", "pwsh", "powershell", "cmd"].contains(&name)
}

/// The script argument of a command such as `sh -c SCRIPT`.
fn inner_script<'a>(words: &[&'a str]) -> Option<&'a str> {
    let (shell, arguments) = words.split_first()?;
    if !is_shell(program_name(shell)) {
        return None;
    }
    let takes_script = |flag: &&str| {
        ["-Command", "/c", "/C"].contains(flag)
            || flag.starts_with('-') && !flag.starts_with("--") && flag.ends_with('c')
    };
    arguments.get(arguments.iter().position(takes_script)? + 1).copied()
}

/// A program's name without folder or `.exe`: `pytest` for `.venv/bin/pytest` or `pytest.exe`.
pub fn program_name(path: &str) -> &str {
    let name =
        &path[path.bytes().rposition(|it| it == b'/' || it == b'\\').map_or(0, |at| at + 1)..];
    name.strip_suffix(".exe").unwrap_or(name)
}

/// The arguments that are not options.
fn operands<'a>(arguments: &[&'a str]) -> Words<'a> {
    arguments.iter().copied().filter(|word| !word.starts_with('-')).collect()
}

/// True if the arguments have one of these short options, perhaps in a group, or this long one.
fn has_flag(arguments: &[&str], letters: &[char], long: &str) -> bool {
    arguments.iter().filter_map(|word| word.strip_prefix('-')).any(|flags| {
        let mut short = flags.chars().take_while(char::is_ascii_alphanumeric);
        flags.strip_prefix('-').is_some_and(|name| name.starts_with(long))
            || !flags.starts_with(['M', 'I']) && short.any(|flag| letters.contains(&flag))
    })
}
