//! Parses a `turnlint` block: which part of a recording to show, and the author's notes on it.

use std::ops::Range;

use super::fields::{FieldReader, Spanned};
use super::yaml::YamlSource;
use crate::course::lesson::check::expect::Expect;
use crate::input::json::{Member, Node, Str};
use crate::text::{list, quote};

#[rustfmt::skip]
const KEYS: &[&str] = &[
    "steps", "notes", "ask", "show", "request", "task", "arguments", "recording", "conversation",
    "expect",
];

/// Each value of `show`, with its kind and the kind-specific keys that it accepts.
const SHOWS: &[(&str, Kind, &[&str])] = &[
    ("steps", Kind::Steps, &["steps", "notes", "ask"]),
    ("trace", Kind::Trace, &["steps", "arguments"]),
    ("verdict", Kind::Verdict, &["task"]),
    ("changes", Kind::Changes, &["task"]),
    ("tools", Kind::Tools, &[]),
    ("context", Kind::Context, &[]),
    ("request", Kind::Request, &["request"]),
    ("all", Kind::All, &[]),
];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Kind {
    Steps,
    Trace,
    Verdict,
    Changes,
    Tools,
    Context,
    Request,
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
    /// Pairs of a step reference (a number, range or call id) and its note in Markdown.
    pub notes: Vec<(Spanned<Str>, Spanned<Str>)>,
    pub ask: Option<Spanned<Str>>,
    pub request: Option<Spanned<usize>>,
    pub task: Option<Spanned<usize>>,
    pub python_arguments: bool,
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
            let step = Spanned { value: member.key.clone(), span: member.key_span };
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
            request: fields.number(&node, "request"),
            task: fields.number(&node, "task"),
            python_arguments: fields
                .choice(&node, "arguments", &arguments)
                .is_some_and(|style| style.value == "python"),
            broken: fields.findings.len() > findings_before,
        }
    }

    /// Returns the author's Markdown in the block: the notes, then the `ask` question.
    pub fn prose(&self) -> impl Iterator<Item = &Spanned<Str>> {
        self.notes.iter().map(|(_, note)| note).chain(&self.ask)
    }
}

fn kind(fields: &mut FieldReader, node: &Node) -> Kind {
    let names: Vec<&str> = SHOWS.iter().map(|(name, ..)| *name).collect();
    let name = match node.member("show") {
        None if node.member("request").is_some() => "request",
        None => "steps",
        Some(_) => fields.choice(node, "show", &names).map_or("", |show| show.value),
    };
    let Some((_, kind, own_keys)) = SHOWS.iter().find(|(show, ..)| *show == name) else {
        return Kind::All;
    };
    for member in node.members().iter().filter(|member| !own_keys.contains(&&*member.key)) {
        let shows = SHOWS.iter().filter(|(.., keys)| keys.contains(&&*member.key));
        let shows = list(shows.map(|(show, ..)| format!("`show: {show}`")), "or");
        if !shows.is_empty() {
            let message =
                format!("{} has no effect in a block that shows {name}", quote(&member.key));
            fields.report(member.key_span, message, format!("move it to a block with {shows}"));
        }
    }
    if let (Kind::Request, None, Some(show)) = (kind, node.member("request"), node.get("show")) {
        fields.report(show.span, "this block does not say which request", "write `request: 1`");
    }
    *kind
}
