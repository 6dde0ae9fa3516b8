//! Text from a recording stays text.

use crate::text::ansi::{plain, screen};
use crate::text::is_unsafe_to_print;

/// No terminal code survives, and colours lie on the characters of one line.
pub fn ansi(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let is_live = |character| is_unsafe_to_print(character) && !matches!(character, '\n' | '\t');
    let (drawn, colours) = screen(&text);
    assert!(!drawn.contains(is_live) && !plain(&text).contains(is_live));
    assert!(drawn.matches('\n').count() >= text.matches('\n').count());
    assert!(colours.is_sorted_by(|a, b| a.end <= b.start));
    assert!(colours.iter().all(|colour| !drawn[colour.start..colour.end].contains('\n')));
}
