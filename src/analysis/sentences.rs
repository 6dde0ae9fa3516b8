//! The sentences that an answer says in its own voice, as lower-case words.

use super::effects::{Effect, effects};

/// Stands for inline code or quoted text, whose words are not the answer's own.
pub const CODE: &str = "<code>";

pub struct Sentence<'a> {
    pub text: &'a str,
    /// Marks that part clauses (`,`, `;`, `:`, dashes, brackets) are words too.
    pub words: Vec<String>,
}

/// Leaves out code blocks, block quotes, unticked boxes and questions.
pub fn sentences(answer: &str) -> Vec<Sentence<'_>> {
    let mut sentences = Vec::new();
    let mut in_fence = false;
    for line in answer.lines() {
        let line = line.trim().trim_start_matches(['-', '+', '#', ' ']);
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
    let names_tests = || {
        quoted.starts_with("test_")
            || effects(quoted).iter().any(|effect| matches!(effect, Effect::Runs(_)))
    };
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
