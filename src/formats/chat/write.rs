//! Writes either dialect. Messages that were read from one of them are only respelled.

use super::{CAMEL, CHAT, Dialect, SETTINGS, compose, respell};
use crate::formats::write::plan::{self, Rules};
use crate::formats::write::{json, settings, tools};
use crate::formats::{Conversion, ConvertError, Job, Losses};
use crate::input::json::{Member, Node};
use crate::model::{Conversation, Loss, Message, Tool, ToolKind};

/// The format that messages are written for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Target {
    Chat,
    Camel,
    /// The chat dialect with function calls only, as in a course recording.
    Course,
}

impl Target {
    pub(super) fn dialect(self) -> Dialect {
        if self == Self::Camel { Dialect::Camel } else { Dialect::Snake }
    }

    pub(super) fn rules(self) -> Rules {
        let id_length = if self == Self::Chat { 40 } else { usize::MAX };
        Rules { id_length, has_usage: self == Self::Course, ..Rules::LAX }
    }
}

pub(super) fn chat(job: &Job<'_>, losses: &mut Losses) -> Result<String, ConvertError> {
    job.write_each(&["model"], losses, |conversation, losses| {
        let mut members = json::present([
            ("model", job.model(conversation).map(Node::from)),
            ("messages", Some(list(job, conversation, Target::Chat, losses))),
            ("tools", write_tools(job, conversation, Target::Chat, losses)),
        ]);
        let has_tools = members.iter().any(|member| member.key == "tools");
        let settings = settings::renamed(job, conversation, &SETTINGS, losses).into_iter();
        members.extend(settings.filter_map(|setting| accepted(setting, has_tools, losses)));
        Job::drop_extras(conversation, losses);
        Ok(Node::from_members(members))
    })
}

/// Returns a setting as the API accepts it, if it does.
fn accepted(setting: Member, has_tools: bool, losses: &mut Losses) -> Option<Member> {
    const MOST_STOPS: usize = 4;
    match setting.key.as_str() {
        "parallel_tool_calls" | "tool_choice" if !has_tools => {
            losses.add_named(Loss::SettingWithoutTools, &setting.key);
            None
        }
        "stop" if setting.value.items().len() > MOST_STOPS => {
            losses.add(Loss::ExtraStops);
            Some(Member::new(
                "stop",
                Node::array(setting.value.items()[..MOST_STOPS].iter().cloned()),
            ))
        }
        _ => Some(setting),
    }
}

/// True if a conversion to chat must keep the messages as they are: those of one request, or a bare
/// array of the other dialect, which has to survive a round trip.
pub fn is_verbatim(job: &Job<'_>, asked: &Conversion<'_>) -> bool {
    let keeps = |&conversation: &&Conversation| {
        respell::dialect(job).is_some_and(|own| respell::fits(job, conversation, own, Target::Chat))
    };
    asked.to.name == CHAT.name
        && (asked.request.is_some() || job.is_bare && job.from.name == CAMEL.name)
        && job.conversations.iter().all(keeps)
}

pub(super) fn camel(job: &Job<'_>, losses: &mut Losses) -> Result<String, ConvertError> {
    job.write_each(&[], losses, |conversation, losses| {
        losses.add_if(!conversation.tools.is_empty(), Loss::Tools);
        losses.add_if(job.model(conversation).is_some(), Loss::Model);
        conversation.settings.iter().for_each(|setting| settings::drop(setting, losses));
        Job::drop_extras(conversation, losses);
        Ok(list(job, conversation, Target::Camel, losses))
    })
}

fn list(job: &Job<'_>, conversation: &Conversation, to: Target, losses: &mut Losses) -> Node {
    Node::array(write_messages(job, conversation, to, losses).into_iter().map(|(_, node)| node))
}

/// Writes each message that the target can hold, and returns it with its JSON.
pub fn write_messages<'a>(
    job: &Job<'_>,
    conversation: &'a Conversation,
    to: Target,
    losses: &mut Losses,
) -> Vec<(&'a Message, Node)> {
    respell::conversation(job, conversation, to, losses).unwrap_or_else(|| {
        let entries = plan::prepare(conversation, &to.rules(), losses);
        entries.iter().filter_map(|entry| compose::message(entry, to, losses)).collect()
    })
}

/// Writes the tool definitions. `None` if there are none.
pub fn write_tools(
    job: &Job<'_>,
    conversation: &Conversation,
    to: Target,
    losses: &mut Losses,
) -> Option<Node> {
    let is_own = |tool: &Tool| {
        tool.raw.get("function").is_some() || to == Target::Chat && tool.raw.get("custom").is_some()
    };
    if !job.rebuilds && conversation.tools.iter().all(is_own) {
        let tools = conversation.tools.iter().map(|tool| match tool.raw.get("type") {
            Some(_) => tool.raw.clone(),
            None => tool.raw.with("type", "function".into()),
        });
        return json::nonempty_array(tools);
    }
    let tools = tools::tools(conversation, to == Target::Chat, losses);
    json::nonempty_array(tools.iter().map(|tool| {
        // Its meaning differs by provider, so it is kept only from this API's own definitions.
        let strict = tool.raw.get("function").and_then(|own| own.member("strict"));
        let mut body = tools::described(tool, strict, losses);
        body.extend(tool.parameters.clone().map(|schema| Member::new("parameters", schema)));
        body.extend(strict.cloned());
        losses.add_if(tool.namespace.is_some(), Loss::Namespace);
        let kind = if tool.kind == ToolKind::FreeText { "custom" } else { "function" };
        Node::object([("type", kind.into()), (kind, Node::from_members(body))])
    }))
}
