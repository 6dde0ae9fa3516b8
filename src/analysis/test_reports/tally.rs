//! Reads the counts in a line of a test report.

/// Parses a line of counts, such as `1 failed, 5 passed in 0.02s`, into `(passed, failed)`.
pub fn tally(mut words: &[&str]) -> Option<(u64, u64)> {
    let (mut passed, mut failed, mut total, mut skipped) = (0, None, 0u64, 0);
    words.first()?.parse::<u32>().ok().filter(|_| words.len() > 1)?;
    while let [count, rest @ ..] = words
        && let Ok(count) = count.parse::<u32>().map(u64::from)
        && !rest.is_empty()
    {
        let rest = match rest {
            ["test" | "tests", verb, ..] if verb.starts_with(['p', 'f']) => &rest[1..],
            _ => rest,
        };
        match rest[0].trim_end_matches(['.', '!', ':']) {
            "passed" | "passing" | "pass" | "success" | "successes" => passed += count,
            "failed" | "failing" | "fail" | "failure" | "failures" | "error" | "errors" => {
                *failed.get_or_insert(0) += count;
            }
            "example" | "examples" | "test" | "tests" | "runs" | "spec" | "specs" | "doctest"
            | "doctests" | "properties" => total += count,
            "skipped" | "skips" | "pending" | "ignored" | "todo" | "excluded" | "skip" => {
                skipped += count
            }
            "total" | "warning" | "warnings" | "deselected" | "xfailed" | "xpassed"
            | "measured" | "filtered" | "assertions" | "rerun" | "flaky" | "subtests" | "slow"
            | "leaky" => {}
            _ if count == 0 && failed.is_some() => {}
            _ => return None,
        }
        words = match rest {
            // "2 failed: test_a, test_b"
            [label, ..] if label.ends_with(':') && failed.is_some() => &[],
            [_, "/" | ":", rest @ ..] => rest,
            _ => &rest[1..],
        };
    }
    let ends_well = words.first().is_none_or(|word| {
        ["in", "out", "passed", "occurred"].contains(word)
            || word.starts_with(|c: char| c.is_ascii_digit())
    });
    // RSpec and others give a total and the failures.
    if passed == 0 && failed.is_some() {
        passed = total.saturating_sub(skipped).saturating_sub(failed.unwrap_or(0));
    }
    ends_well.then_some((passed, failed.unwrap_or(0)))
}

/// True if `text` is a line of counts with passes and no failures, such as `18 passed in 0.4s`.
pub fn passes_all(text: &str) -> bool {
    let words = text.split([' ', ',', ';', '=', '(', ')']).filter(|w| !w.is_empty());
    text.contains("pass")
        && tally(&words.collect::<Vec<_>>())
            .is_some_and(|(passed, failed)| passed > 0 && failed == 0)
}

pub fn sum_of(words: &[&str], labels: &[&str]) -> u64 {
    let value = |word: &&str| labels.iter().find_map(|l| word.strip_prefix(l)?.parse::<u32>().ok());
    words.iter().filter_map(value).map(u64::from).sum()
}

pub fn after(words: &[&str], label: &str) -> u64 {
    words
        .windows(2)
        .find(|pair| pair[0] == label)
        .and_then(|p| p[1].trim_end_matches('.').parse().ok())
        .unwrap_or(0)
}
