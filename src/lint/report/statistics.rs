//! Counts findings by rule.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;

use super::Report;
use crate::lint::Level;
use crate::lint::fix::Safety;

/// The findings of one rule at one level.
#[derive(Serialize)]
pub struct Row {
    pub rule: &'static str,
    pub level: Level,
    pub count: usize,
    pub files: usize,
    /// How many have a fix that `--fix` applies.
    pub fixable: usize,
    /// How many more have one that needs `--unsafe-fixes`.
    pub unsafe_fixable: usize,
}

/// The rows of a report that lists all its findings, the most frequent first.
pub fn of(report: &Report) -> Vec<Row> {
    let mut rows = BTreeMap::new();
    for (index, file) in report.files.iter().enumerate() {
        for finding in &file.findings {
            let (rule, level) = (finding.rule.name(), finding.level);
            let empty = Row { rule, level, count: 0, files: 0, fixable: 0, unsafe_fixable: 0 };
            let (row, last_file) = rows.entry((rule, level)).or_insert((empty, None));
            row.count += 1;
            row.files += usize::from(last_file.replace(index) != Some(index));
            row.fixable += usize::from(finding.fix == Some(Safety::Safe));
            row.unsafe_fixable += usize::from(finding.fix == Some(Safety::Unsafe));
        }
    }
    let mut rows: Vec<Row> = rows.into_values().map(|(row, _)| row).collect();
    rows.sort_by_key(|row| Reverse(row.count));
    rows
}
