//! Writes a course recording: a copy of one, the requests of a log, or requests reconstructed from
//! a list of messages.

use super::header;
use crate::formats::chat::{self, Target, write_messages, write_tools};
use crate::formats::write::{as_sent, json, settings};
use crate::formats::{ConvertError, Job, Losses};
use crate::input::json::{Node, write};
use crate::model::{Conversation, Loss, Request, Role};
use crate::text::count;

pub(super) fn write(job: &Job<'_>, losses: &mut Losses) -> Result<String, ConvertError> {
    let [conversation] = job.conversations[..] else {
        return Err(ConvertError::SeveralConversations(job.conversations.len()));
    };
    if job.from.name == super::FORMAT.name && !conversation.requests.is_empty() && !job.rebuilds {
        return copy(job, conversation);
    }
    let header = write::compact(&header::make(job, conversation, losses)?) + "\n";
    Job::drop_extras(conversation, losses);
    losses.add_if(conversation.total_usage.is_some(), Loss::Usage);
    losses.add_if(conversation.started_by.is_some(), Loss::Subagent);
    let mut writer = Writer { job, out: header, seq: 0 };
    let requests = real_requests(conversation);
    if requests.is_empty() {
        writer.exchanges(conversation, None, losses);
    }
    // A course request holds its whole history, including what the provider stored.
    let mut messages = Vec::new();
    for request in requests {
        messages.truncate(request.stored);
        messages.extend(request.messages.iter().chain(&request.reply));
        if request.reply.is_empty() {
            losses.add(Loss::FailedRequest);
            continue;
        }
        let mut own = Losses::default();
        writer.exchanges(&as_sent(conversation, request, &messages), Some(request), &mut own);
        losses.merge(own);
    }
    match writer.seq {
        0 => Err(ConvertError::Lacks("assistant message", "course")),
        _ => Ok(writer.out),
    }
}

/// The requests to write as they were sent. Empty if there is only one: the earlier requests of
/// that run were not logged, so all are reconstructed from its messages.
pub(super) fn real_requests(conversation: &Conversation) -> &[Request] {
    if conversation.requests.len() > 1 { &conversation.requests } else { &[] }
}

fn copy(job: &Job<'_>, conversation: &Conversation) -> Result<String, ConvertError> {
    let mut out = String::with_capacity(job.source.len() as usize);
    if let Some(raw) = job.header.map(|header| &header.raw) {
        out += &match job.meta {
            [] => write::on_one_line(&job.source.text(raw.span)),
            meta => write::compact(&header::checked(header::with_meta(raw.clone(), meta)?)?),
        };
        out.push('\n');
    }
    for request in &conversation.requests {
        out += &write::on_one_line(&job.text(request.span));
        out.push('\n');
    }
    Ok(out)
}

struct Writer<'j> {
    job: &'j Job<'j>,
    out: String,
    seq: usize,
}

impl Writer<'_> {
    /// Writes an exchange for each assistant message, with all earlier messages as its request. If
    /// `request` is given, writes only the exchanges of its reply, which ends the conversation.
    fn exchanges(
        &mut self,
        conversation: &Conversation,
        request: Option<&Request>,
        losses: &mut Losses,
    ) {
        let Self { job, out, seq } = self;
        let pool = &conversation.pool;
        let replies = pool[request.map_or(0, |it| pool.len() - it.reply.len())..].as_ptr_range();
        let tools = write_tools(job, conversation, Target::Course, losses);
        let model = conversation.model.clone().map(Node::from);
        let settings = settings::renamed(job, conversation, &chat::SETTINGS, losses);
        let mut rest = String::new();
        for member in json::present([("model", model), ("tools", tools)]).iter().chain(&settings) {
            rest += &format!(",{}:{}", write::quoted(&member.key), write::compact(&member.value));
        }
        // The history is written once and copied, as every request repeats it.
        let (mut history, mut unsent) = (String::new(), 0);
        for (message, node) in write_messages(job, conversation, Target::Course, losses) {
            unsent += 1;
            if message.role == Role::Assistant && replies.contains(&std::ptr::from_ref(message)) {
                (*seq, unsent) = (*seq + 1, 0);
                let is_cut_off = request.is_some_and(Request::is_cut_off);
                let response = write::compact(&chat::write_response(message, &node, is_cut_off));
                *out += &format!(r#"{{"kind":"exchange","seq":{seq},"request":{{"messages":["#);
                *out += &history;
                *out += &format!("]{rest}}},\"response\":{response}}}\n");
            }
            history.extend((!history.is_empty()).then_some(','));
            history += &write::compact(&node);
        }
        if unsent > 0 {
            losses.add_named(Loss::Unsent, &count(unsent, "message"));
        }
    }
}
