//! A conversation: a pool of messages, their timeline, and the requests that sent them.

use std::ops::Index;
use std::sync::Arc;

use super::{Header, Loss, Message, Usage};
use crate::input::json::{Member, Node, Span, Str};

/// A message's index in its conversation's pool.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MessageId(pub u32);

#[derive(Clone, Debug, Default)]
pub struct Conversation {
    /// The conversation's number in its file, from 1.
    pub number: usize,
    /// The conversation's own header, in formats where each has one. It overrides the file's.
    pub header: Option<Arc<Header>>,
    /// Each message once, however many requests resent it, and each rewritten version.
    pub pool: Vec<Message>,
    /// What happened, in order: each message as it was first seen.
    pub timeline: Vec<MessageId>,
    /// Empty where the format records messages and not requests.
    pub requests: Vec<Request>,
    /// The available tools. With requests, every tool that any of them had.
    pub tools: Toolset,
    pub model: Option<Str>,
    /// Request settings such as `temperature`, under the names that they were recorded with.
    pub settings: Vec<Member>,
    /// The wrapper's fields other than messages, tools and settings.
    pub extras: Vec<Member>,
    /// The tokens of the whole run, where the file gives a total that its messages do not.
    pub total_usage: Option<Usage>,
    pub pairing: PairingRules,
    /// Unreadable ranges of the file, which may hold this conversation's calls and results.
    pub gaps: Vec<Span>,
    /// For a subagent's conversation, the id of the call that started it.
    pub started_by: Option<Str>,
    /// Notes for every view to show, such as that rewound branches are left out.
    pub remarks: Vec<Remark>,
    /// Kinds of things that the file holds and the model does not, for conversions to list.
    pub omitted: Vec<Loss>,
    /// The top-level value or values that hold the conversation.
    pub span: Span,
}

impl Conversation {
    /// Adds a message to the pool, but not to the timeline.
    pub fn store(&mut self, message: Message) -> MessageId {
        self.pool.push(message);
        MessageId(self.pool.len() as u32 - 1)
    }

    /// Adds a message at the end of the timeline.
    pub fn push(&mut self, message: Message) -> MessageId {
        let id = self.store(message);
        self.timeline.push(id);
        id
    }

    /// Notes, once, that the file holds something that the model does not.
    pub fn omit(&mut self, what: Loss) {
        if !self.omitted.contains(&what) {
            self.omitted.push(what);
        }
    }

    /// True if an unreadable range touches `span`.
    pub fn has_gap_in(&self, span: Span) -> bool {
        let next = self.gaps.get(self.gaps.partition_point(|gap| gap.end < span.start));
        next.is_some_and(|gap| gap.start <= span.end)
    }

    /// The spans of its records: one for each request, or else one for all.
    pub fn spans(&self) -> impl Iterator<Item = Span> {
        let whole = self.requests.is_empty().then_some(self.span);
        self.requests.iter().map(|request| request.span).chain(whole)
    }

    /// The model that the conversation names, or else the first that a message names.
    pub fn model_name(&self) -> Option<&Str> {
        self.model.as_ref().or_else(|| self.messages().find_map(|message| message.model.as_ref()))
    }

    /// The tokens of the whole run, with each reply counted once.
    pub fn usage(&self) -> Usage {
        let sum = match &self.requests[..] {
            [] => self.messages().filter_map(|message| message.usage).reduce(Usage::plus),
            requests => requests.iter().filter_map(|request| request.usage).reduce(Usage::plus),
        };
        self.total_usage.or(sum).unwrap_or_default()
    }

    /// The timeline's messages.
    pub fn messages(&self) -> impl DoubleEndedIterator<Item = &Message> {
        self.timeline.iter().map(|&id| &self[id])
    }
}

impl Request {
    /// True if the reply ended because it reached the token limit.
    pub fn is_cut_off(&self) -> bool {
        matches!(self.finish_reason.as_deref(), Some("length" | "max_tokens" | "max_output_tokens"))
    }
}

impl Index<MessageId> for Conversation {
    type Output = Message;

    fn index(&self, id: MessageId) -> &Message {
        &self.pool[id.0 as usize]
    }
}

/// Something that a reader of the conversation should know.
#[derive(Clone, Debug)]
pub enum Remark {
    /// This many turns were rolled back.
    RolledBack(usize),
    /// The log holds this many rewound paths beside the live one.
    Rewound(usize),
    /// This many subagents are logged in other files.
    SubagentsElsewhere(usize),
    SubagentRollout,
    /// It is a subagent's, and no call in the file started it.
    SubagentUnlinked,
    /// The run continues in the file of this name.
    ContinuesIn(String),
    /// It continues a conversation that the provider stores.
    ContinuesStored,
}

/// How strictly a format ties results to calls.
#[derive(Clone, Copy, Debug, Default)]
pub struct PairingRules {
    pub lateness: Lateness,
    /// True if a batch's results are logged as they finish, so that their order is not checked.
    pub any_order: bool,
    /// True if it continues a stored conversation, which may hold the call of a result.
    pub continues: bool,
}

/// How a format treats a turn between a call and its result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Lateness {
    /// The format's consumers reject it.
    #[default]
    Forbidden,
    /// The format allows it, but converting it to a stricter one will not.
    Unportable,
    Allowed,
}

/// One call to the model's API, with its response.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// From 1, among the requests that could be read.
    pub number: usize,
    /// The `seq` that the recording gives it, with its span.
    pub sequence: Option<(i64, Span)>,
    /// How many messages of the previous request and its reply the provider puts ahead of
    /// `messages`. It is 0 unless the provider stores the conversation.
    pub stored: usize,
    pub messages: Vec<MessageId>,
    /// This request's copy of each of `messages`, as an array. Null if they could not be read.
    pub sent: Node,
    /// Shared with the request before when nothing changed.
    pub tools: Toolset,
    pub model: Option<Str>,
    pub settings: Vec<Member>,
    /// In ISO 8601.
    pub time: Option<Str>,
    /// The HTTP status of the response.
    pub status: Option<u64>,
    /// The messages of the response. Usually one; none if the request failed.
    pub reply: Vec<MessageId>,
    pub finish_reason: Option<Str>,
    /// True if the reply was streamed, and broke off.
    pub is_incomplete: bool,
    pub usage: Option<Usage>,
    pub changes: Changes,
    pub raw_request: Node,
    pub raw_response: Node,
    pub span: Span,
}

/// How a request differs from the one before it, with that one's reply.
#[derive(Clone, Debug, Default)]
pub struct Changes {
    /// Messages that join the timeline here. The last reply, sent back, is not among them.
    pub new: Vec<MessageId>,
    pub rewritten: Vec<Rewrite>,
    pub dropped: Vec<MessageId>,
    /// Messages that an earlier request dropped and this one sends again.
    pub restored: Vec<MessageId>,
    /// Earlier messages that this request sends in another order.
    pub moved: Vec<MessageId>,
    /// The last reply came back with other text or calls.
    pub reply_changed: Option<Rewrite>,
}

#[derive(Clone, Copy, Debug)]
pub struct Rewrite {
    /// The timeline message that both are versions of.
    pub original: MessageId,
    pub before: MessageId,
    pub after: MessageId,
}

pub type Toolset = Arc<[Tool]>;

#[derive(Clone, Debug, Default)]
pub struct Tool {
    pub name: Str,
    /// The group that it is in. Two groups may have tools of one name.
    pub namespace: Option<Str>,
    pub description: Option<Str>,
    /// The JSON Schema of its arguments.
    pub parameters: Option<Node>,
    pub kind: ToolKind,
    pub raw: Node,
}

impl Tool {
    /// True if two lists hold the same definitions in the same order.
    pub fn are_same(a: &[Self], b: &[Self]) -> bool {
        a.iter().map(|tool| &tool.raw).eq(b.iter().map(|tool| &tool.raw))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ToolKind {
    /// Takes a JSON object.
    #[default]
    Function,
    FreeText,
    /// Defined by the provider, and unknown to other providers.
    BuiltIn,
}
