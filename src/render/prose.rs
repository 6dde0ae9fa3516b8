//! Parses a recording's untrusted Markdown into sanitised events, for the HTML and Markdown output.
//!
//! Raw HTML becomes text, an image becomes a link, and any link but `http`, `https` or `mailto`
//! becomes text. A heading becomes a bold paragraph, to keep it out of the page's outline.

use std::ops::Range;

use pulldown_cmark::{
    CodeBlockKind, CowStr, Event, LinkType, Options, Parser, Tag, TagEnd, TextMergeWithOffset,
};

use crate::privacy::Masker;
use crate::text::ansi::plain;
use crate::text::strings::{Strings, t};

/// Markdown that is nested more deeply than this is shown verbatim, as a code block.
const MAX_DEPTH: usize = 24;

/// A recording's Markdown, parsed.
pub struct Prose<'a> {
    pub events: Vec<Event<'a>>,
    /// True if decoding revealed a secret, which the source would show.
    hides_secret: bool,
}

pub fn parse<'a>(text: &'a str, masker: &'a Masker, strings: &Strings) -> Prose<'a> {
    let options =
        Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    let mut sanitiser = Sanitiser {
        text,
        masker,
        image_label: format!("[{}: ", t!(strings, "linked-image")),
        prose: Prose { events: Vec::new(), hides_secret: false },
        endings: Vec::new(),
        next_numbers: Vec::new(),
        open_links: 0,
    };
    for (event, place) in
        TextMergeWithOffset::new(Parser::new_ext(text, options).into_offset_iter())
    {
        sanitiser.take(event, place);
        if sanitiser.endings.len() > MAX_DEPTH {
            let start = Event::Start(Tag::CodeBlock(CodeBlockKind::Indented));
            let events = vec![start, Event::Text(text.into()), Event::End(TagEnd::CodeBlock)];
            return Prose { events, hides_secret: false };
        }
    }
    sanitiser.prose
}

impl Prose<'_> {
    /// True if `source` holds more than is rendered, and is safe to show.
    pub fn is_worth_showing_raw(&self, source: &str) -> bool {
        let shown = self.events.iter().map(|event| match event {
            Event::Text(text) => text,
            Event::HardBreak => "\n",
            Event::End(TagEnd::Paragraph) => "\n\n",
            _ => "",
        });
        !self.hides_secret && shown.collect::<String>().trim() != source.trim()
    }
}

/// Returns the language of a code block: the leading name in its info string, or `""`.
pub fn language<'a>(kind: &'a CodeBlockKind<'_>) -> &'a str {
    let CodeBlockKind::Fenced(info) = kind else { return "" };
    let end = info.find(|c: char| !c.is_ascii_alphanumeric() && !"+#-".contains(c));
    &info[..end.unwrap_or(info.len())]
}

struct Sanitiser<'a> {
    text: &'a str,
    masker: &'a Masker,
    /// What stands before the description of an image.
    image_label: String,
    prose: Prose<'a>,
    /// For each open tag, the events to emit in place of its end.
    endings: Vec<Vec<Event<'a>>>,
    /// For each open list, the number that its next item would get.
    next_numbers: Vec<Option<u64>>,
    open_links: usize,
}

impl<'a> Sanitiser<'a> {
    fn take(&mut self, event: Event<'a>, place: Range<usize>) {
        let source = &self.text[place.clone()];
        self.keep_numbers(&event, source);
        match event {
            Event::Start(tag) => {
                let (start, end) = self.replacement(tag, place);
                self.prose.events.extend(start);
                self.endings.push(end);
            }
            Event::End(_) => {
                let end = self.endings.pop().unwrap_or_default();
                self.open_links -= usize::from(end.contains(&Event::End(TagEnd::Link)));
                self.prose.events.pop_if(|last| *last == Event::HardBreak);
                self.prose.events.extend(end);
            }
            Event::Text(text) => {
                let text = self.words(text, place);
                self.prose.events.push(Event::Text(text));
            }
            // A path may end with a backslash.
            Event::HardBreak if source.starts_with('\\') => {
                self.prose.events.extend([Event::Text("\\".into()), Event::HardBreak]);
            }
            Event::Html(html) | Event::InlineHtml(html) => {
                for line in html.split_inclusive('\n') {
                    self.prose.events.push(Event::Text(line.trim().to_owned().into()));
                    self.prose.events.extend(line.ends_with('\n').then_some(Event::HardBreak));
                }
            }
            // Chat messages use single newlines as real line breaks.
            Event::SoftBreak => self.prose.events.push(Event::HardBreak),
            Event::TaskListMarker(done) => {
                self.prose.events.push(Event::Text(if done { "☑ " } else { "☐ " }.into()));
            }
            event => self.prose.events.push(event),
        }
    }

    /// Returns text with its backslashes. In a model's reply they are paths and regular expressions
    /// far more often than escapes.
    fn words(&mut self, text: CowStr<'a>, place: Range<usize>) -> CowStr<'a> {
        let is_in = |end| self.endings.iter().any(|it| it.contains(&Event::End(end)));
        let (is_code, is_cell) = (is_in(TagEnd::CodeBlock), is_in(TagEnd::TableCell));
        let starts_escaped = self.text[..place.start].ends_with('\\');
        let source = &self.text[place.start - usize::from(starts_escaped)..place.end];
        if *text == *source {
            return text;
        }
        // Decoded entities and escapes can reveal a secret or a control code, so clean again.
        match self.cleaned(&text) {
            cleaned if cleaned != text || is_code || !source.contains('\\') => cleaned,
            _ if is_cell => source.replace("\\|", "|").into(),
            _ => source.into(),
        }
    }

    /// Starts a new list at an item whose number is not the next one, so that it keeps it.
    fn keep_numbers(&mut self, event: &Event<'_>, source: &str) {
        match (event, self.next_numbers.last_mut()) {
            (Event::Start(Tag::List(first)), _) => self.next_numbers.push(*first),
            (Event::End(TagEnd::List(_)), _) => drop(self.next_numbers.pop()),
            (Event::Start(Tag::Item), Some(Some(next))) => {
                let written = source.trim_start().split(['.', ')']).next();
                let number = written.and_then(|it| it.parse().ok()).unwrap_or(*next);
                if number != *next {
                    let end = Event::End(TagEnd::List(true));
                    self.prose.events.extend([end, Event::Start(Tag::List(Some(number)))]);
                }
                *next = number + 1;
            }
            _ => {}
        }
    }

    /// True if the marks around `place` are part of code, as in `2*3*4`, `**/*.md` or `__init__`.
    fn is_code_like(&self, place: &Range<usize>, mark: &str) -> bool {
        let (before, after) = (&self.text[..place.start], &self.text[place.end..]);
        let is_in_word = before.ends_with(|c: char| c.is_ascii_alphanumeric() || c == '\\')
            || before.ends_with('/') && !before.ends_with("*/");
        let is_before_extension =
            after.strip_prefix('.').is_some_and(|it| it.starts_with(char::is_lowercase));
        let is_name = mark == "__" && !self.text[place.clone()].contains(' ');
        is_in_word || is_before_extension || is_name || mark == "~"
    }

    fn replacement(
        &mut self,
        tag: Tag<'a>,
        place: Range<usize>,
    ) -> (Vec<Event<'a>>, Vec<Event<'a>>) {
        let source = &self.text[place.clone()];
        let mark = match tag {
            Tag::Strong => &source[..2],
            Tag::Strikethrough if source.starts_with("~~") => "~~",
            Tag::Emphasis | Tag::Strikethrough => &source[..1],
            _ => "",
        };
        let text = |text: String| vec![Event::Text(text.into())];
        let tags = match tag {
            Tag::HtmlBlock => vec![Tag::Paragraph],
            Tag::Heading { .. } if source.contains("**") => vec![Tag::Paragraph],
            Tag::Heading { .. } => vec![Tag::Paragraph, Tag::Strong],
            _ if !mark.is_empty() && self.is_code_like(&place, mark) => {
                return (text(mark.into()), text(mark.into()));
            }
            Tag::Image { dest_url, .. } if !self.may_link(&dest_url) => {
                return (text(self.image_label.clone()), text("]".into()));
            }
            Tag::Image { dest_url, .. } => {
                let start =
                    [vec![Event::Start(self.link(&dest_url))], text(self.image_label.clone())];
                return (
                    start.concat(),
                    [text("]".into()), vec![Event::End(TagEnd::Link)]].concat(),
                );
            }
            Tag::Link { link_type: LinkType::Email, dest_url, .. } if self.open_links == 0 => {
                vec![self.link(&format!("mailto:{dest_url}"))]
            }
            Tag::Link { dest_url, .. } if self.may_link(&dest_url) => vec![self.link(&dest_url)],
            Tag::Link { link_type: LinkType::Autolink | LinkType::Email, .. } => {
                return (text("<".into()), text(">".into()));
            }
            // Restore the source text, which is often code such as `handlers[name](event)`.
            Tag::Link { dest_url, .. } => {
                return (text("[".into()), text(format!("]({})", self.cleaned(&dest_url))));
            }
            tag => vec![tag],
        };
        let ends = tags.iter().rev().map(|tag| Event::End(tag.to_end())).collect();
        (tags.into_iter().map(Event::Start).collect(), ends)
    }

    fn may_link(&self, address: &str) -> bool {
        let has = |scheme: &&str| {
            address.get(..scheme.len()).is_some_and(|s| s.eq_ignore_ascii_case(scheme))
        };
        self.open_links == 0 && ["http://", "https://", "mailto:"].iter().any(has)
    }

    fn link(&mut self, address: &str) -> Tag<'a> {
        use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
        #[rustfmt::skip]
        const UNSAFE: &AsciiSet = &CONTROLS
            .add(b' ').add(b'"').add(b'<').add(b'>').add(b'(').add(b')').add(b'\\').add(b'`')
            .add(b'{').add(b'}').add(b'|');
        self.open_links += 1;
        let dest_url = utf8_percent_encode(&self.masked(address), UNSAFE).to_string().into();
        Tag::Link { link_type: LinkType::Inline, dest_url, title: "".into(), id: "".into() }
    }

    fn masked(&mut self, text: &str) -> String {
        let masked = self.masker.text(text).to_string();
        self.prose.hides_secret |= masked != text;
        masked
    }

    fn cleaned(&mut self, text: &str) -> CowStr<'static> {
        plain(&self.masked(text)).into_owned().into()
    }
}
