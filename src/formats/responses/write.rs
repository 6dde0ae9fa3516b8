//! Writes a request, with an item for each message, call and result.

use foldhash::HashSet;

use super::SETTINGS;
use crate::formats::read::error_markers;
use crate::formats::write::json::{self, strings};
use crate::formats::write::media::{self, Place};
use crate::formats::write::plan::{self, Item, PlannedResult, Rules};
use crate::formats::write::{settings, tools};
use crate::formats::{ConvertError, Job, Losses};
use crate::input::json::{Member, Node, Span, Str};
use crate::model::{
    Arguments, Call, Conversation, Loss, Media, MediaKind, Message, Part, Role, Text, Tool,
    ToolKind,
};

const RULES: Rules = Rules {
    id_length: 64,
    has_namespaces: true,
    carries: |message, field| {
        matches!(field.key.as_str(), "id" | "phase") && item_at(message, field.value.span).is_some()
    },
    ..Rules::LAX
};

pub(super) fn write(job: &Job<'_>, losses: &mut Losses) -> Result<String, ConvertError> {
    job.write_each(&["model"], losses, |conversation, losses| {
        Ok(request(job, conversation, losses))
    })
}

fn request(job: &Job<'_>, conversation: &Conversation, losses: &mut Losses) -> Node {
    let mut items = Vec::new();
    for entry in plan::prepare(conversation, &RULES, losses) {
        match entry {
            Item::Message(message, ids) => write_message(message, ids, &mut items, losses),
            Item::Result(answer) => items.push(output(&answer, losses)),
        }
    }
    let tools = tools::tools(conversation, true, losses);
    let mut members = json::present([
        ("model", job.model(conversation).map(Node::from)),
        ("input", Some(Node::array(items))),
        ("tools", json::nonempty_array(grouped(&tools, losses))),
    ]);
    members.extend(settings::renamed(job, conversation, &SETTINGS, losses));
    Job::drop_extras(conversation, losses);
    Node::from_members(members)
}

/// Writes a message's items. The API accepts reasoning only with the id that it issued, and only
/// before the item that followed it, which must then keep its own id.
fn write_message(message: &Message, ids: Vec<Str>, items: &mut Vec<Node>, losses: &mut Losses) {
    let (first, mut ids, sources) = (items.len(), ids.into_iter(), &message.items);
    // The indexes of the reasoning items that are written.
    let mut kept = HashSet::default();
    let said: Vec<_> =
        message.parts.iter().filter(|it| !matches!(it, Part::Reasoning(_))).collect();
    let is_call = |part: &Part| matches!(part, Part::Call(_));
    let are_one = |a: &&Part, b: &&Part| {
        !is_call(a) && !is_call(b) && source(message, a) == source(message, b)
    };
    for run in said.chunk_by(are_one) {
        let own = source(message, run[0]);
        let field = |key| sources[own?].get(key).cloned();
        let before = &sources[..own.filter(|_| field("id").is_some()).unwrap_or(0)];
        let thoughts: Vec<_> = before.iter().rev().map_while(reasoning).collect();
        kept.extend(before.len() - thoughts.len()..before.len());
        items.extend(thoughts.into_iter().rev());
        let id = field("id").filter(|_| !kept.is_empty());
        let item = match run {
            [Part::Call(each)] => Some(call(each, ids.next().unwrap_or_default(), losses)),
            parts => said_item(parts, &message.role, id.is_some(), losses),
        };
        let more = json::present([("id", id), ("phase", field("phase"))]);
        items.extend(
            item.map(|item| Node::from_members(item.members().iter().cloned().chain(more))),
        );
    }
    for part in message.parts.iter().filter(|part| matches!(part, Part::Reasoning(_))) {
        losses.add_if(!source(message, part).is_some_and(|at| kept.contains(&at)), Loss::Reasoning);
    }
    let usable = message.sealed.iter().filter_map(reasoning).count();
    plan::drop_sealed(message.sealed.len() - usable, losses);
    (kept.len()..usable).for_each(|_| losses.add(Loss::LoneReasoning));
    let with_id = |items: &[Node]| items.iter().filter(|item| item.get("id").is_some()).count();
    (with_id(&items[first..])..with_id(sources))
        .for_each(|_| losses.add_named(Loss::MessageField, "id"));
    losses.add_if(items.len() == first, Loss::EmptyMessage);
}

/// The index of the item that `part` was read from.
fn source(message: &Message, part: &Part) -> Option<usize> {
    match part {
        Part::Call(Call { span, .. })
        | Part::Text(Text { span, .. })
        | Part::Refusal(Text { span, .. })
        | Part::Reasoning(Text { span, .. }) => item_at(message, *span),
        _ => None,
    }
}

fn item_at(message: &Message, span: Span) -> Option<usize> {
    let at = message.items.partition_point(|item| item.span.end < span.end);
    message.items.get(at).filter(|item| item.span.contains(span)).map(|_| at)
}

/// Writes a message item. With an id, it must have the form in which the API wrote it.
fn said_item(parts: &[&Part], role: &Role, has_id: bool, losses: &mut Losses) -> Option<Node> {
    let item = strings(&[("type", "message"), ("role", role.name())]);
    let content =
        Some(content(parts.iter().copied(), role, losses)).filter(|it| it.as_str() != Some(""));
    if !has_id {
        return Some(item.with("content", content?));
    }
    let text = json::typed(
        "output_text",
        [("text", content.unwrap_or("".into())), ("annotations", Node::array([]))],
    );
    Some(item.with("content", Node::array([text])).with("status", "completed".into()))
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

pub(super) fn call(call: &Call, id: Str, losses: &mut Losses) -> Node {
    losses.add_if(call.built_in, Loss::BuiltInCall);
    let (kind, key) = match takes_free_text(call) {
        true => ("custom_tool_call", "input"),
        false => ("function_call", "arguments"),
    };
    let item = strings(&[
        ("type", kind),
        ("call_id", &id),
        ("name", &call.name),
        (key, &call.arguments.text()),
    ]);
    call.namespace
        .iter()
        .fold(item, |item, namespace| item.with("namespace", namespace.clone().into()))
}

fn output(answer: &PlannedResult<'_>, losses: &mut Losses) -> Node {
    let is_custom = answer.call.is_some_and(takes_free_text);
    let kind = if is_custom { "custom_tool_call_output" } else { "function_call_output" };
    let parts = error_markers::written(answer.result, None, losses);
    let output = content(parts.iter(), &Role::Tool, losses);
    Node::object([("type", kind.into()), ("call_id", answer.id.clone().into()), ("output", output)])
}

/// Writes content. A reply's text is one string, because a list of parts needs the API's own id.
fn content<'a>(parts: impl Iterator<Item = &'a Part>, role: &Role, losses: &mut Losses) -> Node {
    json::content(parts, "input_text", *role == Role::Assistant, losses, |media, losses| {
        matches!(role, Role::User | Role::Tool).then(|| attachment(media, losses))?
    })
}

fn attachment(media: &Media, losses: &mut Losses) -> Option<Node> {
    let source = media.source.as_str();
    Some(match (media.kind, media::place(media)) {
        (_, Place::Local) | (MediaKind::Audio, _) => return None,
        (MediaKind::Image, _) => {
            strings(&[("type", "input_image"), ("image_url", source), ("detail", "auto")])
        }
        (MediaKind::File, Place::Web) => strings(&[("type", "input_file"), ("file_url", source)]),
        (MediaKind::File, Place::Embedded { .. }) => {
            let name = media::file_name(media, losses);
            strings(&[("type", "input_file"), ("filename", &name), ("file_data", source)])
        }
    })
}

/// Writes the tools, with those of a namespace inside it.
fn grouped(tools: &[Tool], losses: &mut Losses) -> Vec<Node> {
    let mut written = Vec::new();
    for group in tools.chunk_by(|a, b| a.namespace == b.namespace) {
        let inner: Vec<_> = group.iter().map(|each| tool(each, losses)).collect();
        match &group[0].namespace {
            None => written.extend(inner),
            Some(name) => {
                losses.add(Loss::NamespaceDescription);
                let namespace =
                    strings(&[("type", "namespace"), ("name", name), ("description", name)]);
                written.push(namespace.with("tools", Node::array(inner)));
            }
        }
    }
    written
}

/// Writes a tool definition. This API is strict by default, unlike the others, so `strict` is set.
fn tool(tool: &Tool, losses: &mut Losses) -> Node {
    let is_function = tool.kind != ToolKind::FreeText;
    let mut members = vec![Member::new("type", if is_function { "function" } else { "custom" })];
    members.extend(tools::described(tool, None, losses));
    if is_function {
        members.push(Member::new("parameters", tool.parameters.clone().unwrap_or_default()));
        members.push(Member::new("strict", false));
    }
    Node::from_members(members)
}
