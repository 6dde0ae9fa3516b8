//! A page's outline: its conversations, tasks, steps and verdicts.

use serde::Serialize;

use super::anchors::Ids;
use crate::render::view::{Conversation, Entry, Step, Tone};
use crate::text::shorten;
use crate::text::strings::{Strings, t};

const TARGET_CHARACTERS: usize = 48;

/// One line of the outline.
#[derive(Clone, Debug, Serialize)]
pub struct TocEntry {
    /// What it links to: `conversation`, `task`, `step`, `verdict`, or a `flaw` outside any step.
    kind: &'static str,
    id: String,
    number: usize,
    text: String,
    /// What a step works on, or what a task asks for.
    target: String,
    status: String,
    tone: Tone,
    /// Any of `edit`, `test`, `failure` and `flaw`.
    marks: Vec<&'static str>,
}

/// A conversation or a task with the lines below it. The first section may have no heading.
#[derive(Debug, Serialize)]
pub struct Section<'a> {
    heading: Option<&'a TocEntry>,
    lines: Vec<&'a TocEntry>,
}

/// How much of a piece the outline may tell.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    /// Only step numbers, for the steps behind a question.
    Numbers,
    /// Tool names too, for the pieces after a question.
    Tools,
    /// All but outcomes, in a course without spoilers.
    Actions,
    Outcomes,
}

#[derive(Debug, Default)]
pub struct Outline(Vec<TocEntry>);

impl TocEntry {
    fn new(kind: &'static str, id: &str, number: usize, text: &str) -> Self {
        let (target, status, marks) = Default::default();
        Self {
            kind,
            id: id.into(),
            number,
            text: text.into(),
            target,
            status,
            tone: Tone::Plain,
            marks,
        }
    }

    fn of_step(step: &Step, id: &str) -> Self {
        let marks = [
            ("edit", step.edits),
            ("test", step.runs_tests),
            ("failure", step.tone == Tone::Bad),
            ("flaw", !step.flaws.is_empty()),
        ];
        Self {
            target: shorten(&target(step), TARGET_CHARACTERS).into(),
            status: step.status.clone(),
            tone: step.tone,
            marks: marks.into_iter().filter(|(_, has)| *has).map(|(mark, _)| mark).collect(),
            ..Self::new("step", id, step.number, &step.tool)
        }
    }

    fn limited_to(mut self, detail: Detail) -> Self {
        if detail < Detail::Outcomes {
            (self.status, self.tone) = (String::new(), Tone::Plain);
            self.marks.retain(|mark| detail == Detail::Actions && ["edit", "test"].contains(mark));
        }
        if detail < Detail::Actions && self.kind == "step" {
            self.target.clear();
        }
        if detail == Detail::Numbers {
            self.text = "…".to_owned();
        }
        self
    }
}

/// The most telling words about a step: the names of its files, or its command without a `cd`.
fn target(step: &Step) -> String {
    let file_name = |path: &String| path.rsplit(['/', '\\']).next().unwrap_or(path).to_owned();
    let summary = &step.summary;
    let command = summary.strip_prefix("cd ").and_then(|it| it.split_once(" && "));
    let is_file = !summary.contains([' ', '?'])
        && !summary.contains("://")
        && file_name(summary).contains('.');
    match (&step.changed[..], command) {
        ([], Some((_, command))) => command.to_owned(),
        ([], None) if is_file => file_name(summary),
        ([], None) => summary.clone(),
        (paths, _) => paths.iter().map(file_name).collect::<Vec<_>>().join(", "),
    }
}

impl Outline {
    pub(super) fn add_conversation(
        &mut self,
        conversation: &Conversation,
        ids: &Ids,
        strings: &Strings,
    ) {
        let (id, text) = (&ids[&conversation.anchor], t!(strings, "series-conversation"));
        let target = conversation.title.clone();
        self.0.push(TocEntry {
            target,
            ..TocEntry::new("conversation", id, conversation.number, &text)
        });
    }

    /// Adds the lines for `entries`. `detail` is given a step's anchor, or `None` for other lines.
    pub(super) fn add(
        &mut self,
        entries: &[Entry],
        ids: &Ids,
        detail: impl Fn(Option<&str>) -> Detail,
        strings: &Strings,
    ) {
        let verdicts = entries.iter().filter(|it| matches!(it, Entry::Verdict(_))).count();
        let flaw = |anchor: &String, text: &str| {
            let line =
                TocEntry { marks: vec!["flaw"], ..TocEntry::new("flaw", &ids[anchor], 0, text) };
            (detail(None) == Detail::Outcomes).then_some(line)
        };
        for entry in entries {
            let line = match entry {
                Entry::Steps { steps } => {
                    self.0.extend(steps.iter().map(|step| {
                        TocEntry::of_step(step, &ids[&step.anchor])
                            .limited_to(detail(Some(&step.anchor)))
                    }));
                    None
                }
                Entry::Message(message) => message.anchor.as_ref().and_then(|anchor| match message
                    .starts
                    .as_ref()
                    .filter(|_| verdicts > 1)
                {
                    Some(start) => Some(TocEntry {
                        target: start.title.clone(),
                        ..TocEntry::new("task", &ids[anchor], start.task, &message.label)
                    }),
                    None => flaw(anchor, &message.label).filter(|_| !message.flaws.is_empty()),
                }),
                Entry::Request(request) if !request.flaws.is_empty() => {
                    flaw(&request.anchor, &t!(strings, "request-heading", number = request.number))
                }
                Entry::Verdict(verdict) if verdict.tone != Tone::Plain => Some(TocEntry {
                    status: verdict.headline.clone(),
                    tone: verdict.tone,
                    ..TocEntry::new(
                        "verdict",
                        &ids[&verdict.anchor],
                        verdict.task,
                        &t!(strings, "verdict"),
                    )
                }),
                Entry::Request(_) | Entry::Verdict(_) => None,
            };
            self.0.extend(line.map(|line| line.limited_to(detail(None))));
        }
    }

    /// The conversations, steps and verdicts. A template of an author's may know no other kind.
    pub fn lines(&self) -> Vec<&TocEntry> {
        self.0.iter().filter(|line| !["task", "flaw"].contains(&line.kind)).collect()
    }

    pub fn sections(&self) -> Vec<Section<'_>> {
        let mut sections: Vec<Section<'_>> = Vec::new();
        for line in &self.0 {
            match (["conversation", "task"].contains(&line.kind), sections.last_mut()) {
                (true, _) => sections.push(Section { heading: Some(line), lines: Vec::new() }),
                (false, Some(last)) => last.lines.push(line),
                (false, None) => sections.push(Section { heading: None, lines: vec![line] }),
            }
        }
        sections
    }
}
