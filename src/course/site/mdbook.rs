//! Implements mdBook's preprocessor protocol, and renders a lesson as a chapter.

use std::path::Path;

use serde_json::Value;

use crate::course::{Course, Page, lesson};
use crate::render::{self, Error, Flavor, Pieces, Target, Theme};

/// The input of an mdBook preprocessor: the context, and the book to modify and send back.
pub struct Book {
    context: Value,
    book: Value,
}

impl Book {
    pub fn parse(input: &[u8]) -> Option<Self> {
        let (context, book): (Value, Value) = serde_json::from_slice(input).ok()?;
        (context["root"].is_string() && book.is_object()).then_some(Self { context, book })
    }

    /// Returns the folder that contains `book.toml`.
    pub fn root(&self) -> &Path {
        Path::new(self.context["root"].as_str().unwrap_or("."))
    }

    /// Returns the folder of the chapters, relative to [`Self::root`].
    pub fn source_folder(&self) -> &Path {
        Path::new(self.context["config"]["book"]["src"].as_str().unwrap_or("src"))
    }

    pub fn is_for_html(&self) -> bool {
        self.context["renderer"] == "html"
    }

    /// Calls `visit` with each chapter's path in the source folder and its mutable text.
    pub fn each_chapter(&mut self, visit: &mut impl FnMut(&str, &mut String)) {
        // mdBook 0.5 renamed `sections` to `items`.
        let key = if self.book.get("items").is_some() { "items" } else { "sections" };
        if let Some(items) = self.book.get_mut(key) {
            each_chapter(items, visit);
        }
    }

    pub fn reply(&self) -> String {
        self.book.to_string()
    }
}

fn each_chapter(items: &mut Value, visit: &mut impl FnMut(&str, &mut String)) {
    let items = items.as_array_mut().into_iter().flatten();
    for chapter in items.filter_map(|item| item.get_mut("Chapter")) {
        let path = chapter["source_path"].as_str().or(chapter["path"].as_str());
        if let Some(path) = path.map(|path| path.replace('\\', "/"))
            && let Some(Value::String(text)) = chapter.get_mut("content")
        {
            visit(&path, text);
        }
        if let Some(items) = chapter.get_mut("sub_items") {
            each_chapter(items, visit);
        }
    }
}

/// Renders a lesson as chapter Markdown, with its front matter removed and its blocks expanded.
pub fn chapter(page: &Page, course: &Course, theme: &Theme, html: bool) -> Result<String, Error> {
    let escape = |text: &str| render::markdown::escape(text, Flavor::Gfm);
    let target = if html { Target::Html } else { Target::Markdown(Flavor::Gfm) };
    let Pieces { markup: mut pieces, style, .. } = page.pieces(course, theme, target, &|_| None)?;
    let embeds = html && !pieces.is_empty();
    if embeds {
        let embedded =
            |piece: &String| format!(r#"<div class="turnlint">{}</div>"#, render::inert(piece));
        pieces = pieces.iter().map(embedded).collect();
    }
    let mut parts = Vec::from_iter(page.lesson.title.as_ref().map(|t| format!("# {}", escape(t))));
    parts.extend(page.lesson.summary.as_deref().map(escape));
    parts.extend(page.provenance(course).map(|line| format!("*{}*", escape(&line))));
    parts.push(lesson::render::markdown::body(page, pieces, Flavor::Gfm, theme.strings()));
    if embeds {
        parts.push(theme.embedding(&(style + theme.source("site/mdbook.css"))));
    }
    Ok(parts.join("\n\n"))
}
