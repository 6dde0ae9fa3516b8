//! Finds lists of messages by their shape, whatever wraps them.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::sync::LazyLock;

use super::{COUNTED, Confidence, envelopes, unknown};
use crate::formats::read::fields::loose;
use crate::formats::{FORMATS, Record};
use crate::input::json::{Node, Span};

/// Predicates that recognise a format's messages.
pub struct Shape {
    /// The format's name in findings.
    pub name: &'static str,
    /// True if a value could be an item of the list.
    pub is_entry: fn(&Node) -> bool,
    /// True if a value is certainly a message, even without a call or result.
    pub is_message: fn(&Node) -> bool,
    /// Counts the calls and results in a value.
    pub tool_part_count: fn(&Node) -> usize,
}

/// The shape of each format that has one, in the order in which they are tried: LangChain's, whose
/// messages may hold the calls of any other, and then the most common first.
pub static SHAPES: LazyLock<Vec<&Shape>> = LazyLock::new(|| {
    let mut shapes: Vec<_> = FORMATS.iter().rev().filter_map(|format| format.shape()).collect();
    shapes.dedup_by_key(|shape| shape.name);
    shapes
});

#[derive(Default)]
pub struct Lists<'a> {
    /// One list per conversation.
    pub found: Vec<List<'a>>,
    /// Values between the conversations that hold no messages.
    pub others: Vec<&'a Node>,
    /// If each message is wrapped in its own record: the records without a message.
    pub events: Option<Vec<&'a Node>>,
    /// The shape of each of the first messages that have a call or a result.
    pub(super) shapes: OnceCell<Vec<&'static Shape>>,
}

#[derive(Clone)]
pub struct List<'a> {
    pub messages: Cow<'a, [Node]>,
    /// The objects around the list, outermost first. The last holds it.
    pub wrappers: Vec<&'a Node>,
    /// The list's JSON pointer within its record. Empty for a bare list.
    pub pointer: String,
    /// The span of that record or data set row, or of the file if each message is a record.
    pub span: Span,
    /// True if an array around the list has other items, which are not read.
    pub has_siblings: bool,
}

impl<'a> Lists<'a> {
    pub fn of(found: Vec<List<'a>>) -> Self {
        Self { found, ..Self::default() }
    }

    pub fn messages(&self) -> impl Iterator<Item = &Node> {
        self.found.iter().flat_map(|list| list.messages.iter())
    }

    /// Detects a format by how many messages spell their calls and results in `shape`; the first
    /// breaks a tie. With no calls at all, `has_signs` decides.
    pub fn match_shape(&self, shape: &Shape, has_signs: impl Fn() -> bool) -> Option<Confidence> {
        let shapes = || self.messages().filter_map(shape_of).take(COUNTED).collect();
        let mut fits = self.shapes.get_or_init(shapes).iter().map(|it| it.name == shape.name);
        let Some(first) = fits.next() else { return has_signs().then_some(Confidence::Likely(0)) };
        let score = 3 * usize::from(first) + 2 * fits.filter(|&fits| fits).count();
        (score > 0).then_some(Confidence::Likely(score))
    }
}

/// The shape in which a message's calls and results are spelled, if it has any.
pub fn shape_of(message: &Node) -> Option<&'static Shape> {
    SHAPES.iter().copied().find(|shape| (shape.tool_part_count)(message) > 0)
}

impl<'a> List<'a> {
    /// Makes a list of messages that are spread over the whole file.
    pub fn of_file(messages: Vec<Node>) -> Self {
        let (messages, span) = (messages.into(), Span::new(0, u64::MAX));
        Self { messages, wrappers: Vec::new(), pointer: String::new(), span, has_siblings: false }
    }

    /// Makes an empty list, for a conversation that is not stored as one.
    pub fn none_in(node: &'a Node) -> Self {
        let (messages, pointer) = (Vec::new().into(), String::new());
        Self { messages, wrappers: vec![node], pointer, span: node.span, has_siblings: false }
    }

    /// The wrappers and their field values, nearest first. A log keeps the other half of an
    /// exchange in one of these.
    pub fn neighbours(&self) -> impl Iterator<Item = &'a Node> {
        self.wrappers
            .iter()
            .rev()
            .flat_map(|&wrapper| std::iter::once(wrapper).chain(wrapper.values()))
    }
}

pub fn find<'a>(records: &[Record<'a>], pointer: Option<&str>) -> Lists<'a> {
    let whole = || records.iter().filter(|record| record.whole).map(|record| record.node);
    let is_loose = |node: &&Node| is_entry(node) && !holds_conversation(node);
    if pointer.is_none() && mostly(whole(), is_loose) && whole().any(is_message) {
        return Lists::of(vec![List::of_file(whole().cloned().collect())]);
    }
    let mut lists = Lists::default();
    let search = |node: &'a Node| match pointer {
        Some(pointer) => list_at(node, pointer),
        None if unknown::is_json_schema(node) => None,
        None => best_list(node),
    };
    for record in records {
        let items = record.node.items();
        let wraps_records = pointer.is_none_or(|pointer| record.node.at(pointer).is_none())
            && !is_list(items)
            && mostly(items.iter(), |item| search(item).is_some());
        for node in if wraps_records { items } else { std::slice::from_ref(record.node) } {
            match search(node) {
                Some(list) if list.has_siblings && pointer.is_none() => {
                    add_rows(node, list, record.whole, &mut lists);
                }
                Some(list) => lists.found.push(list),
                None if record.whole || wraps_records => lists.others.push(node),
                None => {}
            }
        }
    }
    if lists.found.is_empty() && pointer.is_none() {
        return envelopes::open(records).unwrap_or(lists);
    }
    lists
}

/// Adds `best`. If it is in a row of an array, and most rows have a list at the same path, adds
/// each row as a conversation. In a damaged record, a row may have lost its list.
fn add_rows<'a>(root: &'a Node, best: List<'a>, is_whole: bool, lists: &mut Lists<'a>) {
    /// The most fields that may surround the rows, since each row reads them again.
    const SHARED_FIELDS: usize = 64;
    let table = best.pointer.match_indices('/').find_map(|(end, _)| {
        let (path, rest) = best.pointer.split_at(end);
        let within = rest[1..].find('/').map_or("", |slash| &rest[slash + 1..]);
        let rows = root.at(path)?.items();
        let has_list = |row: &&Node| row.at(within).is_some_and(|list| is_list(list.items()));
        let alike = rows.iter().filter(has_list).count();
        (alike > 1 && alike * 2 >= rows.len()).then_some((path, rows))
    });
    let Some((path, rows)) = table else { return lists.found.push(best) };
    let mut around: Vec<_> = ancestors(root, path).collect();
    for (index, row) in rows.iter().enumerate() {
        let Some(list) = best_list(row) else {
            lists.others.extend(is_whole.then_some(row));
            continue;
        };
        let first = lists.found.len();
        add_rows(row, list, is_whole, lists);
        for list in &mut lists.found[first..] {
            list.pointer.insert_str(0, &format!("{path}/{index}"));
            list.has_siblings |= around.iter().any(|node| node.items().len() > 1);
            list.wrappers.splice(..0, around.iter().copied().filter(|node| node.is_object()));
            around.retain(|node| node.members().len() <= SHARED_FIELDS);
        }
    }
}

/// The values along `pointer`, outermost first.
fn ancestors<'a>(root: &'a Node, pointer: &str) -> impl Iterator<Item = &'a Node> {
    pointer.match_indices('/').filter_map(move |(end, _)| root.at(&pointer[..end]))
}

fn mostly<T>(items: impl Iterator<Item = T>, test: impl Fn(&T) -> bool) -> bool {
    let (passed, all) =
        items.fold((0, 0), |(n, all), item| (n + usize::from(test(&item)), all + 1));
    passed > 0 && passed * 2 >= all
}

pub fn is_entry(node: &Node) -> bool {
    SHAPES.iter().any(|shape| (shape.is_entry)(node))
}

pub fn is_message(node: &Node) -> bool {
    SHAPES.iter().any(|shape| (shape.is_message)(node))
        || is_entry(node) && tool_part_count(node) > 0
}

/// True if `node` contains a list of messages. A data set row may also have a `role` field.
fn holds_conversation(node: &Node) -> bool {
    loose(node, "content").is_none() && node.members().iter().any(|m| is_list(m.value.items()))
}

fn is_list(items: &[Node]) -> bool {
    let has_tool_part = |item: &Node| is_entry(item) && tool_part_count(item) > 0;
    items.iter().any(is_message)
        && (mostly(items.iter(), |item| is_entry(item)) || items.iter().any(has_tool_part))
}

fn tool_part_count(message: &Node) -> usize {
    SHAPES.iter().map(|shape| (shape.tool_part_count)(message)).max().unwrap_or(0)
}

fn list_at<'a>(root: &'a Node, pointer: &str) -> Option<List<'a>> {
    let list = root.at(pointer).filter(|list| !list.items().is_empty())?;
    Some(List {
        messages: list.items().into(),
        wrappers: ancestors(root, pointer).filter(|node| node.is_object()).collect(),
        pointer: pointer.to_owned(),
        span: root.span,
        has_siblings: ancestors(root, pointer).any(|node| node.items().len() > 1),
    })
}

/// Finds the list with the most calls and results, then the most messages. The first wins a tie.
fn best_list(root: &Node) -> Option<List<'_>> {
    let mut candidates = Vec::new();
    collect_lists(root, &mut candidates);
    let score = |list: &&Node| {
        (list.items().iter().map(tool_part_count).sum::<usize>(), list.items().len())
    };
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
    // The Responses API keeps gaining types of items, which may outnumber the known ones.
    let is_input = |list: &&Node| {
        let is_item = |it: &Node| is_entry(it) || it.get_any(&["type", "id"]).is_some();
        !is_list(list.items())
            && list.items().iter().any(is_message)
            && list.items().iter().all(is_item)
    };
    lists.extend(node.get("input").filter(is_input));
    node.children().for_each(|child| collect_lists(child, lists));
}
