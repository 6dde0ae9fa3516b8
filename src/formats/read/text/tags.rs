//! Reads calls in `<tool_call>` or `<function=…>` tags, and results in `<tool_response>` tags.

use std::sync::LazyLock;

use regex::Regex;

use super::{Located, briefing, fences, make_result, markup, split_texts, thought};
use crate::formats::chat::read_tool;
use crate::formats::read::fields;
use crate::input::json::{Node, Parser, Span};
use crate::input::{Limits, Source};
use crate::model::{Arguments, Call, Conversation, Message, Part, Role, Text, ToolResult};

/// Each opening tag, its closing tag, and whether the opening tag is a part of the call.
const TAGS: [(&str, &str, bool); 3] = [
    ("<tool_call>", "</tool_call>", false),
    ("<function=", "</function>", true),
    ("<functioncall>", "</functioncall>", false),
];
/// How an agent starts a result that it gives in the user's role.
static RESULT_START: LazyLock<Regex> = LazyLock::new(|| {
    let label = r"(?:\w+ )?(?:result|output|response|observation)s?(?: (?:of|for|from) \S+)?:";
    markup::compile(&format!(r"(?i-u:^\s*)(?:<tool_response>|EXECUTION RESULT|(?i:{label}))"))
});

/// Reads the tagged calls and their results. Returns false if the run does not show this protocol:
/// by its instructions or its tools, by a result, or by a reply that is nothing but calls.
pub(super) fn read(conversation: &mut Conversation, source: &Source) -> bool {
    let has_tag = |text: &str| {
        memchr::memchr(b'<', text.as_bytes()).is_some()
            && TAGS.iter().any(|tag| text.contains(tag.0))
    };
    let is_answered = |position: usize| {
        let next = conversation.timeline.get(position + 1).map(|&id| &conversation[id]);
        next.is_some_and(|next| next.role == Role::Tool || is_result(next))
    };
    let mut replies = Vec::new();
    for (position, message) in conversation.messages().enumerate() {
        if message.role == Role::Assistant && has_tag(&message.text()) {
            let mut reply = message.clone();
            split_texts(&mut reply, |said| split(said, source, is_answered(position)));
            replies.extend(Some((position, reply)).filter(|(_, it)| it.calls().next().is_some()));
        }
    }
    let shows_protocol = |(position, reply): &(usize, Message)| {
        let prose = reply.text();
        is_answered(*position)
            || prose.len() == thought(&prose).map_or(0, |(_, end)| end)
            || reply
                .calls()
                .all(|call| conversation.tools.iter().any(|tool| tool.name == call.name))
    };
    let is_asked_for = || {
        replies.iter().any(|(_, reply)| matches!(reply.parts.last(), Some(Part::Call(_))))
            && conversation.messages().any(|it| it.role.gives_instructions() && has_tag(&it.text()))
    };
    if replies.is_empty() || !replies.iter().any(shows_protocol) && !is_asked_for() {
        return false;
    }
    for (position, reply) in replies {
        let Conversation { pool, timeline, .. } = conversation;
        pool[timeline[position].0 as usize] = reply;
        for id in &timeline[position + 1..] {
            let message = &mut pool[id.0 as usize];
            if is_result(message) {
                make_result(message);
            } else if message.role != Role::Tool {
                break;
            }
            if let [Part::Result(whole)] = &message.parts[..] {
                let tagged = results(&Text { text: whole.text().into(), span: whole.span });
                if !tagged.is_empty() {
                    message.parts = tagged;
                }
            }
        }
    }
    if conversation.tools.is_empty() && conversation.requests.is_empty() {
        read_tools(conversation);
    }
    true
}

fn is_result(message: &Message) -> bool {
    message.role == Role::User && RESULT_START.is_match(&message.text())
}

/// Takes the tools that the instructions list in a `<tools>` element, as one list or one per line.
fn read_tools(conversation: &mut Conversation) {
    let mut tools = Vec::new();
    for text in briefing(conversation) {
        for element in
            text.split("<tools>").skip(1).filter_map(|it| Some(it.split_once("</tools>")?.0.trim()))
        {
            let each_line = || element.lines().map(markup::value).collect::<Option<Vec<_>>>();
            let values =
                markup::value(element).map(|all| all.one_or_many().to_vec()).or_else(each_line);
            tools.extend(values.into_iter().flatten());
        }
    }
    let span = conversation.messages().next().map(Message::span).unwrap_or_default();
    let tools = tools.iter().map(|tool| read_tool(&tool.relocated(&|_| span)));
    conversation.tools = tools.filter(|tool| !tool.name.is_empty()).collect();
}

/// Splits a reply into prose and calls. A tag in reasoning or in code is prose, and so is one that
/// names no tool, unless the reply `is_answered` by a result. `None` if it has no calls.
fn split(said: &Text, source: &Source, is_answered: bool) -> Option<Vec<Part>> {
    let (text, located) = (said.text.as_str(), Located::new(said, source));
    let (mut parts, mut taken) = (Vec::new(), 0);
    let (mut searched, mut is_code) = (thought(text).map_or(0, |(_, end)| end), false);
    while let Some(at) = text[searched..].find(['<', '`']).map(|at| searched + at) {
        let (before, rest) = text.split_at(at);
        is_code ^=
            rest.starts_with("```") && (at == 0 || before.trim_end_matches(' ').ends_with('\n'));
        searched = at + 1;
        let tag = TAGS.iter().find(|tag| rest.starts_with(tag.0));
        let Some((open, close, is_part)) = tag.filter(|_| !is_code && !before.ends_with('`'))
        else {
            continue;
        };
        // A string in the JSON may have tags of its own.
        let json =
            Parser::new(&rest.as_bytes()[open.len()..], open.len() as u64, Limits::default())
                .value();
        let from = json.ok().filter(Node::is_object).map_or(open.len(), |it| it.span.end as usize);
        // The closing tag is often a stop sequence, and so is missing from the last call.
        let next = rest[from..].find(open).map_or(rest.len(), |next| from + next);
        let closed = rest[from..next].find(close).map(|end| (from + end, from + end + close.len()));
        let (end, after) = closed.unwrap_or((next, next));
        let (body, span) =
            (&rest[if *is_part { 0 } else { open.len() }..end], located.span(at..at + after));
        let mut calls = markup::calls(body, span);
        if calls.is_empty() && is_answered && closed.is_some() {
            calls.push(unreadable(body, span));
        }
        if !calls.is_empty() {
            parts.extend(
                located.prose(taken..at).into_iter().chain(calls.into_iter().map(Part::Call)),
            );
            (taken, searched) = (at + after, at + after);
        }
    }
    (taken > 0).then(|| parts.into_iter().chain(located.prose(taken..text.len())).collect())
}

/// Makes a call with no name of text that stands for a call, and cannot be read as one.
fn unreadable(text: &str, span: Span) -> Call {
    Call::in_text("".into(), Arguments::Encoded(text.trim().into()), span)
}

/// Reads a turn that a data set marks as calls. If it cannot be read, it is one call with no name.
pub fn calls_in_turn(said: &Text, source: &Source) -> Vec<Part> {
    let (located, length) = (Located::new(said, source), said.text.len());
    let start = thought(&said.text).map_or(0, |(_, end)| end);
    let bare = markup::calls(&said.text[start..], located.span(start..length));
    if !bare.is_empty() {
        return located
            .prose(0..start)
            .into_iter()
            .chain(bare.into_iter().map(Part::Call))
            .collect();
    }
    let parts = split(said, source, true).or_else(|| fences::split(said, source));
    parts.unwrap_or_else(|| vec![Part::Call(unreadable(&said.text[start..], said.span))])
}

/// Reads the results in `<tool_response>` tags. Text after them goes with the last.
pub fn results(said: &Text) -> Vec<Part> {
    static BETWEEN: LazyLock<Regex> =
        LazyLock::new(|| markup::compile(r"</tool_response>\s*<tool_response>"));
    let Some(tagged) = said.text.trim_start().strip_prefix("<tool_response>") else {
        return Vec::new();
    };
    let (tagged, after) = tagged.rsplit_once("</tool_response>").unwrap_or((tagged, ""));
    let text = |text: &str| Part::Text(Text { text: text.into(), span: said.span });
    let is_wrapper = |it: &Node| {
        it.get("content").and(it.get_any(&["name", "tool_call_id"])).is_some()
            && fields::extras(it, &["name", "tool_call_id", "content"]).next().is_none()
    };
    let result = |body: &str| {
        let wrapper =
            markup::value(body.trim()).filter(is_wrapper).map(|it| it.relocated(&|_| said.span));
        let own = wrapper.as_ref().and_then(|it| it.get("content")).map(fields::any_text);
        ToolResult {
            anonymous: true,
            tool_name: wrapper.and_then(|it| fields::text(&it, "name")),
            content: vec![own.unwrap_or_else(|| text(body.trim_matches('\n')))],
            span: said.span,
            ..ToolResult::default()
        }
    };
    let mut results: Vec<_> = BETWEEN.split(tagged).map(result).collect();
    if let Some(last) = results.last_mut().filter(|_| !after.trim().is_empty()) {
        last.content.push(text(after.trim()));
    }
    results.into_iter().map(Part::Result).collect()
}
