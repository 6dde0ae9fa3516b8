//! Recognises the shell commands that run tests.

use crate::analysis::shell::program_name;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Runs {
    /// A script such as `./ci.sh`, which counts as a test run only if it prints a test report.
    Maybe,
    Tests,
}

#[rustfmt::skip]
const RUNNERS: &[&str] = &[
    "pytest", "py.test", "unittest", "nose2", "nosetests", "jest", "vitest", "mocha", "ava",
    "jasmine", "tap", "rspec", "phpunit", "ctest", "bats", "gotestsum",
];

/// Programs that run tests when they are given a task such as `test` or `test:unit`.
#[rustfmt::skip]
const TASK_RUNNERS: &[&str] = &[
    "npm", "pnpm", "yarn", "bun", "deno", "make", "gmake", "just", "task", "rake", "mix", "mvn",
    "mvnw", "gradle", "gradlew", "dotnet", "swift", "composer", "hatch", "playwright", "bazel",
    "rails", "manage.py", "django", "django-admin", "setup.py", "flutter", "dart", "turbo", "nx",
];

/// Flags that stop a test runner from running any tests.
#[rustfmt::skip]
const DRY_FLAGS: &[&str] = &[
    "--help", "-h", "--version", "--collect-only", "--co", "--fixtures", "--markers", "--no-run",
    "--list", "-list", "--listTests", "--showConfig", "--init", "--dry-run",
];

/// Commands that run another command, each with the subcommand it needs to do so, if any.
#[rustfmt::skip]
const WRAPPERS: &[(&str, &str)] = &[
    ("if", ""), ("then", ""), ("else", ""), ("do", ""), ("!", ""), ("{", ""), ("env", ""),
    ("time", ""), ("timeout", ""), ("sudo", ""), ("nice", ""), ("nohup", ""), ("exec", ""),
    ("stdbuf", ""), ("xvfb-run", ""), ("cross-env", ""), ("npx", ""), ("bunx", ""), ("uvx", ""),
    ("c8", ""), ("nyc", ""), ("uv", "run"), ("poetry", "run"), ("pipenv", "run"), ("pdm", "run"),
    ("hatch", "run"), ("pixi", "run"), ("conda", "run"), ("coverage", "run"), ("bundle", "exec"),
    ("npm", "exec"), ("pnpm", "exec"), ("pnpm", "dlx"), ("yarn", "exec"),
];

/// The options of wrappers and task runners that take the next word as their value.
#[rustfmt::skip]
const VALUE_FLAGS: &[&str] = &[
    "-C", "-n", "-u", "-k", "-p", "-w", "-f", "-F", "-W", "-X", "--with", "--python", "--extra", "--group",
    "--project", "--directory", "--prefix", "--filter", "--workspace", "--cwd", "--dir", "--source",
    "--manifest-path",
];

/// Strips leading variables and wrapper commands: `CI=1 timeout 60 npx jest` becomes `jest`.
pub fn strip_wrappers<'a, 'b>(mut words: &'a [&'b str]) -> &'a [&'b str] {
    while let Some((first, rest)) = words.split_first() {
        let name = program_name(first);
        let wraps = |(wrapper, subcommand): &&(&str, &str)| {
            *wrapper == name && (subcommand.is_empty() || rest.first() == Some(subcommand))
        };
        words = if first.contains('=') || first.starts_with(|c: char| c.is_ascii_digit()) {
            rest
        } else if let Some((_, subcommand)) = WRAPPERS.iter().find(wraps) {
            after_options(&rest[usize::from(!subcommand.is_empty())..])
        } else if is_python(name)
            && let Some(module) = python_module(rest)
        {
            module
        } else {
            break;
        };
    }
    words
}

/// The words after Python's `-m`, if only interpreter options come before it.
fn python_module<'a, 'b>(mut words: &'a [&'b str]) -> Option<&'a [&'b str]> {
    loop {
        words = match words {
            ["-m", module @ ..] => return Some(module),
            ["-W" | "-X", _, rest @ ..] => rest,
            [option, rest @ ..] if option.starts_with('-') && !matches!(*option, "-" | "-c") => {
                rest
            }
            _ => return None,
        };
    }
}

fn after_options<'a, 'b>(mut words: &'a [&'b str]) -> &'a [&'b str] {
    while let Some(option) = words.first().filter(|word| word.starts_with(['-', '+'])) {
        words = words.get(1 + usize::from(VALUE_FLAGS.contains(option))..).unwrap_or(&[]);
    }
    words
}

pub fn is_python(name: &str) -> bool {
    matches!(name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.'), "python" | "py")
}

/// Whether a command, already unwrapped, runs tests.
pub fn runs(words: &[&str]) -> Option<Runs> {
    let (program, arguments) = words.split_first()?;
    if arguments.iter().any(|word| DRY_FLAGS.contains(word)) {
        return None;
    }
    let name = program_name(program);
    let operands = after_options(arguments);
    match (name, operands) {
        ("vitest", ["list" | "init", ..]) => None,
        _ if RUNNERS.contains(&name) => Some(Runs::Tests),
        ("cargo", ["test" | "t", ..] | ["nextest", "run", ..]) => Some(Runs::Tests),
        ("go", ["test", rest @ ..]) => (!rest.contains(&"-c")).then_some(Runs::Tests),
        ("node" | "tsx", _) if arguments.contains(&"--test") => Some(Runs::Tests),
        ("tox" | "nox", _) | ("docker" | "podman", ["run" | "exec" | "compose", ..]) => {
            (!arguments.contains(&"logs")).then_some(Runs::Maybe)
        }
        _ if TASK_RUNNERS.contains(&name) => task(name, operands),
        (_, [script, rest @ ..]) if is_interpreter(name) && !arguments.contains(&"-c") => {
            match program_name(script) {
                name if TASK_RUNNERS.contains(&name) => task(name, rest),
                name => script_named(name),
            }
        }
        _ if program.contains('/') && name != "test" || program.starts_with('.') => {
            script_named(name)
        }
        _ => None,
    }
}

fn is_interpreter(name: &str) -> bool {
    is_python(name) || ["sh", "bash", "zsh", "node", "ruby", "php"].contains(&name)
}

fn task(runner: &str, operands: &[&str]) -> Option<Runs> {
    let operands = match operands {
        ["run" | "run-script", rest @ ..] => after_options(rest),
        ["workspace", _, rest @ ..] => rest,
        _ => operands,
    };
    // `make clean test` names several tasks, but in `npm install jest` only `install` is a task.
    let several = ["make", "gmake", "mvn", "mvnw", "gradle", "gradlew", "rake"].contains(&runner);
    let tasks = operands.iter().take(if several { operands.len() } else { 1 });
    let kind = |task: &&str| match *task {
        "test" | "tests" | "t" => Some(Runs::Tests),
        "check" | "ci" | "verify" | "coverage" => Some(Runs::Maybe),
        _ if RUNNERS.contains(task) => Some(Runs::Tests),
        // `test:unit` runs tests, but `test:lint` and `test-data` do not.
        _ => task.contains("test").then_some(Runs::Maybe),
    };
    tasks.filter_map(kind).max()
}

fn script_named(name: &str) -> Option<Runs> {
    let stem = name.split('.').next().unwrap_or(name).replace(['_', '-'], "");
    match stem.as_str() {
        "runtests" | "runtest" => Some(Runs::Tests),
        "ci" | "check" | "verify" | "run" => Some(Runs::Maybe),
        _ if RUNNERS.contains(&stem.as_str()) => Some(Runs::Tests),
        _ => (name.contains("test") || name.contains("spec")).then_some(Runs::Maybe),
    }
}
