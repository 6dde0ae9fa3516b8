//! Plans `update`: the edits of each lesson, or the reasons why it is left to its author.

use rayon::prelude::*;

use super::references::Sources;
use super::review::{RunReview, State, review};
use super::{cautions, trace, wording};
use crate::course::lesson::Lesson;
use crate::course::lesson::check::excerpts;
use crate::course::lock::LockedLesson;
use crate::course::{Course, Page};
use crate::input::edit::{Edit, apply};
use crate::input::json::Span;
use crate::lint::{Finding, Level, RuleId};
use crate::text::quote;

/// What to do with one lesson. `Err` has the findings that its author must see to.
pub type Plan = Result<Carried, Vec<Finding>>;

#[derive(Default)]
pub struct Carried {
    pub edits: Vec<Edit>,
    /// How many references the edits change, and how many traces.
    pub references: usize,
    pub traces: usize,
    pub locked: Option<LockedLesson>,
    /// What the author should reread.
    pub warnings: Vec<Finding>,
    /// The lesson after the edits, if there are any.
    edited: Option<Lesson>,
}

/// Plans each page that is `wanted`. One that is `accepted` is locked as it stands.
pub fn plan(
    course: &Course,
    wanted: impl Fn(&Page) -> bool + Sync,
    accepted: bool,
) -> Vec<(&Page, Plan)> {
    let before = course.sources();
    let pages = course.pages.par_iter().filter(|page| wanted(page));
    let pages = pages.filter(|page| {
        page.lesson.uses_recordings()
            || !before.references(&page.lesson).is_empty()
            || page.lesson.locked.is_some()
    });
    let mut plans: Vec<_> = pages.map(|page| (page, carry(page, &before, accepted))).collect();

    // What a link leads to depends on the other lesson, so locks are made after all edits.
    let edited: Vec<Lesson> =
        plans.iter_mut().filter_map(|(_, plan)| plan.as_mut().ok()?.edited.take()).collect();
    let mut after = before.clone();
    after.lessons.extend(edited.iter().map(|lesson| (lesson.path.as_str(), lesson)));
    plans.par_iter_mut().for_each(|(Page { lesson, .. }, plan)| {
        let Ok(carried) = plan else { return };
        let edited = after.lessons[lesson.path.as_str()];
        let pairs = before.references(lesson).into_iter().zip(after.references(edited));
        let strayed = pairs
            .filter(|(old, new)| old.run != new.run || old.is_repeat && !new.is_repeat)
            .map(|(old, _)| {
                let message =
                    "carried over, this link would lead to another showing of its step, or to none";
                finding(
                    Finding::new(old.span, message, "carry the lesson over by hand"),
                    RuleId::StaleLesson,
                )
            });
        match Vec::from_iter(strayed) {
            none if none.is_empty() => carried.locked = after.lock(edited),
            findings => *plan = Err(findings),
        }
    });
    plans
}

fn carry(page: &Page, sources: &Sources<'_>, accepted: bool) -> Plan {
    let lesson = &page.lesson;
    let mut problems = unreadable(page, sources);
    if !problems.is_empty() {
        return Err(problems);
    }
    let expectation = RuleId::Expectation.level_in(&page.source.settings.rules);
    let (runs, mut carried) = (review(lesson, sources), Carried::default());
    let stale = || runs.iter().flat_map(RunReview::stale);
    for run in runs.iter().filter(|_| !accepted) {
        problems.extend(carried.follow(lesson, run));
        let setbacks = cautions::setbacks(lesson, run, expectation == Some(Level::Error));
        problems.extend(setbacks.into_iter().map(|it| finding(it, RuleId::StaleLesson)));
        carried.warnings.extend(cautions::left_out(lesson, run).map(warning));
        carried.warnings.extend(cautions::to_reread(lesson, run).into_iter().map(warning));
    }
    carried.edited = (!carried.edits.is_empty()).then(|| carried.apply(lesson));
    let level = expectation.map(|level| if accepted { level.min(Level::Warning) } else { level });
    for mut found in recheck(carried.edited.as_ref().unwrap_or(lesson), sources, level) {
        found.span = before_edits(found.span, &carried.edits);
        if found.level < Level::Error {
            carried.warnings.push(found);
        } else if problems.iter().all(|it| it.span != found.span) {
            problems.push(found);
        }
    }
    if !problems.is_empty() {
        // The author must know of the moves too, since `--accept` would not make them.
        let help = "`update` moves this once the rest is settled; `--accept` does not";
        let pending = stale().filter(|found| problems.iter().all(|it| it.span != found.span));
        let pending: Vec<_> =
            pending.map(|it| warning(Finding { help: help.into(), ..it })).collect();
        return Err([problems, pending].concat());
    }
    let overruled = stale().filter(|it| accepted && it.level == Level::Error);
    carried.warnings.extend(
        overruled.map(|it| warning(Finding { help: "it is accepted as it stands".into(), ..it })),
    );
    Ok(carried)
}

/// Checks an edited lesson against its recordings. A mismatch with `expect` gets this `level`.
fn recheck(edited: &Lesson, sources: &Sources<'_>, level: Option<Level>) -> Vec<Finding> {
    let checked = excerpts::check(edited, sources.recordings);
    let errors = edited.findings.iter().cloned().chain(checked.findings);
    let help = "if the new run is right, correct this line and reread the prose about it";
    let mismatch = |found| {
        Some(Finding { rule: RuleId::Expectation, level: level?, help: help.into(), ..found })
    };
    errors
        .map(|it| finding(it, RuleId::Lesson))
        .chain(checked.mismatches.into_iter().filter_map(mismatch))
        .collect()
}

impl Carried {
    fn apply(&self, lesson: &Lesson) -> Lesson {
        let text = apply(lesson.text.as_bytes(), self.edits.clone());
        Lesson::parse(&lesson.path, &String::from_utf8_lossy(&text), lesson.syntax.clone())
    }

    /// Adds the edits for one run, and returns the references that cannot be carried over.
    fn follow(&mut self, lesson: &Lesson, run: &RunReview<'_>) -> Vec<Finding> {
        let mut problems = Vec::new();
        for pair @ (reference, state) in &run.references {
            match (state, reference.place) {
                (State::Moved { written, .. }, Some(place)) => {
                    self.edits.push(Edit::replace(place, written.as_str()));
                    self.references += 1;
                }
                (State::Moved { .. }, None) => {
                    problems.extend(wording::stale(run, pair).map(|it| Finding {
                        help: "it is written with escapes, so correct it by hand".into(),
                        ..it
                    }))
                }
                _ => problems.extend(wording::stale(run, pair)),
            }
        }
        let traces = trace::stale(lesson, &run.key, run.old, run.current);
        for edits in traces.filter_map(|(trace, tools)| trace::edits(&lesson.text, trace, &tools)) {
            self.edits.extend(edits);
            self.traces += 1;
        }
        problems.into_iter().map(|it| finding(it, RuleId::StaleLesson)).collect()
    }
}

/// Makes `found` an error of `rule`. What `update` may not do does not depend on a rule's level.
fn finding(found: Finding, rule: RuleId) -> Finding {
    Finding { rule, level: Level::Error, ..found }
}

fn warning(found: Finding) -> Finding {
    Finding { rule: RuleId::StaleLesson, level: Level::Warning, ..found }
}

/// Reports what keeps a lesson from being followed at all: its own syntax, a recording's, or
/// that of a lesson whose steps it links to.
fn unreadable(page: &Page, sources: &Sources<'_>) -> Vec<Finding> {
    let lesson = &page.lesson;
    let damaged = lesson.recording_names().filter_map(|name| {
        let is_whole = sources.is_whole(lesson, &name.value);
        let known = page.findings.iter().find(|it| it.span == name.span).cloned();
        let message = format!("not all of {} can be read", quote(&name.value));
        (!is_whole)
            .then(|| known.unwrap_or(Finding::new(name.span, message, "`turnlint check` says why")))
    });
    let links = sources.unsure_links(lesson).map(|link| {
        let message = "this links to a step of a lesson that is missing or cannot be read in full";
        Finding::new(link.span, message, "fix that lesson or its recording, or this link")
    });
    lesson
        .findings
        .iter()
        .cloned()
        .chain(damaged)
        .chain(links)
        .map(|it| finding(it, RuleId::Lesson))
        .collect()
}

/// Maps a span of the edited text back to the text as it stands.
fn before_edits(span: Span, edits: &[Edit]) -> Span {
    let mut edits: Vec<&Edit> = edits.iter().collect();
    edits.sort_by_key(|edit| edit.span);
    let map = |offset: u64, is_end: bool| {
        let (mut old, mut new) = (0, 0);
        for edit in &edits {
            let start = new + edit.span.start.saturating_sub(old);
            if offset <= start {
                break;
            }
            (old, new) = (edit.span.end, start + edit.text.len() as u64);
            if offset < new {
                return if is_end { edit.span.end } else { edit.span.start };
            }
        }
        old + offset - new
    };
    Span::new(map(span.start, false), map(span.end, true))
}
