//! Reads a test runner's report from its summary lines.

pub mod runners;
pub mod tally;

use self::tally::{after, sum_of, tally};
use super::TestReport;
use super::steps::output::{strip_ansi, strip_prefix_ignore_case};
use crate::input::json::Node;

/// Longer lines are skipped, as no runner's summary line is this long.
const MAX_LINE: usize = 300;

const PASSED: &[&str] = &["passed", "tests_passed", "all_passed", "numPassedTests"];
const FAILED: &[&str] = &["failed", "failures", "tests_failed", "failed_tests", "numFailedTests"];
const SKIPPED: &[&str] = &["skipped", "numPendingTests"];
const TOTAL: &[&str] = &["total", "tests_total", "total_tests", "tests_run", "numTotalTests"];

/// The combined counts of all the test summaries in one command's output.
#[derive(Debug, Default)]
pub struct Summary {
    passed: u64,
    failed: u64,
    /// Set by lines that give a result, with or without a count.
    saw_pass: bool,
    saw_failure: bool,
    /// The run was interrupted or ran no tests, so its passes do not count as success.
    inconclusive: bool,
    /// The count of unittest's `Ran N tests`, whose result comes on a later line.
    ran: Option<u64>,
    /// cargo started a test binary and has not printed its result.
    unfinished: bool,
    /// A runner's own summary was seen, so `stray_failures` is ignored.
    saw_summary: bool,
    /// The failures counted from lines like `FAIL to connect` or `2 errors`, which any program may
    /// print. `Some(0)` if such a line gave no count.
    stray_failures: Option<u64>,
}

impl Summary {
    pub fn of(output: &str) -> Self {
        let mut summary = Self::default();
        for line in strip_ansi(output).split(['\n', '\r']) {
            if line.len() <= MAX_LINE {
                summary.read(line.trim_matches([' ', '\t', '=']));
            }
        }
        if let Some(failed) = summary.stray_failures.filter(|_| !summary.saw_summary) {
            summary.saw_failure = true;
            summary.add(0, failed);
        }
        summary.inconclusive |= summary.unfinished;
        summary
    }

    /// Like `of`, for a dedicated test tool, whose result may be JSON or just a word such as "OK".
    pub fn of_test_tool(output: &str, json: Option<&Node>) -> Self {
        let mut summary = Self::of(output);
        let mut fields = Self::default();
        if let Some(json) = json {
            fields.read_fields(json);
        }
        if summary.report() != TestReport::Unreadable {
            summary.saw_failure |= fields.saw_failure;
            return summary;
        }
        fields.inconclusive |= summary.inconclusive;
        let status = json.and_then(|json| json.str("status")).filter(|&status| status != "ok");
        let last = status.or(output.trim_end().lines().next_back()).unwrap_or("");
        match last.trim_end_matches(['.', '!']).to_ascii_lowercase().as_str() {
            // After other lines, a bare "ok" may be about one test.
            "ok" | "pass" if status.is_none() && output.trim().contains('\n') => {}
            "ok" | "pass" | "passed" | "tests passed" | "tests: ok" => fields.saw_pass = true,
            "fail" | "failed" | "tests failed" => fields.saw_failure = true,
            _ => {}
        }
        fields
    }

    /// Reads counts from a JSON result. Each field may be a number, a list of tests or a boolean.
    fn read_fields(&mut self, json: &Node) {
        let count = |keys: &[&str]| {
            json.get_any(keys)
                .map_or(0, |field| field.as_u64().unwrap_or(field.items().len() as u64))
        };
        let flag = |keys: &[&str]| json.get_any(keys).and_then(Node::as_bool);
        self.add(count(PASSED), count(FAILED));
        self.add(0, count(&["errors"]));
        self.saw_pass |= flag(PASSED) == Some(true);
        self.saw_failure |= flag(PASSED) == Some(false) || flag(FAILED) == Some(true);
        self.inconclusive |=
            self.passed > 0 && count(TOTAL) > self.passed.saturating_add(count(SKIPPED));
    }

    pub fn is_mixed(&self) -> bool {
        self.saw_pass && self.saw_failure
    }

    pub fn report(&self) -> TestReport {
        let counted = |count: u64| (count > 0).then_some(count);
        if self.saw_failure {
            TestReport::Failed { failed: counted(self.failed) }
        } else if self.saw_pass && !self.inconclusive {
            TestReport::Passed { passed: counted(self.passed) }
        } else {
            TestReport::Unreadable
        }
    }

    fn add(&mut self, passed: u64, failed: u64) {
        self.passed = self.passed.saturating_add(passed);
        self.failed = self.failed.saturating_add(failed);
        self.saw_pass |= passed > 0;
        self.saw_summary |= passed > 0;
        self.saw_failure |= failed > 0;
    }

    fn read(&mut self, line: &str) {
        let words: Vec<&str> =
            line.split([' ', '\t', ',', ';', '|', '(', ')']).filter(|w| !w.is_empty()).collect();
        match words[..] {
            // unittest
            ["Ran", count, "test" | "tests", "in", ..] => {
                self.ran = count.parse().ok();
                self.inconclusive |= self.ran == Some(0);
            }
            ["OK", ..] if self.ran.is_some() => {
                let ran = self.ran.take().unwrap_or(0);
                let passed = ran.saturating_sub(sum_of(&words, &["skipped="]));
                self.inconclusive |= passed == 0;
                self.add(passed, 0);
            }
            ["FAILED", detail, ..] if detail.contains('=') && line.starts_with("FAILED (") => {
                let counts = line.replace("expected failures=", "");
                let words: Vec<&str> = counts.split([' ', ',', '(', ')']).collect();
                self.saw_failure = true;
                self.add(0, sum_of(&words, &["failures=", "errors="]));
            }
            // PHPUnit
            ["OK", count, "test" | "tests", ..] => self.add(count.parse().unwrap_or(0), 0),
            // go, jest and pytest name what failed, even when the summary is cut off.
            ["FAILURES!", ..] | ["---", "FAIL:", ..] => self.saw_failure = true,
            ["FAIL", place, ..] if place.contains(['/', '.', '[']) || line.contains('\t') => {
                self.saw_failure = true;
            }
            [test, .., "...", "FAIL" | "FAILED" | "ERROR"] if test.starts_with("test") => {
                self.saw_failure = true;
            }
            [test, "FAILED" | "ERROR", ..] if test.contains(".py::") => self.saw_failure = true,
            ["FAIL" | "FAIL:", ..] | [.., "...", "FAIL" | "FAILED"] => self.stray(0),
            ["running", count, "test" | "tests"] if count.parse::<u32>().is_ok() => {
                self.unfinished = true
            }
            ["Running" | "Doc-tests", ..]
                if self.saw_summary && (line.contains(".rs") || words[0] != "Running") =>
            {
                self.unfinished = true;
            }
            ["FAILED", test, ..] if test.contains("::") => self.saw_failure = true,
            ["error:", "test" | "doctest", "failed", ..] => self.saw_failure = true,
            // go: a package and its time
            ["ok", _, time, ..] if time == "cached" || is_duration(time) => {
                self.saw_pass |= !line.contains("[no tests to run]");
                self.saw_summary |= self.saw_pass;
            }
            // node
            ["#" | "ℹ", "pass", count] => self.add(count.parse().unwrap_or(0), 0),
            ["#" | "ℹ", "fail" | "cancelled", count] => self.add(0, count.parse().unwrap_or(0)),
            // cargo, cargo-nextest and deno
            ["test", "result:", _, ref counts @ ..] | ["ok" | "FAILED", ref counts @ ..] => {
                self.unfinished &= counts.is_empty() || tally(counts).is_none();
                self.count(counts);
            }
            ["Summary", ..] if line.contains(" run: ") => {
                self.count(words.rsplit(|word| *word == "run:").next().unwrap_or(&[]));
            }
            // jest and vitest: a file that fails to load has no failed test.
            ["Test", "Suites:" | "Files", ref counts @ ..] | ["Errors", ref counts @ ..] => {
                self.saw_failure |= tally(counts).is_some_and(|(_, failed)| failed > 0);
            }
            // Maven repeats its counts for each class, so they are not added up.
            [.., "Tests", "run:", _, "Failures:", _, "Errors:", _, "Skipped:", _] => {
                let (run, skipped) = (after(&words, "run:"), after(&words, "Skipped:"));
                self.saw_failure |= after(&words, "Failures:") > 0 || after(&words, "Errors:") > 0;
                self.saw_pass |= run > skipped;
            }
            // dotnet
            ["Passed!" | "Failed!", ..] => {
                self.add(after(&words, "Passed:"), after(&words, "Failed:"));
            }
            // CTest
            [_, "tests", "passed", failed, "tests", "failed", "out", "of", total] => {
                let (failed, total) = (failed.parse().unwrap_or(0), total.parse().unwrap_or(0u64));
                self.add(total.saturating_sub(failed), failed);
            }
            ["Tests:" | "Tests", ref counts @ ..] => self.count(counts),
            _ if line.starts_with("!!!") || line.starts_with("error: could not compile") => {
                self.inconclusive = true;
            }
            _ => match strip_prefix_ignore_case(line.trim_end_matches(['.', '!']), "all ") {
                Some("tests passed") => self.saw_pass = true,
                Some(_) => self.count(&words[1..]),
                None => self.count_bare(&words),
            },
        }
    }

    fn stray(&mut self, failed: u64) {
        self.stray_failures = Some(self.stray_failures.unwrap_or(0).saturating_add(failed));
    }

    /// Reads a line of unlabelled counts. Without a duration, it may not be from a test runner.
    fn count_bare(&mut self, words: &[&str]) {
        let Some((passed, failed)) = tally(words) else { return };
        let is_timed =
            words.windows(2).any(|pair| pair[0] == "in" && pair[1].starts_with(char::is_numeric));
        let says_fail = words.iter().any(|word| word.starts_with("fail") && !word.ends_with(':'));
        if passed == 0 && failed > 0 && !is_timed && !says_fail {
            self.stray(failed);
        } else {
            let saw_summary = self.saw_summary || is_timed && passed > 0;
            self.add(passed, failed);
            self.saw_summary = saw_summary;
        }
    }

    fn count(&mut self, words: &[&str]) {
        if let Some((passed, failed)) = tally(words) {
            self.add(passed, failed);
        }
    }
}

fn is_duration(word: &str) -> bool {
    word.trim_end_matches(['m', 's']).parse::<f64>().is_ok() && word.ends_with('s')
}
