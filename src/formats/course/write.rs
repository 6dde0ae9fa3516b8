//! Writes a course recording: a copy of one, or one reconstructed from a list of messages.

use super::header;
use crate::formats::chat::{self, Target, write_messages, write_tools};
use crate::formats::write::settings;
use crate::formats::{Job, Losses};
use crate::input::json::{Member, Node, write};
use crate::model::{Conversation, Message, Role};
use crate::text::count;

pub(super) fn write(job: &Job<'_>, losses: &mut Losses) -> Result<String, String> {
    let [conversation] = job.conversations[..] else {
        let held = count(job.conversations.len(), "conversation");
        return Err(format!("it holds {held}, and a course recording one: add --conversation N"));
    };
    if job.from == super::FORMAT.name && !conversation.requests.is_empty() {
        return copy(job, conversation);
    }
    let mut out = write::compact(&header::make(job, conversation, losses)?) + "\n";
    Job::drop_extras(conversation, losses);
    reconstruct(job, conversation, &mut out, losses)?;
    Ok(out)
}

fn copy(job: &Job<'_>, conversation: &Conversation) -> Result<String, String> {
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

/// One exchange for each assistant message, whose request is all that came before it.
fn reconstruct(
    job: &Job<'_>,
    conversation: &Conversation,
    out: &mut String,
    losses: &mut Losses,
) -> Result<(), String> {
    let model = conversation.model.clone().map(|model| Member::new("model", model));
    let tools = write_tools(conversation, Target::Course, losses);
    let tools = tools.map(|tools| Member::new("tools", tools));
    let settings = settings::renamed(job, conversation, &chat::SETTINGS, losses);
    let mut rest = String::new();
    for member in model.iter().chain(&tools).chain(&settings) {
        rest += &format!(",{}:{}", write::quoted(&member.key), write::compact(&member.value));
    }
    // The history is written once and copied, as every request repeats it.
    let (mut history, mut seq, mut unsent) = (String::new(), 0, 0);
    for (message, node) in write_messages(job, conversation, Target::Course, losses) {
        unsent += 1;
        if message.role == Role::Assistant {
            (seq, unsent) = (seq + 1, 0);
            let response = write::compact(&response(message, &node));
            *out += &format!(r#"{{"kind":"exchange","seq":{seq},"request":{{"messages":["#);
            *out += &history;
            *out += &format!("]{rest}}},\"response\":{response}}}\n");
        }
        history.extend((!history.is_empty()).then_some(','));
        history += &write::compact(&node);
    }
    if seq == 0 {
        return Err("it has no assistant message, and a course recording needs a response".into());
    }
    if unsent > 0 {
        let unsent = count(unsent, "message");
        losses.dropped(format_args!("{unsent} after the last reply, which no request carried"));
    }
    Ok(())
}

fn response(message: &Message, written: &Node) -> Node {
    let reason = if message.calls().next().is_some() { "tool_calls" } else { "stop" };
    let choice = Node::object([
        ("index", 0.into()),
        ("message", written.clone()),
        ("finish_reason", reason.into()),
    ]);
    let mut members = Vec::new();
    members.extend(message.model.clone().map(|model| Member::new("model", model)));
    members.push(Member::new("choices", Node::array([choice])));
    if let Some(usage) = message.usage {
        let cached = usage.cached.map(|cached| Node::object([("cached_tokens", cached.into())]));
        let counts = [
            ("prompt_tokens", usage.input.map(Node::from)),
            ("completion_tokens", usage.output.map(Node::from)),
            ("prompt_tokens_details", cached),
        ];
        let recorded = counts.into_iter().filter_map(|(key, count)| Some((key, count?)));
        members.push(Member::new("usage", Node::object(recorded)));
    }
    Node::from_members(members)
}
