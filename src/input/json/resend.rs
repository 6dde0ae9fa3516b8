//! Recognises array items that a request resends, so that they need not be parsed again.

use std::sync::Arc;

use foldhash::HashMap;

use super::{Node, Span};

/// An array item whose bytes already appeared earlier in the file.
#[derive(Clone, Copy, Debug)]
pub struct Repeat {
    pub offset: u64,
    /// The index of the distinct item that it repeats.
    pub item: u32,
}

struct Item {
    bytes: Arc<[u8]>,
    node: Node,
    /// The item that followed this one last time, and so is predicted to follow it again.
    next: Option<usize>,
}

#[derive(Default)]
pub struct Resends {
    /// The key of the request object. Arrays directly inside that object are checked for repeats.
    pub(super) key: &'static str,
    items: Vec<Item>,
    by_bytes: HashMap<Arc<[u8]>, usize>,
    /// The first items of the most recent arrays, newest last.
    heads: Vec<usize>,
    repeats: Vec<Repeat>,
    /// How many of `items` come from records that parsed successfully.
    committed: usize,
}

const MAX_HEADS: usize = 4;

impl Resends {
    pub fn under(key: &'static str) -> Self {
        Self { key, ..Self::default() }
    }

    /// Accepts the record just parsed: appends its new items to `items` and returns its repeats.
    pub fn commit(&mut self, items: &mut Vec<Arc<[u8]>>) -> std::vec::Drain<'_, Repeat> {
        items.extend(self.items[self.committed..].iter().map(|item| item.bytes.clone()));
        self.committed = self.items.len();
        self.repeats.drain(..)
    }

    /// Forgets a record that failed to parse, so that its items count as new if they appear again.
    pub fn roll_back(&mut self) {
        for item in self.items.drain(self.committed..) {
            self.by_bytes.remove(&item.bytes);
        }
        self.repeats.clear();
    }

    /// Returns a repeat node if `rest` starts with an item predicted to follow `previous`.
    pub(super) fn recognise(
        &mut self,
        rest: &[u8],
        offset: u64,
        previous: &mut Option<usize>,
    ) -> Option<Node> {
        // A prediction may point to a rolled-back item. Comparing the bytes makes that harmless.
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

    /// Records an item that had to be parsed. Returns a repeat node if its bytes were seen before.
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
                self.heads.drain(..self.heads.len().saturating_sub(MAX_HEADS - 1));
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
