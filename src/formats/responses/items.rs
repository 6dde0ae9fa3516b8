//! Reads items, and gathers those of one model turn into one message.

use super::hosted;
use super::read::read_tool;
use crate::formats::read::fields::{self, loose, media, text};
use crate::formats::read::tally::Tally;
use crate::formats::read::turns;
use crate::input::json::Node;
use crate::model::{Arguments, Call, Flag, MediaKind, Message, Part, Role, Text, Tool, ToolResult};

/// The call types that the application answers, each with its tool's name if that is built in.
const CALLS: [(&str, Option<&str>); 7] = [
    ("function_call", None),
    ("custom_tool_call", None),
    ("local_shell_call", Some("local_shell")),
    ("shell_call", Some("shell")),
    ("apply_patch_call", Some("apply_patch")),
    ("computer_call", Some("computer")),
    ("tool_search_call", Some("tool_search")),
];

/// The keys for a call id. The Agents SDK for JavaScript uses the second.
pub(super) const CALL_ID: &[&str] = &["call_id", "callId"];

#[rustfmt::skip]
const KEYS: &[&str] = &[
    "type", "role", "content", "status", "summary", "encrypted_content", "call_id", "callId",
    "name", "arguments", "input", "action", "actions", "operation", "output", "namespace",
];

fn call_of(kind: &str) -> Option<Option<&'static str>> {
    CALLS.iter().find(|(call, _)| *call == kind).map(|(_, tool)| *tool)
}

fn is_output(kind: &str) -> bool {
    matches!(kind, "tool_search_output" | "function_call_result")
        || kind.strip_suffix("_output").and_then(call_of).is_some()
}

/// True for a call or result item. Other formats have the same type names, but not these fields.
pub(super) fn is_call_or_result(item: &Node) -> bool {
    item.str("type").is_some_and(|kind| call_of(kind).is_some() || is_output(kind))
        && item.get_any(&["call_id", "callId", "arguments", "output"]).is_some()
}

/// True for an item other than a message.
pub fn is_item(item: &Node) -> bool {
    item.str("type").is_some_and(|kind| match kind {
        "reasoning" => item.get_any(&["summary", "encrypted_content", "id"]).is_some(),
        "item_reference" | "compaction" | "additional_tools" | "configuration_update" => true,
        "agent_message" => item.get("content").is_some(),
        "current_time_reminder" => true,
        _ if (kind.ends_with("_call") || kind.ends_with("_call_output"))
            && item.get("call_id").is_some() =>
        {
            true
        }
        _ => call_of(kind).is_some() || is_output(kind) || hosted::is_known(kind),
    })
}

#[derive(Default)]
pub struct Items {
    pub messages: Vec<Message>,
    /// Tools that a search or an update made available.
    pub found_tools: Vec<Tool>,
    /// True if an item refers to one that the provider stores.
    pub refers_back: bool,
    /// The last assistant message.
    reply: Option<usize>,
    /// True if that message has text and no call, so that more text starts another message.
    reply_is_whole: bool,
    reply_has_calls: bool,
}

impl Items {
    pub fn read(&mut self, item: &Node, unknown: &mut Tally) -> Option<Message> {
        let role = loose(item, "role").and_then(Node::as_str);
        let kind = item.str("type").or(role.map(|_| "message"));
        let kind = kind.or(is_reference(item).then_some("item_reference"))?;
        let mut message = match kind {
            "message" => {
                let role = fields::speaker(role.unwrap_or_default());
                fields::message(item, role, read_content(loose(item, "content")))
            }
            "reasoning" => read_reasoning(item),
            "item_reference" => {
                self.refers_back = true;
                return None;
            }
            "additional_tools" | "configuration_update" => {
                item.list("tools").iter().for_each(|tool| read_tool(tool, &mut self.found_tools));
                return Some(Message { parts: Vec::new(), ..fields::event(item, kind, "") });
            }
            "agent_message" => read_agent_message(item),
            "compaction" | "compaction_summary" => return Some(fields::compaction(item)),
            _ if is_output(kind) => {
                item.list("tools").iter().for_each(|tool| read_tool(tool, &mut self.found_tools));
                fields::message(item, Role::Tool, vec![Part::Result(read_result(item, kind))])
            }
            _ if hosted::is_known(kind) => return Some(hosted::read(item, kind)),
            _ => {
                let Some(tool) = call_of(kind) else {
                    unknown.add(kind, item.span);
                    let parts = vec![Part::Opaque(item.clone())];
                    return Some(fields::message(item, Role::Other(kind.into()), parts));
                };
                fields::message(
                    item,
                    Role::Assistant,
                    vec![Part::Call(read_call(item, kind, tool))],
                )
            }
        };
        turns::append(&mut message.extras, fields::extras(item, KEYS));
        if message.role == Role::Assistant && item.get_any(&["id", "phase"]).is_some() {
            turns::append(&mut message.items, [item.clone()]);
        }
        let annotations = item.list("content").iter().flat_map(|part| part.member("annotations"));
        message.extras.extend(annotations.filter(|m| !m.value.items().is_empty()).cloned());
        Some(message)
    }

    pub fn push(&mut self, message: Message) {
        if message.role != Role::Assistant {
            return self.messages.push(message);
        }
        let has_calls = message.calls().next().is_some();
        let speaks = message.parts.iter().any(|p| matches!(p, Part::Text(_) | Part::Refusal(_)));
        let is_open = self.reply.is_some_and(|reply| reply + 1 == self.messages.len());
        match self.messages.last_mut() {
            Some(last) if is_open && (has_calls || !self.reply_is_whole) => {
                turns::join(last, message)
            }
            _ => {
                (self.reply, self.reply_has_calls) = (Some(self.messages.len()), false);
                self.messages.push(message);
            }
        }
        self.reply_has_calls |= has_calls;
        self.reply_is_whole = speaks && !self.reply_has_calls;
    }

    /// The index of the last assistant message.
    pub fn last_reply_at(&self) -> Option<usize> {
        self.reply
    }

    pub fn last_reply(&mut self) -> Option<&mut Message> {
        self.messages.get_mut(self.reply?)
    }

    /// Removes the messages from `index` on.
    pub fn truncate(&mut self, index: usize) {
        self.messages.truncate(index);
        self.reply = self.reply.filter(|&reply| reply < index);
    }
}

/// True for a reference to a stored item, which needs no `type`.
fn is_reference(item: &Node) -> bool {
    item.str("id").is_some() && item.values().filter(|it| !it.is_null()).count() == 1
}

/// Reads a message from another agent. It is a prompt if it gives a task. Part of it may be
/// encrypted.
fn read_agent_message(item: &Node) -> Message {
    let (sealed, parts): (Vec<_>, _) =
        read_content(item.get("content")).into_iter().partition(|it| matches!(it, Part::Opaque(_)));
    let sealed = sealed.iter().map(|_| item.clone()).collect();
    Message { injected: !gives_task(item), sealed, ..fields::message(item, Role::User, parts) }
}

pub fn gives_task(item: &Node) -> bool {
    let text = item.at("/content/0/text").and_then(Node::as_str);
    item.str("type") == Some("agent_message")
        && text.is_some_and(|it| it.starts_with("Message Type: NEW_TASK"))
}

fn read_reasoning(item: &Node) -> Message {
    let pieces = item.list("summary").iter().chain(item.list("content"));
    let parts = pieces.filter_map(|piece| text(piece, "text")).map(Part::Reasoning).collect();
    let is_sealed = item.get_any(&["encrypted_content", "id"]).is_some();
    let sealed = is_sealed.then(|| item.clone()).into_iter().collect();
    Message { sealed, ..fields::message(item, Role::Assistant, parts) }
}

/// True for a search that the provider ran, whose call and output have no call id.
fn is_anonymous(item: &Node, kind: &str) -> bool {
    kind.starts_with("tool_search") && item.get_any(CALL_ID).is_none()
}

/// Gets an item's call id. Local shell items may use `id` instead.
fn call_id<'a>(item: &'a Node, kind: &str) -> Option<&'a Node> {
    item.get_any(CALL_ID).or(item.get("id").filter(|_| kind.starts_with("local_shell")))
}

fn read_call(item: &Node, kind: &str, built_in: Option<&str>) -> Call {
    let given = item.get_any(&["arguments", "input", "action", "operation"]);
    let mut call = fields::call(item, call_id(item, kind), item.get("name"), given);
    call.namespace = item.string("namespace");
    if let Some(actions) = item.get("actions").filter(|_| given.is_none()) {
        call.arguments = Arguments::Json(Node::object([("actions", actions.clone())]));
    }
    if let Some(name) = built_in {
        (call.name, call.built_in, call.anonymous) = (name.into(), true, is_anonymous(item, kind));
    }
    if kind == "custom_tool_call" { fields::with_free_text(call) } else { call }
}

fn read_result(item: &Node, kind: &str) -> ToolResult {
    let output = item.get("output");
    let is_part =
        |node: &Node| node.get("type").is_some() && !matches!(read_part(node), Part::Opaque(_));
    let content = match output {
        None => {
            let mut tools = Vec::new();
            item.list("tools").iter().for_each(|tool| read_tool(tool, &mut tools));
            tools.into_iter().map(|tool| fields::text_for(&tool.raw, tool.name)).collect()
        }
        Some(list) if list.items().iter().any(is_part) => read_content(output),
        Some(part) if is_part(part) => vec![read_part(part)],
        // Early Codex rollouts hold the text beside a `success`.
        Some(both) if both.member("success").is_some() && both.str("content").is_some() => {
            read_content(both.get("content"))
        }
        Some(value) => vec![fields::any_text(value)],
    };
    let timed_out =
        |entry: &Node| entry.at("/outcome/type").and_then(Node::as_str) == Some("timeout");
    let failed = item.str("status") == Some("failed")
        || item.at("/output/success").and_then(Node::as_bool) == Some(false)
        || item.list("output").iter().any(timed_out);
    let result = fields::result(item, call_id(item, kind), content, failed.then_some(Flag::Failed));
    ToolResult { anonymous: is_anonymous(item, kind), ..result }
}

fn read_content(content: Option<&Node>) -> Vec<Part> {
    fields::read_content(content.filter(|content| !content.is_null()), read_part).collect()
}

pub(super) fn read_part(part: &Node) -> Part {
    let source = |keys: &[&str]| part.get_any(keys).and_then(Node::as_string).cloned();
    let known = match part.str("type").unwrap_or_default() {
        "refusal" => text(part, "refusal").map(Part::Refusal),
        "input_image" | "computer_screenshot" => {
            media(part, MediaKind::Image, source(&["image_url", "file_id"]).or(Some("".into())))
        }
        "input_file" => {
            media(part, MediaKind::File, source(&["file_data", "file_url", "file_id", "filename"]))
        }
        _ => part.get("text").and_then(Text::of).map(Part::Text),
    };
    fields::part_or_opaque(part, known)
}
