//! Reads the tags in an author's raw HTML.

use std::ops::Range;

use html5gum::emitters::callback::{CallbackEmitter, CallbackEvent};
use html5gum::{Span, Tokenizer};

/// Elements that have no end tag.
#[rustfmt::skip]
const VOID: &[&str] = &[
    "area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track",
    "wbr",
];
/// Elements that can hold a block, and whose end tag may not be left out.
#[rustfmt::skip]
const CONTAINERS: &[&str] = &[
    "article", "aside", "blockquote", "center", "details", "div", "dl", "fieldset", "figure",
    "footer", "header", "nav", "ol", "section", "table", "ul",
];

#[derive(Debug, Default)]
pub struct HtmlTag {
    /// In lower case, as are the names of attributes. A comment has the name `!`.
    pub name: String,
    pub is_end: bool,
    pub is_self_closing: bool,
    pub range: Range<usize>,
    /// The name of each attribute that has a value, and where that stands, without its quotes.
    pub attributes: Vec<(String, Range<usize>)>,
}

pub fn is_void(name: &str) -> bool {
    VOID.contains(&name)
}

impl HtmlTag {
    /// True for the tag of a container or a custom element.
    pub fn can_wrap(&self) -> bool {
        !self.is_self_closing
            && (CONTAINERS.contains(&self.name.as_str()) || self.name.contains('-'))
    }
}

/// Returns the tags and comments in `html`, in order.
pub fn tags(html: &str) -> Vec<HtmlTag> {
    let (mut tag, mut attribute) = (HtmlTag::default(), String::new());
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    let mut emitter = CallbackEmitter::new(move |event: CallbackEvent<'_>, span: Span<usize>| {
        let range = span.start..span.end;
        match event {
            CallbackEvent::OpenStartTag { name } => {
                tag = HtmlTag { name: text(name), range, ..HtmlTag::default() };
            }
            CallbackEvent::AttributeName { name } => attribute = text(name),
            CallbackEvent::AttributeValue { .. } if html.get(range.clone()).is_some() => {
                tag.attributes.push((std::mem::take(&mut attribute), range));
            }
            CallbackEvent::CloseStartTag { self_closing } => {
                (tag.range.end, tag.is_self_closing) = (range.end, self_closing);
                return Some(std::mem::take(&mut tag));
            }
            CallbackEvent::EndTag { name } => {
                return Some(HtmlTag {
                    name: text(name),
                    is_end: true,
                    range,
                    ..HtmlTag::default()
                });
            }
            CallbackEvent::Comment { .. } => {
                return Some(HtmlTag { name: "!".to_owned(), range, ..HtmlTag::default() });
            }
            _ => {}
        }
        None
    });
    // The content of `<script>` and `<style>` is then read as text.
    emitter.naively_switch_states(true);
    let tags = Tokenizer::new_with_emitter(html, emitter).flatten();
    tags.filter(|tag| html.get(tag.range.clone()).is_some()).collect()
}

/// Returns the values of the attributes `names`.
pub fn values(html: &str, names: &[&str]) -> Vec<String> {
    let attributes = tags(html).into_iter().flat_map(|tag| tag.attributes);
    let wanted = attributes.filter(|(name, _)| names.contains(&name.as_str()));
    wanted.map(|(_, place)| html[place].to_owned()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_found_however_they_are_quoted() {
        let html = "<!-- <a id=no> --><IMG ID=a.é alt='id=no'\n id = 'b&amp;c'>id=\"no\"<p id=\"d\"/>\
                    <script>'<a id=no>'</script>";
        assert_eq!(values(html, &["id"]), ["a.é", "b&amp;c", "d"]);
        let whole: Vec<_> = tags(html).into_iter().map(|tag| &html[tag.range]).collect();
        assert_eq!(
            [whole[0], whole[2], whole[4]],
            ["<!-- <a id=no> -->", "<p id=\"d\"/>", "</script>"]
        );
    }
}
