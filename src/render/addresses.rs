//! Makes links of the bare web addresses in Markdown, as GitHub does.

use linkify::{LinkFinder, LinkKind};
use pulldown_cmark::{Event, LinkType, Tag, TagEnd};

/// Splits text into words and links. The text must not be in a link or in code.
pub fn link(text: &str) -> Vec<Event<'static>> {
    let mut finder = LinkFinder::new();
    finder.kinds(&[LinkKind::Url]).url_must_have_scheme(!text.contains("www."));
    let mut events = Vec::new();
    for span in finder.spans(text) {
        let words = span.as_str();
        let address = span.kind().and_then(|_| match words.split_once("://") {
            Some(("http" | "https", _)) => Some(words.to_owned()),
            None if words.starts_with("www.") => Some(format!("https://{words}")),
            _ => None,
        });
        let text = Event::Text(words.to_owned().into());
        // An address with a masked secret in it leads nowhere.
        match address.filter(|_| !words.contains("[REDACTED")) {
            Some(address) => {
                let (dest_url, title, id) = (address.into(), "".into(), "".into());
                let start = Tag::Link { link_type: LinkType::Inline, dest_url, title, id };
                events.extend([Event::Start(start), text, Event::End(TagEnd::Link)]);
            }
            None => events.push(text),
        }
    }
    events
}
