//! Writes either dialect. A message that was read from one of them is only respelled.

use super::Dialect;
use crate::formats::{Job, Losses};
use crate::json::{Member, Node, Value, write};
use crate::model::{
    Arguments, Call, Conversation, MediaKind, Message, Part, Role, Tool, ToolResult,
};
use crate::text::quote;

pub(super) fn chat(job: &Job<'_>, losses: &mut Losses) -> Result<String, String> {
    job.drop_recording_details(losses);
    let request = |conversation: &&Conversation| {
        let mut members = Vec::new();
        members.extend(conversation.model.clone().map(|model| Member::new("model", model)));
        members.push(Member::new("messages", messages(job, conversation, Dialect::Snake, losses)));
        if !conversation.tools.is_empty() {
            let tools = Node::array(conversation.tools.iter().map(write_tool));
            members.push(Member::new("tools", tools));
        }
        members.extend(conversation.settings.iter().cloned());
        Job::drop_extras(conversation, losses);
        Node::from_members(members)
    };
    Ok(Job::lay_out(&job.conversations.iter().map(request).collect::<Vec<_>>()))
}

pub(super) fn camel(job: &Job<'_>, losses: &mut Losses) -> Result<String, String> {
    job.drop_recording_details(losses);
    let list = |conversation: &&Conversation| {
        if !conversation.tools.is_empty() {
            losses.dropped("the definitions of the tools");
        }
        if conversation.model.is_some() {
            losses.dropped("the model's name");
        }
        for setting in &conversation.settings {
            losses.dropped(format_args!("the setting {}", quote(&setting.key)));
        }
        Job::drop_extras(conversation, losses);
        messages(job, conversation, Dialect::Camel, losses)
    };
    Ok(Job::lay_out(&job.conversations.iter().map(list).collect::<Vec<_>>()))
}

fn messages(job: &Job<'_>, conversation: &Conversation, to: Dialect, losses: &mut Losses) -> Node {
    Node::array(conversation.messages().flat_map(|m| write_message(m, job.from, to, losses)))
}

/// One message of the format `from`, as the message or messages that say the same in `to`.
pub fn write_message(message: &Message, from: &str, to: Dialect, losses: &mut Losses) -> Vec<Node> {
    let own = match from {
        "camel" => Dialect::Camel,
        "chat" | "course" => Dialect::Snake,
        _ => return from_model(message, to, losses),
    };
    let raw = &message.raw;
    if !raw.is_object() {
        return vec![raw.clone()];
    }
    let renames = to.respellings(raw, Dialect::of(raw).unwrap_or(own));
    let respell = |member: &Member| {
        let renamed = renames.iter().find(|(old, _)| std::ptr::eq(*old, member));
        let key = renamed.map_or(member.key.as_str(), |(_, key)| key);
        match (key, member.value.items()) {
            ("tool_calls", calls @ [_, ..]) if own != to => Member::new(
                key,
                Node::array(calls.iter().map(|c| with_encoded_arguments(c, losses))),
            ),
            ("tool_call_ids", [id]) if raw.get(own.call_id_key()).is_none() => {
                Member::new(to.call_id_key(), id.clone())
            }
            _ => Member::new(key, member.value.clone()),
        }
    };
    vec![Node::from_members(raw.members().iter().map(respell))]
}

/// Chat completions take arguments as a string only.
fn with_encoded_arguments(call: &Node, losses: &mut Losses) -> Node {
    let Some(function) = call.get("function") else { return call.clone() };
    let Some(arguments) = function.get("arguments").filter(|given| given.is_object()) else {
        return call.clone();
    };
    losses.changed("arguments given as an object are now a JSON string");
    call.with("function", function.with("arguments", write::spaced(arguments).into()))
}

fn from_model(message: &Message, to: Dialect, losses: &mut Losses) -> Vec<Node> {
    for extra in &message.extras {
        losses.dropped(format_args!("a message's {}", quote(&extra.key)));
    }
    let mut written = Vec::new();
    if message.role != Role::Tool {
        let mut members = vec![Member::new("role", message.role.name())];
        members.push(Member::new("content", content(&message.parts, losses)));
        let calls: Vec<Node> = message.calls().map(call).collect();
        if !calls.is_empty() {
            members.push(Member::new(to.calls_key(), Node::array(calls)));
        }
        written.push(Node::from_members(members));
    }
    written.extend(message.results().map(|each| result(each, to, losses)));
    written
}

fn call(call: &Call) -> Node {
    let (kind, key) = match call.arguments {
        Arguments::Free(_) => ("custom", "input"),
        _ => ("function", "arguments"),
    };
    let body = Node::object([
        ("name", call.name.clone().into()),
        (key, call.arguments.text().as_ref().into()),
    ]);
    Node::object([
        ("id", call.id.clone().unwrap_or_default().into()),
        ("type", kind.into()),
        (kind, body),
    ])
}

fn result(result: &ToolResult, to: Dialect, losses: &mut Losses) -> Node {
    let id = result.call_id.clone().unwrap_or_default();
    let mut members = vec![Member::new("role", "tool"), Member::new(to.call_id_key(), id)];
    let name = result.tool_name.as_ref();
    members.extend(name.map(|name| Member::new(to.tool_name_key(), name.text.clone())));
    members.push(Member::new("content", content(&result.content, losses)));
    Node::from_members(members)
}

fn content(parts: &[Part], losses: &mut Losses) -> Node {
    let mut written = Vec::new();
    for part in parts {
        match part {
            Part::Text(text) | Part::Refusal(text) => {
                written.push(Node::object([
                    ("type", "text".into()),
                    ("text", text.text.clone().into()),
                ]));
            }
            Part::Media(media) if media.kind == MediaKind::Image => {
                let image = Node::object([("url", media.source.clone().into())]);
                written.push(Node::object([("type", "image_url".into()), ("image_url", image)]));
            }
            Part::Media(_) => losses.dropped("audio or a file"),
            Part::Reasoning(_) => losses.dropped("reasoning"),
            Part::Opaque(_) => losses.dropped("a part of an unknown kind"),
            Part::Call(_) | Part::Result(_) => {}
        }
    }
    match &written[..] {
        [] => "".into(),
        [only] => only.get("text").cloned().unwrap_or_else(|| Node::array(written)),
        _ => Value::Array(written.into()).into(),
    }
}

pub fn write_tool(tool: &Tool) -> Node {
    if tool.raw.get_any(&["function", "custom"]).is_some() {
        return tool.raw.clone();
    }
    let mut body = vec![Member::new("name", tool.name.clone())];
    body.extend(tool.description.clone().map(|text| Member::new("description", text)));
    body.extend(tool.parameters.clone().map(|schema| Member::new("parameters", schema)));
    Node::object([("type", "function".into()), ("function", Node::from_members(body))])
}
