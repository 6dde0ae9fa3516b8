//! Writes a trajectory for each conversation, with those of its subagents inside it.

mod step;

use foldhash::HashMap;

use self::step::Subagents;
use super::VERSION;
use crate::formats::chat::{Target, write_tools};
use crate::formats::write::settings;
use crate::formats::{ConvertError, Job, Losses};
use crate::input::json::{Member, Node, Str};
use crate::model::{Conversation, Header, Loss, Text, Usage};

/// A subagent that is further down gets a line of its own, so that readers can parse the file.
const DEEPEST: usize = 16;

pub(super) fn write(job: &Job<'_>, losses: &mut Losses) -> Result<String, ConvertError> {
    job.drop_other_meta(&["agent", "agent_version", "model", "session_id", "note"], losses);
    if job.header.is_some_and(|header| header.provenance.is_some()) {
        losses.add(Loss::HeaderDetails);
    }
    let (roots, children) = family_tree(&job.conversations, losses);
    let writer = Writer { job, children };
    let trajectories = roots.into_iter().map(|root| writer.trajectory(root, true, losses));
    Ok(Job::lay_out(&trajectories.collect::<Result<Vec<_>, _>>()?))
}

/// The conversations that no call started, and for each conversation those that its calls did.
fn family_tree(
    conversations: &[&Conversation],
    losses: &mut Losses,
) -> (Vec<usize>, Vec<Vec<usize>>) {
    let (mut roots, mut children) = (Vec::new(), vec![Vec::new(); conversations.len()]);
    // The conversation and the depth of each call so far. A parent comes first, so none is its own.
    let mut callers: HashMap<&Str, (usize, usize)> = HashMap::default();
    for (index, conversation) in conversations.iter().enumerate() {
        let caller = conversation.started_by.as_ref().and_then(|id| callers.get(id)).copied();
        let caller = caller.filter(|&(_, depth)| depth < DEEPEST);
        match caller {
            Some((parent, _)) => children[parent].push(index),
            None => roots.push(index),
        }
        if caller.is_none() && conversation.started_by.is_some() {
            losses.add(Loss::Subagent);
        }
        let depth = caller.map_or(0, |(_, depth)| depth + 1);
        let ids = conversation.messages().flat_map(|m| m.calls()).filter_map(|c| c.id.as_ref());
        callers.extend(ids.map(|id| (id, (index, depth))));
    }
    (roots, children)
}

struct Writer<'j> {
    job: &'j Job<'j>,
    children: Vec<Vec<usize>>,
}

impl Writer<'_> {
    fn trajectory(
        &self,
        index: usize,
        is_root: bool,
        losses: &mut Losses,
    ) -> Result<Node, ConvertError> {
        let conversations = &self.job.conversations;
        let conversation = conversations[index];
        Job::drop_requests(conversation, losses);
        Job::drop_extras(conversation, losses);
        conversation.settings.iter().for_each(|setting| settings::drop(setting, losses));
        let name =
            |index: usize| Str::from(format!("conversation-{}", conversations[index].number));
        let mut subagents = Subagents::default();
        for &child in &self.children[index] {
            let starter = conversations[child].started_by.clone().unwrap_or_default();
            subagents.entry(starter).or_default().push(name(child));
        }
        let steps = step::write_all(conversation, subagents, losses);
        if steps.is_empty() {
            return Err(ConvertError::Lacks("turn", "atif"));
        }
        let note = self.field("note", |header| &header.note).filter(|_| is_root);
        let inner = self.children[index].iter().map(|&child| self.trajectory(child, false, losses));
        let inner = inner.collect::<Result<Vec<_>, _>>()?;
        let members = [
            ("schema_version", Some(VERSION.into())),
            ("session_id", self.job.meta("session_id").map(Node::from)),
            ("trajectory_id", (!is_root).then(|| name(index).into())),
            ("agent", Some(self.agent(conversation, losses))),
            ("steps", Some(Node::array(steps))),
            ("notes", note.map(Node::from)),
            ("final_metrics", totals(conversation)),
            ("subagent_trajectories", (!inner.is_empty()).then(|| Node::array(inner))),
        ];
        Ok(Node::object(members.into_iter().filter_map(|(key, value)| Some((key, value?)))))
    }

    /// From `--meta`, or else from the source's header.
    fn field(&self, key: &str, of: fn(&Header) -> &Option<Text>) -> Option<Str> {
        let recorded = || Some(of(self.job.header?).as_ref()?.text.clone());
        self.job.meta(key).map(Str::from).or_else(recorded).filter(|text| !text.is_empty())
    }

    fn agent(&self, conversation: &Conversation, losses: &mut Losses) -> Node {
        let mut required = |name: &str, key: &str, of| {
            Member::new(
                name,
                self.field(key, of).unwrap_or_else(|| {
                    losses.add_named(Loss::UnknownMeta, key);
                    "unknown".into()
                }),
            )
        };
        let mut members = vec![
            required("name", "agent", |header| &header.agent),
            required("version", "agent_version", |header| &header.agent_version),
        ];
        members.extend(self.job.model(conversation).map(|model| Member::new("model_name", model)));
        let tools = write_tools(conversation, Target::Course, losses);
        members.extend(tools.map(|tools| Member::new("tool_definitions", tools)));
        Node::from_members(members)
    }
}

fn totals(conversation: &Conversation) -> Option<Node> {
    let total = |key: &'static str, of: fn(Usage) -> Option<u64>| {
        let counts = conversation.messages().filter_map(|message| of(message.usage?));
        Some((key, Node::from(counts.reduce(u64::saturating_add)?)))
    };
    let totals = [
        total("total_prompt_tokens", |usage| usage.input),
        total("total_completion_tokens", |usage| usage.output),
        total("total_cached_tokens", |usage| usage.cached),
    ];
    totals.iter().any(Option::is_some).then(|| Node::object(totals.into_iter().flatten()))
}
