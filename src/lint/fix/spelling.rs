//! The fixes that change a file's formatting or key spelling, but not its content.

use super::FixInput;
use crate::formats;
use crate::input::edit::Edit;
use crate::input::edit::style::line_break;
use crate::input::json::{Node, write};

pub fn one_record_per_line(input: &FixInput<'_>) -> Vec<Edit> {
    let Ok(text) = str::from_utf8(input.text) else { return Vec::new() };
    let line_end = line_break(input.text).filter(|&found| found != "\r").unwrap_or("\n");
    let mut lines = String::with_capacity(text.len());
    for record in input.document.values.iter().flat_map(Node::one_or_many) {
        lines += &write::on_one_line(&text[record.span.start as usize..record.span.end as usize]);
        lines += line_end;
    }
    vec![Edit::replace(input.document.source.whole(), lines)]
}

pub fn one_dialect(input: &FixInput<'_>) -> Vec<Edit> {
    let keys = formats::respellings(input.transcript).into_iter();
    keys.map(|(span, key)| Edit::replace(span, write::quoted(key))).collect()
}
