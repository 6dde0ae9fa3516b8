//! Parses JSON that a file holds in a string, keeping each value's place in the file.

use super::Source;
use super::json::{self, Node, Places, Span};

/// Parses the JSON in `string`. `None` if it is no string, or holds no JSON.
pub fn parse(source: &Source, string: &Node) -> Option<Node> {
    parse_from(source, string, 0)
}

/// Like [`parse`], for JSON that starts at the offset `start` of the string's text.
pub fn parse_from(source: &Source, string: &Node, start: usize) -> Option<Node> {
    let parsed = json::parse(&string.as_str()?[start..]).ok()?;
    let (place, start) = (places_in(source, string), start as u64);
    Some(parsed.relocated(&|span| place(Span::new(span.start + start, span.end + start))))
}

/// The places of the text of the string literal at `span`. `None` if the file has no literal there.
pub fn places(source: &Source, span: Span) -> Option<Places> {
    let literal = source.bytes(span);
    literal.starts_with(b"\"").then(|| Places::new(&literal, span))
}

/// Maps spans in a string's text to the file. If the string was itself inside one, all are mapped
/// to the whole of it.
pub fn places_in(source: &Source, string: &Node) -> impl Fn(Span) -> Span + use<> {
    let (whole, places) = (string.span, places(source, string.span));
    move |span| places.as_ref().map_or(whole, |it| it.of(span.start as usize..span.end as usize))
}
