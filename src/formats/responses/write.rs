//! Writes a request, with an item for each message, call and result.

use super::SETTINGS;
use crate::formats::read::error_markers;
use crate::formats::write::media::{self, Place};
use crate::formats::write::plan::{self, Answer, Entry, Rules};
use crate::formats::write::{settings, tools};
use crate::formats::{ConvertError, Job, Losses};
use crate::input::json::{Member, Node, Str};
use crate::model::{
    Arguments, Call, Conversation, Loss, Media, MediaKind, Message, Part, Role, Tool, ToolKind,
};

const RULES: Rules = Rules { id_length: 64, ..Rules::LAX };

pub(super) fn write(job: &Job<'_>, losses: &mut Losses) -> Result<String, ConvertError> {
    job.drop_recording_details(losses);
    job.drop_other_meta(&["model"], losses);
    let requests = job.conversations.iter().map(|conversation| request(job, conversation, losses));
    Ok(Job::lay_out(&requests.collect::<Vec<_>>()))
}

fn request(job: &Job<'_>, conversation: &Conversation, losses: &mut Losses) -> Node {
    let mut items = Vec::new();
    for entry in plan::prepare(conversation, &RULES, losses) {
        match entry {
            Entry::Said(message, ids) => said(message, ids, &mut items, losses),
            Entry::Result(answer) => items.push(output(&answer, losses)),
        }
    }
    let mut members = Vec::new();
    members.extend(job.model(conversation).map(|model| Member::new("model", model)));
    members.push(Member::new("input", Node::array(items)));
    let tools = tools::tools(conversation, true, losses);
    if !tools.is_empty() {
        members
            .push(Member::new("tools", Node::array(tools.iter().map(|each| tool(each, losses)))));
    }
    members.extend(settings::renamed(job, conversation, &SETTINGS, losses));
    Job::drop_extras(conversation, losses);
    Node::from_members(members)
}

/// The API takes reasoning back only under the id that it gave it.
fn said(message: &Message, ids: Vec<Str>, items: &mut Vec<Node>, losses: &mut Losses) {
    let first = items.len();
    items.extend(message.sealed.iter().filter_map(reasoning));
    let carried = items.len() - first;
    plan::drop_sealed(message.sealed.len() - carried, losses);
    let mut ids = ids.into_iter();
    let is_call = |part: &Part| matches!(part, Part::Call(_));
    for run in message.parts.chunk_by(|a, b| !is_call(a) && !is_call(b)) {
        if let [Part::Call(each)] = run {
            items.push(call(each, ids.next().unwrap_or_default(), losses));
            continue;
        }
        let parts = run.iter().filter(|part| carried == 0 || !matches!(part, Part::Reasoning(_)));
        let content = content(parts, &message.role, losses);
        if content.as_str() != Some("") {
            let role = message.role.name().into();
            items.push(Node::object([
                ("type", "message".into()),
                ("role", role),
                ("content", content),
            ]));
        }
    }
    if items.len() == first {
        losses.add(Loss::EmptyMessage);
    }
}

fn reasoning(sealed: &Node) -> Option<Node> {
    sealed.str("id").filter(|_| sealed.str("type") == Some("reasoning"))?;
    let keys = ["type", "id", "summary", "content", "encrypted_content"];
    let item =
        Node::object(keys.into_iter().filter_map(|key| Some((key, sealed.get(key)?.clone()))));
    Some(item.with("summary", Node::array(sealed.list("summary").iter().cloned())))
}

fn takes_free_text(call: &Call) -> bool {
    matches!(call.arguments, Arguments::Free(_))
}

fn call(call: &Call, id: Str, losses: &mut Losses) -> Node {
    if call.built_in {
        losses.add(Loss::BuiltInCall);
    }
    let (kind, key) = if takes_free_text(call) {
        ("custom_tool_call", "input")
    } else {
        ("function_call", "arguments")
    };
    Node::object([
        ("type", kind.into()),
        ("call_id", id.into()),
        ("name", call.name.clone().into()),
        (key, call.arguments.text().as_ref().into()),
    ])
}

fn output(answer: &Answer<'_>, losses: &mut Losses) -> Node {
    let is_custom = answer.call.is_some_and(takes_free_text);
    let kind = if is_custom { "custom_tool_call_output" } else { "function_call_output" };
    let parts = error_markers::written(answer.result, None, losses);
    let output = content(parts.iter(), &Role::Tool, losses);
    Node::object([("type", kind.into()), ("call_id", answer.id.clone().into()), ("output", output)])
}

/// A reply with a list of parts needs the id that the API gave it, so its text is one string.
fn content<'a>(parts: impl Iterator<Item = &'a Part>, role: &Role, losses: &mut Losses) -> Node {
    let mut written = Vec::new();
    for part in parts {
        let node = match part {
            Part::Text(text) | Part::Refusal(text) => Some(Node::object([
                ("type", "input_text".into()),
                ("text", text.text.clone().into()),
            ])),
            Part::Media(media) if matches!(role, Role::User | Role::Tool) => {
                attachment(media, losses)
            }
            _ => None,
        };
        match node {
            Some(node) => written.push(node),
            None => media::drop(part, losses),
        }
    }
    match written.iter().map(|part| part.str("text")).collect::<Option<Vec<_>>>() {
        Some(texts) if texts.len() < 2 || *role == Role::Assistant => texts.join("\n").into(),
        _ => Node::array(written),
    }
}

fn attachment(media: &Media, losses: &mut Losses) -> Option<Node> {
    let source = media.source.as_str();
    let name;
    let members = match (media.kind, media::place(media)) {
        (_, Place::Local) | (MediaKind::Audio, _) => return None,
        (MediaKind::Image, _) => {
            vec![("type", "input_image"), ("image_url", source), ("detail", "auto")]
        }
        (MediaKind::File, Place::Web) => vec![("type", "input_file"), ("file_url", source)],
        (MediaKind::File, Place::Embedded { .. }) => {
            name = media::file_name(media, losses);
            vec![("type", "input_file"), ("filename", &name), ("file_data", source)]
        }
    };
    Some(Node::object(members.into_iter().map(|(key, value)| (key, value.into()))))
}

/// This API holds a call to its schema unless it is told not to; the others only when told to.
fn tool(tool: &Tool, losses: &mut Losses) -> Node {
    let is_function = tool.kind != ToolKind::FreeText;
    let mut members = vec![Member::new("type", if is_function { "function" } else { "custom" })];
    members.extend(tools::described(tool, losses));
    if is_function {
        members.push(Member::new("parameters", tool.parameters.clone().unwrap_or_default()));
        members.push(Member::new("strict", false));
    }
    Node::from_members(members)
}
