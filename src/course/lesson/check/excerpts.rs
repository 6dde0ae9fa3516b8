//! Checks a lesson against its recordings: resolves what each block shows, and checks `expect`.

use std::collections::{BTreeMap, BTreeSet};
use std::slice;

use super::selection;
use crate::analysis::{Caveat, Claim, Ending, Outcome, Run, Tests};
use crate::course::lesson::Lesson;
use crate::course::lesson::parse::block::{Block, Kind, Subject};
use crate::course::lesson::parse::fields::Spanned;
use crate::course::lesson::parse::opening_fence;
use crate::course::paths;
use crate::course::recording::LessonRecording;
use crate::input::json::{Span, Str};
use crate::lint::Finding;
use crate::recording::Analysis;
use crate::render::view;
use crate::text::{count, quote};

/// A part of a recording that a lesson shows, checked to exist.
#[derive(Debug)]
pub struct Excerpt {
    pub recording: String,
    /// The conversation's number, or `None` for all conversations.
    pub conversation: Option<usize>,
    /// The index of its block, or `None` if the lesson has no block and shows the whole recording.
    pub block: Option<usize>,
    /// The sorted numbers of the steps to show. `None` if the block has no `steps`, notes or `ask`.
    pub steps: Option<Vec<usize>>,
    /// The author's notes in Markdown, by step number.
    pub notes: BTreeMap<usize, String>,
}

/// A summary of a lesson's run, for the course's index page and search data.
#[derive(Debug)]
pub struct RunSummary {
    pub outcomes: Vec<Outcome>,
    pub tools: Vec<String>,
    pub verdict: Option<(Tests, Claim, Ending)>,
    pub caveats: Vec<Caveat>,
}

#[derive(Debug, Default)]
pub struct Comparison {
    pub excerpts: Vec<Excerpt>,
    pub run_summary: Option<RunSummary>,
    pub findings: Vec<Finding>,
    pub mismatches: Vec<Finding>,
}

pub fn compare(lesson: &Lesson, recordings: &BTreeMap<String, LessonRecording>) -> Comparison {
    let mut comparer = Comparer { lesson, recordings, result: Comparison::default() };
    let subject = &lesson.subject;
    let needed_at = subject.expect.as_ref().map(|expect| expect.span);
    let needed_at = needed_at.or(subject.conversation.as_ref().map(|number| number.span));
    if let Some((recording, _)) = comparer.open(subject, needed_at)
        && lesson.blocks.is_empty()
    {
        let conversation = subject.conversation.as_ref().map(|number| number.value);
        let whole =
            Excerpt { recording, conversation, block: None, steps: None, notes: BTreeMap::new() };
        comparer.result.excerpts.push(whole);
    }
    for (index, block) in lesson.blocks.iter().enumerate().filter(|(_, block)| !block.broken) {
        comparer.block(index, block);
    }
    let mut result = comparer.result;
    result.findings.sort_by_key(|finding| finding.span);
    result.findings.dedup_by(|a, b| (a.span, &a.message) == (b.span, &b.message));
    result
}

struct Comparer<'a> {
    lesson: &'a Lesson,
    recordings: &'a BTreeMap<String, LessonRecording>,
    result: Comparison,
}

impl<'a> Comparer<'a> {
    /// Finds the recording and conversation that `subject` is about, and checks its `expect`.
    fn open(
        &mut self,
        subject: &Subject,
        needed_at: Option<Span>,
    ) -> Option<(String, &'a Analysis)> {
        let front = &self.lesson.subject;
        let Some(name) = subject.recording.as_ref().or(front.recording.as_ref()) else {
            let span = needed_at.filter(|_| !self.lesson.broken_front_matter)?;
            let help = "add `recording: FILE` to the front matter";
            self.result.findings.push(Finding::new(span, "this needs a recording", help));
            return None;
        };
        // A recording that cannot be read is reported by `Page::checked`.
        let path = paths::join(&self.lesson.path, &name.value)?;
        let recording = &self.recordings.get(&path)?.recording;
        let inherited = front.conversation.as_ref().filter(|_| subject.recording.is_none());
        let number = subject.conversation.as_ref().or(inherited);
        let Some(analysis) = recording.analyses(number.map(|number| number.value)).next() else {
            let total = recording.transcript.conversations.len();
            self.result
                .findings
                .extend(number.map(|number| missing(number, "conversation", total)));
            return None;
        };
        let run = &analysis.run;
        self.result.mismatches.extend(subject.expect.iter().flat_map(|e| e.mismatches(run)));
        self.result.run_summary.get_or_insert_with(|| run_summary(run, subject));
        Some((path, analysis))
    }

    fn block(&mut self, index: usize, block: &Block) {
        let span = opening_fence(&self.lesson.text, &block.range);
        let Some((recording, analysis)) = self.open(&block.subject, Some(span)) else { return };
        let Analysis { conversation, run } = analysis;
        let findings = &mut self.result.findings;
        let findings_before = findings.len();
        for (number, noun, total) in [
            (&block.request, "request", conversation.requests.len()),
            (&block.task, "task", run.tasks.len()),
        ] {
            findings
                .extend(number.iter().filter(|n| n.value > total).map(|n| missing(n, noun, total)));
        }
        if let Some(reason) = nothing_to_show(block, &self.recordings[&recording], analysis) {
            let message = format!("there is nothing to show: the recording has {reason}");
            let help = "remove this block, or show another recording";
            findings.push(Finding::new(span, message, help));
        }
        let mut numbers =
            |names: &[_]| selection::numbers(names, &run.steps).map_err(|e| findings.push(*e)).ok();
        let steps = block.steps.as_deref().and_then(&mut numbers);
        // A note on a range of steps is attached to the last of them.
        let place = |(name, note): &(Spanned<Str>, Spanned<Str>)| {
            Some((*numbers(slice::from_ref(name))?.last()?, name.span, note.value.clone()))
        };
        let notes: Vec<_> = block.notes.iter().filter_map(place).collect();
        for (step, span, _) in &notes {
            if steps.as_ref().is_some_and(|shown| shown.binary_search(step).is_err()) {
                let message = format!("this note is on step {step}, which the block does not show");
                let help = "add the step to `steps`, or move the note";
                findings.push(Finding::new(*span, message, help));
            }
        }
        if findings.len() == findings_before {
            let mut by_step = BTreeMap::<usize, String>::new();
            for (step, _, note) in notes {
                by_step.entry(step).or_default().extend([&note, "\n\n"]);
            }
            let has_remarks = block.prose().next().is_some();
            self.result.excerpts.push(Excerpt {
                steps: steps.or_else(|| has_remarks.then(|| (1..=run.steps.len()).collect())),
                notes: by_step,
                recording,
                conversation: Some(conversation.number),
                block: Some(index),
            });
        }
    }
}

fn nothing_to_show(
    block: &Block,
    shown: &LessonRecording,
    analysis: &Analysis,
) -> Option<&'static str> {
    let Analysis { conversation, run } = analysis;
    let has_chart =
        |view: &view::Conversation| view.number == conversation.number && view.chart.is_some();
    let (is_empty, reason) = match block.kind {
        Kind::Tools => (conversation.tools.is_empty(), "no tool definitions"),
        Kind::Context => {
            (!shown.view().conversations.iter().any(has_chart), "no requests or token counts")
        }
        Kind::Verdict | Kind::Trace => (run.tasks.is_empty(), "no task"),
        Kind::Steps => (run.steps.is_empty() && block.ask.is_some(), "no steps"),
        Kind::Changes | Kind::Request | Kind::All => return None,
    };
    is_empty.then_some(reason)
}

fn missing(number: &Spanned<usize>, noun: &str, total: usize) -> Finding {
    let message =
        format!("there is no {noun} {}: the recording has {}", number.value, count(total, noun));
    let help = match total {
        0 => format!("remove {}, or show another recording", quote(noun)),
        _ => format!("give a number from 1 to {total}"),
    };
    Finding::new(number.span, message, help)
}

fn run_summary(run: &Run, subject: &Subject) -> RunSummary {
    let chosen = subject.expect.as_ref().and_then(|expect| expect.task());
    let task = chosen.and_then(|number| run.tasks.get(number - 1)).or(run.tasks.last());
    let tools: BTreeSet<_> = run.steps.iter().map(|step| step.call.name.as_str()).collect();
    RunSummary {
        outcomes: view::counted_outcomes(run),
        tools: tools.into_iter().map(str::to_owned).collect(),
        verdict: task.map(|task| (task.tests, task.claim, task.ending)),
        caveats: task.iter().flat_map(|task| &task.caveats).map(|(caveat, _)| *caveat).collect(),
    }
}
