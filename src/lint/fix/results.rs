//! The fixes that alter the record: moving a result to its call, and adding a placeholder result.

use std::collections::BTreeMap;

use foldhash::HashSet;

use super::FixInput;
use super::items::Item;
use super::lists::{List, result_on_time};
use crate::formats::repair::{Insertion, NewResult};
use crate::input::edit::style::Style;
use crate::input::edit::{self, Edit};
use crate::input::json::{Node, Span};
use crate::model::NO_RESULT;
use crate::model::pairing::Pair;

/// Gives each dangling call a result which says that none was recorded.
pub fn placeholders(input: &FixInput<'_>) -> Vec<Edit> {
    let flagged: HashSet<_> = input.findings.iter().map(|f| (f.conversation, &f.call_id)).collect();
    let mut edits = Vec::new();
    for conversation in input.flagged_conversations() {
        let placeholder = |pair: &Pair<'_>, message: &Node| {
            let call = pair.call.item;
            let is_dangling =
                pair.result.is_none() && flagged.contains(&(Some(conversation.number), &call.id));
            let raw = Item::at(&input.document.values, call.span).filter(|_| is_dangling)?.node();
            let new = NewResult {
                id: call.id.as_deref()?,
                tool: &call.name,
                text: NO_RESULT,
                call: raw,
                message,
            };
            (input.repair?.result)(&new)
        };
        for list in List::all(conversation) {
            for batch in list.batches() {
                let message = list.message(batch[0].call.position);
                let new: Vec<_> =
                    batch.iter().filter_map(|pair| placeholder(pair, message)).collect();
                edits.extend(added(input, &list, batch, new));
            }
        }
    }
    edits
}

/// Moves each result for which `is_misplaced` is true to just after its call.
pub fn moves(input: &FixInput<'_>, is_misplaced: impl Fn(&Pair<'_>) -> bool) -> Vec<Edit> {
    let records = &input.document.values;
    let (mut edits, mut moved) = (Vec::new(), Vec::new());
    for list in input.flagged_conversations().flat_map(List::all) {
        for batch in list.batches() {
            let misplaced = batch.iter().filter(|pair| is_misplaced(pair));
            let items: Vec<_> =
                misplaced.filter_map(|pair| Item::at(records, list.place(pair.result?)?)).collect();
            let nodes = items.iter().map(|item| item.node().clone()).collect();
            if let Some(edit) = added(input, &list, batch, nodes) {
                edits.push(edit);
                moved.extend(items);
            }
        }
    }
    edits.extend(removed(records, moved));
    edits
}

/// The edits that remove `items`, and any message that this would leave with no parts.
fn removed(records: &[Node], items: Vec<Item<'_>>) -> Vec<Edit> {
    let mut by_list: BTreeMap<Span, Vec<Item<'_>>> = BTreeMap::new();
    for item in items {
        by_list.entry(item.siblings[0].span).or_default().push(item);
    }
    let mut emptied = Vec::new();
    by_list.retain(|_, removing| {
        let is_emptied = removing.len() == removing[0].siblings.len();
        let owner =
            removing[0].owner.filter(|_| is_emptied).and_then(|span| Item::at(records, span));
        emptied.extend(owner);
        owner.is_none()
    });
    for item in emptied {
        by_list.entry(item.siblings[0].span).or_default().push(item);
    }
    let without = |removing: Vec<Item<'_>>| {
        let spans: Vec<_> = removing[0].siblings.iter().map(|sibling| sibling.span).collect();
        let indexes: HashSet<_> = removing.iter().map(|item| item.index).collect();
        edit::without(&spans, |index| indexes.contains(&index))
    };
    by_list.into_values().flat_map(without).collect()
}

/// The edit that adds `results` after the batch's last result or, if it has none, where the format
/// puts results.
fn added(
    input: &FixInput<'_>,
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
            let message = Item::at(&input.document.values, list.message(call.position).span)?;
            (input.repair?.place)(&message.siblings[message.index..], call.item, results)?
        }
    };
    let style = |span| Style::of(input.text, span, false);
    Some(match insertion {
        Insertion::After(span, nodes) => {
            let is_record = Item::at(&input.document.values, span)?.owner.is_none();
            let style = Style::of(input.text, span, is_record);
            let mut text = Vec::new();
            for node in nodes {
                text.extend(style.separator.bytes());
                match node.span.len() {
                    0 => text.extend(style.write(&node).bytes()),
                    _ => text.extend(input.bytes(node.span)),
                }
            }
            Edit::insert(span.end, text)
        }
        Insertion::Member { object, key, value } => {
            let alone = style(object.span).write(&Node::object([(key, value)]));
            let written = alone[1..alone.len() - 1].trim();
            let last = object.members().last()?.span();
            match object.member(key) {
                Some(old) => Edit::replace(old.span(), written),
                None => Edit::insert(last.end, style(last).separator + written),
            }
        }
    })
}
