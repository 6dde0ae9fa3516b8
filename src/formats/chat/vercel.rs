//! Messages whose calls and results are parts, as the Vercel AI SDK writes them: model messages,
//! and UI messages, where one part is both a call and its result.

use super::Dialect;
use super::parts::read_part;
use crate::formats::read::{fields, turns};
use crate::input::json::Node;
use crate::model::{Call, Flag, Message, Part, Role, ToolResult};

const KEYS: &[&str] = &["role", "content", "parts", "toolInvocations", "createdAt"];
/// The type of a part that is a turn of the user's.
const STEERING: &str = "steering-message";

/// A message's `parts`. They are ignored if it also lists its calls, which they may repeat.
fn parts_of(message: &Node) -> &[Node] {
    let parts = message.list("parts");
    let is_ui =
        parts.iter().any(|part| part.get("type").is_some()) && Dialect::of(message).is_none();
    if is_ui { parts } else { message.list("content") }
}

fn is_about_tool(part: &Node) -> bool {
    part.str("type").is_some_and(|kind| {
        kind.starts_with("tool-")
            || matches!(kind, "dynamic-tool" | "tool_call" | "tool_call_response")
    })
}

pub(super) fn tool_part_count(message: &Node) -> usize {
    let in_parts = parts_of(message).iter().filter(|part| is_about_tool(part)).count();
    in_parts.max(message.list("toolInvocations").len())
}

pub(super) fn is_message(message: &Node) -> bool {
    let parts = parts_of(message);
    let is_ui = !parts.is_empty() && std::ptr::eq(parts, message.list("parts"));
    is_ui || tool_part_count(message) > 0 && Dialect::of(message).is_none()
}

pub(super) fn read(node: &Node, out: &mut Vec<Message>) {
    let role = fields::speaker(node.str("role").unwrap_or_default());
    let mut extras: Vec<_> = fields::extras(node, KEYS).collect();
    let parts = parts_of(node);
    // Older UI messages list their calls beside their text.
    let is_listed_apart = !parts.iter().any(is_about_tool);
    let mut apart = if is_listed_apart { node.list("toolInvocations") } else { &[] }.iter();
    // A UI message holds all the model's turns up to the next prompt.
    let turns =
        parts.split_inclusive(|part| matches!(part.str("type"), Some("step-start" | STEERING)));
    for turn in turns.chain(parts.is_empty().then_some(parts)) {
        let mut read = Reading::default();
        apart.by_ref().for_each(|each| read.invocation(each, None));
        if parts.is_empty() {
            read.parts.extend(fields::read_content(node.get("content"), read_part));
        }
        turn.iter().for_each(|part| read.part(part));
        extras.extend(
            turn.iter()
                .flat_map(|part| part.member("providerOptions").or(part.member("providerMetadata")))
                .cloned(),
        );
        if !read.parts.is_empty() {
            let message = Message {
                time: node.get("createdAt").and_then(fields::time),
                extras: std::mem::take(&mut extras),
                ..fields::message(node, role.clone(), read.parts)
            };
            turns::split_results(message, &read.places, out);
        }
        if let Some(steering) = turn.last().filter(|part| part.str("type") == Some(STEERING)) {
            let said = steering.list("parts").iter().map(read_part).collect();
            out.push(fields::message(steering, Role::User, said));
        }
    }
}

#[derive(Default)]
struct Reading<'a> {
    parts: Vec<Part>,
    /// The node that each result was read from.
    places: Vec<&'a Node>,
}

impl<'a> Reading<'a> {
    fn part(&mut self, part: &'a Node) {
        match part.str("type").unwrap_or_default() {
            // OpenTelemetry's messages differ only in their spelling.
            "tool-call" | "tool_call" => self.parts.push(Part::Call(call(part))),
            "tool-result" | "tool_call_response" => self.result(part, None),
            "tool-error" => self.result(part, Some(Flag::Failed)),
            "step-start" | STEERING => {}
            // The outcome of an approval is already in the result.
            "tool-approval-request" | "tool-approval-response" => {}
            "tool-invocation" => self.invocation(part.get("toolInvocation").unwrap_or(part), None),
            kind if is_about_tool(part) => self.invocation(part, kind.strip_prefix("tool-")),
            _ => self.parts.push(read_part(part)),
        }
    }

    fn invocation(&mut self, node: &'a Node, name: Option<&str>) {
        let call = call(node);
        self.parts
            .push(Part::Call(Call { name: name.map_or(call.name.clone(), Into::into), ..call }));
        let is_refused = node.at("/approval/approved").and_then(Node::as_bool) == Some(false);
        match node.str("state") {
            Some("output-available" | "result") => self.result(node, None),
            Some("output-error") => self.result(node, Some(Flag::Failed)),
            state if state == Some("output-denied") || is_refused => {
                self.result(node, Some(Flag::Denied));
            }
            _ => {}
        }
    }

    fn result(&mut self, node: &'a Node, flag: Option<Flag>) {
        let given =
            node.get_any(&["errorText", "error", "output", "result", "response", "content"]);
        let output = given.or(node.at("/approval/reason"));
        let kind = output.and_then(|output| output.str("type")).unwrap_or_default();
        let inner = |key| output.and_then(|output| output.get(key));
        let (value, own_flag) = match kind {
            "error-text" | "error-json" => (inner("value"), Some(Flag::Failed)),
            "execution-denied" => (inner("reason"), Some(Flag::Denied)),
            "text" | "json" | "content" if inner("value").is_some() => (inner("value"), None),
            _ => (output, None),
        };
        let is_error = fields::is_set(node, "isError") || node.str("state") == Some("error");
        let content = match value {
            Some(list) if kind == "content" => list.items().iter().map(read_part).collect(),
            value => value.map(fields::any_text).into_iter().collect(),
        };
        self.places.push(node);
        let flag = flag.or(own_flag).or(is_error.then_some(Flag::Failed));
        let result = fields::result(node, node.get_any(&["toolCallId", "id"]), content, flag);
        let tool_name = fields::text(node, "toolName");
        self.parts.push(Part::Result(ToolResult { tool_name, ..result }));
    }
}

fn call(node: &Node) -> Call {
    let (id, name) = (node.get_any(&["toolCallId", "id"]), node.get_any(&["toolName", "name"]));
    let given = node.get_any(&["input", "args", "arguments", "rawInput"]);
    let built_in = fields::is_set(node, "providerExecuted");
    Call { built_in, may_be_late: built_in, ..fields::call(node, id, name, given) }
}
