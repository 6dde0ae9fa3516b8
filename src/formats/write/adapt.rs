//! Repairs what every API refuses: a tool's name, an image's label, and a call in the wrong role.
//! A conversation that needs none of it is not copied.

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};

use super::media::{self, Place};
use crate::formats::Losses;
use crate::formats::read::fields;
use crate::input::json::{Member, Node, Str, Value};
use crate::model::{Conversation, Loss, MediaKind, Message, Part, Role};

/// `has_namespaces` is true if the target tells tools of one name apart by their namespace.
pub(super) fn for_api(
    conversation: &mut Cow<'_, Conversation>,
    has_namespaces: bool,
    losses: &mut Losses,
) {
    let names = new_names(conversation, has_namespaces, losses);
    if !names.is_empty() {
        rename(conversation.to_mut(), &names);
    }
    if conversation.messages().flat_map(all_parts).any(|part| relabelled(part).is_some()) {
        let Conversation { pool, timeline, .. } = conversation.to_mut();
        timeline.iter().for_each(|id| relabel(&mut pool[id.0 as usize].parts, losses));
    }
    if conversation.messages().any(has_misplaced_call) {
        move_calls(conversation.to_mut(), losses);
    }
}

/// A tool's namespace and name.
type Key = (Option<Str>, Str);

/// The names to write for the tools whose own are refused, or are the same in two namespaces.
fn new_names(
    conversation: &Conversation,
    has_namespaces: bool,
    losses: &mut Losses,
) -> HashMap<Key, Str> {
    const LONGEST: usize = 64;
    let is_allowed = |it: char| it.is_ascii_alphanumeric() || matches!(it, '_' | '-');
    let tools = conversation.tools.iter().map(|it| (&it.namespace, &it.name));
    let calls =
        conversation.messages().flat_map(Message::calls).map(|it| (&it.namespace, &it.name));
    let listed: HashSet<_> = tools.clone().map(|(_, name)| name).collect();
    let (calls, mut seen) = (calls.filter(|(_, name)| !listed.contains(name)), HashSet::default());
    let keys: Vec<_> = tools
        .filter(|key| !key.1.is_empty())
        .chain(calls)
        .filter(|key| seen.insert(*key))
        .collect();
    let mut uses: HashMap<Str, usize> = HashMap::default();
    keys.iter().for_each(|(_, name)| *uses.entry((*name).clone()).or_default() += 1);
    let mut names = HashMap::default();
    for (namespace, name) in keys {
        let prefix = namespace.as_ref().filter(|_| !has_namespaces && uses[name] > 1);
        if prefix.is_none() && (1..=LONGEST).contains(&name.len()) && name.chars().all(is_allowed) {
            continue;
        }
        // The end of a name says what kind of tool it is, after `__` as after a dot.
        let whole = prefix.map_or(name.to_string(), |prefix| format!("{prefix}.{name}"));
        let whole = if whole.is_empty() { "unnamed".into() } else { whole };
        let whole = whole.replace(['.', '/', ':'], "__").replace(|it| !is_allowed(it), "_");
        let candidate = |number: usize| {
            let start = if number > 1 { format!("{number}__") } else { String::new() };
            Str::from(format!(
                "{start}{}",
                &whole[whole.len().saturating_sub(LONGEST - start.len())..]
            ))
        };
        // Numbers start past those that this name has had, so that many alike take no longer.
        let mut new = candidate(1);
        while uses.contains_key(&new) {
            let tried = uses.entry(candidate(1)).and_modify(|it| *it += 1).or_default();
            new = candidate(*tried);
        }
        uses.insert(new.clone(), 1);
        losses.add_named(Loss::ToolName, name);
        names.insert((namespace.clone(), name.clone()), new);
    }
    names
}

fn rename(conversation: &mut Conversation, names: &HashMap<Key, Str>) {
    let listed = conversation.tools.clone();
    let own: HashSet<_> = listed.iter().map(|tool| (&tool.namespace, &tool.name)).collect();
    let any: HashMap<_, _> = listed.iter().map(|tool| (&tool.name, &tool.namespace)).collect();
    // A call may leave out its tool's namespace, or give a default one.
    let new = |namespace: &Option<Str>, name: &Str| {
        let other = any.get(name).copied().filter(|_| !own.contains(&(namespace, name)));
        names.get(&(other.unwrap_or(namespace).clone(), name.clone())).unwrap_or(name).clone()
    };
    let mut tools = conversation.tools.to_vec();
    tools.iter_mut().for_each(|tool| tool.name = new(&tool.namespace, &tool.name));
    conversation.tools = tools.into();
    for choice in conversation.settings.iter_mut().filter(|setting| setting.key == "tool_choice") {
        *choice = choice.with_value(with_names(&choice.value, &|name| new(&None, name)));
    }
    for message in &mut conversation.pool {
        message.calls_mut().for_each(|call| call.name = new(&call.namespace, &call.name));
        let named = message.results_mut().filter_map(|result| result.tool_name.as_mut());
        named.for_each(|name| name.text = new(&None, &name.text));
    }
}

/// A copy of `node` in which each `name` has gone through `new`.
fn with_names(node: &Node, new: &dyn Fn(&Str) -> Str) -> Node {
    let member = |Member { key, value }: &Member| match value.as_string() {
        Some(name) if key == "name" => Member::new("name", new(name)),
        _ => Member::new(key.text(), with_names(value, new)),
    };
    match &node.value {
        Value::Array(items) => Node::array(items.iter().map(|item| with_names(item, new))),
        Value::Object(members) => Node::from_members(members.iter().map(member)),
        _ => node.clone(),
    }
}

fn all_parts(message: &Message) -> impl Iterator<Item = &Part> {
    message.parts.iter().chain(message.results().flat_map(|result| &result.content))
}

/// If `part` is an image whose bytes are of another type than it says, its address with that type.
fn relabelled(part: &Part) -> Option<Str> {
    let Part::Media(image) = part else { return None };
    let (MediaKind::Image, Place::Embedded { media_type, base64 }) =
        (image.kind, media::place(image))
    else {
        return None;
    };
    media::image_type(base64)
        .filter(|real| *real != media_type)
        .map(|real| fields::data_url(real, base64))
}

fn relabel(parts: &mut [Part], losses: &mut Losses) {
    for part in parts {
        match (relabelled(part), part) {
            (Some(source), Part::Media(image)) => {
                losses.add(Loss::ImageType);
                image.source = source;
            }
            (_, Part::Result(result)) => relabel(&mut result.content, losses),
            _ => {}
        }
    }
}

fn has_misplaced_call(message: &Message) -> bool {
    !matches!(message.role, Role::Assistant | Role::Tool) && message.calls().next().is_some()
}

fn move_calls(conversation: &mut Conversation, losses: &mut Losses) {
    for id in std::mem::take(&mut conversation.timeline) {
        conversation.timeline.push(id);
        let message = &mut conversation.pool[id.0 as usize];
        if has_misplaced_call(message) {
            losses.add(Loss::CallMoved);
            let calls =
                message.parts.extract_if(.., |part| matches!(part, Part::Call(_))).collect();
            conversation.push(Message {
                role: Role::Assistant,
                parts: calls,
                ..Message::default()
            });
        }
    }
}
