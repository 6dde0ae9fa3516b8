//! A JSON value that a stream sends in pieces.

use std::collections::BTreeMap;

use foldhash::HashMap;

use crate::input::json::{Member, Node, Span, Str};
use crate::model::Text;

/// The pieces of each string that was joined. A secret can be split over several.
pub type Joined = Vec<Vec<Text>>;

#[derive(Default)]
pub struct Draft {
    /// The value as it was set. Adding to it moves its content to the other fields.
    value: Node,
    pieces: Vec<Text>,
    items: BTreeMap<u64, Draft>,
    /// Each with its place among the others.
    members: HashMap<Str, (usize, Draft)>,
}

impl Draft {
    pub fn of(value: &Node) -> Self {
        Self { value: value.clone(), ..Self::default() }
    }

    pub fn set(&mut self, value: impl Into<Node>) {
        *self = Self::of(&value.into());
    }

    pub fn is_unset(&self) -> bool {
        self.value.is_null() && self.pieces.is_empty() && self.len() + self.members.len() == 0
    }

    /// Sets each member of `object`. A null does not replace a value.
    pub fn update(&mut self, object: &Node) {
        for member in object.members() {
            let own = self.member(&member.key);
            if !member.value.is_null() {
                own.set(member.value.clone());
            }
        }
    }

    pub fn member(&mut self, key: &str) -> &mut Self {
        if self.members.is_empty() {
            let given = self.value.members().iter().enumerate();
            let given = given.map(|(place, it)| (it.key.text(), (place, Self::of(&it.value))));
            self.members = given.collect();
        }
        let place = self.value.members().len() + self.members.len();
        &mut self.members.entry(key.into()).or_insert_with(|| (place, Self::default())).1
    }

    /// The item at `index`. Indexes may have gaps, which are closed at the end.
    pub fn item(&mut self, index: u64) -> &mut Self {
        if self.items.is_empty() {
            self.items = (0..).zip(self.value.items().iter().map(Self::of)).collect();
        }
        self.items.entry(index).or_default()
    }

    fn len(&self) -> usize {
        self.items.len().max(self.value.items().len())
    }

    pub fn push(&mut self, item: &Node) {
        self.item(self.len() as u64).set(item.clone());
    }

    /// Adds a string to the end of this one.
    pub fn append(&mut self, piece: &Node) {
        if self.pieces.is_empty() {
            self.pieces.extend(Text::of(&self.value));
        }
        self.pieces.extend(Text::of(piece));
    }

    /// True if this string is `text` and nothing more.
    pub fn is_text(&self, text: &str) -> bool {
        let rest =
            self.pieces.iter().try_fold(text, |rest, it| rest.strip_prefix(it.text.as_str()));
        rest == Some("")
    }

    /// Builds the value. Its span covers all the pieces that it was made from.
    pub fn finish(self, joined: &mut Joined) -> Node {
        let Self { value, pieces, items, members } = self;
        let text = (!pieces.is_empty()).then(|| {
            let text: String = pieces.iter().map(|piece| piece.text.as_str()).collect();
            let span = pieces.iter().map(|piece| piece.span).fold(Span::default(), Span::cover);
            joined.push(pieces);
            Node { span, ..text.into() }
        });
        let node = if !members.is_empty() {
            let mut members: Vec<_> = members.into_iter().collect();
            members.sort_unstable_by_key(|(_, (place, _))| *place);
            Node::from_members(
                members.into_iter().map(|(key, (_, it))| Member::new(key, it.finish(joined))),
            )
        } else if !items.is_empty() {
            // Content can come both as parts and as text, which is then the last part.
            let text = text.map(|text| Node::object([("type", "text".into()), ("text", text)]));
            Node::array(items.into_values().map(|item| item.finish(joined)).chain(text))
        } else {
            return text.unwrap_or(value);
        };
        Node { span: node.children().map(|child| child.span).fold(value.span, Span::cover), ..node }
    }
}
