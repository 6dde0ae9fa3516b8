//! Computes line diffs, and highlights the changed words within changed lines.
//!
//! Work is limited by input size, not by a timeout, so that the output is deterministic.

use std::borrow::Cow;

use serde::Serialize;
use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices, diff_ratio, group_diff_ops};

use crate::text::ansi::plain;
use crate::text::shorten;
use crate::text::strings::{Strings, t};

const CONTEXT_LINES: usize = 3;
const CONTEXT_BYTES: usize = 80;
/// Size limits for diffing. A larger region is shown as entirely removed and then added.
const MAX_LINES_COMPARED: usize = 3000;
const MAX_WORDS_COMPARED: usize = 800;
const MAX_LINE_LENGTH: usize = 4000;
/// Changed lines that are less similar than this (0 to 1) get no word highlights.
const MIN_SIMILARITY: f32 = 0.5;

#[derive(Clone, Debug, Serialize)]
pub struct DiffLine {
    pub mark: Mark,
    /// The line's text, split so that the pieces at odd indexes are the words that changed.
    pub pieces: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Mark {
    Same,
    Removed,
    Added,
    /// A placeholder for omitted lines, such as "7 unchanged lines".
    Gap,
}

impl DiffLine {
    fn whole(mark: Mark, text: &str) -> Self {
        Self { mark, pieces: vec![shorten(text, MAX_LINE_LENGTH).into_owned()] }
    }

    pub fn gap(text: &str) -> Self {
        Self::whole(Mark::Gap, text)
    }
}

/// Prepares two texts so that those which differ never look the same. Line ends, tabs and terminal
/// codes are spelt out, but only if the texts differ in them.
fn with_differences_visible(old: &str, new: &str, strings: &Strings) -> [String; 2] {
    let texts = [old, new];
    let is_change = !old.is_empty() && !new.is_empty();
    let has_bare_feed = |text: &&str| text.matches('\n').count() > text.matches("\r\n").count();
    let shows_returns = texts.iter().any(has_bare_feed);
    let shows_tabs = old != new && differ_only_in_spaces(&[old], &[new]);
    let shows_codes =
        old != new && old.contains('\x1b') | new.contains('\x1b') && plain(old) == plain(new);
    let shows_ending = is_change && old.ends_with('\n') != new.ends_with('\n');
    texts.map(|text| {
        let mut shown = text.replace("\r\n", if shows_returns { "^M\n" } else { "\n" });
        for (is_shown, hidden, sign) in
            [(true, '\r', "^M"), (shows_tabs, '\t', "⇥"), (shows_codes, '\x1b', "^[")]
        {
            if is_shown {
                shown = shown.replace(hidden, sign);
            }
        }
        if shows_ending && !text.ends_with('\n') {
            shown = format!("{shown} {}", t!(strings, "no-line-break"));
        }
        plain(&shown).into_owned()
    })
}

fn differ_only_in_spaces<'a>(old: &[&'a str], new: &[&'a str]) -> bool {
    let is_blank = |c: &char| c.is_whitespace() || *c == '⇥';
    let printed = |texts: &[&'a str]| {
        texts.iter().flat_map(|text| text.chars()).filter(|c| !is_blank(c)).collect::<String>()
    };
    printed(old) == printed(new)
}

/// Diffs two texts by line. Over `longest_run` removed or added lines in a row lose their middle.
pub fn lines(old: &str, new: &str, longest_run: usize, strings: &Strings) -> Vec<DiffLine> {
    let [old, new] = with_differences_visible(old, new, strings);
    let (old, new): (Vec<&str>, Vec<&str>) = (old.lines().collect(), new.lines().collect());
    let unchanged = |lines: usize| DiffLine::gap(&t!(strings, "unchanged-lines", count = lines));
    let mut shown = Vec::new();
    let mut reached = 0;
    for operation in group_diff_ops(operations(&old, &new), CONTEXT_LINES).iter().flatten() {
        let (tag, before, after) = operation.as_tag_tuple();
        if tag == DiffTag::Equal && before.start > reached {
            shown.push(unchanged(before.start - reached));
        }
        reached = reached.max(before.end);
        let (before, after) = (&old[before], &new[after]);
        if tag == DiffTag::Equal {
            shown.extend(before.iter().map(|line| DiffLine::whole(Mark::Same, line)));
        } else if let Some(highlighted_lines) = word_diff(before, after) {
            shown.extend(highlighted_lines);
        } else {
            for (mark, own, other) in [(Mark::Removed, before, after), (Mark::Added, after, before)]
            {
                let lines =
                    own.iter().enumerate().map(|(at, line)| from_change(line, other.get(at)));
                shown.extend(changed_lines(mark, &lines.collect::<Vec<_>>(), longest_run, strings));
            }
        }
    }
    if reached < old.len() {
        shown.push(unchanged(old.len() - reached));
    }
    shown
}

fn operations(old: &[&str], new: &[&str]) -> Vec<DiffOp> {
    let head = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    let ends = old[head..].iter().rev().zip(new[head..].iter().rev());
    let tail = ends.take_while(|(a, b)| a == b).count();
    let (old_len, new_len) = (old.len() - head - tail, new.len() - head - tail);
    if old_len + new_len <= MAX_LINES_COMPARED {
        return capture_diff_slices(Algorithm::Myers, old, new);
    }
    vec![
        DiffOp::Equal { old_index: 0, new_index: 0, len: head },
        DiffOp::Replace { old_index: head, old_len, new_index: head, new_len },
        DiffOp::Equal { old_index: head + old_len, new_index: head + new_len, len: tail },
    ]
}

/// Drops the start of a line if it would otherwise be cut before it differs from `other`.
fn from_change<'a>(line: &'a str, other: Option<&&str>) -> Cow<'a, str> {
    let same = line
        .bytes()
        .zip(other.into_iter().flat_map(|it| it.bytes()))
        .take_while(|(a, b)| a == b)
        .count();
    match same > MAX_LINE_LENGTH / 2 {
        true => format!("…{}", &line[line.floor_char_boundary(same - CONTEXT_BYTES)..]).into(),
        false => line.into(),
    }
}

fn changed_lines(
    mark: Mark,
    lines: &[Cow<'_, str>],
    longest: usize,
    strings: &Strings,
) -> Vec<DiffLine> {
    let whole = |line: &Cow<'_, str>| DiffLine::whole(mark, line);
    if lines.len() <= longest + 1 {
        return lines.iter().map(whole).collect();
    }
    let (head, tail) = (&lines[..longest - longest / 4], &lines[lines.len() - longest / 4..]);
    let key = if mark == Mark::Added { "more-added-lines" } else { "more-removed-lines" };
    let gap = DiffLine::gap(&t!(strings, key, count = lines.len() - longest));
    head.iter().map(whole).chain([gap]).chain(tail.iter().map(whole)).collect()
}

fn word_diff(old: &[&str], new: &[&str]) -> Option<Vec<DiffLine>> {
    let lines = (old, new);
    let (old, new) = (words(old)?, words(new)?);
    let operations = capture_diff_slices(Algorithm::Myers, &old, &new);
    if diff_ratio(&operations, old.len(), new.len()) < MIN_SIMILARITY
        && !differ_only_in_spaces(lines.0, lines.1)
    {
        return None;
    }
    let (mut removed, mut added) = (vec![false; old.len()], vec![false; new.len()]);
    for operation in operations.iter().filter(|operation| operation.tag() != DiffTag::Equal) {
        removed[operation.old_range()].fill(true);
        added[operation.new_range()].fill(true);
    }
    let mut lines = highlighted_lines(Mark::Removed, &old, &removed);
    lines.extend(highlighted_lines(Mark::Added, &new, &added));
    Some(lines)
}

/// Splits lines into words, single other characters and line breaks. `None` if empty or too long.
fn words<'a>(lines: &[&'a str]) -> Option<Vec<&'a str>> {
    let mut words = Vec::new();
    for line in lines {
        let mut rest = Some(*line).filter(|line| line.len() <= MAX_LINE_LENGTH)?;
        while let Some(first) = rest.chars().next() {
            let word = rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len());
            let (word, after) = rest.split_at(word.max(first.len_utf8()));
            words.push(word);
            rest = after;
        }
        words.push("\n");
        if words.len() > MAX_WORDS_COMPARED {
            return None;
        }
    }
    Some(words).filter(|words| !words.is_empty())
}

fn highlighted_lines(mark: Mark, words: &[&str], changed: &[bool]) -> Vec<DiffLine> {
    let mut lines = Vec::new();
    let (mut pieces, mut piece) = (Vec::new(), String::new());
    for (index, &word) in words.iter().enumerate() {
        let in_change = pieces.len() % 2 == 1;
        if word == "\n" {
            pieces.push(std::mem::take(&mut piece));
            lines.push(DiffLine { mark, pieces: std::mem::take(&mut pieces) });
            continue;
        }
        // A single space between two changed words is highlighted with them.
        let joins = in_change && word == " " && changed[index + 1];
        if changed[index] != in_change && !joins {
            pieces.push(std::mem::take(&mut piece));
        }
        piece.push_str(word);
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    fn drawn(old: &str, new: &str) -> Vec<String> {
        let draw = |line: DiffLine| format!("{:?} {}", line.mark, line.pieces.join("|"));
        lines(old, new, 8, &Strings::default()).into_iter().map(draw).collect()
    }

    #[test]
    fn marks_the_words_that_changed() {
        let wanted = ["Removed if total > |limit|:", "Added if total >|= max|:"];
        assert_eq!(drawn("if total > limit:", "if total >= max:"), wanted);
    }

    #[test]
    fn unlike_lines_get_no_word_marks() {
        assert_eq!(drawn("a+b+c", "x = y"), ["Removed a+b+c", "Added x = y"]);
    }

    #[test]
    fn a_change_that_prints_nothing_is_spelt_out() {
        assert_eq!(drawn("a\r\n", "a\n"), ["Removed a|^M", "Added a"]);
        assert_eq!(drawn("a\r\nb\r\n", "a\r\nc\r\n")[0], "Same a");
        assert_eq!(drawn("\tb", "    b"), ["Removed |⇥|b", "Added |    |b"]);
        assert_eq!(drawn("a\n", "a"), ["Removed a", "Added a (no line break at the end)"]);
        assert_eq!(drawn("a", "a\nb"), ["Same a", "Added b"]);
        assert_eq!(drawn("\x1b[1ma", "a"), ["Removed ^[[1ma", "Added a"]);
    }

    #[test]
    fn a_long_line_is_shown_where_it_changes() {
        let [old, new] = ["old", "new"].map(|end| "é".repeat(5000) + end);
        assert_eq!(drawn(&old, &new)[1], format!("Added …{}new", "é".repeat(40)));
    }

    #[test]
    fn counts_what_it_leaves_out() {
        let file = |changed: &str| format!("{0}{changed}\n{0}", "same\n".repeat(10));
        let lines = drawn(&file("old"), &file("new"));
        assert_eq!([&lines[0], &lines[9]], ["Gap 7 unchanged lines"; 2]);
        assert_eq!(drawn("", &"new\n".repeat(5000))[6], "Gap 4,992 more added lines");
    }
}
