//! Reads one Markdown file: its front matter, blocks, headings and links.

pub mod block;
pub mod decode;
pub mod expect;
pub mod fields;
mod front_matter;
pub mod html;
pub mod links;
pub mod outline;
mod syntax;
pub mod yaml;

use std::collections::BTreeSet;
use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use self::block::{Block, Subject};
use self::decode::decode;
use self::expect::Expect;
use self::fields::{FieldReader, Spanned};
use self::front_matter::OwnKeys;
use self::links::Link;
use self::outline::{Heading, Nesting, Section, Slugs};
pub use self::syntax::Syntax;
use self::yaml::YamlSource;
use crate::course::lock::LockedLesson;
use crate::course::paths;
use crate::input::json::{Span, Str};
use crate::lint::Finding;
use crate::text::{nearest, quote};

const FENCE_WORD: &str = "turnlint";

/// A parsed Markdown file of a course: a lesson or an `index.md`.
#[derive(Debug, Default)]
pub struct Lesson {
    /// The file's path, relative to the course folder.
    pub path: String,
    pub text: String,
    pub syntax: Syntax,
    /// The front matter's title, else that of a leading `#` heading.
    pub title: Option<String>,
    pub summary: Option<Str>,
    pub number: Option<Spanned<usize>>,
    pub own_keys: OwnKeys,
    pub subject: Subject,
    /// What a learner's run must show.
    pub grade: Option<Vec<Expect>>,
    pub allow: Vec<Spanned<Str>>,
    /// The byte offset after the front matter, or 0 if there is none.
    pub body_start: usize,
    /// A leading heading that gives or repeats the title, and so is not shown again.
    pub title_heading: Option<Heading>,
    pub headings: Vec<Heading>,
    pub blocks: Vec<Block>,
    pub links: Vec<Link>,
    /// The `id` and `name` attributes in the lesson's raw HTML, which links may point to.
    pub ids: Vec<String>,
    /// The stretches that lie inside an HTML element of the author's.
    pub wrapped: Vec<Range<usize>>,
    /// The findings from parsing the file, before any recording is read.
    pub findings: Vec<Finding>,
    /// True if the front matter has an error, so its `recording` key may not have been read.
    pub broken_front_matter: bool,
    /// Its entry in the lock, if it has one.
    pub locked: Option<LockedLesson>,
}

pub fn parser(markdown: &str) -> Parser<'_> {
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_FOOTNOTES
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_TASKLISTS
        | Options::ENABLE_HEADING_ATTRIBUTES
        | Options::ENABLE_GFM;
    Parser::new_ext(markdown, options)
}

/// Returns the language of a code block: the first word of its info string.
pub fn language<'a>(kind: &'a CodeBlockKind<'_>) -> &'a str {
    match kind {
        CodeBlockKind::Fenced(info) => info.split([' ', '\t', ',', '{']).next().unwrap_or(""),
        CodeBlockKind::Indented => "",
    }
}

fn span(range: &Range<usize>) -> Span {
    Span::new(range.start as u64, range.end as u64)
}

/// Returns the span of the first line of the code block at `range`.
pub fn opening_fence(text: &str, range: &Range<usize>) -> Span {
    span(&(range.start..range.start + text[range.clone()].lines().next().map_or(0, str::len)))
}

impl Lesson {
    pub fn read(path: &str, bytes: &[u8], syntax: Syntax) -> Self {
        let (text, bad_byte) = decode(bytes);
        let mut lesson = Self::parse(path, &text, syntax);
        let finding =
            |at| Finding::new(span(&(at..at + 3)), "this is not UTF-8", "save the file as UTF-8");
        lesson.findings.extend(bad_byte.map(finding));
        lesson
    }

    pub fn parse(path: &str, text: &str, syntax: Syntax) -> Self {
        // Convert CR-only line ends. The length is unchanged, so offsets still match the file.
        let text = if text.contains('\n') { text.to_owned() } else { text.replace('\r', "\n") };
        let mut lesson = Self { path: path.to_owned(), syntax, ..Self::default() };
        let mut fields = FieldReader::default();
        lesson.read_front_matter(&text, &mut fields);
        lesson.read_body(&text, &mut fields);
        lesson.text = text;
        lesson.take_title_heading();
        lesson.findings = fields.findings;
        lesson
    }

    /// Returns the Markdown events of the body, with their byte ranges in the file.
    pub fn events(&self) -> impl Iterator<Item = (Event<'_>, Range<usize>)> {
        events(&self.text, self.body_start)
    }

    /// The ids of its headings and its raw HTML. They are the author's, so no excerpt takes one.
    pub fn own_ids(&self) -> Vec<&str> {
        let headings = self.title_heading.iter().chain(&self.headings).map(|heading| &heading.id);
        headings.chain(&self.ids).map(String::as_str).collect()
    }

    /// True if the offset `at` is inside a hint or a solution.
    pub fn is_folded(&self, at: usize) -> bool {
        let mut folds =
            self.headings.iter().filter(|it| it.section.is_some_and(Section::is_folded));
        folds.any(|heading| (heading.range.end..heading.end).contains(&at))
    }

    /// True if the offset `at` is inside an HTML element of the author's.
    pub fn is_wrapped(&self, at: usize) -> bool {
        self.wrapped.iter().any(|range| range.start < at && at <= range.end)
    }

    pub fn is_index(&self) -> bool {
        paths::name(&self.path).eq_ignore_ascii_case(paths::INDEX)
    }

    /// True if the file has front matter or a block, or is an index. A plain README is not a page.
    pub fn is_page(&self) -> bool {
        self.body_start > 0
            || self.broken_front_matter
            || !self.blocks.is_empty()
            || self.is_index()
    }

    /// True if it has a block, `recording:` or `expect:`, unlike another site generator's page.
    pub fn uses_recordings(&self) -> bool {
        let is_ours = |line: &str| line.starts_with("recording:") || line.starts_with("expect:");
        !self.blocks.is_empty() || self.text[..self.body_start].lines().any(is_ours)
    }

    /// Returns the subject of the front matter, and those of the blocks.
    pub fn subjects(&self) -> impl Iterator<Item = &Subject> {
        [&self.subject].into_iter().chain(self.blocks.iter().flat_map(Block::subjects))
    }

    /// Returns a subject's `recording` and `conversation`, which may be those of the front matter.
    pub fn source_of<'a>(
        &'a self,
        subject: &'a Subject,
    ) -> Option<(&'a Spanned<Str>, Option<&'a Spanned<usize>>)> {
        let holder = if subject.recording.is_some() { subject } else { &self.subject };
        Some((
            holder.recording.as_ref()?,
            subject.conversation.as_ref().or(holder.conversation.as_ref()),
        ))
    }

    /// Returns every `recording:` value in the front matter and the blocks, as written.
    pub fn recording_names(&self) -> impl Iterator<Item = &Spanned<Str>> {
        self.subjects().filter_map(|subject| subject.recording.as_ref())
    }

    /// Returns the paths of the lesson's recordings, relative to the course folder.
    pub fn recordings(&self) -> BTreeSet<String> {
        self.recording_names().filter_map(|name| paths::join(&self.path, &name.value)).collect()
    }

    pub fn title(&self) -> String {
        self.title.clone().unwrap_or_else(|| {
            let stem = paths::with_extension(&self.path, "");
            let name = if self.is_index() { paths::folder(&stem) } else { &stem };
            paths::title_from(paths::name(name).trim_end_matches('.'))
        })
    }

    fn read_body(&mut self, text: &str, fields: &mut FieldReader) {
        let mut slugs = Slugs::default();
        let mut heading: Option<Heading> = None;
        let mut yaml: Option<YamlSource> = None;
        let (mut depth, mut nesting) = (0, Nesting::default());
        let definitions = links::definitions(text, self.body_start);
        for (event, range) in events(text, self.body_start) {
            let found = links::in_event(&event, range.clone(), text, &definitions).into_iter();
            self.links
                .extend(found.map(|(url, usage, at)| Link::new(url, usage, span(&range), at)));
            match &event {
                Event::Start(Tag::CodeBlock(kind)) => match language(kind) {
                    FENCE_WORD => yaml = Some(YamlSource::default()),
                    word if nearest(word, [FENCE_WORD]).is_some() => {
                        let message = format!("unknown block type {}", quote(word));
                        fields.report(
                            opening_fence(text, &range),
                            message,
                            "did you mean `turnlint`?",
                        );
                    }
                    _ => {}
                },
                Event::End(TagEnd::CodeBlock) => {
                    let (_, rest) = text[range.clone()].split_once('\n').unwrap_or_default();
                    if yaml.is_some() && !rest.trim_end().ends_with(['`', '~']) {
                        let help = "end it with a line of ```";
                        fields.report(
                            opening_fence(text, &range),
                            "this block is never closed",
                            help,
                        );
                        yaml = None;
                    }
                    self.blocks.extend(yaml.take().map(|yaml| Block::read(fields, &yaml, range)));
                }
                Event::Start(Tag::Heading { level, id, .. }) => {
                    let id = id.as_deref().unwrap_or("").to_owned();
                    let (level, is_top_level) = (*level as usize, depth == 0);
                    heading =
                        Some(Heading { range, level, id, is_top_level, ..Heading::default() });
                }
                Event::End(TagEnd::Heading(_)) => {
                    if let Some(mut heading) = heading.take() {
                        heading.section =
                            self.syntax.section(&heading.text).filter(|_| heading.is_top_level);
                        if heading.id.is_empty() {
                            heading.id = slugs.next(&heading.text);
                        }
                        nesting.heading(heading, &mut self.headings);
                    }
                }
                Event::Text(words) | Event::Code(words) => match (&mut yaml, &mut heading) {
                    (Some(yaml), _) => yaml.push(words, range.start),
                    (_, Some(heading)) => heading.text.push_str(words),
                    _ => {}
                },
                Event::Html(source) | Event::InlineHtml(source) => {
                    self.ids.extend(html::values(source, &["id", "name"]));
                    if depth == 1 && matches!(event, Event::Html(_)) {
                        for tag in html::tags(&text[range.clone()]) {
                            nesting.tag(&tag, range.start, &mut self.headings);
                        }
                    }
                }
                _ => {}
            }
            depth += i32::from(matches!(event, Event::Start(_)));
            depth -= i32::from(matches!(event, Event::End(_)));
        }
        self.wrapped = nesting.finish(text.len(), &mut self.headings);
        let notes = self.blocks.iter().flat_map(Block::prose);
        self.links.extend(notes.flat_map(|note| links::in_scalar(note, text)));
    }

    fn take_title_heading(&mut self) {
        let gives_title = self.headings.first().is_some_and(|first| {
            first.level == 1
                && self.text[self.body_start..first.range.start].trim().is_empty()
                && self.title.as_ref().is_none_or(|title| title.eq_ignore_ascii_case(&first.text))
        });
        if gives_title {
            let heading = self.headings.remove(0);
            self.title.get_or_insert_with(|| heading.text.clone());
            self.title_heading = Some(heading);
        }
    }
}

/// Parses `text[start..]`, merging each HTML block and each run of text into one event.
pub fn events(text: &str, start: usize) -> impl Iterator<Item = (Event<'_>, Range<usize>)> {
    let mut events = parser(&text[start..]).into_offset_iter().peekable();
    let mut is_in_code = false;
    std::iter::from_fn(move || {
        let (mut event, mut range) = events.next()?;
        let kind = std::mem::discriminant(&event);
        match &mut event {
            Event::Start(Tag::CodeBlock(_)) => is_in_code = true,
            Event::End(TagEnd::CodeBlock) => is_in_code = false,
            // The lines of a code block stay apart, since each has its own offset.
            Event::Html(first) | Event::Text(first) if !is_in_code => {
                let mut all = first.to_string();
                while let Some((Event::Html(more) | Event::Text(more), place)) =
                    events.next_if(|(next, _)| std::mem::discriminant(next) == kind)
                {
                    all.push_str(&more);
                    range.end = place.end;
                }
                *first = all.into();
            }
            _ => {}
        }
        Some((event, start + range.start..start + range.end))
    })
}
