//! Lets the `jsonschema` crate validate a `Node` without copying it.

use std::borrow::Cow;

use jsonschema::{JsonType, json};

use super::budget;
use crate::input::json::{Key, Member, Node, Number, Value};

impl Node {
    /// Converts to a `serde_json` value, whose numbers keep only 64 bits.
    pub fn to_serde(&self) -> serde_json::Value {
        match &self.value {
            Value::Null => serde_json::Value::Null,
            Value::Bool(flag) => (*flag).into(),
            Value::Number(number) => to_number(number).into(),
            Value::String(text) => text.as_str().into(),
            Value::Array(items) => items.iter().map(Node::to_serde).collect(),
            Value::Object(members) => {
                members.iter().map(|m| (m.key.as_str(), m.value.to_serde())).collect()
            }
        }
    }
}

/// Parses a number. One out of range becomes the largest float, and `NaN` becomes a non-integer.
fn to_number(number: &Number) -> serde_json::Number {
    if let Some(whole) = number.exact::<u64>() {
        return whole.into();
    }
    let digits = number.digits();
    let float = || digits.parse::<f64>().ok().filter(|float| !float.is_nan()).unwrap_or(0.5);
    let clamped = || serde_json::Number::from_f64(float().clamp(f64::MIN, f64::MAX));
    digits.parse().ok().or_else(clamped).unwrap_or_else(|| 0.into())
}

#[derive(Debug)]
pub struct Tree;

impl json::Json for Tree {
    type Node<'a> = &'a Node;
    type PreparedKey = Key;
    type StringBuffer = Node;
    // A lookup is a pass over the members too, though a quicker one.
    const MEMBERS_PER_PROPERTY: usize = 2;
    const ACYCLIC: bool = true;

    fn prepare_key(key: &str) -> Key {
        Member::new(key, Node::default()).key
    }

    fn with_string_node<T>(buffer: &mut Node, string: &str, f: impl FnOnce(&Node) -> T) -> T {
        *buffer = string.into();
        f(buffer)
    }
}

pub struct Digits<'a>(&'a Number);

impl json::JsonNumber for Digits<'_> {
    fn as_u64(&self) -> Option<u64> {
        self.0.exact()
    }

    fn as_i64(&self) -> Option<i64> {
        self.0.exact()
    }

    fn as_f64(&self) -> Option<f64> {
        to_number(self.0).as_f64()
    }

    fn as_str(&self) -> Cow<'_, str> {
        self.0.digits().to_string().into()
    }

    fn to_number(&self) -> Cow<'_, serde_json::Number> {
        Cow::Owned(to_number(self.0))
    }
}

impl<'a> json::Node<'a, Tree> for &'a Node {
    type Object = Fields<'a>;
    type Array = &'a [Node];
    type Number = Digits<'a>;

    #[inline]
    fn as_object(&self) -> Option<Fields<'a>> {
        Node::is_object(self).then(|| Fields(if budget::is_spent() { &[] } else { self.members() }))
    }

    fn as_array(&self) -> Option<&'a [Node]> {
        Node::is_array(self).then(|| if budget::is_spent() { &[] } else { self.items() })
    }

    #[inline]
    fn as_string(&self) -> Option<Cow<'a, str>> {
        Node::as_str(self).map(Cow::Borrowed)
    }

    fn as_number(&self) -> Option<Digits<'a>> {
        match &self.value {
            Value::Number(digits) => Some(Digits(digits)),
            _ => None,
        }
    }

    fn as_boolean(&self) -> Option<bool> {
        self.as_bool()
    }

    fn is_null(&self) -> bool {
        Node::is_null(self)
    }

    #[inline]
    fn json_type(&self) -> JsonType {
        match self.value {
            Value::Null => JsonType::Null,
            Value::Bool(_) => JsonType::Boolean,
            Value::Number(_) => JsonType::Number,
            Value::String(_) => JsonType::String,
            Value::Array(_) => JsonType::Array,
            Value::Object(_) => JsonType::Object,
        }
    }

    fn equals_value(&self, expected: &serde_json::Value) -> bool {
        match expected.as_str() {
            Some(text) => Node::as_str(self) == Some(text),
            None => json::cmp::equal(&self.to_serde(), expected),
        }
    }

    /// Only errors call this. They are placed by their paths, and need no copy of the value.
    fn to_value(&self) -> Cow<'a, serde_json::Value> {
        Cow::Owned(budget::count_error())
    }

    fn identity(&self) -> Option<json::NodeIdentity> {
        Some(json::NodeIdentity::new(std::ptr::from_ref::<Node>(self) as usize))
    }
}

pub struct Fields<'a>(&'a [Member]);

impl<'a> json::Object<'a, Tree> for Fields<'a> {
    type Node = &'a Node;
    type MemberName = &'a str;
    type MembersIter = Self;

    fn len(&self) -> usize {
        self.0.len()
    }

    #[inline]
    fn get(&self, key: &Key) -> Option<&'a Node> {
        self.0.iter().rfind(|member| member.key == *key).map(|member| &member.value)
    }

    fn members(&self) -> Self::MembersIter {
        Self(self.0)
    }
}

impl<'a> Iterator for Fields<'a> {
    type Item = (&'a str, &'a Node);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        self.0.split_off_first().map(|member| (member.key.as_str(), &member.value))
    }
}

impl<'a> json::Array<'a, Tree> for &'a [Node] {
    type Node = &'a Node;
    type ElementsIter = std::slice::Iter<'a, Node>;

    fn len(&self) -> usize {
        <[Node]>::len(self)
    }

    fn elements(&self) -> Self::ElementsIter {
        self.iter()
    }

    fn is_unique(&self) -> bool {
        json::unique::is_unique(&self.iter().map(Node::to_serde).collect::<Vec<_>>())
    }
}
