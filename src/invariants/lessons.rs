//! Lesson sources, their references to steps and their lock, however they are written.

use std::sync::LazyLock;

use super::reading::read;
use crate::config::Settings;
use crate::course::lesson::Lesson;
use crate::course::lesson::check::selection;
use crate::course::lock::Lock;
use crate::course::site::standalone_page;
use crate::course::{Course, Folder, Unavailable, update};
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
    static THEME: LazyLock<Theme> = LazyLock::new(Theme::default);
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

/// A lock is the same once it is written again, and `update` can start from any of its entries.
pub fn lock(bytes: &[u8]) {
    let Ok(lock) = Lock::parse(&String::from_utf8_lossy(bytes)) else { return };
    assert_eq!(Lock::parse(&lock.to_text()).unwrap().lessons, lock.lessons);
    for locked in lock.lessons.into_values().map(Some) {
        let lesson = Lesson::read("one.md", include_bytes!("seeds/locked.md"), Default::default());
        let lessons = vec![Lesson { locked, ..lesson }];
        let course = Course::load(lessons, &OneRecording, &|_| Settings::default(), &|| ());
        assert_eq!(update::plan(&course, |_| true, false).len(), 1);
    }
}

/// A reference names steps that exist, and each can be named again in the same manner.
pub fn selectors(bytes: &[u8]) {
    static RUN: LazyLock<Recording> =
        LazyLock::new(|| OneRecording.recording("run.jsonl", Settings::default()).ok().unwrap());
    let (text, steps) =
        (String::from_utf8_lossy(bytes), &RUN.analyses(None).next().unwrap().run.steps);
    let ranges = crate::text::ranges(&text).unwrap_or_default();
    assert!(ranges.iter().all(|range| *range.start() > 0 && !range.is_empty()));
    for word in selection::words(&text) {
        for number in selection::resolve(word, steps).into_iter().flatten() {
            let name = selection::name_like(word, word.len().is_multiple_of(2), number, steps);
            assert_eq!(selection::resolve(&name, steps), Ok(number..=number));
        }
    }
}
