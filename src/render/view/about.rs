//! The header shown above a run: its title, provenance, counts and tool definitions.

use serde::Serialize;

use super::Link;
use super::block::{self, Block};
use super::figures::{name, preview};
use super::step::needs_no_result;
use crate::analysis::{Outcome, Run};
use crate::input::json::{Node, write};
use crate::model::{self, Conversation, Provenance, Remark};
use crate::recording::{Analysis, Recording};
use crate::text::ansi::plain;
use crate::text::strings::{Strings, t};

const FACT_CHARACTERS: usize = 2000;

#[derive(Clone, Debug, Serialize)]
pub struct Fact {
    pub name: String,
    pub value: String,
}

pub struct About {
    pub provenance: Option<String>,
    pub facts: Vec<Fact>,
    pub redactions: Vec<String>,
}

pub fn about(recording: &Recording, analyses: &[&Analysis], strings: &Strings) -> About {
    let own = analyses.first().and_then(|it| it.conversation.header.as_deref().cloned());
    let header = own.or_else(|| recording.header().as_deref().cloned()).unwrap_or_default();
    let model = analyses.iter().find_map(|it| it.conversation.model_name()).map(|it| it.as_str());
    fn text(text: &Option<model::Text>) -> Option<&str> {
        text.as_ref().map(|text| text.text.as_str())
    }
    let facts = [
        ("fact-agent", text(&header.agent)),
        ("fact-version", text(&header.agent_version)),
        ("fact-licence", text(&header.agent_license)),
        ("fact-model", model),
        ("fact-recorded-on", text(&header.recorded_on)),
        ("fact-configuration", text(&header.configuration)),
        ("fact-note", text(&header.note)),
        ("fact-format", recording.transcript.format),
    ];
    let facts = facts.map(|(key, value)| Fact {
        name: t!(strings, key),
        value: preview(value.unwrap_or(""), FACT_CHARACTERS),
    });
    let facts = facts.into_iter().filter(|fact| !fact.value.is_empty()).collect();
    let reasons = header.redactions.iter().flat_map(|redactions| &redactions.reasons);
    let redactions = reasons.map(|reason| preview(reason, FACT_CHARACTERS)).collect();
    let provenance = header.provenance.map(|provenance| match provenance {
        Provenance::MadeSample => t!(strings, "made-up"),
        Provenance::TeacherRecording => match text(&header.agent) {
            Some(agent) => t!(strings, "recorded-agent", agent = name(agent)),
            None => t!(strings, "recorded"),
        },
    });
    About { provenance, facts, redactions }
}

pub fn remark(remark: &Remark, strings: &Strings) -> String {
    match *remark {
        Remark::RolledBack(turns) => t!(strings, "rolled-back", count = turns),
        Remark::Rewound(paths) => t!(strings, "rewound", count = paths),
        Remark::SubagentsElsewhere(count) => t!(strings, "subagents-elsewhere", count = count),
        Remark::SubagentRollout => t!(strings, "subagent-rollout"),
        Remark::SubagentUnlinked => t!(strings, "subagent-unlinked"),
        Remark::ContinuesIn(ref name) => t!(strings, "continues-in", name = plain(name)),
        Remark::ContinuesStored => t!(strings, "continues-stored"),
    }
}

/// Returns each step's outcome for counting. A step that needs no result counts as `Ok`.
pub fn counted_outcomes(run: &Run) -> Vec<Outcome> {
    run.steps.iter().map(|s| if needs_no_result(s) { Outcome::Ok } else { s.outcome }).collect()
}

/// Summarises the result of [`counted_outcomes`], such as "6 steps, 1 failed".
pub fn step_counts(outcomes: &[Outcome], strings: &Strings) -> String {
    Link::text_of(&step_links(0, outcomes, strings))
}

/// The words of [`step_counts`]. Each count links to the first step of its kind.
fn step_links(conversation: usize, outcomes: &[Outcome], strings: &Strings) -> Vec<Link> {
    let kinds = [
        (Outcome::Error, "steps-failed"),
        (Outcome::Denied, "steps-denied"),
        (Outcome::Unanswered, "steps-unanswered"),
    ];
    let link = |number, key, count: usize| {
        Link::to(conversation, "step", number, t!(strings, key, count = count))
    };
    let mut links = vec![link(1, "steps", outcomes.len())];
    for (kind, key) in kinds {
        let Some(first) = outcomes.iter().position(|outcome| *outcome == kind) else { continue };
        let count = outcomes.iter().filter(|outcome| **outcome == kind).count();
        links.extend([Link::words(", "), link(first + 1, key, count)]);
    }
    links
}

/// The totals of the header, each as words and links.
pub fn totals(conversation: &Conversation, run: &Run, strings: &Strings) -> Vec<Vec<Link>> {
    let first = |kind, text| Link::to(conversation.number, kind, 1, text);
    let steps = step_links(conversation.number, &counted_outcomes(run), strings);
    let tasks = (run.tasks.len() > 1)
        .then(|| vec![first("task", t!(strings, "tasks", count = run.tasks.len()))]);
    // A single request is often only the last of its run, so it says nothing about the length.
    let length = match conversation.requests.len() {
        0 | 1 => Link::words(t!(strings, "messages", count = conversation.timeline.len())),
        requests => first("request", t!(strings, "requests", count = requests)),
    };
    tasks.into_iter().chain([steps, vec![length]]).collect()
}

#[derive(Clone, Debug, Serialize)]
pub struct Tool {
    pub name: String,
    pub description: Vec<Block>,
    pub parameters: Vec<Parameter>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Parameter {
    pub name: String,
    /// The parameter's type in words, such as `string`, `list of object` or `"a" | "b"`.
    pub shape: String,
    pub required: bool,
    pub description: String,
}

impl Tool {
    pub fn new(tool: &model::Tool, strings: &Strings) -> Self {
        let schema = tool.parameters.clone().unwrap_or_default();
        let required: foldhash::HashSet<&str> =
            schema.list("required").iter().filter_map(Node::as_str).collect();
        let parameters = schema.get("properties").map_or(&[][..], Node::members).iter();
        let parameters = parameters.map(|member| Parameter {
            name: name(&member.key),
            shape: preview(&shape(&member.value, strings), 400),
            required: required.contains(member.key.as_str()),
            description: preview(member.value.str("description").unwrap_or(""), FACT_CHARACTERS),
        });
        Self {
            name: name(&tool.name),
            description: block::prose(tool.description.as_deref().unwrap_or(""), strings),
            parameters: parameters.collect(),
        }
    }
}

fn shape(schema: &Node, strings: &Strings) -> String {
    let shape = |schema| shape(schema, strings);
    let either = |choices: Vec<String>| choices.join(" | ");
    if let Some(values) = schema.get("enum") {
        either(values.items().iter().map(write::compact).collect())
    } else if let Some(choices) = schema.get_any(&["anyOf", "oneOf"]) {
        either(choices.items().iter().map(shape).collect())
    } else if let Some(item) = schema.get("items") {
        t!(strings, "list-of", item = shape(item))
    } else if let Some(properties) = schema.get("properties") {
        let fields = properties.members().iter().map(|m| format!("{}: {}", m.key, shape(&m.value)));
        format!("{{{}}}", fields.collect::<Vec<_>>().join(", "))
    } else if let [_, ..] = schema.list("type") {
        either(schema.list("type").iter().filter_map(Node::as_str).map(str::to_owned).collect())
    } else {
        schema.str("type").map_or_else(|| t!(strings, "any-type"), str::to_owned)
    }
}
