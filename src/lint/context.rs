//! The context passed to rules, which computes once what several of them need.

use std::cell::OnceCell;

use super::fix::{self, Fix};
use super::{Finding, RuleSettings};
use crate::analysis::{Extent, Run, Vocabulary};
use crate::input::Document;
use crate::input::json::{Node, Span};
use crate::model::pairing::{Pair, Pairing, Placed, pair};
use crate::model::{
    Call, Conversation, Lateness, ProblemKind, Request, Role, ToolResult, Toolset, Transcript,
};
use crate::privacy::Scan;
use crate::text::quote;

/// One file, as rules and reports see it.
#[derive(Clone, Copy)]
pub struct FileContext<'a> {
    pub document: &'a Document,
    pub transcript: &'a Transcript,
    pub settings: &'a RuleSettings,
    pub vocabulary: &'a Vocabulary,
    pub cache: &'a dyn Cache,
}

impl<'a> FileContext<'a> {
    /// A finding for each of the reader's problems of this kind.
    pub fn problems(self, kind: ProblemKind) -> impl Iterator<Item = Finding> + use<'a> {
        self.transcript.problems.iter().filter(move |it| it.kind == kind).map(Finding::from)
    }
}

/// The costly results that the engine computes on first use and keeps.
pub trait Cache {
    fn scan(&self) -> &Scan;
    fn run(&self, conversation: &Conversation, extent: Extent) -> &Run;
}

/// One conversation of a file.
pub struct Context<'a> {
    pub file: FileContext<'a>,
    pub conversation: &'a Conversation,
    pub timeline: Scope<'a>,
    arguments: OnceCell<Vec<Option<Node>>>,
    run: OnceCell<Option<&'a Run>>,
}

/// The paired calls and results of the timeline, or of what one request sent.
pub struct Scope<'a> {
    pub file: FileContext<'a>,
    pub conversation: &'a Conversation,
    pub request: Option<&'a Request>,
    pub pairing: Pairing<'a>,
    /// The positions of the batches whose results a fix may move.
    pub(super) movable: OnceCell<foldhash::HashSet<usize>>,
}

impl<'a> Context<'a> {
    pub(super) fn new(file: FileContext<'a>, conversation: &'a Conversation) -> Self {
        let pairing = pair(conversation, &conversation.timeline);
        let timeline =
            Scope { file, conversation, request: None, pairing, movable: OnceCell::new() };
        Self { file, conversation, timeline, arguments: OnceCell::new(), run: OnceCell::new() }
    }

    /// The run, as far as it may show an answer to be wrong. `None` if no answer is at stake.
    pub fn run(&self) -> Option<&'a Run> {
        let Self { file, conversation, .. } = *self;
        let extent = || Extent::at_stake(conversation, file.vocabulary);
        *self.run.get_or_init(|| Some(file.cache.run(conversation, extent()?)))
    }

    /// The requests whose calls and results may pair differently than in the timeline.
    pub(super) fn rearranged_requests(&self) -> impl Iterator<Item = Scope<'a>> + use<'a> {
        let Self { file, conversation, .. } = *self;
        let ids = move |id| conversation[id].calls().map(|call| &call.id);
        let is_rearranged = move |request: &&Request| {
            let changes = &request.changes;
            let differs = !changes.dropped.is_empty()
                || !changes.moved.is_empty()
                || !changes.restored.is_empty()
                || !request.messages.ends_with(&changes.new)
                || changes.rewritten.iter().any(|edit| ids(edit.before).ne(ids(edit.after)));
            // Such a request is not the whole history, so it need not pair by itself.
            let is_partial = request.stored > 0 || conversation.has_gap_in(request.span);
            differs && !is_partial
        };
        // No API checks the calls that replies have in their text.
        let mut calls = conversation.pool.iter().flat_map(|message| message.calls());
        let is_checked = calls.next().is_none_or(|call| !call.in_text);
        conversation.requests.iter().filter(move |it| is_checked && is_rearranged(it)).map(
            move |request| {
                let pairing = pair(conversation, &request.messages);
                Scope {
                    file,
                    conversation,
                    request: Some(request),
                    pairing,
                    movable: OnceCell::new(),
                }
            },
        )
    }

    /// Each call, with its arguments if they are an object. Those of an incomplete reply are left out.
    pub fn calls(&self) -> impl Iterator<Item = (Placed<'a, Call>, Option<Node>)> {
        let calls = self.timeline.pairing.pairs.iter().map(|pair| pair.call);
        let parse = |call: Placed<'a, Call>| call.item.arguments.object();
        // Only a conversation with tools has a second reader, and a long log has none.
        let has_tools = !self.conversation.tools.is_empty();
        let kept =
            has_tools.then(|| self.arguments.get_or_init(|| calls.clone().map(parse).collect()));
        calls
            .enumerate()
            .filter(|(_, call)| !self.conversation[call.message].incomplete)
            .map(move |(at, call)| (call, kept.map_or_else(|| parse(call), |all| all[at].clone())))
    }

    /// The tools that were available when the call was made.
    pub fn tools_for(&self, call: Placed<'a, Call>) -> &'a Toolset {
        let requests = &self.conversation.requests;
        let index = requests.partition_point(|request| request.span.end <= call.item.span.start);
        let answered = requests.get(index).filter(|request| request.reply.contains(&call.message));
        answered.map_or(&self.conversation.tools, |request| &request.tools)
    }
}

impl Scope<'_> {
    /// Returns `fix` if it can edit the results of this pair's batch.
    pub fn fix_for(&self, pair: &Pair<'_>, fix: Fix) -> Option<Fix> {
        fix::can_edit(self, pair).then_some(fix)
    }

    pub fn call_span(&self, call: Placed<'_, Call>) -> Span {
        self.place(call, call.item.span)
    }

    pub fn result_span(&self, result: Placed<'_, ToolResult>) -> Span {
        self.place(result, result.item.span)
    }

    /// Maps `span` to this request's copy of the message. In the timeline it is unchanged.
    fn place<T>(&self, placed: Placed<'_, T>, span: Span) -> Span {
        let copy = self.request.and_then(|request| request.sent.items().get(placed.position));
        let Some(copy) = copy.map(Node::in_place) else { return span };
        let pointer = self.conversation[placed.message].raw.pointer_to(span);
        copy.at(&pointer).unwrap_or(&copy).span
    }

    /// The end of a message: " in request 4", or nothing for the timeline.
    pub fn in_request(&self) -> String {
        self.request.map(|request| format!(" in request {}", request.number)).unwrap_or_default()
    }

    /// True if a damaged span lies where this pair's result should be.
    pub fn result_may_be_lost(&self, pair: &Pair<'_>) -> bool {
        let Conversation { gaps, timeline, pairing, .. } = self.conversation;
        let after = gaps.partition_point(|gap| gap.end < pair.call.item.span.end);
        let Some(gap) = gaps.get(after).filter(|_| self.request.is_none()) else { return false };
        let later = timeline[pair.call.position + 1..].iter().map(|&id| &self.conversation[id]);
        pairing.lateness == Lateness::Allowed
            || !later
                .take_while(|message| message.span().start < gap.start)
                .any(|message| message.role == Role::Assistant)
    }

    /// True if a damaged span lies where this result's call could be.
    pub fn call_may_be_lost(&self, result: Placed<'_, ToolResult>) -> bool {
        let first = self.conversation.gaps.first();
        self.request.is_none() && first.is_some_and(|gap| gap.start < result.item.span.start)
    }
}

/// Describes a call as "call `c4` to `search`", leaving out an id or name that it lacks.
pub fn name_call(call: &Call) -> String {
    let id = call.id.as_deref().map_or("the call".into(), |id| format!("call {}", quote(id)));
    if call.name.is_empty() { id } else { format!("{id} to {}", quote(&call.name)) }
}
