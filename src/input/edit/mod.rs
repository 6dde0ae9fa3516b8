//! Byte-range edits, and applying them in one pass.

pub mod style;

use super::json::Span;

/// Puts `text` where `span` was.
#[derive(Clone, Debug)]
pub struct Edit {
    pub span: Span,
    pub text: Vec<u8>,
}

impl Edit {
    pub fn replace(span: Span, text: impl Into<Vec<u8>>) -> Self {
        Self { span, text: text.into() }
    }

    pub fn insert(at: u64, text: impl Into<Vec<u8>>) -> Self {
        Self::replace(Span::new(at, at), text)
    }

    pub fn delete(span: Span) -> Self {
        Self::replace(span, [])
    }
}

/// Insertions at one place keep their order. An edit that starts inside another is left out.
pub fn apply(text: &[u8], mut edits: Vec<Edit>) -> Vec<u8> {
    edits.sort_by_key(|edit| (edit.span.start, edit.span.len() > 0, u64::MAX - edit.span.end));
    let added: usize = edits.iter().map(|edit| edit.text.len()).sum();
    let mut out = Vec::with_capacity(text.len() + added);
    let mut copied = 0;
    for edit in edits {
        if let Some(between) = text.get(copied..edit.span.start as usize) {
            out.extend_from_slice(between);
            out.extend_from_slice(&edit.text);
            copied = edit.span.end as usize;
        }
    }
    out.extend_from_slice(&text[copied..]);
    out
}

/// Takes out of a list or an object the entries for which `goes` holds, each with one comma.
pub fn without(entries: &[Span], goes: impl Fn(usize) -> bool) -> Vec<Edit> {
    let first_kept = (0..entries.len()).find(|&index| !goes(index));
    let with_comma = |index: usize| match first_kept {
        Some(kept) if kept < index => Span::new(entries[index - 1].end, entries[index].end),
        _ => {
            let next = entries.get(index + 1).map(|next| next.start);
            Span::new(entries[index].start, next.unwrap_or(entries[index].end))
        }
    };
    (0..entries.len()).filter(|&index| goes(index)).map(with_comma).map(Edit::delete).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_choice_of_items_can_be_taken_out() {
        let text = "[0, 1, 2, 3]";
        let entries = [1, 4, 7, 10].map(|start| Span::new(start, start + 1));
        for choice in 0..16 {
            let goes = |index: usize| choice >> index & 1 == 1;
            let left: Vec<usize> = (0..4).filter(|&index| !goes(index)).collect();
            let edited = apply(text.as_bytes(), without(&entries, goes));
            assert_eq!(String::from_utf8(edited).unwrap(), format!("{left:?}"));
        }
    }

    #[test]
    fn an_edit_inside_another_is_left_out() {
        let edits = vec![
            Edit::replace(Span::new(2, 3), "inner"),
            Edit::replace(Span::new(1, 4), "-"),
            Edit::insert(1, "<"),
            Edit::insert(4, ">"),
        ];
        assert_eq!(apply(b"abcde", edits), b"a<->e");
    }
}
