//! Makes a title from a prompt.

use super::figures::preview;

const TITLE_CHARACTERS: usize = 80;
/// Words whose full stop does not end a sentence, besides those such as `e.g.` and `J.`.
const ABBREVIATIONS: &[&str] =
    &["approx", "cf", "dr", "eg", "esp", "fig", "ie", "incl", "mr", "mrs", "ms", "prof", "vs"];

/// Returns the first sentence of `prompt`, shortened.
pub fn of(prompt: &str) -> String {
    let is_words = |line: &&str| line.contains(char::is_alphabetic);
    let line = prompt.lines().map(without_tags).find(is_words).unwrap_or("").trim();
    let line = line.trim_start_matches('#').strip_prefix(' ').unwrap_or(line).trim_start();
    let mut ends = line.match_indices(". ").map(|(at, _)| line.split_at(at));
    let sentence = ends.find(|(before, after)| ends_sentence(before, &after[2..]));
    let sentence = sentence.map_or(line, |(first, _)| first);
    let sentence = without_markup(sentence.trim_end_matches(['.', ':', ' ']));
    let title = preview(&sentence, TITLE_CHARACTERS);
    match title.strip_suffix('…').and_then(|cut| cut.rsplit_once(' ')) {
        Some((whole_words, _)) => format!("{}…", whole_words.trim_end_matches([',', ';', ':'])),
        None => title,
    }
}

/// True if a full stop between `before` and `after` ends a sentence.
fn ends_sentence(before: &str, after: &str) -> bool {
    let word = before.rsplit([' ', '(']).next().unwrap_or(before).to_lowercase();
    let is_initials =
        word.split('.').all(|it| it.len() == 1 && it.starts_with(char::is_alphabetic));
    let goes_on = ["etc", "al", "no"].contains(&&*word) && !after.starts_with(char::is_uppercase);
    !(is_initials && (word.len() > 1 || before.ends_with(char::is_uppercase))
        || goes_on
        || word.is_empty()
        || ABBREVIATIONS.contains(&&*word)
        || !before.contains(char::is_alphabetic))
}

/// Removes backticks, and the marks of a bold start. Other asterisks may be a glob or a power.
fn without_markup(text: &str) -> String {
    let bold = text.strip_prefix("**").filter(|rest| !rest.starts_with('/'));
    bold.map_or(text.to_owned(), |rest| rest.replacen("**", "", 1)).replace('`', "")
}

fn without_tags(line: &str) -> &str {
    let Some((_, inner)) = line.strip_prefix('<').and_then(|rest| rest.split_once('>')) else {
        return line;
    };
    inner.split_once("</").map_or(inner, |(words, _)| words)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_title_is_the_whole_first_sentence() {
        for (prompt, title) in [
            ("Fix e.g. the rounding in a.py. It is wrong.", "Fix e.g. the rounding in a.py"),
            ("Compare A vs. B, logs etc. and so on. Go.", "Compare A vs. B, logs etc. and so on"),
            ("1. Rename x. then stop", "1. Rename x"),
            ("Run git add . and commit. Go.", "Run git add . and commit"),
            ("## **Task:** lint `src/**/*.py`", "Task: lint src/**/*.py"),
            ("#12 says 2**3 is 6", "#12 says 2**3 is 6"),
        ] {
            assert_eq!(super::of(prompt), title);
        }
    }
}
