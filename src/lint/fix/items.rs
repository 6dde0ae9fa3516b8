//! Finds a value, and the list that holds it, by its span.

use crate::input::json::{Node, Span};

/// An item of a list, or a top-level record.
#[derive(Clone, Copy)]
pub struct Item<'a> {
    pub siblings: &'a [Node],
    pub index: usize,
    /// The item that holds the list. `None` for a record.
    pub owner: Option<Span>,
}

impl<'a> Item<'a> {
    /// Finds the item at exactly `span`. It does not look inside repeats.
    pub fn at(records: &'a [Node], span: Span) -> Option<Self> {
        let (mut siblings, mut owner) = (records, None);
        loop {
            let index = siblings.partition_point(|item| item.span.end <= span.start);
            let mut node = siblings.get(index).filter(|item| item.span.contains(span))?;
            if node.span == span {
                return Some(Self { siblings, index, owner });
            }
            owner = Some(node.span);
            while node.is_object() && !node.is_repeat() {
                let members = node.members();
                let index = members.partition_point(|member| member.value.span.end <= span.start);
                node = &members.get(index)?.value;
            }
            siblings = node.items();
        }
    }

    pub fn node(self) -> &'a Node {
        &self.siblings[self.index]
    }
}
