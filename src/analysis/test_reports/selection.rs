//! Which tests a command asks for, and whether one run covers another.

use super::runners::{self, Runs};
use crate::analysis::files::kinds::is_test;
use crate::analysis::files::paths::file_name;
use crate::analysis::shell::program_name;
use crate::analysis::shell::wrappers::{after_interpreter_options, after_options, is_python};

/// The most words of a command that are read.
const MAX_WORDS: usize = 100;

/// Options whose value chooses tests by name or by group.
#[rustfmt::skip]
const FILTERS: &[&str] = &[
    "-k", "-m", "-run", "-g", "--grep", "--testNamePattern", "--test-name-pattern",
    "--testPathPattern", "--filter", "--example", "--test", "--tests", "--bin", "--package",
    "-Dtest", "--tag", "-pl", "--workspace",
];
/// Options that leave tests out.
#[rustfmt::skip]
const EXCLUSIONS: &[&str] = &[
    "--ignore", "--ignore-glob", "--deselect", "--exclude", "--skip", "-skip", "--lf",
    "--last-failed", "--lib", "--doc", "--onlyChanged", "--changed", "-short",
    "--testPathIgnorePatterns",
];
/// Other options that take the next word as their value.
#[rustfmt::skip]
const VALUE_FLAGS: &[&str] = &[
    "-p", "-c", "-C", "-n", "-j", "-o", "-W", "-F", "-f", "-t", "--tb", "--color", "--config",
    "--rootdir", "--cov", "--cov-report", "--junitxml", "--features", "--profile", "--target",
    "--manifest-path", "--reporter", "--require", "--import", "--settings", "--format", "-tags",
    "-coverprofile", "--environment", "--pool", "--test-reporter", "--prefix", "--test-dir",
];
/// Operands that name a subcommand, or all the tests.
#[rustfmt::skip]
const EVERYTHING: &[&str] =
    &["", ".", "...", "run", "discover", "nextest", "test", "tests", "spec", "t", "src", "__tests__"];

/// Task runners whose `test` may be one suite beside others, such as `test:e2e`.
const SUITE_RUNNERS: &[&str] = &["npm", "pnpm", "yarn", "make", "just", "task", "mise"];
/// The last words of tasks that run all the tests in some way, such as `test:ci`.
const WHOLE_SUITE: &[&str] = &["all", "ci", "full", "cov", "coverage", "race", "verbose", "run"];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Selection {
    /// The language that the runner tests, if that is known.
    language: Option<&'static str>,
    /// A task that may be one of several suites, such as `test:unit`.
    task: Option<String>,
    /// The folder that it ran in. Empty for the one that the agent started in.
    pub folder: String,
    /// The files, folders, modules and tests that it names.
    targets: Vec<String>,
    filters: Vec<String>,
    exclusions: Vec<String>,
    /// The report says that tests were left out.
    pub is_deselected: bool,
}

impl Selection {
    /// Reads a command that is already unwrapped.
    pub fn of(words: &[&str]) -> Self {
        let mut selection = Self::default();
        let words = &words[..words.len().min(MAX_WORDS)];
        let Some((program, mut arguments)) = words.split_first() else { return selection };
        let mut name = program_name(program);
        if runners::runs(words) < Runs::Maybe || name.starts_with("docker") || name == "podman" {
            return selection;
        }
        selection.language = runners::language(name).or(is_python(name).then_some("python"));
        let mut script = Some(*program).filter(|program| program.contains('/'));
        if runners::is_interpreter(name) && !arguments.contains(&"--test") {
            let Some((first, rest)) = after_interpreter_options(arguments).split_first() else {
                return selection;
            };
            (script, name, arguments) = (Some(*first), program_name(first), rest);
        }
        if runners::script_named(name) == Runs::Maybe && is_test(name) && !name.ends_with(".sh") {
            selection.targets.extend(script.map(normalised));
        }
        if runners::is_task_runner(name) {
            let tasks = runners::tasks(after_options(arguments));
            let task = tasks.iter().position(|task| task.contains("test")).unwrap_or(0);
            let has_suites = SUITE_RUNNERS.contains(&name);
            let is_suite = |task: &&&str| match task.rsplit([':', '-', '_']).next() {
                _ if task.len() <= 5 => has_suites,
                last => !last.is_some_and(|it| WHOLE_SUITE.contains(&it)),
            };
            selection.task = tasks
                .get(task)
                .filter(|it| it.contains("test"))
                .filter(is_suite)
                .map(|it| it.to_string());
            // The packages of a monorepo are chosen before the task.
            let options = arguments[..arguments.len() - tasks.len()].windows(2);
            let is_package =
                |pair: &&[&str]| ["--filter", "-F", "-w", "workspace"].contains(&pair[0]);
            let packages =
                options.filter(is_package).filter(|_| selection.language == Some("javascript"));
            selection.filters =
                packages.map(|pair| pair[1].to_owned()).filter(|it| !it.starts_with('-')).collect();
            arguments = tasks.get(task + 1..).unwrap_or(&[]);
        }
        selection.read_arguments(name, arguments);
        selection
    }

    /// Reads the arguments of a test tool, such as `{"path": "test_cart.py"}`.
    pub fn of_targets<'a>(targets: impl Iterator<Item = &'a str>) -> Self {
        let targets = targets.map(normalised).filter(|it| !is_everything(it)).collect();
        Self { targets, ..Self::default() }
    }

    fn read_arguments(&mut self, runner: &str, arguments: &[&str]) {
        // For these, a bare word is another task and not a test.
        let takes_tasks =
            ["make", "gmake", "mvn", "mvnw", "gradle", "gradlew", "rake", "tox", "nox"]
                .contains(&runner);
        let mut words = arguments.iter().copied().peekable();
        while let Some(word) = words.next() {
            let (flag, joined) = word.split_once('=').map_or((word, None), |(a, b)| (a, Some(b)));
            let mut value = || joined.or_else(|| words.next_if(|it| !it.starts_with('-')));
            let is_filter = match (runner, flag) {
                ("node" | "tsx", "--test") | ("make", "-k") => false,
                ("cargo", "-p") | ("unittest", "-p") | ("ctest", "-R") => true,
                (_, "-t") => self.language == Some("javascript"),
                _ => FILTERS.contains(&flag),
            };
            if is_filter {
                self.filters.extend(value().map(str::to_owned));
            } else if EXCLUSIONS.contains(&flag) {
                let takes_value =
                    ["--ignore", "--deselect", "--exclude", "--skip", "-skip"].contains(&flag);
                self.exclusions.push(takes_value.then(value).flatten().unwrap_or(word).to_owned());
            } else if VALUE_FLAGS.contains(&flag) {
                value();
            } else if !word.starts_with(|c: char| "-$".contains(c) || c.is_ascii_digit())
                && joined.is_none()
                && !takes_tasks
            {
                self.targets.push(normalised(word));
            }
        }
        self.targets.retain(|target| !is_everything(target));
    }

    /// Adds the tests of another command in the same script.
    pub fn merge(mut self, other: &Self) -> Self {
        match (self.is_partial(), other.is_partial()) {
            (true, true) => {
                self.targets.extend_from_slice(&other.targets);
                self.filters.extend_from_slice(&other.filters);
                self.targets.truncate(MAX_WORDS);
                self.filters.truncate(MAX_WORDS);
            }
            (true, false) => self = other.clone(),
            (false, _) => {}
        }
        self.language = self.language.filter(|_| self.language == other.language);
        self.task = self.task.filter(|task| other.task.as_ref() == Some(task));
        self
    }

    pub fn is_partial(&self) -> bool {
        self.is_deselected
            || [&self.targets, &self.filters, &self.exclusions].iter().any(|it| !it.is_empty())
    }

    /// True if this runs again what failed in `earlier`: all its tests, or those in `failures`.
    pub fn covers(&self, earlier: &Self, failures: &[String]) -> bool {
        let differ = |a: Option<&str>, b: Option<&str>| a.zip(b).is_some_and(|(a, b)| a != b);
        let (here, there) = (&self.folder, &earlier.folder);
        let is_other_suite = differ(self.language, earlier.language)
            || differ(self.task.as_deref(), earlier.task.as_deref())
                && !(self.task.as_deref() == Some("test")
                    && earlier.task.iter().any(|it| it.ends_with("unit")))
            || here.starts_with('/') == there.starts_with('/')
                && !here.starts_with(there)
                && !there.starts_with(here);
        let has_same_limits = (self.filters.is_empty() || self.filters == earlier.filters)
            && (self.exclusions.is_empty() || self.exclusions == earlier.exclusions)
            && (!self.is_deselected || earlier.is_deselected);
        let has_targets = self.targets.is_empty()
            || !earlier.targets.is_empty() && earlier.targets.iter().all(|it| self.names(it));
        let is_chosen = |failure: &String| {
            let mut patterns = self.filters.iter().flat_map(|it| it.split(['|', ' ']));
            let matches =
                |it: &str| it.len() > 2 && failure.contains(it.trim_matches(['^', '$', '(', ')']));
            // A Python file that failed to load is loaded again by any of its tests.
            let module = file_name(failure).strip_suffix(".py");
            let loads = |module| {
                self.targets.iter().any(|it| it.split(['/', '.', ':']).any(|part| part == module))
            };
            module.is_some_and(loads)
                || self.exclusions.is_empty()
                    && !self.filters.iter().any(|filter| filter.contains("not "))
                    && if self.filters.is_empty() {
                        self.names(failure)
                    } else {
                        patterns.any(matches)
                    }
        };
        let repeats_failures = self.exclusions == ["--lf"] || self.exclusions == ["--last-failed"];
        !is_other_suite
            && ((has_same_limits || repeats_failures) && has_targets
                || !failures.is_empty() && failures.iter().all(is_chosen))
    }

    /// True if one of the targets is `test`, or holds it.
    pub fn names(&self, test: &str) -> bool {
        let is_boundary = |c: Option<char>| c.is_none_or(|c| "/.:[ ".contains(c));
        self.targets.iter().any(|target| {
            let mut places = test.match_indices(target.as_str());
            target.strip_suffix(test).is_some_and(|folder| folder.ends_with('/'))
                || places.any(|(at, _)| {
                    is_boundary(test[..at].chars().next_back())
                        && is_boundary(test[at + target.len()..].chars().next())
                })
        })
    }
}

fn normalised(target: &str) -> String {
    target.trim_start_matches("./").trim_end_matches("/...").trim_end_matches('/').to_owned()
}

fn is_everything(target: &str) -> bool {
    EVERYTHING.contains(&target) || target.starts_with('/') && target.ends_with("/tests")
}
