//! The lines of a report that give a result, for each runner.

use smallvec::SmallVec;

use super::Summary;
use super::tally::{after, sum_of, tally};
use crate::analysis::steps::output::strip_prefix_ignore_case;
use crate::text::{ByteSet, contains};

/// The state of a report in the Test Anything Protocol.
#[derive(Clone, Debug, Default)]
pub struct Tap {
    planned: Option<u64>,
    seen: u64,
    passed: u64,
}

impl Tap {
    /// The number of passes, if every planned test has a result and one passed.
    pub fn passed(&self) -> Option<u64> {
        (self.planned == Some(self.seen) && self.passed > 0).then_some(self.passed)
    }

    pub fn plan(line: &str) -> Option<u64> {
        line.trim_start().strip_prefix("1..")?.trim_end().parse().ok()
    }
}

/// How much a line shows.
#[derive(PartialEq)]
enum Weight {
    /// Any program may print it.
    Weak,
    /// Only a test runner prints it.
    Distinctive,
    /// It is distinctive, and sums up the whole run.
    Total,
}

use Weight::{Distinctive, Total, Weak};

/// The bytes that separate words.
static SEPARATORS: ByteSet = ByteSet::of(b" \t,;|()");

impl Summary {
    /// Reads a line. Returns false if it gives no result.
    pub(super) fn line(&mut self, line: &str) -> bool {
        let (mut words, mut start) = (SmallVec::<[&str; 32]>::new(), 0);
        while start < line.len() {
            let length =
                line.as_bytes()[start..].iter().take_while(|&&it| !SEPARATORS.has(it)).count();
            if length > 0 {
                words.push(&line[start..start + length]);
            }
            start += length + 1;
        }
        let readers = [
            Self::python,
            Self::go,
            Self::rust,
            Self::tap,
            Self::javascript,
            Self::others,
            Self::counts,
        ];
        let Some(weight) = readers.iter().find_map(|read| read(self, line, &words)) else {
            return false;
        };
        self.ends_badly = false;
        self.is_distinctive |= weight != Weak;
        self.has_total |= weight == Total;
        self.is_deselected |= words
            .windows(2)
            .any(|pair| ["deselected", "filtered"].contains(&pair[1]) && pair[0] != "0");
        true
    }

    pub(super) fn tap_plan(&mut self, planned: u64) {
        self.tap.planned = Some(self.tap.planned.unwrap_or(0).saturating_add(planned));
        self.is_distinctive |= self.tap.seen > 0;
    }

    /// unittest, and the lines in which pytest names what failed.
    fn python(&mut self, line: &str, words: &[&str]) -> Option<Weight> {
        match *words {
            // An agent whose runs are replayed may leave out the time, which differs in each.
            ["Ran", count, "test" | "tests"] | ["Ran", count, "test" | "tests", "in", ..] => {
                self.ran = Some(count.parse().ok()?)
            }
            ["OK", ..] if self.ran.is_some() => {
                let ran = self.ran.take().unwrap_or(0);
                self.add(ran.saturating_sub(sum_of(words, &["skipped="])), 0);
                return Some(Total);
            }
            ["FAILED", detail, ..] if detail.contains('=') && line.starts_with("FAILED (") => {
                let counts = line.replace("expected failures=", "");
                let words: Vec<&str> = counts.split([' ', ',', '(', ')']).collect();
                let failed = sum_of(&words, &["failures=", "errors="]);
                let others = failed.saturating_add(sum_of(&words, &["skipped="]));
                let passed = self.ran.take().unwrap_or(0).saturating_sub(others);
                self.saw_failure = true;
                self.add(passed, failed);
            }
            ["FAIL:" | "ERROR:", test, place]
                if test.starts_with("test") && line.ends_with(')') =>
            {
                self.fail(&format!(
                    "{}.{test}",
                    place.trim_end_matches(test).trim_end_matches('.')
                ));
            }
            [test, "FAILED" | "ERROR", ..] | ["FAILED" | "ERROR", test, ..]
                if test.contains(".py::") =>
            {
                self.fail(test);
            }
            ["ERROR", file, ..] if file.ends_with(".py") && file.contains("test") => {
                self.fail(file)
            }
            _ if line.starts_with("!!!")
                && (line.contains("Interrupt") || line.contains("Exit")) =>
            {
                self.is_interrupted = true;
            }
            _ => return None,
        }
        Some(Distinctive)
    }

    fn go(&mut self, line: &str, words: &[&str]) -> Option<Weight> {
        let is_time = |word: &str| word == "cached" || is_duration(word);
        match *words {
            ["---", "FAIL:", test, ..] => self.fail(test),
            ["ok", package, time, ..] if is_time(time) && package.parse::<u64>().is_err() => {
                self.saw_pass |= !line.contains("[no tests to run]");
            }
            // It follows the names of the package's tests that failed.
            ["FAIL", package, time] if is_time(time) => {
                let is_bare = |test: &&mut String| test.starts_with("Test");
                let tests = self.failures.iter_mut().filter(is_bare);
                let named = tests.map(|test| *test = format!("{package}:{test}")).count();
                self.fail(if named == 0 { package } else { "" });
            }
            ["FAIL", package, "[build" | "[setup", "failed]"] => self.fail(package),
            // The last line of a run that failed, even if the failure itself is cut off.
            ["FAIL"] if self.is_distinctive => self.saw_failure = true,
            // gotestsum
            ["DONE", total, "test" | "tests", ref rest @ ..] if rest.contains(&"in") => {
                return self
                    .count(&[&[total, "tests", "0", "errors"], rest].concat())
                    .map(|()| Total);
            }
            _ => return None,
        }
        Some(Distinctive)
    }

    /// cargo and cargo-nextest.
    fn rust(&mut self, line: &str, words: &[&str]) -> Option<Weight> {
        match *words {
            ["running", count, "test" | "tests"] if count.parse::<u32>().is_ok() => {
                self.is_unfinished = true
            }
            ["Running" | "Doc-tests", ..]
                if self.is_distinctive && (line.contains(".rs") || words[0] != "Running") =>
            {
                self.is_unfinished = true;
            }
            ["test", name, .., "...", "FAILED"] => self.fail(name),
            ["test", "result:", _, ref counts @ ..] => {
                self.count(counts)?;
                self.is_unfinished = false;
            }
            ["error:", "test" | "doctest", "failed", ..] | ["error:", "test", "run", "failed"] => {
                self.fail("")
            }
            ["error:", _, "target" | "targets", "failed:"] => self.fail(""),
            ["error:", "could", "not", "compile", ..] => {
                self.is_interrupted = true;
                return Some(Weak);
            }
            ["Summary", ..] if line.contains(" run: ") => {
                return self.count(words.rsplit(|word| *word == "run:").next()?).map(|()| Total);
            }
            _ => return None,
        }
        Some(Distinctive)
    }

    /// TAP, with the summaries of node, tape and prove.
    fn tap(&mut self, line: &str, words: &[&str]) -> Option<Weight> {
        let is_number = |word: &str| word.parse::<u32>().is_ok();
        let has_directive = || {
            let directive = line.split_once(" # ").map_or("", |(_, it)| it);
            ["skip", "todo"].iter().any(|word| strip_prefix_ignore_case(directive, word).is_some())
        };
        match *words {
            ["ok", number, ..] | ["not", "ok", number, ..]
                if is_number(number) && words.get(2) != Some(&"passed") =>
            {
                self.tap.seen += 1;
                match words[0] {
                    _ if has_directive() => self.saw_no_tests = true,
                    "ok" => self.tap.passed += 1,
                    _ => self.fail(""),
                }
                return Some(if self.tap.planned.is_some() || words[0] == "not" {
                    Distinctive
                } else {
                    Weak
                });
            }
            ["Bail", "out!", ..] | ["Result:", "FAIL"]
                if words[0] == "Bail" || self.is_distinctive =>
            {
                self.fail("")
            }
            ["#" | "ℹ", "pass" | "PASS:", count] => self.add(count.parse().ok()?, 0),
            ["#" | "ℹ", "fail" | "cancelled" | "FAIL:" | "ERROR:", count] => {
                self.add(0, count.parse().ok()?)
            }
            [files, tests, _, "wallclock", ..] if files.starts_with("Files=") => {
                self.ran = Some(sum_of(&[tests], &["Tests="]));
            }
            ["Result:", "PASS"] if let Some(ran) = self.ran.take() => {
                self.add(ran, 0);
                return Some(Total);
            }
            _ => return None,
        }
        Some(Distinctive)
    }

    /// jest, vitest, mocha, bun, deno and karma.
    fn javascript(&mut self, line: &str, words: &[&str]) -> Option<Weight> {
        match *words {
            ["FAIL", file, ..] if file.contains(".test.") || file.contains(".spec.") => {
                self.fail(file)
            }
            // A file that fails to load has no failed test.
            ["Test", "Suites:" | "Files", ref counts @ ..] | ["Errors", ref counts @ ..] => {
                self.saw_failure |= tally(counts)?.1 > 0;
                return Some(if words[0] == "Test" { Total } else { Weak });
            }
            ["Tests:" | "Tests", ref counts @ ..] if tally(counts).is_some() => {
                self.count(counts)?
            }
            ["ok" | "FAILED", ref counts @ ..] if line.contains('|') => {
                return self.count(counts).map(|()| Total);
            }
            [_, "passing", time] if is_duration(time) => self.count(&words[..2])?,
            ["Ran", _, "test" | "tests", "across", ..] => {}
            // Playwright lists the tests that failed after their count, and before that of passes.
            [project, "›", ..] if project.starts_with('[') => {
                self.needs_start = true;
                return Some(Weak);
            }
            [.., "Executed", count, "of", _, "SUCCESS"]
            | [.., "Executed", count, "of", _, "SUCCESS", _, _, _, _, _] => {
                self.add(count.parse().ok()?, 0);
            }
            _ if contains(line, ": Executed ") && line.contains(" FAILED)") => self.fail(""),
            _ => return None,
        }
        Some(Distinctive)
    }

    fn others(&mut self, line: &str, words: &[&str]) -> Option<Weight> {
        let number = |word: &str| word.parse::<u64>().ok();
        match *words {
            // PHPUnit
            ["OK", count, "test" | "tests", _, "assertion" | "assertions"] => {
                self.add(number(count)?, 0)
            }
            ["FAILURES!" | "ERRORS!"] => self.fail(""),
            ["Tests:", total, "Assertions:", ..] => {
                let failed = after(words, "Failures:").saturating_add(after(words, "Errors:"));
                let total = number(total)?.saturating_sub(after(words, "Skipped:"));
                self.add(total.saturating_sub(failed), failed);
            }
            // Maven repeats its counts for each class, so they are not added up.
            [.., "Tests", "run:", _, "Failures:", _, "Errors:", _, "Skipped:", _] => {
                self.saw_failure |= after(words, "Failures:") > 0 || after(words, "Errors:") > 0;
                self.saw_pass |= after(words, "run:") > after(words, "Skipped:");
            }
            [.., link] if link.ends_with("/MojoFailureException") => {
                self.stray(0);
                return Some(Weak);
            }
            // Gradle
            [">", "Task", task] | [">", "Task", task, "UP-TO-DATE"] if task.ends_with(":test") => {
                self.saw_test_task = true
            }
            ["BUILD", "SUCCESSFUL", ..] if self.saw_test_task => self.saw_pass = true,
            [">", "Task", task, "FAILED"] if task.ends_with(":test") => self.fail(""),
            [_, "test" | "tests", "completed", failed, "failed", ..] => {
                self.add(0, number(failed)?)
            }
            // sbt
            [.., "Tests:", "succeeded", passed, "failed", failed, _, _, _, _, _, _] => {
                self.add(number(passed)?, number(failed)?)
            }
            // dotnet
            ["Passed!" | "Failed!", _, ..] => {
                self.add(after(words, "Passed:"), after(words, "Failed:"))
            }
            // One project or workspace of several may fail before it prints a report.
            _ if contains(line, "): error CS") || line.starts_with("npm error workspace ") => {
                self.has_failed_part = true;
                return Some(Weak);
            }
            ["Test", "summary:", ..] => {
                self.add(after(words, "succeeded:"), after(words, "failed:"))
            }
            // CTest
            [_, "tests", "passed", failed, "tests", "failed", "out", "of", total] => {
                self.add(number(total)?.saturating_sub(number(failed)?), number(failed)?);
            }
            ["100%", "tests", "passed", "out", "of", total] => self.add(number(total)?, 0),
            // GoogleTest
            ["[", "PASSED", "]", count, "test." | "tests."] => self.add(number(count)?, 0),
            ["[", "FAILED", "]", _, ..] => self.fail(""),
            // XCTest repeats its counts for each suite.
            ["Executed", count, "test" | "tests", "with", ..] => {
                let at = words.iter().position(|word| word.starts_with("failure"))?;
                self.saw_failure |= number(words[at - 1])? > 0;
                self.saw_pass |= number(count)? > 0;
            }
            // Catch2 and Dart
            ["All", "tests", "passed", _, "assertion" | "assertions", ..]
            | [_, _, "All", "tests", "passed!"]
                if words[0] == "All" || words[1].starts_with('+') =>
            {
                self.saw_pass = true;
            }
            [.., "Some", "tests", "failed."] if words.len() > 3 => self.fail(""),
            // A hook of pre-commit, which hides the output of one that passes
            [.., last]
                if (last.ends_with(".Passed") || last.ends_with(".Failed"))
                    && last.contains("....")
                    && line.to_ascii_lowercase().contains("test")
                    && !line.contains("name") =>
            {
                match last.ends_with("Passed") {
                    true => self.saw_pass = true,
                    false => self.fail(""),
                }
            }
            _ => return None,
        }
        Some(Distinctive)
    }

    /// Lines of counts, as pytest and RSpec print, and the results of scripts with no runner.
    fn counts(&mut self, line: &str, words: &[&str]) -> Option<Weight> {
        match *words {
            [test, .., "...", "FAIL" | "FAILED" | "ERROR"] if test.starts_with("test") => {
                self.fail("")
            }
            ["FAIL", place, ..] if place.contains(['/', '.', '[']) || line.contains('\t') => {
                self.fail(place)
            }
            ["FAILED", test, ..] if test.contains("::") => self.fail(test),
            ["FAIL" | "FAIL:", ..] | [.., "...", "FAIL" | "FAILED"] => self.stray(0),
            ["tests", "finished:", ref counts @ ..] => return self.count(counts).map(|()| Total),
            _ => match strip_prefix_ignore_case(line.trim_end_matches(['.', '!']), "all ") {
                Some("tests passed") => self.saw_pass = true,
                Some(_) => self.count(&words[1..])?,
                None => return self.count_bare(words),
            },
        }
        Some(Weak)
    }

    fn count_bare(&mut self, words: &[&str]) -> Option<Weight> {
        let (passed, failed) = tally(words)?;
        let is_timed =
            words.windows(2).any(|pair| pair[0] == "in" && pair[1].starts_with(char::is_numeric));
        // Playwright's `11 passed (8.1s)` comes after a line of its own for the failures.
        if let [_, "passed", time] = words
            && is_duration(time)
        {
            self.needs_start |= !self.has_text;
            self.add(passed, 0);
            return Some(Distinctive);
        }
        let is_timed = is_timed || words.last().is_some_and(|last| is_duration(last));
        let says =
            |starts: &[&str]| words.iter().any(|word| starts.iter().any(|it| word.starts_with(it)));
        let says_result = says(&["pass", "fail"]);
        if failed > 0 && passed == 0 && !is_timed && !says_result {
            self.stray(failed);
            return Some(Weak);
        }
        self.add(passed, failed);
        let counts_tests = says(&["example", "test", "spec", "runs"]) && says(&["failure"]);
        Some(match () {
            _ if is_timed && says_result || counts_tests => Total,
            _ if says_result && says(&["test"]) && self.stray_failures.is_none() => Distinctive,
            _ => Weak,
        })
    }

    fn count(&mut self, words: &[&str]) -> Option<()> {
        tally(words).map(|(passed, failed)| self.add(passed, failed))
    }
}

fn is_duration(word: &str) -> bool {
    word.trim_end_matches(['m', 's']).parse::<f64>().is_ok() && word.ends_with('s')
}
