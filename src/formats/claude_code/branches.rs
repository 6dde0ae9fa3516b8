//! Finds the branch that a session ended on. The log also keeps the branches that were rewound.

use foldhash::HashSet;

use super::threads::Line;
use super::{is_injected, is_turn, message_id};
use crate::formats::anthropic::result_ids;
use crate::input::json::Node;

pub(super) struct Live<'a> {
    /// In file order.
    pub records: Vec<&'a Node>,
    pub other_branches: usize,
}

fn answers(record: &Node) -> impl Iterator<Item = &str> {
    record.get("message").into_iter().flat_map(result_ids)
}

/// Collects the ancestors of the last turn, and their calls and results. Parallel calls also fork
/// the tree, with each result under its own call, and are not rewinds.
pub(super) fn live<'a>(lines: &[Line<'a>]) -> Live<'a> {
    let is_leaf = |line: &Line<'_>| is_turn(line.record) && !is_injected(line.record);
    let last_own =
        lines.iter().rposition(|line| is_leaf(line) && line.record.get("teamName").is_none());
    // A team's records are the live branch only where they go on from the session's own.
    let goes_on = |&last: &usize| {
        last_own.is_none_or(|own| {
            std::iter::successors(Some(last), |&at| lines[at].parent).any(|at| at == own)
        })
    };
    let leaf = lines.iter().rposition(is_leaf).filter(goes_on).or(last_own);
    let mut kept = vec![leaf.is_none(); lines.len()];
    let (mut replies, mut answered) = (HashSet::default(), HashSet::default());
    for index in std::iter::successors(leaf, |&index| lines[index].parent) {
        kept[index] = true;
        replies.extend(message_id(lines[index].record));
        answered.extend(answers(lines[index].record).filter(|id| !id.is_empty()));
    }
    let mut other_branches = 0;
    for (index, &Line { record, parent }) in lines.iter().enumerate() {
        if kept[index] {
            continue;
        }
        let has_live_parent = parent.is_none_or(|parent| kept[parent]);
        let belongs = !is_turn(record)
            || is_injected(record)
            || answers(record).any(|id| !answered.contains(id));
        kept[index] =
            has_live_parent && belongs || message_id(record).is_some_and(|id| replies.contains(id));
        other_branches += usize::from(has_live_parent && !kept[index]);
    }
    let records = lines.iter().zip(kept).filter(|(_, kept)| *kept).map(|(line, _)| line.record);
    Live { records: records.collect(), other_branches }
}
