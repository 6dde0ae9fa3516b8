//! Workflow commands, which GitHub Actions shows as annotations.

use super::{Located, Report};
use crate::lint::Level;
use crate::text::printable;

/// Writes one line per finding.
pub fn report(report: &Report) -> String {
    let files = report.files.iter();
    files.flat_map(|file| file.findings.iter().map(|found| command(&file.path, found))).collect()
}

fn command(path: &str, finding: &Located) -> String {
    let name = match finding.level {
        Level::Error => "error",
        Level::Warning => "warning",
        Level::Note => "notice",
    };
    let (start, end) = (finding.place.start, finding.place.end);
    // GitHub takes columns only within one line, and its last column is inside the range.
    let extent = match start.line == end.line {
        true => format!("col={},endColumn={}", start.column, start.column.max(end.column - 1)),
        false => format!("endLine={}", end.line),
    };
    let file = escaped(path).replace(':', "%3A").replace(',', "%2C");
    let (line, rule, message) = (start.line, finding.rule.name(), escaped(&finding.message));
    let help = if finding.help.is_empty() { "" } else { "%0Ahelp: " };
    let help = help.to_owned() + &escaped(&finding.help);
    format!("::{name} file={file},line={line},{extent},title={rule}::{message}{help}\n")
}

/// Escapes a command's data. A line break becomes `\n`, since `%0A` would start a line in the log.
fn escaped(text: &str) -> String {
    printable(text).replace('%', "%25")
}
