//! Reads what a model's span sent and got, and the messages of the GenAI convention.

use super::span::{Kind, TraceSpan};
use super::{MESSAGE, libraries};
use crate::formats::chat;
use crate::formats::read::{fields, turns};
use crate::input::json::Node;
use crate::input::{Source, embedded};
use crate::model::{
    Call, MediaKind, Message, Part, Problem, ProblemKind, Role, Text, Tool, ToolResult, Usage,
};

pub struct Request<'s> {
    pub span: &'s TraceSpan<'s>,
    pub sent: Vec<Message>,
    pub reply: Vec<Message>,
    pub tools: Vec<Tool>,
}

pub struct Reader<'a> {
    pub source: &'a Source,
    pub problems: Vec<Problem>,
}

impl Reader<'_> {
    /// Reads a span. `None` if it has no messages.
    pub fn request<'s>(&mut self, span: &'s TraceSpan<'s>) -> Option<Request<'s>> {
        let mut sent =
            self.messages(span, "gen_ai.input.messages", ["llm.input_messages", "gen_ai.prompt"]);
        let mut reply = self.messages(
            span,
            "gen_ai.output.messages",
            ["llm.output_messages", "gen_ai.completion"],
        );
        if sent.is_empty() && reply.is_empty() {
            (sent, reply) = libraries::read(self, span);
        }
        if sent.is_empty() && reply.is_empty() {
            return None;
        }
        if let Some(prompt) =
            span.get(&["input.value"]).filter(|_| sent.is_empty() && span.kind == Kind::Agent)
        {
            sent.push(fields::message(prompt, Role::User, vec![fields::any_text(prompt)]));
        }
        if let Some(given) = span
            .get(&["gen_ai.system_instructions"])
            .filter(|_| !sent.iter().any(|it| it.role.gives_instructions()))
        {
            let parts = self.parsed(given).filter(Node::is_array).unwrap_or(given.clone());
            sent.insert(
                0,
                fields::message(
                    given,
                    Role::System,
                    parts.one_or_many().iter().map(read_part).collect(),
                ),
            );
        }
        if let Some(first) = reply.first_mut() {
            let model =
                span.get(&["gen_ai.response.model", "llm.model_name", "gen_ai.request.model"]);
            (first.model, first.usage) =
                (model.and_then(Node::as_string).cloned(), read_usage(span));
        }
        if let Some(last) = reply.last_mut() {
            last.time = span.end.or(span.start).map(|time| time.to_string().into());
        }
        Some(Request { span, sent, reply, tools: self.tools(span) })
    }

    /// An attribute's value, or the JSON that it holds if it is a string.
    pub fn parsed(&self, value: &Node) -> Option<Node> {
        if value.as_str().is_some() {
            embedded::parse(self.source, value)
        } else {
            Some(value.clone())
        }
    }

    /// Reads the messages under `key`, or else those that are flattened under one of `prefixes`.
    fn messages(&mut self, span: &TraceSpan<'_>, key: &str, prefixes: [&str; 2]) -> Vec<Message> {
        let mut messages = Vec::new();
        let Some(given) = span.get(&[key]) else {
            let flattened = prefixes.map(|it| span.unflatten(it)).into_iter().find(Node::is_array);
            flattened
                .iter()
                .flat_map(Node::items)
                .for_each(|it| libraries::read_flattened(self, it, &mut messages));
            return messages;
        };
        let Some(list) = self.parsed(given) else {
            let message = format!("`{key}` is not JSON, so its messages are left out");
            let help = "if it was cut off, raise OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT and trace the run again";
            self.problems.push(Problem::new(ProblemKind::Syntax, given.span, message, help));
            return messages;
        };
        for node in list.one_or_many() {
            MESSAGE.check(node, &mut self.problems);
            match node.get("parts") {
                Some(parts) => read_message(node, parts.items(), &mut messages),
                None => messages.push(chat::read_message(node, &mut Vec::new())),
            }
        }
        messages
    }

    fn tools(&self, span: &TraceSpan<'_>) -> Vec<Tool> {
        let listed = span
            .get(&["gen_ai.tool.definitions"])
            .and_then(|it| self.parsed(it))
            .unwrap_or_default();
        let flattened = span.unflatten("llm.tools");
        let flattened =
            flattened.items().iter().filter_map(|it| self.parsed(it.at("/tool/json_schema")?));
        let tools = listed.items().iter().cloned().chain(flattened).map(|it| chat::read_tool(&it));
        // A list in a provider's own form would have every call seem to be to an unknown tool.
        Some(tools.collect::<Vec<_>>())
            .filter(|all| all.iter().all(|it| !it.name.is_empty()))
            .unwrap_or_default()
    }
}

fn read_message(node: &Node, parts: &[Node], out: &mut Vec<Message>) {
    let role = match node.str("role").unwrap_or_default() {
        "model" => Role::Assistant,
        "tool" => Role::User,
        name => fields::speaker(name),
    };
    let message = fields::message(node, role, parts.iter().map(read_part).collect());
    let is_result = |(part, _): &(&Part, &Node)| matches!(part, Part::Result(_));
    let results: Vec<_> =
        message.parts.iter().zip(parts).filter(is_result).map(|it| it.1).collect();
    turns::split_results(message, &results, out);
}

fn read_part(part: &Node) -> Part {
    let said = || part.get_any(&["content", "text"]).and_then(Text::of);
    let known = match part.str("type").unwrap_or_default() {
        kind @ ("tool_call" | "server_tool_call") => {
            let given = part.get_any(&["arguments", "server_tool_call"]);
            let (call, built_in) =
                (fields::call(part, part.get("id"), part.get("name"), given), kind != "tool_call");
            Some(Part::Call(Call {
                anonymous: call.id.is_none(),
                built_in,
                may_stay_open: built_in,
                ..call
            }))
        }
        "tool_call_response" | "server_tool_call_response" => {
            let given = part.get_any(&["response", "result", "server_tool_call_response"]);
            let result = fields::result(
                part,
                part.get("id"),
                given.map(read_output).unwrap_or_default(),
                None,
            );
            Some(Part::Result(ToolResult { anonymous: result.call_id.is_none(), ..result }))
        }
        "reasoning" | "thinking" => said().map(Part::Reasoning),
        kind @ ("blob" | "uri" | "file") => {
            let media_type = part.str("mime_type").or(part.str("modality")).unwrap_or_default();
            let embedded = part
                .str("content")
                .filter(|_| kind == "blob")
                .map(|it| fields::data_url(media_type, it));
            fields::media(
                part,
                MediaKind::of(media_type),
                embedded.or(part.string("uri")).or(part.string("file_id")),
            )
        }
        _ => said().map(Part::Text),
    };
    fields::part_or_opaque(part, known)
}

/// Reads what a tool gave: a list of text blocks, or any value.
pub fn read_output(value: &Node) -> Vec<Part> {
    let is_block = |it: &Node| {
        it.str("text").is_some() && fields::extras(it, &["type", "text"]).next().is_none()
    };
    match value.items().iter().all(is_block) && !value.items().is_empty() {
        true => value.items().iter().map(read_part).collect(),
        false => vec![fields::any_text(value)],
    }
}

fn read_usage(span: &TraceSpan<'_>) -> Option<Usage> {
    let count = |keys: &[&str]| span.attributes.get_any(keys)?.as_u64();
    let usage = Usage {
        input: count(&[
            "gen_ai.usage.input_tokens",
            "gen_ai.usage.prompt_tokens",
            "llm.token_count.prompt",
        ]),
        cached: count(&[
            "gen_ai.usage.cache_read.input_tokens",
            "gen_ai.usage.cache_read_input_tokens",
            "llm.token_count.prompt_details.cache_read",
        ]),
        output: count(&[
            "gen_ai.usage.output_tokens",
            "gen_ai.usage.completion_tokens",
            "llm.token_count.completion",
        ]),
    };
    (usage != Usage::default()).then_some(usage)
}
