//! Reads a session of Google's Agent Development Kit, or a list of its events.

use foldhash::HashMap;

use super::{EVENT, content, read_usage};
use crate::formats::read::fields::{self, is_set};
use crate::formats::read::session::{self, SessionReader};
use crate::input::json::Node;
use crate::model::{Conversation, Flag, Message, Role};

pub(super) static READER: SessionReader = SessionReader {
    agent: "Agent Development Kit",
    record: &EVENT,
    session_id: |record| record.get("events").and(record.str("id")),
    version: &[],
    time: &["/timestamp", "/events/0/timestamp"],
    read: |records, _| vec![read(records)],
};

pub(super) fn is_record(node: &Node) -> bool {
    is_event(node) || node.list("events").first().is_some_and(is_event)
}

fn is_event(node: &Node) -> bool {
    node.str("author").is_some() && invocation(node).is_some()
}

fn invocation(event: &Node) -> Option<&str> {
    event.get_any(&["invocationId", "invocation_id"])?.as_str()
}

fn read(records: &[&Node]) -> Conversation {
    let events =
        records.iter().flat_map(|record| record.get("events").unwrap_or(record).one_or_many());
    let (mut messages, mut rewound) = (Vec::new(), 0);
    // The id of each invocation, and the index of its first message.
    let mut starts: Vec<(Option<&str>, usize)> = Vec::new();
    for event in events.filter(|event| !is_set(event, "partial")) {
        let action = |keys| event.get("actions")?.get_any(keys);
        if let Some(target) = action(&["rewindBeforeInvocationId", "rewind_before_invocation_id"])
            && let Some(at) = starts.iter().position(|(id, _)| *id == target.as_str())
        {
            messages.truncate(starts[at].1);
            starts.truncate(at);
            rewound += 1;
        }
        if starts.last().is_none_or(|(id, _)| *id != invocation(event)) {
            starts.push((invocation(event), messages.len()));
        }
        if let Some(content) = event.get("content") {
            content::read_into(content, |message| complete(message, event), &mut messages);
        }
        messages.extend(action(&["compaction"]).map(fields::compaction));
        let error = event.get_any(&["errorMessage", "error_message", "errorCode", "error_code"]);
        messages
            .extend(error.and_then(Node::as_str).map(|text| fields::event(event, "error", text)));
    }
    mark_progress(&mut messages);
    session::conversation(messages, rewound)
}

/// Marks all but the last result of each long-running call as progress.
fn mark_progress(messages: &mut [Message]) {
    let long_running = messages.iter().flat_map(Message::calls).filter(|call| call.may_stay_open);
    let mut has_later: HashMap<_, _> =
        long_running.filter_map(|it| Some((it.id.clone()?, false))).collect();
    for result in messages.iter_mut().rev().flat_map(Message::results_mut) {
        let later = result.call_id.as_ref().and_then(|id| has_later.get_mut(id));
        if later.is_some_and(|later| std::mem::replace(later, true)) {
            result.flag = Some(Flag::Running);
        }
    }
}

/// Adds to a message what its event says of it.
fn complete(message: &mut Message, event: &Node) {
    message.time = event.get("timestamp").and_then(fields::time);
    message.usage = read_usage(event);
    let model = event.get_any(&["modelVersion", "model_version"]);
    message.model = model.and_then(Node::as_string).cloned();
    message.injected = message.role == Role::User && event.str("author") != Some("user");
    let long_running = event.get_any(&["longRunningToolIds", "long_running_tool_ids"]);
    for call in message.calls_mut() {
        let is_own = |id: &Node| id.as_str() == call.id.as_deref();
        call.may_stay_open |= long_running.is_some_and(|ids| ids.items().iter().any(is_own));
    }
}
