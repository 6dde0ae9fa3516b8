//! Finds lists of messages by their shape, whatever wraps them.

use std::borrow::Cow;

use super::Record;
use crate::json::{Node, Span};

#[derive(Default)]
pub(super) struct Lists<'a> {
    /// One a conversation.
    pub found: Vec<List<'a>>,
    /// Values that stand beside conversations and hold none.
    pub others: Vec<&'a Node>,
}

pub(super) struct List<'a> {
    pub messages: Cow<'a, [Node]>,
    /// The objects around the list, outermost first. The last holds it.
    pub wrappers: Vec<&'a Node>,
    /// From the value that holds the conversation. Empty for a bare list.
    pub pointer: String,
    /// That value; all of the file where each message is a value of its own.
    pub span: Span,
}

pub(super) fn find<'a>(records: &[Record<'a>], pointer: Option<&str>) -> Lists<'a> {
    let whole = || records.iter().filter(|record| record.whole).map(|record| record.node);
    let is_loose = |node: &&Node| is_message(node) && !holds_conversation(node);
    if pointer.is_none() && mostly(whole(), is_loose) && whole().any(is_surely_message) {
        let messages = whole().cloned().collect();
        let span = Span::new(0, u64::MAX);
        let list = List { messages, wrappers: Vec::new(), pointer: String::new(), span };
        return Lists { found: vec![list], others: Vec::new() };
    }
    let mut lists = Lists::default();
    let search = |node: &'a Node| match pointer {
        Some(pointer) => list_at(node, pointer),
        None => best_list(node),
    };
    for record in records {
        let items = record.node.items();
        let wraps_records = pointer.is_none_or(|pointer| record.node.at(pointer).is_none())
            && !is_list(items)
            && mostly(items.iter(), |item| search(item).is_some());
        for node in if wraps_records { items } else { std::slice::from_ref(record.node) } {
            match search(node) {
                Some(list) => lists.found.push(list),
                None if record.whole || wraps_records => lists.others.push(node),
                None => {}
            }
        }
    }
    lists
}

fn mostly<T>(items: impl Iterator<Item = T>, test: impl Fn(&T) -> bool) -> bool {
    let (passed, all) =
        items.fold((0, 0), |(n, all), item| (n + usize::from(test(&item)), all + 1));
    passed > 0 && passed * 2 >= all
}

/// A field, in whatever letter case: a slip in a key is a flaw of a message, not another format.
fn loose<'a>(node: &'a Node, key: &str) -> Option<&'a Node> {
    let member = node.members().iter().find(|member| member.key.eq_ignore_ascii_case(key));
    member.map(|member| &member.value)
}

fn is_message(node: &Node) -> bool {
    loose(node, "role").is_some()
}

/// A list of staff has roles too, but no assistant, and its users say nothing.
pub(super) fn is_surely_message(node: &Node) -> bool {
    let role = loose(node, "role").and_then(Node::as_str).unwrap_or_default();
    let is_one_of = |roles: &[&str]| roles.iter().any(|known| known.eq_ignore_ascii_case(role));
    let speaks = ["content", "parts"].iter().any(|key| loose(node, key).is_some());
    is_one_of(&["assistant"])
        || speaks && is_one_of(&["user", "system", "developer", "tool", "human", "model", "ai"])
        || is_message(node) && traffic(node) > 0
}

/// A record of a data set may have a `role` of its own beside its messages.
fn holds_conversation(node: &Node) -> bool {
    loose(node, "content").is_none() && node.members().iter().any(|m| is_list(m.value.items()))
}

fn is_list(items: &[Node]) -> bool {
    items.iter().any(is_surely_message) && mostly(items.iter(), |item| is_message(item))
}

/// How many calls and results a message holds.
fn traffic(message: &Node) -> usize {
    let calls =
        message.get_any(&["tool_calls", "toolCalls"]).map_or(0, |calls| calls.items().len());
    calls + usize::from(message.str("role") == Some("tool"))
}

fn list_at<'a>(root: &'a Node, pointer: &str) -> Option<List<'a>> {
    let list = root.at(pointer).filter(|list| !list.items().is_empty())?;
    let around = pointer.match_indices('/').filter_map(|(end, _)| root.at(&pointer[..end]));
    Some(List {
        messages: list.items().into(),
        wrappers: around.filter(|node| node.is_object()).collect(),
        pointer: pointer.to_owned(),
        span: root.span,
    })
}

/// The list with most calls and results, then most messages; the first of equals.
fn best_list(root: &Node) -> Option<List<'_>> {
    let mut candidates = Vec::new();
    collect_lists(root, &mut candidates);
    let score =
        |list: &&Node| (list.items().iter().map(traffic).sum::<usize>(), list.items().len());
    let best = match candidates[..] {
        [only] => only,
        _ => candidates.into_iter().rev().max_by_key(score)?,
    };
    let pointer = if std::ptr::eq(best, root) { String::new() } else { root.pointer_to(best.span) };
    list_at(root, &pointer)
}

fn collect_lists<'a>(node: &'a Node, lists: &mut Vec<&'a Node>) {
    if is_list(node.items()) {
        return lists.push(node);
    }
    let children = node.items().iter().chain(node.members().iter().map(|member| &member.value));
    children.for_each(|child| collect_lists(child, lists));
}
