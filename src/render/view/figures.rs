//! Makes one-line previews of text.

use crate::text::ansi::plain;
use crate::text::{citations, shorten};

const PATH_CHARACTERS: usize = 56;

/// Returns the start of `text` as one line of at most `limit` characters.
pub fn preview(text: &str, limit: usize) -> String {
    let start = citations::remove(&text[..text.floor_char_boundary(limit * 16)]);
    let start = plain(&start);
    shorten(&crate::text::one_line(&start), limit).into_owned()
}

/// Makes a name or a path fit for display: one line of at most 200 characters.
pub fn name(text: &str) -> String {
    preview(text, 200)
}

/// Shortens a long path from the left, so that the file name stays visible.
pub fn path_end(path: &str) -> String {
    match path.char_indices().nth_back(PATH_CHARACTERS) {
        None => path.to_owned(),
        Some((cut, _)) => format!("…{}", &path[cut + path[cut..].find('/').unwrap_or(0)..]),
    }
}
