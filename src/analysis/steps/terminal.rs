//! Finds one command's output on a terminal's screen, which also shows earlier and later commands.

use std::borrow::Cow;

use crate::text::split_at_last;

/// The most commands on a screen, and lines of a script, that are compared.
const MAX_COMPARED: usize = 100;

/// A command's part of a screen.
pub struct Part<'a> {
    pub text: Cow<'a, str>,
    /// The command itself is on the screen, so `text` starts where its output does.
    pub is_whole: bool,
    /// A prompt follows it.
    pub is_finished: bool,
}

/// The output of `script`. If its lines are not on the screen, they are taken to have scrolled off.
pub fn part_of<'a>(screen: &'a str, script: &str) -> Part<'a> {
    let mut sections = sections(screen);
    let is_gap = |it: char| it != '\n' && it.is_whitespace();
    sections[1..].iter_mut().for_each(|it| *it = it.trim_start_matches(is_gap));
    let recent = sections.len().saturating_sub(MAX_COMPARED).max(1)..sections.len();
    let lines =
        script.lines().map(str::trim).filter(|line| !line.is_empty()).rev().take(MAX_COMPARED);
    let find = |line| recent.clone().rfind(|&at| is_echo(sections[at], line));
    let mut found: Vec<usize> = lines.filter_map(find).collect();
    found.sort_unstable();
    found.dedup();
    let output = |&at: &usize| sections[at].split_once('\n').map_or("", |(_, output)| output);
    match found.last() {
        Some(last) => Part {
            text: found.iter().map(output).fold(Cow::from(""), |all, it| all + it),
            is_whole: true,
            is_finished: last + 1 < sections.len(),
        },
        None => Part { text: sections[0].into(), is_whole: false, is_finished: sections.len() > 1 },
    }
}

/// Splits a screen at its prompts. The first section is the text before any prompt, and each other
/// starts with what was typed.
fn sections(screen: &str) -> Vec<&str> {
    let (mut sections, mut start, mut at) = (Vec::new(), 0, 0);
    let bytes = screen.as_bytes();
    while let Some(sign) = memchr::memchr2(b'#', b'$', &bytes[at..]).map(|it| at + it) {
        let line = memchr::memrchr(b'\n', &bytes[..sign]).map_or(0, |it| it + 1);
        at = memchr::memchr(b'\n', &bytes[sign..]).map_or(bytes.len(), |it| sign + it + 1);
        if is_prompt(&screen[line..at], sign - line) {
            sections.push(&screen[start..line]);
            start = sign + 1;
        }
    }
    sections.push(&screen[start..]);
    sections
}

/// True if the sign at `at` ends a prompt such as `me@box:/app# `, `bash-5.2$ ` or `$ `.
fn is_prompt(line: &str, at: usize) -> bool {
    let (before, after) = (&line[..at], &line[at + 1..]);
    let has_folder = || {
        split_at_last(before, b':').is_some_and(|(host, folder)| {
            folder.starts_with(['/', '~'])
                && (host.contains('@') || host.ends_with(']'))
                && !folder.ends_with(' ')
        })
    };
    after.chars().next().is_none_or(char::is_whitespace)
        && (before.starts_with("bash-") || line.starts_with("$ ") || has_folder())
}

/// True if a section starts with `line`. Neither starts with a space, and later spaces are ignored, as
/// the terminal wraps long lines.
fn is_echo(section: &str, line: &str) -> bool {
    if section.as_bytes().first() != line.as_bytes().first() {
        return false;
    }
    // Most lines are shown just as they were typed.
    let (mut shown, typed) =
        section.strip_prefix(line).map_or((section.chars(), line), |rest| (rest.chars(), ""));
    let mut typed = typed.chars().filter(|it| !it.is_whitespace());
    typed.all(|wanted| shown.find(|it| !it.is_whitespace()) == Some(wanted))
        && shown.find(|it| *it != ' ' && *it != '\r').is_none_or(|it| it == '\n')
}
