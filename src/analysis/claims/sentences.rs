//! Splits an answer into sentences of lower-case words, skipping code and quotations.

use crate::analysis::shell::effects::stages;

/// The placeholder word for inline code or quoted text, which is not searched for claims.
pub const CODE: &str = "<code>";

const FUTURE_LABELS: &str = "todo to-do next goal goals plan criteria objective remaining";

pub struct Sentence<'a> {
    pub text: &'a str,
    /// Clause punctuation (`,`, `;`, `:`, dashes, brackets) is included, as the word `,` or `:`.
    pub words: Vec<String>,
}

/// Splits an answer into sentences. Skips code blocks, block quotes, unticked checkboxes, to-do
/// lists, table headers and questions.
pub fn sentences(answer: &str) -> Vec<Sentence<'_>> {
    let mut sentences = Vec::new();
    let mut in_fence = false;
    let mut in_todo_list = false;
    let mut lines = answer.lines().map(str::trim).peekable();
    while let Some(line) = lines.next() {
        let is_item = line.starts_with("* ")
            || line.starts_with(|c: char| "-+".contains(c) || c.is_ascii_digit());
        if !is_item && !line.is_empty() {
            in_todo_list = starts_todo_list(line);
        }
        let is_rule =
            |next: &&str| next.starts_with('|') && next.chars().all(|c| "|-: ".contains(c));
        if is_item && in_todo_list || lines.peek().is_some_and(is_rule) {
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
    // Closing quotes known to be absent from the rest of the line, to avoid searching again.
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
                    words.push(placeholder(inner, closer).to_owned());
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

/// The word that replaces quoted text: "tests" if it names or runs tests, otherwise [`CODE`].
fn placeholder(quoted: &str, quote: char) -> &'static str {
    let names_tests =
        || quoted.starts_with("test_") || stages(quoted).iter().any(|stage| stage.runs().is_some());
    if quote == '`' && names_tests() { "tests" } else { CODE }
}

/// The byte length of the first word. `don't`, `cart.py`, `6/6` and `0.02s` are each one word.
fn word_length(text: &str) -> usize {
    let joins = |at: usize, character: char| {
        "'’./_-".contains(character)
            && text[at + character.len_utf8()..].starts_with(char::is_alphanumeric)
    };
    let mut ends = text.char_indices().filter(|&(at, c)| !c.is_alphanumeric() && !joins(at, c));
    ends.next().map_or(text.len(), |(at, _)| at)
}

/// True if `word` is in `table`, a space-separated list.
pub fn is(word: &str, table: &str) -> bool {
    table.split(' ').any(|entry| entry == word)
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
