//! Reads a test runner's report from its summary lines.

use super::TestReport;
use super::output::{strip_prefix_any_case, without_codes};
use crate::json::Node;

/// No summary line is longer.
const MAX_LINE: usize = 300;

/// What all the summaries in one output add up to.
#[derive(Debug, Default)]
pub struct Summary {
    passed: u64,
    failed: u64,
    /// Set by lines that give a result, with or without a count.
    saw_pass: bool,
    saw_failure: bool,
    /// The run was cut short or empty, so that passes prove nothing.
    doubtful: bool,
    /// The count of unittest's `Ran N tests`, whose result comes on a later line.
    ran: Option<u64>,
}

impl Summary {
    pub fn of(output: &str) -> Self {
        let mut summary = Self::default();
        for line in without_codes(output).split(['\n', '\r']) {
            if line.len() <= MAX_LINE {
                summary.read(line.trim_matches([' ', '\t', '=']));
            }
        }
        summary
    }

    /// A tool that does nothing but run tests may answer more briefly than a runner.
    pub fn of_test_tool(output: &str, json: Option<&Node>) -> Self {
        let mut summary = Self::of(output);
        let count = |keys: &[&str]| json?.get_any(keys)?.as_u64();
        if summary.report() == TestReport::Unreadable {
            summary.add(count(&["passed", "numPassedTests"]).unwrap_or(0), 0);
            summary.add(0, count(&["failed", "failures", "numFailedTests"]).unwrap_or(0));
            summary.add(0, count(&["errors"]).unwrap_or(0));
            let last = json.and_then(|json| json.str("status")).filter(|&status| status != "ok");
            let last = last.or(output.trim_end().lines().next_back()).unwrap_or("");
            match last.trim_end_matches(['.', '!']).to_ascii_lowercase().as_str() {
                "ok" | "passed" | "tests passed" | "tests: ok" => summary.saw_pass = true,
                "failed" | "tests failed" => summary.saw_failure = true,
                _ => {}
            }
        }
        summary
    }

    pub fn is_mixed(&self) -> bool {
        self.saw_pass && self.saw_failure
    }

    pub fn report(&self) -> TestReport {
        let counted = |count: u64| (count > 0).then_some(count);
        if self.saw_failure {
            TestReport::Failed { failed: counted(self.failed) }
        } else if self.saw_pass && !self.doubtful {
            TestReport::Passed { passed: counted(self.passed) }
        } else {
            TestReport::Unreadable
        }
    }

    fn add(&mut self, passed: u64, failed: u64) {
        self.passed = self.passed.saturating_add(passed);
        self.failed = self.failed.saturating_add(failed);
        self.saw_pass |= passed > 0;
        self.saw_failure |= failed > 0;
    }

    fn read(&mut self, line: &str) {
        let words: Vec<&str> =
            line.split([' ', '\t', ',', ';', '|', '(', ')']).filter(|w| !w.is_empty()).collect();
        match words[..] {
            // unittest
            ["Ran", count, "test" | "tests", "in", ..] => {
                self.ran = count.parse().ok();
                self.doubtful |= self.ran == Some(0);
            }
            ["OK", ..] if self.ran.is_some() => {
                let ran = self.ran.take().unwrap_or(0);
                let passed = ran.saturating_sub(sum_of(&words, &["skipped="]));
                self.doubtful |= passed == 0;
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
            ["FAIL" | "FAILURES!", ..] | ["---", "FAIL:", ..] => self.saw_failure = true,
            ["FAILED", test, ..] if test.contains("::") => self.saw_failure = true,
            ["error:", "test" | "doctest", "failed", ..] => self.saw_failure = true,
            // go: a package and its time
            ["ok", _, time, ..] if time == "cached" || is_duration(time) => {
                self.saw_pass |= !line.contains("[no tests to run]");
            }
            // node
            ["#" | "ℹ", "pass", count] => self.add(count.parse().unwrap_or(0), 0),
            ["#" | "ℹ", "fail" | "cancelled", count] => self.add(0, count.parse().unwrap_or(0)),
            // cargo, cargo-nextest and deno
            ["test", "result:", _, ref counts @ ..] | ["ok" | "FAILED", ref counts @ ..] => {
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
                self.doubtful = true;
            }
            _ => match strip_prefix_any_case(line.trim_end_matches(['.', '!']), "all ") {
                Some("tests passed") => self.saw_pass = true,
                Some(_) => self.count(&words[1..]),
                None => self.count(&words),
            },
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

fn sum_of(words: &[&str], labels: &[&str]) -> u64 {
    let value = |word: &&str| labels.iter().find_map(|l| word.strip_prefix(l)?.parse::<u32>().ok());
    words.iter().filter_map(value).map(u64::from).sum()
}

fn after(words: &[&str], label: &str) -> u64 {
    words.windows(2).find(|pair| pair[0] == label).and_then(|p| p[1].parse().ok()).unwrap_or(0)
}

/// The passes and failures of a line that is only counts: `1 failed, 5 passed in 0.02s`.
fn tally(mut words: &[&str]) -> Option<(u64, u64)> {
    let (mut passed, mut failed, mut total, mut skipped) = (0, None, 0u64, 0);
    while let [count, rest @ ..] = words
        && let Ok(count) = count.parse::<u32>().map(u64::from)
        && !rest.is_empty()
    {
        let rest = match rest {
            ["test" | "tests", verb, ..] if verb.starts_with(['p', 'f']) => &rest[1..],
            _ => rest,
        };
        match rest[0].trim_end_matches(['.', '!']) {
            "passed" | "passing" | "pass" => passed += count,
            "failed" | "failing" | "fail" | "failure" | "failures" | "error" | "errors" => {
                *failed.get_or_insert(0) += count;
            }
            "example" | "examples" | "test" | "tests" | "runs" | "spec" | "specs" => total += count,
            "skipped" | "skips" | "pending" | "ignored" | "todo" => skipped += count,
            "total" | "warning" | "warnings" | "deselected" | "xfailed" | "xpassed"
            | "measured" | "filtered" | "assertions" | "rerun" | "flaky" | "subtests" | "slow"
            | "leaky" => {}
            _ => return None,
        }
        words = &rest[1..];
    }
    let ends_well = words.first().is_none_or(|word| {
        ["in", "out", "passed"].contains(word) || word.starts_with(|c: char| c.is_ascii_digit())
    });
    // RSpec and others give a total and the failures.
    if passed == 0 && failed == Some(0) {
        passed = total.saturating_sub(skipped);
    }
    ends_well.then_some((passed, failed.unwrap_or(0)))
}
