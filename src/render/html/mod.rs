//! Renders text, code and prose as HTML.

#[cfg(feature = "highlight")]
pub mod highlight;
pub mod page;

use std::fmt::Write;

use pulldown_cmark::{Event, Tag, TagEnd};

use super::{addresses, prose};
use crate::privacy::Masker;
use crate::text::ansi::Colour;
use crate::text::strings::Strings;

/// Escapes text for use in an element or in a quoted attribute.
pub fn escape(text: &str) -> String {
    escape_text(text).replace('"', "&quot;").replace('\'', "&#39;")
}

fn escape_text(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

/// Renders a code block, with syntax highlighting if the language is known.
pub fn code_block(code: &str, language: &str) -> String {
    let lines = lines(code.trim_end_matches('\n'), Some(language), &[], None);
    format!("<div class=\"listing code\"><pre>{}</pre></div>\n", lines.concat())
}

/// Renders each line as HTML, with its newline. With a `language`, highlighting replaces `colours`.
pub(super) fn lines(
    text: &str,
    language: Option<&str>,
    colours: &[Colour],
    first_line: Option<usize>,
) -> Vec<String> {
    #[cfg(feature = "highlight")]
    let highlighted = language.map(|language| highlight::colours(text, language));
    #[cfg(not(feature = "highlight"))]
    let highlighted = language.map(|_| Vec::new());
    let mut colours = highlighted.as_deref().unwrap_or(colours).iter().peekable();
    let mut at = 0;
    let markup = |(index, line): (usize, &str)| {
        let (mut out, end) = (String::new(), at + line.len());
        if let Some(first) = first_line {
            let _ = write!(out, "<span data-line=\"{}\">", first + index);
        }
        while let Some(colour) = colours.next_if(|colour| colour.end <= end) {
            let pieces = text.get(at..colour.start).zip(text.get(colour.start..colour.end));
            let Some((before, coloured)) = pieces else { continue };
            let (before, coloured) = (escape_text(before), escape_text(coloured));
            let _ =
                write!(out, "{before}<span class=\"{}\">{coloured}</span>", escape(&colour.style));
            at = colour.end;
        }
        out.push_str(&escape_text(&text[at..end]));
        at = end + 1;
        out + if first_line.is_some() { "\n</span>" } else { "\n" }
    };
    text.split('\n').enumerate().map(markup).collect()
}

/// Renders a recording's Markdown. A code block is highlighted only if `may_highlight` accepts it.
pub(super) fn prose(
    text: &str,
    masker: &Masker,
    strings: &Strings,
    may_highlight: impl Fn(&str) -> bool,
) -> String {
    let mut code: Option<(String, String)> = None;
    let (mut events, mut is_in_link) = (Vec::new(), false);
    for event in prose::parse(text, masker, strings).events {
        match (event, &mut code) {
            (Event::Start(Tag::CodeBlock(kind)), _) => {
                code = Some((prose::language(&kind).to_owned(), String::new()));
            }
            (Event::Text(text), Some((_, code))) => code.push_str(&text),
            (Event::End(TagEnd::CodeBlock), _) => {
                let (language, code) = code.take().unwrap_or_default();
                let language = if may_highlight(&code) { &language } else { "" };
                events.push(Event::Html(code_block(&code, language).into()));
            }
            (Event::Text(text), _) if !is_in_link => events.extend(addresses::link(&text)),
            (event @ (Event::Start(Tag::Link { .. }) | Event::End(TagEnd::Link)), _) => {
                is_in_link = matches!(event, Event::Start(_));
                events.push(event);
            }
            (event, _) => events.push(event),
        }
    }
    to_html(events.into_iter().map(|event| match event {
        Event::Start(Tag::Link { dest_url, .. }) => {
            let tag = format!("<a href=\"{}\" rel=\"nofollow noreferrer\">", escape(&dest_url));
            Event::InlineHtml(tag.into())
        }
        event => event,
    }))
}

/// Writes Markdown events as HTML. Each table goes in a box that scrolls, by keyboard too.
pub fn to_html<'a>(events: impl Iterator<Item = Event<'a>>) -> String {
    let events = events.flat_map(|event| match event {
        Event::Start(Tag::Table(_)) => {
            [Some(Event::Html(r#"<div class="wide" tabindex="0">"#.into())), Some(event)]
        }
        Event::End(TagEnd::Table) => [Some(event), Some(Event::Html("</div>".into()))],
        event => [Some(event), None],
    });
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events.flatten());
    html
}
