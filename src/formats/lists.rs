//! Finds lists of messages by their shape, whatever wraps them.

use std::borrow::Cow;

use super::{Record, SHAPES, chat};
use crate::json::{Node, Span};

/// How a format's messages are told from other values.
pub(super) struct Shape {
    /// Whether a value could be an entry of the list.
    pub is_entry: fn(&Node) -> bool,
    /// Whether it can be nothing else, even with no call or result.
    pub speaks: fn(&Node) -> bool,
    /// How many calls and results it holds.
    pub traffic: fn(&Node) -> usize,
}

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

impl<'a> Lists<'a> {
    pub fn messages(&self) -> impl Iterator<Item = &Node> {
        self.found.iter().flat_map(|list| list.messages.iter())
    }

    /// Whether the first call or result is spelled in `shape`. `None` if there is neither.
    pub fn calls_in(&self, shape: &Shape) -> Option<bool> {
        let speller = |message| SHAPES.into_iter().find(|shape| (shape.traffic)(message) > 0);
        self.messages().find_map(speller).map(|found| std::ptr::eq(found, shape))
    }
}

impl<'a> List<'a> {
    /// For a value that holds a conversation, but no list.
    pub fn none_in(node: &'a Node) -> Self {
        let (messages, pointer) = (Vec::new().into(), String::new());
        Self { messages, wrappers: vec![node], pointer, span: node.span }
    }

    /// The wrappers and their fields, nearest first: where a log keeps the other half of an
    /// exchange.
    pub fn neighbours(&self) -> impl Iterator<Item = &'a Node> {
        self.wrappers.iter().rev().flat_map(|&wrapper| {
            std::iter::once(wrapper).chain(wrapper.members().iter().map(|member| &member.value))
        })
    }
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

fn is_message(node: &Node) -> bool {
    SHAPES.iter().any(|shape| (shape.is_entry)(node))
}

pub(super) fn is_surely_message(node: &Node) -> bool {
    SHAPES.iter().any(|shape| (shape.speaks)(node)) || is_message(node) && traffic(node) > 0
}

/// A record of a data set may have a role of its own beside its messages.
fn holds_conversation(node: &Node) -> bool {
    !chat::has_content(node) && node.members().iter().any(|m| is_list(m.value.items()))
}

fn is_list(items: &[Node]) -> bool {
    items.iter().any(is_surely_message) && mostly(items.iter(), |item| is_message(item))
}

fn traffic(message: &Node) -> usize {
    SHAPES.iter().map(|shape| (shape.traffic)(message)).max().unwrap_or(0)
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
