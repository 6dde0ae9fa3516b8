//! Finds the command that a wrapper such as `timeout`, `npx` or `docker exec` runs.

use super::program_name;

/// If `name` runs the command in its arguments, those after the subcommand that it needs for that.
#[rustfmt::skip]
fn wrapped<'a, 'b>(name: &str, arguments: &'a [&'b str]) -> Option<&'a [&'b str]> {
    let subcommands: &[&str] = match name {
        "env" | "time" | "timeout" | "gtimeout" | "sudo" | "nice" | "nohup" | "exec" | "stdbuf"
        | "xvfb-run" | "cross-env" | "npx" | "bunx" | "uvx" | "c8" | "nyc" => return Some(arguments),
        "uv" | "poetry" | "pipenv" | "pdm" | "hatch" | "pixi" | "rye" | "conda" | "mamba"
        | "micromamba" | "coverage" | "devbox" => &["run"],
        "bundle" | "npm" | "yarn" | "asdf" => &["exec"],
        "pnpm" => &["exec", "dlx"],
        _ => return None,
    };
    let (first, rest) = arguments.split_first()?;
    subcommands.contains(first).then_some(rest)
}

/// Programs that run the command after `--`, `-c`, `--command` or `--run`.
const LAUNCHERS: &[&str] =
    &["mise", "nix", "nix-shell", "guix", "flox", "dotenv", "doppler", "op", "opam", "aws-vault"];

/// The options of wrappers and task runners that take the next word as their value.
#[rustfmt::skip]
const VALUE_FLAGS: &[&str] = &[
    "-C", "-n", "-u", "-k", "-p", "-w", "-f", "-F", "-W", "-X", "--with", "--python", "--extra",
    "--group", "--project", "--directory", "--prefix", "--filter", "--workspace", "--cwd", "--dir",
    "--source", "--manifest-path",
];

/// Strips leading variables and wrapper commands: `env CI=1 timeout 60 npx jest` becomes `jest`.
pub fn strip<'a, 'b>(mut words: &'a [&'b str]) -> &'a [&'b str] {
    while let Some((first, rest)) = words.split_first() {
        let name = program_name(first);
        let starts_command = |word: &&str| ["--", "-c", "--command", "--run"].contains(word);
        words = if first.bytes().any(|byte| byte == b'=')
            || first.starts_with(|c: char| c.is_ascii_digit())
        {
            rest
        } else if let Some(command) = wrapped(name, rest) {
            after_options(command)
        } else if LAUNCHERS.contains(&name)
            && rest.first() != Some(&"run")
            && let Some(at) = rest.iter().position(starts_command)
        {
            &rest[at + 1..]
        } else if is_python(name)
            && let ["-m", module @ ..] = after_interpreter_options(rest)
        {
            module
        } else {
            break;
        };
    }
    words
}

/// An interpreter's arguments from its script, its `-m` or its `-c` on.
pub fn after_interpreter_options<'a, 'b>(mut words: &'a [&'b str]) -> &'a [&'b str] {
    loop {
        words = match words {
            ["-W" | "-X" | "-I" | "-r" | "--import", _, rest @ ..] => rest,
            [option, rest @ ..]
                if option.starts_with('-') && !["-", "-c", "-m"].contains(option) =>
            {
                rest
            }
            _ => return words,
        };
    }
}

/// The arguments of a wrapper or a task runner from its first operand on.
pub fn after_options<'a, 'b>(mut words: &'a [&'b str]) -> &'a [&'b str] {
    while let Some(option) = words.first().filter(|word| word.starts_with(['-', '+'])) {
        words = words.get(1 + usize::from(VALUE_FLAGS.contains(option))..).unwrap_or(&[]);
    }
    words
}

pub fn is_python(name: &str) -> bool {
    let version = name.strip_prefix("python").or(name.strip_prefix("py"));
    version.is_some_and(|it| it.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.'))
}
