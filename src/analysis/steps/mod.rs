//! Turns each call and its result into a step, and collects the evidence that the steps give.

pub mod action;
mod code_mode;
pub mod contents;
pub mod outcome;
pub mod output;
mod processes;
mod stages;
mod terminal;

use std::borrow::Cow;

use foldhash::HashMap;

use self::contents::ContentKind;
use self::outcome::{ParsedResult, json_is_failure, outcome};
use self::output::CommandOutput;
use self::processes::{Process, Processes};
use self::stages::Invocation;
use super::events::{Event, EventKind, Role as FileRole};
use super::files::progress::{Done, progress};
use super::files::{Files, asks_for_whole_file};
use super::shell::effects::{Stage, test_stage};
use super::test_reports::runners::Runs;
use super::vocabulary::ToolKind;
use super::{Action, Change, Doubt, Extent, Outcome, Run, Step, TestReport, Vocabulary};
use crate::input::json::Str;
use crate::model::pairing::{self, Pair};
use crate::model::{Conversation, MessageId, Role, ToolResult};

/// The runs of a conversation's subagents, by the id of the call that started each.
pub type Subagents<'a> = HashMap<Str, Vec<&'a Run>>;

/// A conversation's steps, and their events. What each step changed is filled in later.
pub fn steps(
    conversation: &Conversation,
    injected: &[MessageId],
    subagents: Subagents<'_>,
    vocabulary: &Vocabulary,
    extent: Extent,
) -> (Vec<Step>, Vec<Event>) {
    let pairs = pairing::pair(conversation, &conversation.timeline).pairs;
    let mut builder = StepBuilder {
        conversation,
        injected,
        subagents,
        vocabulary,
        extent,
        kinds: HashMap::default(),
        open_file: None,
        terminal_folder: Str::default(),
        files: Files::default(),
        processes: Processes::default(),
        events: Vec::new(),
    };
    let mut steps: Vec<Step> = Vec::with_capacity(pairs.len());
    let wanted = pairs.partition_point(|pair| extent.includes(pair.call.position));
    for pair in &pairs {
        // Later steps matter to the earlier ones only by showing where the project is.
        if steps.len() == wanted && builder.has_placed_every_change() {
            break;
        }
        let mut step = builder.step(steps.len() + 1, pair);
        let result = pair.result.map(|result| result.item);
        if extent == Extent::Whole {
            step.result = result.cloned();
        } else {
            (step.arguments, step.action, step.overwritten) = (None, Action::Other, Vec::new());
            step.result = result.map(|it| ToolResult { span: it.span, ..ToolResult::default() });
        }
        steps.push(step);
    }
    let StepBuilder { files, mut events, .. } = builder;
    for change in events.iter_mut().filter_map(Event::change_mut).filter(|it| files.is_outside(it))
    {
        change.role = FileRole::Scratch;
    }
    (steps, events)
}

/// Builds steps in order, carrying the state that a step needs from earlier ones.
struct StepBuilder<'a> {
    conversation: &'a Conversation,
    injected: &'a [MessageId],
    subagents: Subagents<'a>,
    vocabulary: &'a Vocabulary,
    extent: Extent,
    /// The kind of each tool that has been called.
    kinds: HashMap<&'a str, ToolKind>,
    /// The file that a tool such as SWE-agent's `edit` works on.
    open_file: Option<String>,
    /// The working directory of the terminal, which lasts from one step to the next.
    terminal_folder: Str,
    files: Files,
    processes: Processes,
    events: Vec<Event>,
}

impl<'a> StepBuilder<'a> {
    /// True if no later step can show that a file which was changed so far is outside the project.
    fn has_placed_every_change(&self) -> bool {
        let mut changes = self.events.iter().filter_map(Event::change);
        changes.all(|it| it.role == FileRole::Scratch || self.files.is_surely_inside(it))
    }

    fn step(&mut self, number: usize, pair: &Pair<'a>) -> Step {
        let (call, result) = (pair.call.item, pair.result.map(|result| result.item));
        let kind =
            *self.kinds.entry(&call.name).or_insert_with(|| self.vocabulary.kind_of(&call.name));
        let arguments = call.arguments.object();
        let typed = arguments.as_ref().and_then(|arguments| arguments.string("keystrokes"));
        let mut step = Step {
            number,
            call: call.clone(),
            call_message: pair.call.message,
            result: None,
            result_message: pair.result.map(|result| result.message),
            action: action::action(kind, call, arguments.as_ref(), self.open_file.as_deref()),
            arguments,
            outcome: Outcome::Unanswered,
            tests: None,
            files: Vec::new(),
            overwritten: Vec::new(),
            changed_unnamed: false,
            changed_after_tests: false,
            closing: self.vocabulary.is_closing(call),
            position: pair.call.position,
        };
        let stages = self.stages(&step, kind, typed.is_some());
        if self.extent != Extent::Whole && typed.is_none() && self.is_inert(&step, kind, &stages) {
            return step;
        }
        let whole = self.result_text(pair, typed.is_some());
        let text = whole.as_deref().unwrap_or("");
        let json = output::parse_container(text);
        let output = match &typed {
            Some(typed) => self.typed_output(&mut step, typed, text),
            None => output::unwrap(text, json.as_ref()),
        };
        let flag = result.and_then(|result| result.flag);
        let own_text = if typed.is_some() { &output.text } else { text };
        let parsed = ParsedResult { text: own_text, flag, json: json.as_ref(), output: &output };
        if whole.is_some() {
            let content_kind = ContentKind::of(&step.action, kind, &stages);
            step.outcome = outcome(&parsed, &step.action, content_kind, self.vocabulary);
        }
        let process = self.read_tests(&mut step, kind, &stages, typed.as_deref(), &parsed);
        self.record(&mut step, &stages, &output, process);
        self.adopt_subagents(&step, kind);
        self.remember(&step, text);
        step
    }

    /// True if a step gives no evidence, whatever its result says.
    fn is_inert(&self, step: &Step, kind: ToolKind, stages: &[Stage]) -> bool {
        (matches!(kind, ToolKind::Search | ToolKind::Plan)
            || matches!(step.action, Action::Command(_)))
            && stages.iter().all(|stage| stage.effects.is_empty() && stage.runs == Runs::Nothing)
            && !step.closing
            && step.call.id.as_ref().is_none_or(|id| !self.subagents.contains_key(id))
    }

    fn stages(&mut self, step: &Step, kind: ToolKind, is_typed: bool) -> Vec<Stage> {
        let text = if step.arguments.is_none() { step.call.arguments.text() } else { "".into() };
        let (tool, action, arguments) = (&step.call.name, &step.action, step.arguments.as_ref());
        let folder = if is_typed { &mut self.terminal_folder } else { &mut Str::default() };
        Invocation { tool, kind, action, arguments, text: &text }.stages(
            folder,
            &self.files,
            self.vocabulary,
        )
    }

    /// The text of a call's result. If one output covers its batch, that is the next message.
    fn result_text(&self, pair: &Pair<'a>, is_typed: bool) -> Option<Cow<'a, str>> {
        let own = pair.result.map(|result| result.item.text());
        if !(pair.call.item.shares_output || is_typed)
            || self.vocabulary.is_closing(pair.call.item)
            || own.as_ref().is_some_and(|it| !it.is_empty())
        {
            return own;
        }
        let conversation = self.conversation;
        let mut later = conversation.timeline[pair.call.position + 1..].iter();
        let next = later.find(|&&id| conversation[id].role != Role::Tool);
        next.filter(|id| self.injected.binary_search(id).is_ok())
            .map(|&id| conversation[id].text())
            .or(own)
    }

    /// The part of a screen that belongs to what a step typed. The screen may also show the end of
    /// an earlier command, which is read first.
    fn typed_output<'s>(
        &mut self,
        step: &mut Step,
        typed: &str,
        screen: &'s str,
    ) -> CommandOutput<'s> {
        let as_output = |part: terminal::Part<'s>| CommandOutput {
            text: part.text,
            exit_code: None,
            process: (!part.is_finished).then(String::new),
        };
        let own = terminal::part_of(screen, typed);
        let shows_earlier = own.is_whole || typed.trim().is_empty() || !own.is_finished;
        if let Some((mut process, part)) =
            self.processes.on_screen(screen).filter(|(_, it)| it.is_whole || shows_earlier)
        {
            process.read(&as_output(part), false, &self.files);
            step.tests = self.add_run(step.number, process);
        }
        match typed.trim() {
            "" => CommandOutput::default(),
            _ => as_output(own),
        }
    }

    /// Reads the step's output as that of the command that it starts, polls or reads the log of.
    /// Sets the step's test report, which may overrule its outcome.
    fn read_tests(
        &mut self,
        step: &mut Step,
        kind: ToolKind,
        stages: &[Stage],
        typed: Option<&str>,
        result: &ParsedResult<'_>,
    ) -> Option<Process> {
        let output = result.output;
        // Without a flag or exit code, "error" may just be text that a passing test printed first.
        let has_failed = step.outcome == Outcome::Error
            && (output.exit_code.is_some()
                || result.flag.is_some()
                || result.json.is_some_and(json_is_failure));
        let mut is_log = false;
        let mut process = None;
        if step.outcome != Outcome::Denied {
            let polled = stages::polled_id(step, kind).filter(|_| typed.is_none());
            let start = || Process::start(stages, typed, &self.files);
            process = polled
                .and_then(|id| self.processes.polled(&id))
                .map(|it| it.resumed(step))
                .or_else(start);
            if process.is_none() && step.outcome == Outcome::Ok {
                process = self.processes.logged(stages, &self.files);
                is_log = true;
            }
        }
        if let Some(process) = &mut process {
            let code = matches!(step.action, Action::Read(_))
                .then(|| super::Numbered::find(&output.text))
                .flatten();
            let unnumbered =
                code.map(|it| CommandOutput { text: it.code.into(), ..CommandOutput::default() });
            process.read(unnumbered.as_ref().unwrap_or(output), has_failed, &self.files);
            if kind == ToolKind::Test {
                process.summary.read_test_tool(&output.text, result.json);
            }
            step.tests = process.report().or(step.tests);
        }
        step.outcome = match (step.outcome, step.tests) {
            _ if is_log && process.is_some() => step.outcome,
            (Outcome::Ok | Outcome::Error, Some(TestReport::Passed { .. })) if !has_failed => {
                Outcome::Ok
            }
            // In `pytest | tail` the exit code is that of `tail`.
            (
                Outcome::Ok,
                Some(TestReport::Failed { .. } | TestReport::Unknown(Doubt::NotStarted)),
            ) => Outcome::Error,
            (outcome, _) => outcome,
        };
        process
    }

    /// Adds the step's file changes and its test run to the events, in the order of its stages.
    fn record(
        &mut self,
        step: &mut Step,
        stages: &[Stage],
        output: &CommandOutput<'_>,
        mut process: Option<Process>,
    ) {
        if let Action::Edit(edits) = &step.action {
            let known = |it: &super::FileEdit| {
                matches!(it.change, Change::Write(_))
                    .then(|| self.files.content("", &it.path).cloned())?
            };
            step.overwritten = edits.iter().map(known).collect();
        }
        let tests = test_stage(stages).unwrap_or(0);
        for (index, (stage, done)) in stages.iter().zip(progress(step, stages, output)).enumerate()
        {
            for effect in &stage.effects {
                let changes = match done {
                    Done::Yes => self.files.apply(effect, &stage.folder, step.number),
                    Done::Maybe => {
                        Vec::from_iter(self.files.may_apply(effect, &stage.folder, step.number))
                    }
                    Done::No => Vec::new(),
                };
                step.changed_after_tests |=
                    step.tests.is_some() && index > tests && !changes.is_empty();
                let event = |change| Event { step: step.number, kind: EventKind::Change(change) };
                self.events.extend(changes.into_iter().map(event));
            }
            if let Some(process) = process.take_if(|_| index == tests) {
                if step.tests.is_some() && stage.runs > Runs::Nothing {
                    self.files.ran_tests_in(&stage.folder);
                }
                self.add_run(step.number, process);
            }
        }
    }

    /// Adds a command's test run so far to the events, and keeps the command if more may come.
    fn add_run(&mut self, step: usize, mut process: Process) -> Option<TestReport> {
        let (kind, report) = (process.evidence(self.events.len()), process.report());
        self.events.extend(kind.map(|kind| Event { step, kind }));
        self.processes.keep(process);
        report
    }

    /// Counts the work of the subagents that a step started as its own.
    fn adopt_subagents(&mut self, step: &Step, kind: ToolKind) {
        let runs = step.call.id.as_ref().and_then(|id| self.subagents.remove(id));
        if runs.is_none() && kind == ToolKind::Delegate && step.outcome == Outcome::Ok {
            self.events.push(Event { step: step.number, kind: EventKind::Unseen });
        }
        for event in runs.iter().flatten().flat_map(|run| &run.events) {
            let kind = match &event.kind {
                EventKind::Change(change) => {
                    EventKind::Change(self.files.adopt(change, step.number))
                }
                other => other.clone(),
            };
            self.events.push(Event { step: step.number, kind });
        }
    }

    fn remember(&mut self, step: &Step, result: &str) {
        match (step.call.name.as_str(), &step.action, step.outcome) {
            ("create", Action::Edit(edits), Outcome::Ok) => {
                self.open_file = edits.first().map(|it| it.path.clone())
            }
            (_, Action::Edit(edits), Outcome::Unanswered) => {
                edits.iter().for_each(|edit| self.files.forget(&edit.path));
            }
            (name, Action::Read(path), Outcome::Ok) => {
                let is_wrapped = result.starts_with("{\"") && !path.ends_with(".json");
                if step.arguments.as_ref().is_none_or(asks_for_whole_file) && !is_wrapped {
                    self.files.read(path, result, step.number);
                }
                if name == "open" {
                    self.open_file = Some(path.clone());
                }
            }
            _ => {}
        }
    }
}
