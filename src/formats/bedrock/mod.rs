//! Amazon Bedrock's Converse API, and Strands Agents: each block of a message has one key, which
//! says what it is.

mod blocks;

pub(super) use blocks::read_message;

use super::detect::Confidence;
use super::detect::lists::{List, Shape};
use super::read::fields;
use super::read::list::{ListReader, Response};
use super::read::wrapper::Request;
use super::schema::{Definition, Schema};
use super::write::settings::Names;
use super::{Format, Input, Layout};
use crate::input::json::{Member, Node};
use crate::model::{Lateness, Loss, PairingRules, Tool, ToolKind, Transcript};

static SCHEMA: Schema = Schema::new(include_str!("../../../schema/bedrock.schema.json"));
static MESSAGE: Definition = Definition::new(&SCHEMA, "message", "this message");
static TOOL: Definition = Definition::new(&SCHEMA, "tool", "this tool");

pub(super) static FORMAT: Format = Format {
    layout: Layout::Lists(&SHAPE),
    signs: &["toolUse", "toolUseId", "toolConfig"],
    settings: Some(&Names {
        max_tokens: &["maxTokens"],
        stop: &["stopSequences"],
        temperature: &["temperature"],
        top_p: &["topP"],
        parallel_calls: &[],
    }),
    ..Format::new("bedrock", &SCHEMA, detect, read)
};

/// Counts tool blocks only. The messages have a role and content, so chat's shape finds the list.
static SHAPE: Shape = Shape {
    name: "bedrock",
    is_entry: |_| false,
    is_message: |_| false,
    tool_part_count: |message| {
        let blocks = message.list("content").iter();
        blocks.filter(|block| block.get_any(&["toolUse", "toolResult"]).is_some()).count()
    },
};

static READER: ListReader = ListReader {
    shape: &SHAPE,
    message: &MESSAGE,
    request: Request {
        model: "modelId",
        instructions: Some("system"),
        tools: &["tools"],
        settings: &["maxTokens", "stopSequences", "temperature", "topP", "toolChoice"],
        tool: &TOOL,
        read_tool,
        read_part: blocks::read_part,
    },
    pairing: PairingRules { lateness: Lateness::Forbidden, any_order: false, continues: false },
    read_field: |member, _, fields| read_field(member, fields),
    read_messages: |list, _, out| list.iter().for_each(|node| read_message(node, out)),
    read_response: |node, _| read_response(node),
};

fn detect(input: &Input<'_>) -> Option<Confidence> {
    let lists = input.lists();
    let has_own_blocks = |message: &Node| {
        let blocks = message.list("content");
        !blocks.is_empty()
            && blocks.iter().all(|it| it.members().len() == 1 && it.get("type").is_none())
    };
    lists.match_shape(&SHAPE, || match lists.found.is_empty() {
        true => READER.bare_responses(input).is_some(),
        false => lists.messages().all(has_own_blocks),
    })
}

fn read(input: &Input<'_>) -> Transcript {
    let is_stored = |record: &Node| record.get("message_id").and(record.get("message")).is_some();
    if input.whole_records().next().is_none() || !input.whole_records().all(is_stored) {
        return READER.read(input);
    }
    // Strands stores each message in a file, beside what a guardrail replaced it with.
    let messages =
        input.whole_records().filter_map(|it| it.get_any(&["redact_message", "message"]));
    let list = List::of_file(messages.cloned().collect());
    let is_alone = list.messages.len() == 1;
    let mut transcript = READER.read_lists(input, &[list], &[]);
    for conversation in &mut transcript.conversations {
        conversation.omit(Loss::Envelopes);
        // The other half of a call or a result is then in the next file or the last.
        conversation.pairing.continues = is_alone;
        let calls = conversation.pool.iter_mut().flat_map(|message| message.calls_mut());
        calls.for_each(|call| call.may_stay_open = is_alone);
    }
    transcript
}

fn read_field(member: &Member, fields: &mut Vec<Member>) {
    match member.key.as_str() {
        "toolConfig" | "inferenceConfig" => fields.extend_from_slice(member.value.members()),
        _ => fields.push(member.clone()),
    }
}

fn read_tool(raw: &Node, tools: &mut Vec<Tool>) {
    if let Some(spec) = raw.get("toolSpec") {
        let parameters = spec.get("inputSchema").and_then(|it| it.get("json")).cloned();
        let spec = spec.without(&["inputSchema"]);
        tools.push(Tool { parameters, ..fields::tool(&spec, &spec, &[]) });
    } else if let Some(own) = raw.get("systemTool") {
        tools.push(Tool { kind: ToolKind::BuiltIn, ..fields::tool(own, own, &[]) });
    }
}

fn read_response(node: &Node) -> Option<Response> {
    let message = node.get("output")?.get("message").filter(|it| it.get("role").is_some())?;
    Some(Response {
        message: message.clone(),
        model: None,
        usage: node.get("usage").and_then(blocks::read_usage),
        finish_reason: node.string("stopReason"),
    })
}
