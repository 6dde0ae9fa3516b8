//! Decodes escapes and strips terminal codes, so that detectors see text as a person would read it.
//!
//! Each level of JSON nested in a string doubles its backslashes. Treating any run of backslashes
//! as one decodes all levels in a single pass. It also works on truncated text and on Python and
//! shell literals.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::ops::Range;

use crate::input::json::{Origins, unicode_escape};

const ESC: u8 = 0x1b;

pub struct Decoded<'a> {
    written: &'a str,
    text: Cow<'a, str>,
    origins: OnceCell<Origins>,
}

impl<'a> Decoded<'a> {
    pub fn of(written: &'a str) -> Self {
        let mut text = String::new();
        let mut copied = 0;
        for (range, character) in escapes(written.as_bytes()) {
            if copied == 0 {
                text.reserve(written.len());
            }
            text.push_str(&written[copied..range.start]);
            if let Some(character) = character {
                text.push(character);
            }
            copied = range.end;
        }
        let text = if copied == 0 { written.into() } else { (text + &written[copied..]).into() };
        Self { written, text, origins: OnceCell::new() }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// The map from decoded to original ranges. Built lazily, since most texts have no hit.
    pub fn origins(&self) -> &Origins {
        self.origins.get_or_init(|| {
            let lengths = escapes(self.written.as_bytes())
                .map(|(range, character)| (range, character.map_or(0, char::len_utf8)));
            Origins::new(lengths)
        })
    }

    /// The number of backslashes that escaped the quote at `at` in the original text.
    pub fn backslashes_before(&self, at: usize) -> usize {
        match self.text {
            Cow::Borrowed(_) => 0,
            Cow::Owned(_) => {
                bytecount::count(&self.written.as_bytes()[self.origins().of(at..at + 1)], b'\\')
            }
        }
    }
}

/// The range of each escape or terminal code, and the character it decodes to, if any.
fn escapes(bytes: &[u8]) -> impl Iterator<Item = (Range<usize>, Option<char>)> {
    let mut done = 0;
    memchr::memchr2_iter(b'\\', ESC, bytes).filter_map(move |start| {
        if start < done {
            return None;
        }
        let (end, character) = match bytes[start..] {
            [ESC, ..] => (start + 1, '\x1b'),
            _ => escape(bytes, start),
        };
        let code = if character == '\x1b' { code_length(&bytes[end..]) } else { None };
        done = end + code.unwrap_or(0);
        Some((start..done, code.is_none().then_some(character)))
    })
}

/// Decodes the escape whose backslashes begin at `start`. Returns its end and its character.
#[inline]
fn escape(bytes: &[u8], start: usize) -> (usize, char) {
    let mut at = start + 1;
    loop {
        match bytes[at..] {
            [b'\\', ..] => at += 1,
            [b'u', b'0', b'0', b'5', b'c' | b'C', ..] => at += 5,
            _ => break,
        }
    }
    let (length, character) = match bytes[at..] {
        [quote @ (b'"' | b'\'' | b'/'), ..] => (1, char::from(quote)),
        _ if follows_users_folder(bytes, start..at) => (0, '\\'),
        // Markdown escapes: `ghp\_…` renders as the unescaped token.
        [sign @ (b'_' | b'-'), ..] if !is_in_windows_home(&bytes[..start]) => (1, char::from(sign)),
        [b'n', ..] => (1, '\n'),
        [b'r', ..] => (1, '\r'),
        [b't', ..] => (1, '\t'),
        [b'b' | b'f', ..] => (1, '\x0c'),
        [b'u', ..] => unicode_escape(&bytes[at..]).unwrap_or((0, '\\')),
        [b'x', b'1', b'b' | b'B', ..] | [b'0', b'3', b'3', ..] => (3, '\x1b'),
        [b'e', b'[', ..] => (1, '\x1b'),
        _ => (0, '\\'),
    };
    (at + length, character)
}

/// True if the backslashes at `separator` are the path separator after `\Users` or `\home`, so that
/// the `\n` in `C:\Users\nancy` is not a line break.
#[inline]
fn follows_users_folder(bytes: &[u8], separator: Range<usize>) -> bool {
    let before = &bytes[..separator.start];
    if !matches!(before, [.., b'r' | b'R', b's' | b'S'] | [.., b'm', b'e']) {
        return false;
    }
    let users = before.split_last_chunk::<5>().filter(|(_, it)| it.eq_ignore_ascii_case(b"users"));
    users.map(|(rest, _)| rest).or(before.strip_suffix(b"home")).is_some_and(|rest| {
        rest.ends_with(&bytes[separator.clone()])
            // An escaped line break has half the backslashes of a separator, or an odd number.
            && !rest[..rest.len() - separator.len()].ends_with(b"\\")
    })
}

/// True shortly after `Users\`, where `\_` is a path separator and not a Markdown escape.
fn is_in_windows_home(before: &[u8]) -> bool {
    let near = &before[before.len().saturating_sub(48)..];
    near.windows(6).any(|folder| folder.eq_ignore_ascii_case(b"users\\"))
}

/// The length of a colour or cursor code, excluding its ESC. Codes that carry a link or a title are
/// not stripped, since their text can be private too.
fn code_length(bytes: &[u8]) -> Option<usize> {
    match bytes {
        [b'[', rest @ ..] => {
            let is_parameter = |byte: &&u8| matches!(byte, b'0'..=b'?');
            let parameters = rest.iter().take_while(is_parameter).count();
            rest.get(parameters)?.is_ascii_alphabetic().then_some(parameters + 2)
        }
        [b'(' | b')', b'A' | b'B' | b'0', ..] => Some(2),
        [b'7' | b'8' | b'=' | b'>' | b'M' | b'c', ..] => Some(1),
        _ => None,
    }
}
