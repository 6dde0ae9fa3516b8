//! The header shown above a run: its title, provenance, counts and tool definitions.

use serde::Serialize;

use super::block::{self, Block};
use super::figures::{name, preview};
use super::step::needs_no_result;
use crate::analysis::{Outcome, Run, prompt_text};
use crate::input::json::{Node, write};
use crate::model::{self, Conversation, Provenance};
use crate::recording::{Analysis, Recording};
use crate::text::count;

const TITLE_CHARACTERS: usize = 80;
const FACT_CHARACTERS: usize = 2000;

#[derive(Clone, Debug, Serialize)]
pub struct Fact {
    pub name: &'static str,
    pub value: String,
}

pub struct About {
    pub provenance: Option<String>,
    pub facts: Vec<Fact>,
    pub redactions: Vec<String>,
}

pub fn about(recording: &Recording, analyses: &[&Analysis]) -> About {
    let header = recording.header().as_deref().cloned().unwrap_or_default();
    let model = analyses.iter().find_map(|Analysis { conversation, .. }| {
        conversation.model.as_deref().or(conversation.messages().find_map(|m| m.model.as_deref()))
    });
    fn text(text: &Option<model::Text>) -> Option<&str> {
        text.as_ref().map(|text| text.text.as_str())
    }
    let facts = [
        ("Agent", text(&header.agent)),
        ("Version", text(&header.agent_version)),
        ("Licence", text(&header.agent_license)),
        ("Model", model),
        ("Recorded on", text(&header.recorded_on)),
        ("Configuration", text(&header.configuration)),
        ("Note", text(&header.note)),
        ("Format", recording.transcript.format),
    ];
    let facts =
        facts.map(|(name, v)| Fact { name, value: preview(v.unwrap_or(""), FACT_CHARACTERS) });
    let facts = facts.into_iter().filter(|fact| !fact.value.is_empty()).collect();
    let reasons = header.redactions.iter().flat_map(|redactions| &redactions.reasons);
    let redactions = reasons.map(|reason| preview(reason, FACT_CHARACTERS)).collect();
    let provenance = header.provenance.map(|provenance| match provenance {
        Provenance::MadeSample => "Made-up sample, not a recording of a product".to_owned(),
        Provenance::TeacherRecording => match text(&header.agent) {
            Some(agent) => format!("A teacher’s recording of {}", name(agent)),
            None => "A teacher’s recording".to_owned(),
        },
    });
    About { provenance, facts, redactions }
}

/// Returns a title for the conversation: the first sentence of its first prompt, shortened.
pub fn title(conversation: &Conversation, run: &Run) -> String {
    let prompt = run.tasks.iter().find_map(|task| task.prompt);
    let prompt = prompt.map(|id| prompt_text(&conversation[id])).unwrap_or_default();
    let is_words = |line: &&str| line.contains(char::is_alphabetic);
    let line = prompt
        .lines()
        .map(without_tags)
        .find(is_words)
        .unwrap_or("")
        .trim_start_matches(['#', ' ']);
    let sentence = line.split_once(". ").map_or(line, |(first, _)| first);
    let title = preview(sentence.trim_end_matches(['.', ':', ' ']), TITLE_CHARACTERS);
    let title = title.replace('`', "").replace("**", "");
    match title.strip_suffix('…').and_then(|cut| cut.rsplit_once(' ')) {
        Some((whole_words, _)) => format!("{}…", whole_words.trim_end_matches([',', ';', ':'])),
        None => title,
    }
}

fn without_tags(line: &str) -> &str {
    let Some((_, inner)) = line.strip_prefix('<').and_then(|rest| rest.split_once('>')) else {
        return line;
    };
    inner.split_once("</").map_or(inner, |(words, _)| words)
}

/// Returns each step's outcome for counting. A step that needs no result counts as `Ok`.
pub fn counted_outcomes(run: &Run) -> Vec<Outcome> {
    run.steps.iter().map(|s| if needs_no_result(s) { Outcome::Ok } else { s.outcome }).collect()
}

/// Summarises the result of [`counted_outcomes`], such as "6 steps, 1 failed".
pub fn step_counts(outcomes: &[Outcome]) -> String {
    let kinds = [
        (Outcome::Error, "failed"),
        (Outcome::Denied, "denied"),
        (Outcome::Unanswered, "without a result"),
    ];
    kinds.iter().fold(count(outcomes.len(), "step"), |text, (kind, words)| {
        match outcomes.iter().filter(|outcome| *outcome == kind).count() {
            0 => text,
            number => format!("{text}, {number} {words}"),
        }
    })
}

pub fn counts(conversation: &Conversation, run: &Run) -> Vec<String> {
    let steps = step_counts(&counted_outcomes(run));
    let tasks = (run.tasks.len() > 1).then(|| count(run.tasks.len(), "task"));
    // A single request is often only the last of its run, so it says nothing about the length.
    let length = match conversation.requests.len() {
        0 | 1 => count(conversation.timeline.len(), "message"),
        requests => count(requests, "request"),
    };
    tasks.into_iter().chain([steps, length]).collect()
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
    pub fn new(tool: &model::Tool) -> Self {
        let schema = tool.parameters.clone().unwrap_or_default();
        let required: foldhash::HashSet<&str> =
            schema.list("required").iter().filter_map(Node::as_str).collect();
        let parameters = schema.get("properties").map_or(&[][..], Node::members).iter();
        let parameters = parameters.map(|member| Parameter {
            name: name(&member.key),
            shape: preview(&shape(&member.value), 400),
            required: required.contains(member.key.as_str()),
            description: preview(member.value.str("description").unwrap_or(""), FACT_CHARACTERS),
        });
        Self {
            name: name(&tool.name),
            description: block::prose(tool.description.as_deref().unwrap_or("")),
            parameters: parameters.collect(),
        }
    }
}

fn shape(schema: &Node) -> String {
    let either = |choices: Vec<String>| choices.join(" | ");
    if let Some(values) = schema.get("enum") {
        either(values.items().iter().map(write::compact).collect())
    } else if let Some(choices) = schema.get_any(&["anyOf", "oneOf"]) {
        either(choices.items().iter().map(shape).collect())
    } else if let Some(item) = schema.get("items") {
        format!("list of {}", shape(item))
    } else if let Some(properties) = schema.get("properties") {
        let fields = properties.members().iter().map(|m| format!("{}: {}", m.key, shape(&m.value)));
        format!("{{{}}}", fields.collect::<Vec<_>>().join(", "))
    } else if let [_, ..] = schema.list("type") {
        either(schema.list("type").iter().filter_map(Node::as_str).map(str::to_owned).collect())
    } else {
        schema.str("type").unwrap_or("any").to_owned()
    }
}
