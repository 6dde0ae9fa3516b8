//! Finds base64 data, such as an image. Anything that seems private in it is there by chance, and
//! replacing that would corrupt the data.

use std::ops::Range;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::{Detection, Kind, is_base64, is_word, run_end, run_start};

const SHORTEST: usize = 48;

/// `media` is a data URL's content, or starts as PNG, JPEG, GIF, WebP, WAV or PDF does. It may be
/// wrapped, or in the URL-safe alphabet. Other data must be long, and in the standard alphabet.
static DATA: LazyLock<Regex> = LazyLock::new(|| {
    let (sign, url_safe) = ("[0-9A-Za-z+/]", "[0-9A-Za-z_-]");
    let line = format!(r"(?:{sign}{{56,80}}\r?\n)");
    let url = "data:(?:image|audio|video|font)/[a-z0-9.+-]+;base64,";
    let magic = "iVBORw0KGgo|R0lGOD|UklGR|JVBERi0|/9j/|_9j_";
    let body = format!(r"{sign}{{40,80}}\r?\n{line}*{sign}*|{sign}*[+/]{sign}*|{url_safe}*");
    let media = format!("(?:^|[^0-9A-Za-z+/_-])(?<media>(?:{url}|{magic})(?:{body}))");
    Regex::new(&format!("{media}|{line}{{3,}}{sign}*|{sign}{{200,}}"))
        .expect("the pattern is valid")
});

/// Removes the matches that lie in base64 data. A secret that starts a line stays, since the data
/// may have ended on the line before.
pub fn drop_chance_matches(text: &str, matches: &mut Vec<Detection>) {
    if !matches.iter().any(|found| may_be_in_data(text, found.range.start)) {
        return;
    }
    let data: Vec<Range<usize>> = DATA.captures_iter(text).filter_map(data_range).collect();
    matches.retain(|Detection { range, kind, .. }| {
        let next = data.get(data.partition_point(|it| it.end < range.end));
        next.is_none_or(|it| it.start > range.start)
            || *kind == Kind::Secret && text[..range.start].ends_with('\n')
    });
}

/// A quick test that spares most texts the search.
fn may_be_in_data(text: &str, at: usize) -> bool {
    let is_data = |byte| is_base64(byte) || is_word(byte) || byte == b'\n' || byte == b'\r';
    run_end(text, at, SHORTEST, is_data) - run_start(text, at, SHORTEST, is_data) >= SHORTEST
}

fn data_range(captures: Captures<'_>) -> Option<Range<usize>> {
    let run = captures.get_match();
    match captures.name("media") {
        Some(media) => (media.len() >= SHORTEST).then(|| media.range()),
        // A long path has no `+`. The run as a whole may be a token, so its start is left out.
        None => run.as_str().contains('+').then(|| run.start() + "%20".len()..run.end()),
    }
}
