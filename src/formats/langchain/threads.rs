//! Finds the conversations of a file that holds a thread in several states, or in pieces.

use foldhash::HashMap;

use super::{Kind, READER, open};
use crate::formats::Input;
use crate::formats::detect::lists::List;
use crate::input::json::Node;
use crate::model::{Loss, Transcript};

pub(super) fn read(input: &Input<'_>) -> Transcript {
    let (all, others) = (&input.lists().found, &input.lists().others);
    let is_of_trace =
        |node: &Node| node.get_any(&["run_type", "checkpoint_id", "checkpoint", "next"]).is_some();
    let starts_with_result =
        |list: &List<'_>| matches!(list.messages.first().and_then(open), Some((Kind::Tool, _)));
    // A streamed update is an object with one key: the node that gave its messages.
    let is_update =
        |list: &List<'_>| list.wrappers.len() == 2 && list.wrappers[0].members().len() == 1;
    let lists = if all.iter().all(is_update) && all.iter().skip(1).any(starts_with_result) {
        vec![List::of_file(all.iter().flat_map(|list| list.messages.iter().cloned()).collect())]
    } else if all.iter().any(|list| list.wrappers.iter().any(|it| is_of_trace(it))) {
        latest_states(all)
    } else {
        return READER.read(input);
    };
    let strays: Vec<_> = others.iter().copied().filter(|node| !is_of_trace(node)).collect();
    let mut transcript = READER.read_lists(input, &lists, &strays);
    if lists.len() < all.len() || strays.len() < others.len() {
        transcript.conversations.iter_mut().for_each(|it| it.omit(Loss::Envelopes));
    }
    transcript
}

/// Leaves out each list that a longer one starts with, by the ids of their messages.
fn latest_states<'a>(all: &[List<'a>]) -> Vec<List<'a>> {
    fn ids<'l>(list: &'l List<'_>) -> impl Iterator<Item = Option<&'l str>> {
        list.messages.iter().map(|message| open(message)?.1.str("id"))
    }
    let mut longest: HashMap<&str, usize> = HashMap::default();
    for (index, list) in all.iter().enumerate() {
        let Some(first) = ids(list).next().flatten() else { continue };
        let best = longest.entry(first).or_insert(index);
        if list.messages.len() > all[*best].messages.len() {
            *best = index;
        }
    }
    let is_earlier = |index: usize| {
        let best = ids(&all[index]).next().flatten().map_or(index, |first| longest[first]);
        best != index && ids(&all[index]).zip(ids(&all[best])).all(|(own, other)| own == other)
    };
    (0..all.len()).filter(|&index| !is_earlier(index)).map(|index| all[index].clone()).collect()
}
