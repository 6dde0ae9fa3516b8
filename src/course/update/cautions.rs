//! What `update` tells an author beside the references: a worse verdict, new steps that no block
//! shows, and numbers to reread.

use std::sync::LazyLock;

use regex::Regex;

use super::review::{RunReview, State};
use super::wording::ACCEPT;
use crate::compare::Status;
use crate::course::lesson::Lesson;
use crate::course::lesson::check::selection::{resolve, steps_in_words};
use crate::course::lesson::parse::block::{self, Subject};
use crate::course::lock::{Kind, LockedTask};
use crate::input::json::Span;
use crate::lint::Finding;

/// Reports each task whose verdict got worse. With `trusts_expect`, a key that `expect` has is left
/// to that.
pub fn setbacks(lesson: &Lesson, run: &RunReview<'_>, trusts_expect: bool) -> Vec<Finding> {
    let is_about_run = |subject: &&Subject| lesson.run_of(subject).as_ref() == Some(&run.key);
    let subjects: Vec<&Subject> = lesson.subjects().filter(is_about_run).collect();
    let source = subjects.first().and_then(|subject| lesson.source_of(subject));
    let Some((name, _)) = source else { return Vec::new() };
    let new = run.current;
    let report = |(old, at): (&LockedTask, usize)| {
        let expects = subjects.iter().filter_map(|subject| subject.expect.as_ref());
        let expects =
            expects.filter(|it| trusts_expect && it.task().unwrap_or(new.tasks.len()) == at + 1);
        let is_pinned = |key: &str| expects.clone().flat_map(|it| &it.keys).any(|it| it == key);
        let mut setbacks = old.setbacks(&new.tasks[at]);
        setbacks.retain(|(key, _)| !is_pinned(key));
        let setbacks: Vec<String> = setbacks.into_iter().map(|(_, words)| words).collect();
        let task = if new.tasks.len() > 1 { format!("task {} of ", at + 1) } else { String::new() };
        let message = format!("{task}the new run ends worse: {}", setbacks.join("; "));
        let help = format!("record it again, or reread the lesson; then {ACCEPT}");
        (!setbacks.is_empty()).then(|| Finding::new(name.span, message, help))
    };
    pair_tasks(run).filter_map(report).collect()
}

/// Gives each old task the index of its new one. If their number has changed, that is the task of
/// its first step that was matched; the last task goes to the last if it has none.
fn pair_tasks<'a>(run: &RunReview<'a>) -> impl Iterator<Item = (&'a LockedTask, usize)> {
    let (old, new, mut end) = (&run.old.tasks, run.current, 0);
    old.iter().enumerate().filter_map(move |(at, task)| {
        end += task.steps;
        let step = (end - task.steps + 1..=end).find_map(|it| run.alignment.sure_match(it));
        let of_step =
            step.and_then(|step| new.tasks.iter().position(|it| it.steps.contains(&(step - 1))));
        let last = new.tasks.len().checked_sub(1).filter(|_| at + 1 == old.len());
        Some((task, if old.len() == new.tasks.len() { at } else { of_step.or(last)? }))
    })
}

/// Reports the new steps that no block shows, if the lesson shows all the others.
pub fn left_out(lesson: &Lesson, run: &RunReview<'_>) -> Option<Finding> {
    let mut blocks =
        lesson.blocks.iter().filter(|it| lesson.run_of(&it.subject).as_ref() == Some(&run.key));
    if blocks
        .any(|it| it.steps.is_none() && matches!(it.kind, block::Kind::All | block::Kind::Steps))
    {
        return None;
    }
    let mut references = run.references.iter().filter(|(it, _)| it.kind == Kind::Steps);
    let shown = references.clone().map(|(reference, state)| match state {
        State::Moved { to, .. } => Some(to.clone()),
        State::Sound => resolve(&reference.written, &run.current.steps).ok(),
        _ => None,
    });
    let shown: Vec<_> = shown.collect::<Option<_>>()?;
    let mut hidden = Vec::new();
    for row in run.alignment.rows() {
        let number = row.new.filter(|number| !shown.iter().any(|range| range.contains(number)));
        if number.is_some() && (row.status != Status::Added || row.moved.is_some()) {
            return None;
        }
        hidden.extend(number);
    }
    let (first, _) = references.next().filter(|_| !hidden.is_empty())?;
    let steps = steps_in_words(&hidden, "and");
    let message = format!("the lesson showed every step, but no block shows the new {steps}");
    Some(Finding::new(first.span, message, "add to a block what the reader should see"))
}

/// Reports the numbers that `update` does not change: a step's in prose, a request's and a task's.
pub fn to_reread(lesson: &Lesson, run: &RunReview<'_>) -> Vec<Finding> {
    static MENTION: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\b[Ss]teps?\s+[0-9]+(?:(?:[-–]|,\s+|\s+(?:and|to|or)\s+)[0-9]+)*")
            .expect("the pattern is valid")
    });
    // An author who has followed the new run by hand has seen to these too.
    if run.references.iter().any(|(_, state)| *state == State::Followed) {
        return Vec::new();
    }
    let old_steps = 1..=run.old.steps.len();
    let has_moved = |number: &usize| {
        old_steps.contains(number) && run.alignment.sure_match(*number) != Some(*number)
    };
    let mut found = Vec::new();
    let main_run = lesson.subjects().find_map(|subject| lesson.run_of(subject));
    for mention in MENTION
        .find_iter(&lesson.text)
        .filter(|_| main_run.as_ref().is_none_or(|it| *it == run.key))
    {
        let numbers = mention.as_str().split(|it: char| !it.is_ascii_digit());
        let Some(number) = numbers.filter_map(|it| it.parse().ok()).find(has_moved) else {
            continue;
        };
        let now = run
            .alignment
            .sure_match(number)
            .map_or("cannot be found".into(), |it| format!("is now step {it}"));
        let span = Span::new(mention.start() as u64, mention.end() as u64);
        found.push((span, format!("the prose names step {number}, which {now}")));
    }
    let steps_moved = old_steps.clone().any(|number| has_moved(&number));
    let tasks_moved = run.current.tasks.len() != run.old.tasks.len();
    for block in
        lesson.blocks.iter().filter(|it| lesson.run_of(&it.subject).as_ref() == Some(&run.key))
    {
        for (number, noun, may_differ) in
            [(&block.request, "request", steps_moved), (&block.task, "task", tasks_moved)]
        {
            let number = number.iter().filter(|_| may_differ);
            found.extend(
                number.map(|it| (it.span, format!("{noun} {} may now be another one", it.value))),
            );
        }
    }
    let help = "reread it; `update` does not change this";
    found.into_iter().map(|(span, message)| Finding::new(span, message, help)).collect()
}
