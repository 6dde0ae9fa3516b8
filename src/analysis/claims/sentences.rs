//! Splits an answer into sentences of lower-case words, skipping code and quotations.

use std::borrow::Cow;

use smol_str::StrExt;

use super::{CHECKS, LINTERS, PASSES, TESTS};
use crate::analysis::markers;
use crate::analysis::shell::wrappers;
use crate::analysis::test_reports::passes_all;
use crate::analysis::test_reports::runners::{Runs, runs};
use crate::analysis::test_reports::selection::Selection;
use crate::input::json::Str;
pub use crate::text::is_listed as is;

/// The placeholder word for inline code or quoted text, which is not searched for claims.
pub const CODE: &str = "<code>";
/// The placeholder word for a command that runs some of the tests.
pub const COMMAND: &str = "<command>";
/// The placeholder word for ✅ and the like.
pub const TICK: &str = "<tick>";

const FUTURE_LABELS: &str = "todo to-do next goal goals plan criteria objective remaining";

pub struct Sentence<'a> {
    pub text: Cow<'a, str>,
    /// Clause punctuation (`,`, `;`, `:`, dashes, brackets) is included, as the word `,` or `:`.
    pub words: Vec<Str>,
}

/// Splits an answer into sentences. Skips code blocks, block quotes, unticked checkboxes, to-do
/// lists, table headers and questions, and any line of prose that is not `wanted`.
pub fn sentences(answer: &str, wanted: fn(&str) -> bool) -> Vec<Sentence<'_>> {
    let mut sentences = Vec::new();
    let mut in_fence = false;
    let mut in_todo_list = false;
    // The last line that is not part of a list or a code block. It may say that those passed, or
    // introduce the output of a run, as "Test results:" does.
    let (mut label, mut is_passed) = ("", None);
    let mut lines = answer.lines().map(str::trim).peekable();
    while let Some(line) = lines.next() {
        let is_item = line.starts_with("* ")
            || line.starts_with(|c: char| "-+".contains(c) || c.is_ascii_digit());
        let is_fence = line.starts_with("```") || line.starts_with("~~~");
        if !is_item && !line.is_empty() && !in_fence && !is_fence {
            in_todo_list = starts_todo_list(line);
            (label, is_passed) = (line, None);
        }
        let is_rule =
            |next: &&str| next.starts_with('|') && next.chars().all(|c| "|-: ".contains(c));
        if is_item && in_todo_list || lines.peek().is_some_and(is_rule) {
            continue;
        }
        let line = line.trim_start_matches(['-', '+', '#', ' ']);
        let line = line.strip_prefix("* ").unwrap_or(line);
        let line = line.strip_prefix("[x] ").unwrap_or(line);
        let code = if in_fence {
            Some(line)
        } else {
            line.strip_prefix('`').and_then(|it| it.strip_suffix('`'))
        };
        if is_fence {
            in_fence = !in_fence;
        } else if let Some(tests) = code.filter(|code| !code.contains('`')).and_then(test_command) {
            let passed_label =
                is_passed.get_or_insert_with(|| is_passed_label(label)).then_some(label);
            let words = [tests].into_iter().chain(passed_label.map(|_| "passed"));
            sentences.push(Sentence {
                text: format!("{} {line}", passed_label.unwrap_or_default()).into(),
                words: words.map(Str::from).collect(),
            });
        } else if in_fence && passes_all(line) && introduces_result(label) {
            sentences.push(Sentence {
                text: line.into(),
                words: placeholder(line.trim_matches('='), '`'),
            });
        } else if !in_fence && !line.starts_with('>') && !line.starts_with("[ ]") && wanted(line) {
            split_line(line, &mut sentences);
        }
    }
    sentences
}

fn split_line<'a>(line: &'a str, sentences: &mut Vec<Sentence<'a>>) {
    let (mut start, mut rest) = (line, line);
    let mut words = Vec::with_capacity(32);
    // Closing quotes known to be absent from the rest of the line, to avoid searching again.
    let mut unclosed = Vec::new();
    while let Some(character) = rest.chars().next() {
        let after = &rest[character.len_utf8()..];
        if character == ' ' {
            rest = after;
            continue;
        }
        let closer = match character {
            '`' | '"' => Some(character),
            '“' => Some('”'),
            _ => None,
        };
        if let Some(closer) = closer.filter(|closer| !unclosed.contains(closer)) {
            rest = match after.split_once(closer) {
                Some((inner, after)) => {
                    words.extend(placeholder(inner, closer));
                    after
                }
                None => {
                    unclosed.push(closer);
                    after
                }
            };
        } else if let Some(length) = markers::length(rest) {
            words.push(Str::new_static(CODE));
            rest = &rest[length..];
        } else if character.is_alphanumeric() {
            let (word, after) = rest.split_at(word_length(rest));
            let word = match word.is_ascii() {
                true => word.to_ascii_lowercase_smolstr(),
                false => word.to_lowercase().replace('’', "'").into(),
            };
            match word.bytes().any(|byte| byte == b'/')
                && word.split('/').all(|part| is(part, TESTS) || is(part, CHECKS))
            {
                true => {
                    words.extend(word.split('/').flat_map(|it| [",", it]).skip(1).map(Str::from))
                }
                false => words.push(word),
            }
            rest = after;
        } else {
            rest = after;
            match character {
                '?' => {
                    words.clear();
                    start = rest;
                }
                '.' | '!' => {
                    let text = start[..start.len() - rest.len()].trim().into();
                    sentences.push(Sentence { text, words: words.split_off(0) });
                    start = rest;
                }
                ':' | '→' => words.push(Str::new_static(":")),
                '-' if rest.starts_with([' ', '>']) && !words.is_empty() => {
                    words.push(Str::new_static(","))
                }
                '✅' | '✓' | '✔' => words.push(Str::new_static(TICK)),
                '❌' | '✗' | '✘' => words.push(Str::new_static("fails")),
                ',' | ';' | '—' | '–' | '(' | ')' | '|' => words.push(Str::new_static(",")),
                _ => {}
            }
        }
    }
    if !words.is_empty() {
        sentences.push(Sentence { text: start.trim().into(), words });
    }
}

/// The words that replace quoted text. Code that names or runs tests, or counts them, is kept.
fn placeholder(quoted: &str, quote: char) -> Vec<Str> {
    let is_code = quote == '`';
    let has_failures =
        || quoted.split(", ").any(|it| it.ends_with(" failed") || it.contains(" failed in "));
    if is_code && (passes_all(quoted) || quoted.starts_with(char::is_numeric) && has_failures()) {
        return format!(": {}", quoted.replace([',', ';'], " ,"))
            .split_whitespace()
            .map(Str::from)
            .collect();
    }
    let names_test = quoted.starts_with("test_") || quoted.starts_with("Test");
    let linter = || quoted.split(' ').any(|word| is(word, LINTERS)).then_some("lint");
    let tests = || test_command(quoted).or(names_test.then_some("test_")).or_else(linter);
    vec![is_code.then(tests).flatten().unwrap_or(CODE).into()]
}

/// The word for a command that runs tests: "tests" if it runs them all, and else [`COMMAND`].
fn test_command(code: &str) -> Option<&'static str> {
    let code = markers::join(code.trim_start_matches("$ "));
    let word = |command: &str| {
        let words: Vec<&str> = command.split_whitespace().collect();
        let words = wrappers::strip(&words);
        // A lone path, such as `tests/test_cart.py`, is a file and not a command.
        let is_file = words.len() == 1 && words[0].contains('.') && !words[0].starts_with("./");
        let runs_tests = match runs(words) {
            Runs::Maybe => !is_file && words.iter().any(|word| word.contains("test")),
            runs => runs == Runs::Tests,
        };
        runs_tests.then(|| if Selection::of(words).is_partial() { COMMAND } else { "tests" })
    };
    code.split(['&', ';', '|']).find_map(word)
}

/// True for a line such as "Verification passed:", which says so of the commands under it.
fn is_passed_label(line: &str) -> bool {
    let others = "all both these the following checks check commands verification validation validated verified locally with now i ran and everything";
    let words = line.trim_matches(['#', '*', ':', ' ']).split([' ', '(', ')', ',']);
    let mut words = words.filter(|it| !it.is_empty()).map(str::to_ascii_lowercase_smolstr);
    words.clone().all(|it| is(&it, others) || is(&it, PASSES))
        && words.any(|it| is(&it, "pass passes passed passing green"))
}

fn introduces_result(line: &str) -> bool {
    let line = line.to_ascii_lowercase();
    let words: Vec<&str> = line.split(|c: char| !c.is_alphabetic()).collect();
    any(&words, "ran result results verified verification")
        && !any(&words, "expected should will would before example")
}

/// The byte length of the first word. `don't`, `cart.py`, `6/6` and `0.02s` are each one word.
fn word_length(text: &str) -> usize {
    let joins = |at: usize, character: char| {
        matches!(character, '\'' | '’' | '.' | '/' | '_' | '-')
            && text[at + character.len_utf8()..].starts_with(char::is_alphanumeric)
    };
    let plain = text.bytes().take_while(u8::is_ascii_alphanumeric).count();
    let rest = text[plain..].char_indices().map(|(at, character)| (plain + at, character));
    let mut ends = rest.filter(|&(at, c)| !c.is_alphanumeric() && !joins(at, c));
    ends.next().map_or(text.len(), |(at, _)| at)
}

pub fn any(words: &[&str], table: &str) -> bool {
    words.iter().any(|word| is(word, table))
}

pub fn is_count(word: &str) -> bool {
    word.split('/').all(|part| part.parse::<u64>().is_ok())
}

/// True if a label or heading introduces future work, such as "Next steps".
pub fn is_future_label(label: &[&str]) -> bool {
    label.len() <= 4 && (any(label, FUTURE_LABELS) || matches!(label, ["to", "do"]))
}

fn starts_todo_list(line: &str) -> bool {
    let line = line.trim_end_matches('*');
    if line.len() > 40 || !(line.ends_with(':') || line.starts_with(['#', '*'])) {
        return false;
    }
    let label = line.trim_matches(['#', '*', ':', ' ']).to_ascii_lowercase();
    is_future_label(&label.split(' ').collect::<Vec<_>>())
}
