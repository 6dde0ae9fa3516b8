//! Aligns a request's messages with those of the previous request and its reply.

use std::ops::Range;

use foldhash::HashMap;
use similar::{Algorithm, DiffOp};

use super::classes::{Class, Classes, call_contents, equal_but_for_ids, have_same_ids};
use crate::model::{Message, Role};

/// Ranges in which the two lists differ. Between hunks they are equal.
pub struct Hunk {
    pub old: Range<usize>,
    pub new: Range<usize>,
    /// True if each range is one message, and they differ only in call ids.
    pub is_renamed: bool,
}

fn hunk(old: Range<usize>, new: Range<usize>) -> Hunk {
    Hunk { old, new, is_renamed: false }
}

/// Diffs the lists. The last hunk reaches the end of both, and may be empty.
/// `ends_with_reply` says that the last of `old` is the previous request's reply.
pub fn hunks(old: &[Class], new: &[Class], ends_with_reply: bool, classes: &Classes) -> Vec<Hunk> {
    let tail = |old_start, new_start| hunk(old_start..old.len(), new_start..new.len());
    if new.starts_with(old) {
        return vec![tail(old.len(), old.len())];
    }
    let Some(sent_at) = ends_with_reply.then(|| resent_reply(old, new, classes)).flatten() else {
        return diff(old, new);
    };
    // A sliding window drops the oldest of equal turns, so match from the reply backwards.
    let (old_head, new_head) = (&old[..old.len() - 1], &new[..sent_at]);
    let renames = !have_same_ids(&classes[old[old_head.len()]], &classes[new[sent_at]]);
    let is_same = |&(&a, &b): &(&Class, &Class)| {
        a == b || renames && equal_but_for_ids(&classes[a], &classes[b])
    };
    let same = old_head.iter().rev().zip(new_head.iter().rev()).take_while(is_same).count();
    let (old_start, new_start) = (old_head.len() - same, sent_at - same);
    let mut hunks = diff(&old_head[..old_start], &new_head[..new_start]);
    let renamed = (old_start..).zip(new_start..sent_at).filter(|&(a, b)| old[a] != new[b]);
    hunks.extend(renamed.map(|(a, b)| Hunk { is_renamed: true, ..hunk(a..a + 1, b..b + 1) }));
    let is_unchanged = usize::from(old[old_head.len()] == new[sent_at]);
    hunks.push(tail(old_head.len() + is_unchanged, sent_at + is_unchanged));
    hunks
}

/// The position in `new` of the reply that ends `old`, if it made calls and is the last turn sent.
fn resent_reply(old: &[Class], new: &[Class], classes: &Classes) -> Option<usize> {
    let (&reply, head) = old.split_last()?;
    classes[reply].calls().next()?;
    let at = new.iter().rposition(|&class| classes[class].role == Role::Assistant)?;
    let (given, sent) = (&classes[reply], &classes[new[at]]);
    // A repeated request ends with an earlier turn, which may look just like the reply.
    let before = new[..at].last().filter(|&&class| classes[class].role == Role::Tool);
    let is_retry = old.starts_with(new) && before.is_some_and(|class| head.last() != Some(class));
    let is_old_turn = || old.windows(2).any(|turn| new[at..].starts_with(turn));
    let is_reply = equal_but_for_ids(given, sent) && (have_same_ids(given, sent) || !is_old_turn());
    (is_reply && !is_retry).then_some(at)
}

fn diff(old: &[Class], new: &[Class]) -> Vec<Hunk> {
    let (mut hunks, mut reached) = (Vec::new(), (0, 0));
    for op in similar::capture_diff_slices(Algorithm::Myers, old, new) {
        if let DiffOp::Equal { old_index, new_index, len } = op {
            hunks.push(hunk(reached.0..old_index, reached.1..new_index));
            reached = (old_index + len, new_index + len);
        }
    }
    hunks.push(hunk(reached.0..old.len(), reached.1..new.len()));
    hunks
}

/// Finds the messages that only changed position. Maps each new index to the old one.
pub fn moves(
    old: &[Class],
    new: &[Class],
    hunks: &[Hunk],
    classes: &Classes,
) -> HashMap<usize, usize> {
    let mut removed: HashMap<Class, Vec<usize>> = HashMap::default();
    let changed = || hunks.iter().filter(|hunk| !hunk.is_renamed);
    for at in changed().flat_map(|hunk| hunk.old.clone()).rev() {
        removed.entry(old[at]).or_default().push(at);
    }
    // At the end of a request, a prompt or a result of the reply is new even if it repeats one.
    let tail = hunks.last().map_or(0, |hunk| hunk.new.start);
    let is_new = |at: usize| {
        let message = &classes[new[at]];
        let calls = || old.last().into_iter().flat_map(|&reply| classes[reply].calls());
        let answers_reply = message.results().any(|it| calls().any(|call| call.id == it.call_id));
        at >= tail && (message.role == Role::User || answers_reply)
    };
    let added = changed().flat_map(|hunk| hunk.new.clone());
    let partner = |at: usize| Some((at, removed.get_mut(&new[at]).filter(|_| !is_new(at))?.pop()?));
    added.filter_map(partner).collect()
}

/// A key that identifies two messages as versions of the same one.
#[derive(PartialEq, Eq, Hash)]
enum Key<'a> {
    Instructions,
    /// The id of the first call, what the calls ask for, or both.
    Calls(Option<&'a str>, Option<String>),
    Result(&'a str),
}

/// A message's keys, the most certain first. `renamed` gives the old id of each renamed call.
fn keys<'a>(message: &'a Message, renamed: &HashMap<&str, &'a str>) -> Vec<Key<'a>> {
    if message.role.gives_instructions() {
        return vec![Key::Instructions];
    }
    if let Some(id) = message.results().find_map(|result| result.call_id.as_deref()) {
        return vec![Key::Result(renamed.get(id).unwrap_or(&id))];
    }
    let Some(id) = message.calls().find_map(|call| call.id.as_deref()) else { return Vec::new() };
    let contents = Some(call_contents(message));
    vec![
        Key::Calls(Some(id), contents.clone()),
        Key::Calls(None, contents),
        Key::Calls(Some(id), None),
    ]
}

/// For each new message of a hunk, finds the index of the old one that it rewrites.
/// `ends_with_reply` says that the last old message is the previous request's reply.
pub fn rewrites(old: &[&Message], new: &[&Message], ends_with_reply: bool) -> Vec<Option<usize>> {
    let mut renamed = HashMap::default();
    let correspond = |(a, b): (&&Message, &&Message)| {
        a.role == b.role && (a.role != Role::Tool || keys(a, &renamed) == keys(b, &renamed))
    };
    if old.len() <= new.len() && old.iter().zip(new).all(correspond) {
        return (0..new.len()).map(|index| (index < old.len()).then_some(index)).collect();
    }
    let mut candidates: HashMap<Key<'_>, Vec<usize>> = HashMap::default();
    for (index, message) in old.iter().enumerate().rev() {
        for key in keys(message, &renamed) {
            candidates.entry(key).or_default().push(index);
        }
    }
    let (mut found, mut is_taken) = (Vec::new(), vec![false; old.len()]);
    for message in new {
        let partner = keys(message, &renamed).into_iter().find_map(|key| {
            let indexes = candidates.get_mut(&key)?;
            std::iter::from_fn(|| indexes.pop()).find(|&index| !is_taken[index])
        });
        if let Some(index) = partner {
            is_taken[index] = true;
            if !have_same_ids(old[index], message) && equal_but_for_ids(old[index], message) {
                let calls = message.calls().zip(old[index].calls());
                renamed.extend(calls.filter_map(|(a, b)| a.id.as_deref().zip(b.id.as_deref())));
            }
        }
        found.push(partner);
    }
    // After a compaction, an assistant's message is more likely the summary than the reply.
    if ends_with_reply && is_taken.last() == Some(&false) {
        let is_only_one_left = is_taken.iter().filter(|&&taken| !taken).count() == 1;
        let is_reply = |&index: &usize| {
            found[index].is_none()
                && new[index].role == Role::Assistant
                && (is_only_one_left || new[index].calls().next().is_some())
        };
        if let Some(index) = (0..new.len()).rfind(is_reply) {
            found[index] = Some(old.len() - 1);
        }
    }
    found
}
