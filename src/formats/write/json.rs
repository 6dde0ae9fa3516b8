//! Builds the JSON values that several writers need.

use super::media;
use crate::formats::Losses;
use crate::input::json::{Member, Node};
use crate::model::{Loss, Media, Part};

/// An object whose values are all strings.
pub fn strings(fields: &[(&str, &str)]) -> Node {
    Node::object(fields.iter().map(|&(key, value)| (key, Node::from(value))))
}

/// An event, or a part of one, with this `type` and these other members.
pub fn typed<const N: usize>(kind: &str, members: [(&str, Node); N]) -> Node {
    Node::object([("type", kind.into())].into_iter().chain(members))
}

/// The members whose value is not `None`.
pub fn present<const N: usize>(members: [(&str, Option<Node>); N]) -> Vec<Member> {
    members.into_iter().filter_map(|(key, value)| Some(Member::new(key, value?))).collect()
}

/// An object of the members whose value is not `None`.
pub fn object<const N: usize>(members: [(&str, Option<Node>); N]) -> Node {
    Node::from_members(present(members))
}

/// Like [`object`], but `None` if it would be empty.
pub fn nonempty_object<const N: usize>(members: [(&str, Option<Node>); N]) -> Option<Node> {
    Some(object(members)).filter(|object| !object.members().is_empty())
}

/// An array of `items`, or `None` if there are none.
pub fn nonempty_array(items: impl IntoIterator<Item = Node>) -> Option<Node> {
    Some(Node::array(items)).filter(|array| !array.items().is_empty())
}

/// Writes message content as a list of parts, and records a loss for each that cannot be written.
/// A single text part becomes a plain string, and so do several if `joins_text` is set.
pub fn content<'a>(
    parts: impl IntoIterator<Item = &'a Part>,
    text_type: &str,
    joins_text: bool,
    losses: &mut Losses,
    attachment: impl Fn(&Media, &mut Losses) -> Option<Node>,
) -> Node {
    let write = |part| write_part(part, text_type, losses, &attachment);
    let written: Vec<Node> = parts.into_iter().filter_map(write).collect();
    match written.iter().map(|part| part.str("text")).collect::<Option<Vec<_>>>() {
        Some(texts) if texts.len() < 2 || joins_text => texts.join("\n").into(),
        _ => Node::array(written),
    }
}

/// Writes a text part, or a media part that `attachment` accepts. Any other is recorded as a loss.
pub fn write_part(
    part: &Part,
    text_type: &str,
    losses: &mut Losses,
    attachment: impl Fn(&Media, &mut Losses) -> Option<Node>,
) -> Option<Node> {
    losses.add_if(matches!(part, Part::Refusal(_)), Loss::RefusalAsText);
    let node = match part {
        Part::Text(text) | Part::Refusal(text) => {
            Some(Node::object([("type", text_type.into()), ("text", text.text.clone().into())]))
        }
        Part::Media(media) => attachment(media, losses),
        _ => None,
    };
    if node.is_none() {
        media::drop(part, losses);
    }
    node
}
