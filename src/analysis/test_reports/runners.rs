//! Says how likely a command is to run tests. Its report decides whether it did; this decides how
//! plain that report must be, and whether a command with no report was an attempt.

use crate::analysis::shell::wrappers::{after_interpreter_options, after_options, is_python};
use crate::analysis::shell::{git, program_name};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Runs {
    /// It only reads, searches or moves files, so any report in its output is an old one.
    #[default]
    Nothing,
    /// Any other program. It ran tests if it prints a runner's own summary.
    Anything,
    /// Its name suggests tests, as `./ci.sh` does. A line such as `3 passed` is enough.
    Maybe,
    /// A test runner, which is a test run whatever it prints.
    Tests,
}

/// If `name` is a test runner, the language that it tests.
fn runner(name: &str) -> Option<&'static str> {
    Some(match name {
        "pytest" | "py.test" | "unittest" | "nose2" | "nosetests" => "python",
        "jest" | "vitest" | "mocha" | "ava" | "jasmine" | "tap" | "tape" => "javascript",
        "rspec" => "ruby",
        "phpunit" | "pest" => "php",
        "ctest" => "c",
        "bats" => "shell",
        "gotestsum" => "go",
        "prove" => "perl",
        "busted" => "lua",
        _ => return None,
    })
}

/// If `name` runs tests when it is given a task such as `test`, its language. That may be empty.
#[rustfmt::skip]
fn task_runner(name: &str) -> Option<&'static str> {
    Some(match name {
        "npm" | "pnpm" | "yarn" | "bun" | "deno" | "playwright" | "turbo" | "nx" | "ng" => "javascript",
        "hatch" | "manage.py" | "django" | "django-admin" | "setup.py" | "poe" => "python",
        "mvn" | "mvnw" | "gradle" | "gradlew" | "sbt" | "lein" => "java",
        "rake" | "rails" => "ruby",
        "composer" | "artisan" => "php",
        "cargo" => "rust",
        "go" => "go",
        "make" | "gmake" | "just" | "task" | "mise" | "mix" | "dotnet" | "swift" | "bazel"
        | "flutter" | "dart" | "meson" | "ninja" | "stack" | "cabal" | "forge" => "",
        _ => return None,
    })
}

/// True for a program that starts no tests. Some show text from elsewhere, such as a log.
#[rustfmt::skip]
fn is_inert(name: &str) -> bool {
    matches!(name,
        "cat" | "head" | "tail" | "less" | "more" | "bat" | "nl" | "tac" | "zcat" | "grep" | "egrep"
        | "fgrep" | "rg" | "ag" | "sed" | "gsed" | "awk" | "jq" | "cut" | "sort" | "uniq" | "tr"
        | "wc" | "tee" | "diff" | "ls" | "tree" | "echo" | "printf" | "cd" | "pushd" | "popd"
        | "pwd" | "source" | "." | "set" | "unset" | "true" | "false" | "test" | "[" | "which"
        | "type" | "sleep" | "wait" | "clear" | "mkdir" | "rm" | "mv" | "cp" | "touch" | "chmod"
        | "patch" | "apply_patch" | "curl" | "wget" | "gh" | "glab" | "journalctl" | "pip" | "pip3"
        | "Get-Content" | "Select-String" | "findstr"
    )
}

/// Flags that stop a test runner from running any tests.
#[rustfmt::skip]
const DRY_FLAGS: &[&str] = &[
    "--help", "-h", "--version", "--collect-only", "--co", "--fixtures", "--markers", "--no-run",
    "--list", "-list", "--listTests", "--showConfig", "--init", "--dry-run", "-DskipTests",
];

/// The language that a runner tests, if it has one.
pub fn language(name: &str) -> Option<&'static str> {
    runner(name).or_else(|| task_runner(name)).filter(|it| !it.is_empty())
}

pub fn is_task_runner(name: &str) -> bool {
    task_runner(name).is_some()
}

/// How likely a command, already unwrapped, is to run tests.
pub fn runs(words: &[&str]) -> Runs {
    let Some((program, arguments)) = words.split_first() else { return Runs::Nothing };
    let name = program_name(program);
    let is_script = program.starts_with("./") || program == &"bin/test";
    if is_inert(name) && !is_script
        || arguments.iter().any(|word| word.starts_with('-') && DRY_FLAGS.contains(word))
    {
        return Runs::Nothing;
    }
    let operands = if is_interpreter(name) {
        after_interpreter_options(arguments)
    } else {
        after_options(arguments)
    };
    let has = |word| arguments.contains(&word);
    match (name, operands) {
        ("vitest", ["list" | "init", ..]) => Runs::Nothing,
        _ if runner(name).is_some() => Runs::Tests,
        ("cargo", ["nextest", "run", ..]) | ("zig", ["build", "test", ..] | ["test", ..]) => {
            Runs::Tests
        }
        ("go", ["test", ..]) if has("-c") => Runs::Nothing,
        ("node" | "tsx", _) if has("--test") => Runs::Tests,
        ("tox" | "nox", _) => Runs::Maybe,
        ("docker" | "podman" | "docker-compose" | "kubectl", _) if has("logs") => Runs::Nothing,
        ("docker" | "podman" | "docker-compose", ["run" | "exec" | "compose", ..]) => Runs::Maybe,
        // These run hooks, or a command that they are given.
        ("git", _) => match git::subcommand(arguments) {
            Some(("commit" | "push" | "merge" | "rebase" | "bisect" | "hook", _)) => Runs::Anything,
            _ => Runs::Nothing,
        },
        ("find" | "xargs", _) => {
            let command =
                arguments.iter().position(|word| *word == "-exec").map(|at| &arguments[at + 1..]);
            let command = if name == "xargs" { Some(operands) } else { command };
            let inert = |command: &[&str]| command.first().is_none_or(|it| is_inert(it));
            if command.is_none_or(inert) { Runs::Nothing } else { Runs::Anything }
        }
        _ if is_task_runner(name) => task(name, operands),
        (_, [script, rest @ ..]) if is_interpreter(name) && !has("-c") => {
            match program_name(script) {
                name if is_task_runner(name) => task(name, rest),
                name => script_named(name),
            }
        }
        _ if program.contains(['/', '\\']) => script_named(name),
        _ => Runs::Anything,
    }
}

pub fn is_interpreter(name: &str) -> bool {
    is_python(name) || ["sh", "bash", "zsh", "node", "ruby", "php", "perl"].contains(&name)
}

/// A task runner's operands from its first task on.
pub fn tasks<'a, 'b>(operands: &'a [&'b str]) -> &'a [&'b str] {
    match operands {
        ["run" | "run-script", rest @ ..] => after_options(rest),
        ["workspace", _, rest @ ..] => rest,
        _ => operands,
    }
}

fn task(program: &str, operands: &[&str]) -> Runs {
    let operands = tasks(operands);
    // `make clean test` names several tasks, but in `npm install jest` only `install` is a task.
    let several = ["make", "gmake", "mvn", "mvnw", "gradle", "gradlew", "rake"].contains(&program);
    let tasks = operands.iter().take(if several { operands.len() } else { 1 });
    let kind = |task: &&str| match *task {
        "test" | "tests" | "t" => Runs::Tests,
        "check" | "ci" | "verify" | "coverage" => Runs::Maybe,
        // In Maven and Gradle these include the tests.
        "build" | "package" | "install" if language(program) == Some("java") => Runs::Maybe,
        _ if runner(task).is_some() => Runs::Tests,
        // `test:unit` runs tests, but `test:lint` and `test-data` do not.
        _ if task.contains("test") => Runs::Maybe,
        _ => Runs::Anything,
    };
    tasks.map(kind).max().unwrap_or(Runs::Anything)
}

pub fn script_named(name: &str) -> Runs {
    let stem = name.split('.').next().unwrap_or(name).replace(['_', '-'], "");
    match stem.as_str() {
        "runtests" | "runtest" => Runs::Tests,
        "ci" | "check" | "verify" | "run" => Runs::Maybe,
        _ if runner(&stem).is_some() => Runs::Tests,
        _ if name.contains("test") || name.contains("spec") => Runs::Maybe,
        _ => Runs::Anything,
    }
}
