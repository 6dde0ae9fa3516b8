//! Finds other copies of a user name that was detected in a home folder path.
//!
//! Many names are also words (`max`, `mark`), so a copy counts only where a user name is expected.

use std::ops::Range;

use aho_corasick::{AhoCorasick, MatchKind};

use crate::privacy::detect::Detection;
use crate::privacy::{Hit, Kind, Policy, scan};

#[derive(Clone, Debug)]
pub struct UserNames(AhoCorasick);

impl UserNames {
    /// Builds a searcher for the user names in `hits`. `None` if there are none.
    pub fn of<'a>(hits: impl Iterator<Item = &'a Hit>) -> Option<Self> {
        const SHORTEST: usize = 3;
        let with_inner = |hit: &Hit| match hit.kind {
            // Denied text takes the place of a home folder that lies within it.
            Kind::Denied => scan(&hit.text, &Policy::default()),
            _ => vec![hit.clone()],
        };
        let is_name = |hit: &Hit| hit.kind == Kind::HomePath && hit.text.len() >= SHORTEST;
        let mut names: Vec<_> =
            hits.flat_map(with_inner).filter(is_name).map(|it| it.text).collect();
        if names.is_empty() {
            return None;
        }
        names.sort_unstable();
        names.dedup();
        let names = names.iter().map(|name| name.as_bytes());
        AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(names).ok().map(Self)
    }

    pub fn find(&self, text: &str, found: &mut Vec<Detection>) {
        let copies = self.0.find_iter(text).map(|copy| copy.range());
        let copies = copies.filter(|copy| names_account(text, copy));
        found.extend(copies.map(|copy| Detection::new(Kind::HomePath, copy, "user name")));
    }
}

fn names_account(text: &str, copy: &Range<usize>) -> bool {
    const LABELS: [&str; 9] =
        ["~", "USER=", "USERNAME=", "LOGNAME=", "user=", "User: ", " -u ", "chown ", "-of-"];
    let (before, after) = (&text[..copy.start], &text[copy.end..]);
    if before.ends_with(char::is_alphanumeric) || after.starts_with(char::is_alphanumeric) {
        return false;
    }
    let near = &before[before.ceil_char_boundary(before.len().saturating_sub(120))..];
    let line = near.rsplit(['\n', '"']).next().unwrap_or(near);
    let word = line.rsplit(' ').next().unwrap_or(line);
    let is_no_word = text[copy.clone()].contains(|c: char| c.is_ascii_digit() || ". ".contains(c));
    let is_folder = word.contains(['/', '\\'])
        && word.ends_with(['/', '\\', '-'])
        && !after.starts_with(['.', '_', '>']);
    // The output formats of `whoami`, `id` and `ls -l`.
    let is_alone = line.is_empty() && after.starts_with(['\r', '\n']);
    let is_id = line.contains("uid=") && line.ends_with('(');
    let is_owner = is_mode(line) && line.ends_with(' ') && after.starts_with(' ');
    is_no_word
        || is_folder
        || is_alone
        || is_id
        || is_owner
        || after.starts_with('@')
        || LABELS.iter().any(|label| line.ends_with(label))
}

/// Whether a line starts with permissions, such as `drwxr-xr-x`.
fn is_mode(line: &str) -> bool {
    line.as_bytes()
        .first_chunk::<10>()
        .is_some_and(|mode| mode[1] == b'r' && mode.iter().all(|byte| b"-dlrwxst".contains(byte)))
}
