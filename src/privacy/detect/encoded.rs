//! Finds base64 data, such as an image. Anything that seems private in it is there by chance, and
//! replacing that would corrupt the data.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::{Detection, is_base64, is_word, run_end, run_start};

/// A data URL's content, or what starts as PNG, JPEG, GIF, WebP, WAV or PDF does. It may be
/// wrapped, or in the URL-safe alphabet. Otherwise, any long run of standard base64.
static DATA: LazyLock<Regex> = LazyLock::new(|| {
    let url = "data:(?:image|audio|video|font)/[a-z0-9.+-]+;base64,";
    let magic = r"(?-u:\b)(?:iVBORw0KGgo|R0lGOD|UklGR|JVBERi0|_9j_)|/9j/";
    let lines = r"(?:[0-9A-Za-z+/]{56,}\r?\n)*[0-9A-Za-z+/_-]*";
    Regex::new(&format!("(?<media>(?:{url}|{magic}){lines})|[0-9A-Za-z+/]{{200,}}"))
        .expect("the pattern is valid")
});

/// Removes the matches that lie in base64 data.
pub fn drop_chance_matches(text: &str, matches: &mut Vec<Detection>) {
    if !matches.iter().any(|found| may_be_in_data(text, found.range.start)) {
        return;
    }
    let data: Vec<Range<usize>> = DATA.captures_iter(text).filter_map(data_range).collect();
    matches.retain(|Detection { range, .. }| {
        let next = data.get(data.partition_point(|it| it.end < range.end));
        next.is_none_or(|it| it.start > range.start)
    });
}

/// A quick test that spares most texts the search.
fn may_be_in_data(text: &str, at: usize) -> bool {
    const SHORTEST: usize = 48;
    let is_data = |byte| is_base64(byte) || is_word(byte) || byte == b'\n' || byte == b'\r';
    run_end(text, at, SHORTEST, is_data) - run_start(text, at, SHORTEST, is_data) >= SHORTEST
}

fn data_range(captures: regex::Captures<'_>) -> Option<Range<usize>> {
    let run = captures.get_match();
    match captures.name("media") {
        Some(_) => Some(run.range()),
        // A long path has no `+`. The run as a whole may be a token, so its start is left out.
        None => run.as_str().contains('+').then(|| run.start() + "%20".len()..run.end()),
    }
}
