//! Formats sizes, numbers and one-line previews of text.

use crate::text::ansi::plain;
use crate::text::shorten;

const PATH_CHARACTERS: usize = 56;

/// Formats a byte count: "312 B", "4.5 KB", "12.0 MB".
pub fn size(bytes: usize) -> String {
    match bytes {
        0..1000 => format!("{bytes} B"),
        1000..999_950 => format!("{:.1} KB", bytes as f64 / 1e3),
        _ => format!("{:.1} MB", bytes as f64 / 1e6),
    }
}

/// Formats a count with thousands separators and its noun: "1 line", "12,345 lines".
pub fn amount(number: u64, noun: &str) -> String {
    let mut digits = number.to_string();
    for at in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(at, ',');
    }
    format!("{digits} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Returns the start of `text` as one line of at most `limit` characters.
pub fn preview(text: &str, limit: usize) -> String {
    let start = plain(&text[..text.floor_char_boundary(limit * 16)]);
    shorten(&start.split_whitespace().collect::<Vec<_>>().join(" "), limit).into_owned()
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formats_sizes_and_counts() {
        assert_eq!([999, 4500, 999_999].map(size), ["999 B", "4.5 KB", "1.0 MB"]);
        let amounts = [1, 999, 1000, 1_234_567].map(|number| amount(number, "line"));
        assert_eq!(amounts, ["1 line", "999 lines", "1,000 lines", "1,234,567 lines"]);
    }
}
