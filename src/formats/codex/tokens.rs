//! Gives each reply of a rollout its tokens, counting each once.
//!
//! The running total cannot be trusted: a fork inherits its parent's, a resumed session may start
//! again from zero, and an old one may arrive late.

use foldhash::HashSet;

use super::open;
use crate::formats::responses::{Items, gives_task, read_usage};
use crate::input::json::{Node, Str};
use crate::model::Usage;

#[derive(Default)]
pub(super) struct Tokens {
    /// The offset at which a fork's own records start. Its parent's rollout counts those before.
    own_from: u64,
    last_total: Usage,
    totals: HashSet<Usage>,
    responses: HashSet<Str>,
    /// The last reply that had a `token_usage_record`, of which its events are copies.
    recorded: Option<usize>,
}

impl Tokens {
    pub fn new<'a>(records: impl Iterator<Item = &'a Node>) -> Self {
        Self { own_from: own_from(records).unwrap_or(0), ..Self::default() }
    }

    /// Adds what an event or a usage record counts to the last reply.
    pub fn count(&mut self, record: &Node, payload: &Node, items: &mut Items) {
        let at = items.last_reply_at();
        let (more, replaces) = match payload.get("usage") {
            Some(_)
                if payload.string("response_id").is_some_and(|id| !self.responses.insert(id)) =>
            {
                return;
            }
            Some(usage) => (read_usage(usage), std::mem::replace(&mut self.recorded, at) != at),
            None => (self.growth(payload).filter(|_| self.recorded != at), false),
        };
        if let Some((reply, more)) =
            items.last_reply().zip(more).filter(|_| record.span.start >= self.own_from)
        {
            reply.usage = Some(reply.usage.filter(|_| !replaces).unwrap_or_default().plus(more));
        }
    }

    /// The tokens that a `token_count` event adds. `None` if its total has been seen before.
    fn growth(&mut self, event: &Node) -> Option<Usage> {
        let total = read_usage(event.at("/info/total_token_usage")?)
            .filter(|&it| self.totals.insert(it))?;
        let before = std::mem::replace(&mut self.last_total, total);
        let before = if total.input < before.input { Usage::default() } else { before };
        let grown =
            |of: fn(Usage) -> Option<u64>| Some(of(total)?.saturating_sub(of(before).unwrap_or(0)));
        let grown = Usage {
            input: grown(|it| it.input),
            cached: grown(|it| it.cached),
            output: grown(|it| it.output),
        };
        Some(event.at("/info/last_token_usage").and_then(read_usage).unwrap_or(grown))
    }
}

/// For a fork, the offset of its first own record: the task that it was given, or the first turn
/// whose id is newer than the fork's. Ids of UUID version 7 sort by time.
fn own_from<'a>(records: impl Iterator<Item = &'a Node>) -> Option<u64> {
    let mut records = records.filter_map(|record| Some((record.span, open(record)?.1)));
    let (_, meta) = records.next().filter(|(_, meta)| meta.get("forked_from_id").is_some())?;
    let sortable =
        |id: Option<&'a str>| id.filter(|id| id.len() == 36 && id.as_bytes()[14] == b'7');
    let (own_id, is_subagent) = (sortable(meta.str("id")), meta.at("/source/subagent").is_some());
    let mut inherited_to = None;
    for (span, payload) in records {
        let turn = sortable(payload.str("turn_id"))
            .filter(|_| payload.str("type") == Some("task_started"));
        match turn.zip(own_id) {
            Some((turn, own)) if turn < own => inherited_to = Some(u64::MAX),
            Some(_) => return inherited_to.map(|_| span.start),
            None if is_subagent && inherited_to.is_none() && gives_task(payload) => {
                return Some(span.start);
            }
            None => {}
        }
    }
    inherited_to
}
