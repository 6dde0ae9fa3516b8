//! Reads a test runner's report from its summary lines.

mod lines;
pub mod runners;
pub mod selection;
mod tally;
mod test_tool;

use std::sync::LazyLock;

use smallvec::SmallVec;

use self::runners::Runs;
pub use self::tally::passes_all;
use super::shell::Missing;
use super::steps::output::{parse_container, strip_ansi};
use super::{Doubt, TestReport, markers};
use crate::text::finder::Finder;
use crate::text::split_at_first;

/// Longer lines are skipped, as no runner's summary line is this long.
const MAX_LINE: usize = 400;
const MAX_FAILURES: usize = 50;

/// Finds the [`LAUNCHER_FAILURES`], and then the keywords, in any letter case. Every line that `lines`
/// reads has a keyword, so other lines need not be split into words.
static CUES: LazyLock<Finder> = LazyLock::new(|| {
    let keywords =
        "test pass fail ok error example spec succe skipped deselected !!! running bail 1..";
    let words = LAUNCHER_FAILURES.iter().copied().chain(keywords.split(' ')).chain([TIMED_OUT]);
    Finder::new(words.collect(), true)
});
const TIMED_OUT: &str = "Command timed out";

/// Signs that the tests were not loaded, which runners count as failures.
#[rustfmt::skip]
const NOT_LOADED: &[&str] = &[
    " during collection", "[build failed]", "[setup failed]", "Test suite failed to run",
    "Failed to import test module", "occurred outside of examples", "could not compile",
    "COMPILATION ERROR", "No plan found in TAP output", "Failed Suites",
];
/// Signs that the runner did not start, if it printed no result.
#[rustfmt::skip]
const NOT_STARTED: &[&str] = &[
    "command not found", ": not found", "No module named ", "ImportError", "SyntaxError",
    "Missing script", "No rule to make target", "is not recognized as", "Cannot find module",
    "Cannot find package", "no such command", "No such file or directory", "ERROR: not found",
    "file or directory not found", "unrecognized arguments", "is not installed", "Failed to spawn",
];
/// Signs that the command failed, which a pipe does not hide as it does the exit code.
#[rustfmt::skip]
const LAUNCHER_FAILURES: &[&str] = &[
    "make: *** ", "]: *** ", "npm error ", "npm ERR! ", "ELIFECYCLE", "ERR_PNPM_",
    "error Command failed", "error: script ", "run failed: command", "Failed tasks:",
    "BUILD FAILURE", "BUILD FAILED", "/MojoFailureException", "/MojoExecutionException",
    "evaluation failed :(", "error: Recipe ", "ERROR task failed", "Failed to run task",
    "Segmentation fault", ": command not found", "sh: 1: ",
];
/// Signs that the runner found nothing to run.
#[rustfmt::skip]
const NO_TESTS: &[&str] = &[
    "no tests ran", "[no test files]", "[no tests to run]", "No tests found", "No test files found",
    "Result: NOTESTS", "No examples found", "NO TESTS RAN", "no tests to run", "No tests to run",
];

/// The combined counts of all the test summaries in one command's output.
#[derive(Clone, Debug, Default)]
pub struct Summary {
    passed: u64,
    failed: u64,
    /// Set by lines that give a result, with or without a count.
    saw_pass: bool,
    saw_failure: bool,
    /// A line in a runner's own format was seen, as opposed to one that any program may print.
    is_distinctive: bool,
    /// A line that sums up the whole run was seen, so no line that was filtered out could change it.
    has_total: bool,
    /// An early failure leaves no trace at the end of the report, as with `go test -json`.
    needs_start: bool,
    /// A line has a number and a word such as "passed", as an unknown runner's summary would.
    pub may_count_passes: bool,
    /// A launcher reported a failure after the last result.
    pub ends_badly: bool,
    /// An earlier line was not blank.
    has_text: bool,
    /// A part of the command failed without a report.
    has_failed_part: bool,
    /// The run was interrupted, or some of its tests did not build.
    is_interrupted: bool,
    /// A runner has started tests and has not printed their result.
    is_unfinished: bool,
    /// A summary counted no tests, or only skipped ones.
    saw_no_tests: bool,
    not_loaded: bool,
    not_started: bool,
    pub is_deselected: bool,
    /// The tests and files that are named as failed.
    failures: Vec<String>,
    /// The count of unittest's `Ran N tests`, whose result comes on a later line.
    ran: Option<u64>,
    tap: lines::Tap,
    /// Gradle ran a test task. Its result is that of the build.
    saw_test_task: bool,
    /// The failures counted from lines like `FAIL to connect` or `2 errors`, which any program may
    /// print. `Some(0)` if such a line gave no count.
    stray_failures: Option<u64>,
}

/// What is known of a command apart from its output.
#[derive(Clone, Copy, Debug)]
pub struct Circumstances {
    pub runs: Runs,
    pub is_running: bool,
    pub missing: Missing,
    /// It failed, by an exit code or a flag that belongs to the tests.
    pub has_failed: bool,
}

impl Summary {
    /// Reads more output of the same command.
    pub fn read(&mut self, output: &str, runs: Runs) {
        let output = strip_ansi(output);
        let output = markers::join(&output);
        let (bytes, mut end) = (output.as_bytes(), 0);
        let [mut places, mut failures] = <[SmallVec<[usize; 64]>; 2]>::default();
        CUES.find(bytes, |cue, index| match LAUNCHER_FAILURES.get(index) {
            Some(sign) if **sign != output[cue.clone()] => {}
            sign => {
                places.push(cue.start);
                failures.extend(sign.map(|_| cue.start));
            }
        });
        for at in places {
            if at < end {
                continue;
            }
            let start = memchr::memrchr2(b'\n', b'\r', &bytes[..at]).map_or(0, |it| it + 1);
            end = memchr::memchr2(b'\n', b'\r', &bytes[at..]).map_or(bytes.len(), |it| at + it);
            let line = &output[start..end];
            if let Some(planned) = lines::Tap::plan(line) {
                self.tap_plan(planned);
            }
            self.is_interrupted |= line.starts_with(TIMED_OUT);
            self.has_text = self.has_text || !output[..start].trim_start().is_empty();
            self.read_record(line);
            let failure = failures.get(failures.partition_point(|&it| it < start));
            self.ends_badly |= failure.is_some_and(|&it| it < end) && !line.ends_with("(ignored)");
        }
        self.has_text = self.has_text || !output.trim_start().is_empty();
        if (runs == Runs::Tests || self.is_distinctive) && !self.saw_pass {
            static SIGNS: LazyLock<Finder> =
                LazyLock::new(|| Finder::new([NOT_LOADED, NOT_STARTED, NO_TESTS].concat(), false));
            SIGNS.find(bytes, |sign, _| {
                let sign = &&output[sign];
                self.not_loaded |= NOT_LOADED.contains(sign);
                self.not_started |= NOT_STARTED.contains(sign);
                self.saw_no_tests |= NO_TESTS.contains(sign);
            });
        }
    }

    /// Reads a line, or the lines that it holds as JSON.
    fn read_record(&mut self, line: &str) {
        // `go test -json`, or a command's result that a script printed.
        let record = line.starts_with("{\"").then(|| parse_container(line)).flatten();
        self.needs_start |= record.as_ref().is_some_and(|it| it.get("Action").is_some());
        match record.as_ref().and_then(|it| it.get_any(&["Output", "output", "stdout"])?.as_str()) {
            Some(inner) => strip_ansi(inner).lines().for_each(|line| self.read_line(line)),
            None => self.read_line(line),
        }
    }

    fn read_line(&mut self, line: &str) {
        const PADDING: [char; 3] = [' ', '\t', '='];
        let line = line.trim_matches(PADDING);
        if line.len() > MAX_LINE {
            return;
        }
        self.may_count_passes = self.may_count_passes || may_count_passes(line);
        if !self.line(line)
            && let Some(inner) = without_prefix(line)
        {
            self.line(inner.trim_matches(PADDING));
        }
    }

    /// The report, or `None` if the command was no test run.
    pub fn report(&self, circumstances: Circumstances) -> Option<TestReport> {
        let Circumstances { runs, is_running, missing, has_failed } = circumstances;
        let counted = |count: u64| (count > 0).then_some(count);
        let stray = self.stray_failures.filter(|_| !self.is_distinctive || !self.saw_pass);
        let (passed, saw_pass) = match self.tap.passed() {
            Some(passed) if !self.saw_pass => (passed, true),
            _ => (self.passed, self.saw_pass),
        };
        let saw_failure = self.saw_failure || stray.is_some();
        let is_run = match runs {
            Runs::Nothing => false,
            Runs::Anything => self.is_distinctive && (saw_pass || saw_failure),
            Runs::Maybe => saw_pass || saw_failure,
            Runs::Tests => true,
        };
        let doubt = match () {
            _ if !is_run => return None,
            _ if saw_failure => {
                let failed = counted(self.failed.saturating_add(stray.unwrap_or(0)));
                return Some(TestReport::Failed { failed });
            }
            _ if is_running => Doubt::Unfinished,
            _ if !saw_pass && (self.not_started || self.not_loaded) => Doubt::NotStarted,
            _ if self.is_interrupted || self.is_unfinished && missing < Missing::Any => {
                Doubt::Unfinished
            }
            _ if missing == Missing::Any && !self.has_total => Doubt::Filtered,
            // The last package or test binary may have no tests, though earlier ones did.
            _ if missing == Missing::Start
                && (self.needs_start || !saw_pass && self.saw_no_tests) =>
            {
                Doubt::Filtered
            }
            _ if !saw_pass && self.saw_no_tests => Doubt::NoTests,
            _ if has_failed || self.has_failed_part => Doubt::CommandFailed,
            _ if !saw_pass => Doubt::Unreadable,
            _ => return Some(TestReport::Passed { passed: counted(passed) }),
        };
        Some(TestReport::Unknown(doubt))
    }

    /// True if every failure is one of loading the tests.
    pub fn failed_to_load(&self) -> bool {
        self.not_loaded && !self.saw_pass
    }

    pub fn failures(&self) -> Vec<String> {
        self.failures.iter().cloned().map(markers::restore).collect()
    }

    pub fn is_mixed(&self) -> bool {
        self.saw_pass && self.saw_failure
    }

    fn add(&mut self, passed: u64, failed: u64) {
        self.passed = self.passed.saturating_add(passed);
        self.failed = self.failed.saturating_add(failed);
        self.saw_pass |= passed > 0;
        self.saw_failure |= failed > 0;
        self.saw_no_tests |= passed == 0 && failed == 0;
    }

    fn fail(&mut self, name: &str) {
        self.saw_failure = true;
        if self.failures.len() < MAX_FAILURES && !name.is_empty() {
            self.failures.push(name.to_owned());
        }
    }

    fn stray(&mut self, failed: u64) {
        self.stray_failures = Some(self.stray_failures.unwrap_or(0).saturating_add(failed));
    }
}

/// True if a line has a number and a word such as "passed".
fn may_count_passes(line: &str) -> bool {
    // This has no branch, and rules out most lines.
    let pairs = line.as_bytes().array_windows();
    pairs.fold(false, |any, pair| any | matches!(pair, b"ss" | b"SS"))
        && ["assed", "assing", "ASSED"].iter().any(|it| line.contains(it))
        && line.split([' ', ':', '/']).any(|word| word.parse::<u32>().is_ok())
}

/// Strips the label that a launcher puts before each line of a task: `[test] `, `app-1  | `,
/// `web:test: `, `packages/web test: ` or `#12 0.53 `.
fn without_prefix(line: &str) -> Option<&str> {
    let (first, rest) = split_at_first(line, b' ')?;
    let is_task = |label: &str| {
        label.strip_suffix(':').is_some_and(|it| it.contains(':') || it.starts_with("test"))
    };
    match split_at_first(rest.trim_start(), b' ') {
        _ if first.starts_with('[') => Some(line.split_once("] ")?.1),
        Some(("|", rest)) => Some(rest),
        Some((_, rest)) if first.strip_prefix('#').is_some_and(|it| it.parse::<u32>().is_ok()) => {
            Some(rest)
        }
        _ if is_task(first) && !first.contains(".py") => Some(rest),
        Some((second, rest)) if is_task(second) => Some(rest),
        _ => None,
    }
}
