//! A `turnlint` block: which piece of a recording to show, and what to say about it.

use std::ops::Range;

use super::fields::{Fields, Placed};
use super::yaml::Excerpt;
use crate::course::lesson::check::expect::Expect;
use crate::input::json::{Member, Node, Str};
use crate::text::{list, quote};

#[rustfmt::skip]
const KEYS: &[&str] = &[
    "steps", "notes", "ask", "show", "request", "task", "arguments", "recording", "conversation",
    "expect",
];

/// What can be shown, and the keys that go with each.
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
    /// From the opening fence to the closing one.
    pub range: Range<usize>,
    pub kind: Kind,
    pub subject: Subject,
    pub steps: Option<Vec<Placed<Str>>>,
    /// A step's name, and Markdown.
    pub notes: Vec<(Placed<Str>, Placed<Str>)>,
    pub ask: Option<Placed<Str>>,
    pub request: Option<Placed<usize>>,
    pub task: Option<Placed<usize>>,
    pub python_arguments: bool,
    /// It has a fault, which has been reported.
    pub broken: bool,
}

/// The keys that front matter and blocks share: a recording, and what is expected of it.
#[derive(Debug, Default)]
pub struct Subject {
    pub recording: Option<Placed<Str>>,
    pub conversation: Option<Placed<usize>>,
    pub expect: Option<Expect>,
}

impl Subject {
    pub fn read(fields: &mut Fields, node: &Node) -> Self {
        Self {
            recording: fields.text(node, "recording"),
            conversation: fields.number(node, "conversation"),
            expect: Expect::read(fields, node),
        }
    }
}

impl Block {
    pub fn read(fields: &mut Fields, yaml: &Excerpt, range: Range<usize>) -> Self {
        let faults_before = fields.findings.len();
        let node = fields.parse(yaml);
        fields.only(&node, "this block", KEYS);
        let notes = node.get("notes").cloned().unwrap_or_default();
        fields.mapping(&notes, "`notes`", "3: Look at the path.");
        let note = |member: &Member| {
            let step = Placed { value: member.key.clone(), span: member.key_span };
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
            broken: fields.findings.len() > faults_before,
        }
    }

    /// The author's Markdown within the block.
    pub fn prose(&self) -> impl Iterator<Item = &Placed<Str>> {
        self.notes.iter().map(|(_, note)| note).chain(&self.ask)
    }
}

fn kind(fields: &mut Fields, node: &Node) -> Kind {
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
                format!("{} does nothing in a block that shows {name}", quote(&member.key));
            fields.report(member.key_span, message, format!("move it to a block with {shows}"));
        }
    }
    if let (Kind::Request, None, Some(show)) = (kind, node.member("request"), node.get("show")) {
        fields.report(show.span, "this block does not say which request", "write `request: 1`");
    }
    *kind
}
