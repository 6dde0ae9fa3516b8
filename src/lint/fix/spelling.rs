//! The fixes that change how a file is written, and no value in it.

use super::Draft;
use crate::formats;
use crate::input::edit::Edit;
use crate::input::edit::style::line_break;
use crate::input::json::{Node, write};

/// Nothing for a damaged file, in which it is not known where the records are.
pub fn one_record_a_line(draft: &Draft<'_>) -> Vec<Edit> {
    let Some(text) = str::from_utf8(draft.text).ok().filter(|_| draft.document.damage.is_empty())
    else {
        return Vec::new();
    };
    let line_end = line_break(draft.text).filter(|&found| found != "\r").unwrap_or("\n");
    let unwrapped = |value| match Node::is_array(value) {
        true => Node::items(value),
        false => std::slice::from_ref(value),
    };
    let mut lines = String::with_capacity(text.len());
    for record in draft.document.values.iter().flat_map(unwrapped) {
        lines += &write::on_one_line(&text[record.span.start as usize..record.span.end as usize]);
        lines += line_end;
    }
    vec![Edit::replace(draft.document.source.whole(), lines)]
}

pub fn one_dialect(draft: &Draft<'_>) -> Vec<Edit> {
    let keys = formats::respellings(draft.transcript).into_iter();
    keys.map(|(span, key)| Edit::replace(span, write::quoted(key))).collect()
}
