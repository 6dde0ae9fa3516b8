//! Lesson sources, however they are written.

use super::reading::read;
use crate::config::Settings;
use crate::course::lesson::Lesson;
use crate::course::site::standalone_page;
use crate::course::{Course, Folder, Unavailable};
use crate::lint::Level;
use crate::recording::Recording;
use crate::render::{Flavor, Options, Target, Theme};

/// A folder that holds `run.jsonl` alone.
struct OneRecording;

impl Folder for OneRecording {
    fn read(&self, _: &str) -> Result<Vec<u8>, Unavailable> {
        Err(Unavailable::Missing)
    }

    fn recording(&self, path: &str, _: Settings) -> Result<Recording, Unavailable> {
        let sample = include_bytes!("../../samples/add-tide-table.camel.json");
        (path == "run.jsonl").then(|| read(sample, false)).flatten().ok_or(Unavailable::Missing)
    }

    fn files(&self) -> &[String] {
        &[]
    }
}

/// Every finding has a place in the lesson, and a lesson with no error can be shown.
pub fn lessons(bytes: &[u8]) {
    static THEME: std::sync::LazyLock<Theme> = std::sync::LazyLock::new(Theme::default);
    let settings = |_: &str| Settings::default();
    let mut course = Course::load(
        vec![Lesson::read("one.md", bytes, Default::default())],
        &OneRecording,
        &settings,
        &|| (),
    );
    course.follow_links(&OneRecording, &settings, &|_| false);
    let page = &course.pages[0];
    for span in page.findings.iter().map(|finding| finding.span) {
        assert!(span.start <= span.end && span.end <= page.lesson.text.len() as u64);
    }
    if page.findings.iter().all(|finding| finding.level < Level::Error) {
        for target in [Target::Html, Target::Markdown(Flavor::Mdx)] {
            standalone_page(page, &course, &THEME, target, Options::default()).unwrap();
        }
    }
}
