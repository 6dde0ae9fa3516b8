//! Writes a request, with instructions in `system` and a batch's results in one user message.

use super::SETTINGS;
use super::refusals::UNIONS;
use crate::formats::read::error_markers;
use crate::formats::write::json::{self, strings};
use crate::formats::write::media::{self, IMAGE_TYPES, Place};
use crate::formats::write::plan::{self, Item, PlannedResult, Rules};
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

/// Settings that old requests have and the API's request types no longer accept.
const RETIRED: [&str; 2] = ["temperature", "top_p"];

pub(super) fn write(job: &Job<'_>, losses: &mut Losses) -> Result<String, ConvertError> {
    let write = |conversation: &_, losses: &mut _| request(job, conversation, losses);
    job.write_each(&["model", "max_tokens"], losses, write)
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
    let parse =
        |text: &str| text.parse::<u64>().or(Err(ConvertError::InvalidMaxTokens(text.into())));
    let given = job.meta("max_tokens").map(parse).transpose()?.map(Node::from);
    let model = job.model(conversation).unwrap_or_else(|| losses.unknown_meta("model"));
    let max_tokens = given.or(recorded.map(|setting| setting.value)).unwrap_or_else(|| {
        losses.add_named(Loss::DefaultMaxTokens, &DEFAULT_MAX_TOKENS.to_string());
        DEFAULT_MAX_TOKENS.into()
    });
    let (system, messages) = messages(conversation, losses);
    if messages.is_empty() {
        return Err(ConvertError::Lacks("message other than instructions", "anthropic"));
    }
    let tools = tools::tools(conversation, false, losses);
    let members = json::present([
        ("model", Some(model.into())),
        ("max_tokens", Some(max_tokens)),
        ("system", (!system.is_empty()).then(|| content(system))),
        ("messages", Some(Node::array(messages))),
        ("tools", json::nonempty_array(tools.iter().map(|each| tool(each, losses)))),
    ]);
    Job::drop_extras(conversation, losses);
    Ok(Node::from_members(members.into_iter().chain(settings)))
}

/// Returns the blocks for `system`, taken from the leading instructions, and the other messages.
fn messages(conversation: &Conversation, losses: &mut Losses) -> (Vec<Node>, Vec<Node>) {
    let (mut system, mut turns) = (Vec::new(), Turns::default());
    let mut follows_result = false;
    for entry in plan::prepare(conversation, &RULES, losses) {
        let continues = std::mem::replace(&mut follows_result, matches!(entry, Item::Result(_)));
        let (message, ids) = match entry {
            Item::Message(message, ids) => (message, ids),
            Item::Result(answer) => {
                let block = result(&answer, losses);
                match turns.all.last_mut().filter(|_| continues) {
                    Some((_, blocks)) => blocks.push(block),
                    None => turns.push("user", vec![block], losses),
                }
                continue;
            }
        };
        losses.add_if(message.role == Role::Developer, Loss::DeveloperAsSystem);
        let is_thought =
            |block: &Node| block.str("type").is_some_and(|it| it.ends_with("thinking"));
        match (blocks(message, ids, losses), &message.role) {
            (blocks, _) if blocks.is_empty() => losses.add(Loss::EmptyMessage),
            (blocks, _) if blocks.iter().all(is_thought) => losses.add(Loss::LoneReasoning),
            (blocks, role) if !role.gives_instructions() => turns.push(role.name(), blocks, losses),
            (blocks, _) if turns.all.is_empty() => system.extend(blocks),
            (blocks, _) => turns.instructions.extend(blocks),
        }
    }
    (system, turns.finish(losses))
}

/// The messages so far. The API takes instructions only after a user's turn, and before a reply or
/// the end.
#[derive(Default)]
struct Turns<'a> {
    all: Vec<(&'a str, Vec<Node>)>,
    /// The instructions that wait for such a place.
    instructions: Vec<Node>,
}

impl<'a> Turns<'a> {
    fn push(&mut self, role: &'a str, blocks: Vec<Node>, losses: &mut Losses) {
        match role {
            "assistant" => self.place_instructions(losses),
            _ => losses.add_if(!self.instructions.is_empty(), Loss::InstructionsMoved),
        }
        self.all.push((role, blocks));
    }

    fn place_instructions(&mut self, losses: &mut Losses) {
        let blocks = std::mem::take(&mut self.instructions);
        match self.all.last() {
            _ if blocks.is_empty() => {}
            Some(("user", _)) => self.all.push(("system", blocks)),
            _ => {
                losses.add(Loss::InstructionsAsReminder);
                let texts: Vec<_> = blocks.iter().filter_map(|block| block.str("text")).collect();
                let text = format!("<system-reminder>\n{}\n</system-reminder>", texts.join("\n"));
                self.all.push(("user", vec![strings(&[("type", "text"), ("text", &text)])]));
            }
        }
    }

    fn finish(mut self, losses: &mut Losses) -> Vec<Node> {
        self.place_instructions(losses);
        if let Some(("assistant", blocks)) = self.all.last_mut()
            && let Some(last) = blocks.last_mut()
            && let Some(text) = last.str("text").filter(|text| text.ends_with(char::is_whitespace))
        {
            losses.add(Loss::TrailingSpace);
            *last = last.with("text", text.trim_end().into());
        }
        let turn = |(role, blocks): (&str, _)| {
            Node::object([("role", role.into()), ("content", content(blocks))])
        };
        self.all.into_iter().map(turn).collect()
    }
}

/// Writes a message's blocks. The API accepts reasoning only if it is signed and comes first.
pub(super) fn blocks(message: &Message, ids: Vec<Str>, losses: &mut Losses) -> Vec<Node> {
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

/// Writes a result. `is_error` needs text and no image, so otherwise a marker says that it failed.
fn result(answer: &PlannedResult<'_>, losses: &mut Losses) -> Node {
    let parts = error_markers::written(answer.result, Some(Flag::Failed), losses);
    let mut blocks: Vec<_> = parts.iter().filter_map(|part| block(part, true, losses)).collect();
    let takes_flag = blocks.iter().all(|block| block.get("text").is_some());
    if answer.result.flag == Some(Flag::Failed) && (blocks.is_empty() || !takes_flag) {
        losses.add(Loss::FailureWithoutText);
        blocks.insert(0, strings(&[("type", "text"), ("text", error_markers::FAILED)]));
    }
    json::object([
        ("type", Some("tool_result".into())),
        ("tool_use_id", Some(answer.id.clone().into())),
        ("content", Some(content(blocks))),
        ("is_error", answer.result.flag.filter(|_| takes_flag).map(|_| true.into())),
    ])
}

/// Writes one part as a block. Blank text is dropped, because the API rejects it.
fn block(part: &Part, takes_media: bool, losses: &mut Losses) -> Option<Node> {
    if let Part::Text(text) = part
        && text.text.trim().is_empty()
    {
        losses.add_if(!text.text.is_empty(), Loss::BlankText);
        return None;
    }
    json::write_part(part, "text", losses, |media, losses| {
        takes_media.then(|| attachment(media, losses))?
    })
}

fn attachment(media: &Media, losses: &mut Losses) -> Option<Node> {
    let (kind, media_types) = match media.kind {
        MediaKind::Image => ("image", &IMAGE_TYPES[..]),
        MediaKind::File => ("document", &["application/pdf"][..]),
        MediaKind::Audio => return None,
    };
    let source = match media::place(media) {
        Place::Embedded { media_type, base64 } if media_types.contains(&media_type) => {
            losses
                .add_if(kind == "image" && media::image_type(base64).is_none(), Loss::UnknownImage);
            strings(&[("type", "base64"), ("media_type", media_type), ("data", base64)])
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
    let mut members = tools::described(tool, None, losses);
    losses.add_if(tool.namespace.is_some(), Loss::Namespace);
    let schema =
        tool.parameters.clone().filter(Node::is_object).unwrap_or_else(|| Node::from_members([]));
    if schema.str("type") != Some("object") && !schema.members().is_empty() {
        losses.add(Loss::SchemaType);
    }
    members.push(Member::new(
        "input_schema",
        without_unions(&schema, losses).with("type", "object".into()),
    ));
    Node::from_members(members)
}

/// Replaces each choice at the top of a schema, which the API refuses, with its branches' properties.
fn without_unions(schema: &Node, losses: &mut Losses) -> Node {
    let unions: Vec<_> = UNIONS.iter().filter_map(|key| schema.member(key)).collect();
    if unions.is_empty() {
        return schema.clone();
    }
    unions.iter().for_each(|union| losses.add_named(Loss::SchemaUnion, &union.key));
    let branches = unions.iter().flat_map(|union| union.value.items());
    let branches = branches
        .map(|it| it.str("$ref").and_then(|it| schema.at(it.strip_prefix('#')?)).unwrap_or(it));
    let properties = [schema].into_iter().chain(branches).filter_map(|it| it.get("properties"));
    // A property that branches define differently may be either.
    let mut merged: Vec<(Str, Vec<Node>)> = Vec::new();
    for Member { key, value } in properties.flat_map(Node::members) {
        match merged.iter_mut().find(|(own, _)| *own == **key) {
            Some((_, forms)) => forms.extend((!forms.contains(value)).then(|| value.clone())),
            None => merged.push((key.text(), vec![value.clone()])),
        }
    }
    let either = |(key, forms): (Str, Vec<Node>)| match &forms[..] {
        [only] => (key, only.clone()),
        _ => (key, Node::object([("anyOf", Node::array(forms))])),
    };
    schema.without(&UNIONS).with("properties", Node::object(merged.into_iter().map(either)))
}
