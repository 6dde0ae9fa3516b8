//! The fixes that alter the record: moving a result to its call, and standing in for one.

use std::collections::BTreeMap;

use foldhash::HashSet;

use super::Draft;
use super::items::Entry;
use super::lists::{List, result_on_time};
use crate::analysis::NO_RESULT;
use crate::formats::repair::{Insertion, NewResult};
use crate::input::edit::style::Style;
use crate::input::edit::{self, Edit};
use crate::input::json::{Member, Node, Span};
use crate::model::Conversation;
use crate::model::pairing::{self, Pair};

/// Gives each dangling call a result which says that none was recorded.
pub fn stand_ins(draft: &Draft<'_>) -> Vec<Edit> {
    let flagged: HashSet<_> = draft.findings.iter().map(|f| (f.conversation, &f.call_id)).collect();
    let mut edits = Vec::new();
    for conversation in draft.flagged_conversations() {
        let never_answered = never_answered(conversation);
        let stand_in = |pair: &Pair<'_>, message: &Node| {
            let call = pair.call.item;
            let is_dangling = pair.result.is_none()
                && never_answered.contains(call.id.as_deref()?)
                && flagged.contains(&(Some(conversation.number), &call.id));
            let raw = Entry::at(&draft.document.values, call.span).filter(|_| is_dangling)?.node();
            let new = NewResult {
                id: call.id.as_deref()?,
                tool: &call.name,
                text: NO_RESULT,
                call: raw,
                message,
            };
            (draft.repair?.result)(&new)
        };
        for list in List::all(conversation) {
            for batch in list.batches() {
                let message = list.message(batch[0].call.position);
                let new: Vec<_> = batch.iter().filter_map(|pair| stand_in(pair, message)).collect();
                edits.extend(added(draft, &list, batch, new));
            }
        }
    }
    edits
}

/// Where a compaction dropped a result, one was recorded, and a stand-in would be untrue.
fn never_answered(conversation: &Conversation) -> HashSet<&str> {
    let pairs = pairing::pair(conversation, &conversation.timeline).pairs;
    let unanswered = pairs.into_iter().filter(|pair| pair.result.is_none());
    unanswered.filter_map(|pair| pair.call.item.id.as_deref()).collect()
}

pub fn late(draft: &Draft<'_>) -> Vec<Edit> {
    moves(draft, |pair| pair.interrupted_by.is_some())
}

pub fn early(draft: &Draft<'_>) -> Vec<Edit> {
    moves(draft, |pair| pair.result_came_first())
}

fn moves(draft: &Draft<'_>, is_misplaced: impl Fn(&Pair<'_>) -> bool) -> Vec<Edit> {
    let records = &draft.document.values;
    let (mut edits, mut moved) = (Vec::new(), Vec::new());
    for list in draft.flagged_conversations().flat_map(List::all) {
        for batch in list.batches() {
            let misplaced = batch.iter().filter(|pair| is_misplaced(pair));
            let entries: Vec<_> = misplaced
                .filter_map(|pair| Entry::at(records, list.place(pair.result?)?))
                .collect();
            let nodes = entries.iter().map(|entry| entry.node().clone()).collect();
            if let Some(edit) = added(draft, &list, batch, nodes) {
                edits.push(edit);
                moved.extend(entries);
            }
        }
    }
    edits.extend(removed(records, moved));
    edits
}

/// A message that would be left with no parts goes too.
fn removed(records: &[Node], entries: Vec<Entry<'_>>) -> Vec<Edit> {
    let mut by_list: BTreeMap<Span, Vec<Entry<'_>>> = BTreeMap::new();
    for entry in entries {
        by_list.entry(entry.siblings[0].span).or_default().push(entry);
    }
    let mut emptied = Vec::new();
    by_list.retain(|_, going| {
        let is_emptied = going.len() == going[0].siblings.len();
        let owner = going[0].owner.filter(|_| is_emptied).and_then(|span| Entry::at(records, span));
        emptied.extend(owner);
        owner.is_none()
    });
    for entry in emptied {
        by_list.entry(entry.siblings[0].span).or_default().push(entry);
    }
    let without = |going: Vec<Entry<'_>>| {
        let spans: Vec<_> = going[0].siblings.iter().map(|sibling| sibling.span).collect();
        let indexes: HashSet<_> = going.iter().map(|entry| entry.index).collect();
        edit::without(&spans, |index| indexes.contains(&index))
    };
    by_list.into_values().flat_map(without).collect()
}

/// Puts `results` after those that the batch has, or where the format wants its first.
fn added(
    draft: &Draft<'_>,
    list: &List<'_>,
    batch: &[Pair<'_>],
    results: Vec<Node>,
) -> Option<Edit> {
    if results.is_empty() {
        return None;
    }
    let last_result = batch.iter().filter_map(result_on_time).max_by_key(|result| result.order);
    let insertion = match last_result {
        Some(result) => Insertion::After(list.place(result)?, results),
        None => {
            let call = batch.last()?.call;
            let message = Entry::at(&draft.document.values, list.message(call.position).span)?;
            (draft.repair?.place)(&message.siblings[message.index..], call.item, results)?
        }
    };
    let style = |span| Style::of(draft.text, span, false);
    Some(match insertion {
        Insertion::After(span, nodes) => {
            let is_record = Entry::at(&draft.document.values, span)?.owner.is_none();
            let style = Style::of(draft.text, span, is_record);
            let mut text = Vec::new();
            for node in nodes {
                text.extend(style.separator.bytes());
                match node.span.len() {
                    0 => text.extend(style.write(&node).bytes()),
                    _ => text.extend(draft.bytes(node.span)),
                }
            }
            Edit::insert(span.end, text)
        }
        Insertion::Member { object, key, value } => {
            let alone = style(object.span).write(&Node::object([(key, value)]));
            let written = alone[1..alone.len() - 1].trim();
            let whole = |member: &Member| Span::new(member.key_span.start, member.value.span.end);
            let last = whole(object.members().last()?);
            match object.member(key) {
                Some(old) => Edit::replace(whole(old), written),
                None => Edit::insert(last.end, style(last).separator + written),
            }
        }
    })
}
