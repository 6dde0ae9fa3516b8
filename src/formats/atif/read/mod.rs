//! Reads trajectories, and those of their subagents.

mod refusals;
mod step;

use foldhash::HashMap;

pub(super) use self::step::results;
use super::{ENVELOPE, STEP, VERSION, is_trajectory};
use crate::formats::Input;
use crate::formats::chat::read_tool;
use crate::formats::detect::unknown;
use crate::formats::read::{fields, wrapper};
use crate::input::json::{Node, Str};
use crate::model::{Conversation, Header, Loss, Problem, ProblemKind, Remark, Transcript};
use crate::text::quote;

const KEYS: &[&str] = &["schema_version", "agent", "steps", "notes", "subagent_trajectories"];
const AGENT_KEYS: &[&str] = &["name", "version", "model_name", "tool_definitions"];

pub(super) fn read(input: &Input<'_>) -> Transcript {
    let mut reader = Reader { input, transcript: Transcript::default(), is_newer: false };
    for record in input.records {
        for root in record.node.one_or_many() {
            if is_trajectory(root) || root.get("steps").is_some() {
                reader.trajectory(root, record.whole, None);
            } else if record.whole {
                reader.transcript.problems.push(unknown::stray_value(root));
            }
        }
    }
    reader.transcript
}

fn header(root: &Node) -> Header {
    let of_agent = |key| fields::text(root.get("agent")?, key);
    Header {
        agent: of_agent("name"),
        agent_version: of_agent("version"),
        recorded_on: root.list("steps").iter().find_map(|step| fields::day(step.get("timestamp")?)),
        note: fields::text(root, "notes"),
        raw: root.clone(),
        ..Header::default()
    }
}

struct Reader<'r, 'a> {
    input: &'r Input<'a>,
    transcript: Transcript,
    /// The file is of a later version, which may have keys that the schema forbids.
    is_newer: bool,
}

impl Reader<'_, '_> {
    fn trajectory(&mut self, root: &Node, is_whole: bool, started_by: Option<Str>) {
        let steps = root.list("steps");
        let gaps = self.input.gaps_in(root.span);
        self.check(root, is_whole && gaps.is_empty());
        let mut messages = Vec::with_capacity(steps.len() * 2);
        steps.iter().for_each(|each| step::read(each, &mut messages));
        let agent = root.get("agent").cloned().unwrap_or_default();
        let header = header(root);
        self.transcript.header.get_or_insert_with(|| header.clone());
        let mut conversation = Conversation {
            header: Some(header.into()),
            tools: agent.list("tool_definitions").iter().map(read_tool).collect(),
            model: agent.string("model_name"),
            extras: fields::extras(root, KEYS).chain(fields::extras(&agent, AGENT_KEYS)).collect(),
            gaps,
            started_by,
            span: root.span,
            ..wrapper::conversation_of(messages)
        };
        let mut starters: HashMap<&str, &Node> = HashMap::default();
        for result in steps.iter().flat_map(results) {
            for reference in result.list("subagent_trajectory_ref") {
                let name = reference.get_any(&["trajectory_id", "trajectory_path", "session_id"]);
                starters.extend(name.and_then(Node::as_str).map(|name| (name, result)));
            }
        }
        let mut starter =
            |it: &Node| starters.remove(it.str("trajectory_id")?)?.string("source_call_id");
        let subagents: Vec<_> =
            root.list("subagent_trajectories").iter().map(|it| (it, starter(it))).collect();
        if !starters.is_empty() {
            conversation.remarks.push(Remark::SubagentsElsewhere(starters.len()));
            conversation.omit(Loss::SubagentFiles);
        }
        if let Some(next) = root.str("continued_trajectory_ref") {
            conversation.remarks.push(Remark::ContinuesIn(quote(next)));
        }
        self.transcript.conversations.push(conversation);
        for (subagent, starter) in subagents {
            self.trajectory(subagent, is_whole, starter);
        }
    }

    fn check(&mut self, root: &Node, is_whole: bool) {
        let problems = &mut self.transcript.problems;
        let version =
            root.get("schema_version").filter(|given| given.as_str().is_some_and(is_newer));
        if let Some(version) = version.filter(|_| !self.is_newer) {
            self.is_newer = true;
            problems.push(Problem::new(
                ProblemKind::UnknownRecord,
                version.span,
                format!("this version is newer than {VERSION}, so it is read without its schema"),
                "no action needed: the other rules still apply",
            ));
        }
        if self.is_newer {
            return;
        }
        let steps = root.list("steps");
        // A file whose only trajectory has no steps is reported as holding no conversation.
        let has_others = !self.transcript.conversations.is_empty() || self.input.records.len() > 1;
        if is_whole && (has_others || !steps.is_empty()) {
            ENVELOPE.check(root, problems);
        }
        steps.iter().for_each(|step| STEP.check(step, problems));
        refusals::check(root, problems);
        let numbers = steps
            .iter()
            .zip(1..)
            .filter_map(|(step, expected)| Some((step.get("step_id")?, expected)));
        let mut wrong =
            numbers.filter(|(id, expected)| id.as_i64().is_some_and(|id| id != *expected));
        if let Some((id, expected)) = wrong.next().filter(|_| is_whole) {
            let message =
                format!("expected `step_id` {expected}, found {}", id.as_i64().unwrap_or(0));
            let help = "restore what is missing, or number the steps from 1";
            problems.push(Problem::new(ProblemKind::Schema, id.span, message, help));
        }
    }
}

fn is_newer(version: &str) -> bool {
    let numbers = |version: &str| {
        let (major, minor) = version.strip_prefix("ATIF-v")?.split_once('.')?;
        Some((major.parse::<u32>().ok()?, minor.parse::<u32>().ok()?))
    };
    numbers(version) > numbers(VERSION)
}
