//! Writes tables, as aligned text and as CSV. Every cell stays text.

use anstyle::Style;
use unicode_width::UnicodeWidthStr;

use super::Failure;
use crate::render::terminal::truncate;
use crate::text::{printable, printable_line};

/// Aligns the columns, and those that hold numbers to the right. The first row is the heading. The
/// last column is cut to what `width` leaves, but keeps enough to be read.
pub fn aligned(rows: &[Vec<String>], width: usize) -> String {
    const NARROWEST_LAST: usize = 24;
    let rows: Vec<Vec<String>> =
        rows.iter().map(|row| row.iter().map(|cell| printable_line(cell)).collect()).collect();
    let column = |index: usize| {
        let is_number = |row: &Vec<String>| row[index].bytes().all(|byte| byte.is_ascii_digit());
        (
            rows.iter().map(|row| row[index].width()).max().unwrap_or(0),
            rows[1..].iter().all(is_number),
        )
    };
    let columns: Vec<(usize, bool)> = (0..rows[0].len() - 1).map(column).collect();
    let used: usize = columns.iter().map(|(width, _)| width + 2).sum();
    let mut out = String::new();
    for (index, row) in rows.iter().enumerate() {
        let mut line = String::new();
        for (cell, &(width, is_number)) in row.iter().zip(&columns) {
            let padding = " ".repeat(width - cell.width());
            line += &if is_number {
                format!("{padding}{cell}  ")
            } else {
                format!("{cell}{padding}  ")
            };
        }
        line += &truncate(&row[columns.len()], width.saturating_sub(used).max(NARROWEST_LAST));
        let style = if index == 0 { Style::new().bold() } else { Style::new() };
        out += &format!("{style}{}{style:#}\n", line.trim_end());
    }
    out
}

/// The first row is the heading.
pub fn csv(rows: impl IntoIterator<Item = Vec<String>>) -> Result<Vec<u8>, Failure> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    for row in rows {
        writer.write_record(row.iter().map(|text| cell(text)))?;
    }
    Ok(writer.into_inner()?)
}

/// Makes text safe as a cell. A spreadsheet runs one that starts as a formula does, and a CI runner
/// obeys a line that starts with `::`.
fn cell(text: &str) -> String {
    let is_live = text.trim_start().starts_with(['=', '+', '-', '@', ':']);
    format!("{}{}", if is_live { "'" } else { "" }, printable(text))
}
