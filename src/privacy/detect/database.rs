//! Detects passwords in SQL statements and on the command lines of database clients.

use std::ops::Range;

use super::name::Hint;
use super::{Decoded, Detection, run_end, value};

/// Detects the password in `mysql -pPASSWORD`, and likewise for `mysqldump` and related tools.
pub fn mysql_option(decoded: &Decoded, cue: Range<usize>) -> Option<Detection> {
    let text = decoded.text();
    let command = &text[cue.end..run_end(text, cue.end, 200, |byte| !b"\n|".contains(&byte))];
    let start = cue.end + command.find(" -p")? + " -p".len();
    Some(value::of_variable(decoded, start, Hint::Password)?.context_from(cue.start))
}

/// Detects the password in SQL's `IDENTIFIED BY 'PASSWORD'`.
pub fn identified_by(decoded: &Decoded, cue: Range<usize>) -> Option<Detection> {
    // Require a single quote: in prose, "identified by" precedes double quotes or backticks.
    let quote = decoded.text()[cue.end..].starts_with('\'').then_some(cue.end)?;
    Some(value::at(decoded, quote, Hint::Password)?.context_from(cue.start))
}
