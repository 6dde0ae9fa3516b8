//! Detects passwords that a command takes under a name that does not give them away, such as `-p`.

use std::ops::Range;

use super::name::Hint;
use super::{Decoded, Detection, run_end, value};

/// The words by which a command is known, and what stands directly before its password.
const COMMANDS: [(&str, &[&str]); 10] = [
    ("mysql", &[" -p"]),
    ("mariadb", &[" -p"]),
    ("sshpass ", &[" -p ", " -p"]),
    ("redis-cli ", &[" -a "]),
    ("requirepass ", &[" "]),
    ("storepass ", &[" "]),
    ("keypass ", &[" "]),
    (" pass:", &[" pass:"]),
    ("secret set ", &[" --body ", " --body=", " -b "]),
    ("To-SecureString ", &[" ", " -String ", " -AsPlainText ", " -Force "]),
];

pub const CUES: [&str; COMMANDS.len()] = {
    let mut cues = [""; _];
    let mut index = 0;
    while index < cues.len() {
        cues[index] = COMMANDS[index].0;
        index += 1;
    }
    cues
};

/// Detects the password of the command at `cue`, as in `mysql -pPASSWORD`.
pub fn password(decoded: &Decoded, cue: Range<usize>) -> Option<Detection> {
    let text = decoded.text();
    let (_, options) = COMMANDS.iter().find(|(words, _)| *words == &text[cue.clone()])?;
    // The cue's own last space may be the one before an option.
    let from = if text[cue.clone()].ends_with(' ') { cue.end - 1 } else { cue.start };
    let command = &text[from..command_end(text, cue.end, b"\n|")];
    let mut values = options.iter().filter_map(|option| {
        let start = from + command.find(option)? + option.len();
        let is_next_option = option.ends_with(' ') && text[start..].starts_with('-');
        (!is_next_option).then_some(start)
    });
    let found = values.find_map(|start| value::of_variable(decoded, start, Hint::Password))?;
    Some(found.context_from(cue.start))
}

/// The end of the command that is under way at `from`: the first of `stops`, unless a backslash
/// continues the line.
pub fn command_end(text: &str, from: usize, stops: &[u8]) -> usize {
    const LONGEST_LINE: usize = 200;
    const MAX_LINES: usize = 8;
    let line_end = |from| run_end(text, from, LONGEST_LINE, |byte| !stops.contains(&byte));
    let continued = |&end: &usize| {
        let next = text[end..].strip_prefix('\n')?;
        // In nested JSON the backslash is decoded as a part of the line break.
        let is_continued = text[..end].ends_with(['\\', ' ']) && next.starts_with([' ', '\t', '-']);
        is_continued.then(|| line_end(end + 1))
    };
    std::iter::successors(Some(line_end(from)), continued).take(MAX_LINES).last().unwrap_or(from)
}

/// Detects the password in SQL's `IDENTIFIED BY 'PASSWORD'`.
pub fn identified_by(decoded: &Decoded, cue: Range<usize>) -> Option<Detection> {
    // Require a single quote: in prose, "identified by" precedes double quotes or backticks.
    let quote = decoded.text()[cue.end..].starts_with('\'').then_some(cue.end)?;
    Some(value::at(decoded, quote, Hint::Password)?.context_from(cue.start))
}
