//! The two spellings of the keys that tie calls to results.

use crate::input::json::{Member, Node, Span};
use crate::model::{Problem, ProblemKind, Transcript};
use crate::text::quote;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Snake,
    Camel,
}

/// Each key in snake_case and in camelCase.
const KEYS: [[&str; 2]; 2] = [["tool_calls", "toolCalls"], ["tool_call_id", "toolCallId"]];

/// The key for a result's tool name, and the key that the other dialect's name is moved to if both
/// are present. This makes a round trip lossless.
const RESULT_KEYS: [[&str; 2]; 2] = [["name", "toolName"], ["tool_name", "name"]];

impl Dialect {
    pub fn calls_key(self) -> &'static str {
        KEYS[0][self as usize]
    }

    pub fn call_id_key(self) -> &'static str {
        KEYS[1][self as usize]
    }

    pub fn tool_name_key(self) -> &'static str {
        RESULT_KEYS[0][self as usize]
    }

    fn other(self) -> Self {
        if self == Self::Snake { Self::Camel } else { Self::Snake }
    }

    fn name(self) -> &'static str {
        if self == Self::Snake { "snake_case" } else { "camelCase" }
    }

    fn of_member(member: &Member) -> Option<Self> {
        let spells = |dialect: &Self| KEYS.iter().any(|key| member.key == key[*dialect as usize]);
        [Self::Snake, Self::Camel].into_iter().find(spells).filter(|_| !member.value.is_null())
    }

    /// Detects a message's dialect. `None` if it is spelled the same in both.
    pub fn of(message: &Node) -> Option<Self> {
        message.members().iter().find_map(Self::of_member)
    }

    /// The dialect of most messages. The first message breaks a tie.
    pub fn of_most<'a>(messages: impl Iterator<Item = &'a Node>) -> Option<Self> {
        let mut dialects = messages.filter_map(Self::of);
        let first = dialects.next()?;
        let lead: isize = dialects.map(|dialect| if dialect == first { 1 } else { -1 }).sum();
        Some(if lead >= -1 { first } else { first.other() })
    }

    /// Lists the keys of `message` to rename for this dialect, with their new names. A key whose
    /// new name is taken is skipped, so that nothing is overwritten.
    pub fn respellings(self, message: &Node, from: Self) -> Vec<(&Member, &'static str)> {
        let is_result = message.str("role") == Some("tool") && from != self;
        let keys = KEYS.iter().chain(RESULT_KEYS.iter().filter(|_| is_result));
        let mut found: Vec<_> = keys
            .filter_map(|key| {
                Some((message.member(key[self.other() as usize])?, key[self as usize]))
            })
            .collect();
        let leaving: Vec<&str> = found.iter().map(|(member, _)| member.key.as_str()).collect();
        found.retain(|(_, name)| message.member(name).is_none() || leaving.contains(name));
        found
    }
}

/// Reports the first key in `messages` that is not in `dialect`.
pub fn mixed_dialects<'a>(
    mut messages: impl Iterator<Item = &'a Node>,
    dialect: Dialect,
) -> Option<Problem> {
    let is_foreign = |member: &&Member| Dialect::of_member(member) == Some(dialect.other());
    let member = messages.find_map(|message| message.members().iter().find(is_foreign))?;
    let wanted = KEYS.iter().find(|key| key.contains(&member.key.as_str()))?[dialect as usize];
    Some(Problem::new(
        ProblemKind::MixedDialect,
        member.key_span(),
        format!(
            "{} is {}, in a {} transcript",
            quote(&member.key),
            dialect.other().name(),
            dialect.name()
        ),
        format!("write `{wanted}`; `turnlint check --fix` renames every such key"),
    ))
}

/// The keys to respell so that a transcript has one dialect, resent copies included, in file order.
pub fn respellings(transcript: &Transcript) -> Vec<(Span, &'static str)> {
    if !transcript.problems.iter().any(|problem| problem.kind == ProblemKind::MixedDialect) {
        return Vec::new();
    }
    let to =
        if transcript.format == Some(super::CAMEL.name) { Dialect::Camel } else { Dialect::Snake };
    let mut found = Vec::new();
    for conversation in &transcript.conversations {
        let sent = conversation.requests.iter().flat_map(|request| request.sent.items());
        for message in conversation.pool.iter().map(|message| &message.raw).chain(sent) {
            let keys = to.respellings(message, Dialect::of(message).unwrap_or(to));
            found.extend(keys.into_iter().map(|(member, name)| {
                let key = member.key_span();
                (Span::new(key.start + message.shift, key.end + message.shift), name)
            }));
        }
    }
    found.sort_unstable();
    found.dedup();
    found
}
