//! Writes code spans and fences, and replaces those that a site generator would not leave alone.

use std::fmt::Write;
use std::sync::LazyLock;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use regex::Regex;

use super::{Flavor, MDBOOK_COMMAND};
use crate::render::prose::language;

/// Site generators draw or run blocks in these languages.
#[rustfmt::skip]
const EXECUTED: &[&str] = &[
    "mermaid", "math", "geojson", "topojson", "stl", "turnlint", "mdx-code-block", "plantuml",
    "vegalite", "admonish",
];

fn backticks(text: &str, least: usize) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}

pub fn span(text: &str) -> String {
    let (ticks, text) = (backticks(text, 1), text.replace('\n', " "));
    let padded = text.is_empty() || text.starts_with(['`', ' ']) || text.ends_with(['`', ' ']);
    let space = if padded { " " } else { "" };
    format!("{ticks}{space}{text}{space}{ticks}")
}

/// Wraps `text` in a code fence that is longer than any run of backticks inside it.
pub fn fence(text: &str, language: &str) -> String {
    let ticks = backticks(text, 3);
    format!("{ticks}{}\n{}\n{ticks}", inert_label(language), text.trim_end_matches('\n'))
}

/// Returns a label under which nothing runs the block. `mdbook test` runs `rust`, a block with no
/// label, and one labelled with only an option of rustdoc's; it leaves `rs` alone.
fn inert_label(language: &str) -> &str {
    let lower = language.to_ascii_lowercase();
    let is_name = language.chars().all(|c| c.is_ascii_alphanumeric() || "+#-".contains(c));
    let is_option = lower.starts_with("edition")
        || lower.starts_with("ignore")
        || lower.strip_prefix('e').is_some_and(|code| code.parse::<u32>().is_ok());
    match lower.as_str() {
        "rust" => "rs",
        name if name.is_empty() || !is_name || is_option || EXECUTED.contains(&name) => "text",
        _ => language,
    }
}

/// Rewrites as HTML each span and fence of `markup` whose text could come alive in `flavor`.
///
/// Markdown has no escape inside code, and HTML has one for every character.
pub fn defuse(markup: &str, flavor: Flavor) -> String {
    let (mut out, mut copied) = (String::new(), 0);
    let (mut containers, mut folds, mut block) = (0, 0, String::new());
    let mut label = None;
    for (event, place) in Parser::new_ext(markup, Options::ENABLE_TABLES).into_offset_iter() {
        let mut html = None;
        match event {
            Event::Start(Tag::BlockQuote(_) | Tag::Item) => containers += 1,
            Event::End(TagEnd::BlockQuote(_) | TagEnd::Item) => containers -= 1,
            Event::Html(tag) if tag.starts_with("<details") => folds += 1,
            Event::Html(tag) if tag.starts_with("</details") => folds -= 1,
            Event::Start(Tag::CodeBlock(kind)) => label = Some(language(&kind).to_owned()),
            Event::Text(text) if label.is_some() => block.push_str(&text),
            Event::End(TagEnd::CodeBlock) => {
                let (label, text) = (label.take().unwrap_or_default(), std::mem::take(&mut block));
                let is_nested = containers > 0;
                if is_hazard(&text, is_nested, flavor) || is_nested && flavor == Flavor::Mkdocs {
                    // GitHub highlights by this attribute.
                    let lang = Some(format!(" lang=\"{label}\"")).filter(|_| flavor == Flavor::Gfm);
                    let (lang, code) =
                        (lang.unwrap_or_default(), entities(text.trim_end_matches('\n')));
                    html = Some(format!("<pre{lang}><code>{code}</code></pre>"));
                }
            }
            Event::Code(text) if is_hazard(&text, folds > 0, flavor) => {
                html = Some(format!("<code>{}</code>", entities(&text)));
            }
            _ => {}
        }
        if let Some(html) = html {
            out.extend([&markup[copied..place.start], &html]);
            copied = place.start + markup[place].trim_end().len();
        }
    }
    out + &markup[copied..]
}

/// True if some generator for `flavor` acts on this code. `is_exposed` is true where Python-Markdown
/// needs an extension to see it as code: a fence in a quote or a list, and a span in a fold.
fn is_hazard(code: &str, is_exposed: bool, flavor: Flavor) -> bool {
    static MARKUP: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"<[A-Za-z/!?]|\][(:]").expect("the pattern is valid"));
    let has = |marks: &[&str]| marks.iter().any(|mark| code.contains(mark));
    let is_live = is_exposed && MARKUP.is_match(code);
    match flavor {
        Flavor::Gfm => is_live || MDBOOK_COMMAND.is_match(code),
        // Docusaurus rewrites these in the raw text, before it is parsed.
        Flavor::Mdx => has(&["mdx-code-block", "{#", ":::"]),
        // So do the usual plugins for macros, includes and snippets.
        Flavor::Mkdocs => is_live || has(&["{{", "{%", "{#", "{!", "8<"]),
        Flavor::Jekyll => is_live,
    }
}

/// Writes `text` on one line, with an entity for each character that Markdown could act on.
fn entities(text: &str) -> String {
    let mut out = String::with_capacity(text.len() * 5 / 4);
    for character in text.chars() {
        if character.is_ascii_alphanumeric()
            || !character.is_ascii()
            || " .,;/-()".contains(character)
        {
            out.push(character);
        } else {
            let _ = write!(out, "&#{};", u32::from(character));
        }
    }
    out
}
