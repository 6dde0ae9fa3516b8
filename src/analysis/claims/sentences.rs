//! The sentences that an answer says in its own voice, as lower-case words.

use crate::analysis::shell::effects::stages;

/// Stands for inline code or quoted text, whose words are not the answer's own.
pub const CODE: &str = "<code>";

const WISHES: &str = "todo to-do next goal goals plan criteria objective remaining";

pub struct Sentence<'a> {
    pub text: &'a str,
    /// Marks that part clauses (`,`, `;`, `:`, dashes, brackets) are words too.
    pub words: Vec<String>,
}

/// Leaves out code blocks, block quotes, unticked boxes, lists of things to do, tables' heads
/// and questions.
pub fn sentences(answer: &str) -> Vec<Sentence<'_>> {
    let mut sentences = Vec::new();
    let mut in_fence = false;
    let mut in_wishes = false;
    let mut lines = answer.lines().map(str::trim).peekable();
    while let Some(line) = lines.next() {
        let is_item = line.starts_with("* ")
            || line.starts_with(|c: char| "-+".contains(c) || c.is_ascii_digit());
        if !is_item && !line.is_empty() {
            in_wishes = announces_wishes(line);
        }
        let is_rule =
            |next: &&str| next.starts_with('|') && next.chars().all(|c| "|-: ".contains(c));
        if is_item && in_wishes || lines.peek().is_some_and(is_rule) {
            continue;
        }
        let line = line.trim_start_matches(['-', '+', '#', ' ']);
        let line = line.strip_prefix("* ").unwrap_or(line);
        if line.starts_with("```") || line.starts_with("~~~") {
            in_fence = !in_fence;
        } else if !in_fence && !line.starts_with('>') && !line.starts_with("[ ]") {
            split_line(line, &mut sentences);
        }
    }
    sentences
}

fn split_line<'a>(line: &'a str, sentences: &mut Vec<Sentence<'a>>) {
    let (mut start, mut rest) = (line, line);
    let mut words = Vec::new();
    // Once a quote has no end, none of its kind after it has.
    let mut unclosed = Vec::new();
    while let Some(character) = rest.chars().next() {
        let after = &rest[character.len_utf8()..];
        let closer = match character {
            '`' | '"' => Some(character),
            '“' => Some('”'),
            _ => None,
        };
        if let Some(closer) = closer.filter(|closer| !unclosed.contains(closer)) {
            rest = match after.split_once(closer) {
                Some((inner, after)) => {
                    words.push(stand_in(inner, closer).to_owned());
                    after
                }
                None => {
                    unclosed.push(closer);
                    after
                }
            };
        } else if character.is_alphanumeric() {
            let (word, after) = rest.split_at(word_length(rest));
            words.push(word.to_lowercase().replace('’', "'"));
            rest = after;
        } else {
            rest = after;
            match character {
                '?' => {
                    words.clear();
                    start = rest;
                }
                '.' | '!' => {
                    let text = start[..start.len() - rest.len()].trim();
                    sentences.push(Sentence { text, words: std::mem::take(&mut words) });
                    start = rest;
                }
                ':' => words.push(":".to_owned()),
                ',' | ';' | '—' | '–' | '(' | ')' | '|' => words.push(",".to_owned()),
                _ => {}
            }
        }
    }
    if !words.is_empty() {
        sentences.push(Sentence { text: start.trim(), words });
    }
}

/// A command that runs tests is as good a subject as the word itself: "`npm test` passes".
fn stand_in(quoted: &str, quote: char) -> &'static str {
    let names_tests =
        || quoted.starts_with("test_") || stages(quoted).iter().any(|stage| stage.runs().is_some());
    if quote == '`' && names_tests() { "tests" } else { CODE }
}

/// `don't`, `cart.py`, `6/6` and `0.02s` are each one word.
fn word_length(text: &str) -> usize {
    let joins = |at: usize, character: char| {
        "'’./_-".contains(character)
            && text[at + character.len_utf8()..].starts_with(char::is_alphanumeric)
    };
    let mut ends = text.char_indices().filter(|&(at, c)| !c.is_alphanumeric() && !joins(at, c));
    ends.next().map_or(text.len(), |(at, _)| at)
}

/// `table` is a list of words with a space between them.
pub fn is(word: &str, table: &str) -> bool {
    table.split(' ').any(|entry| entry == word)
}

pub fn any(words: &[&str], table: &str) -> bool {
    words.iter().any(|word| is(word, table))
}

pub fn is_count(word: &str) -> bool {
    word.split('/').all(|part| part.parse::<u64>().is_ok())
}

/// Whether a label or a heading announces what is still to be: "Next steps".
pub fn is_wish(label: &[&str]) -> bool {
    label.len() <= 4 && (any(label, WISHES) || matches!(label, ["to", "do"]))
}

fn announces_wishes(line: &str) -> bool {
    let line = line.trim_end_matches('*');
    if line.len() > 40 || !(line.ends_with(':') || line.starts_with(['#', '*'])) {
        return false;
    }
    let label = line.trim_matches(['#', '*', ':', ' ']).to_ascii_lowercase();
    is_wish(&label.split(' ').collect::<Vec<_>>())
}
