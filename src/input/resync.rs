//! Finds where records start and end, without parsing them.

use super::encoding::UTF8_BOM;

/// How the records before a damaged one were laid out.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Layout {
    OnePerLine,
    Unknown,
}

/// The length of the leading whitespace, or of a byte order mark left mid-file by `cat`.
pub(super) fn separator_len(bytes: &[u8]) -> usize {
    let ascii = bytes.iter().take_while(|byte| matches!(byte, b'\t'..=b'\r' | b' ')).count();
    if ascii > 0 || bytes.first().is_none_or(u8::is_ascii) {
        return ascii;
    }
    let head = bytes[..bytes.len().min(UTF8_BOM.len())].utf8_chunks().next();
    let first = head.and_then(|chunk| chunk.valid().chars().next());
    first.filter(|&first| first.is_whitespace() || first == '\u{feff}').map_or(0, char::len_utf8)
}

/// The first key, with its quotes, of the object that `bytes` starts with.
pub(super) fn first_key(bytes: &[u8]) -> Option<&[u8]> {
    const LONGEST: usize = 64;
    let key = bytes.strip_prefix(b"{")?.trim_ascii_start();
    let inside = key.strip_prefix(b"\"")?;
    Some(&key[..memchr::memchr(b'"', &inside[..inside.len().min(LONGEST)])? + 2])
}

pub(super) fn starts_record(bytes: &[u8]) -> bool {
    first_key(bytes.strip_prefix(b"[").map_or(bytes, <[u8]>::trim_ascii_start)).is_some()
}

/// Finds the start of the next record, given that `bytes` starts with a damaged one.
///
/// The search begins at the start of the damaged record, not at its syntax error, because the
/// parser may have consumed the whole next record as part of a truncated one.
pub(super) fn next_record(bytes: &[u8], layout: Layout) -> Option<usize> {
    let opening = bytes.first().copied().filter(|first| matches!(first, b'{' | b'['));
    let lead = first_key(bytes);
    memchr::memchr2_iter(b'{', b'[', bytes).filter(|&at| at > 0).find(|&at| {
        let before = bytes[..at].trim_ascii_end();
        let starts_line = matches!(bytes[at - 1], b'\n' | b'\r');
        let is_inner = matches!(before.last(), Some(b'[' | b',' | b':'));
        match opening {
            None => starts_line && starts_record(&bytes[at..]) || matches!(before, b"," | b";"),
            Some(opening) if opening != bytes[at] => starts_line && layout == Layout::OnePerLine,
            Some(_) => {
                let same_lead = lead.is_some() && first_key(&bytes[at..]) == lead;
                if is_inner {
                    starts_line && (same_lead || layout == Layout::OnePerLine)
                } else {
                    starts_line || same_lead
                }
            }
        }
    })
}

/// True if the value at the start of `bytes` also ends within `bytes`.
pub(super) fn has_end(bytes: &[u8]) -> bool {
    punctuation(bytes).any(|(_, depth)| depth == 0)
}

/// The index of each bracket, comma and closing quote, with the depth of nesting after it.
pub(super) fn punctuation(bytes: &[u8]) -> impl Iterator<Item = (usize, usize)> {
    let (mut depth, mut at) = (0usize, 0);
    std::iter::from_fn(move || {
        at += bytes
            .get(at..)?
            .iter()
            .position(|byte| matches!(byte, b'{' | b'[' | b'}' | b']' | b',' | b'"'))?
            + 1;
        match bytes[at - 1] {
            b'{' | b'[' => depth += 1,
            b'}' | b']' => depth = depth.saturating_sub(1),
            b'"' => loop {
                at += memchr::memchr2(b'"', b'\\', bytes.get(at..)?)? + 1;
                if bytes[at - 1] == b'"' {
                    break;
                }
                at += 1;
            },
            _ => {}
        }
        Some((at - 1, depth))
    })
}
