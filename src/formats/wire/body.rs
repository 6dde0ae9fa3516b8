//! Reads the body of a request or a response that a log holds as a string or a list of events.

use std::io::Read;

use base64::Engine;

use super::Api;
use super::draft::Joined;
use super::stream;
use crate::input::json::{self, Node, Str};
use crate::input::sse::{self, Events};
use crate::input::{Compression, Limits, Source, embedded};
use crate::model::Text;

/// A response as a log gave it.
pub struct Response {
    /// `None` for a failure, and for a value that could not be read.
    pub api: Option<&'static Api>,
    pub node: Node,
    /// True for a stream that broke off.
    pub is_incomplete: bool,
}

impl Response {
    pub fn of(node: &Node) -> Self {
        Self { api: Api::of_response(node), node: node.clone(), is_incomplete: false }
    }
}

pub struct Bodies<'a> {
    pub source: &'a Source,
    pub limits: Limits,
    /// The texts that were put together or decoded, and so cannot be found in the file itself.
    pub joined: Joined,
}

impl Bodies<'_> {
    /// Parses the JSON in a string of the file, with spans in the file.
    pub fn parse(&self, string: &Node) -> Option<Node> {
        embedded::parse(self.source, string)
    }

    /// Like [`Self::parse`], for an object after some words.
    pub fn parse_after_prefix(&self, string: &Node) -> Option<Node> {
        embedded::parse_from(self.source, string, string.as_str()?.find('{')?)
    }

    /// Reads a stream from a text of server-sent events, or from a list of events or of lines.
    pub fn stream(&mut self, node: &Node) -> Option<Response> {
        /// A stream starts with at most this many events that show no API, such as pings.
        const TRIED: usize = 8;
        let items = node.one_or_many();
        let mut head = Events::default();
        items.iter().take(TRIED).for_each(|item| self.add_events(item, &mut head));
        head.values.iter().find_map(Api::of_event)?;
        items.iter().skip(TRIED).for_each(|item| self.add_events(item, &mut head));
        self.assemble(&head)
    }

    pub fn assemble(&mut self, events: &Events) -> Option<Response> {
        let stream = stream::assemble(events, &mut self.joined)?;
        // Without any part of a reply, the request simply failed.
        let api = Some(stream.api).filter(|api| (api.is_response)(&stream.response));
        let node = match api {
            Some(_) => stream.response,
            None => Node::object([("error", stream.response)]),
        };
        Some(Response { api, node, is_incomplete: api.is_some() && !stream.is_whole })
    }

    /// Adds the events that `node` is, wraps, or holds as text.
    pub fn add_events(&self, node: &Node, events: &mut Events) {
        if let Some(text) = node.as_str() {
            if looks_like_stream(text) {
                let (found, place) = (sse::events(text), embedded::places_in(self.source, node));
                events.values.extend(found.values.iter().map(|event| event.relocated(&place)));
                events.is_done |= found.is_done;
                events.is_damaged |= found.is_damaged;
            }
            return;
        }
        let inner = ["data", "chunk", "event"].into_iter().filter_map(|key| node.get(key));
        let mut inner =
            inner.filter(|it| it.is_object() || it.as_str().is_some_and(looks_like_stream));
        match inner.next().filter(|_| Api::of_event(node).is_none()) {
            Some(inner) => self.add_events(inner, events),
            None => events.values.extend(node.is_object().then(|| node.clone())),
        }
    }

    /// Decodes text in base64, or in a JSON array of base64 chunks, and keeps it for the privacy
    /// rules. It may be compressed.
    pub fn decode(&mut self, string: &Node) -> Option<Str> {
        let chunks = json::parse(string.as_str()?).ok().filter(Node::is_array);
        let decode = |it: &Node| base64::prelude::BASE64_STANDARD.decode(it.as_str()?).ok();
        let chunks = chunks.as_ref().unwrap_or(string).one_or_many().iter().map(decode);
        let mut bytes = chunks.collect::<Option<Vec<_>>>()?.concat();
        if let Some(compression) = Compression::of(&bytes) {
            let reader = compression.decompress(std::mem::take(&mut bytes).into());
            // What came before an error is kept, as a stream may have been cut off.
            let _ = reader.take(self.limits.value).read_to_end(&mut bytes);
        }
        let text = Str::from(str::from_utf8(&bytes).ok()?);
        self.joined.push(vec![Text { text: text.clone(), span: string.span }]);
        Some(text)
    }

    /// Reads a body as the list of its values or events. `decoded` is its text, if it is encoded.
    pub fn chunks(&self, string: &Node, decoded: Option<&str>) -> Option<Node> {
        let text = decoded.or(string.as_str())?;
        let chunks = match json::parse(text) {
            Ok(whole) => Node::array(whole.one_or_many().iter().cloned()),
            Err(_) => Node::array(sse::events(text).values),
        };
        let place = embedded::places_in(self.source, string);
        let chunks =
            chunks.relocated(&|span| if decoded.is_some() { string.span } else { place(span) });
        Some(Node { span: string.span, ..chunks })
    }

    /// Reads a response from the `text` that was decoded from `string`.
    pub fn decoded(&mut self, text: &str, string: &Node) -> Option<Response> {
        let first = self.joined.len();
        let mut response = match json::parse(text) {
            Ok(node) => Response::of(&node),
            Err(_) => self.assemble(&sse::events(text))?,
        };
        response.node = response.node.relocated(&|_| string.span);
        for pieces in &mut self.joined[first..] {
            let text = pieces.iter().map(|piece| piece.text.as_str()).collect();
            *pieces = vec![Text { text, span: string.span }];
        }
        Some(response)
    }
}

fn looks_like_stream(text: &str) -> bool {
    let text = text.trim_start_matches(|it: char| it.is_whitespace() || it == '\u{feff}');
    ["data:", "event:", "id:", "retry:", ":", "{"].iter().any(|start| text.starts_with(start))
}
