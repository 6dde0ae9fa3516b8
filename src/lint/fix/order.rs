//! Puts the results of a batch in the order of its calls.

use super::FixInput;
use super::items::Item;
use super::lists::{List, result_on_time};
use crate::input::edit::Edit;
use crate::input::json::Span;
use crate::model::pairing::Pair;

pub fn edits(input: &FixInput<'_>) -> Vec<Edit> {
    let mut edits = Vec::new();
    for list in input.flagged_conversations().flat_map(List::all) {
        for batch in list.batches().filter(|batch| batch.len() > 1) {
            edits.extend(ordered(input, &list, batch).into_iter().flatten());
        }
    }
    edits
}

/// Swaps a batch's results into call order, keeping whatever lies between them. Late results are
/// left alone, because moving one across a turn would change what the model saw.
fn ordered(input: &FixInput<'_>, list: &List<'_>, batch: &[Pair<'_>]) -> Option<Vec<Edit>> {
    let results = batch.iter().filter_map(result_on_time);
    let wanted: Vec<Span> = results.map(|result| list.place(result)).collect::<Option<_>>()?;
    let is_item = |span: &Span| Item::at(&input.document.values, *span).is_some();
    if wanted.is_sorted() || !wanted.iter().all(is_item) {
        return None;
    }
    let mut places = wanted.clone();
    places.sort();
    let moved = places.into_iter().zip(wanted).filter(|(place, result)| place != result);
    Some(moved.map(|(place, result)| Edit::replace(place, input.bytes(result))).collect())
}
