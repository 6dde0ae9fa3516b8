//! Builds the files of a web site from a checked course, in memory.

mod contents;
pub mod mdbook;
mod navigation;
mod pages;
mod search;
mod summary;

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::{Course, Page, paths};
use crate::render::{Error, Target, Theme};
use contents::Contents;
use pages::{Body, PageRenderer};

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
    let pages = course.pages.par_iter().chain(&bare_index);
    // Collecting each result first keeps the error the same, whichever thread meets one first.
    let bodies: Vec<_> = pages.map(|page| renderer.body(page).inspect(|_| progress())).collect();
    let bodies = bodies.into_iter().collect::<Result<Vec<_>, _>>()?;

    let (mut files, mut version) = (course.attachments.clone(), String::new());
    if target == Target::Html {
        let entry =
            |it: &Body<'_>| search::Entry::of(it.page, &it.heading.title, &it.markup, &contents);
        let script;
        (script, version) = search::script(bodies.par_iter().map(entry).collect());
        files.insert(search::FILE.to_owned(), script.into_bytes());
    }
    let finish = |body: Body<'_>| {
        let path = output_path(&body.page.lesson.path, target);
        Ok((path, renderer.page(body, &version)?.into_bytes()))
    };
    let pages: Vec<Result<_, Error>> = bodies.into_par_iter().map(finish).collect();
    files.extend(pages.into_iter().collect::<Result<Vec<_>, _>>()?);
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
