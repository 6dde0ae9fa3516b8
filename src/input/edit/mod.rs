//! Byte-range edits, and applying them in one pass.

pub mod style;

use super::json::Span;

/// Replaces the bytes at `span` with `text`.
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

/// Applies `edits` to `text`. Insertions at the same offset keep their order. An edit that starts
/// inside another is skipped.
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

/// Edits that delete the array items or object members chosen by `remove`, each with one comma.
pub fn without(entries: &[Span], remove: impl Fn(usize) -> bool) -> Vec<Edit> {
    let first_kept = (0..entries.len()).find(|&index| !remove(index));
    let with_comma = |index: usize| match first_kept {
        Some(kept) if kept < index => Span::new(entries[index - 1].end, entries[index].end),
        _ => {
            let next = entries.get(index + 1).map(|next| next.start);
            Span::new(entries[index].start, next.unwrap_or(entries[index].end))
        }
    };
    (0..entries.len()).filter(|&index| remove(index)).map(with_comma).map(Edit::delete).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_subset_of_items_can_be_removed() {
        let text = "[0, 1, 2, 3]";
        let entries = [1, 4, 7, 10].map(|start| Span::new(start, start + 1));
        for choice in 0..16 {
            let remove = |index: usize| choice >> index & 1 == 1;
            let left: Vec<usize> = (0..4).filter(|&index| !remove(index)).collect();
            let edited = apply(text.as_bytes(), without(&entries, remove));
            assert_eq!(String::from_utf8(edited).unwrap(), format!("{left:?}"));
        }
    }

    #[test]
    fn an_edit_inside_another_is_skipped() {
        let edits = vec![
            Edit::replace(Span::new(2, 3), "inner"),
            Edit::replace(Span::new(1, 4), "-"),
            Edit::insert(1, "<"),
            Edit::insert(4, ">"),
        ];
        assert_eq!(apply(b"abcde", edits), b"a<->e");
    }
}
