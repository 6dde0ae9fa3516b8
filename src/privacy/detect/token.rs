//! Detects credentials with a recognisable shape: those of the table in `shapes`, and JWTs.

use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

use foldhash::HashMap;
use regex::Regex;

use super::entropy::{is_hex, is_placeholder, is_random, may_be_random};
use super::shapes::{ALPHABETS, SHAPES, Shape};
use super::{ByteSet, Detection, is_word, run_end, run_start};

/// Nearly every token has a run of this many word characters, which is rare in other text.
pub const MIN_WORD_LEN: usize = 19;
/// A longer word is searched only at its start: it is encoded data, where prefixes occur by chance.
const MAX_SEARCHED_LEN: usize = 300;
/// A token is judged by this many bytes, and followed to its end only once it is accepted.
const JUDGED_LEN: usize = 1024;

/// For each of the first three bytes of a token, the rows of [`SHAPES`] that allow each value of
/// it, as bits. Rows share bits, so a match is only likely.
static FIRST_BYTES: [[u64; 256]; 3] = {
    const fn add(table: &mut [[u64; 256]; 3], prefix: &[u8], bit: u64) {
        let mut cell = 0;
        while cell < 3 * 256 {
            let (at, byte) = (cell / 256, cell % 256);
            if at >= prefix.len() || prefix[at] as usize == byte {
                table[at][byte] |= bit;
            }
            cell += 1;
        }
    }
    let (mut table, mut row) = ([[0; 256]; 3], 0);
    while row < SHAPES.len() {
        let mut column = 0;
        while column < SHAPES[row].prefixes.len() {
            add(&mut table, SHAPES[row].prefixes[column].as_bytes(), 1 << (row % 64));
            column += 1;
        }
        row += 1;
    }
    add(&mut table, b"eyJ", 1 << 63);
    table
};

/// A prefix, and its row in [`SHAPES`].
type Prefix = (&'static str, usize);

/// The prefixes by their first two bytes, longest first.
static PREFIXES: LazyLock<HashMap<&[u8], Vec<Prefix>>> = LazyLock::new(|| {
    let rows = SHAPES.iter().enumerate();
    let mut all: Vec<Prefix> =
        rows.flat_map(|(row, shape)| shape.prefixes.iter().map(move |it| (*it, row))).collect();
    all.sort_by_key(|(prefix, _)| std::cmp::Reverse(prefix.len()));
    let mut by_pair = HashMap::<_, Vec<_>>::default();
    all.into_iter().for_each(|it| by_pair.entry(&it.0.as_bytes()[..2]).or_default().push(it));
    by_pair
});

/// The body of the shape in `row`, compiled on first use.
fn body_pattern(row: usize) -> &'static Regex {
    static COMPILED: [OnceLock<Regex>; SHAPES.len()] = [const { OnceLock::new() }; _];
    COMPILED[row].get_or_init(|| {
        let expand = |body: String, (name, class): &(&str, &str)| body.replace(name, class);
        let body = ALPHABETS.iter().fold(SHAPES[row].body.to_owned(), expand);
        Regex::new(&format!("^(?:{body})")).expect("a test compiles every shape")
    })
}

/// Adds the tokens at a long word to `found`. The search starts at `from`, which it moves on.
pub fn at_word(text: &str, word: Range<usize>, from: &mut usize, found: &mut Vec<Detection>) {
    while word.start.max(*from) + MIN_WORD_LEN <= word.end {
        let hit = in_word(text, *from, word.start.max(*from)..word.end);
        *from = hit.as_ref().map_or(word.end, |hit| hit.range.end);
        found.extend(hit);
    }
}

/// True if `word`, which is a whole text, has a token.
pub fn is_in_word(word: &str) -> bool {
    word.len() >= MIN_WORD_LEN && in_word(word, 0, 0..word.len()).is_some()
}

/// The first token whose prefix is in `word` or shortly before it, and at `from` or later.
fn in_word(text: &str, from: usize, word: Range<usize>) -> Option<Detection> {
    const MAX_LEAD_LEN: usize = 128;
    let bytes = text.as_bytes();
    // Dots and base64 signs split a token into words, and its first ones may be short.
    static JOINS: ByteSet = ByteSet::of_word_and(b"./+=~");
    let lead =
        from + run_start(&text[from..], word.start - from, MAX_LEAD_LEN, |byte| JOINS.has(byte));
    let end = if word.len() > MAX_SEARCHED_LEN { word.start + 4 } else { word.end - 1 };
    let [first, second, third] = &FIRST_BYTES;
    let may_start = |&[a, b, c]: &[u8; 3]| {
        first[usize::from(a)] & second[usize::from(b)] & third[usize::from(c)] != 0
    };
    let mut places = bytes[lead..bytes.len().min(end + 2)].array_windows();
    let mut next = lead;
    let next_place = || {
        next += places.position(may_start)? + 1;
        Some(next - 1)
    };
    std::iter::from_fn(next_place)
        .find_map(|at| jwt(text, at).or_else(|| at_prefix(text, at..at + 2)))
        .or_else(|| telegram(text, word.clone()))
        .or_else(|| super::http::labelled(text, word))
}

fn starts_word(text: &str, at: usize) -> bool {
    match text.as_bytes()[..at] {
        [.., b'%', high, low] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() => true,
        [.., last] => !last.is_ascii_alphanumeric(),
        [] => true,
    }
}

/// Detects a token whose prefix starts where `cue` does.
pub fn at_prefix(text: &str, cue: Range<usize>) -> Option<Detection> {
    let (at, rest) = (cue.start, &text.as_bytes()[cue.start..]);
    let prefixes = PREFIXES.get(&rest[..2])?.iter();
    let mut matching =
        prefixes.filter(|(prefix, _)| prefix.bytes().eq(rest.iter().take(prefix.len()).copied()));
    matching.find_map(|&prefix| token(text, at, prefix))
}

fn token(text: &str, at: usize, (prefix, row): Prefix) -> Option<Detection> {
    let shape = &SHAPES[row];
    let start = run_start(text, at, shape.lead, |byte| is_word(byte) || b".~".contains(&byte));
    if at - start < shape.lead || !may_start(text, start, prefix) {
        return None;
    }
    let from = at + prefix.len();
    let body_before =
        |limit: usize| body_pattern(row).find(&text[from..limit]).map(|it| it.as_str());
    let mut body = body_before(text.floor_char_boundary(from + JUDGED_LEN))?;
    let sample = if body.is_empty() { &text[start..at] } else { body.trim_end_matches('.') };
    if !is_generated(sample, prefix, shape) {
        return None;
    }
    if body.len() > JUDGED_LEN / 2 {
        body = body_before(text.len())?;
    }
    let continues = text[from + body.len()..].starts_with(|c: char| c.is_ascii_alphanumeric());
    let end = from + body.trim_end_matches('.').len();
    (!continues).then(|| Detection::secret(start..after_more_parts(text, end), shape.name))
}

/// Skips any random parts that `_` or `-` joins to a token, as a later version of it may have.
fn after_more_parts(text: &str, mut end: usize) -> usize {
    const SHORTEST: usize = 8;
    while text[end..].starts_with(['_', '-']) {
        let next = run_end(text, end + 1, usize::MAX, |byte| byte.is_ascii_alphanumeric());
        if next - end <= SHORTEST || !is_random(&text[end + 1..next]) {
            break;
        }
        end = next;
    }
    end
}

/// True if a token with this prefix can start at `start`. `sk-` also occurs in `task-`, but no
/// ordinary word ends in `ghp_`. Encoded data holds four given characters by chance, a risk that is
/// taken only for GitHub, whose tokens are the likeliest to leak.
fn may_start(text: &str, start: usize, prefix: &str) -> bool {
    const COMPARED: usize = 16;
    let before = || &text[run_start(text, start, COMPARED, is_word)..start];
    let is_in_data = || is_long_and_random(before()) && !is_hex(before());
    match prefix.len() {
        6.. => true,
        4.. if prefix.ends_with('_') => prefix.starts_with("gh") || !is_in_data(),
        _ => starts_word(text, start),
    }
}

/// False for a placeholder, for words, for a hash, and for binary data, whose zeros are `A`s.
fn is_generated(body: &str, prefix: &str, shape: &Shape) -> bool {
    let zeros = if prefix.starts_with("EAA") { "AAA" } else { "AAAAA" };
    let is_data = prefix.bytes().all(|byte| byte.is_ascii_alphanumeric()) && body.contains(zeros)
        || prefix.bytes().all(|byte| byte.is_ascii_hexdigit()) && is_hex(body);
    // These alphabets spell no names, and a short draw from them can look regular.
    let is_narrow = shape.body.starts_with("<hex>") || shape.body.starts_with("<caps>");
    let looks_random = if prefix == "sk-" { is_random } else { may_be_random };
    let is_random = is_narrow
        || looks_random(body)
        || body.split(['-', '_', '.']).any(|part| part.len() >= 16 && looks_random(part));
    is_random && !is_data && !is_placeholder(body)
}

pub fn is_long_and_random(part: &str) -> bool {
    part.len() >= 16 && is_random(part)
}

/// Detects a JSON web token: dot-separated base64 parts, three if signed and five if encrypted.
fn jwt(text: &str, start: usize) -> Option<Detection> {
    if !text[start..].starts_with("eyJ") || !starts_word(text, start) {
        return None;
    }
    let header = run_end(text, start, usize::MAX, is_word);
    if !text[header..].starts_with('.') || header - start < 10 {
        return None;
    }
    let (mut end, mut parts) = (header, 1);
    let most = if text[header..].starts_with(".ey") { 3 } else { 5 };
    while parts < most && text[end..].starts_with('.') {
        end = run_end(text, end + 1, usize::MAX, is_word);
        parts += 1;
    }
    let token = text[start..end].trim_end_matches('.');
    let is_whole = parts >= 3 || most == 3;
    (is_whole && token.len() >= header - start + 16)
        .then(|| Detection::secret(start..start + token.len(), "JSON web token"))
}

/// Detects a Telegram bot token: the bot's numeric id, a colon and 35 characters.
fn telegram(text: &str, word: Range<usize>) -> Option<Detection> {
    let colon = text[..word.start].strip_suffix(':')?.len();
    let start = run_start(text, colon, 12, |byte| byte.is_ascii_digit());
    let value = &text[word.clone()];
    (colon - start >= 8 && value.len() == 35 && value.starts_with("AA") && !is_placeholder(value))
        .then(|| Detection::secret(start..word.end, "Telegram bot token"))
}
