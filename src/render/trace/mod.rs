//! Renders a run as a trace: a plain-text log of steps, like the one a simple agent loop prints.

mod python;

use self::python::python;
use crate::analysis::{
    Doubt, Ending, Outcome, Step, Task, TestReport, Tests, command_output, prompt_text,
};
use crate::input::json;
use crate::model::{Conversation, MessageId, Role};
use crate::recording::Analysis;
use crate::text::strings::{Strings, t};
use crate::text::{citations, printable};

const ARGUMENT_CHARACTERS: usize = 60;
const GAP: &str = "...";
const REASON_CHARACTERS: usize = 120;

/// How a step's arguments are written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum ArgumentStyle {
    /// `{"path": "cart.py", "force": true}`
    #[default]
    Json,
    /// `{'path': 'cart.py', 'force': True}`
    Python,
}

/// The kinds of line that can be left out.
pub const LINE_KINDS: &[&str] = &[
    "task",
    "model",
    "step",
    "wrote",
    "deleted",
    "tests",
    "error",
    "denied",
    "no-result",
    "answer",
    "trace",
    "changed",
    "verdict",
];

#[derive(Clone, Copy, Debug, Default)]
pub struct Options<'a> {
    pub arguments: ArgumentStyle,
    /// Lists only the steps with these numbers, which are sorted.
    pub steps: Option<&'a [usize]>,
    /// Lists only the task with this number.
    pub task: Option<usize>,
    /// Writes `...` in place of steps that are left out.
    pub marks_gaps: bool,
    /// Whether a task starts with its prompt. By default it does if several are listed in full.
    pub prompt: Option<bool>,
    /// Whether a task ends with its closing lines. By default it does if its last step is listed.
    pub closing: Option<bool>,
    /// The [`LINE_KINDS`] to leave out.
    pub hide: &'a [&'a str],
}

impl Options<'_> {
    fn lists(&self, step: &Step) -> bool {
        self.steps.is_none_or(|chosen| chosen.binary_search(&step.number).is_ok())
    }
}

/// Renders the trace, with secrets masked and with terminal codes and CI commands neutralised.
pub fn listing(
    Analysis { conversation, run }: &Analysis,
    options: Options<'_>,
    strings: &Strings,
) -> String {
    let mut listing = Listing { conversation, options, strings, out: String::new() };
    let tasks = run.tasks.iter().zip(1..).filter(|(_, at)| options.task.is_none_or(|it| it == *at));
    let are_several = run.tasks.len() > 1 && options.task.is_none() && options.steps.is_none();
    for (task, _) in tasks {
        let (steps, ran) = (&run.steps[task.steps.clone()], task.steps_that_ran(&run.steps));
        let lists = |steps: &[Step]| steps.iter().any(|step| options.lists(step));
        if options.steps.is_some_and(|chosen| !chosen.is_empty()) && !lists(steps) {
            listing.gap();
            continue;
        }
        if options.prompt.unwrap_or(are_several) {
            listing.heading(task);
        }
        listing.turns(task, steps, ran.len());
        let lists_last = options.steps.is_none() || lists(&steps[ran.len().saturating_sub(1)..]);
        if options.closing.unwrap_or(lists_last) {
            listing.summary(task, ran);
        }
    }
    listing.out
}

struct Listing<'a> {
    conversation: &'a Conversation,
    options: Options<'a>,
    strings: &'a Strings,
    out: String,
}

impl Listing<'_> {
    fn heading(&mut self, task: &Task) {
        if !self.out.is_empty() && !self.options.hide.contains(&"task") {
            self.out.push('\n');
        }
        if let Some(prompt) = task.prompt {
            self.labelled_text("task", &prompt_text(&self.conversation[prompt]));
        }
    }

    fn gap(&mut self) {
        if self.options.marks_gaps && self.out.lines().next_back() != Some(GAP) {
            self.line("", GAP);
        }
    }

    /// Writes a task's `steps`. Only the first `ran` of them leave a gap if they are left out.
    fn turns(&mut self, task: &Task, mut steps: &[Step], ran: usize) {
        let options = self.options;
        for position in task.timeline.clone() {
            let (batch, later) = steps.split_at(steps.partition_point(|s| s.position <= position));
            steps = later;
            if options.steps.is_none() || batch.iter().any(|step| options.lists(step)) {
                self.commentary(task, self.conversation.timeline[position]);
            }
            for step in batch {
                if options.lists(step) {
                    self.step(step);
                } else if step.number <= task.steps.start + ran {
                    self.gap();
                }
            }
        }
    }

    /// Writes the text of a model's message, leaving out the task's final answer.
    fn commentary(&mut self, task: &Task, id: MessageId) {
        let message = &self.conversation[id];
        let text = message.text();
        let commentary = match &task.answer {
            Some((answer, holder)) if *holder == id => text.strip_suffix(answer).unwrap_or(&text),
            _ => &text,
        };
        if message.role == Role::Assistant && !commentary.trim().is_empty() {
            self.labelled_text("model", commentary);
        }
    }

    fn step(&mut self, step: &Step) {
        let arguments = match (&step.arguments, self.options.arguments) {
            (Some(object), ArgumentStyle::Json) => json::write::spaced(object),
            (Some(object), ArgumentStyle::Python) => python(object),
            (None, _) => step.call.arguments.text().into_owned(),
        };
        let arguments = truncate(&arguments, ARGUMENT_CHARACTERS);
        let label = t!(self.strings, "trace-step", number = step.number);
        self.line("step", &format!("{label}: {} {arguments}", step.call.name));
        if !step.changed_after_tests {
            self.files(step);
        }
        match (step.tests, step.outcome) {
            (Some(TestReport::Unknown(_)) | None, Outcome::Error) => self.reason("error", step),
            (_, Outcome::Denied) => self.reason("denied", step),
            (_, Outcome::Unanswered) => {
                self.line("no-result", &t!(self.strings, "trace-no-result"))
            }
            (Some(TestReport::Unknown(Doubt::Unfinished)), _) => {}
            (Some(report), _) => self.tests(report),
            (None, Outcome::Ok) => {}
        }
        if step.changed_after_tests {
            self.files(step);
        }
    }

    fn files(&mut self, step: &Step) {
        for file in &step.files {
            self.labelled(if file.is_removed { "deleted" } else { "wrote" }, &file.path);
        }
    }

    fn tests(&mut self, report: TestReport) {
        let line = match report {
            TestReport::Passed { .. } => t!(self.strings, "trace-tests-passed"),
            TestReport::Failed { failed: Some(failed) } => {
                t!(self.strings, "trace-tests-failed-count", number = failed)
            }
            TestReport::Failed { failed: None } => t!(self.strings, "trace-tests-failed"),
            TestReport::Unknown(_) => t!(self.strings, "trace-tests-unknown"),
        };
        self.line("tests", &line);
    }

    /// Writes the first line of a failed or denied step's result.
    fn reason(&mut self, kind: &str, step: &Step) {
        let result = step.result.as_ref().map(|result| result.text()).unwrap_or_default();
        let output = command_output(&result);
        let text = strip_ansi(&output.text);
        let text = text
            .trim()
            .trim_start_matches("<tool_use_error>")
            .trim_end_matches("</tool_use_error>");
        let first = text.lines().map(str::trim).find(|line| !line.is_empty()).unwrap_or("");
        let first = first.strip_prefix(&format!("{}:", self.label(kind))).unwrap_or(first);
        let reason = match output.exit_code {
            Some(code) if first.is_empty() => t!(self.strings, "trace-exit-code", code = code),
            _ => truncate(first.trim_start(), REASON_CHARACTERS),
        };
        self.labelled(kind, &reason);
    }

    fn summary(&mut self, task: &Task, steps: &[Step]) {
        let stopped = t!(self.strings, "trace-stopped", count = steps.len());
        self.labelled_text(
            "answer",
            match (&task.answer, task.ending) {
                (Some((answer, _)), _) => answer,
                (None, Ending::Answered) => "",
                (None, Ending::Stopped) => &stopped,
            },
        );
        let tools: Vec<_> = steps.iter().map(|step| step.call.name.as_str()).collect();
        self.labelled("trace", &tools.join(" > "));
        for path in &task.changed {
            self.labelled("changed", path);
        }
        if let Some((_, report)) = task.test_run.filter(|_| !task.is_carried_over()) {
            self.tests(report);
        }
        let verdict = match task.tests {
            Tests::Passed => "trace-passes",
            Tests::Failed => "trace-fails",
            Tests::Stale | Tests::NotRun | Tests::Unknown => "trace-unknown",
        };
        self.line("verdict", &t!(self.strings, verdict));
    }

    fn label(&self, kind: &str) -> String {
        t!(self.strings, &format!("trace-{kind}"))
    }

    fn labelled(&mut self, kind: &str, text: &str) {
        self.line(kind, &format!("{}: {text}", self.label(kind)));
    }

    /// Writes `label: text`. Later lines are indented, so that none looks like a line of the trace.
    fn labelled_text(&mut self, kind: &str, text: &str) {
        let text = strip_ansi(&citations::remove(text)).replace('\t', "    ");
        let mut lines = text.trim().lines();
        self.labelled(kind, lines.next().unwrap_or(""));
        for line in lines {
            // CI runners treat a line that starts with `::` as a command, even if it is indented.
            let colons = usize::from(line.trim_start().starts_with("::"));
            self.line(kind, &format!("  {}", line.replacen("::", r"\::", colons)));
        }
    }

    fn line(&mut self, kind: &str, line: &str) {
        if self.options.hide.contains(&kind) {
            return;
        }
        self.out.push_str(printable(line).trim_end());
        self.out.push('\n');
    }
}

fn strip_ansi(text: &str) -> String {
    anstream::adapter::strip_str(text).to_string()
}

fn truncate(text: &str, characters: usize) -> String {
    match text.char_indices().nth(characters) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.to_owned(),
    }
}

#[cfg(test)]
mod tests;
