//! Property test: lessons built from random fragments of tricky syntax must never cause a panic.

use proptest::prelude::*;

use super::Lesson;
use super::render::{html, markdown};
use crate::config::Settings;
use crate::course::{Course, Folder, Unavailable};
use crate::recording::Recording;
use crate::render::{Flavor, Target, Theme};

#[rustfmt::skip]
const FRAGMENTS: &[&str] = &[
    "```turnlint\n", "```turnlint\nsteps: 1\n```\n", "```turnlint\nshow: trace\n```\n", "```\n",
    "> ```turnlint\n> steps: é\n", "- ```turnlint\n\tsteps: 2\n", "---\n", "steps: ", "notes:\n  1: ",
    "ask: ", "expect:\n  outcomes: ", "2-1", "[", "]", "{", "}", ": ", "? ", "&a ", "*a", "|\n", "\"",
    "# É\n", "## Hint\n", "### Your task\n", "Solution\n---\n", "[^a]", "[^a]: ", "[b](#é)", "![](é)",
    "<a href='a.md#step-1'>", "<!--", "|a|\n|-|\n", "> ", "- ", "  ", "\t", "\n", "\n\n", "\r\n", "\r",
    "é", "\0", "<aside>\n\n", "</aside>\n", "<img src=é srcset='a, é 2x'>", "    ", "www.a.bc", "> [!TIP]\n",
];

struct OneRecording;

impl Folder for OneRecording {
    fn read(&self, _: &str) -> Result<Vec<u8>, Unavailable> {
        Err(Unavailable::Missing)
    }

    fn recording(&self, _: &str, _: Settings) -> Result<Recording, Unavailable> {
        Ok(Recording::of(include_str!("../../../samples/course/recordings/lost-result.json")))
    }

    fn files(&self) -> &[String] {
        &[]
    }
}

fn fragments(most: usize) -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(FRAGMENTS), 0..most)
        .prop_map(|fragments| fragments.concat())
}

proptest! {
    #![proptest_config(crate::seeded(256))]

    #[test]
    fn spans_are_valid_and_tags_are_balanced(front in fragments(3), body in fragments(16)) {
        let text = format!("---\nrecording: run.json\n{front}\n---\n{body}");
        let (folder, settings) = (OneRecording, |_: &str| Settings::default());
        let mut course = Course::load(vec![Lesson::parse("a.md", &text, Default::default())], &folder, &settings, &|| ());
        course.follow_links(&folder, &settings, &|_| false);
        let (page, theme) = (&course.pages[0], Theme::default());
        for finding in &page.findings {
            let place = finding.span.start as usize..finding.span.end as usize;
            prop_assert!(text.get(place).is_some(), "{finding:?}");
        }
        let pieces = |target| page.pieces(&course, &theme, target, &|_| None).unwrap().markup;
        for flavor in [Flavor::Gfm, Flavor::Mdx, Flavor::Mkdocs] {
            markdown::body(page, pieces(Target::Markdown(flavor)), flavor, theme.strings());
        }
        let html = html::body(page, pieces(Target::Html), &|_| None, theme.strings());
        for tag in ["details", "section", "div"] {
            let count = |start: &str| html.matches(&format!("{start}{tag}")).count();
            prop_assert_eq!(count("<"), count("</"), "{}", html);
        }
    }
}
