//! Rewrites the parts of an author's Markdown that another generator would refuse or misread.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, LinkType, Tag, TagEnd};

use super::alert_key;
use super::asides::Edit;
use crate::course::lesson::parse::{events, html};
use crate::render::{Flavor, addresses, markdown};
use crate::text::strings::{Strings, t};

/// Returns the edits that make `text[start..]`, which is GitHub's Markdown, read the same.
pub fn edits(text: &str, start: usize, flavor: Flavor, strings: &Strings) -> Vec<Edit> {
    if flavor == Flavor::Gfm {
        return Vec::new();
    }
    let mut edits = Vec::new();
    let is_mdx = flavor == Flavor::Mdx;
    let (mut links, mut is_in_code, mut depth) = (0, false, 0);
    for (event, range) in events(text, start) {
        let source = &text[range.clone()];
        match &event {
            Event::Start(Tag::BlockQuote(Some(kind))) => {
                let marker = source.find("[!").zip(source.find(']'));
                let label = markdown::escape(&t!(strings, alert_key(*kind)), flavor);
                edits.extend(marker.map(|(start, end)| {
                    (range.start + start..range.start + end + 1, format!("**{label}:**"))
                }));
            }
            Event::Start(
                Tag::Link { link_type, dest_url, .. } | Tag::Image { link_type, dest_url, .. },
            ) => {
                links += 1;
                if is_mdx && matches!(link_type, LinkType::Autolink | LinkType::Email) {
                    let scheme = if *link_type == LinkType::Email { "mailto:" } else { "" };
                    edits.push((range, link(dest_url, &format!("{scheme}{dest_url}"), flavor)));
                }
            }
            Event::End(TagEnd::Link | TagEnd::Image) => links -= 1,
            Event::Start(Tag::CodeBlock(kind)) => {
                is_in_code = true;
                // MDX has no indented code.
                if is_mdx && depth == 0 && *kind == CodeBlockKind::Indented {
                    edits.push(fenced(text, range));
                }
            }
            Event::End(TagEnd::CodeBlock) => is_in_code = false,
            Event::Text(_) if is_in_code => {}
            Event::Text(_) if is_mdx => edits.extend(mdx_text(text, range)),
            Event::Text(words) if links == 0 && **words == *source => {
                edits.extend(bare_addresses(source, range.start, flavor));
            }
            Event::Html(_) | Event::InlineHtml(_) if is_mdx => {
                edits.extend(mdx_html(source, range.start))
            }
            _ => {}
        }
        depth +=
            i32::from(matches!(event, Event::Start(_))) - i32::from(matches!(event, Event::End(_)));
    }
    edits.sort_by_key(|(range, _)| range.start);
    edits
}

fn link(words: &str, url: &str, flavor: Flavor) -> String {
    format!(
        "[{}]({})",
        markdown::escape(words, flavor),
        url.replace('(', "%28").replace(')', "%29")
    )
}

/// Turns the indented block at `range` into a fence.
fn fenced(text: &str, range: Range<usize>) -> Edit {
    let line_start = text[..range.start].rfind('\n').map_or(0, |at| at + 1);
    let range = line_start..text[..range.end].trim_end().len().max(line_start);
    let unindented =
        |line| str::strip_prefix(line, "    ").or(line.strip_prefix('\t')).unwrap_or(line);
    let code: Vec<&str> = text[range.clone()].lines().map(unindented).collect();
    (range, markdown::fence(&code.join("\n"), "text"))
}

/// Escapes what would start an expression or a tag.
fn mdx_text(text: &str, range: Range<usize>) -> impl Iterator<Item = Edit> {
    let marks = text[range.clone()].match_indices(['{', '<']).map(move |(at, _)| range.start + at);
    marks.filter(|&at| !text[..at].ends_with('\\')).map(|at| (at..at, "\\".to_owned()))
}

/// Makes HTML valid JSX: without comments, with quoted values, and with every element closed.
fn mdx_html(source: &str, start: usize) -> Vec<Edit> {
    let mut edits = Vec::new();
    let mut insert = |at: usize, text: &str| edits.push((start + at..start + at, text.to_owned()));
    let tags = html::tags(source);
    for tag in &tags {
        for (_, value) in &tag.attributes {
            // A value in braces is JSX already.
            if !source[..value.start].ends_with(['"', '\''])
                && !source[tag.range.clone()].contains('{')
            {
                insert(value.start, "\"");
                insert(value.end, "\"");
            }
        }
        if html::is_void(&tag.name)
            && !tag.is_end
            && !tag.is_self_closing
            && !source[tag.range.clone()].ends_with("/>")
        {
            insert(tag.range.end - 1, " /");
        }
    }
    let comments = tags.iter().filter(|tag| tag.name == "!");
    edits.extend(
        comments.map(|tag| (start + tag.range.start..start + tag.range.end, String::new())),
    );
    edits
}

/// Writes each bare address as a link, since neither kramdown nor Python-Markdown finds them.
fn bare_addresses(source: &str, mut at: usize, flavor: Flavor) -> Vec<Edit> {
    let (mut edits, mut address) = (Vec::new(), None);
    for event in addresses::link(source) {
        match event {
            Event::Start(Tag::Link { dest_url, .. }) => address = Some(dest_url),
            Event::Text(words) => {
                let range = at..at + words.len();
                at = range.end;
                edits.extend(address.take().map(|url| (range, link(&words, &url, flavor))));
            }
            _ => {}
        }
    }
    edits
}
