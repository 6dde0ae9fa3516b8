//! Recognises the list items that a request sends again, before they are parsed.

use std::sync::Arc;

use foldhash::HashMap;

use super::{Node, Span};

/// A stretch of the file whose bytes stood earlier in it.
#[derive(Clone, Copy, Debug)]
pub struct Repeat {
    pub offset: u64,
    /// Which distinct item it is.
    pub item: u32,
}

struct Item {
    bytes: Arc<[u8]>,
    node: Node,
    /// The item that last came after this one: our guess for next time.
    next: Option<usize>,
}

pub struct Resends {
    /// The lists that are resent are those directly in an object under this key.
    pub(super) key: &'static str,
    items: Vec<Item>,
    by_bytes: HashMap<Arc<[u8]>, usize>,
    /// The items that lately began a list, newest last.
    heads: Vec<usize>,
    repeats: Vec<Repeat>,
    /// How many items belong to records that were read whole.
    committed: usize,
}

const HEADS_KEPT: usize = 4;

impl Resends {
    pub fn under(key: &'static str) -> Self {
        let by_bytes = HashMap::default();
        Self {
            key,
            items: Vec::new(),
            by_bytes,
            heads: Vec::new(),
            repeats: Vec::new(),
            committed: 0,
        }
    }

    /// Accepts the record just parsed: adds its new items to `items`, and gives its repeats in order.
    pub fn commit(&mut self, items: &mut Vec<Arc<[u8]>>) -> std::vec::Drain<'_, Repeat> {
        items.extend(self.items[self.committed..].iter().map(|item| item.bytes.clone()));
        self.committed = self.items.len();
        self.repeats.drain(..)
    }

    /// Forgets a record that failed to parse, so that its items count as new when they come again.
    pub fn roll_back(&mut self) {
        for item in self.items.drain(self.committed..) {
            self.by_bytes.remove(&item.bytes);
        }
        self.repeats.clear();
    }

    /// The item that `rest` starts with, if it is one of our guesses.
    pub(super) fn recognise(
        &mut self,
        rest: &[u8],
        offset: u64,
        previous: &mut Option<usize>,
    ) -> Option<Node> {
        // A guess may name an item that was rolled back; the bytes decide, so it does no harm.
        let fits = |&index: &usize| {
            self.items.get(index).is_some_and(|item| rest.starts_with(&item.bytes))
        };
        let index = match *previous {
            Some(previous) => self.items[previous].next.filter(fits)?,
            None => self.heads.iter().copied().rfind(fits)?,
        };
        *previous = Some(index);
        Some(self.repeat(index, offset))
    }

    /// Files an item that had to be parsed. It may still turn out to be a repeat.
    pub(super) fn remember(
        &mut self,
        bytes: &[u8],
        node: Node,
        previous: &mut Option<usize>,
    ) -> Node {
        let known = self.by_bytes.get(bytes).copied();
        let index = known.unwrap_or(self.items.len());
        match previous.replace(index) {
            Some(previous) => self.items[previous].next = Some(index),
            None => {
                self.heads.drain(..self.heads.len().saturating_sub(HEADS_KEPT - 1));
                self.heads.push(index);
            }
        }
        if known.is_some() {
            return self.repeat(index, node.span.start);
        }
        let bytes: Arc<[u8]> = bytes.into();
        self.by_bytes.insert(bytes.clone(), index);
        self.items.push(Item { bytes, node: node.clone(), next: None });
        node
    }

    fn repeat(&mut self, index: usize, offset: u64) -> Node {
        let Item { bytes, node, .. } = &self.items[index];
        self.repeats.push(Repeat { offset, item: index as u32 });
        Node {
            span: Span::new(offset, offset + bytes.len() as u64),
            shift: offset - node.span.start,
            value: node.value.clone(),
        }
    }
}
