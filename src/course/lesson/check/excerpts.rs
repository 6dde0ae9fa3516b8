//! Checks a lesson against its recordings: resolves what each block shows, and checks `expect`.

use std::collections::BTreeMap;
use std::slice;

use super::selection;
use crate::analysis::{Caveat, Claim, Ending, Outcome, Run, Step, Tests};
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
use crate::text::strings::Strings;
use crate::text::{count, quote};

/// A part of a recording that a lesson shows, checked to exist.
#[derive(Debug, Default)]
pub struct Excerpt {
    pub recording: String,
    /// The conversation's number, or `None` for all conversations.
    pub conversation: Option<usize>,
    /// The index of its block, or `None` if the lesson has no block and shows the whole recording.
    pub block: Option<usize>,
    /// The sorted numbers of the steps to show. `None` if the block shows the whole run.
    pub steps: Option<Vec<usize>>,
    /// The author's notes in Markdown, by step number.
    pub notes: BTreeMap<usize, String>,
    pub folded: Vec<usize>,
    /// For a comparison, the recording and conversation of the second run.
    pub other: Option<(String, usize)>,
}

/// A summary of a lesson's run, for the course's index page.
#[derive(Debug)]
pub struct RunSummary {
    pub outcomes: Vec<Outcome>,
    pub verdict: Option<(Tests, Claim, Ending)>,
    pub caveats: Vec<Caveat>,
}

#[derive(Debug, Default)]
pub struct Checked {
    pub excerpts: Vec<Excerpt>,
    pub run_summary: Option<RunSummary>,
    pub findings: Vec<Finding>,
    pub mismatches: Vec<Finding>,
}

pub fn check(lesson: &Lesson, recordings: &BTreeMap<String, LessonRecording>) -> Checked {
    let mut checker = Checker { lesson, recordings, result: Checked::default() };
    let subject = &lesson.subject;
    let needed_at = subject.expect.as_ref().map(|expect| expect.span);
    let needed_at = needed_at.or(subject.conversation.as_ref().map(|number| number.span));
    if let Some((recording, _)) = checker.open(subject, needed_at)
        && lesson.blocks.is_empty()
    {
        let conversation = subject.conversation.as_ref().map(|number| number.value);
        let whole = Excerpt { recording, conversation, ..Excerpt::default() };
        checker.result.excerpts.push(whole);
    }
    for (index, block) in lesson.blocks.iter().enumerate().filter(|(_, block)| !block.broken) {
        checker.block(index, block);
    }
    let mut result = checker.result;
    result.findings.sort_by_key(|finding| finding.span);
    result.findings.dedup_by(|a, b| (a.span, &a.message) == (b.span, &b.message));
    result
}

struct Checker<'a> {
    lesson: &'a Lesson,
    recordings: &'a BTreeMap<String, LessonRecording>,
    result: Checked,
}

impl<'a> Checker<'a> {
    /// Finds the recording and conversation that `subject` is about, and checks its `expect`.
    fn open(
        &mut self,
        subject: &Subject,
        needed_at: Option<Span>,
    ) -> Option<(String, &'a Analysis)> {
        let Some((name, number)) = self.lesson.source_of(subject) else {
            let span = needed_at.filter(|_| !self.lesson.broken_front_matter)?;
            let help = "add `recording: FILE` to the front matter";
            self.result.findings.push(Finding::new(span, "this needs a recording", help));
            return None;
        };
        // A recording that cannot be read is reported by `Page::checked`.
        let path = paths::join(&self.lesson.path, &name.value)?;
        let recording = &self.recordings.get(&path)?.recording;
        let Some(analysis) = recording.analyses(number.map(|number| number.value)).next() else {
            let total = recording.transcript.conversations.len();
            self.result
                .findings
                .extend(number.map(|number| missing(number, "conversation", total)));
            return None;
        };
        let run = &analysis.run;
        self.result
            .mismatches
            .extend(subject.expect.iter().flat_map(|e| e.mismatches(run, "the recording")));
        self.result.run_summary.get_or_insert_with(|| run_summary(run, subject));
        Some((path, analysis))
    }

    fn block(&mut self, index: usize, block: &Block) {
        let span = opening_fence(&self.lesson.text, &block.range);
        if let [(_, old), (_, new)] = &block.runs[..] {
            let [old, new] = [old, new].map(|subject| self.open(subject, Some(span)));
            let Some(((recording, old), (other, new))) = old.zip(new) else { return };
            let (conversation, other) =
                (Some(old.conversation.number), Some((other, new.conversation.number)));
            let excerpt = Excerpt {
                recording,
                conversation,
                other,
                block: Some(index),
                ..Excerpt::default()
            };
            return self.result.excerpts.push(excerpt);
        }
        let Some((recording, analysis)) = self.open(&block.subject, Some(span)) else { return };
        let (Analysis { conversation, run }, shown) = (analysis, &self.recordings[&recording]);
        let findings = &mut self.result.findings;
        let findings_before = findings.len();
        for (number, noun, total) in [
            (&block.request, "request", conversation.requests.len()),
            (&block.task, "task", run.tasks.len()),
        ] {
            findings
                .extend(number.iter().filter(|n| n.value > total).map(|n| missing(n, noun, total)));
        }
        if let Some(reason) = nothing_to_show(block, shown, analysis) {
            let message = format!("there is nothing to show: the recording has {reason}");
            let help = "remove this block, or show another recording";
            findings.push(Finding::new(span, message, help));
        }
        let mut excerpt = Excerpt {
            recording,
            conversation: Some(conversation.number),
            block: Some(index),
            ..Excerpt::default()
        };
        excerpt.select_steps(block, &run.steps, findings);
        if findings.len() == findings_before {
            findings.extend(excerpt.missing_lines(block, shown));
        }
        if findings.len() == findings_before {
            self.result.excerpts.push(excerpt);
        }
    }
}

impl Excerpt {
    /// Resolves the block's `steps`, `notes` and `fold`.
    fn select_steps(&mut self, block: &Block, steps: &[Step], findings: &mut Vec<Finding>) {
        let chosen = block.steps.as_deref().map(|names| selection::numbers(names, steps));
        self.steps = chosen.and_then(|chosen| chosen.map_err(|it| findings.push(*it)).ok());
        // The steps of a note or a fold, which must be shown. A note follows the last of its steps.
        let mut place = |name: &Spanned<Str>, what: &str| {
            let mut numbers = selection::numbers(slice::from_ref(name), steps)
                .map_err(|it| findings.push(*it))
                .unwrap_or_default();
            if what == "note" {
                numbers = Vec::from_iter(numbers.pop());
            }
            let is_hidden = |step: &&usize| {
                self.steps.as_ref().is_some_and(|shown| shown.binary_search(step).is_err())
            };
            if let Some(step) = numbers.iter().find(is_hidden) {
                let message =
                    format!("this {what} is on step {step}, which the block does not show");
                findings.push(Finding::new(
                    name.span,
                    message,
                    format!("add the step to `steps`, or move the {what}"),
                ));
            }
            numbers
        };
        for (name, note) in &block.notes {
            for step in place(name, "note") {
                self.notes.entry(step).or_default().extend([&note.value, "\n\n"]);
            }
        }
        self.folded = block.fold.iter().flat_map(|name| place(name, "fold")).collect();
        if block.adjusts_steps() {
            self.steps.get_or_insert_with(|| (1..=steps.len()).collect());
        }
    }

    /// Reports `lines` if none of the block's results has any of them.
    fn missing_lines(&self, block: &Block, shown: &LessonRecording) -> Option<Finding> {
        let (lines, chosen) = block.lines.as_ref().zip(self.steps.as_ref())?;
        let conversation = &shown.view().conversations[self.conversation? - 1];
        let mut steps = conversation.steps().filter(|step| chosen.contains(&step.number));
        let has_lines = steps
            .any(|step| view::trim(&mut step.result.clone(), &lines.value, &Strings::default()));
        let help = "lines count from 1, or go by the numbers that a listing of a file shows";
        (!has_lines)
            .then(|| Finding::new(lines.span, "no result in this block has these lines", help))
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
        Kind::Prompt => {
            let task = block.task.as_ref().map_or(run.tasks.len(), |task| task.value);
            (
                run.tasks.get(task.wrapping_sub(1)).map_or(task == 0, |task| task.prompt.is_none()),
                "no prompt for this task",
            )
        }
        Kind::Verdict | Kind::Trace => (run.tasks.is_empty(), "no task"),
        Kind::Steps => (run.steps.is_empty() && block.ask.is_some(), "no steps"),
        Kind::Changes | Kind::Request | Kind::Compare | Kind::All => return None,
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
    RunSummary {
        outcomes: view::counted_outcomes(run),
        verdict: task.map(|task| (task.tests, task.claim, task.ending)),
        caveats: task.iter().flat_map(|task| &task.caveats).map(|(caveat, _)| *caveat).collect(),
    }
}
