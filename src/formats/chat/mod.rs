//! Chat completions, in its two dialects: `chat` with snake_case keys, `camel` with camelCase ones.

mod compose;
mod dialect;
mod message;
mod parts;
mod read;
mod request;
mod respell;
mod shape;
mod vercel;
mod write;

pub use dialect::respellings;
pub(super) use dialect::{Dialect, mixed_dialects};
pub(super) use message::read_message;
pub(super) use request::{read_reply, read_tool, read_usage};
pub(super) use shape::{MESSAGES_KEY, REQUEST_SIGNS, SHAPE, SIGNS, has_content};
pub(super) use write::{Target, write_messages, write_tools};

use super::Format;
use super::schema::{Definition, Schema};
use super::write::settings::Names;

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
    name: "chat",
    schema: &CHAT_SCHEMA,
    recognises: |input| !input.lists().found.is_empty() || read::lone_responses(input).is_some(),
    read: |input| read::read(input, Dialect::Snake),
    write: Some(write::chat),
};

pub(super) static CAMEL: Format = Format {
    name: "camel",
    schema: &CAMEL_SCHEMA,
    recognises: |input| {
        let messages = || input.lists().messages();
        match Dialect::of_most(messages()) {
            Some(dialect) => dialect == Dialect::Camel,
            None => messages().any(shape::is_of_relative),
        }
    },
    read: |input| read::read(input, Dialect::Camel),
    write: Some(write::camel),
};
