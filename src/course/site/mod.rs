//! Builds the files of a web site from a checked course, in memory.

mod contents;
pub mod mdbook;
mod pages;
mod search;

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::{Course, Page, paths};
use crate::render::{Error, Target, Theme};
use contents::Contents;
use pages::PageRenderer;

pub use pages::standalone_page;

/// The content of each file of a site, by its path in the site.
pub type Files = BTreeMap<String, Vec<u8>>;

/// Renders every page, and adds attachments and search data. Calls `progress` once per page.
pub fn build(
    course: &Course,
    theme: &Theme,
    target: Target,
    progress: &(dyn Fn() + Sync),
) -> Result<Files, Error> {
    let contents = Contents::of(course);
    let renderer = PageRenderer { course, theme, target, contents: &contents };
    let bare_index = course.index_of("").is_none().then(Page::bare_index);
    let render = |page: &Page| {
        let text = renderer.page(page)?;
        progress();
        Ok((output_path(&page.lesson.path, target), text.into_bytes()))
    };
    let pages: Vec<Result<_, Error>> =
        course.pages.par_iter().chain(&bare_index).map(render).collect();
    let mut files = course.attachments.clone();
    files.extend(pages.into_iter().collect::<Result<Vec<_>, _>>()?);
    if matches!(target, Target::Html) {
        files.insert(search::FILE.to_owned(), search::index(&contents).into_bytes());
    }
    Ok(files)
}

/// Returns the output path of the page whose source is at `path`.
fn output_path(path: &str, target: Target) -> String {
    match target {
        Target::Markdown(_) => path.to_owned(),
        Target::Html if paths::name(path).eq_ignore_ascii_case(paths::INDEX) => {
            paths::within(paths::folder(path), "index.html")
        }
        Target::Html => paths::with_extension(path, "html"),
    }
}

#[rustfmt::skip]
const CONTENT_TYPES: &[(&str, &str)] = &[
    ("html", "text/html; charset=utf-8"), ("js", "text/javascript; charset=utf-8"),
    ("css", "text/css; charset=utf-8"), ("json", "application/json"), ("pdf", "application/pdf"),
    ("png", "image/png"), ("jpg", "image/jpeg"), ("jpeg", "image/jpeg"), ("gif", "image/gif"),
    ("webp", "image/webp"), ("avif", "image/avif"), ("svg", "image/svg+xml"), ("mp3", "audio/mpeg"),
    ("mp4", "video/mp4"), ("webm", "video/webm"), ("zip", "application/zip"),
];

pub fn content_type(path: &str) -> &'static str {
    let extension = paths::extension(path);
    let known = CONTENT_TYPES.iter().find(|(ending, _)| *ending == extension);
    known.map_or("text/plain; charset=utf-8", |(_, kind)| kind)
}
