//! A parser's working memory, which passes from one parser of a thread to the next.

use std::cell::Cell;
use std::mem::take;

use super::recent::Keys;
use super::string::Buffer;
use super::{Member, Node};

pub(super) struct Scratch {
    pub text: Buffer,
    // Containers grow on these two stacks, and are allocated once, at their final size.
    pub items: Vec<Node>,
    pub members: Vec<Member>,
    pub keys: Keys,
}

thread_local! {
    static SPARE: Cell<(Buffer, Vec<Node>, Vec<Member>, Keys)> = Cell::default();
}

impl Default for Scratch {
    fn default() -> Self {
        let (text, items, members, keys) = SPARE.take();
        Self { text, items, members, keys }
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        /// A stack with room for more is shrunk.
        const KEPT: usize = 1 << 12;
        let Self { text, items, members, keys } = self;
        items.shrink_to(KEPT);
        members.shrink_to(KEPT);
        SPARE.set((take(text), take(items), take(members), take(keys)));
    }
}
