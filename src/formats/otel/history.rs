//! Joins the requests of a trace into conversations. A library rewrites the history that it traces,
//! so a span does not show what was really sent, and the requests themselves are not kept.

use super::messages::Request;
use super::span::Kind;
use crate::formats::read::{session, turns, wrapper};
use crate::input::json::Span;
use crate::model::history::{Exchange, Log};
use crate::model::{self, Conversation, Message, Role};

/// Joins `requests`, which are in order of time.
pub fn join(requests: Vec<Request<'_>>) -> Vec<Conversation> {
    let mut log = Log::new(false);
    // What the last request sent, as it was traced, and its history up to its reply.
    let (mut traced, mut history) = (Vec::new(), Vec::new());
    for (number, Request { span, sent, reply, tools }) in (0..).zip(requests) {
        let sent = tidy(sent);
        let mut messages = retold(&sent, &traced, &history).unwrap_or_else(|| sent.clone());
        let reply_at = messages.len();
        // An agent's output is all its replies.
        messages.extend(if span.kind == Kind::Agent { reply } else { tidy(reply) });
        (traced, history) = (sent, messages.clone());
        let span = Span::new(number, number + 1);
        let conversation =
            Conversation { tools: tools.into(), span, ..wrapper::conversation_of(messages) };
        log.add(Exchange {
            conversation,
            reply_at,
            request: model::Request::default(),
            id: None,
            follows: None,
        });
    }
    let finish = |joined: Conversation| Conversation {
        requests: Vec::new(),
        omitted: Vec::new(),
        model: joined.model_name().cloned(),
        pairing: session::PAIRING,
        ..joined
    };
    log.finish(&[]).map(finish).collect()
}

/// Makes one message of a reply that was traced as one for each call, and gives a call that was
/// traced under its item's id the id of its result.
fn tidy(messages: Vec<Message>) -> Vec<Message> {
    let mut tidied: Vec<Message> = Vec::with_capacity(messages.len());
    let mut reply = None;
    for message in messages {
        match (&message.role, reply) {
            (Role::Assistant, Some(at)) if at + 1 == tidied.len() => {
                turns::join(&mut tidied[at], message);
                continue;
            }
            (Role::Assistant, _) => reply = Some(tidied.len()),
            (Role::Tool, Some(at)) => {
                let id = message.results().find_map(|result| result.call_id.clone());
                let is_call_id = id.as_ref().is_some_and(|id| id.starts_with("call_"));
                let misnamed = tidied[at]
                    .calls_mut()
                    .find(|it| it.id.as_ref().is_some_and(|id| id.starts_with("fc_")));
                misnamed
                    .filter(|_| is_call_id)
                    .into_iter()
                    .for_each(|call| call.id.clone_from(&id));
            }
            _ => {}
        }
        tidied.push(message);
    }
    tidied
}

/// If `sent` goes on from `traced` by retelling the last reply's calls as plain text, returns the
/// `history` that has the calls themselves, and then what the agent added.
fn retold(sent: &[Message], traced: &[Message], history: &[Message]) -> Option<Vec<Message>> {
    let (before, added) = sent.split_at_checked(traced.len())?;
    let has_calls = |message: &Message| message.calls().next().is_some();
    let is_retold = history.last().is_some_and(has_calls)
        && added.first().is_some_and(|next| next.role == Role::Assistant)
        && !added.iter().any(has_calls)
        && before.iter().zip(traced).all(|(a, b)| a.role == b.role && a.text() == b.text());
    let added = added.iter().filter(|it| it.role != Role::Assistant);
    let added = added.map(|it| Message { injected: it.role == Role::User, ..it.clone() });
    is_retold.then(|| history.iter().cloned().chain(added).collect())
}
