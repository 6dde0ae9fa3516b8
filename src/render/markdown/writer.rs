//! Writes a recording's prose back as Markdown.
//!
//! The Markdown is regenerated from parsed events, so that all text is escaped and every fence is
//! closed. Patching the source instead would depend on how the next parser interprets it.

use pulldown_cmark::{Alignment, Event, Tag};

use super::{Flavor, code_span, escape, fence, prefixed, push_escaped, push_inline};
use crate::privacy::Masker;
use crate::render::prose;
use crate::text::strings::Strings;

/// Sanitises a recording's Markdown. `label`, if given, starts the first paragraph in bold.
pub fn prose(
    text: &str,
    masker: &Masker,
    strings: &Strings,
    label: Option<&str>,
    flavor: Flavor,
) -> String {
    let events = prose::parse(text, masker, strings).events.into_iter().peekable();
    let mut writer = Writer { events, flavor, in_table: false };
    let Some(label) = label else { return writer.content() };
    let opening = writer.events.next_if_eq(&Event::Start(Tag::Paragraph)).map(|_| writer.content());
    let lead = format!("**{}:** {}", escape(label, flavor), opening.unwrap_or_default());
    format!("{}\n\n{}", lead.trim_end(), writer.content()).trim_end().to_owned()
}

struct Writer<'a> {
    events: std::iter::Peekable<std::vec::IntoIter<Event<'a>>>,
    flavor: Flavor,
    in_table: bool,
}

impl Writer<'_> {
    /// Renders events up to the end of the currently open tag.
    fn content(&mut self) -> String {
        let mut out = String::new();
        let mut after_block = false;
        while let Some(event) = self.events.next() {
            let is_block = match &event {
                Event::End(_) => break,
                Event::Start(
                    Tag::Emphasis | Tag::Strong | Tag::Strikethrough | Tag::Link { .. },
                ) => false,
                Event::Start(_) | Event::Rule => true,
                _ => false,
            };
            if !out.is_empty() && (is_block || after_block) {
                // No blank line before a nested list, so that the outer list stays tight.
                let is_tight =
                    !after_block && matches!(event, Event::Start(Tag::List(None | Some(1))));
                out.push_str(if is_tight { "\n" } else { "\n\n" });
            }
            after_block = is_block;
            self.write(event, &mut out);
        }
        out
    }

    fn write(&mut self, event: Event<'_>, out: &mut String) {
        match event {
            Event::Start(tag) => push_inline(out, &self.element(tag)),
            Event::Text(text) => {
                let mut text = text.into_string();
                while let Some(Event::Text(more)) =
                    self.events.next_if(|e| matches!(e, Event::Text(_)))
                {
                    text.push_str(&more);
                }
                let starts_line = out.is_empty() || out.ends_with('\n');
                let text = if starts_line { text.trim_start() } else { &text };
                let mut escaped = String::new();
                push_escaped(&mut escaped, text, self.flavor, starts_line);
                let first_word = escaped.split(' ').next().unwrap_or_default();
                match first_word.contains(['\\', '&']) {
                    true => push_inline(out, &escaped),
                    false => out.push_str(&escaped),
                }
            }
            Event::Code(code) => {
                let span = code_span(&code);
                push_inline(out, &if self.in_table { span.replace('|', "\\|") } else { span });
            }
            Event::HardBreak => out.push_str("  \n"),
            Event::Rule => out.push_str("***"),
            _ => {}
        }
    }

    fn element(&mut self, tag: Tag<'_>) -> String {
        let around = |mark: &str, inner: String| match inner.is_empty() {
            true => inner,
            false => format!("{mark}{inner}{mark}"),
        };
        match tag {
            Tag::Emphasis => around("*", self.content()),
            Tag::Strong => around("**", self.content()),
            Tag::Strikethrough => match self.content() {
                // Three tildes in a row would open a fence.
                inner if inner.starts_with('~') => inner,
                inner => around("~~", inner),
            },
            Tag::Link { dest_url, .. } => format!("[{}]({dest_url})", self.content()),
            Tag::BlockQuote(_) => prefixed(&self.content(), "> ", "> "),
            Tag::List(first) => self.list(first),
            Tag::Table(columns) => self.table(&columns),
            Tag::CodeBlock(kind) => {
                let texts = self.events.by_ref().map_while(|event| match event {
                    Event::Text(text) => Some(text.into_string()),
                    _ => None,
                });
                fence(&texts.collect::<String>(), prose::language(&kind))
            }
            _ => self.content(),
        }
    }

    /// Renders each child of the currently open tag with `child`.
    fn children(&mut self, mut child: impl FnMut(&mut Self) -> String) -> Vec<String> {
        let mut children = Vec::new();
        while let Some(Event::Start(_)) = self.events.next() {
            children.push(child(self));
        }
        children
    }

    fn list(&mut self, first: Option<u64>) -> String {
        let items = self.children(Self::content);
        let is_loose = items.iter().any(|item| item.contains("\n\n"));
        let item = |(text, index): (&String, u64)| {
            let marker =
                first.map_or("- ".into(), |n| format!("{}. ", (n + index).min(999_999_999)));
            // Python-Markdown nests only by four spaces.
            let marker =
                if self.flavor == Flavor::Mkdocs { format!("{marker:<4}") } else { marker };
            prefixed(text, &marker, &" ".repeat(marker.len()))
        };
        let items: Vec<String> = items.iter().zip(0..).map(item).collect();
        items.join(if is_loose { "\n\n" } else { "\n" })
    }

    fn table(&mut self, columns: &[Alignment]) -> String {
        let rule = |alignment: &Alignment| match alignment {
            Alignment::Right => "--:",
            Alignment::Center => ":-:",
            _ => "---",
        };
        self.in_table = true;
        let mut rows = self.children(|row| row.children(Self::content).join(" | "));
        self.in_table = false;
        rows.insert(rows.len().min(1), columns.iter().map(rule).collect::<Vec<_>>().join(" | "));
        rows.iter().map(|row| format!("| {row} |")).collect::<Vec<_>>().join("\n")
    }
}
