//! Renders a run as a trace: a plain-text log of steps, like the one a simple agent loop prints.

use std::fmt::Write;

use crate::analysis::{
    Doubt, Ending, Outcome, Step, Task, TestReport, Tests, command_output, prompt_text,
};
use crate::input::json::{self, Node, Value};
use crate::model::{Conversation, MessageId, Role};
use crate::recording::Analysis;
use crate::text::{count, is_unsafe_to_print, printable};

const ARGUMENT_CHARACTERS: usize = 60;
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

#[derive(Clone, Copy, Debug, Default)]
pub struct Options<'a> {
    pub arguments: ArgumentStyle,
    /// Lists only the steps with these numbers, which are sorted, and leaves out the summary.
    pub steps: Option<&'a [usize]>,
}

/// Renders the trace, with secrets masked and with terminal codes and CI commands neutralised. If
/// there are several tasks, each starts with a `Task:` line.
pub fn listing(Analysis { conversation, run }: &Analysis, options: Options<'_>) -> String {
    let mut listing = Listing { conversation, options, out: String::new() };
    for task in &run.tasks {
        let steps = &run.steps[task.steps.clone()];
        if options.steps.is_some() {
            listing.turns(task, steps);
            continue;
        }
        if run.tasks.len() > 1 {
            listing.heading(task);
        }
        listing.turns(task, steps);
        listing.summary(task, task.steps_that_ran(&run.steps));
    }
    listing.out
}

struct Listing<'a> {
    conversation: &'a Conversation,
    options: Options<'a>,
    out: String,
}

impl Listing<'_> {
    fn heading(&mut self, task: &Task) {
        if !self.out.is_empty() {
            self.out.push('\n');
        }
        if let Some(prompt) = task.prompt {
            self.labelled_text("Task", &prompt_text(&self.conversation[prompt]));
        }
    }

    fn turns(&mut self, task: &Task, mut steps: &[Step]) {
        for position in task.timeline.clone() {
            let (batch, later) = steps.split_at(steps.partition_point(|s| s.position <= position));
            steps = later;
            let chosen = self.options.steps;
            let is_shown =
                |step: &&Step| chosen.is_none_or(|c| c.binary_search(&step.number).is_ok());
            if chosen.is_none() || batch.iter().any(|step| is_shown(&step)) {
                self.commentary(task, self.conversation.timeline[position]);
            }
            for step in batch.iter().filter(is_shown) {
                self.step(step);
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
            self.labelled_text("Model", commentary);
        }
    }

    fn step(&mut self, step: &Step) {
        let arguments = match (&step.arguments, self.options.arguments) {
            (Some(object), ArgumentStyle::Json) => json::write::spaced(object),
            (Some(object), ArgumentStyle::Python) => python(object),
            (None, _) => step.call.arguments.text().into_owned(),
        };
        let arguments = truncate(&arguments, ARGUMENT_CHARACTERS);
        self.line(&format!("Step {}: {} {arguments}", step.number, step.call.name));
        if !step.changed_after_tests {
            self.files(step);
        }
        match (step.tests, step.outcome) {
            (Some(TestReport::Unknown(_)) | None, Outcome::Error) => self.reason("Error", step),
            (_, Outcome::Denied) => self.reason("Denied", step),
            (_, Outcome::Unanswered) => self.line("No result"),
            (Some(TestReport::Unknown(Doubt::Unfinished)), _) => {}
            (Some(report), _) => self.line(&tests_line(report)),
            (None, Outcome::Ok) => {}
        }
        if step.changed_after_tests {
            self.files(step);
        }
    }

    fn files(&mut self, step: &Step) {
        for file in &step.files {
            let verb = if file.is_removed { "Deleted" } else { "Wrote" };
            self.line(&format!("{verb}: {}", file.path));
        }
    }

    /// Writes the first line of a failed or denied step's result, after `label`.
    fn reason(&mut self, label: &str, step: &Step) {
        let result = step.result.as_ref().map(|result| result.text()).unwrap_or_default();
        let output = command_output(&result);
        let text = strip_ansi(&output.text);
        let text = text
            .trim()
            .trim_start_matches("<tool_use_error>")
            .trim_end_matches("</tool_use_error>");
        let first = text.lines().map(str::trim).find(|line| !line.is_empty()).unwrap_or("");
        let first = first.strip_prefix(label).and_then(|r| r.strip_prefix(':')).unwrap_or(first);
        let reason = match output.exit_code {
            Some(code) if first.is_empty() => format!("exit code {code}"),
            _ => truncate(first.trim_start(), REASON_CHARACTERS),
        };
        self.line(&format!("{label}: {reason}"));
    }

    fn summary(&mut self, task: &Task, steps: &[Step]) {
        match (&task.answer, task.ending) {
            (Some((answer, _)), _) => self.labelled_text("Answer", answer),
            (None, Ending::Answered) => self.line("Answer:"),
            (None, Ending::Stopped) => self.line(&format!(
                "Answer: Stopped after {}, without an answer",
                count(steps.len(), "step")
            )),
        }
        let tools: Vec<_> = steps.iter().map(|step| step.call.name.as_str()).collect();
        self.line(&format!("Trace: {}", tools.join(" > ")));
        for path in &task.changed {
            self.line(&format!("Changed: {path}"));
        }
        if let Some((_, report)) = task.test_run.filter(|_| !task.is_carried_over()) {
            self.line(&tests_line(report));
        }
        let verdict = match task.tests {
            Tests::Passed => "True",
            Tests::Failed => "False",
            Tests::Stale | Tests::NotRun | Tests::Unknown => "Unknown",
        };
        self.line(&format!("Tests pass after the run: {verdict}"));
    }

    /// Writes `label: text`. Later lines are indented, so that none looks like a line of the trace.
    fn labelled_text(&mut self, label: &str, text: &str) {
        let text = strip_ansi(text).replace('\t', "    ");
        let mut lines = text.trim().lines();
        self.line(&format!("{label}: {}", lines.next().unwrap_or("")));
        for line in lines {
            // CI runners treat a line that starts with `::` as a command, even if it is indented.
            let colons = usize::from(line.trim_start().starts_with("::"));
            self.line(&format!("  {}", line.replacen("::", r"\::", colons)));
        }
    }

    fn line(&mut self, line: &str) {
        self.out.push_str(printable(line).replace("##vso[", "## vso[").trim_end());
        self.out.push('\n');
    }
}

fn strip_ansi(text: &str) -> String {
    anstream::adapter::strip_str(text).to_string()
}

fn tests_line(report: TestReport) -> String {
    match report {
        TestReport::Passed { .. } => "Tests: OK".into(),
        TestReport::Failed { failed: Some(failed) } => format!("Tests: FAILED (failures={failed})"),
        TestReport::Failed { failed: None } => "Tests: FAILED".into(),
        TestReport::Unknown(_) => "Tests: UNKNOWN".into(),
    }
}

fn truncate(text: &str, characters: usize) -> String {
    match text.char_indices().nth(characters) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.to_owned(),
    }
}

/// Formats a JSON value as Python's `repr` would.
fn python(node: &Node) -> String {
    match &node.value {
        Value::Null => "None".into(),
        Value::Bool(true) => "True".into(),
        Value::Bool(false) => "False".into(),
        Value::Number(digits) => digits.replace("NaN", "nan").replace("Infinity", "inf"),
        Value::String(text) => python_string(text),
        Value::Array(items) => {
            format!("[{}]", items.iter().map(python).collect::<Vec<_>>().join(", "))
        }
        Value::Object(members) => {
            let entries =
                members.iter().map(|m| format!("{}: {}", python_string(&m.key), python(&m.value)));
            format!("{{{}}}", entries.collect::<Vec<_>>().join(", "))
        }
    }
}

fn python_string(text: &str) -> String {
    let quote = if text.contains('\'') && !text.contains('"') { '"' } else { '\'' };
    let mut out = String::from(quote);
    for character in text.chars() {
        let code = u32::from(character);
        let _ = match character {
            '\n' | '\r' | '\t' | '\\' => write!(out, "{}", character.escape_default()),
            _ if character == quote => write!(out, "\\{quote}"),
            _ if !is_unsafe_to_print(character) => out.write_char(character),
            _ if code <= 0xff => write!(out, "\\x{code:02x}"),
            _ if code <= 0xffff => write!(out, "\\u{code:04x}"),
            _ => write!(out, "\\U{code:08x}"),
        };
    }
    out.push(quote);
    out
}

#[cfg(test)]
mod tests;
