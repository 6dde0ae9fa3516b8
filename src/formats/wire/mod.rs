//! The traffic of the model APIs: their streams, and the logs and archives that hold it.

mod body;
pub(super) mod draft;
mod event_lines;
mod har;
mod header;
mod pairing;
mod records;
pub(super) mod shapes;
pub mod stream;
#[cfg(test)]
mod tests;
mod unpack;

pub use self::header::{exchange_line, is_header, new_header, updated_header};
pub(super) use self::shapes::{RESPONSE_KEYS, is_failure, is_traffic};
pub(super) use self::unpack::{Exchange, Unpacked};
use super::detect::lists::Lists;
use super::{Format, Input, anthropic, chat, responses};
use crate::input::Source;
use crate::input::json::{Node, Str};
use crate::model::{Conversation, Message};

pub static APIS: [&Api; 3] = [&chat::API, &responses::API, &anthropic::API];

/// Describes an API that takes messages and returns a model's reply.
pub struct Api {
    /// Its name in a header's `wire`.
    pub name: &'static str,
    /// How the path of its address ends.
    pub path: &'static str,
    pub provider: Provider,
    pub format: &'static Format,
    pub(super) is_response: fn(&Node) -> bool,
    /// True for an event of one of its streams.
    pub(super) is_event: fn(&Node) -> bool,
    /// True for the event that shows the reply to be whole.
    pub(super) ends_reply: fn(&Node) -> bool,
    /// True if its streams close with `[DONE]`, and their events have no names.
    pub(super) sends_done: bool,
    /// Builds a response from a stream's events. The strings that came in pieces are kept in the
    /// second argument.
    pub(super) assemble: fn(&[Node], &mut draft::Joined) -> Node,
    /// Makes the events that stream a response to a request.
    pub(super) events: fn(&Node, &Node) -> Vec<Node>,
    /// Writes the response that holds a reply.
    pub respond: fn(&Reply) -> Node,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Provider {
    OpenAi,
    Anthropic,
}

/// What a response is written from.
pub struct Reply {
    /// Its calls all have ids, and it has at most one part of text.
    pub message: Message,
    /// The response's number, from which its id is made.
    pub number: usize,
    pub model: Str,
    pub is_cut_off: bool,
}

impl Reply {
    pub(super) fn call_ids(&self) -> Vec<Str> {
        self.message.calls().filter_map(|call| call.id.clone()).collect()
    }

    /// The input and output tokens. Clients expect numbers, so one that is not known is 0.
    pub(super) fn tokens(&self) -> (u64, u64) {
        let usage = self.message.usage.unwrap_or_default();
        (usage.input.unwrap_or(0), usage.output.unwrap_or(0))
    }

    /// The recorded time in Unix seconds, or 0.
    pub(super) fn created(&self) -> u64 {
        let time = self.message.time.as_ref().and_then(|it| it.parse::<jiff::Timestamp>().ok());
        time.and_then(|time| time.as_second().try_into().ok()).unwrap_or(0)
    }
}

impl Api {
    /// The API that an address's path belongs to.
    pub fn at(path: &str) -> Option<&'static Self> {
        // A thread's messages, in OpenAI's Assistants API, are not Anthropic's.
        let path = Some(path.trim_end_matches('/')).filter(|path| !path.contains("/threads/"))?;
        APIS.into_iter().find(|api| path.ends_with(api.path))
    }

    pub fn of_response(node: &Node) -> Option<&'static Self> {
        APIS.into_iter().find(|api| (api.is_response)(node))
    }

    fn of_event(node: &Node) -> Option<&'static Self> {
        APIS.into_iter().find(|api| (api.is_event)(node))
    }

    pub fn is(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }

    /// Reads the messages of one request, and ignores any problems with them.
    pub fn read_request(&self, request: &Node) -> Conversation {
        let (source, found) = (Source::default(), vec![shapes::list_of(request)]);
        let empty = Input::new(&source, &[], &[], None);
        let mut read = (self.format.read)(&empty.with_lists(Lists::of(found), &[]));
        read.conversations.pop().unwrap_or_default()
    }

    /// True if this API wrote `response`, which is from a file of `format`. A response that a
    /// converter or a logger made has no id, and an SDK may have respelled one.
    pub fn wrote(&self, response: &Node, format: &Format) -> bool {
        (self.is_response)(response)
            && response.str("id").is_some()
            && format.name != chat::CAMEL.name
    }

    /// Reads the body of a successful response, assembling it if it is a stream. Returns it and
    /// whether it was streamed, or `None` unless it holds a whole reply.
    pub fn read_response(&self, body: &str) -> Option<(Node, bool)> {
        let (response, is_streamed) = match crate::input::json::parse(body) {
            Ok(response) => (response, false),
            Err(_) => {
                let events = crate::input::sse::events(body);
                let stream = stream::assemble(&events, &mut Vec::new()).filter(|it| it.is_whole)?;
                (stream.response, true)
            }
        };
        let is_unfinished = matches!(response.str("status"), Some("queued" | "in_progress"));
        ((self.is_response)(&response) && !is_failure(&response) && !is_unfinished)
            .then_some((response, is_streamed))
    }
}

impl Provider {
    /// The body of an error that blames the request, so that SDKs do not retry it.
    pub fn error(self, message: &str) -> Node {
        let error =
            Node::object([("type", "invalid_request_error".into()), ("message", message.into())]);
        match self {
            Self::Anthropic => Node::object([("type", "error".into()), ("error", error)]),
            Self::OpenAi => {
                let error = error.with("param", Node::default()).with("code", Node::default());
                Node::object([("error", error)])
            }
        }
    }
}
