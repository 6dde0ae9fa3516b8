//! Passwords in the places that SQL and its clients have for them.

use std::ops::Range;

use super::name::Role;
use super::{Detection, Plain, run_end, value};

/// `mysql -pPASSWORD`, and the same for `mysqldump` and the other tools.
pub fn mysql_option(plain: &Plain, cue: Range<usize>) -> Option<Detection> {
    let text = plain.text();
    let command = &text[cue.end..run_end(text, cue.end, 200, |byte| !b"\n|".contains(&byte))];
    let start = command.find(" -p").map(|flag| cue.end + flag + " -p".len());
    let found = start.and_then(|start| value::of_variable(plain, start, Role::Password));
    Some(found?.introduced_at(cue.start))
}

/// `IDENTIFIED BY 'PASSWORD'`.
pub fn identified_by(plain: &Plain, cue: Range<usize>) -> Option<Detection> {
    // In prose, things are identified by ids in double quotes or backticks.
    let quote = plain.text()[cue.end..].starts_with('\'').then_some(cue.end);
    let found = quote.and_then(|quote| value::at(plain, quote, Role::Password));
    Some(found?.introduced_at(cue.start))
}
