//! Matches results to calls, in time linear in their number.

use std::collections::VecDeque;

use foldhash::HashMap;
use smallvec::SmallVec;

use super::{Call, Conversation, Flag, MessageId, Part, Role, ToolResult};

/// A call or a result, with its position.
#[derive(Debug)]
pub struct Placed<'a, T> {
    pub item: &'a T,
    pub message: MessageId,
    /// The message's index in the list that was paired.
    pub position: usize,
    /// A running count of calls and results, which also orders the parts of one message.
    pub order: usize,
}

impl<T> Clone for Placed<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Placed<'_, T> {}

/// One call, with its result if it got one.
#[derive(Debug)]
pub struct Pair<'a> {
    pub call: Placed<'a, Call>,
    pub result: Option<Placed<'a, ToolResult>>,
    /// The first user or assistant turn between the call and its result.
    pub interrupted_by: Option<MessageId>,
    /// True if such a turn is no flaw: the call allows it, or has reported that it is running.
    pub may_be_late: bool,
    /// An earlier pair whose call has the same id, and whether it was still open.
    pub same_id: Option<(usize, IdUse)>,
}

impl<'a> Pair<'a> {
    fn answer(&mut self, result: Placed<'a, ToolResult>) {
        self.may_be_late |= result.item.flag == Some(Flag::Running);
        self.result = Some(result);
    }

    pub fn result_came_first(&self) -> bool {
        self.result.is_some_and(|result| result.order < self.call.order)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IdUse {
    Open,
    Answered,
}

/// A result that belongs to no pair.
#[derive(Debug)]
pub struct Stray<'a> {
    pub result: Placed<'a, ToolResult>,
    /// The answered pair that has the same id. `None` for an orphan.
    pub repeats: Option<usize>,
}

#[derive(Debug, Default)]
pub struct Pairing<'a> {
    /// In call order: pair `n` is step `n + 1`.
    pub pairs: Vec<Pair<'a>>,
    pub strays: Vec<Stray<'a>>,
}

/// Pairs the calls and results of `messages`: the timeline, or what one request sent.
pub fn pair<'a>(conversation: &'a Conversation, messages: &[MessageId]) -> Pairing<'a> {
    let mut matcher = Matcher::default();
    matcher.ids.reserve(messages.len() / 2);
    matcher.pairing.pairs.reserve(messages.len() / 2);
    let mut order = 0;
    for (position, &message) in messages.iter().enumerate() {
        for part in &conversation[message].parts {
            order += 1;
            match part {
                Part::Call(item) => {
                    matcher.call(Placed { item, message, position, order }, conversation)
                }
                Part::Result(item) => matcher.result(Placed { item, message, position, order }),
                _ => {}
            }
        }
    }
    let mut pairing = matcher.finish();
    mark_interruptions(&mut pairing, conversation, messages);
    pairing
}

#[derive(Default)]
struct IdState {
    calls: SmallVec<[usize; 2]>,
    /// How many of `calls`, from the first, are no longer open.
    answered: usize,
    last: usize,
}

impl IdState {
    fn open(&self) -> &[usize] {
        &self.calls[self.answered..]
    }

    fn close_oldest(&mut self) -> Option<usize> {
        self.open().first().copied().inspect(|_| self.answered += 1)
    }
}

#[derive(Default)]
struct Matcher<'a> {
    pairing: Pairing<'a>,
    ids: HashMap<&'a str, IdState>,
    /// Results whose id or call is missing, each with the number of calls before it.
    unmatched: Vec<(Placed<'a, ToolResult>, usize)>,
}

impl<'a> Matcher<'a> {
    fn call(&mut self, call: Placed<'a, Call>, conversation: &Conversation) {
        let index = self.pairing.pairs.len();
        let mut same_id = None;
        if let Some(id) = &call.item.id {
            let state = self.ids.entry(id).or_insert(IdState { last: index, ..IdState::default() });
            if state.last != index {
                // Once its id is used again, a discarded call can get no result.
                let is_discarded = |&open: &usize| {
                    let message = self.pairing.pairs[open].call.message;
                    message != call.message && conversation[message].discarded
                };
                while state.open().last().is_some_and(is_discarded) {
                    state.calls.pop();
                }
                let usage = if state.open().is_empty() { IdUse::Answered } else { IdUse::Open };
                same_id = Some((state.last, usage));
            }
            state.calls.push(index);
            state.last = index;
        }
        let may_be_late = call.item.may_be_late;
        self.pairing.pairs.push(Pair {
            call,
            result: None,
            interrupted_by: None,
            may_be_late,
            same_id,
        });
    }

    fn result(&mut self, result: Placed<'a, ToolResult>) {
        let Some(state) = result.item.call_id.as_deref().and_then(|id| self.ids.get_mut(id)) else {
            return self.unmatched.push((result, self.pairing.pairs.len()));
        };
        let is_progress = result.item.flag == Some(Flag::Running);
        let Some(&index) = state.open().first() else {
            let stray = Stray { result, repeats: Some(state.last) };
            return self.pairing.strays.extend((!is_progress).then_some(stray));
        };
        if !is_progress {
            state.close_oldest();
        }
        self.pairing.pairs[index].answer(result);
    }

    /// Pairs the results that no open call matched by id: with a later call of that id, or by
    /// position. Where the format has no ids, the oldest open call to the result's tool goes first.
    fn finish(mut self) -> Pairing<'a> {
        /// How many open calls are searched for a name.
        const COMPARED: usize = 256;
        let pairs = &mut self.pairing.pairs;
        let mut by_position = Vec::new();
        for (result, calls_before) in self.unmatched {
            match result.item.call_id.as_deref().and_then(|id| self.ids.get_mut(id)) {
                None => by_position.push((result, calls_before)),
                Some(state) => match state.close_oldest() {
                    Some(index) if pairs[index].result.is_none() => {
                        pairs[index].result = Some(result)
                    }
                    _ => self.pairing.strays.push(Stray { result, repeats: None }),
                },
            }
        }
        // The open calls of the latest batch that has any, with an id and without.
        let mut open: [VecDeque<usize>; 2] = Default::default();
        let (mut seen, mut batch) = (0, None);
        for (result, calls_before) in by_position {
            for (index, pair) in pairs.iter().enumerate().take(calls_before).skip(seen) {
                if pair.result.is_none() {
                    if batch.replace(pair.call.position) != Some(pair.call.position) {
                        open = Default::default();
                    }
                    open[usize::from(pair.call.item.id.is_none())].push_back(index);
                }
            }
            seen = calls_before;
            let [with_id, without_id] = &mut open;
            let earlier_has_id =
                with_id.front().is_some_and(|a| without_id.front().is_none_or(|b| a < b));
            let calls =
                if result.item.call_id.is_none() && earlier_has_id { with_id } else { without_id };
            let name = result.item.tool_name.as_ref().filter(|_| result.item.anonymous);
            let has_name =
                |&index: &usize| name.is_some_and(|it| it.text == pairs[index].call.item.name);
            let at = calls.iter().take(COMPARED).position(has_name).unwrap_or(0);
            match calls.get(at) {
                Some(&index) => pairs[index].answer(result),
                None => self.pairing.strays.push(Stray { result, repeats: None }),
            }
            if result.item.flag != Some(Flag::Running) {
                calls.remove(at);
            }
        }
        self.pairing.strays.sort_by_key(|stray| stray.result.order);
        self.pairing
    }
}

fn mark_interruptions(
    pairing: &mut Pairing<'_>,
    conversation: &Conversation,
    messages: &[MessageId],
) {
    let is_turn = |&position: &usize| {
        matches!(conversation[messages[position]].role, Role::User | Role::Assistant)
    };
    let turns: Vec<usize> = (0..messages.len()).filter(is_turn).collect();
    for pair in &mut pairing.pairs {
        let next_turn = turns.get(turns.partition_point(|&turn| turn <= pair.call.position));
        if let (Some(&turn), Some(result)) = (next_turn, pair.result) {
            pair.interrupted_by = (turn < result.position).then(|| messages[turn]);
        }
    }
}
