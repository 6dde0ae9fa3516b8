//! Puts the results of a batch in the order of its calls.

use super::Draft;
use super::items::Entry;
use super::lists::{List, result_on_time};
use crate::input::edit::Edit;
use crate::input::json::Span;
use crate::model::pairing::Pair;

pub fn edits(draft: &Draft<'_>) -> Vec<Edit> {
    let mut edits = Vec::new();
    for list in draft.flagged_conversations().flat_map(List::all) {
        for batch in list.batches().filter(|batch| batch.len() > 1) {
            edits.extend(ordered(draft, &list, batch).into_iter().flatten());
        }
    }
    edits
}

/// The results trade places, so all that lies between them stays. A late one is not among them:
/// to carry it across a turn would change what the model had seen.
fn ordered(draft: &Draft<'_>, list: &List<'_>, batch: &[Pair<'_>]) -> Option<Vec<Edit>> {
    let results = batch.iter().filter_map(result_on_time);
    let wanted: Vec<Span> = results.map(|result| list.place(result)).collect::<Option<_>>()?;
    let is_entry = |span: &Span| Entry::at(&draft.document.values, *span).is_some();
    if wanted.is_sorted() || !wanted.iter().all(is_entry) {
        return None;
    }
    let mut places = wanted.clone();
    places.sort();
    let moved = places.into_iter().zip(wanted).filter(|(place, result)| place != result);
    Some(moved.map(|(place, result)| Edit::replace(place, draft.bytes(result))).collect())
}
