//! Renders a lesson's body as HTML. The author is trusted, so raw HTML is passed through.

use std::ops::Range;

use pulldown_cmark::{CowStr, Event, LinkType, Tag, TagEnd};

use super::alert_key;
use super::footnotes::Footnotes;
use crate::course::Page;
use crate::course::lesson::parse::links::{self, Relink};
use crate::course::lesson::parse::outline::{Heading, Section};
use crate::course::lesson::parse::{self, Lesson};
use crate::render::html::{code_block, escape, to_html};
use crate::render::{IdAllocator, addresses};
use crate::text::strings::{Strings, t};

const PROSE: &str = r#"<div class="prose">"#;

/// Renders the body around `pieces`, the HTML of each of the page's excerpts.
pub fn body(page: &Page, pieces: Vec<String>, relink: Relink<'_>, strings: &Strings) -> String {
    let lesson = &page.lesson;
    let mut writer = Writer::new(relink, strings);
    let mut headings = HeadingWriter::new(lesson);
    let mut pieces = page.ranges().zip(pieces).peekable();
    let asides = lesson.asides();
    let mut skipped = lesson.title_heading.as_ref().map_or(0..0, |title| title.range.clone());
    let mut depth = 0;
    if let Some(title) = &lesson.title_heading {
        writer.html(format!(r#"<span id="{}"></span>"#, headings.id(title)));
    }
    writer.html(PROSE);
    for (event, range) in lesson.events() {
        writer.html(headings.end_sections(range.start));
        let reached = |(place, _): &(Range<usize>, _)| place.start <= range.start;
        if let Some((place, markup)) = pieces.next_if(reached) {
            let is_inside = depth > 0 || lesson.is_wrapped(place.start);
            writer.html(if is_inside { markup } else { format!("</div>\n{markup}\n{PROSE}") });
            skipped = place;
        }
        if skipped.contains(&range.start) {
            continue;
        }
        let aside = || asides.iter().find(|(place, _)| *place == range);
        match event {
            Event::Start(Tag::Heading { .. }) => writer.html(headings.start_heading()),
            Event::End(TagEnd::Heading(_)) => writer.html(headings.end_heading()),
            Event::FootnoteReference(_) if let Some((_, aside)) = aside() => {
                writer.html(format!(" {}", inline(aside, relink, strings)));
            }
            // A section may end in the middle of an HTML block, with the element around it.
            Event::Html(_) if depth == 1 => {
                let mut start = range.start;
                while let Some(end) = headings.next_end().filter(|end| *end < range.end) {
                    writer.event(Event::Html(lesson.text[start..end].into()));
                    writer.html(headings.end_sections(end));
                    start = end;
                }
                writer.event(Event::Html(lesson.text[start..range.end].into()));
            }
            _ => {
                depth += i32::from(matches!(event, Event::Start(_)));
                depth -= i32::from(matches!(event, Event::End(_)));
                writer.event(event);
            }
        }
    }
    writer.html(headings.end_sections(usize::MAX) + "</div>");
    pieces.for_each(|(_, markup)| writer.html(markup));
    writer.finish().replace(&format!("{PROSE}</div>"), "")
}

/// Renders a short piece of the author's Markdown, such as a note on a step.
pub fn fragment(markdown: &str, relink: Relink<'_>, strings: &Strings) -> String {
    let mut writer = Writer::new(relink, strings);
    parse::events(markdown, 0).for_each(|(event, _)| writer.event(event));
    writer.finish()
}

/// Like [`fragment`], but without paragraph tags, for use inside a line.
pub fn inline(markdown: &str, relink: Relink<'_>, strings: &Strings) -> String {
    let html = fragment(markdown, relink, strings).replace("</p>\n<p>", "<br>");
    html.trim_end().trim_start_matches("<p>").trim_end_matches("</p>").to_owned()
}

/// Writes headings, and the sections that they open. The writer is inside [`PROSE`] between calls.
struct HeadingWriter<'a> {
    lesson: &'a Lesson,
    headings: std::slice::Iter<'a, Heading>,
    current: Option<&'a Heading>,
    /// The lesson's highest heading level. It is written as `<h2>`, as only the title is `<h1>`.
    top_level: usize,
    /// The headings of the open sections, outermost first.
    open: Vec<&'a Heading>,
    ids: IdAllocator,
}

impl<'a> HeadingWriter<'a> {
    fn new(lesson: &'a Lesson) -> Self {
        let top_level = lesson.headings.iter().map(|heading| heading.level).min().unwrap_or(2);
        let (headings, (current, open, ids)) = (lesson.headings.iter(), Default::default());
        Self { lesson, headings, current, top_level, open, ids }
    }

    fn id(&mut self, heading: &Heading) -> String {
        escape(&self.ids.unique(&heading.id))
    }

    fn tag(&self, heading: &Heading) -> String {
        format!("h{}", (heading.level - self.top_level + 2).min(6))
    }

    fn start_heading(&mut self) -> String {
        self.current = self.headings.next();
        let Some(heading) = self.current else { return String::new() };
        let start = format!(r#"<{} id="{}">"#, self.tag(heading), self.id(heading));
        let Some(section) = heading.section else { return start };
        self.open.push(heading);
        let leave = if self.lesson.is_wrapped(heading.range.start) { "" } else { "</div>" };
        match section {
            Section::Task => format!(r#"{leave}<section class="exercise">{PROSE}{start}"#),
            Section::Hint => format!(r#"{leave}<details class="aid hint"><summary>{start}"#),
            Section::Solution => {
                format!(r#"{leave}<details class="aid solution"><summary>{start}"#)
            }
        }
    }

    fn end_heading(&mut self) -> String {
        let Some(heading) = self.current.take() else { return String::new() };
        match heading.section.is_some_and(Section::is_folded) {
            true => format!("</{}></summary>{PROSE}", self.tag(heading)),
            false => format!("</{}>\n", self.tag(heading)),
        }
    }

    fn next_end(&self) -> Option<usize> {
        self.open.last().map(|heading| heading.end)
    }

    /// Closes the sections that end at the offset `at`, or before it.
    fn end_sections(&mut self, at: usize) -> String {
        let mut html = String::new();
        while let Some(heading) = self.open.pop_if(|heading| heading.end <= at) {
            let is_folded = heading.section.is_some_and(Section::is_folded);
            html += if is_folded { "</div></details>\n" } else { "</div></section>\n" };
            html += if self.lesson.is_wrapped(heading.range.start) { "" } else { PROSE };
        }
        html
    }
}

/// Collects events for pulldown-cmark's HTML writer, replacing those that need custom HTML.
struct Writer<'a> {
    relink: Relink<'a>,
    strings: &'a Strings,
    events: Vec<Event<'a>>,
    /// The language of the code block being read, and its text so far.
    code: Option<(String, String)>,
    /// For each footnote definition being read, its label and its start index in `events`.
    definitions: Vec<(CowStr<'a>, usize)>,
    footnotes: Footnotes,
    /// How many links and images are open, in Markdown or in raw HTML.
    links: i32,
}

impl<'a> Writer<'a> {
    fn new(relink: Relink<'a>, strings: &'a Strings) -> Self {
        let (events, definitions) = (Vec::new(), Vec::new());
        Self {
            relink,
            strings,
            events,
            code: None,
            definitions,
            footnotes: Footnotes::default(),
            links: 0,
        }
    }

    fn html(&mut self, html: impl Into<CowStr<'a>>) {
        self.events.extend(Some(html.into()).filter(|it| !it.is_empty()).map(Event::Html));
    }

    fn event(&mut self, mut event: Event<'a>) {
        match &mut event {
            Event::Start(Tag::CodeBlock(kind)) => {
                self.code = Some((parse::language(kind).to_owned(), String::new()));
            }
            Event::Text(text) => match &mut self.code {
                Some((_, code)) => code.push_str(text),
                None if self.links > 0 => self.events.push(event),
                None => self.events.extend(addresses::link(text)),
            },
            Event::End(TagEnd::CodeBlock) => {
                let (language, code) = self.code.take().unwrap_or_default();
                self.html(code_block(&code, &language));
            }
            Event::FootnoteReference(label) => {
                let mark = self.footnotes.cite(label, self.strings);
                self.html(mark);
            }
            Event::Start(Tag::FootnoteDefinition(label)) => {
                self.definitions.push((label.clone(), self.events.len()));
            }
            Event::End(TagEnd::FootnoteDefinition) => {
                if let Some((label, start)) = self.definitions.pop() {
                    self.footnotes.define(&label, to_html(self.events.drain(start..)));
                }
            }
            Event::Start(Tag::BlockQuote(Some(kind))) => {
                let label = self.label(alert_key(*kind));
                self.html(format!(r#"<blockquote class="alert"><p class="label">{label}</p>"#));
            }
            Event::TaskListMarker(done) => {
                let (key, mark) =
                    if *done { ("item-done", '☑') } else { ("item-pending", '☐') };
                self.html(format!(
                    r#"<span role="img" aria-label="{}">{mark}</span> "#,
                    self.label(key)
                ));
            }
            Event::Html(html) | Event::InlineHtml(html) => {
                let tags = parse::html::tags(html);
                let keeps_text = tags.iter().filter(|tag| ["a", "code"].contains(&&*tag.name));
                self.links += keeps_text.map(|tag| if tag.is_end { -1 } else { 1 }).sum::<i32>();
                self.html(self.relinked(html));
            }
            Event::End(TagEnd::Link | TagEnd::Image) => {
                self.links -= 1;
                self.events.push(event);
            }
            Event::Start(
                Tag::Link { link_type, dest_url, .. } | Tag::Image { link_type, dest_url, .. },
            ) => {
                self.links += 1;
                if let Some(url) = (self.relink)(dest_url).filter(|_| *link_type != LinkType::Email)
                {
                    *dest_url = url.into();
                }
                self.events.push(event);
            }
            _ => self.events.push(event),
        }
    }

    fn label(&self, key: &str) -> String {
        escape(&t!(self.strings, key))
    }

    fn relinked(&self, original: &str) -> String {
        let mut html = original.to_owned();
        for (place, _) in links::urls_in_html(original).into_iter().rev() {
            if let Some(url) = (self.relink)(&original[place.clone()]) {
                html.replace_range(place, &url);
            }
        }
        html
    }

    fn finish(self) -> String {
        to_html(self.events.into_iter()) + &self.footnotes.list(self.strings)
    }
}
