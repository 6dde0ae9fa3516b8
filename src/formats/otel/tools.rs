//! Takes from the tools' spans what the messages lack: whether a call failed, and the results that
//! no later request carried.

use std::collections::VecDeque;

use foldhash::HashMap;

use super::messages::read_output;
use super::span::{Kind, TraceSpan};
use crate::formats::read::fields;
use crate::input::json::{Node, Str};
use crate::input::{Source, embedded};
use crate::model::pairing::pair;
use crate::model::{Call, Conversation, Flag, MessageId, Part, Role, ToolResult};

const ID: &[&str] = &["gen_ai.tool.call.id", "tool.id", "tool_call.id", "ai.toolCall.id"];
const NAME: &[&str] = &["gen_ai.tool.name", "tool.name", "ai.toolCall.name"];
const ARGUMENTS: &[&str] = &[
    "gen_ai.tool.call.arguments",
    "input.value",
    "gcp.vertex.agent.tool_call_args",
    "ai.toolCall.args",
];
const RESULT: &[&str] = &[
    "gen_ai.tool.call.result",
    "output.value",
    "gcp.vertex.agent.tool_response",
    "ai.toolCall.result",
];

/// Makes a call of each tool's span, for a trace whose messages have none. It goes before the first
/// reply that ended after it began, or else at the end.
pub fn add_calls(spans: &[TraceSpan<'_>], conversations: &mut [Conversation]) {
    let mut replies = Vec::new();
    for (index, conversation) in conversations.iter().enumerate() {
        let time =
            |id: &MessageId| conversation[*id].time.as_ref()?.parse::<jiff::Timestamp>().ok();
        replies.extend(conversation.timeline.iter().filter_map(|id| Some((time(id)?, index, *id))));
    }
    replies.sort_unstable();
    let mut calls = HashMap::<_, Vec<_>>::default();
    for span in spans.iter().filter(|span| span.kind == Kind::Tool && span.get(NAME).is_some()) {
        let call = fields::call(span.node, span.get(ID), span.get(NAME), span.get(ARGUMENTS));
        let call = Call {
            anonymous: call.id.is_none(),
            built_in: true,
            ..fields::with_checked_arguments(call)
        };
        let next = replies.get(replies.partition_point(|(time, ..)| Some(*time) < span.start));
        let place = next
            .map_or((conversations.len().saturating_sub(1), None), |&(_, at, id)| (at, Some(id)));
        calls.entry(place).or_default().push(fields::message(
            span.node,
            Role::Assistant,
            vec![Part::Call(call)],
        ));
    }
    for (index, conversation) in conversations.iter_mut().enumerate() {
        for id in std::mem::take(&mut conversation.timeline).into_iter().map(Some).chain([None]) {
            calls
                .remove(&(index, id))
                .into_iter()
                .flatten()
                .for_each(|it| _ = conversation.push(it));
            conversation.timeline.extend(id);
        }
    }
}

pub struct ToolSpans<'s> {
    by_id: HashMap<Str, VecDeque<&'s TraceSpan<'s>>>,
    /// The spans that have no call id, with their arguments, by tool and in order of time.
    by_name: HashMap<Str, VecDeque<(Option<Node>, &'s TraceSpan<'s>)>>,
    source: &'s Source,
}

impl<'s> ToolSpans<'s> {
    pub fn new(spans: &'s [TraceSpan<'s>], source: &'s Source) -> Self {
        let mut all = Self { by_id: HashMap::default(), by_name: HashMap::default(), source };
        for span in spans.iter().filter(|span| span.kind == Kind::Tool) {
            let text = |keys| span.attributes.get_any(keys).and_then(Node::as_string).cloned();
            if let Some(id) = text(ID) {
                all.by_id.entry(id).or_default().push_back(span);
            } else if let Some(name) = text(NAME) {
                let given = span.get(ARGUMENTS);
                let given =
                    given.and_then(|it| embedded::parse(source, it)).filter(Node::is_object);
                all.by_name.entry(name).or_default().push_back((given, span));
            }
        }
        all
    }

    /// Takes a call's span: the one with its id, or the next of its tool with the same arguments.
    fn take(&mut self, call: &Call) -> Option<&'s TraceSpan<'s>> {
        const COMPARED: usize = 64;
        call.id.as_ref().and_then(|id| self.by_id.get_mut(id)?.pop_front()).or_else(|| {
            let (spans, own) = (self.by_name.get_mut(&call.name)?, call.arguments.object());
            let is_own = |given: &Node| {
                own.as_ref().is_some_and(|own| given == own || given.get("kwargs") == Some(own))
            };
            let at = spans
                .iter()
                .take(COMPARED)
                .position(|(given, _)| given.as_ref().is_none_or(is_own))?;
            Some(spans.remove(at)?.1)
        })
    }

    pub fn complete(&mut self, conversation: &mut Conversation) {
        let (mut failed, mut missing) = (Vec::new(), HashMap::<MessageId, Vec<_>>::default());
        for pair in pair(conversation, &conversation.timeline).pairs {
            let Some(span) = self.take(pair.call.item) else { continue };
            match pair.result {
                Some(result) => failed.extend(span.failure().map(|_| result.message)),
                None => missing
                    .entry(pair.call.message)
                    .or_default()
                    .push(self.result(span, pair.call.item)),
            }
        }
        for id in failed {
            conversation.pool[id.0 as usize]
                .results_mut()
                .for_each(|it| it.flag = Some(Flag::Failed));
        }
        for id in std::mem::take(&mut conversation.timeline) {
            conversation.timeline.push(id);
            for result in missing.remove(&id).unwrap_or_default() {
                conversation
                    .push(fields::answer(&Node { span: result.span, ..Node::default() }, result));
            }
        }
    }

    fn result(&self, span: &TraceSpan<'_>, call: &Call) -> ToolResult {
        let blocks = span.get(&["message"]).and_then(|it| embedded::parse(self.source, it));
        let output = span.get(RESULT).or(blocks.as_ref());
        ToolResult {
            call_id: call.id.clone(),
            anonymous: call.id.is_none(),
            tool_name: None,
            content: output.or(span.failure().flatten()).map(read_output).unwrap_or_default(),
            flag: span.failure().map(|_| Flag::Failed),
            span: span.node.span,
        }
    }
}
