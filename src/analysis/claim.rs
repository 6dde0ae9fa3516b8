//! Finds where an answer says, in English and as a fact, that tests pass.
//!
//! A false alarm costs more than a missed claim, so whatever is hedged, partial or
//! hypothetical is no claim.

use super::sentences::{CODE, sentences};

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
const CLAUSE_ENDS: &str = ", and but so because since as although though while then";

/// Before the verb in its clause, these deny, doubt, limit or merely report it.
const HEDGES: &str = "not no none never neither nor cannot unable without nothing hardly \
    should would will shall may might could can must ought hope hopefully expect expected \
    probably likely presumably maybe perhaps think believe assume assuming suppose seem seems \
    appear appears unsure unclear doubt when whenever before some most only few half other \
    remaining make making get getting keep see check need needs want wants try trying tried \
    please let let's goal says said say claims claimed claim asked according require requires";
/// These reach past "and": "make sure that it builds and the tests pass".
const ADVICE: &str = "ensure ensuring sure verify confirm guarantee whether";
/// Anywhere in the sentence, these make it a condition, or about another time.
const CONDITIONS: &str = "if unless until provided except excepting apart assuming suppose";
const EARLIER: &str = "previously originally initially earlier formerly before";
const FAILS: &str = "fail fails failed failing failure failures errors errored broken red";

fn is(word: &str, table: &str) -> bool {
    table.split(' ').any(|entry| entry == word)
}

fn any(words: &[&str], table: &str) -> bool {
    words.iter().any(|word| is(word, table))
}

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
        is(words[at], PASSES) && !words.get(at + 1).is_some_and(|w| *w == CODE || is(w, OBJECTS))
            || matches!(words[..=at], [.., "ran" | "run" | "runs" | "completed", "successfully"])
    };
    (0..words.len()).any(|at| is_verb(at) && says_so(at) || denies_failure(words, at))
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
            // "A test pass" is a noun.
            let is_noun = word == "test" && words[verb] == "pass" && between.is_empty();
            return (!is_noun || any(&words[..at], "makes made"))
                && match between {
                    [",", .., ","] | [",", _, ",", _] => true,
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

fn is_count(word: &str) -> bool {
    word.split('/').all(|part| part.parse::<u64>().is_ok())
}

fn is_asserted(words: &[&str], subject: usize, verb: usize) -> bool {
    let start =
        |ends: &str| words[..subject].iter().rposition(|w| is(w, ends)).map_or(0, |i| i + 1);
    let clause = &words[start(CLAUSE_ENDS)..verb];
    let (before, after) = (&words[..verb], &words[verb + 1..]);
    let rest_of_clause = after.split(|word| is(word, CLAUSE_ENDS)).next().unwrap_or(&[]);
    let is_now = any(clause, "now") || any(rest_of_clause, "now after");
    let hedged = any(clause, HEDGES)
        || clause.iter().any(|word| word.ends_with("n't") || word.ends_with("'ll"))
        || any(&words[start(", but so")..verb], ADVICE);
    let conditional = any(before, CONDITIONS)
        || any(rest_of_clause, CONDITIONS)
        || any(after, "except apart")
        || any(rest_of_clause, "only")
        || words.windows(2).any(|pair| is(pair[0], "once when after") && pair[1] == "you")
        || words.first() == Some(&"once")
        || rest_of_clause.first() == Some(&"once") && rest_of_clause.get(1) != Some(&"again");
    let in_the_past = !is_now && (any(before, EARLIER) || any(rest_of_clause, EARLIER));
    let partial = is_fraction(&words[start(CLAUSE_ENDS)..verb + 1 + rest_of_clause.len()])
        || reports_failures(after)
        || !is_now && counts_failures(before);
    !(hedged || conditional || in_the_past || partial)
}

/// "5 of 6", "5 out of the 6", "5/6", or none at all.
fn is_fraction(words: &[&str]) -> bool {
    let words: Vec<&str> = words.iter().copied().filter(|word| !is(word, "out the")).collect();
    let is_number =
        |word| is_count(word) || is(word, "one two three four five six seven eight nine");
    any(&words, "0 zero")
        || words.iter().any(|w| is_count(w) && w.split_once('/').is_some_and(|(a, b)| a != b))
        || words.windows(3).any(|w| w[1] == "of" && is_number(w[0]) && w[0] != w[2])
}

/// "2 failed", "1 test fails".
fn counts_failures(words: &[&str]) -> bool {
    let words: Vec<&str> = words.iter().copied().filter(|w| !is(w, "test tests still")).collect();
    let counted = |pair: &[&str]| is_count(pair[0]) && pair[0] != "0";
    words.windows(2).any(|pair| counted(pair) && is(pair[1], "fail fails failed"))
}

/// Whether the words after a claim take part of it back: "…, but one still fails".
fn reports_failures(words: &[&str]) -> bool {
    let excuses = "no 0 zero none nothing without previously formerly that which was were used \
        including earlier originally before";
    let mut clauses = words.split(|word| is(word, ", but"));
    clauses.any(|clause| any(clause, FAILS) && !any(clause, excuses))
        || words.windows(2).any(|pair| is(pair[0], "doesn't don't not") && pair[1] == "pass")
        || any(words, "but") && words.last().is_some_and(|w| is(w, "doesn't don't not"))
}

/// Whether a sentence says that a test fails now.
fn admits_failure(words: &[&str]) -> bool {
    let fails_now = |pair: &[&str]| {
        is(pair[1], "fail fails") && !is(pair[0], "to would will should can longer")
            || pair[1] == "failing" && is(pair[0], "is are still")
    };
    words.iter().any(|word| names_tests(word))
        && words.windows(2).any(fails_now)
        && !any(words, "no none not without if when before old previously that")
}
