//! Renders the excerpts of recordings that a lesson's page shows.

use std::ops::Range;

use super::{asides, flavor, html};
use crate::course::lesson::Lesson;
use crate::course::lesson::check::excerpts::Excerpt;
use crate::course::lesson::parse::block::{Block, Kind};
use crate::course::lesson::parse::links::Relink;
use crate::course::{Course, Page};
use crate::render::html::code_block;
use crate::render::trace::{self, ArgumentStyle};
use crate::render::view::{Comparison, Side};
use crate::render::{self, Piece, Pieces, Selection, Show, Target, Theme, markdown};
use crate::text::strings::{Strings, t};

impl Page {
    /// Renders each of the page's excerpts, in order.
    pub fn pieces(
        &self,
        course: &Course,
        theme: &Theme,
        target: Target,
        relink: Relink<'_>,
    ) -> Result<Pieces, render::Error> {
        let block = |excerpt: &Excerpt| excerpt.block.map(|index| &self.lesson.blocks[index]);
        let piece = |excerpt: &Excerpt| {
            Some(Piece {
                show: block(excerpt).map_or(Some(Show::Everything), |b| {
                    show(&self.lesson, b, excerpt, target, relink, theme.strings())
                })?,
                recording: course.recordings[&excerpt.recording].view(),
                conversation: excerpt.conversation,
            })
        };
        let mut pieces = theme.pieces(
            &self.excerpts.iter().filter_map(piece).collect::<Vec<_>>(),
            &self.lesson.own_ids(),
            target,
        )?;
        for (at, excerpt) in self.excerpts.iter().enumerate() {
            let markup = match block(excerpt) {
                Some(block) if block.kind == Kind::Trace => {
                    verbatim(&listing(excerpt, course, trace_options(block, excerpt)), target)
                }
                Some(block) if block.kind == Kind::Compare => {
                    let rendered = comparison(block, excerpt, course)
                        .map(|it| theme.comparison(&it, target, &mut pieces));
                    rendered.transpose()?.unwrap_or_default()
                }
                _ => continue,
            };
            pieces.markup.insert(at, markup);
        }
        Ok(pieces)
    }

    /// Returns one line on the origin and redactions of the recordings that the page shows in part.
    /// A recording that is shown in full already has these in its own header.
    pub fn provenance(&self, course: &Course) -> Option<String> {
        let is_part = |excerpt: &&Excerpt| {
            let kind = excerpt.block.map_or(Kind::All, |index| self.lesson.blocks[index].kind);
            kind != Kind::All && (kind != Kind::Steps || excerpt.steps.is_some())
        };
        let mut facts: Vec<String> = Vec::new();
        let paths = self
            .excerpts
            .iter()
            .filter(is_part)
            .flat_map(|it| [Some(&it.recording), it.other.as_ref().map(|other| &other.0)]);
        for path in paths.flatten() {
            let view = course.recordings[path].view();
            let redactions = (!view.redactions.is_empty()).then(|| {
                t!(course.settings.strings, "redacted-short", reasons = view.redactions.join("; "))
            });
            for fact in view.provenance.clone().into_iter().chain(redactions) {
                facts.extend((!facts.contains(&fact)).then_some(fact));
            }
        }
        (!facts.is_empty()).then(|| facts.join(" · "))
    }

    /// Renders the trace of the first recording that the page shows.
    pub fn trace(&self, course: &Course, arguments: ArgumentStyle) -> Option<String> {
        Some(listing(
            self.excerpts.first()?,
            course,
            trace::Options { arguments, ..Default::default() },
        ))
    }

    /// Returns the byte range that each excerpt replaces. In a lesson with no block, the recording
    /// is inserted before the first task, hint or solution section, or else at the end.
    pub fn ranges(&self) -> impl Iterator<Item = Range<usize>> {
        let lesson = &self.lesson;
        let exercise = lesson.headings.iter().find(|heading| heading.section.is_some());
        let end = exercise.map_or(lesson.text.len(), |heading| heading.range.start);
        self.excerpts.iter().map(move |excerpt| {
            excerpt.block.map_or(end..end, |index| lesson.blocks[index].range.clone())
        })
    }
}

/// Converts a block to the [`Show`] to render. Returns `None` for a trace or a comparison.
fn show(
    lesson: &Lesson,
    block: &Block,
    excerpt: &Excerpt,
    target: Target,
    relink: Relink<'_>,
    strings: &Strings,
) -> Option<Show> {
    let task = block.task.as_ref().map(|task| task.value);
    let markup = |text: &str, to_html: fn(&str, Relink<'_>, &Strings) -> String| {
        let text = lesson.with_asides(text);
        match target {
            Target::Html => to_html(&text, relink, strings),
            Target::Markdown(own) => {
                let edits = flavor::edits(&text, 0, own, strings);
                asides::apply(&text, 0..text.len(), &edits).trim_end().to_owned()
            }
        }
    };
    Some(match (block.kind, &excerpt.steps) {
        (Kind::Steps, Some(numbers)) => Show::Steps(Selection {
            numbers: numbers.clone(),
            notes: excerpt
                .notes
                .iter()
                .map(|(at, note)| (*at, markup(note, html::fragment)))
                .collect(),
            ask: block.ask.as_ref().map(|question| markup(&question.value, html::inline)),
            shows_calls: block.reveals_result,
            folded: excerpt.folded.clone(),
            lines: block.lines.as_ref().map_or(Vec::new(), |lines| lines.value.clone()),
        }),
        (Kind::Prompt, _) => Show::Prompt { task },
        (Kind::Steps | Kind::All, _) => Show::Everything,
        (Kind::Trace | Kind::Compare, _) => return None,
        (Kind::Verdict, _) => Show::Verdict { task },
        (Kind::Changes, _) => Show::Changes { task },
        (Kind::Tools, _) => Show::Tools,
        (Kind::Context, _) => Show::Context,
        (Kind::Request, _) => {
            Show::Request(block.request.as_ref().map_or(1, |number| number.value))
        }
    })
}

fn comparison<'a>(
    block: &'a Block,
    excerpt: &Excerpt,
    course: &'a Course,
) -> Option<Comparison<'a>> {
    let side = |at: usize, path: &str, conversation: usize| {
        let shown = &course.recordings[path];
        Side::new(&block.runs[at].0, shown.view(), conversation, shown.signatures(conversation))
    };
    let (other, conversation) = excerpt.other.as_ref()?;
    Some(Comparison::new([
        side(0, &excerpt.recording, excerpt.conversation?)?,
        side(1, other, *conversation)?,
    ]))
}

fn trace_options<'a>(block: &'a Block, excerpt: &'a Excerpt) -> trace::Options<'a> {
    trace::Options {
        arguments: if block.python_arguments { ArgumentStyle::Python } else { ArgumentStyle::Json },
        steps: excerpt.steps.as_deref(),
        task: block.task.as_ref().map(|task| task.value),
        marks_gaps: true,
        prompt: block.prompt,
        closing: block.closing,
        hide: &block.hide,
    }
}

fn listing(excerpt: &Excerpt, course: &Course, options: trace::Options<'_>) -> String {
    let analyses = course.recordings[&excerpt.recording].recording.analyses(excerpt.conversation);
    analyses.map(|analysis| trace::listing(analysis, options, &course.settings.strings)).collect()
}

fn verbatim(text: &str, target: Target) -> String {
    match target {
        Target::Html => {
            format!(r#"<div class="prose trace-listing">{}</div>"#, code_block(text, ""))
        }
        Target::Markdown(flavor) => {
            markdown::finish(&markdown::fence(text.trim_end(), "text"), flavor)
        }
    }
}
