//! Finds the links in an author's Markdown, and resolves their destinations.

use std::ops::Range;
use std::sync::LazyLock;

use percent_encoding::percent_decode_str;
use pulldown_cmark::{Event, LinkType, Tag};
use regex::Regex;

use super::fields::Spanned;
use super::html;
use crate::course::paths;
use crate::input::json::{Span, Str};

#[derive(Debug)]
pub struct Link {
    /// The URL as the author wrote it.
    pub url: String,
    pub span: Span,
    /// Where the URL itself stands. `None` if the source spells it with escapes.
    pub place: Option<Span>,
    pub usage: Usage,
}

/// What a page does with a URL.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Usage {
    Link,
    /// It loads it, as an image or a video.
    Resource,
    /// It shows it as a page of its own, as in `<iframe>`.
    Frame,
}

#[derive(Debug, PartialEq)]
pub enum Destination {
    /// A URL with a scheme, or an absolute path on the site that will host the course.
    External,
    /// A relative path that leaves the course folder.
    Outside,
    Local {
        path: String,
        anchor: Option<String>,
    },
}

/// Finds the links in one event, whose source is `markdown[range]`. Each comes with its offset in
/// `markdown`, where it can be found; that of a reference link is in its definition.
pub fn in_event<'a>(
    event: &'a Event<'_>,
    range: Range<usize>,
    markdown: &str,
    definitions: &Definitions,
) -> Vec<(&'a str, Usage, Option<usize>)> {
    let find = |url: &str, within: &Range<usize>| {
        Some(within.start + markdown[within.clone()].rfind(url)?)
    };
    match event {
        Event::Start(Tag::Link { link_type: LinkType::Email, .. }) => Vec::new(),
        Event::Start(Tag::Link { dest_url, id, .. } | Tag::Image { dest_url, id, .. }) => {
            let is_image = matches!(event, Event::Start(Tag::Image { .. }));
            let usage = if is_image { Usage::Resource } else { Usage::Link };
            vec![(
                dest_url,
                usage,
                find(dest_url, definitions.get(&id.to_lowercase()).unwrap_or(&range)),
            )]
        }
        Event::Html(html) | Event::InlineHtml(html) => {
            let in_source = urls_in_html(&markdown[range.clone()]);
            let located = |(index, (place, usage)): (usize, (Range<usize>, Usage))| {
                (&html[place], usage, in_source.get(index).map(|(it, _)| range.start + it.start))
            };
            urls_in_html(html).into_iter().enumerate().map(located).collect()
        }
        _ => Vec::new(),
    }
}

/// Where each link definition stands, by its label in lower case.
pub type Definitions = foldhash::HashMap<String, Range<usize>>;

pub fn definitions(markdown: &str, start: usize) -> Definitions {
    let parser = super::parser(&markdown[start..]);
    let all = parser.reference_definitions().iter();
    all.map(|(label, it)| (label.to_lowercase(), start + it.span.start..start + it.span.end))
        .collect()
}

/// Finds the URLs in the attributes of raw HTML.
pub fn urls_in_html(source: &str) -> Vec<(Range<usize>, Usage)> {
    let mut urls = Vec::new();
    for tag in html::tags(source) {
        for (attribute, place) in tag.attributes {
            match (tag.name.as_str(), attribute.as_str()) {
                ("iframe" | "embed", "src") | ("object", "data") => {
                    urls.push((place, Usage::Frame))
                }
                (_, "src" | "poster") => urls.push((place, Usage::Resource)),
                (_, "href") => urls.push((place, Usage::Link)),
                (_, "srcset") => {
                    urls.extend(candidates(source, place).map(|it| (it, Usage::Resource)))
                }
                _ => {}
            }
        }
    }
    urls
}

/// Finds the URLs in a `srcset`, such as `a.png, b.png 2x`. A URL may hold a comma, but not end in one.
fn candidates(source: &str, place: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    static CANDIDATE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"([^\s,](?:\S*[^\s,])?)(?:,|\s[^,]*|$)").expect("the pattern is valid")
    });
    let found = CANDIDATE.captures_iter(&source[place.clone()]).filter_map(|it| it.get(1));
    found.map(move |url| place.start + url.start()..place.start + url.end())
}

/// Finds the links in a note or a question. Its source in `text` may be quoted or folded, so a URL
/// is located by how often it has occurred before.
pub fn in_scalar(note: &Spanned<Str>, text: &str) -> Vec<Link> {
    let (markdown, source) =
        (note.value.as_str(), &text[note.span.start as usize..note.span.end as usize]);
    let (definitions, mut links) = (definitions(markdown, 0), Vec::new());
    for (event, range) in super::events(markdown, 0) {
        for (url, usage, at) in in_event(&event, range, markdown, &definitions) {
            let at = at
                .and_then(|at| source.match_indices(url).nth(markdown[..at].matches(url).count()));
            links.push(Link::new(
                url,
                usage,
                note.span,
                at.map(|(at, _)| note.span.start as usize + at),
            ));
        }
    }
    links
}

impl Link {
    /// `span` is that of the whole link or its note, and `at` the offset of `url`.
    pub fn new(url: &str, usage: Usage, span: Span, at: Option<usize>) -> Self {
        let place = at.map(|at| super::span(&(at..at + url.len())));
        Self { url: url.to_owned(), span, place, usage }
    }
}

/// Resolves `url` relative to the page at `from`.
pub fn destination(from: &str, url: &str) -> Destination {
    let (address, anchor) = url.split_once('#').unwrap_or((url, ""));
    let address = address.split('?').next().unwrap_or(address);
    let has_scheme = address.split('/').next().is_some_and(|first| first.contains(':'));
    if has_scheme || address.starts_with('/') {
        return Destination::External;
    }
    let decoded = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
    let path = match address {
        "" => Some(from.to_owned()),
        _ => paths::join(from, &decoded(address)),
    };
    let anchor = (!anchor.is_empty()).then(|| decoded(anchor));
    path.map_or(Destination::Outside, |path| Destination::Local { path, anchor })
}

impl Destination {
    pub fn into_path(self) -> Option<String> {
        match self {
            Self::Local { path, .. } => Some(path),
            Self::External | Self::Outside => None,
        }
    }
}

/// Rewrites an author's URL for the output page. Returns `None` to keep it unchanged.
pub type Relink<'a> = &'a dyn Fn(&str) -> Option<String>;
