//! Finds the run and the step that a `#step-N` link leads to.

use super::references::{Reference, RunKey, Sources, text_digest};
use crate::course::lesson::Lesson;
use crate::course::lesson::check::selection;
use crate::course::lesson::parse::block;
use crate::course::lesson::parse::links::{self, Destination, Link};
use crate::course::lock::Kind;
use crate::course::paths;
use crate::input::json::Span;

impl<'a> Sources<'a> {
    /// For a link to `#step-…`, the lesson that it leads to, if that is known, and the anchor.
    fn step_link(&self, lesson: &Lesson, link: &Link) -> Option<(Option<&'a Lesson>, String)> {
        let Destination::Local { path, anchor } = links::destination(&lesson.path, &link.url)
        else {
            return None;
        };
        let anchor = anchor.filter(|it| {
            it.strip_prefix("step-").is_some_and(|it| it.starts_with(char::is_numeric))
        })?;
        let names =
            [path.clone(), paths::with_extension(&path, "md"), paths::within(&path, paths::INDEX)];
        Some((names.iter().find_map(|name| self.lessons.get(name.as_str())).copied(), anchor))
    }

    /// The links to steps of another lesson that is missing or broken. If the lesson was locked
    /// with such a link, its entry must be kept until that can be followed.
    pub(super) fn unsure_links<'b>(&self, lesson: &'b Lesson) -> impl Iterator<Item = &'b Link> {
        let is_sound = |target: &Lesson| {
            target.path == lesson.path
                || target.findings.is_empty()
                    && target.recording_names().all(|it| self.is_whole(target, &it.value))
        };
        let had_links =
            lesson.locked.iter().flat_map(|it| &it.references).any(|it| it.kind == Kind::Link);
        let is_unsure = move |link: &&Link| {
            self.step_link(lesson, link).is_some_and(|(target, _)| !target.is_some_and(is_sound))
        };
        lesson.links.iter().filter(move |_| had_links).filter(is_unsure)
    }

    /// The reference in a link to `#step-N`, or to `#step-N--2` for a step that is shown twice.
    pub(super) fn link(&self, lesson: &Lesson, link: &Link) -> Option<Reference> {
        let (Some(target), anchor) = self.step_link(lesson, link)? else { return None };
        let id = anchor.strip_prefix("step-")?;
        let (written, occurrence) = id.split_once("--").unwrap_or((id, "1"));
        let (number, occurrence): (usize, usize) =
            (written.parse().ok()?, occurrence.parse().ok()?);
        let showing = || self.runs_showing(target, number);
        // A heading such as "Step 2" keeps its id, so that step is first shown as `step-2--2`.
        let has_heading = target.own_ids().contains(&format!("step-{written}").as_str());
        let occurrence = occurrence.checked_sub(usize::from(has_heading))?;
        let fallback = || self.own_runs(target).into_iter().next();
        let shown = showing().nth(occurrence.checked_sub(1)?);
        let is_repeat = occurrence > 1 && shown.is_some();
        let run = shown.or_else(|| showing().next()).or_else(fallback)?;
        let url = link.place.filter(|_| link.url.ends_with(id));
        let place = url
            .map(|url| url.end - id.len() as u64)
            .map(|start| Span::new(start, start + written.len() as u64));
        let text = text_digest(&lesson.text[link.span.start as usize..link.span.end as usize]);
        Some(Reference {
            kind: Kind::Link,
            written: written.to_owned(),
            span: link.span,
            place,
            run,
            text,
            is_repeat,
        })
    }

    /// The run of each block of `lesson` that shows a step with this number.
    fn runs_showing(&self, lesson: &Lesson, number: usize) -> impl Iterator<Item = RunKey> {
        let blocks = lesson
            .blocks
            .iter()
            .filter(|it| matches!(it.kind, block::Kind::Steps | block::Kind::All));
        let shown = blocks.map(|block| (&block.subject, block.steps.as_deref()));
        let whole = lesson.blocks.is_empty().then_some((&lesson.subject, None));
        shown.chain(whole).filter_map(move |(subject, chosen)| {
            let key = lesson.run_of(subject)?;
            let steps = &self.run(&key)?.steps;
            let has =
                |chosen| selection::numbers(chosen, steps).is_ok_and(|it| it.contains(&number));
            chosen.map_or(number <= steps.len(), has).then_some(key)
        })
    }
}
