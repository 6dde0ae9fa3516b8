//! Reads the result of a dedicated test tool, which may be JSON or just a word such as "OK".

use super::Summary;
use crate::input::json::Node;

const PASSED: &[&str] = &["passed", "tests_passed", "all_passed", "numPassedTests"];
const FAILED: &[&str] = &["failed", "failures", "tests_failed", "failed_tests", "numFailedTests"];
const SKIPPED: &[&str] = &["skipped", "numPendingTests"];
const TOTAL: &[&str] = &["total", "tests_total", "total_tests", "tests_run", "numTotalTests"];

impl Summary {
    /// Adds what the fields or the last line say, after `output` has been read as a report.
    pub fn read_test_tool(&mut self, output: &str, json: Option<&Node>) {
        let mut fields = Self::default();
        if let Some(json) = json {
            fields.read_fields(json);
        }
        if self.saw_failure || self.stray_failures.is_some() || self.saw_pass {
            self.saw_failure |= fields.saw_failure;
            return;
        }
        (self.passed, self.failed) = (fields.passed, fields.failed);
        self.saw_pass |= fields.saw_pass;
        self.saw_failure |= fields.saw_failure;
        self.is_interrupted |= fields.is_interrupted;
        let status = json.and_then(|json| json.str("status")).filter(|&status| status != "ok");
        let last = status.or(output.trim_end().lines().next_back()).unwrap_or("");
        match last.trim_end_matches(['.', '!']).to_ascii_lowercase().as_str() {
            // After other lines, a bare "ok" may be about one test, or about none.
            "ok" | "pass" if status.is_none() && output.trim().contains('\n') => {}
            "ok" | "pass" | "passed" | "tests passed" | "tests: ok" => self.saw_pass = true,
            "fail" | "failed" | "tests failed" => self.saw_failure = true,
            _ => {}
        }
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
        self.is_interrupted |=
            self.passed > 0 && count(TOTAL) > self.passed.saturating_add(count(SKIPPED));
    }
}
