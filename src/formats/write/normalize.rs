//! Gives a conversation the one shape that an API accepts, whatever flaws the run had: each call is
//! followed by exactly one result, in the order of the calls.

use crate::formats::Losses;
use crate::formats::read::fields;
use crate::input::json::{Node, write};
use crate::model::pairing::{IdUse, pair};
use crate::model::{
    Arguments, Conversation, Flag, Loss, Message, NO_RESULT, Part, Role, ToolResult,
};

pub(super) fn conversation(conversation: &mut Conversation, losses: &mut Losses) {
    let pairing = pair(conversation, &conversation.timeline);
    pairing.strays.iter().for_each(|_| losses.add(Loss::StrayResult));
    let (mut pairs, mut messages) = (pairing.pairs.iter(), Vec::new());
    for message in conversation.messages() {
        let own: Vec<_> = pairs.by_ref().take(message.calls().count()).collect();
        if message.role == Role::Tool {
            own.iter().for_each(|_| losses.add(Loss::NestedCall));
            losses
                .add_if(message.results().any(|it| it.flag == Some(Flag::Running)), Loss::Progress);
            continue;
        }
        let mut reply = with_canonical_arguments(message);
        // A call that shares its id with an open one gets another, as if it had none.
        for (call, pair) in reply.calls_mut().zip(&own) {
            call.id.take_if(|_| matches!(pair.same_id, Some((_, IdUse::Open))));
        }
        let ids: Vec<_> = reply.calls().map(|call| call.id.clone()).collect();
        messages.push(reply);
        let results = own.iter().filter_map(|pair| pair.result);
        losses.add_if(!results.map(|result| result.order).is_sorted(), Loss::ResultsSorted);
        for (pair, call_id) in own.into_iter().zip(ids) {
            let found = pair.result.filter(|result| result.item.flag != Some(Flag::Running));
            losses.add_if(found.is_none(), Loss::ResultAdded);
            losses.add_if(
                found.is_some() && (pair.result_came_first() || pair.interrupted_by.is_some()),
                Loss::ResultMoved,
            );
            let missing = || {
                let content = vec![fields::text_for(&Node::default(), NO_RESULT)];
                ToolResult { content, ..ToolResult::default() }
            };
            let result = found.map_or_else(missing, |result| result.item.clone());
            // Without ids, a result that names a tool would go to the first open call to it.
            let tool_name = result.tool_name.filter(|_| call_id.is_some());
            let result = ToolResult { call_id, tool_name, ..result };
            let holder =
                found.map(|result| conversation[result.message].clone()).unwrap_or_default();
            messages.push(Message {
                role: Role::Tool,
                parts: vec![Part::Result(result)],
                ..holder
            });
        }
    }
    conversation.timeline.clear();
    messages.into_iter().for_each(|message| _ = conversation.push(message));
    conversation.settings.sort_by(|a, b| a.key.cmp(&b.key));
}

/// A copy of `message` in which the spelling of each call's arguments says nothing.
fn with_canonical_arguments(message: &Message) -> Message {
    let mut message = message.clone();
    for call in message.calls_mut() {
        if let Some(object) = call.arguments.object() {
            call.arguments = Arguments::Encoded(write::spaced(&object).into());
        }
    }
    message
}
