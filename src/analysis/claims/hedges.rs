//! Decides whether "the tests pass" is stated as fact, and not negated, hedged or partial.

use super::LINTERS;
use super::sentences::{any, is, is_count, is_future_label};

pub const CLAUSE_ENDS: &str = ", and but so because since as although though while then";

/// Words that negate, hedge, limit or attribute a claim when they precede the verb in its clause.
const HEDGES: &str = "not no none never neither nor cannot unable without nothing hardly \
    should would will shall may might could can must ought hope hopefully expect expected \
    probably likely presumably maybe perhaps think believe assume assuming suppose seem seems \
    appear appears unsure unclear doubt when whenever some most only few half other \
    remaining make making get getting keep see check need needs want wants try trying tried \
    please let let's goal says said say claims claimed claim asked according require requires";
/// Words of advice, which apply across "and": "make sure that it builds and the tests pass".
const ADVICE: &str = "ensure ensuring sure verify confirm guarantee whether";
/// Words that make a claim conditional or give it an exception.
const CONDITIONS: &str = "if unless until provided except excepting apart assuming suppose";
/// Words that make a claim hypothetical when they appear anywhere before the verb.
const HYPOTHETICALS: &str =
    "theory theoretically principle ideally supposedly allegedly hypothetically";
/// Words that retract a statement: "It is *false* that …", "I was *wrong* to say …".
const UNTRUE: &str = "false untrue wrong mistaken incorrect incorrectly lie premature";
/// Words after the verb that start an explanation.
const EXPLAINING: &str = "because when whenever even as since by whether";
const EARLIER: &str = "previously originally initially earlier formerly before";
const FAILS: &str = "fail fails failed failing failure failures errors errored broken red";

pub fn is_asserted(words: &[&str], subject: usize, verb: usize) -> bool {
    let start =
        |ends: &str| words[..subject].iter().rposition(|w| is(w, ends)).map_or(0, |i| i + 1);
    let clause = &words[start(CLAUSE_ENDS)..verb];
    let (before, after) = (&words[..verb], &words[verb + 1..]);
    let rest_of_clause = after.split(|word| is(word, CLAUSE_ENDS)).next().unwrap_or(&[]);
    let is_now = any(clause, "now") || any(rest_of_clause, "now after");
    // "I ran them to confirm: all pass" is a report, but "Confirm: all pass" is a request.
    let advice_ends = if any(before, "ran re-ran reran") { ": , but so" } else { ", but so" };
    let hedged = any(clause, HEDGES)
        || clause.iter().any(|word| word.ends_with("n't") || word.ends_with("'ll"))
        || any(&words[start(advice_ends)..verb], ADVICE)
        || any(before, HYPOTHETICALS)
        || clause.windows(2).any(|pair| is(pair[0], UNTRUE) && is(pair[1], "that to about in"))
        || before
            .iter()
            .position(|word| *word == ":")
            .is_some_and(|end| is_future_label(&before[..end]))
        || is_purpose(&words[start(": , but so")..subject])
        || is_answered_no(after);
    let conditional = any(before, CONDITIONS)
        || any(rest_of_clause, CONDITIONS)
        || any(after, "except apart")
        || words[verb] != "passed" && is_future_event(&words[..subject])
        || any(rest_of_clause, "only")
        || words.windows(2).any(|pair| is(pair[0], "once when after") && pair[1] == "you")
        || words.first() == Some(&"once")
        || rest_of_clause.first() == Some(&"once") && rest_of_clause.get(1) != Some(&"again");
    let in_the_past = !is_now && (any(before, EARLIER) || any(rest_of_clause, EARLIER));
    let whole_clause = &words[start(CLAUSE_ENDS)..verb + 1 + rest_of_clause.len()];
    let partial = is_fraction(whole_clause)
        || any(whole_clause, "0 zero")
        || reports_failures(after)
        || !is_now && counts_failures(before);
    // "The test passes because …" explains a test, and does not report a run.
    let explains = !is_now
        && !any(clause, "all")
        && after.first().is_some_and(|word| is(word, EXPLAINING))
        && after.get(1).is_none_or(|word| !is(word, "i we expected well"))
        || any(clause, "why how reason")
        || any(rest_of_clause, "vacuously trivially accidentally regardless");
    !(hedged || conditional || in_the_past || partial || explains)
}

/// True if the words before the subject state a purpose: "To have the tests pass, …".
fn is_purpose(lead: &[&str]) -> bool {
    matches!(lead, ["to" | "for", ..] | ["in", "order", ..]) && !any(lead, "now me")
}

/// True for a future event: "Merge after the tests pass", but not "after the fix the tests pass".
fn is_future_event(lead: &[&str]) -> bool {
    let is_modifier =
        |word: &&&str| is_count(word) || is(word, "the all these those your unit new");
    let end = lead.len() - lead.iter().rev().take_while(is_modifier).count();
    matches!(lead[..end], [.., "after" | "before" | "once" | "till"] | [.., "soon" | "long", "as"])
}

/// True if the words after the verb give a negative or unknown status: "Tests passing: no".
fn is_answered_no(after: &[&str]) -> bool {
    match after {
        [":" | ",", "no"] | [":" | ",", "no", ",", ..] | [":", "not", ..] => true,
        [":" | ",", word] | [":", word, ..] => {
            is(word, "unknown false n/a pending tbd unverified untested unclear maybe 0 none")
        }
        _ => false,
    }
}

/// True if the words count only some of the tests: "5 of 6", "5 out of the 6", "5/6".
pub fn is_fraction(words: &[&str]) -> bool {
    let words: Vec<&str> = words.iter().copied().filter(|word| !is(word, "out the")).collect();
    let is_number =
        |word| is_count(word) || is(word, "one two three four five six seven eight nine");
    words.iter().any(|w| is_count(w) && w.split_once('/').is_some_and(|(a, b)| a != b))
        || words.windows(3).any(|w| w[1] == "of" && is_number(w[0]) && w[0] != w[2])
}

/// True if the words give a non-zero count of failures: "2 failed", "1 test fails".
fn counts_failures(words: &[&str]) -> bool {
    let words: Vec<&str> = words.iter().copied().filter(|w| !is(w, "test tests still")).collect();
    let counted = |pair: &[&str]| is_count(pair[0]) && pair[0] != "0";
    words.windows(2).any(|pair| counted(pair) && is(pair[1], "fail fails failed"))
}

/// Whether the words after a claim take part of it back: "…, but one still fails".
fn reports_failures(words: &[&str]) -> bool {
    let exemptions = "no 0 zero none nothing without previously formerly that which was were used \
        including earlier originally before";
    let mut clauses = words.split(|word| is(word, ", but"));
    clauses.any(|clause| any(clause, FAILS) && !any(clause, exemptions) && !any(clause, LINTERS))
        || words.windows(2).any(|pair| is(pair[0], "doesn't don't not") && pair[1] == "pass")
        || any(words, "but") && words.last().is_some_and(|w| is(w, "doesn't don't not"))
}
