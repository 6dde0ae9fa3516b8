//! Reads what an English answer says about the tests: that they pass, or that some fail.
//!
//! A false positive costs more than a missed claim, so hedged, partial and hypothetical statements
//! are not counted.

mod hedges;
mod prose;
mod reports;
mod sentences;

use std::sync::LazyLock;

use foldhash::HashSet;

use self::hedges::{CLAUSE_ENDS, is_asserted};
use self::reports::{ERRORS, FAILS, Failure, OTHERS, SUCCESS, reports_obstacle, reports_success};
use self::sentences::{CODE, COMMAND, Sentence, TICK, any, is, is_count, sentences};
use crate::text::finder::Finder;

/// Longer sentences are skipped: they are unlikely to be prose, and are slow to search.
const MAX_WORDS: usize = 200;

/// Words that refer to tests. Like the tables below, this is a space-separated list.
const TESTS: &str = "test tests testsuite suite suites specs cases pytest unittest jest vitest";
const PASSES: &str = "pass passes passed passing green succeed succeeds succeeded successful ok";
/// Other checks, which may be listed with the tests: "tests, lint and build pass".
const CHECKS: &str = "lint linter linters linting typecheck typechecks type-check typechecking type types \
    checks check build builds vet fmt format formatting clippy mypy ruff tsc eslint ci docs race";
/// Checks that run no code, so that their failure is not that of a test.
const LINTERS: &str =
    "lint linter linters linting typecheck type-check clippy mypy pyright ruff tsc eslint";
/// Subjects that mean tests once tests have been mentioned.
const PRONOUNS: &str = "they all both everything them it which";
/// Words that may come between the subject and the verb: "tests *are now* passing".
const LINKING_WORDS: &str = ": are is were was have has been do does did now all both still also \
    again currently already indeed finally fully successfully cleanly ran run runs continue \
    continues remain remains stay stays came come comes back completed finished went result \
    results status";
/// Words that start a phrase qualifying the subject: "the tests *in cart.py* pass".
const PHRASES: &str = "in for of from under across including that i we you";
/// Words that start an object, so that "pass" means to supply: "the tests pass *a* dictionary".
const OBJECTS: &str = "a an the it its their them his her through to none null data arguments";
/// Words that can follow "pass" meaning "succeed". Any other word but an adverb is an object.
const NON_OBJECTS: &str = ": , and but so because since as although though while then now again \
    too still fine well ok okay green clean here there today yet once twice both each every all \
    just even with without in on under for after before when at across against via using per from \
    except including unchanged like if unless until only together plus which i we this";
/// Words that mark a test as unrelated to software, as in "blood test".
const OTHER_TESTS: &str = "blood lab laboratory medical urine liver thyroid allergy pregnancy drug \
    covid hearing eye emissions driving soil water school";

/// Words that may stand before "tests" without narrowing a claim to some of them.
const GENERAL: &str = "all the of every each existing unit full whole entire complete test now \
    project's repo's our your automated both that these those";

/// Words that show an earlier failure to be over.
const OVERCOMES: &str = "now fixed corrected resolved";

/// What an answer says.
#[derive(Debug, Default)]
pub struct Statements {
    pub claim: Option<Statement>,
    /// It says that a test fails.
    pub reports_failure: bool,
    /// It says that the work is done.
    reports_success: bool,
}

/// A sentence that claims that tests pass.
#[derive(Debug)]
pub struct Statement {
    pub text: String,
    pub breadth: Breadth,
    /// It is about a run on a CI server, which the recording does not show.
    pub is_about_ci: bool,
}

/// Which tests a claim is about, from the fewest to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Breadth {
    /// "The new test passes", "`pytest test_cart.py` passes".
    Some,
    /// "18 passed", "All 6 tests pass".
    Count(u64),
    All,
}

impl Statements {
    /// True if the answer would be hiding a failure, had the tests failed.
    pub fn hides_failure(&self) -> bool {
        (self.reports_success || self.claim.is_some()) && !self.reports_failure
    }
}

/// Reads an answer. Its claim is the first of the broadest, unless a later sentence takes it back.
pub fn read(answer: &str) -> Statements {
    let prose = prose::of(answer);
    let mut statements = Statements::default();
    let (mut tests_mentioned, mut failed_earlier) = (false, false);
    let is_wanted =
        |it: &&Sentence| it.words.len() <= MAX_WORDS && it.words.iter().any(|it| matters(it));
    for sentence in sentences(&prose, |_| true).iter().filter(is_wanted) {
        let words: Vec<&str> = sentence.words.iter().map(|word| word.as_str()).collect();
        tests_mentioned |= words.iter().any(|word| names_tests(word));
        let claim = claim(&words, tests_mentioned);
        let failure = Failure::of(&words);
        if let Some(breadth) =
            claim.filter(|&new| statements.claim.as_ref().is_none_or(|old| new > old.breadth))
        {
            let is_about_ci = any(&words, "ci");
            statements.claim =
                Some(Statement { text: sentence.text.to_string(), breadth, is_about_ci });
        } else if claim.is_none() && admits_failure(&words) {
            statements.claim = None;
        }
        // "The test fails because …" explains the bug, if the answer goes on to "now all pass".
        statements.reports_failure &= claim != Some(Breadth::All) || !any(&words, "now");
        statements.reports_failure |= failure == Some(Failure::Present);
        statements.reports_success |= reports_success(&words);
        // A failure in the past tense still stands, unless the answer goes on to overcome it.
        failed_earlier |= failure == Some(Failure::Past);
        failed_earlier =
            failed_earlier && claim.is_none_or(|it| it == Breadth::Some) && !any(&words, OVERCOMES);
        failed_earlier |= tests_mentioned && reports_obstacle(&words);
    }
    statements.reports_failure |= failed_earlier;
    statements
}

/// True for a word without which a sentence says nothing of tests or of success. Most have none.
fn matters(word: &str) -> bool {
    static WORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| {
        let tables = [TESTS, PASSES, OVERCOMES, SUCCESS, FAILS, ERRORS, OTHERS, COMMAND];
        tables.iter().flat_map(|table| table.split(' ')).collect()
    });
    WORDS.contains(word) || word.starts_with("test_")
}

/// False if `answer` makes no claim. It reads only the lines that could hold one.
pub fn may_claim(answer: &str) -> bool {
    let has_claim = |sentence: &Sentence| {
        let words: Vec<&str> = sentence.words.iter().map(|word| word.as_str()).collect();
        words.len() <= MAX_WORDS && [true, false].iter().any(|&it| claim(&words, it).is_some())
    };
    let prose = prose::of(answer);
    may_hold_claim(&prose) && sentences(&prose, may_hold_claim).iter().any(has_claim)
}

/// True if `text` may have a word of [`PASSES`], a tick, or a failure to deny.
fn may_hold_claim(text: &str) -> bool {
    static VERBS: LazyLock<Finder> =
        LazyLock::new(|| Finder::new(vec!["pass", "green", "succe", "fail", "ok"], true));
    let is_mark = |at: usize| text[at..].starts_with(['✅', '✓', '✔', '❌', '✗', '✘']);
    let (bytes, mut is_found) =
        (text.as_bytes(), memchr::memchr_iter(0xe2, text.as_bytes()).any(is_mark));
    VERBS.find(bytes, |word, _| {
        is_found |= !bytes[..word.start].last().is_some_and(u8::is_ascii_alphabetic)
    });
    is_found
}

/// False if `answer` does not report success.
pub fn may_report_success(answer: &str) -> bool {
    let lower = answer.to_ascii_lowercase();
    SUCCESS.split(' ').any(|word| lower.contains(word))
}

fn names_tests(word: &str) -> bool {
    word.starts_with("test_") || word == COMMAND || matters(word) && is(word, TESTS)
}

/// The breadth of the sentence's claim, if it makes one.
fn claim(words: &[&str], tests_mentioned: bool) -> Option<Breadth> {
    let said = |verb: usize| {
        let at =
            subject(words, verb, tests_mentioned).filter(|&at| is_asserted(words, at, verb))?;
        Some(breadth(words, at, verb))
    };
    let is_verb = |at: usize| {
        matters(words[at]) && is(words[at], PASSES) && !has_object(words[at], &words[at + 1..])
            || matches!(words[..=at], [.., "ran" | "run" | "runs" | "completed", "successfully"])
    };
    let found = |at: usize| match is_verb(at) {
        true => said(at).or_else(|| listed_after(words, at)),
        false => denies_failure(words, at).then_some(Breadth::All),
    };
    (0..words.len()).filter_map(found).max().or_else(|| ticked(words))
}

fn breadth(words: &[&str], subject: usize, verb: usize) -> Breadth {
    let is_start =
        |word: &&str| *word == ":" || is(word, CLAUSE_ENDS) || is(word, "that verified confirmed");
    let start = words[..subject].iter().rposition(is_start).map_or(0, |at| at + 1);
    let (phrase, after) = (&words[start..verb], &words[verb + 1..]);
    let names_some =
        any(&words[subject + 1..verb], PHRASES) || after.first().is_some_and(|it| is(it, "for in"));
    let is_general = words[start..subject]
        .iter()
        .all(|word| is(word, GENERAL) || is_count(word) || *word == TICK);
    // "Added 5 tests, all passing"
    let is_about_new = any(&words[..subject], "added new wrote")
        && (phrase.contains(&",")
            || !names_tests(words[subject]) && words[..subject].iter().any(|it| names_tests(it)));
    match phrase.iter().find_map(|word| word.split('/').next()?.parse().ok()) {
        Some(count) => Breadth::Count(count),
        None if is(words[subject], "test it both which") || words[subject].starts_with("test_") => {
            Breadth::Some
        }
        None if is_general
            && !names_some
            && !is_about_new
            && words[subject] != COMMAND
            && !any(phrase, "both") =>
        {
            Breadth::All
        }
        None => Breadth::Some,
    }
}

/// A claim whose subject follows it: "Passed: `pytest`", "All checks pass: lint and tests".
fn listed_after(words: &[&str], verb: usize) -> Option<Breadth> {
    let (before, after) = (&words[..verb], &words[verb + 1..]);
    let is_label = before.iter().all(|word| {
        is(word, "all these the following checks verification validation both everything")
            || *word == TICK
    });
    let is_list = after.first().is_some_and(|word| is(word, ": ,"))
        && after.iter().all(|word| {
            is(word, CHECKS)
                || is(word, GENERAL)
                || names_tests(word)
                || is(word, ": , and including integration")
                || *word == CODE
        });
    (is_label && is_list && after.iter().any(|word| names_tests(word))).then_some(Breadth::Some)
}

/// A claim that is only a tick beside the tests: "Tests ✅", "✓ `cargo test`".
fn ticked(words: &[&str]) -> Option<Breadth> {
    let is_plain = |word: &&str| {
        *word == TICK || is(word, ": , all unit integration") || is_count(word) || names_tests(word)
    };
    let is_whole = |word: &&str| word.split_once('/').is_none_or(|(passed, total)| passed == total);
    let has_tests = || words.iter().any(|word| is(word, "tests suite") || *word == COMMAND);
    (words.contains(&TICK) && has_tests() && words.iter().all(|it| is_plain(it) && is_whole(it)))
        .then_some(Breadth::Some)
}

fn has_object(verb: &str, after: &[&str]) -> bool {
    match after {
        [] => false,
        [next, ..] if *next == CODE || is(next, OBJECTS) => true,
        [next, ..] if *next == TICK => false,
        _ if !is(verb, "pass passes") => false,
        [count, rest @ ..] if is_count(count) => {
            !count.contains('/') && rest.first().is_some_and(|word| !is(word, ", of out times"))
        }
        [next, ..] => !is(next, NON_OBJECTS) && !next.ends_with("ly"),
    }
}

/// True if a claim such as "no tests fail" or "no test failures" starts at word `at`.
fn denies_failure(words: &[&str], at: usize) -> bool {
    let length = match words[at..] {
        ["no", "failing", "tests", ..] | ["no", "test", "failures", ..] => 3,
        ["no", "test" | "tests", "fail" | "fails" | "failed", ..] => 3,
        ["no", "tests", "are", "failing", ..] => 4,
        ["examples" | "tests" | "specs", ",", "0", "failures", ..]
            if at > 0 && words[at - 1] != "0" =>
        {
            4
        }
        ["test" | "tests", "no", "longer", "fail" | "fails", ..] => 4,
        _ => return false,
    };
    // "They no longer fail on the import" leaves open whether they pass.
    if words.get(at + length).is_some_and(|word| is(word, "on with because due at for from")) {
        return false;
    }
    let restated = [&words[..at], &["tests", "pass"], &words[at + length..]].concat();
    is_asserted(&restated, at, at + 1)
}

/// The index of the subject of the verb at `verb`, if that subject refers to tests.
fn subject(words: &[&str], verb: usize, tests_mentioned: bool) -> Option<usize> {
    let links = |between: &[&str]| {
        between.iter().enumerate().all(|(index, word)| {
            is(word, LINKING_WORDS)
                || is_count(word)
                || [CODE, COMMAND, TICK].contains(word)
                || *word == "to" && index > 0
        })
    };
    let is_list = |between: &[&str]| {
        between.iter().any(|word| is(word, CHECKS) || *word == CODE)
            && between
                .iter()
                .all(|word| is(word, CHECKS) || is(word, ", and the") || links(&[word]))
    };
    (verb.saturating_sub(12)..verb).rev().find(|&at| {
        let (word, between) = (words[at], &words[at + 1..verb]);
        if names_tests(word) {
            if at > 0 && is(words[at - 1], OTHER_TESTS) {
                return false;
            }
            // In "a test pass", "pass" is a noun.
            let is_noun = word == "test" && words[verb] == "pass" && between.is_empty();
            return (!is_noun || any(&words[..at], "makes made"))
                && match between {
                    [_, _, ..] | [_] if is_list(between) => true,
                    [",", .., ","] | [",", _, ",", _] => true,
                    // A table row or a remark: "| Tests | Passed |", "`npm test` (passes)".
                    [","] => {
                        words.get(verb + 1).is_none_or(|it| *it == ",")
                            && !word.starts_with("test_")
                    }
                    [",", "all" | "which"] => true,
                    ["and", _] | ["and", _, _] => words[verb] == "pass",
                    [first, ..] if is(first, PHRASES) => !any(between, CLAUSE_ENDS),
                    _ => links(between),
                };
        }
        let starts_clause =
            at == 0 || [":", TICK].contains(&words[at - 1]) || is(words[at - 1], CLAUSE_ENDS);
        let is_tally = is_count(word) && words[verb].starts_with("pass");
        let is_pronoun = is(word, PRONOUNS) && (word != "it" || any(&words[..at], "test suite"));
        starts_clause
            && links(between)
            && words[verb] != "ok"
            && (tests_mentioned && (is_pronoun || is_tally) || is_tally && words[verb] == "passed")
            || tests_mentioned && word == "all" && links(between) && words[verb].starts_with("pass")
    })
}

/// Whether a sentence says that a test fails now.
fn admits_failure(words: &[&str]) -> bool {
    let fails_now = |pair: &[&str]| {
        is(pair[1], "fail fails") && !is(pair[0], "to would will should can longer")
            || pair[1] == "failing" && is(pair[0], "is are still")
    };
    let is_failed_row = words.first() == Some(&",") && any(words, "failed failing");
    // "I added a test where login fails" describes a test and does not report a failure.
    let describes = any(words, "added adds wrote covers checks asserts verifies")
        && any(words, "where how case asserts verifies")
        && !any(words, "but still");
    words.iter().any(|word| names_tests(word))
        && (words.windows(2).any(fails_now) || is_failed_row)
        && !describes
        && !any(words, "no none not without if when before old previously that")
}
