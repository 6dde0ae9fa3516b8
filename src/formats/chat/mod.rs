//! Chat completions, in its two dialects: `chat` with snake_case keys, `camel` with camelCase ones.

mod assemble;
mod compose;
mod dialect;
mod message;
mod parts;
mod read;
mod repair;
mod request;
mod respell;
mod respond;
mod shape;
mod vercel;
mod write;

pub use dialect::respellings;
pub(super) use dialect::{Dialect, mixed_dialects};
pub(super) use message::read_message;
pub(super) use parts::read_part;
pub(super) use read::read_any;
pub(super) use repair::REPAIR;
pub(super) use request::{read_reply, read_tool, read_usage};
pub(super) use respond::write_response;
pub(super) use write::{Target, is_verbatim, write_messages, write_tools};

use self::shape::SHAPE;
use super::detect::Confidence;
use super::schema::{Definition, Schema};
use super::wire::{Api, Provider};
use super::write::settings::Names;
use super::{Format, Input, Layout};

static CHAT_SCHEMA: Schema = Schema::new(include_str!("../../../schema/chat.schema.json"));
static CAMEL_SCHEMA: Schema = Schema::new(include_str!("../../../schema/camel.schema.json"));

static CHAT_MESSAGE: Definition = Definition::new(&CHAT_SCHEMA, "message", "this message");
static CHAT_TOOL: Definition = Definition::new(&CHAT_SCHEMA, "tool", "this tool");
pub(super) static CAMEL_MESSAGE: Definition =
    Definition::new(&CAMEL_SCHEMA, "message", "this message");
static CAMEL_TOOL: Definition = Definition::new(&CAMEL_SCHEMA, "tool", "this tool");

pub(super) static SETTINGS: Names = Names {
    max_tokens: &["max_completion_tokens", "max_tokens"],
    stop: &["stop"],
    temperature: &["temperature"],
    top_p: &["top_p"],
    parallel_calls: &["parallel_tool_calls"],
};

pub(super) static CHAT: Format = Format {
    layout: Layout::Lists(&SHAPE),
    signs: &["role", "messages", "tool_calls"],
    write: Some(write::chat),
    settings: Some(&SETTINGS),
    repair: Some(REPAIR),
    ..Format::new("chat", &CHAT_SCHEMA, detect_chat, |input| read::read(input, Dialect::Snake))
};

pub(super) static CAMEL: Format = Format {
    layout: Layout::Lists(&SHAPE),
    signs: &["toolCalls", "toolCallId"],
    write: Some(write::camel),
    settings: Some(&SETTINGS),
    repair: Some(repair::CAMEL_REPAIR),
    ..Format::new("camel", &CAMEL_SCHEMA, detect_camel, |input| read::read(input, Dialect::Camel))
};

pub(super) static API: Api = Api {
    name: "chat-completions",
    path: "/chat/completions",
    provider: Provider::OpenAi,
    format: &CHAT,
    is_response: |node| read_reply(node).is_some() && !assemble::is_chunk(node),
    is_event: assemble::is_chunk,
    ends_reply: assemble::ends_reply,
    sends_done: true,
    assemble: assemble::assemble,
    events: respond::chunks,
    respond: respond::respond,
};

fn detect_chat(input: &Input<'_>) -> Option<Confidence> {
    let has_messages = !input.lists().found.is_empty() || read::bare_responses(input).is_some();
    input.lists().match_shape(&SHAPE, || false).or(has_messages.then_some(Confidence::Weak))
}

fn detect_camel(input: &Input<'_>) -> Option<Confidence> {
    let messages = || input.lists().messages();
    let is_camel = match Dialect::of_most(messages()) {
        Some(dialect) => dialect == Dialect::Camel,
        None => messages().any(shape::is_from_other_sdk),
    };
    is_camel.then(|| input.lists().match_shape(&SHAPE, || true)).flatten()
}
