//! Finds where an answer says, in English and as a fact, that tests pass.
//!
//! A false alarm costs more than a missed claim, so whatever is hedged, partial or
//! hypothetical is no claim.

pub mod hedges;
pub mod sentences;

use self::hedges::{CLAUSE_ENDS, is_asserted};
use self::sentences::{CODE, any, is, is_count, sentences};

/// A longer run of words is no sentence, and would cost time to search.
const MAX_WORDS: usize = 200;

/// Each table is a list of words with a space between them.
const TESTS: &str = "test tests testsuite suite suites specs cases pytest unittest jest vitest";
const PASSES: &str = "pass passes passed passing green succeed succeeds succeeded successful ok";
/// Subjects that mean tests once tests have been mentioned.
const PRONOUNS: &str = "they all both everything them it which";
/// What may stand between the tests and their passing.
const LINKS: &str = ": are is were was have has been do does did now all both still also again \
    currently already indeed finally fully successfully cleanly ran run runs continue continues \
    remain remains stay stays came come comes back completed finished went result results status";
/// What starts a phrase about the tests: "the tests *in cart.py* pass".
const PHRASES: &str = "in for of from under across including that i we you";
/// After these, "pass" means to hand over.
const OBJECTS: &str = "a an the it its their them his her through to none null data arguments";
/// After "pass" or "passes", any word but these or an adverb is what is handed over.
const FOLLOWERS: &str = ": , and but so because since as although though while then now again too \
    still fine well ok okay green clean here there today yet once twice both each every all just \
    even with without in on under for after before when at across against via using per from \
    except including unchanged like if unless until only together plus which i we this";
/// Tests of other things than software.
const OTHER_TESTS: &str = "blood lab laboratory medical urine liver thyroid allergy pregnancy drug \
    covid hearing eye emissions driving soil water school";

/// The sentence that makes the claim.
pub fn find(answer: &str) -> Option<&str> {
    if !mentions_the_subject(answer) {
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

/// Rules out nearly every other text at the speed of a byte search.
fn mentions_the_subject(answer: &str) -> bool {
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
        [next, ..] => !is(next, FOLLOWERS) && !next.ends_with("ly"),
    }
}

/// "No tests fail", "no failing tests", "no test failures".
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

/// Where the subject of the verb at `verb` stands, if it is tests.
fn subject(words: &[&str], verb: usize, tests_mentioned: bool) -> Option<usize> {
    let links = |between: &[&str]| {
        between.iter().enumerate().all(|(index, word)| {
            is(word, LINKS) || is_count(word) || *word == CODE || *word == "to" && index > 0
        })
    };
    (verb.saturating_sub(10)..verb).rev().find(|&at| {
        let (word, between) = (words[at], &words[at + 1..verb]);
        if names_tests(word) {
            if at > 0 && is(words[at - 1], OTHER_TESTS) {
                return false;
            }
            // "A test pass" is a noun.
            let is_noun = word == "test" && words[verb] == "pass" && between.is_empty();
            return (!is_noun || any(&words[..at], "makes made"))
                && match between {
                    [",", .., ","] | [",", _, ",", _] => true,
                    // A table's row: "| Tests | Passed |".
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
    // "I added a test where login fails" says what the test is about.
    let describes = any(words, "added adds wrote covers checks asserts verifies")
        && any(words, "where how case asserts verifies")
        && !any(words, "but still");
    words.iter().any(|word| names_tests(word))
        && (words.windows(2).any(fails_now) || is_failed_row)
        && !describes
        && !any(words, "no none not without if when before old previously that")
}
