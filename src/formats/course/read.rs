//! Reads the records of a course recording.

use foldhash::{HashMap, HashSet};

use super::{ENVELOPE, HEADER, MESSAGE, RECORD, TOOL, header, layout};
use crate::formats::Input;
use crate::formats::chat::{
    CAMEL_MESSAGE, Dialect, mixed_dialects, read_message, read_reply, read_tool, read_usage,
};
use crate::formats::read::fields;
use crate::input::json::{Member, Node, Span, write};
use crate::model::history::{Class, Classes, History};
use crate::model::{Message, Problem, ProblemKind, Request, Toolset, Transcript};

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
            transcript.conversations.push(std::mem::take(&mut session).history.finish(input.gaps));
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
    transcript.conversations.push(session.history.finish(input.gaps));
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
    classes: Classes,
    /// The class of each message, by the offset of its first copy.
    by_offset: HashMap<u64, Class>,
    /// The problems reported so far in each class, so that a resent one is reported once.
    reported: HashSet<(Class, String)>,
    /// The last request's tools.
    tools: Toolset,
    /// The tool definitions validated so far, as compact JSON, so that each is reported once.
    checked_tools: HashSet<String>,
}

impl Session {
    fn exchange(&mut self, record: &Node, problems: &mut Vec<Problem>) {
        let absent = Node::default();
        let request = record.get("request").unwrap_or(&absent);
        let response = record.get("response").unwrap_or(&absent);
        // A request whose messages cannot be read says nothing about the history.
        let sent = request.get("messages").filter(|list| list.is_array());
        let (messages, changes) = sent.map(Node::items).map_or_else(Default::default, |nodes| {
            let classes: Vec<Class> =
                nodes.iter().map(|node| self.class_of(node, problems)).collect();
            self.history.send(&self.classes, &classes, &|at| {
                copy_at(&self.classes, classes[at], &nodes[at])
            })
        });
        self.read_tools(request.list("tools"), problems);
        let (usage, model) = (read_usage(response), response.string("model"));
        let choice = read_reply(response);
        let reply = choice.filter(|_| sent.is_some()).map(|(_, node)| {
            let class = self.class_of(node, problems);
            self.history
                .reply(class, Message { usage, model, ..copy_at(&self.classes, class, node) })
        });
        let is_setting = |m: &&Member| !matches!(m.key.as_str(), "messages" | "tools" | "model");
        self.history.record(Request {
            sequence: record.get("seq").and_then(|seq| Some((seq.as_i64()?, seq.span))),
            messages,
            sent: sent.cloned().unwrap_or_default(),
            tools: self.tools.clone(),
            settings: request.members().iter().filter(is_setting).cloned().collect(),
            model: request.string("model"),
            time: response.get("created").and_then(fields::time),
            reply: reply.into_iter().collect(),
            finish_reason: choice.and_then(|(choice, _)| choice.string("finish_reason")),
            usage,
            changes,
            raw_request: request.clone(),
            raw_response: response.clone(),
            span: record.span,
            ..Request::default()
        });
    }

    /// Validates and classifies a message, unless its bytes have been seen before.
    fn class_of(&mut self, node: &Node, problems: &mut Vec<Problem>) -> Class {
        *self.by_offset.entry(node.first_offset()).or_insert_with(|| {
            let (node, mut found) = (node.in_place(), Vec::new());
            let is_camel = Dialect::of(&node) == Some(Dialect::Camel);
            if is_camel { &CAMEL_MESSAGE } else { &MESSAGE }.check(&node, &mut found);
            let class = self.classes.of(&read_message(&node, &mut found));
            found.retain(|problem| !self.reported.contains(&(class, problem.message.clone())));
            self.reported.extend(found.iter().map(|problem| (class, problem.message.clone())));
            problems.append(&mut found);
            class
        })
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
}

/// The message that `node` holds, with the spans of this copy.
fn copy_at(classes: &Classes, class: Class, node: &Node) -> Message {
    match &classes[class] {
        first if first.span() == node.span => first.clone(),
        _ => read_message(&node.in_place(), &mut Vec::new()),
    }
}
