//! Distinguishes recorded HTTP headers from other members named `headers`.

use foldhash::HashSet;

use crate::input::json::{Member, Node, Span, Str, Value, write};
use crate::model::{Arguments, Conversation, Part, Transcript};

/// An object with one or more members that hold recorded headers.
#[derive(Debug)]
pub struct Headers {
    /// The key of the object in its parent.
    pub parent: Str,
    /// The span of each of the object's members, from key to value.
    pub siblings: Vec<Span>,
    /// The index, key and key span of each member that holds headers, in order.
    pub keys: Vec<(usize, Str, Span)>,
}

impl Headers {
    pub fn is_headers(&self, index: usize) -> bool {
        self.keys.binary_search_by_key(&index, |(index, ..)| *index).is_ok()
    }
}

/// A member whose key suggests HTTP headers.
pub struct Candidate<'a> {
    pub parent: Option<&'a str>,
    pub members: &'a [Member],
    pub index: usize,
}

impl Candidate<'_> {
    fn member(&self) -> &Member {
        &self.members[self.index]
    }
}

/// True for keys like `headers`, `http.request.headers`, `extra_headers` and `responseHeaders`.
#[inline]
pub fn is_name(key: &str) -> bool {
    const KINDS: [&str; 9] =
        ["http", "request", "response", "req", "res", "extra", "default", "raw", "additional"];
    let Some(before) =
        ["headers", "Headers", "HEADERS"].iter().find_map(|end| key.strip_suffix(end))
    else {
        return false;
    };
    let kind = before.trim_end_matches(['_', '-']).to_ascii_lowercase();
    kind.is_empty() || kind.ends_with('.') || KINDS.iter().any(|known| kind.ends_with(known))
}

/// True for the key under which an HTTP archive repeats the cookies of a request or a response.
#[inline]
pub fn is_cookies(key: &str, object: &Node) -> bool {
    key == "cookies" && object.get("httpVersion").is_some()
}

pub fn recorded(candidates: &[Candidate<'_>], transcript: &Transcript) -> Vec<Headers> {
    let shaped = |candidate: &&Candidate<'_>| {
        candidate.parent != Some("properties") && are_fields(&candidate.member().value)
    };
    let mut candidates: Vec<_> = candidates.iter().filter(shaped).collect();
    if candidates.is_empty() {
        return Vec::new();
    }
    let mut own = ToolData::default();
    transcript.conversations.iter().for_each(|conversation| own.add(conversation));
    own.results.sort();
    candidates.retain(|candidate| !own.holds(&candidate.member().value));
    candidates.sort_by_key(|candidate| candidate.members[0].key_span());
    let key = |one: &&Candidate<'_>| (one.index, one.member().key.text(), one.member().key_span());
    let by_object = candidates.chunk_by(|one, other| std::ptr::eq(one.members, other.members));
    by_object
        .map(|found| Headers {
            parent: found[0].parent.unwrap_or("").into(),
            siblings: found[0].members.iter().map(Member::span).collect(),
            keys: found.iter().map(key).collect(),
        })
        .collect()
}

/// True if `value` has header names with values, in any shape that HTTP libraries use. This
/// excludes a table's column headers, which are names only.
fn are_fields(value: &Node) -> bool {
    let is_line = |node: &Node| node.as_str().is_some_and(|line| line.contains(':'));
    let is_field =
        |item: &Node| is_line(item) || item.items().len() == 2 || item.get("value").is_some();
    let is_raw_name = |item: &Node| {
        let names = ["host", "content-type", "user-agent", "authorization"];
        item.as_str().is_some_and(|name| names.iter().any(|known| known.eq_ignore_ascii_case(name)))
    };
    match &value.value {
        Value::Object(members) => !members.is_empty(),
        Value::Array(items) => items.first().is_some_and(is_field) || items.iter().any(is_raw_name),
        _ => is_line(value),
    }
}

/// Tool definitions, arguments and results. A `headers` key in these is ordinary content.
#[derive(Default)]
struct ToolData {
    /// The `headers` values as compact JSON. Compared by value, as some formats store a call twice.
    headers: HashSet<String>,
    /// The spans of tool results, sorted.
    results: Vec<Span>,
}

impl ToolData {
    fn add(&mut self, conversation: &Conversation) {
        conversation.tools.iter().for_each(|tool| self.add_value(&tool.raw));
        for part in conversation.pool.iter().flat_map(|message| &message.parts) {
            match part {
                Part::Call(call) => {
                    if let Arguments::Json(_) | Arguments::Encoded(_) = call.arguments {
                        call.arguments.object().iter().for_each(|object| self.add_value(object));
                    }
                }
                Part::Result(result) => {
                    self.results.extend(result.content.iter().filter_map(|part| match part {
                        Part::Text(text) => Some(text.span),
                        Part::Opaque(node) => Some(node.span),
                        _ => None,
                    }));
                }
                _ => {}
            }
        }
    }

    fn add_value(&mut self, node: &Node) {
        node.items().iter().for_each(|item| self.add_value(item));
        for member in node.members() {
            if is_name(&member.key) {
                self.headers.insert(write::compact(&member.value));
            }
            self.add_value(&member.value);
        }
    }

    fn holds(&self, value: &Node) -> bool {
        let begun = self.results.partition_point(|result| result.start <= value.span.start);
        self.results[..begun].last().is_some_and(|result| result.contains(value.span))
            || self.headers.contains(&write::compact(value))
    }
}
