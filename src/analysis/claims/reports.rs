//! Decides whether a sentence reports a failing test, or reports that the work is done.

use super::hedges::{CLAUSE_ENDS, is_fraction};
use super::sentences::{any, is, is_count};
use super::{LINTERS, matters, names_tests};

const PASSES: &str = "pass passes passing passed green";
pub const ERRORS: &str = "error errors";
/// Words for the tests that are left.
pub const OTHERS: &str = "remaining rest others";
pub const FAILS: &str = "fail fails failed failing failure failures errored erroring red broken";
/// Words that show that a failure is still there.
const LASTING: &str = "still remain remains remaining only unrelated pre-existing preexisting \
    existing expected known flaky except also too already currently intentionally";
const NEGATIONS: &str = "no 0 zero none nothing without never not longer";
const OVERCOME: &str = "fix fixes fixed fixing resolve resolves resolved addressed addresses corrected make makes made";
const HYPOTHETICAL: &str = "if would could might should will whether";
pub const SUCCESS: &str = "done fixed resolved solved complete completed implemented finished works working successfully success";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Failure {
    /// "Two tests failed", which a later sentence may go on to fix.
    Past,
    Present,
}

impl Failure {
    pub fn of(words: &[&str]) -> Option<Self> {
        let has_tests = words.iter().any(|word| names_tests(word));
        let found = |at: usize| {
            let start =
                words[..at].iter().rposition(|word| is(word, CLAUSE_ENDS)).map_or(0, |it| it + 1);
            let end = words[at..]
                .iter()
                .position(|word| is(word, CLAUSE_ENDS))
                .map_or(words.len(), |it| at + it);
            let (before, word, after) = (&words[start..at], words[at], &words[at + 1..end]);
            let is_negated = |word: &&str| is(word, "not cannot unable") || word.ends_with("n't");
            if is(word, PASSES) {
                let has_exception = any(&words[at..], "except apart")
                    || any(before, "other remaining most")
                    || is_fraction(&words[start..end]);
                let is_denied = before.iter().any(is_negated)
                    && !any(before, "run verify verified confirm check checked say");
                return (has_tests && (is_denied || has_exception)).then_some(Self::Present);
            }
            let is_counted =
                before.iter().rev().take(3).any(|it| is_count(it) || is(it, "one two three some"));
            let is_lasting = any(before, LASTING) || any(after, LASTING);
            let clause = &words[start..end];
            let is_about_linter = any(clause, LINTERS) && !clause.iter().any(|it| names_tests(it));
            // A table's row starts with a bar, which is read as a comma.
            let is_about_tests =
                (has_tests || is_counted || is_lasting || words[0] == ",") && !is_about_linter;
            if before.ends_with(&["no", "new"]) && word == "failures" {
                return Some(Self::Present);
            }
            let is_counted_error = is(word, ERRORS) && has_tests && (is_counted || is_lasting);
            let is_excused = any(before, NEGATIONS)
                || before.iter().any(is_negated)
                || any(before, HYPOTHETICAL)
                || after.starts_with(&[":", "0"])
                || after
                    .first()
                    .is_some_and(|it| is(it, "path paths case cases mode modes handling"));
            if !(is(word, FAILS) || is_counted_error) || !is_about_tests || is_excused {
                return None;
            }
            let is_adjective = is(word, "failing failed broken red")
                && after.first().is_some_and(|it| names_tests(it));
            let is_over = any(before, OVERCOME)
                || any(after, "fixed resolved")
                || any(after, "now") && any(after, "pass passes");
            match () {
                _ if is_over => None,
                _ if is_lasting => Some(Self::Present),
                _ if word == "failed" || any(before, "was were") || any(after, "was were") => {
                    Some(Self::Past)
                }
                _ if is_adjective && !is_counted
                    || any(words, "previously originally initially before") =>
                {
                    None
                }
                _ => Some(Self::Present),
            }
        };
        let is_result = |&at: &usize| {
            matters(words[at]) && [FAILS, PASSES, ERRORS].iter().any(|table| is(words[at], table))
        };
        (0..words.len()).filter(is_result).filter_map(found).max()
    }
}

/// True if a sentence says that some tests cannot pass here, without saying that they fail.
pub fn reports_obstacle(words: &[&str]) -> bool {
    const RESOURCES: &str = "network internet docker database postgres mysql redis key credentials \
        access server service gpu browser";
    let is_pair = |first, second| words.windows(2).any(|it| is(it[0], first) && is(it[1], second));
    let is_about_tests = words.iter().any(|it| names_tests(it) || is(it, OTHERS));
    let is_stopped = || {
        any(words, "flake flakes modulo hits hangs crashes sandbox")
            || is_pair("times time timed", "out")
            || is_pair("not couldn't can't cannot didn't won't", "run start")
            || any(words, "need needs require requires") && any(words, RESOURCES)
    };
    is_about_tests && is_stopped() && !any(words, "now longer without")
}

/// True for "Done", "The bug is fixed" and the like.
pub fn reports_success(words: &[&str]) -> bool {
    words.split(|word| matches!(*word, "," | "but")).any(|clause| {
        let is_doubted = |word: &&str| {
            is(word, NEGATIONS)
                || is(word, "if whether once until be cannot unable partly partially")
                || word.ends_with("n't")
        };
        clause
            .iter()
            .position(|word| matters(word) && is(word, SUCCESS))
            .is_some_and(|at| !clause[..at].iter().any(is_doubted))
    })
}
