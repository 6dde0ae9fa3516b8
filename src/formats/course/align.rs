//! Lines a request's messages up with those of the request before it.

use std::ops::Range;

use foldhash::HashMap;
use similar::{Algorithm, DiffOp};

use super::classes::Class;
use crate::model::{Message, Role};

/// A stretch in which the two lists differ. Between such stretches they are the same.
pub(super) struct Gap {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

pub(super) fn gaps(old: &[Class], new: &[Class]) -> Vec<Gap> {
    let same = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    if same == old.len() {
        return vec![Gap { old: same..same, new: same..new.len() }];
    }
    let (old_rest, new_rest) = (same..old.len(), same..new.len());
    let mut gaps = Vec::new();
    let mut reached = (same, same);
    for op in similar::capture_diff(Algorithm::Myers, old, old_rest, new, new_rest) {
        if let DiffOp::Equal { old_index, new_index, len } = op {
            gaps.push(Gap { old: reached.0..old_index, new: reached.1..new_index });
            reached = (old_index + len, new_index + len);
        }
    }
    gaps.push(Gap { old: reached.0..old.len(), new: reached.1..new.len() });
    gaps
}

/// What makes two messages versions of one, whatever their text.
#[derive(PartialEq, Eq, Hash)]
enum Identity<'a> {
    Instructions,
    Asks(&'a str),
    Answers(&'a str),
}

fn identity(message: &Message) -> Option<Identity<'_>> {
    let answers = || message.results().find_map(|r| r.call_id.as_deref()).map(Identity::Answers);
    let asks = || message.calls().find_map(|call| call.id.as_deref()).map(Identity::Asks);
    let instructions = message.role.gives_instructions().then_some(Identity::Instructions);
    instructions.or_else(answers).or_else(asks)
}

/// For each new message of a gap, the old one that it is a rewrite of.
/// `ends_with_reply`: the last old message is the reply that the last request got.
pub(super) fn rewrites(
    old: &[&Message],
    new: &[&Message],
    ends_with_reply: bool,
) -> Vec<Option<usize>> {
    let mut found = vec![None; new.len()];
    let stand_alike = |(a, b): (&&Message, &&Message)| {
        a.role == b.role && (a.role != Role::Tool || identity(a) == identity(b))
    };
    if old.len() <= new.len() && old.iter().zip(new).all(stand_alike) {
        (0..old.len()).for_each(|index| found[index] = Some(index));
        return found;
    }
    let mut unpaired: HashMap<Identity<'_>, Vec<usize>> = HashMap::default();
    for (index, message) in old.iter().enumerate().rev() {
        identity(message).into_iter().for_each(|key| unpaired.entry(key).or_default().push(index));
    }
    for (partner, message) in found.iter_mut().zip(new) {
        *partner = identity(message).and_then(|key| unpaired.get_mut(&key)?.pop());
    }
    // After a compaction, an assistant's message is more likely the summary than the reply.
    let reply = old.len().checked_sub(1).filter(|_| ends_with_reply);
    let unpaired_old = old.len() - found.iter().flatten().count();
    if reply.is_some() && !found.contains(&reply) {
        let is_reply = |&index: &usize| {
            let calls = new[index].calls().next().is_some();
            found[index].is_none()
                && new[index].role == Role::Assistant
                && (calls || unpaired_old == 1)
        };
        if let Some(index) = (0..new.len()).rfind(is_reply) {
            found[index] = reply;
        }
    }
    found
}
