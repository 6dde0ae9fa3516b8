//! What fixes need to know about a format: how a result is written, and where it goes.

use crate::input::json::{Node, Span};
use crate::model::Call;

#[derive(Clone, Copy)]
pub struct Repair {
    /// Writes a result. `None` for a kind of call whose result is not text.
    pub result: fn(&NewResult<'_>) -> Option<Node>,
    /// Places the first results of a batch. It is given the list's items from the message with the
    /// calls onwards, and the last call.
    pub place: for<'a> fn(&'a [Node], &Call, Vec<Node>) -> Option<Insertion<'a>>,
}

pub struct NewResult<'a> {
    pub id: &'a str,
    pub tool: &'a str,
    pub text: &'a str,
    /// The call and its message, as the file has them.
    pub call: &'a Node,
    pub message: &'a Node,
}

/// Where new results go.
pub enum Insertion<'a> {
    /// As items after the one at this span.
    After(Span, Vec<Node>),
    /// In this member of an object, which may not have it yet.
    Member { object: &'a Node, key: &'static str, value: Node },
}

impl Insertion<'_> {
    /// Puts `parts` in a new message of `role`, after `message`.
    pub fn in_message(message: &Node, role: &str, parts: Vec<Node>) -> Self {
        let new = Node::object([("role", role.into()), ("content", Node::array(parts))]);
        Self::After(message.span, vec![new])
    }
}
