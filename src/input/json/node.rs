//! The JSON tree. Cloning any node is cheap: strings and containers are shared.

use std::sync::Arc;

use super::{Key, Number};

pub type Str = smol_str::SmolStr;

/// A byte range in a file's text, counted after decompression and decoding to UTF-8.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub start: u64,
    pub end: u64,
}

impl Span {
    pub fn new(start: u64, end: u64) -> Self {
        Self { start, end }
    }

    pub fn len(self) -> usize {
        (self.end - self.start) as usize
    }

    pub fn contains(self, other: Span) -> bool {
        self.start <= other.start && other.end <= self.end
    }

    /// The least span that contains both. An empty span has no place, and adds nothing.
    pub fn cover(self, other: Span) -> Self {
        match (self.len(), other.len()) {
            (0, _) => other,
            (_, 0) => self,
            _ => Self::new(self.start.min(other.start), self.end.max(other.end)),
        }
    }

    fn shifted(self, by: u64) -> Self {
        Self::new(self.start + by, self.end + by)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Node {
    /// Empty for a node that was constructed rather than parsed.
    pub span: Span,
    /// For a repeat (a value whose bytes are identical to an earlier value's), the distance in
    /// bytes back to the first copy, whose children and their spans it shares. Otherwise zero.
    pub shift: u64,
    pub value: Value,
}

#[derive(Clone, Debug, Default)]
pub enum Value {
    #[default]
    Null,
    Bool(bool),
    Number(Number),
    String(Str),
    Array(Arc<[Node]>),
    /// In file order, repeated keys included.
    Object(Arc<[Member]>),
}

#[derive(Clone, Debug)]
pub struct Member {
    pub key: Key,
    /// Replace it with [`Self::with_value`], since the key's span is stored relative to this one's.
    pub value: Node,
}

// Members take most of the memory that a log does.
const _: () = assert!(size_of::<Member>() <= 56);

impl Member {
    pub fn new(key: impl Into<Str>, value: impl Into<Node>) -> Self {
        Self::at(key.into(), Span::default(), value.into())
    }

    pub fn at(key: Str, key_span: Span, value: Node) -> Self {
        Self { key: Key::new(key, key_span, value.span.start), value }
    }

    /// The span of the key, including its quotes.
    pub fn key_span(&self) -> Span {
        self.key.span(self.value.span.start)
    }

    /// The span from the key to the end of the value.
    pub fn span(&self) -> Span {
        Span::new(self.key_span().start, self.value.span.end)
    }

    pub fn with_value(&self, value: Node) -> Self {
        Self::at(self.key.text(), self.key_span(), value)
    }
}

impl Node {
    pub fn object<K: Into<Str>>(members: impl IntoIterator<Item = (K, Node)>) -> Self {
        Self::from_members(members.into_iter().map(|(key, value)| Member::new(key, value)))
    }

    pub fn from_members(members: impl IntoIterator<Item = Member>) -> Self {
        Value::Object(members.into_iter().collect()).into()
    }

    pub fn array(items: impl IntoIterator<Item = Node>) -> Self {
        Value::Array(items.into_iter().collect()).into()
    }

    /// A copy of this object with `key` set to `value`. A new key goes at the end.
    pub fn with(&self, key: &str, value: Node) -> Self {
        let mut members = self.members().to_vec();
        match members.iter_mut().rfind(|member| member.key == key) {
            Some(member) => *member = member.with_value(value),
            None => members.push(Member::new(key, value)),
        }
        Self::from_members(members)
    }

    /// A copy of this object without `keys`.
    pub fn without(&self, keys: &[&str]) -> Self {
        let kept = self.members().iter().filter(|member| !keys.contains(&member.key.as_str()));
        Self::from_members(kept.cloned())
    }

    pub fn is_repeat(&self) -> bool {
        self.shift != 0
    }

    pub fn is_null(&self) -> bool {
        matches!(self.value, Value::Null)
    }

    pub fn is_object(&self) -> bool {
        matches!(self.value, Value::Object(_))
    }

    pub fn is_array(&self) -> bool {
        matches!(self.value, Value::Array(_))
    }

    pub fn as_str(&self) -> Option<&str> {
        self.as_string().map(Str::as_str)
    }

    /// Like `as_str`, but returns the shared string, which is cheap to clone.
    pub fn as_string(&self) -> Option<&Str> {
        match &self.value {
            Value::String(text) => Some(text),
            _ => None,
        }
    }

    pub fn as_bool(&self) -> Option<bool> {
        match self.value {
            Value::Bool(flag) => Some(flag),
            _ => None,
        }
    }

    /// The value as an integer, even if it is written as `3.0`.
    pub fn as_i64(&self) -> Option<i64> {
        let Value::Number(number) = &self.value else { return None };
        number.exact().or_else(|| {
            let float: f64 = number.digits().parse().ok()?;
            (float.fract() == 0.0 && float.abs() < 9e15).then_some(float as i64)
        })
    }

    pub fn as_u64(&self) -> Option<u64> {
        self.as_i64()?.try_into().ok()
    }

    /// The items of an array, or an empty slice for any other value.
    pub fn items(&self) -> &[Node] {
        match &self.value {
            Value::Array(items) => items,
            _ => &[],
        }
    }

    /// The items of an array, or any other value as the only item.
    pub fn one_or_many(&self) -> &[Node] {
        if self.is_array() { self.items() } else { std::slice::from_ref(self) }
    }

    /// The members of an object, or an empty slice for any other value.
    pub fn members(&self) -> &[Member] {
        match &self.value {
            Value::Object(members) => members,
            _ => &[],
        }
    }

    /// The values of an object's members.
    pub fn values(&self) -> impl Iterator<Item = &Node> {
        self.members().iter().map(|member| &member.value)
    }

    /// The items of an array, or the values of an object's members.
    pub fn children(&self) -> impl Iterator<Item = &Node> {
        self.items().iter().chain(self.values())
    }

    /// The member named `key`, even if null. Of duplicate keys the last wins, as in other parsers.
    #[inline]
    pub fn member(&self, key: &str) -> Option<&Member> {
        self.members().iter().rev().find(|member| member.key == key)
    }

    /// The value of field `key`. `null` counts as absent, since SDKs write it for unset fields.
    #[inline]
    pub fn get(&self, key: &str) -> Option<&Node> {
        self.member(key).map(|member| &member.value).filter(|value| !value.is_null())
    }

    /// The value of the first of `keys` that is present.
    pub fn get_any(&self, keys: &[&str]) -> Option<&Node> {
        keys.iter().find_map(|key| self.get(key))
    }

    #[inline]
    pub fn str(&self, key: &str) -> Option<&str> {
        self.get(key)?.as_str()
    }

    pub fn string(&self, key: &str) -> Option<Str> {
        self.get(key)?.as_string().cloned()
    }

    /// A field's items; empty unless the field is an array.
    pub fn list(&self, key: &str) -> &[Node] {
        self.get(key).map_or(&[], Node::items)
    }

    /// Follows a JSON pointer (RFC 6901).
    pub fn at(&self, pointer: &str) -> Option<&Node> {
        let (mut node, mut rest) = (self, pointer);
        while !rest.is_empty() {
            let token;
            rest = rest.strip_prefix('/')?;
            (token, rest) = rest.split_at(rest.bytes().take_while(|&byte| byte != b'/').count());
            node = match &node.value {
                Value::Array(items) => items.get(token.parse::<usize>().ok()?)?,
                _ if token.bytes().any(|byte| byte == b'~') => {
                    &node.member(&token.replace("~1", "/").replace("~0", "~"))?.value
                }
                _ => &node.member(token)?.value,
            };
        }
        Some(node)
    }

    /// Walks down to the innermost value that contains `span`, yielding each value on the way with
    /// its key or index. A span inside a key leads to that key's value.
    fn descend(&self, mut span: Span) -> impl Iterator<Item = (Str, &Node)> {
        let mut node = self;
        std::iter::from_fn(move || {
            span = Span::new(span.start.checked_sub(node.shift)?, span.end - node.shift);
            let (items, members) = (node.items(), node.members());
            let index = items.partition_point(|item| item.span.end <= span.start);
            let step = match items.get(index) {
                Some(item) => item.span.contains(span).then(|| (index.to_string().into(), item))?,
                None => {
                    let index = members.partition_point(|m| m.value.span.end <= span.start);
                    let member = members.get(index)?;
                    member.span().contains(span).then(|| (member.key.text(), &member.value))?
                }
            };
            node = step.1;
            Some(step)
        })
    }

    /// The innermost value that contains `span`, and its key or index.
    pub fn innermost(&self, span: Span) -> (Str, &Node) {
        self.descend(span).last().unwrap_or((Str::default(), self))
    }

    /// The start of `span` or, if it is inside a repeat, the matching offset in the first copy.
    pub fn origin_of(&self, span: Span) -> u64 {
        span.start - self.descend(span).map(|(_, node)| node.shift).sum::<u64>()
    }

    /// The JSON pointer of the innermost value that contains `span`.
    pub fn pointer_to(&self, span: Span) -> String {
        let escape = |token: Str| format!("/{}", token.replace('~', "~0").replace('/', "~1"));
        self.descend(span).map(|(token, _)| escape(token)).collect()
    }

    /// A copy of this node. For a repeat, child spans are moved from the first copy to the repeat.
    pub fn in_place(&self) -> Node {
        if self.is_repeat() { self.relocated(&|span| span) } else { self.clone() }
    }

    /// A copy without repeats, in which each span has gone through `place`.
    pub fn relocated(&self, place: &dyn Fn(Span) -> Span) -> Node {
        self.moved(self.span, self.shift, place)
    }

    fn moved(&self, span: Span, by: u64, place: &dyn Fn(Span) -> Span) -> Node {
        let child = |node: &Node| node.moved(node.span.shifted(by), by + node.shift, place);
        let value = match &self.value {
            Value::Array(items) => Value::Array(items.iter().map(child).collect()),
            Value::Object(members) => {
                let moved = |it: &Member| {
                    Member::at(it.key.text(), place(it.key_span().shifted(by)), child(&it.value))
                };
                Value::Object(members.iter().map(moved).collect())
            }
            other => other.clone(),
        };
        Node { span: place(span), shift: 0, value }
    }

    /// The offset of the first copy of this value. It is the same for all its repeats.
    pub fn first_offset(&self) -> u64 {
        self.span.start - self.shift
    }

    /// The JSON type for use in messages: "a string", "an object" and so on.
    pub fn kind(&self) -> &'static str {
        match self.value {
            Value::Null => "null",
            Value::Bool(_) => "a boolean",
            Value::Number(_) => "a number",
            Value::String(_) => "a string",
            Value::Array(_) => "an array",
            Value::Object(_) => "an object",
        }
    }
}

/// Compares JSON values, ignoring spans and key order.
impl PartialEq for Node {
    fn eq(&self, other: &Self) -> bool {
        match (&self.value, &other.value) {
            (Value::Null, Value::Null) => true,
            (Value::Bool(a), Value::Bool(b)) => a == b,
            (Value::Number(a), Value::Number(b)) => a == b,
            (Value::String(a), Value::String(b)) => a == b,
            (Value::Array(a), Value::Array(b)) => Arc::ptr_eq(a, b) || a == b,
            (Value::Object(a), Value::Object(b)) => Arc::ptr_eq(a, b) || same_members(a, b),
            _ => false,
        }
    }
}

fn same_members(a: &[Member], b: &[Member]) -> bool {
    fn sorted(members: &[Member]) -> Vec<(&Str, &Node)> {
        let mut pairs: Vec<_> = members.iter().map(|m| (&*m.key, &m.value)).collect();
        pairs.sort_by_key(|(key, _)| *key);
        pairs
    }
    a.len() == b.len() && sorted(a) == sorted(b)
}

impl From<Value> for Node {
    fn from(value: Value) -> Self {
        Self { span: Span::default(), shift: 0, value }
    }
}

impl From<&str> for Node {
    fn from(text: &str) -> Self {
        Value::String(text.into()).into()
    }
}

impl From<String> for Node {
    fn from(text: String) -> Self {
        Value::String(text.into()).into()
    }
}

impl From<Str> for Node {
    fn from(text: Str) -> Self {
        Value::String(text).into()
    }
}

impl From<bool> for Node {
    fn from(flag: bool) -> Self {
        Value::Bool(flag).into()
    }
}

impl From<u64> for Node {
    fn from(number: u64) -> Self {
        Value::Number(number.into()).into()
    }
}
