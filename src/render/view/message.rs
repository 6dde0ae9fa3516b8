//! The view of a message: who speaks in each of its parts, and which start folded.

use foldhash::HashSet;
use serde::Serialize;

use super::block::{self, Block};
use super::figures::{name, preview};
use super::flaws::{Flaw, Flaws};
use super::{Entry, Step, Tone, folds};
use crate::analysis::{Run, prompt_text};
use crate::input::json::Span;
use crate::model::{self, Flag, MessageId, Part, Role, ToolResult};
use crate::text::capitalised;
use crate::text::strings::{Strings, t};

const PREVIEW_CHARACTERS: usize = 90;
/// Text that the agent added is folded if it is longer than this.
const SHORT_BYTES: usize = 500;

#[derive(Clone, Debug, Serialize)]
pub struct Message {
    pub voice: Voice,
    pub label: String,
    /// The first words, if the message starts folded.
    pub preview: Option<String>,
    pub blocks: Vec<Block>,
    pub flaws: Vec<Flaw>,
    /// True for instructions, and for what the agent added before the first prompt.
    pub is_setup: bool,
    /// Present if it starts a task or has a flaw.
    pub anchor: Option<String>,
    /// Present if it is the prompt that starts a task.
    #[serde(flatten)]
    pub starts: Option<TaskStart>,
}

#[derive(Clone, Debug, Serialize)]
pub struct TaskStart {
    /// The task's number, from 1.
    pub task: usize,
    /// The first sentence of the prompt.
    pub title: String,
}

impl Message {
    fn new(voice: Voice, label: String, preview: Option<String>, blocks: Vec<Block>) -> Self {
        Self {
            voice,
            label,
            preview,
            blocks,
            flaws: Vec::new(),
            is_setup: voice == Voice::Instructions,
            anchor: None,
            starts: None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Voice {
    Instructions,
    User,
    /// The program around the model, writing in the user's role.
    Agent,
    Reasoning,
    Model,
    Answer,
    /// A result that belongs to no step, or an event that is not a turn.
    Other,
}

/// Turns messages into entries, and puts each step where its call is.
pub(super) struct Writer<'a> {
    strings: &'a Strings,
    pub entries: Vec<Entry>,
    /// The index of the current message's first entry.
    start: usize,
    steps: std::vec::IntoIter<Step>,
    /// True after a failed test run, until the model speaks. Some agents pass on the report in the
    /// user's role.
    awaits_report: bool,
    /// The results that are shown in their steps.
    answered: HashSet<(MessageId, Span)>,
}

impl<'a> Writer<'a> {
    pub fn new(run: &Run, steps: Vec<Step>, strings: &'a Strings) -> Self {
        let answered = (run.steps.iter())
            .filter_map(|step| step.result_message.zip(step.result.as_ref().map(|r| r.span)))
            .collect();
        let steps = steps.into_iter();
        Self { entries: Vec::new(), start: 0, awaits_report: false, strings, steps, answered }
    }

    pub fn message(
        &mut self,
        id: MessageId,
        message: &model::Message,
        injected: bool,
        answer: Option<&str>,
    ) {
        self.start = self.entries.len();
        let strings = self.strings;
        self.awaits_report &= message.role != Role::Assistant;
        let last_call = message.parts.iter().rposition(|part| matches!(part, Part::Call(_)));
        let answer_is_all = answer.is_some_and(|answer| answer == message.text());
        let mut joins_group = false;
        for (index, part) in message.parts.iter().enumerate() {
            let in_answer = answer_is_all || answer.is_some() && Some(index) > last_call;
            match part {
                Part::Call(_) => self.step(joins_group),
                Part::Result(result) if self.answered.contains(&(id, result.span)) => {}
                Part::Result(result) => self.stray(result),
                Part::Reasoning(text) => {
                    self.say(Voice::Reasoning, &t!(strings, "reasoning"), &text.text)
                }
                Part::Text(_) | Part::Refusal(_) if in_answer => {}
                Part::Text(text) if message.role == Role::User && !injected => {
                    self.prompt(part, &text.text);
                }
                Part::Text(text) | Part::Refusal(text) => {
                    let (voice, label) = speaker(message, injected, strings);
                    self.say(voice, &label, &text.text);
                }
                Part::Media(_) | Part::Opaque(_) => {
                    let (voice, label) = speaker(message, injected, strings);
                    let preview = match part {
                        Part::Opaque(node) => Some(opaque_preview(node, strings)),
                        _ => None,
                    };
                    self.add(voice, &label, preview, block::attachment(part, strings));
                }
            }
            joins_group = matches!(part, Part::Call(_));
        }
        if let Some(answer) = answer {
            self.say(Voice::Answer, &t!(strings, "answer"), answer);
        }
    }

    /// Marks the current message as the prompt of a task. One of several shows its number.
    pub fn start_task(&mut self, start: TaskStart, anchor: String, is_numbered: bool) {
        let prompt = self.entries[self.start..].iter_mut().find_map(|entry| match entry {
            Entry::Message(message) if message.voice == Voice::User => Some(message),
            _ => None,
        });
        let Some(prompt) = prompt else { return };
        if is_numbered {
            prompt.label = t!(self.strings, "task-heading", number = start.task);
        }
        (prompt.starts, prompt.anchor) = (Some(start), Some(anchor));
    }

    fn step(&mut self, joins_group: bool) {
        let next = self.steps.as_slice().first();
        self.awaits_report |= next.is_some_and(|step| step.runs_tests && step.tone == Tone::Bad);
        match self.entries.last_mut() {
            Some(Entry::Steps { steps }) if joins_group => steps.extend(self.steps.next()),
            _ => self.entries.extend(self.steps.next().map(|s| Entry::Steps { steps: vec![s] })),
        }
    }

    fn stray(&mut self, result: &ToolResult) {
        let text = result.text();
        let mut blocks = block::result_text(&text, self.strings);
        blocks.extend(result.content.iter().flat_map(|it| block::attachment(it, self.strings)));
        let (key, preview) = match result.flag {
            Some(Flag::Running) => ("progress", Some(preview(&text, PREVIEW_CHARACTERS))),
            _ => ("stray-result", None),
        };
        let message = Message::new(Voice::Other, t!(self.strings, key), preview, blocks);
        self.entries.push(Entry::Message(message));
    }

    /// Adds a prompt, separating what the person typed from what the agent put around it.
    fn prompt(&mut self, part: &Part, text: &str) {
        let typed =
            prompt_text(&model::Message { parts: vec![part.clone()], ..Default::default() });
        let (before, after) = text.split_once(&typed).unwrap_or_default();
        let added = t!(self.strings, "added-as-user");
        self.say(Voice::Agent, &added, before);
        let indent = &before[before.trim_end_matches([' ', '\t']).len()..];
        let indent = if before.trim().is_empty() { indent } else { "" };
        let blocks = block::typed(&format!("{indent}{typed}"), self.strings);
        self.add(Voice::User, &t!(self.strings, "task"), None, blocks);
        self.say(Voice::Agent, &added, after);
    }

    fn say(&mut self, voice: Voice, label: &str, text: &str) {
        let is_report =
            self.awaits_report && voice == Voice::Agent && text.lines().any(folds::is_failure);
        let is_tagged = voice == Voice::Agent && text.trim_start().starts_with('<');
        let folded = match voice {
            Voice::Instructions | Voice::Reasoning => true,
            Voice::Agent | Voice::Other => !is_report && (is_tagged || text.len() > SHORT_BYTES),
            Voice::User | Voice::Model | Voice::Answer => false,
        };
        let opening = text.trim_start_matches(['#', ' ']);
        let preview = folded.then(|| preview(opening, PREVIEW_CHARACTERS).replace("**", ""));
        let is_screen = voice == Voice::Agent
            && text.lines().take(8).any(|line| SCREENS.contains(&line.trim()));
        let mut blocks = match is_tagged || is_screen || is_report {
            // Markdown would lose its indentation.
            true => block::output(text.trim(), "text", self.strings),
            false => block::json_rows(text, self.strings)
                .unwrap_or_else(|| block::prose(text, self.strings)),
        };
        if is_report {
            folds::mark_failures(&mut blocks, usize::MAX);
        }
        self.add(voice, label, preview, blocks);
    }

    /// Adds blocks. Consecutive parts of one message in the same voice share an entry.
    fn add(&mut self, voice: Voice, label: &str, preview: Option<String>, blocks: Vec<Block>) {
        match self.entries[self.start..].last_mut() {
            _ if blocks.is_empty() => {}
            Some(Entry::Message(last))
                if last.label == label && last.preview.is_some() == preview.is_some() =>
            {
                last.blocks.extend(blocks);
            }
            _ => self.entries.push(Entry::Message(Message::new(
                voice,
                label.into(),
                preview,
                blocks,
            ))),
        }
    }

    /// Attaches a message's remaining flaws to its last entry. If it has none, its request gets
    /// them.
    pub fn mark(&mut self, message: &model::Message, flaws: &mut Flaws) {
        let shown = match self.entries[self.start..].last_mut() {
            Some(Entry::Message(shown)) => &mut shown.flaws,
            Some(Entry::Steps { steps }) if !steps.is_empty() => &mut steps[0].flaws,
            _ => return,
        };
        shown.extend(flaws.take([message.span()]));
    }
}

/// The headings under which an agent passes on what a terminal shows.
const SCREENS: &[&str] = &["New Terminal Output:", "Current Terminal Screen:"];

fn opaque_preview(node: &crate::input::json::Node, strings: &Strings) -> String {
    match node.str("type").map_or_else(|| super::step::summarise_arguments(node), |_| String::new())
    {
        summary if summary.is_empty() => t!(strings, "unknown-content"),
        summary => preview(&summary, PREVIEW_CHARACTERS),
    }
}

fn speaker(message: &model::Message, injected: bool, strings: &Strings) -> (Voice, String) {
    let (voice, key) = match &message.role {
        Role::System | Role::Developer => (Voice::Instructions, "instructions"),
        Role::User if injected => (Voice::Agent, "added-as-user"),
        Role::User => (Voice::User, "task"),
        Role::Assistant if injected => (Voice::Agent, "added-as-model"),
        Role::Assistant => (Voice::Model, "model"),
        role => match capitalised(&name(role.name())) {
            Some(label) => return (Voice::Other, label),
            None => (Voice::Other, "message"),
        },
    };
    (voice, t!(strings, key))
}
