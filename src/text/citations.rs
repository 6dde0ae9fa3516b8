//! Removes the citation markers that OpenAI's models write.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

const START: char = '\u{e200}';
const END: char = '\u{e201}';
const SEPARATOR: char = '\u{e202}';

/// Removes each citation. One that names lines of a file is kept, in plain words.
pub fn remove(text: &str) -> Cow<'_, str> {
    static BRACKETED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"【(F:)?([^【】†\n]{1,200})†([^【】\n]{1,200})】([A-Za-z0-9_]?)")
            .expect("the pattern is valid")
    });
    let text = without_private_use(text);
    if !text.contains('†') {
        return text;
    }
    let replace = |found: &Captures<'_>| {
        let place = found.get(1).map(|_| format!(" ({} {})", &found[2], &found[3]));
        let gap = if found[4].is_empty() { "" } else { " " };
        format!("{}{gap}{}", place.unwrap_or_default(), &found[4])
    };
    BRACKETED.replace_all(&text, replace).into_owned().into()
}

/// Removes the markers that are made of private-use characters. One that is no citation stands for
/// words, so it keeps its content.
fn without_private_use(text: &str) -> Cow<'_, str> {
    let Some((first, rest)) = text.split_once(START) else { return text.into() };
    let mut out = first.to_owned();
    for piece in rest.split(START) {
        // A reply may break off inside a marker.
        let (marker, after) = piece.split_at(piece.find([END, '\n']).unwrap_or(piece.len()));
        let after = after.strip_prefix(END).unwrap_or(after);
        match marker.split_once(SEPARATOR) {
            // Some fonts keep icons at these code points.
            None => out.extend([START].into_iter().chain(piece.chars())),
            Some((kind, _)) if kind.ends_with("cite") => {
                out.truncate(out.trim_end_matches(' ').len());
                let line_has_text = !out.is_empty() && !out.ends_with('\n');
                // Joining two words could put a secret together.
                let splits_word = after.starts_with(|c: char| c.is_alphanumeric() || c == '_');
                out.extend([if line_has_text && splits_word { " " } else { "" }, after]);
            }
            Some(_) => out.extend(["[", &marker.replace(SEPARATOR, " "), "]", after]),
        }
    }
    out.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn citations_go_and_other_text_stays() {
        for (text, wanted) in [
            ("So. <cite|turn1view0|turn2> Next<filecite|f>.", "So. Next."),
            ("one<cite|a>two <cite|b", "one two"),
            ("So【4:0†source】.【F:a.py†L1-L3】【注】", "So. (a.py L1-L3)【注】"),
            ("In <entity|Lyon>.", "In [entity Lyon]."),
            ("An icon < and\nmore", "An icon \u{e200} and\nmore"),
        ] {
            let marked = text.replace('<', "\u{e200}").replace('>', "\u{e201}");
            assert_eq!(remove(&marked.replace('|', "\u{e202}")), wanted);
        }
    }
}
