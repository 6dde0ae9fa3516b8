//! Reads a format whose conversations are lists of messages, given how to read one message.

use super::log::Logged;
use super::turns;
use super::wrapper::{self, Request};
use crate::formats::Input;
use crate::formats::detect::lists::{List, Shape};
use crate::formats::schema::Definition;
use crate::formats::wire::draft::Joined;
use crate::input::Source;
use crate::input::json::{Member, Node, Str};
use crate::model::{Conversation, Loss, Message, PairingRules, Problem, Role, Transcript, Usage};

pub struct ListReader {
    pub shape: &'static Shape,
    pub message: &'static Definition,
    pub request: Request,
    pub pairing: PairingRules,
    /// Adds a field of an object around the list, as the fields that `request` names.
    pub read_field: fn(&Member, &Source, &mut Vec<Member>),
    pub read_messages: fn(&[Node], &Source, &mut Vec<Message>),
    /// Reads a value if it is a response. The strings that came in pieces go to the last argument.
    pub read_response: fn(&Node, &mut Joined) -> Option<Response>,
}

pub struct Response {
    /// The reply, in the form of the list's messages.
    pub message: Node,
    pub model: Option<Str>,
    pub usage: Option<Usage>,
    pub finish_reason: Option<Str>,
}

impl ListReader {
    pub fn read(&self, input: &Input<'_>) -> Transcript {
        match self.bare_responses(input) {
            Some(responses) => self.read_lists(input, &responses, &[]),
            None => self.read_lists(input, &input.lists().found, &input.lists().others),
        }
    }

    pub fn bare_responses<'a>(&self, input: &Input<'a>) -> Option<Vec<List<'a>>> {
        input.bare_responses(|node| (self.read_response)(node, &mut Vec::new()).is_some())
    }

    pub fn read_lists(
        &self,
        input: &Input<'_>,
        lists: &[List<'_>],
        strays: &[&Node],
    ) -> Transcript {
        let mut joined = Vec::new();
        let transcript = wrapper::read_lists(input, self.shape, lists, strays, |list, problems| {
            self.read_list(list, input.source, &mut joined, problems)
        });
        Transcript { joined, ..transcript }
    }

    fn read_list<'a>(
        &self,
        list: &List<'a>,
        source: &Source,
        joined: &mut Joined,
        problems: &mut Vec<Problem>,
    ) -> (Conversation, Logged<'a>) {
        let mut messages = Vec::with_capacity(list.messages.len());
        list.messages.iter().for_each(|node| self.message.check(node, problems));
        (self.read_messages)(&list.messages, source, &mut messages);
        let mut logged = Logged::default();
        let response = |node| Some((node, (self.read_response)(node, joined)?));
        if let Some((node, response)) = list.neighbours().find_map(response) {
            let Response { message, model, usage, finish_reason } = response;
            self.message.check(&message, problems);
            let mut reply = Vec::new();
            (self.read_messages)(std::slice::from_ref(&message), source, &mut reply);
            if !reply.last().is_some_and(|last| turns::is_listed(last, &messages)) {
                messages.append(&mut reply);
            }
            if let Some(reply) = messages.iter_mut().rfind(|it| it.role == Role::Assistant) {
                (reply.model, reply.usage) = (model.or(reply.model.take()), usage.or(reply.usage));
            }
            logged = Logged { response: Some((node, message.span)), finish_reason, ..logged };
        }
        let first = list.messages.first().map(|message| message.span);
        let read: Vec<_> = first.into_iter().chain(logged.response.map(|it| it.1)).collect();
        let mut fields = Vec::new();
        for member in list.wrappers.iter().rev().flat_map(|wrapper| wrapper.members()) {
            (self.read_field)(member, source, &mut fields);
        }
        let fields = Node::from_members(fields);
        let mut conversation = self.request.read(messages, [&fields].into_iter(), &read, problems);
        conversation.pairing = self.pairing;
        if logged.response.is_some() {
            conversation.omit(Loss::ResponseDetails);
        }
        (conversation, logged)
    }
}
