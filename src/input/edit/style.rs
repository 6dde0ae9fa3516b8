//! Formats inserted JSON to match the whitespace of the values around it.

use crate::input::json::{Node, Span, write};

/// The formatting of one entry: an array item, an object member or a top-level record.
pub struct Style {
    /// The comma and whitespace (for a record, the line break) between this entry and the next.
    pub separator: String,
    /// The line break and indentation before the entry, and one level of indentation within it.
    /// `None` for an entry on one line.
    indentation: Option<(String, String)>,
    is_spaced: bool,
}

impl Style {
    pub fn of(text: &[u8], entry: Span, is_record: bool) -> Self {
        let (before, rest) = text.split_at(entry.start as usize);
        let (own, after) = rest.split_at(entry.len());
        let lead = &before[before.trim_ascii_end().len()..];
        let margin = lead.rsplit(|byte| matches!(byte, b'\n' | b'\r')).next().unwrap_or_default();
        let inside = own.get(1..).unwrap_or_default();
        let opening = &inside[..inside.len() - inside.trim_ascii_start().len()];
        let indentation = line_break(opening).map(|line_break| {
            let inner = opening.rsplit(|byte| matches!(byte, b'\n' | b'\r')).next();
            let inner = inner.unwrap_or_default();
            let step = inner.strip_prefix(margin).unwrap_or(b"  ");
            (
                format!("{line_break}{}", ascii(&inner[..inner.len().saturating_sub(step.len())])),
                ascii(step),
            )
        });
        let colon = memchr::memmem::find(own, b"\":");
        let is_spaced = colon.map_or(!lead.is_empty(), |at| own.get(at + 2) == Some(&b' '));
        let separator = match line_break(lead) {
            known if is_record => {
                known.or_else(|| line_break(&after[..after.len().min(2)])).unwrap_or("\n").into()
            }
            Some(line_break) => format!(",{line_break}{}", ascii(margin)),
            None if is_spaced => ", ".into(),
            None => ",".into(),
        };
        Self { separator, indentation, is_spaced }
    }

    pub fn write(&self, node: &Node) -> String {
        let Some((line_start, step)) = &self.indentation else {
            return if self.is_spaced { write::spaced(node) } else { write::compact(node) };
        };
        let pretty = write::pretty(node);
        let indented = pretty.lines().map(|line| {
            let content = line.trim_start();
            step.repeat((line.len() - content.len()) / 2) + content
        });
        indented.collect::<Vec<_>>().join(line_start)
    }
}

/// The first line break in `text`.
pub fn line_break(text: &[u8]) -> Option<&'static str> {
    Some(match text[memchr::memchr2(b'\n', b'\r', text)?..] {
        [b'\r', b'\n', ..] => "\r\n",
        [b'\r', ..] => "\r",
        _ => "\n",
    })
}

fn ascii(white_space: &[u8]) -> String {
    white_space.iter().copied().map(char::from).collect()
}
