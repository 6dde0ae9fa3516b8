//! LangChain's messages, and LangGraph's state. A message has a `type` or a class, and no role.

mod message;
mod threads;

use super::detect::Confidence;
use super::detect::lists::Shape;
use super::read::list::{ListReader, Response};
use super::read::wrapper::Request;
use super::schema::{Definition, Schema};
use super::{Format, Input, Layout, chat};
use crate::input::json::Node;
use crate::model::{Lateness, PairingRules};

static SCHEMA: Schema = Schema::new(include_str!("../../../schema/langchain.schema.json"));
static MESSAGE: Definition = Definition::new(&SCHEMA, "message", "this message");
static TOOL: Definition = Definition::new(&SCHEMA, "tool", "this tool");

pub(super) static FORMAT: Format = Format {
    layout: Layout::Lists(&SHAPE),
    signs: &["additional_kwargs", "response_metadata", "AIMessage", "HumanMessage"],
    ..Format::new("langchain", &SCHEMA, detect, threads::read)
};

static SHAPE: Shape = Shape {
    name: "langchain",
    is_entry: |node| open(node).is_some(),
    is_message: |node| matches!(open(node), Some((Kind::Human | Kind::Ai, _))),
    tool_part_count: |node| match open(node) {
        Some((Kind::Ai, body)) => message::calls(body).len(),
        Some((Kind::Tool, body)) => body.get("tool_call_id").is_some().into(),
        _ => 0,
    },
};

static READER: ListReader = ListReader {
    shape: &SHAPE,
    message: &MESSAGE,
    request: Request {
        model: "model",
        instructions: None,
        tools: &["tools"],
        settings: &[],
        tool: &TOOL,
        read_tool: |tool, tools| tools.push(chat::read_tool(tool)),
        read_part: message::read_part,
    },
    // LangGraph runs a batch's tools at once, and adds each result as it comes.
    pairing: PairingRules { lateness: Lateness::Unportable, any_order: true, continues: false },
    read_field: |member, _, fields| fields.push(member.clone()),
    read_messages: |list, _, out| message::read_all(list, out),
    read_response: |node, _| read_generation(node),
};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Human,
    Ai,
    System,
    Tool,
    /// A result without an id, from before tools had ids.
    Function,
    /// Has a role of its own.
    Chat,
    /// An order to delete a message.
    Remove,
}

/// Returns a message's kind, and the object that has its fields.
fn open(node: &Node) -> Option<(Kind, &Node)> {
    let (name, body) = match node.str("type")? {
        "constructor" => (node.list("id").last()?.as_str()?, node.get("kwargs")?),
        name => {
            (name, node.get("data").filter(|_| node.member("content").is_none()).unwrap_or(node))
        }
    };
    let kind = match name.strip_suffix("Chunk").unwrap_or(name) {
        "human" | "HumanMessage" => Kind::Human,
        "ai" | "AIMessage" => Kind::Ai,
        "system" | "SystemMessage" => Kind::System,
        "tool" | "ToolMessage" => Kind::Tool,
        "function" | "FunctionMessage" => Kind::Function,
        "chat" | "generic" | "ChatMessage" => Kind::Chat,
        "remove" | "RemoveMessage" => Kind::Remove,
        _ => return None,
    };
    let has_fields = body.member("content").is_some()
        || body.get_any(&["tool_calls", "additional_kwargs"]).is_some();
    (has_fields && (kind == Kind::Chat || body.get("role").is_none())).then_some((kind, body))
}

fn detect(input: &Input<'_>) -> Option<Confidence> {
    let lists = input.lists();
    lists.match_shape(&SHAPE, || lists.messages().any(SHAPE.is_message))
}

/// Reads the reply in the output of a traced model call.
fn read_generation(node: &Node) -> Option<Response> {
    let generation = node.list("generations").first()?.one_or_many().first()?;
    let message = generation.get("message").filter(|message| open(message).is_some())?;
    Some(Response { message: message.clone(), model: None, usage: None, finish_reason: None })
}
