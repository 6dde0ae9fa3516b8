//! Writes a conversation as steps: one per message, with the results of its calls.

use foldhash::HashMap;

use crate::formats::Losses;
use crate::formats::atif::{FREE_TEXT, INJECTED, IS_ERROR, ORPHAN_OF, is_valid_time};
use crate::formats::read::error_markers;
use crate::formats::write::json::{self, nonempty_array, nonempty_object, object, present};
use crate::formats::write::media::{self, Place};
use crate::formats::write::plan::{self, Item, PlannedResult, Rules};
use crate::input::json::{Member, Node, Str};
use crate::model::{
    Arguments, Call, Conversation, Flag, Loss, Media, MediaKind, Message, Part, Role,
};

const RULES: Rules = Rules { nests_results: true, has_usage: true, has_notes: true, ..Rules::LAX };

/// The ids of the trajectories that each call started, by the call's id in the source.
pub(super) type Subagents = HashMap<Str, Vec<Str>>;

pub(super) fn write_all(
    conversation: &Conversation,
    mut subagents: Subagents,
    losses: &mut Losses,
) -> Vec<Node> {
    let mut steps: Vec<(Vec<Member>, Vec<Node>)> = Vec::new();
    let mut shares_output = false;
    for entry in plan::prepare(conversation, &RULES, losses) {
        let answer = match entry {
            // A screen that the calls before it share is an observation that names none of them.
            Item::Message(message, _)
                if shares_output && message.injected && message.role == Role::User =>
            {
                let screen = Node::object([("content", content(&message.parts, losses))]);
                if let Some((_, results)) = steps.last_mut() {
                    results.push(screen);
                }
                continue;
            }
            Item::Message(message, ids) => {
                shares_output = message.calls().any(|call| call.shares_output);
                steps.push((step(message, &ids, losses), Vec::new()));
                continue;
            }
            Item::Result(answer) => answer,
        };
        if steps.is_empty() {
            let empty = vec![Member::new("source", "system"), Member::new("message", "")];
            steps.push((empty, Vec::new()));
        }
        let started = answer.call.and_then(|call| subagents.remove(call.id.as_ref()?));
        if let Some((_, results)) = steps.last_mut() {
            results.push(result(&answer, started, losses));
        }
    }
    for _ in subagents {
        losses.add(Loss::Subagent);
    }
    let finish = |((members, results), number): ((Vec<Member>, Vec<Node>), u64)| {
        let observation = nonempty_object([("results", nonempty_array(results))]);
        let members = [Member::new("step_id", number)].into_iter().chain(members);
        Node::from_members(members.chain(present([("observation", observation)])))
    };
    steps.into_iter().zip(1..).map(finish).collect()
}

fn step(message: &Message, ids: &[Str], losses: &mut Losses) -> Vec<Member> {
    plan::drop_sealed(message.sealed.len(), losses);
    let is_agent = message.role == Role::Assistant || !ids.is_empty();
    let source = match message.role {
        _ if is_agent => "agent",
        Role::User => "user",
        _ => "system",
    };
    losses.add_if(message.role == Role::Developer, Loss::DeveloperAsSystem);
    let (mut shown, mut reasoning) = (Vec::new(), Vec::new());
    for part in &message.parts {
        match part {
            Part::Reasoning(text) if is_agent => reasoning.push(text.text.as_str()),
            Part::Call(_) => {}
            _ => shown.push(part),
        }
    }
    let calls: Vec<_> = message.calls().zip(ids).map(|(each, id)| call(each, id, losses)).collect();
    let usage = message.usage.filter(|_| is_agent).unwrap_or_default();
    let metrics = nonempty_object([
        ("prompt_tokens", usage.input.map(Node::from)),
        ("completion_tokens", usage.output.map(Node::from)),
        ("cached_tokens", usage.cached.map(Node::from)),
    ]);
    present([
        ("timestamp", message.time.as_deref().and_then(|time| timestamp(time, losses))),
        ("source", Some(source.into())),
        ("model_name", message.model.clone().filter(|_| is_agent).map(Node::from)),
        ("message", Some(content(shown, losses))),
        ("reasoning_content", (!reasoning.is_empty()).then(|| reasoning.join("\n\n").into())),
        ("tool_calls", nonempty_array(calls)),
        ("metrics", metrics),
        ("extra", nonempty_object([(INJECTED, message.injected.then(|| true.into()))])),
    ])
}

fn timestamp(time: &str, losses: &mut Losses) -> Option<Node> {
    let valid = Some(time.to_ascii_uppercase()).filter(|time| is_valid_time(time));
    losses.add_if(valid.is_none(), Loss::InvalidTime);
    valid.map(Node::from)
}

fn call(call: &Call, id: &Str, losses: &mut Losses) -> Node {
    let is_free = matches!(call.arguments, Arguments::Free(_));
    object([
        ("tool_call_id", Some(id.clone().into())),
        ("function_name", Some(call.name.clone().into())),
        ("arguments", Some(plan::arguments_object(call, losses))),
        ("extra", nonempty_object([(FREE_TEXT, is_free.then(|| true.into()))])),
    ])
}

/// Writes a result. ATIF lets it name only a call of its own step, so an orphan names none.
fn result(answer: &PlannedResult<'_>, started: Option<Vec<Str>>, losses: &mut Losses) -> Node {
    let id = || Node::from(answer.id.clone());
    losses.add_if(answer.call.is_none(), Loss::OrphanAsObservation);
    losses.add_if(answer.message.time.is_some(), Loss::ResultTime);
    let reference = |id: Str| Node::object([("trajectory_id", id.into())]);
    let parts = error_markers::written(answer.result, Some(Flag::Failed), losses);
    let extra = nonempty_object([
        (IS_ERROR, answer.result.flag.map(|_| true.into())),
        (ORPHAN_OF, answer.call.is_none().then(id)),
    ]);
    object([
        ("source_call_id", answer.call.map(|_| id())),
        ("content", Some(content(&parts, losses))),
        ("subagent_trajectory_ref", started.map(|ids| Node::array(ids.into_iter().map(reference)))),
        ("extra", extra),
    ])
}

fn content<'a>(parts: impl IntoIterator<Item = &'a Part>, losses: &mut Losses) -> Node {
    json::content(parts, "text", false, losses, |media, _| image(media))
}

/// Writes an image reference. ATIF cannot embed bytes, and requires a media type.
fn image(media: &Media) -> Option<Node> {
    let (MediaKind::Image, Place::Web) = (media.kind, media::place(media)) else { return None };
    let extension = media.source.split(['?', '#']).next()?.rsplit('.').next()?.to_ascii_lowercase();
    let media_type = format!("image/{}", if extension == "jpg" { "jpeg" } else { &extension });
    media::IMAGE_TYPES.contains(&media_type.as_str()).then(|| {
        let source = [("media_type", media_type.into()), ("path", media.source.clone().into())];
        Node::object([("type", "image".into()), ("source", Node::object(source))])
    })
}
