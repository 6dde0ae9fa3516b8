//! Finds the request and the response in a record of a log, whatever its keys are called.

use super::Api;
use super::body::{Bodies, Response};
use super::shapes::{
    DEPTH, RESPONSE_KEYS, is_failure, is_input, is_reply, is_request, messages, response_around,
    search, status,
};
use crate::formats::detect::lists;
use crate::formats::read::fields;
use crate::input::json::{Node, Span, Str};

/// The keys and values by which a log may tie a response to a request on another line.
pub type Ids = Vec<(Str, Str)>;

/// What one record holds of an exchange.
#[derive(Default)]
pub struct Record {
    pub request: Option<Node>,
    pub response: Option<Response>,
    pub status: Option<u64>,
    pub time: Option<Str>,
    pub ids: Ids,
    pub sequence: Option<(i64, Span)>,
    pub span: Span,
    /// True if a format's reader would miss the request or the response where it is.
    pub is_packed: bool,
}

impl Record {
    pub fn of(node: &Node, bodies: &mut Bodies<'_>) -> Self {
        let unwrapped = unwrapped(node, bodies);
        let root = unwrapped.as_ref().unwrap_or(node);
        let mut record = Self { span: node.span, ..Self::default() };
        // Other APIs, such as that for embeddings, take a `model` and an `input` too.
        if root.get_any(RESPONSE_KEYS).is_some_and(|it| it.str("object") == Some("list")) {
            return Self { is_packed: true, ..record };
        }
        record.response = search(root, DEPTH, &mut |it| response_in(it, bodies));
        let is_missed = record.find_request(root, bodies);
        record.is_packed = record.request.is_some() && (is_missed || unwrapped.is_some());
        // A saved run may keep a copy of its last response anywhere, and loses nothing without it.
        if record.request.as_ref().and_then(|it| messages(it).last()).is_some_and(is_reply) {
            return record;
        }
        match &record.response {
            Some(it) => record.is_packed |= !is_beside(&it.node, record.request.as_ref(), root),
            None => record.find_other_response(root),
        }
        record
    }

    /// Takes the request, or else a bare list of messages. Returns true if a reader would miss it.
    fn find_request(&mut self, root: &Node, bodies: &Bodies<'_>) -> bool {
        let found = search(root, DEPTH, &mut |node| {
            if is_request(node) {
                return Some((node.clone(), false));
            }
            let is_encoded = node.span != root.span && holds(node, &["\"model\""]);
            is_encoded.then(|| bodies.parse(node))?.filter(is_request).map(|it| (it, true))
        });
        let is_list =
            |it: &&Node| it.items().first().is_some_and(is_input) && response_around(it).is_none();
        let found = found.or_else(|| {
            // Of two lists, a reader takes the longer for the conversation.
            let has_other_list = self
                .response
                .as_ref()
                .is_some_and(|it| it.node.get("output").is_some() && it.node.span != root.span);
            Some((root.values().chain([root]).find(is_list)?.clone(), has_other_list))
        });
        let is_missed = found.as_ref().is_some_and(|(_, is_missed)| *is_missed);
        self.request = found.map(|(request, _)| request);
        is_missed
    }

    /// Takes what stands for a response and is no API's: the reply alone, a failure, or something
    /// that the reader will report. A data set's row, which names no model, has none.
    fn find_other_response(&mut self, root: &Node) {
        let (named, own) = (root.get_any(RESPONSE_KEYS), root.get("response"));
        let reply = || root.values().find(|it| response_around(it).is_some());
        let value = match &self.request {
            Some(request) if request.get("model").is_none() => {
                own.filter(|_| request.is_object() && request.span != root.span)
            }
            Some(request) if request.span == root.span => named,
            Some(_) => reply().or(named),
            None if is_reply(root) || is_failure(root) && own.is_none() => Some(root),
            None => own.or_else(reply),
        };
        let error = root
            .get("error")
            .map(|it| Node { span: it.span, ..Node::object([("error", it.clone())]) });
        let made = value.and_then(response_around);
        self.is_packed |= made.is_some() && self.request.is_some();
        self.response = made.or(value.cloned()).or(error).as_ref().map(Response::of);
    }

    /// Reads what the record says around the bodies.
    pub fn read_details(&mut self, node: &Node) {
        let holders = || [Some(node), node.get("response")].into_iter().flatten();
        self.time = holders().find_map(super::shapes::time);
        self.status = holders().find_map(status);
        self.ids = ids(node);
        self.sequence = node.get("seq").and_then(|seq| Some((seq.as_i64()?, seq.span)));
    }
}

/// The fields of a record that are named like an id.
pub fn ids(node: &Node) -> Ids {
    const MOST: usize = 8;
    let is_id = |key: &str| ["id", "Id", "ID", "seq"].iter().any(|end| key.ends_with(end));
    let named = node.members().iter().filter(|member| is_id(&member.key));
    named.filter_map(|it| Some((it.key.text(), fields::id(&it.value)?))).take(MOST).collect()
}

/// True for a string that starts like a JSON object and has one of `signs`.
fn holds(node: &Node, signs: &[&str]) -> bool {
    node.as_str().is_some_and(|text| {
        text.trim_start().starts_with('{') && signs.iter().any(|sign| text.contains(sign))
    })
}

/// The record that a logger put in a string, or that a pair of request and response stands for.
fn unwrapped(node: &Node, bodies: &Bodies<'_>) -> Option<Node> {
    if let [request, response] = node.items() {
        let pair = Node::object([("request", request.clone()), ("response", response.clone())]);
        return (is_request(request) && !is_request(response))
            .then_some(Node { span: node.span, ..pair });
    }
    let line = node.get_any(&["message", "msg"])?;
    line.as_str()?.contains("\"model\"").then(|| bodies.parse_after_prefix(line))?
}

fn response_in(node: &Node, bodies: &mut Bodies<'_>) -> Option<Response> {
    const SIGNS: [&str; 4] = ["\"choices\"", "\"stop_reason\"", "\"output\"", "\"message"];
    if node.is_object() {
        return Api::of_response(node).map(|_| Response::of(node));
    }
    let has_signs = holds(node, &SIGNS);
    let is_other_json = holds(node, &[""]) && !has_signs && !holds(node, &["\"response."]);
    if is_other_json || node.items().first().is_some_and(lists::is_entry) {
        return None;
    }
    match has_signs.then(|| bodies.parse(node)).flatten() {
        Some(parsed) if Api::of_response(&parsed).is_some() => Some(Response::of(&parsed)),
        _ => bodies.stream(node),
    }
}

/// True if `response` is `root`, or a field of it or of an object around the request.
fn is_beside(response: &Node, request: Option<&Node>, root: &Node) -> bool {
    let is_it = |node: &Node| node.span == response.span && node.is_object();
    let holds_request = |node: &&Node| request.is_some_and(|it| node.span.contains(it.span));
    let mut around = std::iter::successors(Some(root), |node| node.values().find(holds_request));
    is_it(root) || around.any(|node| node.values().any(is_it))
}
