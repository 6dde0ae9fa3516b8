//! Writes a request: instructions apart, and the results of a batch in one user message.

use super::SETTINGS;
use crate::formats::read::error_markers;
use crate::formats::write::media::{self, IMAGE_TYPES, Place};
use crate::formats::write::plan::{self, Answer, Entry, Rules};
use crate::formats::write::{settings, tools};
use crate::formats::{ConvertError, Job, Losses};
use crate::input::json::{Member, Node, Str};
use crate::model::{Conversation, Flag, Loss, Media, MediaKind, Message, Part, Role, Tool};

const RULES: Rules = Rules {
    id_character: |character| character.is_ascii_alphanumeric() || matches!(character, '_' | '-'),
    unique_ids: true,
    ..Rules::LAX
};

const DEFAULT_MAX_TOKENS: u64 = 4096;

/// Old requests have these, and the API's request types no longer do.
const RETIRED: [&str; 2] = ["temperature", "top_p"];

pub(super) fn write(job: &Job<'_>, losses: &mut Losses) -> Result<String, ConvertError> {
    job.drop_recording_details(losses);
    job.drop_other_meta(&["model", "max_tokens"], losses);
    let requests = job.conversations.iter().map(|conversation| request(job, conversation, losses));
    Ok(Job::lay_out(&requests.collect::<Result<Vec<_>, _>>()?))
}

fn request(
    job: &Job<'_>,
    conversation: &Conversation,
    losses: &mut Losses,
) -> Result<Node, ConvertError> {
    let mut settings = settings::renamed(job, conversation, &SETTINGS, losses);
    for retired in settings.extract_if(.., |setting| RETIRED.contains(&setting.key.as_str())) {
        settings::drop(&retired, losses);
    }
    let recorded = settings.extract_if(.., |setting| setting.key == "max_tokens").next();
    let max_tokens = match job.meta("max_tokens") {
        Some(text) => Some(Node::from(
            text.parse::<u64>().map_err(|_| ConvertError::InvalidMaxTokens(text.into()))?,
        )),
        None => recorded.map(|setting| setting.value),
    };
    let model = job.model(conversation).unwrap_or_else(|| {
        losses.add_named(Loss::UnknownMeta, "model");
        "unknown".into()
    });
    let max_tokens = max_tokens.unwrap_or_else(|| {
        losses.add_named(Loss::DefaultMaxTokens, &DEFAULT_MAX_TOKENS.to_string());
        DEFAULT_MAX_TOKENS.into()
    });
    let mut members = vec![Member::new("model", model), Member::new("max_tokens", max_tokens)];
    let (system, messages) = messages(conversation, losses);
    if messages.is_empty() {
        return Err(ConvertError::Lacks("message but instructions", "anthropic"));
    }
    members.extend((!system.is_empty()).then(|| Member::new("system", content(system))));
    members.push(Member::new("messages", Node::array(messages)));
    let tools = tools::tools(conversation, false, losses);
    if !tools.is_empty() {
        members
            .push(Member::new("tools", Node::array(tools.iter().map(|each| tool(each, losses)))));
    }
    Job::drop_extras(conversation, losses);
    Ok(Node::from_members(members.into_iter().chain(settings)))
}

/// The blocks of the instructions that come first, and the messages.
fn messages(conversation: &Conversation, losses: &mut Losses) -> (Vec<Node>, Vec<Node>) {
    let (mut system, mut messages, mut results) = (Vec::new(), Vec::new(), Vec::new());
    let turn =
        |role: &str, blocks| Node::object([("role", role.into()), ("content", content(blocks))]);
    for entry in plan::prepare(conversation, &RULES, losses) {
        let (message, ids) = match entry {
            Entry::Said(message, ids) => (message, ids),
            Entry::Result(answer) => {
                results.push(result(&answer, losses));
                continue;
            }
        };
        if !results.is_empty() {
            messages.push(turn("user", std::mem::take(&mut results)));
        }
        if message.role == Role::Developer {
            losses.add(Loss::DeveloperAsSystem);
        }
        match (blocks(message, ids, losses), &message.role) {
            (blocks, _) if blocks.is_empty() => losses.add(Loss::EmptyMessage),
            (blocks, role) if !role.gives_instructions() => {
                messages.push(turn(role.name(), blocks))
            }
            (blocks, _) if messages.is_empty() => system.extend(blocks),
            (blocks, _) => messages.push(turn("system", blocks)),
        }
    }
    messages.extend((!results.is_empty()).then(|| turn("user", results)));
    (system, messages)
}

/// The API takes reasoning back only as it signed it, and ahead of all else.
fn blocks(message: &Message, ids: Vec<Str>, losses: &mut Losses) -> Vec<Node> {
    let mut blocks: Vec<Node> = message.sealed.iter().filter_map(thinking).collect();
    plan::drop_sealed(message.sealed.len() - blocks.len(), losses);
    let mut signed = blocks.iter().filter(|block| block.get("thinking").is_some()).count();
    let mut ids = ids.into_iter();
    for part in &message.parts {
        match part {
            Part::Reasoning(_) if signed > 0 => signed -= 1,
            Part::Call(call) => blocks.push(Node::object([
                ("type", "tool_use".into()),
                ("id", ids.next().unwrap_or_default().into()),
                ("name", call.name.clone().into()),
                ("input", plan::arguments_object(call, losses)),
            ])),
            _ => blocks.extend(block(part, message.role == Role::User, losses)),
        }
    }
    blocks
}

fn thinking(sealed: &Node) -> Option<Node> {
    let keys: &[&str] = match sealed.str("type")? {
        "thinking" => &["type", "thinking", "signature"],
        "redacted_thinking" => &["type", "data"],
        _ => return None,
    };
    let members = keys.iter().map(|&key| Some((key, sealed.string(key)?.into())));
    members.collect::<Option<Vec<_>>>().map(Node::object)
}

fn result(answer: &Answer<'_>, losses: &mut Losses) -> Node {
    let parts = error_markers::written(answer.result, Some(Flag::Failed), losses);
    let blocks = parts.iter().filter_map(|part| block(part, true, losses)).collect();
    let mut members = vec![
        Member::new("type", "tool_result"),
        Member::new("tool_use_id", answer.id.clone()),
        Member::new("content", content(blocks)),
    ];
    members.extend(answer.result.flag.map(|_| Member::new("is_error", true)));
    Node::from_members(members)
}

/// The API refuses a text block that is blank.
fn block(part: &Part, takes_media: bool, losses: &mut Losses) -> Option<Node> {
    let block = match part {
        Part::Text(text) if text.text.is_empty() => return None,
        Part::Text(text) if text.text.trim().is_empty() => {
            losses.add(Loss::BlankText);
            return None;
        }
        Part::Text(text) | Part::Refusal(text) => {
            Some(Node::object([("type", "text".into()), ("text", text.text.clone().into())]))
        }
        Part::Media(media) if takes_media => attachment(media),
        _ => None,
    };
    if block.is_none() {
        media::drop(part, losses);
    }
    block
}

fn attachment(media: &Media) -> Option<Node> {
    let (kind, media_types) = match media.kind {
        MediaKind::Image => ("image", &IMAGE_TYPES[..]),
        MediaKind::File => ("document", &["application/pdf"][..]),
        MediaKind::Audio => return None,
    };
    let source = match media::place(media) {
        Place::Embedded { media_type, base64 } if media_types.contains(&media_type) => {
            Node::object(
                [("type", "base64"), ("media_type", media_type), ("data", base64)]
                    .map(|(k, v)| (k, v.into())),
            )
        }
        Place::Web => Node::object([("type", "url".into()), ("url", media.source.clone().into())]),
        _ => return None,
    };
    Some(Node::object([("type", kind.into()), ("source", source)]))
}

fn content(blocks: Vec<Node>) -> Node {
    match &blocks[..] {
        [] => "".into(),
        [only] => only.get("text").cloned().unwrap_or_else(|| Node::array(blocks)),
        _ => Node::array(blocks),
    }
}

fn tool(tool: &Tool, losses: &mut Losses) -> Node {
    let mut members = tools::described(tool, losses);
    let schema =
        tool.parameters.clone().filter(Node::is_object).unwrap_or_else(|| Node::from_members([]));
    if schema.str("type") != Some("object") && !schema.members().is_empty() {
        losses.add(Loss::SchemaType);
    }
    members.push(Member::new("input_schema", schema.with("type", "object".into())));
    Node::from_members(members)
}
