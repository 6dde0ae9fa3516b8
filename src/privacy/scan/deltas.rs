//! Joins the deltas that an agent logs beside its messages, where a secret is split over many.
//!
//! The streams of the three APIs are assembled by their readers. These are all the others, in any
//! format: Claude Code's `stream_event`, Codex's `agent_message_delta`, AG-UI's events and so on.

use foldhash::HashMap;

use crate::input::json::{Member, Node, Str};
use crate::model::Text;

/// True if `member` is a delta, or shows that its object is one. A delta is a piece of text, or an
/// object that holds one.
#[inline]
pub fn is_sign(member: &Member) -> bool {
    is_key(&member.key) || marks_its_object(member)
}

/// False if no member with this key [is a sign](is_sign).
pub fn may_be_sign(key: &str) -> bool {
    is_key(key) || matches!(key, "done" | "type" | "sessionUpdate")
}

fn is_key(key: &str) -> bool {
    matches!(key, "delta" | "deltaContent" | "textDelta" | "inputTextDelta")
}

#[inline]
fn marks_its_object(Member { key, value }: &Member) -> bool {
    match key.as_str() {
        "delta" | "done" => value.as_bool().is_some(),
        "type" | "sessionUpdate" => {
            value.as_str().is_some_and(|it| it.ends_with("delta") || it.ends_with("chunk"))
        }
        _ => false,
    }
}

/// The keys of the text in a delta that is an object.
#[rustfmt::skip]
const TEXT_KEYS: [&str; 9] = [
    "text", "content", "response", "thinking", "reasoning", "reasoning_content", "partial_json",
    "arguments", "input",
];
/// The keys beside a delta, or further out, that tell interleaved streams apart.
#[rustfmt::skip]
const STREAM_KEYS: [&str; 11] = [
    "type", "sessionUpdate", "index", "contentIndex", "item_id", "itemId", "message_id",
    "messageId", "call_id", "toolCallId", "parent_tool_use_id",
];
/// An event whose type has one of these words comes between streams. Others are passed over.
const BOUNDARIES: [&str; 5] = ["start", "stop", "_end", "done", "complete"];

#[derive(Default)]
struct Streams {
    all: Vec<Vec<Text>>,
    /// The index of each stream that may continue, by the values that identify it.
    open: HashMap<Vec<Str>, usize>,
}

/// The pieces of each streamed text among `values`.
pub fn joined(values: &[Node]) -> Vec<Vec<Text>> {
    let mut streams = Streams::default();
    values.iter().for_each(|value| streams.visit(value, &mut Vec::new(), false));
    streams.all.retain(|pieces| pieces.len() > 1);
    streams.all
}

impl Streams {
    fn visit(&mut self, node: &Node, identity: &mut Vec<Str>, in_delta: bool) {
        let in_delta = in_delta || node.members().iter().any(marks_its_object);
        let outer = identity.len();
        let scalar = |key: &&str| {
            let value = node.get(key)?;
            value.as_str().map(Str::from).or_else(|| Some(value.as_u64()?.to_string().into()))
        };
        identity.extend(STREAM_KEYS.iter().filter_map(scalar));
        let kind = node.str("type").unwrap_or_default().to_ascii_lowercase();
        // A whole message follows its deltas.
        if !in_delta && (BOUNDARIES.iter().any(|it| kind.contains(it)) || kind.ends_with("message"))
        {
            self.open.clear();
        }
        node.items().iter().for_each(|item| self.visit(item, identity, in_delta));
        for member in node.members() {
            let is_delta = is_key(&member.key);
            match Text::of(&member.value) {
                Some(piece) if is_delta || in_delta && TEXT_KEYS.contains(&member.key.as_str()) => {
                    self.add([&identity[..], std::slice::from_ref(&member.key)].concat(), piece);
                }
                _ => self.visit(&member.value, identity, in_delta || is_delta),
            }
        }
        identity.truncate(outer);
    }

    fn add(&mut self, identity: Vec<Str>, piece: Text) {
        let index = *self.open.entry(identity).or_insert_with(|| {
            self.all.push(Vec::new());
            self.all.len() - 1
        });
        self.all[index].push(piece);
    }
}
