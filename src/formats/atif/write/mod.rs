//! Writes a trajectory for each conversation, with those of its subagents inside it.

mod step;

use foldhash::HashMap;

use self::step::Subagents;
use super::VERSION;
use crate::formats::chat::{Target, write_tools};
use crate::formats::write::{json, settings};
use crate::formats::{ConvertError, Job, Losses};
use crate::input::json::{Node, Str};
use crate::model::{Conversation, Header, Loss, Text, Usage};

/// The nesting limit. Deeper subagents get their own line, so that readers can parse the file.
const MAX_DEPTH: usize = 16;

pub(super) fn write(job: &Job<'_>, losses: &mut Losses) -> Result<String, ConvertError> {
    job.drop_other_meta(&["agent", "agent_version", "model", "session_id", "note"], losses);
    if job.header.is_some_and(|header| header.provenance.is_some()) {
        losses.add(Loss::HeaderDetails);
    }
    let (roots, children) = subagent_tree(&job.conversations, losses);
    let writer = Writer { job, children };
    let trajectories = roots.into_iter().map(|root| writer.trajectory(root, true, losses));
    Ok(Job::lay_out(&trajectories.collect::<Result<Vec<_>, _>>()?))
}

/// Returns the root conversations, and for each conversation the subagents that it started.
fn subagent_tree(
    conversations: &[&Conversation],
    losses: &mut Losses,
) -> (Vec<usize>, Vec<Vec<usize>>) {
    let (mut roots, mut children) = (Vec::new(), vec![Vec::new(); conversations.len()]);
    // The conversation and depth of each call so far. Parents come first, so there are no cycles.
    let mut callers: HashMap<&Str, (usize, usize)> = HashMap::default();
    for (index, conversation) in conversations.iter().enumerate() {
        let caller = conversation.started_by.as_ref().and_then(|id| callers.get(id)).copied();
        let caller = caller.filter(|&(_, depth)| depth < MAX_DEPTH);
        match caller {
            Some((parent, _)) => children[parent].push(index),
            None => roots.push(index),
        }
        losses.add_if(caller.is_none() && conversation.started_by.is_some(), Loss::Subagent);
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
        let note = self.field(conversation, "note", |header| &header.note).filter(|_| is_root);
        let inner = self.children[index].iter().map(|&child| self.trajectory(child, false, losses));
        let inner = inner.collect::<Result<Vec<_>, _>>()?;
        Ok(json::object([
            ("schema_version", Some(VERSION.into())),
            ("session_id", self.job.meta("session_id").map(Node::from)),
            ("trajectory_id", (!is_root).then(|| name(index).into())),
            ("agent", Some(self.agent(conversation, losses))),
            ("steps", Some(Node::array(steps))),
            ("notes", note.map(Node::from)),
            ("final_metrics", totals(conversation)),
            ("subagent_trajectories", json::nonempty_array(inner)),
        ]))
    }

    /// Looks up a header field in `--meta`, and then in the conversation's or the file's header.
    fn field(
        &self,
        conversation: &Conversation,
        key: &str,
        of: fn(&Header) -> &Option<Text>,
    ) -> Option<Str> {
        let header = conversation.header.as_deref().or(self.job.header);
        let recorded = || Some(of(header?).as_ref()?.text.clone());
        self.job.meta(key).map(Str::from).or_else(recorded).filter(|text| !text.is_empty())
    }

    fn agent(&self, conversation: &Conversation, losses: &mut Losses) -> Node {
        let mut required =
            |key, of| self.field(conversation, key, of).unwrap_or_else(|| losses.unknown_meta(key));
        json::object([
            ("name", Some(required("agent", |header| &header.agent).into())),
            ("version", Some(required("agent_version", |header| &header.agent_version).into())),
            ("model_name", self.job.model(conversation).map(Node::from)),
            ("tool_definitions", write_tools(self.job, conversation, Target::Course, losses)),
        ])
    }
}

fn totals(conversation: &Conversation) -> Option<Node> {
    let Usage { input, cached, output } = conversation.usage();
    json::nonempty_object([
        ("total_prompt_tokens", input.map(Node::from)),
        ("total_completion_tokens", output.map(Node::from)),
        ("total_cached_tokens", cached.map(Node::from)),
    ])
}
