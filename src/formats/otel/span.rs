//! Reads a span, whether OTLP, an SDK or a program of one's own wrote it.

use crate::formats::read::fields;
use crate::formats::wire::draft::Draft;
use crate::input::json::{Member, Node, Number, Str, Value};

/// The keys of the lists that lead to spans.
#[rustfmt::skip]
const CONTAINERS: &[&str] = &[
    "resourceSpans", "resource_spans", "batches", "scopeSpans", "scope_spans",
    "instrumentationLibrarySpans", "spans", "traces",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Model,
    Agent,
    Tool,
    Other,
}

pub struct TraceSpan<'a> {
    pub node: &'a Node,
    pub kind: Kind,
    pub id: Option<&'a str>,
    pub parent: Option<&'a str>,
    pub start: Option<jiff::Timestamp>,
    pub end: Option<jiff::Timestamp>,
    /// An object of plain values.
    pub attributes: Node,
    /// Each event's name and attributes.
    pub events: Vec<(&'a str, Node)>,
}

/// Calls `visit` with each span in `node`.
pub fn collect<'a>(node: &'a Node, visit: &mut impl FnMut(&'a Node)) {
    match node.get_any(CONTAINERS).or(Some(node)).filter(|it| it.is_array()) {
        Some(list) => list.items().iter().for_each(|item| collect(item, visit)),
        None if node.get("attributes").is_some() => visit(node),
        None => {}
    }
}

/// True if `record` is or holds a span with an attribute of these conventions.
pub fn holds_model_span(record: &Node) -> bool {
    let is_own = |key: &str| {
        ["gen_ai.", "openinference.", "llm.input_messages."].iter().any(|it| key.starts_with(it))
    };
    let mut found = false;
    collect(record, &mut |span| {
        let listed = span.list("attributes").iter().filter_map(|it| it.str("key"));
        let keys =
            span.get("attributes").map_or(&[][..], Node::members).iter().map(|it| it.key.as_str());
        found = found || keys.chain(listed).any(is_own);
    });
    found
}

impl<'a> TraceSpan<'a> {
    pub fn of(node: &'a Node) -> Self {
        let attributes = attributes(node.get("attributes"));
        let operation = attributes.get_any(&[
            "openinference.span.kind",
            "gen_ai.operation.name",
            "traceloop.span.kind",
        ]);
        let kind = match operation.and_then(Node::as_str) {
            _ if attributes.get("ai.toolCall.name").is_some() => Kind::Tool,
            Some("LLM" | "chat" | "generate_content" | "text_completion" | "call_llm") | None => {
                Kind::Model
            }
            Some("AGENT" | "invoke_agent") => Kind::Agent,
            Some("TOOL" | "execute_tool" | "tool") => Kind::Tool,
            Some(_) => Kind::Other,
        };
        let text =
            |holder: &'a Node, keys| holder.get_any(keys)?.as_str().filter(|it| !it.is_empty());
        let events = node.get_any(&["events", "span_events"]).map_or(&[][..], Node::items).iter();
        let event = |it: &'a Node| {
            Some((text(it, &["name", "event_name"])?, self::attributes(it.get("attributes"))))
        };
        Self {
            node,
            kind,
            id: text(node.get("context").unwrap_or(node), &["spanId", "span_id"]),
            parent: text(node, &["parentSpanId", "parent_span_id", "parent_id"]),
            start: node
                .get_any(&["startTimeUnixNano", "start_time_unix_nano", "start_time"])
                .and_then(time),
            end: node
                .get_any(&["endTimeUnixNano", "end_time_unix_nano", "end_time"])
                .and_then(time),
            attributes,
            events: events.filter_map(event).collect(),
        }
    }

    /// The first of `keys` that the span has, or that one of its events has.
    pub fn get(&self, keys: &[&str]) -> Option<&Node> {
        self.attributes
            .get_any(keys)
            .or_else(|| self.events.iter().find_map(|(_, it)| it.get_any(keys)))
    }

    /// If the span failed, what it says of the cause.
    pub fn failure(&self) -> Option<Option<&Node>> {
        let status = self.node.get("status").unwrap_or(self.node);
        let code = status.get_any(&["code", "status_code"]).unwrap_or(status);
        let failed = code.as_u64() == Some(2)
            || code.as_str().is_some_and(|it| it.to_ascii_uppercase().ends_with("ERROR"))
            || self.attributes.str("gen_ai.tool.status") == Some("error");
        failed.then(|| {
            status.get_any(&["message", "description"]).or(self.get(&["exception.message"]))
        })
    }

    /// Builds the value that the attributes under `prefix` spell, as `PREFIX.0.role` does.
    pub fn unflatten(&self, prefix: &str) -> Node {
        const DEPTH: usize = 12;
        let mut root = Draft::default();
        for Member { key, value } in self.attributes.members() {
            let Some(path) = key.strip_prefix(prefix).and_then(|it| it.strip_prefix('.')) else {
                continue;
            };
            let mut draft = &mut root;
            for token in path.splitn(DEPTH, '.') {
                draft = match token.parse() {
                    Ok(index) => draft.item(index),
                    Err(_) => draft.member(token),
                };
            }
            draft.set(value.clone());
        }
        root.finish(&mut Vec::new())
    }
}

/// Reads a time in ISO 8601, or in nanoseconds as a number or a string.
fn time(node: &Node) -> Option<jiff::Timestamp> {
    let text: Str = fields::id(node)?;
    match text.parse::<i64>() {
        Ok(nanoseconds) => jiff::Timestamp::from_nanosecond(nanoseconds.into()).ok(),
        Err(_) => text.parse().or_else(|_| format!("{text}Z").parse()).ok(),
    }
}

/// Makes an object of attributes, which OTLP lists as pairs.
fn attributes(given: Option<&Node>) -> Node {
    let Some(given) = given else { return Node::default() };
    if !given.is_array() {
        return given.clone();
    }
    let member = |pair: &Node| Some(Member::new(pair.string("key")?, plain(pair.get("value")?)));
    Node { span: given.span, ..Node::from_members(given.items().iter().filter_map(member)) }
}

/// Takes a value out of OTLP's wrapper, such as `{"stringValue": …}`.
fn plain(wrapper: &Node) -> Node {
    let [Member { key, value }] = wrapper.members() else {
        return Node { span: wrapper.span, ..Node::default() };
    };
    let plain = match (key.as_str(), &value.value) {
        ("intValue" | "int_value", Value::String(digits)) if digits.parse::<i64>().is_ok() => {
            Value::Number(Number::new(digits)).into()
        }
        ("arrayValue" | "array_value", _) => Node::array(value.list("values").iter().map(plain)),
        ("kvlistValue" | "kvlist_value", _) => attributes(value.get("values")),
        _ => value.clone(),
    };
    Node { span: value.span, ..plain }
}
