//! Parses a `turnlint` block: which part of a recording to show, and the author's notes on it.

use std::ops::{Range, RangeInclusive};

use super::expect::Expect;
use super::fields::{FieldReader, Spanned};
use super::yaml::YamlSource;
use crate::input::json::{Member, Node, Str};
use crate::render::trace::LINE_KINDS;
use crate::text::{list, quote};

#[rustfmt::skip]
const KEYS: &[&str] = &[
    "steps", "notes", "ask", "show", "request", "task", "arguments", "recording", "conversation",
    "expect", "reveal", "fold", "lines", "hide", "prompt", "closing", "runs",
];
const SUBJECT_KEYS: &[&str] = &["recording", "conversation", "expect"];

const RUNS_HELP: &str = "write `runs: {Careful: careful.jsonl, Hasty: hasty.jsonl}`";

/// Each value of `show`, with its kind and the kind-specific keys that it accepts.
const SHOWS: &[(&str, Kind, &[&str])] = &[
    ("steps", Kind::Steps, &["steps", "notes", "ask", "reveal", "fold", "lines"]),
    ("prompt", Kind::Prompt, &["task"]),
    ("trace", Kind::Trace, &["steps", "arguments", "task", "hide", "prompt", "closing"]),
    ("verdict", Kind::Verdict, &["task"]),
    ("changes", Kind::Changes, &["task"]),
    ("tools", Kind::Tools, &[]),
    ("context", Kind::Context, &[]),
    ("request", Kind::Request, &["request"]),
    ("compare", Kind::Compare, &["runs"]),
    ("all", Kind::All, &[]),
];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Kind {
    Steps,
    Prompt,
    Trace,
    Verdict,
    Changes,
    Tools,
    Context,
    Request,
    Compare,
    #[default]
    All,
}

#[derive(Debug, Default)]
pub struct Block {
    /// The block's byte range in the lesson, including both fences.
    pub range: Range<usize>,
    pub kind: Kind,
    pub subject: Subject,
    pub steps: Option<Vec<Spanned<Str>>>,
    /// Pairs of a reference to steps and its note in Markdown.
    pub notes: Vec<(Spanned<Str>, Spanned<Str>)>,
    pub ask: Option<Spanned<Str>>,
    /// True if `ask` hides only the results, and shows the calls.
    pub reveals_result: bool,
    pub fold: Vec<Spanned<Str>>,
    pub lines: Option<Spanned<Vec<RangeInclusive<usize>>>>,
    /// The two runs to compare, each with its label.
    pub runs: Vec<(Str, Subject)>,
    pub request: Option<Spanned<usize>>,
    pub task: Option<Spanned<usize>>,
    pub python_arguments: bool,
    /// These three are the [options](crate::render::trace::Options) of a trace.
    pub hide: Vec<&'static str>,
    pub prompt: Option<bool>,
    pub closing: Option<bool>,
    /// True if the block has an error, which has already been reported.
    pub broken: bool,
}

/// The keys that front matter and blocks share: a recording, and what is expected of it.
#[derive(Debug, Default)]
pub struct Subject {
    pub recording: Option<Spanned<Str>>,
    pub conversation: Option<Spanned<usize>>,
    pub expect: Option<Expect>,
}

impl Subject {
    pub fn read(fields: &mut FieldReader, node: &Node) -> Self {
        Self {
            recording: fields.text(node, "recording"),
            conversation: fields.number(node, "conversation"),
            expect: Expect::read(fields, node),
        }
    }
}

impl Block {
    pub fn read(fields: &mut FieldReader, yaml: &YamlSource, range: Range<usize>) -> Self {
        let findings_before = fields.findings.len();
        let node = fields.parse(yaml);
        fields.check_keys(&node, "this block", KEYS);
        let notes = node.get("notes").cloned().unwrap_or_default();
        fields.check_mapping(&notes, "`notes`", "3: Look at the path.");
        let note = |member: &Member| {
            let step = Spanned { value: member.key.text(), span: member.key_span() };
            Some((step, fields.scalar(&member.value, &member.key)?))
        };
        let arguments = ["json", "python"];
        Self {
            range,
            notes: notes.members().iter().filter_map(note).collect(),
            kind: kind(fields, &node),
            subject: Subject::read(fields, &node),
            steps: fields.texts(&node, "steps").map(|steps| steps.value),
            ask: fields.text(&node, "ask"),
            reveals_result: reveals_result(fields, &node),
            fold: fields.texts(&node, "fold").map_or(Vec::new(), |steps| steps.value),
            lines: fields.ranges(&node, "lines"),
            runs: runs(fields, &node),
            hide: fields.choices(&node, "hide", LINE_KINDS).map_or(Vec::new(), |kinds| kinds.value),
            prompt: fields.flag(&node, "prompt"),
            closing: fields.flag(&node, "closing"),
            request: fields.number(&node, "request"),
            task: fields.number(&node, "task"),
            python_arguments: fields
                .choice(&node, "arguments", &arguments)
                .is_some_and(|style| style.value == "python"),
            broken: fields.findings.len() > findings_before,
        }
    }

    /// Returns the block's own subject, and those of the runs that it compares.
    pub fn subjects(&self) -> impl Iterator<Item = &Subject> {
        [&self.subject].into_iter().chain(self.runs.iter().map(|(_, subject)| subject))
    }

    /// True if it has a key that applies to its steps one by one.
    pub fn adjusts_steps(&self) -> bool {
        self.prose().next().is_some() || !self.fold.is_empty() || self.lines.is_some()
    }

    /// Returns the author's Markdown in the block: the notes, then the `ask` question.
    pub fn prose(&self) -> impl Iterator<Item = &Spanned<Str>> {
        self.notes.iter().map(|(_, note)| note).chain(&self.ask)
    }
}

fn reveals_result(fields: &mut FieldReader, node: &Node) -> bool {
    let Some(reveal) = fields.choice(node, "reveal", &["result", "steps"]) else { return false };
    if node.member("ask").is_none() {
        fields.report(reveal.span, "`reveal` has no effect without a question", "add `ask`");
    }
    reveal.value == "result"
}

/// Reads `runs`. Each is a file, or a mapping with the keys of a [`Subject`].
fn runs(fields: &mut FieldReader, node: &Node) -> Vec<(Str, Subject)> {
    let Some(runs) = node.member("runs") else { return Vec::new() };
    fields.check_mapping(&runs.value, "`runs`", "Careful: careful.jsonl");
    if runs.value.members().len() != 2 && (runs.value.is_object() || runs.value.is_null()) {
        let message = format!("`runs` needs two runs, not {}", runs.value.members().len());
        fields.report(runs.key_span(), message, RUNS_HELP);
    }
    for stray in node.members().iter().filter(|it| SUBJECT_KEYS.contains(&it.key.as_str())) {
        let message = format!("{} has no effect beside `runs`", quote(&stray.key));
        fields.report(stray.key_span(), message, "move it under the label of a run");
    }
    let run = |Member { key, value }: &Member| {
        let subject = if value.is_object() {
            fields.check_keys(value, "this run", SUBJECT_KEYS);
            Subject::read(fields, value)
        } else {
            Subject { recording: fields.scalar(value, key), ..Subject::default() }
        };
        (key.text(), subject)
    };
    runs.value.members().iter().map(run).collect()
}

fn kind(fields: &mut FieldReader, node: &Node) -> Kind {
    let names: Vec<&str> = SHOWS.iter().map(|(name, ..)| *name).collect();
    let name = match node.member("show") {
        None if node.member("request").is_some() => "request",
        None if node.member("runs").is_some() => "compare",
        None => "steps",
        Some(_) => fields.choice(node, "show", &names).map_or("", |show| show.value),
    };
    let Some((_, kind, own_keys)) = SHOWS.iter().find(|(show, ..)| *show == name) else {
        return Kind::All;
    };
    for member in node.members().iter().filter(|member| !own_keys.contains(&member.key.as_str())) {
        let shows = SHOWS.iter().filter(|(.., keys)| keys.contains(&member.key.as_str()));
        let shows = list(shows.map(|(show, ..)| format!("`show: {show}`")), "or");
        if !shows.is_empty() {
            let message =
                format!("{} has no effect in a block that shows {name}", quote(&member.key));
            fields.report(member.key_span(), message, format!("move it to a block with {shows}"));
        }
    }
    if let (Kind::Request, None, Some(show)) = (kind, node.member("request"), node.get("show")) {
        fields.report(show.span, "this block does not say which request", "write `request: 1`");
    }
    if let (Kind::Compare, None, Some(show)) = (kind, node.member("runs"), node.get("show")) {
        fields.report(show.span, "this block does not say which runs", RUNS_HELP);
    }
    *kind
}
