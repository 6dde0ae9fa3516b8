//! Reads lists of messages that were logged with their responses, as a proxy logs them.

use foldhash::HashSet;

use super::replies;
use crate::formats::Input;
use crate::formats::detect::lists::{List, Shape};
use crate::formats::wire::shapes;
use crate::input::json::{Node, Span, Str, write};
use crate::model::history::{Exchange, Log};
use crate::model::{Conversation, Message, Problem, Request, Role, Transcript};

/// The parts of an exchange that a reader found around a list of messages.
#[derive(Default)]
pub struct Logged<'a> {
    /// The request, if it is not the object that holds the list.
    pub request: Option<&'a Node>,
    /// The response, and the span of its messages.
    pub response: Option<(&'a Node, Span)>,
    pub finish_reason: Option<Str>,
    /// As in [`Exchange`].
    pub id: Option<Str>,
    pub follows: Option<Str>,
}

/// One list, read as a conversation of its own.
pub struct Row<'l, 'a> {
    pub list: &'l List<'a>,
    pub conversation: Conversation,
    pub logged: Logged<'a>,
    pub problems: Vec<Problem>,
}

/// Makes a transcript of `rows`. If they are a log, the requests among them are joined into
/// histories.
pub fn transcript(input: &Input<'_>, shape: &Shape, rows: Vec<Row<'_, '_>>) -> Transcript {
    let is_log = !input.exchanges.is_empty()
        || rows.iter().any(|row| row.logged.response.is_some() && row.reply_at().is_some())
        || is_log_of_requests(&rows);
    let has_header = input.exchanges.iter().any(|exchange| exchange.sequence.is_some());
    let (mut transcript, mut log) = (Transcript::default(), Log::new(has_header));
    transcript.problems.extend(replies::unread(input, shape, &rows));
    let mut reported = HashSet::default();
    for mut row in rows {
        let mut problems = std::mem::take(&mut row.problems);
        if let Some(reply_at) = is_log.then(|| row.reply_at()).flatten() {
            let (entries, index) = (&row.list.messages, log.add(row.exchange(reply_at, input)));
            // A problem in a resent message or tool is reported once.
            let key = |problem: &Problem| {
                let entry =
                    entries.get(entries.partition_point(|it| it.span.end <= problem.span.start));
                let entry = entry.filter(|entry| entry.span.contains(problem.span));
                let text =
                    entry.map_or_else(|| input.source.text(problem.span).into(), write::compact);
                (index, text, problem.message.clone())
            };
            problems.retain(|problem| !reported.contains(&key(problem)));
            reported.extend(problems.iter().map(key));
        } else {
            transcript.conversations.push(row.conversation);
        }
        transcript.problems.append(&mut problems);
    }
    transcript.conversations.extend(log.finish(input.gaps));
    transcript.conversations.sort_by_key(|conversation| conversation.span.start);
    transcript
}

/// True if requests were logged without their responses: one sends all that a recent one did, and
/// then a reply. The rows of a data set name no model, or end with the assistant's turn.
fn is_log_of_requests(rows: &[Row<'_, '_>]) -> bool {
    /// How many runs may be interleaved.
    const RECENT: usize = 16;
    let is_request =
        |row: &&Row<'_, '_>| row.conversation.model.is_some() && row.reply_at().is_some();
    let continues = |later: &Row<'_, '_>, earlier: &Row<'_, '_>| {
        let (sent, before) = (&later.conversation.pool, &earlier.conversation.pool);
        // Last to first, since unrelated rows often share their instructions.
        sent.get(before.len()).is_some_and(|next| next.role == Role::Assistant)
            && before.iter().zip(sent).rev().all(|(a, b)| a.role == b.role && a.text() == b.text())
    };
    let requests: Vec<_> = rows.iter().filter(is_request).collect();
    let is_continued =
        |at: usize| requests[at + 1..].iter().take(RECENT).any(|it| continues(it, requests[at]));
    requests.len() == rows.len() && (0..requests.len()).any(is_continued)
}

impl Row<'_, '_> {
    /// The index at which the reply starts, or would. `None` unless the row is a request.
    fn reply_at(&self) -> Option<usize> {
        let messages = &self.conversation.pool;
        let ends_with_turn = messages.last()?.role == Role::Assistant;
        let at = match self.logged.response {
            None if ends_with_turn => return None,
            None => messages.len(),
            // A log may have put the reply at the end of the list as well.
            Some((_, reply)) => {
                (messages.iter().position(|message| reply.contains(message.span())))
                    .unwrap_or(messages.len() - usize::from(ends_with_turn))
            }
        };
        let (sent, reply) = messages.split_at(at);
        (sent.iter().any(|it| !it.role.gives_instructions()) && !is_whole_run(reply)).then_some(at)
    }

    fn exchange(self, reply_at: usize, input: &Input<'_>) -> Exchange {
        let Self { list, conversation, logged, .. } = self;
        let failure = || list.wrappers.iter().find_map(|it| it.get_any(&["response", "error"]));
        let response = logged.response.map(|(response, _)| response).or_else(failure);
        let sent = conversation.pool[..reply_at].iter().map(Message::span);
        let span = sent.reduce(Span::cover);
        let raw_request = logged.request.or(list.wrappers.last().copied());
        let unpacked = input.exchange_at(list.span);
        let time = || list.neighbours().find_map(shapes::time);
        let status = || list.neighbours().find_map(shapes::status);
        let request = Request {
            sent: Node { span: span.unwrap_or(list.span), ..Node::default() },
            sequence: unpacked.and_then(|it| it.sequence),
            time: unpacked.and_then(|it| it.time.clone()).or_else(time),
            status: unpacked.and_then(|it| it.status).or_else(status),
            is_incomplete: unpacked.is_some_and(|it| it.is_incomplete),
            finish_reason: logged.finish_reason,
            raw_request: raw_request.cloned().unwrap_or_default(),
            raw_response: response.cloned().unwrap_or_default(),
            ..Request::default()
        };
        Exchange { conversation, reply_at, request, id: logged.id, follows: logged.follows }
    }
}

/// True if `reply` holds the result of a call that only the application could run. Evaluation
/// harnesses store a whole run as one response, which is then not the reply to one request.
fn is_whole_run(reply: &[Message]) -> bool {
    let answered: HashSet<_> =
        reply.iter().flat_map(Message::results).map(|it| &it.call_id).collect();
    reply.iter().flat_map(Message::calls).any(|call| !call.built_in && answered.contains(&call.id))
}
