//! Reads the records of a course recording.

use foldhash::HashSet;

use super::history::History;
use super::{ENVELOPE, HEADER, RECORD, TOOL, header, layout};
use crate::formats::Input;
use crate::formats::chat::{Dialect, mixed_dialects, read_reply, read_tool, read_usage};
use crate::input::json::{Member, Node, Span, write};
use crate::model::{Conversation, Message, Problem, ProblemKind, Request, Toolset, Transcript};

pub(super) fn read(input: &Input<'_>) -> Transcript {
    let mut transcript = Transcript::default();
    let mut session = Session::default();
    let mut first_exchange = None;
    for record in input.whole_records() {
        let problems = &mut transcript.problems;
        let misplaced =
            |message, help| Problem::new(ProblemKind::Schema, record.span, message, help);
        let kind = record.str("kind").unwrap_or_default();
        let is_exchange = kind == "exchange" || kind != "header" && record.get("request").is_some();
        let is_header = !is_exchange && (kind == "header" || super::is_record(record));
        match kind {
            "header" => HEADER.check(record, problems),
            "exchange" => ENVELOPE.check(record, problems),
            _ => RECORD.check(record, problems),
        }
        if is_exchange {
            first_exchange.get_or_insert(record.span);
            session.exchange(record, problems);
        } else if is_header && transcript.header.is_some() {
            problems.push(misplaced(
                "this is a second header",
                "keep each recording in a file of its own",
            ));
            transcript.conversations.push(std::mem::take(&mut session).finish(input));
        } else if is_header {
            if first_exchange.is_some() {
                problems.push(misplaced(
                    "the header comes after an exchange",
                    "move it to the first line",
                ));
            }
            transcript.header = Some(header::read(record));
        }
    }
    transcript.conversations.push(session.finish(input));
    let header_may_be_lost =
        |first: &Span| input.gaps.first().is_some_and(|gap| gap.start < first.start);
    if let Some(first) =
        first_exchange.filter(|s| transcript.header.is_none() && !header_may_be_lost(s))
    {
        let help =
            "put a record with \"kind\": \"header\" first; `turnlint schema course` has its keys";
        let missing =
            Problem::new(ProblemKind::Schema, first, "this recording has no header", help);
        transcript.problems.push(missing);
    }
    let messages = transcript.conversations.iter().flat_map(|c| c.pool.iter().map(|m| &m.raw));
    transcript.problems.extend(mixed_dialects(messages, Dialect::Snake));
    transcript.problems.extend(layout::check(input).filter(|_| first_exchange.is_some()));
    transcript
}

#[derive(Default)]
struct Session {
    history: History,
    /// The last request's tools.
    tools: Toolset,
    /// Each distinct definition, as compact JSON, so that a flawed one is reported once.
    checked_tools: HashSet<String>,
}

impl Session {
    fn exchange(&mut self, record: &Node, problems: &mut Vec<Problem>) {
        let absent = Node::default();
        let request = record.get("request").unwrap_or(&absent);
        let response = record.get("response").unwrap_or(&absent);
        // A request whose messages cannot be read says nothing about the history.
        let sent = request.get("messages").filter(|list| list.is_array());
        let (messages, changes) =
            sent.map(|list| self.history.send(list.items(), problems)).unwrap_or_default();
        self.read_tools(request.list("tools"), problems);
        let (usage, model) = (read_usage(response), response.string("model"));
        let choice = read_reply(response);
        let reply = choice.filter(|_| sent.is_some()).map(|(_, node)| {
            self.history.reply(node, problems, |message| Message { usage, model, ..message })
        });
        let is_setting = |m: &&Member| !matches!(m.key.as_str(), "messages" | "tools" | "model");
        let conversation = &mut self.history.conversation;
        if sent.is_none() {
            conversation.gaps.push(record.span);
        }
        conversation.requests.push(Request {
            number: conversation.requests.len() + 1,
            sequence: record.get("seq").and_then(|seq| Some((seq.as_i64()?, seq.span))),
            messages,
            sent: sent.cloned().unwrap_or_default(),
            tools: self.tools.clone(),
            settings: request.members().iter().filter(is_setting).cloned().collect(),
            reply,
            finish_reason: choice.and_then(|(choice, _)| choice.string("finish_reason")),
            usage,
            changes,
            raw_request: request.clone(),
            raw_response: response.clone(),
            span: record.span,
        });
    }

    fn read_tools(&mut self, tools: &[Node], problems: &mut Vec<Problem>) {
        if tools.iter().eq(self.tools.iter().map(|tool| &tool.raw)) {
            return;
        }
        for tool in tools {
            if self.checked_tools.insert(write::compact(tool)) {
                TOOL.check(tool, problems);
            }
        }
        self.tools = tools.iter().map(|tool| read_tool(&tool.in_place())).collect();
    }

    fn finish(self, input: &Input<'_>) -> Conversation {
        let mut conversation = self.history.conversation;
        let requests = &conversation.requests;
        let (Some(first), Some(last)) = (requests.first(), requests.last()) else {
            return conversation;
        };
        let (mut names, mut tools) = (HashSet::default(), Vec::new());
        for alike in requests.chunk_by(|a, b| Toolset::ptr_eq(&a.tools, &b.tools)) {
            tools.extend(alike[0].tools.iter().filter(|tool| names.insert(&tool.name)).cloned());
        }
        conversation.tools = tools.into();
        conversation.model = first.raw_request.string("model");
        conversation.settings = first.settings.clone();
        conversation.span = Span::new(first.span.start, last.span.end);
        // What an unreadable record sent, the next readable one sends again.
        let read_to = requests.iter().rfind(|r| r.sent.is_array()).map_or(0, |r| r.span.end);
        conversation.gaps.extend(input.gaps);
        conversation.gaps.retain(|gap| gap.start >= read_to);
        conversation.gaps.sort_unstable();
        conversation
    }
}
