//! ShareGPT's rows of training data, as LLaMA-Factory and Hermes write them. Calls have no ids,
//! and are written as text.

mod turns;

use super::detect::Confidence;
use super::detect::lists::Shape;
use super::read::fields;
use super::read::list::{ListReader, Response};
use super::read::wrapper::Request;
use super::schema::{Definition, Schema};
use super::{Format, Input, Layout, chat};
use crate::input::json::{Member, Node};
use crate::input::{Source, embedded};
use crate::model::{Lateness, Loss, Message, PairingRules, Transcript};

static SCHEMA: Schema = Schema::new(include_str!("../../../schema/sharegpt.schema.json"));
static TURN: Definition = Definition::new(&SCHEMA, "turn", "this turn");
static TOOL: Definition = Definition::new(&SCHEMA, "tool", "this tool");

pub(super) static FORMAT: Format =
    Format { layout: Layout::Lists(&SHAPE), ..Format::new("sharegpt", &SCHEMA, detect, read) };

/// A data set may call these two keys `role` and `content`.
const SPEAKER: &[&str] = &["from", "role"];
const VALUE: &[&str] = &["value", "content"];

static SHAPE: Shape = Shape {
    name: "sharegpt",
    is_entry: |node| node.str("from").is_some() && node.member("value").is_some(),
    is_message: |node| {
        matches!(node.str("from"), Some("human" | "gpt" | "user" | "assistant"))
            && node.str("value").is_some()
    },
    tool_part_count: |node| match node.get_any(SPEAKER).and_then(Node::as_str) {
        Some("tool") => node.get("from").is_some().into(),
        Some("gpt") => node.list("tool_calls").len(),
        speaker => speaker.is_some_and(|it| turns::is_call(it) || turns::is_result(it)).into(),
    },
};

static READER: ListReader = ListReader {
    shape: &SHAPE,
    message: &TURN,
    request: Request {
        model: "model",
        instructions: Some("system"),
        tools: &["tools"],
        settings: &[],
        tool: &TOOL,
        read_tool: |tool, tools| tools.push(chat::read_tool(tool)),
        read_part: fields::any_text,
    },
    pairing: PairingRules { lateness: Lateness::Forbidden, any_order: true, continues: false },
    read_field,
    read_messages: turns::read,
    // A row of preferences keeps its last turn apart, beside a worse one.
    read_response: |row, _| {
        let message = row.get("chosen").filter(|turn| turn.get_any(SPEAKER).is_some())?.clone();
        Some(Response { message, model: None, usage: None, finish_reason: None })
    },
};

fn detect(input: &Input<'_>) -> Option<Confidence> {
    let lists = input.lists();
    lists.match_shape(&SHAPE, || lists.messages().any(SHAPE.is_message))
}

fn read(input: &Input<'_>) -> Transcript {
    let mut transcript = READER.read(input);
    for conversation in &mut transcript.conversations {
        let is_shared = |turn: &Message| {
            turn.results().nth(1).is_some_and(|it| {
                Some(&*it.text()) == turn.raw.get_any(VALUE).and_then(Node::as_str)
            })
        };
        if conversation.messages().any(is_shared) {
            conversation.omit(Loss::SharedResult);
        }
    }
    transcript
}

fn read_field(member: &Member, source: &Source, fields: &mut Vec<Member>) {
    let parsed =
        || embedded::parse(source, &member.value).filter(|it| it.is_array() || it.is_object());
    match (member.key.as_str(), member.value.as_str()) {
        ("tools" | "system", Some("" | "[]")) => {}
        ("tools", Some(_)) if let Some(tools) = parsed() => {
            fields.push(Member::new(
                "tools",
                Node { span: tools.span, ..Node::array(tools.one_or_many().iter().cloned()) },
            ));
        }
        _ => fields.push(member.clone()),
    }
}
