//! Blocks: the units of displayed content, such as prose, code, diffs, tables and images.

pub mod diff;
pub mod fields;
pub mod folds;
mod images;
pub mod tool_call;
pub mod trim;

use serde::Serialize;

use self::fields::Origin;
use super::figures::name;
use super::{DiffLine, Row};
use crate::input::json;
use crate::model::{MediaKind, Part};
use crate::text::ansi::{self, Colour, plain};
use crate::text::citations;
use crate::text::strings::{Strings, t};

/// Of a text longer than this, only the first and last [`END_BYTES`] are shown.
pub const MAX_TEXT_BYTES: usize = 200_000;
const END_BYTES: usize = 20_000;
const MAX_IMAGE_BYTES: usize = 5_000_000;
const IMAGE_TYPES: [&str; 6] = ["png", "jpeg", "jpg", "gif", "webp", "avif"];

#[derive(Clone, Debug, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Block {
    /// Untrusted Markdown.
    Prose {
        text: String,
    },
    Listing(Listing),
    Diff {
        path: String,
        caption: String,
        /// False if the edit is known not to have been made.
        applied: bool,
        /// True if the recording does not show whether it was made.
        unknown: bool,
        lines: Vec<DiffLine>,
    },
    Plan {
        items: Vec<PlanItem>,
    },
    Fields {
        rows: Vec<Row>,
    },
    /// An embedded image. `source` is a `data:` URL.
    Image {
        source: String,
        description: String,
    },
    /// A note written by turnlint, such as "No output", as opposed to recorded text.
    Remark {
        text: String,
    },
}

/// Preformatted text.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Listing {
    /// The kind of listing: `text`, `code`, `command`, `terminal`, or `typed` for a prompt.
    pub style: &'static str,
    pub text: String,
    /// A language's name or a file extension.
    pub language: Option<String>,
    /// The number of the first line, if the tool numbered them.
    pub first_line: Option<usize>,
    pub colours: Vec<Colour>,
    /// The lines, from 0, that report a failure. No fold hides them.
    pub failures: Vec<usize>,
}

#[derive(Clone, Debug, Serialize)]
pub struct PlanItem {
    pub text: String,
    /// The item's state: `done`, `active` or `pending`.
    pub status: &'static str,
}

impl Block {
    /// Turns a plain-text listing into Markdown prose. Used for the result of a subagent.
    pub(super) fn convert_to_prose(&mut self) {
        if let Self::Listing(Listing { style: "text", text, .. }) = self {
            *self = Self::Prose { text: std::mem::take(text) };
        }
    }
}

pub fn remark(text: impl Into<String>) -> Block {
    Block::Remark { text: text.into() }
}

pub fn prose(text: &str, strings: &Strings) -> Vec<Block> {
    let text = citations::remove(text);
    clipped(text.trim_end(), strings, |text, _| Block::Prose { text: plain(text).into() })
}

/// Makes blocks from what a person typed, which is not read as Markdown.
pub fn typed(text: &str, strings: &Strings) -> Vec<Block> {
    listing("typed", text, None, None, strings)
}

/// Makes blocks from an argument of a call. Unlike output, it keeps its spaces and every line.
pub fn verbatim(text: &str, strings: &Strings) -> Vec<Block> {
    listing("text", text, None, None, strings)
}

/// Makes blocks from a tool's output, applying its colour and cursor codes as a terminal would.
pub fn output(text: &str, style: &'static str, strings: &Strings) -> Vec<Block> {
    clipped(&citations::remove(text), strings, |text, _| {
        let (mut text, mut colours) = ansi::screen(text);
        text.truncate(text.trim_end().len());
        colours.retain_mut(|colour| {
            colour.end = colour.end.min(text.len());
            colour.start < colour.end
        });
        Block::Listing(Listing { style, text, colours, ..Listing::default() })
    })
}

pub fn code(
    text: &str,
    language: Option<&str>,
    first_line: Option<usize>,
    strings: &Strings,
) -> Vec<Block> {
    listing("code", text, language, first_line, strings)
}

pub fn command(script: &str, strings: &Strings) -> Vec<Block> {
    listing("command", script, Some("sh"), None, strings)
}

fn listing(
    style: &'static str,
    text: &str,
    language: Option<&str>,
    first_line: Option<usize>,
    strings: &Strings,
) -> Vec<Block> {
    clipped(text, strings, |text, skipped_lines| {
        Block::Listing(Listing {
            style,
            text: plain(text).trim_end_matches('\n').to_owned(),
            language: language.map(str::to_owned),
            first_line: first_line.map(|first| first + skipped_lines),
            ..Listing::default()
        })
    })
}

/// Makes blocks from a tool result: a table if it is JSON, else plain output, and then its images.
pub fn result_text(text: &str, strings: &Strings) -> Vec<Block> {
    let (text, images) = images::extract(text, 0, strings);
    let blocks = json_rows(&text, strings).unwrap_or_else(|| output(&text, "text", strings));
    [blocks, images].concat()
}

/// Makes a table from `text`. Returns `None` unless all of it is a JSON object or array.
pub fn json_rows(text: &str, strings: &Strings) -> Option<Vec<Block>> {
    let is_container = !is_too_long(text) && text.trim_start().starts_with(['{', '[']);
    let node = is_container.then(|| json::parse(&citations::remove(text.trim())).ok())??;
    Some(fields::blocks(&node, Origin::Result, strings))
}

/// Makes blocks from an image, an attachment or a part of unknown kind. Other parts give none.
pub fn attachment(part: &Part, strings: &Strings) -> Vec<Block> {
    match part {
        Part::Media(media) => vec![media_block(media.kind, &media.source, strings)],
        Part::Opaque(node) => match images::extract(&json::write::compact(node), 0, strings) {
            (_, images) if images.is_empty() => fields::blocks(node, Origin::Result, strings),
            (text, images) => [result_text(&text, strings), images].concat(),
        },
        _ => Vec::new(),
    }
}

fn media_block(kind: MediaKind, source: &str, strings: &Strings) -> Block {
    let kind = match kind {
        MediaKind::Image => "image",
        MediaKind::Audio => "audio",
        MediaKind::File => "file",
    };
    let kind = t!(strings, kind);
    let Some(embedded) = source.strip_prefix("data:") else {
        let absent = t!(strings, "media-absent", kind = kind);
        return match name(source) {
            place if place.is_empty() => remark(absent),
            place => remark(format!("{absent}: {place}")),
        };
    };
    let (media_type, data) = embedded.split_once(";base64,").unwrap_or(("", embedded));
    let bytes = data.len() / 4 * 3;
    let is_base64 = |byte: u8| byte.is_ascii_alphanumeric() || b"+/=".contains(&byte);
    let is_picture = media_type.strip_prefix("image/").is_some_and(|t| IMAGE_TYPES.contains(&t));
    let description = t!(strings, "media-embedded", kind = kind, size = strings.size(bytes));
    if is_picture && (1..=MAX_IMAGE_BYTES).contains(&bytes) && data.bytes().all(is_base64) {
        Block::Image { source: source.to_owned(), description }
    } else {
        remark(t!(strings, "media-not-shown", description = description))
    }
}

fn is_too_long(text: &str) -> bool {
    text.len() > MAX_TEXT_BYTES
}

/// Turns `text` into a block with `make`, or into a head, a remark and a tail if it is too long.
/// `make` receives each piece of text and the number of lines that precede it.
fn clipped(text: &str, strings: &Strings, make: impl Fn(&str, usize) -> Block) -> Vec<Block> {
    if text.trim().is_empty() {
        return Vec::new();
    }
    let Some([head, middle, tail]) = split_long(text) else { return vec![make(text, 0)] };
    let breaks = |text: &str| bytecount::count(text.as_bytes(), b'\n');
    let size = strings.size(middle.len());
    let between = remark(match breaks(middle).saturating_sub(1) {
        0 => t!(strings, "size-left-out", size = size),
        lines => t!(strings, "lines-and-size-left-out", count = lines, size = size),
    });
    vec![make(head, 0), between, make(tail, breaks(head) + breaks(middle))]
}

/// Makes blocks from the lines that report a failure in the part of `text` that is left out.
pub fn clipped_failures(text: &str, strings: &Strings) -> Vec<Block> {
    let Some([_, middle, _]) = split_long(text) else { return Vec::new() };
    let middle = ansi::screen(middle).0;
    let lines: Vec<&str> = middle.lines().filter(|line| folds::is_failure(line)).collect();
    let heading = (!lines.is_empty()).then(|| remark(t!(strings, "failures-left-out")));
    heading.into_iter().chain(output(&lines.join("\n"), "terminal", strings)).collect()
}

/// Splits a text that is too long into its head, the part that is left out, and its tail.
fn split_long(text: &str) -> Option<[&str; 3]> {
    if !is_too_long(text) {
        return None;
    }
    let head = &text[..text.floor_char_boundary(END_BYTES)];
    let head = head.rsplit_once('\n').map_or(head, |(whole_lines, _)| whole_lines);
    let tail = &text[text.ceil_char_boundary(text.len() - END_BYTES)..];
    let tail = tail.split_once('\n').filter(|(_, rest)| !rest.is_empty()).map_or(tail, |s| s.1);
    Some([head, &text[head.len()..text.len() - tail.len()], tail])
}
