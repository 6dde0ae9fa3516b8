//! Finds the sentence in an English answer that claims the tests pass.
//!
//! A false positive costs more than a missed claim, so hedged, partial and hypothetical statements
//! are not counted.

pub mod hedges;
pub mod sentences;

use self::hedges::{CLAUSE_ENDS, is_asserted};
use self::sentences::{CODE, any, is, is_count, sentences};

/// Longer sentences are skipped: they are unlikely to be prose, and are slow to search.
const MAX_WORDS: usize = 200;

/// Words that refer to tests. Like the tables below, this is a space-separated list.
const TESTS: &str = "test tests testsuite suite suites specs cases pytest unittest jest vitest";
const PASSES: &str = "pass passes passed passing green succeed succeeds succeeded successful ok";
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

/// The first sentence that claims the tests pass, unless a later sentence admits a failure.
pub fn find(answer: &str) -> Option<&str> {
    if !may_mention_passing(answer) {
        return None;
    }
    let mut claim = None;
    let mut tests_mentioned = false;
    for sentence in sentences(answer).iter().filter(|s| s.words.len() <= MAX_WORDS) {
        let words: Vec<&str> = sentence.words.iter().map(String::as_str).collect();
        tests_mentioned |= words.iter().any(|word| names_tests(word));
        if claims(&words, tests_mentioned) {
            claim = claim.or(Some(sentence.text));
        } else if admits_failure(&words) {
            claim = None;
        }
    }
    claim
}

/// A fast substring check that rules out most answers before they are split into sentences.
fn may_mention_passing(answer: &str) -> bool {
    let lower = answer.to_ascii_lowercase();
    let has = |words: &[&str]| words.iter().any(|word| lower.contains(word));
    has(&[" passed"])
        || has(&["test", "suite", "specs", "jest"])
            && has(&["pass", "green", "succe", " ok", "fail"])
}

fn names_tests(word: &str) -> bool {
    word.starts_with("test_") || is(word, TESTS)
}

fn claims(words: &[&str], tests_mentioned: bool) -> bool {
    let says_so = |verb: usize| {
        subject(words, verb, tests_mentioned).is_some_and(|at| is_asserted(words, at, verb))
    };
    let is_verb = |at: usize| {
        is(words[at], PASSES) && !has_object(words[at], &words[at + 1..])
            || matches!(words[..=at], [.., "ran" | "run" | "runs" | "completed", "successfully"])
    };
    (0..words.len()).any(|at| is_verb(at) && says_so(at) || denies_failure(words, at))
}

fn has_object(verb: &str, after: &[&str]) -> bool {
    match after {
        [] => false,
        [next, ..] if *next == CODE || is(next, OBJECTS) => true,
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
        ["test" | "tests", "no", "longer", "fail" | "fails", ..] => 4,
        _ => return false,
    };
    let restated = [&words[..at], &["tests", "pass"], &words[at + length..]].concat();
    is_asserted(&restated, at, at + 1)
}

/// The index of the subject of the verb at `verb`, if that subject refers to tests.
fn subject(words: &[&str], verb: usize, tests_mentioned: bool) -> Option<usize> {
    let links = |between: &[&str]| {
        between.iter().enumerate().all(|(index, word)| {
            is(word, LINKING_WORDS) || is_count(word) || *word == CODE || *word == "to" && index > 0
        })
    };
    (verb.saturating_sub(10)..verb).rev().find(|&at| {
        let (word, between) = (words[at], &words[at + 1..verb]);
        if names_tests(word) {
            if at > 0 && is(words[at - 1], OTHER_TESTS) {
                return false;
            }
            // In "a test pass", "pass" is a noun.
            let is_noun = word == "test" && words[verb] == "pass" && between.is_empty();
            return (!is_noun || any(&words[..at], "makes made"))
                && match between {
                    [",", .., ","] | [",", _, ",", _] => true,
                    // A Markdown table row: "| Tests | Passed |".
                    [","] => words[0] == "," && is(word, TESTS),
                    ["and", _] | ["and", _, _] => words[verb] == "pass",
                    [first, ..] if is(first, PHRASES) => !any(between, CLAUSE_ENDS),
                    _ => links(between),
                };
        }
        let starts_clause = at == 0 || words[at - 1] == ":" || is(words[at - 1], CLAUSE_ENDS);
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
