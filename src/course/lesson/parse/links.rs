//! Finds the links in an author's Markdown, and resolves their destinations.

use std::ops::Range;
use std::sync::LazyLock;

use percent_encoding::percent_decode_str;
use pulldown_cmark::{Event, LinkType, Tag};
use regex::Regex;

use crate::course::paths;
use crate::input::json::Span;

#[derive(Debug)]
pub struct Link {
    /// The URL as the author wrote it.
    pub url: String,
    pub span: Span,
    pub is_image: bool,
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

/// Returns the URLs that a Markdown event refers to, including those in raw HTML.
pub fn urls<'a>(event: &'a Event<'_>) -> Vec<&'a str> {
    match event {
        Event::Start(Tag::Link { link_type: LinkType::Email, .. }) => Vec::new(),
        Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => vec![dest_url],
        Event::Html(html) | Event::InlineHtml(html) => {
            url_attributes(html).into_iter().map(|place| &html[place]).collect()
        }
        _ => Vec::new(),
    }
}

pub fn url_attributes(html: &str) -> Vec<Range<usize>> {
    attributes(html, &["href", "src", "poster"])
}

/// Finds the quoted values of the attributes `names` in raw HTML, skipping HTML comments.
pub fn attributes(html: &str, names: &[&str]) -> Vec<Range<usize>> {
    static ATTRIBUTE: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r#"(?s:<!--.*?-->)|[ \t\r\n]([A-Za-z-]+) *= *(?:"([^"]*)"|'([^']*)')"#;
        Regex::new(pattern).expect("the pattern is valid")
    });
    let value = |found: regex::Captures<'_>| {
        let name = found.get(1)?.as_str();
        let is_wanted = names.iter().any(|wanted| wanted.eq_ignore_ascii_case(name));
        Some(found.get(2).or(found.get(3))?.range()).filter(|_| is_wanted)
    };
    ATTRIBUTE.captures_iter(html).filter_map(value).collect()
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
