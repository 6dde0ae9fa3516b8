//! Keeps a `[REDACTED: reason]` marker in one word, as the text that it replaced was.

use std::borrow::Cow;

use crate::text::contains;

pub(super) const START: &str = "[REDACTED";
const MAX_BYTES: usize = 120;
/// Stands for a marker's space. It is not whitespace to a shell or to Rust.
const JOINER: &str = "\u{2060}";

/// The length of the marker that `text` starts with.
pub fn length(text: &str) -> Option<usize> {
    text.starts_with(START)
        .then(|| text.bytes().take(MAX_BYTES).position(|byte| byte == b']'))?
        .map(|end| end + 1)
}

/// Replaces the spaces inside markers, so that splitting at spaces keeps each marker whole.
pub fn join(text: &str) -> Cow<'_, str> {
    if !contains(text, START) {
        return text.into();
    }
    let (mut joined, mut reached) = (String::new(), 0);
    for start in memchr::memmem::find_iter(text.as_bytes(), START) {
        if let Some(length) = length(&text[start..]).filter(|_| start >= reached) {
            joined += &text[reached..start];
            reached = start + length;
            joined += &text[start..reached].replace(' ', JOINER);
        }
    }
    if reached == 0 { text.into() } else { (joined + &text[reached..]).into() }
}

/// Undoes [`join`].
pub fn restore(text: String) -> String {
    if !text.is_ascii() && text.contains(JOINER) { text.replace(JOINER, " ") } else { text }
}
