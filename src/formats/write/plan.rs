//! Prepares a conversation for a writer: assigns ids that the target accepts, and puts a batch's
//! results together after its calls. The pairing does not change.

use foldhash::HashSet;

use super::ids::Ids;
use super::media;
use crate::formats::Losses;
use crate::input::json::{Member, Node, Str};
use crate::model::pairing::{Pairing, pair};
use crate::model::{
    Arguments, Call, Conversation, Flag, Lateness, Loss, Message, Role, ToolResult,
};

/// The key that wraps free-text arguments, for targets that accept only objects.
pub const FREE_TEXT_KEY: &str = "input";

/// What a target requires, and which message metadata it can hold.
pub struct Rules {
    pub id_length: usize,
    pub id_character: fn(char) -> bool,
    pub unique_ids: bool,
    /// True if a result can only be written with its call, even if the source misplaced it.
    pub nests_results: bool,
    /// True if it holds token usage and the model of each reply.
    pub has_usage: bool,
    /// True if it holds times and the `injected` flag.
    pub has_notes: bool,
    pub has_namespaces: bool,
    /// True for a field of a message that the writer keeps, or lists itself.
    pub carries: fn(&Message, &Member) -> bool,
}

impl Rules {
    pub const LAX: Self = Self {
        id_length: usize::MAX,
        id_character: |_| true,
        unique_ids: false,
        nests_results: false,
        has_usage: false,
        has_notes: false,
        has_namespaces: false,
        carries: |_, _| false,
    };

    /// Records a loss for each piece of `message`'s metadata that the target cannot hold.
    pub fn drop_details(
        &self,
        message: &Message,
        conversation: &Conversation,
        losses: &mut Losses,
    ) {
        let is_other_model = conversation.model.is_some() && message.model != conversation.model;
        let has_other_model = message.model.is_some() && is_other_model;
        losses.add_if(message.usage.is_some() && !self.has_usage, Loss::Usage);
        losses.add_if(has_other_model && !self.has_usage, Loss::ReplyModel);
        losses.add_if(message.time.is_some() && !self.has_notes, Loss::MessageTime);
        losses.add_if(message.injected && !self.has_notes, Loss::InjectedMark);
    }
}

pub enum Item<'a> {
    /// A message, with an id for each of its calls.
    Message(&'a Message, Vec<Str>),
    Result(PlannedResult<'a>),
}

pub struct PlannedResult<'a> {
    pub message: &'a Message,
    pub result: &'a ToolResult,
    pub id: Str,
    /// `None` for an orphan.
    pub call: Option<&'a Call>,
}

/// An entry's sort key: the position that it is at or follows, and its rank there.
type Place = (usize, usize);

pub fn prepare<'a>(
    conversation: &'a Conversation,
    rules: &Rules,
    losses: &mut Losses,
) -> Vec<Item<'a>> {
    let pairing = pair(conversation, &conversation.timeline);
    let mut ids = Ids::new(&pairing, rules);
    let call_ids: Vec<Str> = pairing.pairs.iter().map(|pair| ids.of_call(pair, losses)).collect();
    let mut placed = answers(conversation, &pairing, &call_ids, &mut ids, losses);
    let mut call_ids = call_ids.into_iter();
    for (position, message) in conversation.messages().enumerate() {
        let ids = call_ids.by_ref().take(message.calls().count()).collect();
        match &message.role {
            Role::Other(name) => {
                match name.trim() {
                    "" => losses.add(Loss::NoRole),
                    _ => losses.add_named(Loss::Event, name),
                }
                continue;
            }
            Role::Tool if message.results().any(|result| result.flag == Some(Flag::Running)) => {
                losses.add(Loss::Progress);
            }
            Role::Tool => message.calls().for_each(|_| losses.add(Loss::NestedCall)),
            _ => placed.push(((position, 0), Item::Message(message, ids))),
        }
        rules.drop_details(message, conversation, losses);
        let in_results = message.results().flat_map(|result| &result.content);
        message.parts.iter().chain(in_results).for_each(|part| media::drop_options(part, losses));
        for extra in
            message.extras.iter().filter(|e| !e.value.is_array() || !e.value.items().is_empty())
        {
            if !(rules.carries)(message, extra) {
                losses.add_named(Loss::MessageField, &extra.key);
            }
        }
        for call in message.calls() {
            losses.add_if(call.in_text, Loss::CallInText);
            losses.add_if(call.namespace.is_some() && !rules.has_namespaces, Loss::Namespace);
        }
    }
    placed.sort_by_key(|(place, _)| *place);
    placed.into_iter().map(|(_, entry)| entry).collect()
}

/// Places every result. One that is late in a format that forbids it stays late, so that converting
/// does not hide the problem.
fn answers<'a>(
    conversation: &'a Conversation,
    pairing: &Pairing<'a>,
    call_ids: &[Str],
    ids: &mut Ids<'_>,
    losses: &mut Losses,
) -> Vec<(Place, Item<'a>)> {
    let (source, nests) = (conversation.pairing, ids.rules.nests_results);
    let mut placed = Vec::new();
    let mut add = |place, message, result: &'a ToolResult, id, call| {
        if result.flag != Some(Flag::Running) {
            let message = &conversation[message];
            placed.push((place, Item::Result(PlannedResult { message, result, id, call })));
        }
    };
    let mut previous = (usize::MAX, 0);
    // A batch whose results came over several turns has no order to keep.
    let waited = pairing.pairs.iter().filter(|it| it.may_be_late && it.interrupted_by.is_some());
    let spread: HashSet<_> = waited.map(|pair| pair.call.position).collect();
    for (pair, id) in pairing.pairs.iter().zip(call_ids) {
        let Some(result) = pair.result else {
            let is_excused =
                pair.call.item.may_stay_open || conversation[pair.call.message].incomplete;
            losses.add_if(is_excused, Loss::OpenCallCause);
            continue;
        };
        let is_apart = pair.result_came_first() || pair.interrupted_by.is_some();
        let is_flaw = pair.result_came_first()
            || is_apart && source.lateness == Lateness::Forbidden && !pair.may_be_late;
        let is_sorted = source.any_order || spread.contains(&pair.call.position);
        let rank = if is_sorted { pair.call.order } else { result.order };
        let place =
            if is_flaw && !nests { (result.position, 0) } else { (pair.call.position, rank) };
        if is_apart && (nests || !is_flaw) {
            losses.add(Loss::ResultMoved);
        } else if source.any_order && previous.0 == pair.call.position && previous.1 > result.order
        {
            losses.add(Loss::ResultsSorted);
        }
        previous = (pair.call.position, result.order);
        if result.item.tool_name.as_ref().is_some_and(|name| name.text != pair.call.item.name) {
            losses.add(Loss::ResultToolName);
        }
        add(place, result.message, result.item, id.clone(), Some(pair.call.item));
    }
    for stray in &pairing.strays {
        let (result, call) = (stray.result, stray.repeats.map(|index| pairing.pairs[index].call));

        let id = stray.repeats.map(|index| call_ids[index].clone());
        let id = id.unwrap_or_else(|| ids.of_orphan(result.item.call_id.as_ref(), losses));
        let place =
            call.filter(|_| nests).map_or((result.position, 0), |call| (call.position, usize::MAX));
        add(place, result.message, result.item, id, call.map(|call| call.item));
    }
    placed
}

/// Returns a call's arguments as an object, wrapping them if they are not one.
pub fn arguments_object(call: &Call, losses: &mut Losses) -> Node {
    call.arguments.object().unwrap_or_else(|| {
        let is_free = matches!(call.arguments, Arguments::Free(_));
        let key = if is_free { FREE_TEXT_KEY } else { "raw_arguments" };
        losses.add_named(Loss::WrappedArguments, key);
        Node::object([(key, call.arguments.text().as_ref().into())])
    })
}

/// Records the loss of signed or encrypted reasoning, which other providers reject.
pub fn drop_sealed(sealed: usize, losses: &mut Losses) {
    (0..sealed).for_each(|_| losses.add(Loss::SealedReasoning));
}
