//! Decides which lines of a long listing start folded. The lines that report a failure never do.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use serde::Serialize;

use super::Block;

/// A fold hides at least this many lines.
const MIN_FOLDED: usize = 9;
const LINES_BEFORE_FAILURE: usize = 2;
const LINES_AFTER_FAILURE: usize = 3;

/// Lines `start..end` of a listing, from 0.
#[derive(Debug, PartialEq, Serialize)]
pub struct Stretch {
    pub start: usize,
    pub end: usize,
    pub folded: bool,
}

/// Splits `lines` lines so that the first `head`, the last `tail` and those around each of
/// `failures` stay in view.
pub fn stretches(lines: usize, head: usize, tail: usize, failures: &[usize]) -> Vec<Stretch> {
    let around = |at: &usize| at.saturating_sub(LINES_BEFORE_FAILURE)..at + 1 + LINES_AFTER_FAILURE;
    let mut shown: Vec<Range<usize>> = failures.iter().map(around).collect();
    shown.extend([0..head, lines.saturating_sub(tail)..lines]);
    shown.sort_by_key(|range| range.start);
    let mut stretches: Vec<Stretch> = Vec::new();
    for Range { start, end } in shown {
        let end = end.min(lines);
        match stretches.last_mut() {
            Some(last) if start < last.end + MIN_FOLDED => last.end = last.end.max(end),
            last => {
                let fold = last.map(|last| Stretch { start: last.end, end: start, folded: true });
                stretches.extend(fold.into_iter().chain([Stretch { start, end, folded: false }]));
            }
        }
    }
    stretches
}

/// True for a line in which a test runner or a compiler names a failure or its cause.
pub fn is_failure(line: &str) -> bool {
    static FAILURE: LazyLock<Regex> = LazyLock::new(|| {
        let signs = [
            r"^E  |^> {3}|^_{3,} .+ _{3,}$|^\s*not ok |^\s*[✕✗✘×✖●❌]|^\s*[0-9]+\) ",
            r"(?-u:\b)(?:FAIL|FAILED|FAILURES?)(?-u:\b)|^\W*ERROR(?-u:\b)",
            r"[A-Za-z](?:Error|Exception|Failure)(?::|$| \[)|[Aa]ssertion.{0,200}failed|panicked at",
            r"(?:^|: )\s*(?:[Ee]rror|[Ff]atal error|panic|Failure|Failed)(?:[:\[ ]|$)",
            r"^\s*(?:[Ee]xpected|[Rr]eceived|[Aa]ctual|left|right|got|want) ?:|_test\.go:[0-9]+:",
            r"(?:^|\s)[1-9][0-9]* (?:tests? )?(?:failed|failing|failures?)(?-u:\b)",
            r"^#\s+(?:Failed test|got:|expected:)|\.\.\. ERROR$|[Ee]rrors? occurred|failed to parse",
            r"^# fail +[1-9]|^BEGIN failed",
        ];
        Regex::new(&signs.join("|")).expect("the pattern is valid")
    });
    FAILURE.is_match(line)
}

/// Notes the first `limit` lines of each listing that report a failure.
pub fn mark_failures(blocks: &mut [Block], limit: usize) {
    for block in blocks {
        match block {
            Block::Listing(listing) => {
                let lines = listing.text.split('\n').enumerate();
                let failures = lines.filter(|(_, line)| is_failure(line)).map(|(at, _)| at);
                listing.failures = failures.take(limit).collect();
            }
            Block::Fields { rows } => {
                rows.iter_mut().for_each(|row| mark_failures(&mut row.blocks, limit));
            }
            _ => {}
        }
    }
}

/// Returns the text of the lines that [`mark_failures`] noted.
pub fn failure_lines(blocks: &[Block]) -> Vec<String> {
    let of_block = |block: &Block| match block {
        Block::Listing(listing) if !listing.failures.is_empty() => {
            let lines: Vec<&str> = listing.text.split('\n').collect();
            listing.failures.iter().map(|&at| lines[at].to_owned()).collect()
        }
        Block::Fields { rows } => rows.iter().flat_map(|row| failure_lines(&row.blocks)).collect(),
        _ => Vec::new(),
    };
    blocks.iter().flat_map(of_block).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn folds(lines: usize, failures: &[usize]) -> Vec<(usize, usize)> {
        let all = stretches(lines, 16, 12, failures);
        assert_eq!(all.iter().map(|it| it.end - it.start).sum::<usize>(), lines);
        all.iter().filter(|it| it.folded).map(|it| (it.start, it.end)).collect()
    }

    #[test]
    fn a_failure_splits_the_fold_and_a_short_gap_stays_open() {
        assert_eq!(folds(1, &[0]), []);
        assert_eq!(folds(36, &[]), []);
        assert_eq!(folds(37, &[]), [(16, 25)]);
        assert_eq!(folds(100, &[50]), [(16, 48), (54, 88)]);
        assert_eq!(folds(100, &[20, 50, 60, 99]), [(24, 48), (64, 88)]);
    }

    #[test]
    fn failures_are_told_from_passes() {
        for line in [
            "E   assert 1 == 2",
            "AssertionError: 0 != 150",
            "--- FAIL: TestFare (0.00s)",
            "    fare_test.go:12: got 0",
            "thread 'fare' panicked at src/lib.rs:4:5:",
            "not ok 3 - rounds up",
            "  ● fares › rounds up",
            "    Expected: 150",
            "  1) Fare rounds up",
            "#   Failed test at t/a.t line 1.",
            "An error occurred while loading ./spec/a_spec.rb.",
            "src/a.c:3:1: error: no such type",
        ] {
            assert!(is_failure(line), "{line}");
        }
        for line in ["test_error_path PASSED", "test fails_fast ... ok", "5 passed; 0 failed"] {
            assert!(!is_failure(line), "{line}");
        }
    }
}
