//! Reads one message and its parts, even if they break the schema.

use super::{CALL, RESULT};
use crate::formats::read::fields::{self, is_set};
use crate::formats::read::turns;
use crate::input::json::{Node, Value};
use crate::model::{Arguments, Call, Flag, MediaKind, Message, Part, Role, Text, ToolResult};

const SIGNATURE: &[&str] = &["thoughtSignature", "thought_signature"];
/// The name given to the tool that runs `executableCode`.
const CODE_TOOL: &str = "code_execution";

#[rustfmt::skip]
pub(super) const PART_KEYS: &[&str] = &[
    "text", "thought", "thoughtSignature", "thought_signature", "functionCall", "function_call",
    "functionResponse", "function_response", "executableCode", "executable_code",
    "codeExecutionResult", "code_execution_result", "toolCall", "tool_call", "toolResponse",
    "tool_response", "inlineData", "inline_data", "fileData", "file_data",
];

/// Reads a message, lets `complete` add to it, and then splits its results out.
pub fn read_into(node: &Node, complete: impl FnOnce(&mut Message), out: &mut Vec<Message>) {
    let role = match node.str("role").unwrap_or("user") {
        "model" => Role::Assistant,
        "" | "function" | "tool" => Role::User,
        name => fields::speaker(name),
    };
    let (mut message, results) = read_content(node, role, node.get("parts"));
    message.extras.extend(fields::extras(node, &["role", "parts"]));
    complete(&mut message);
    turns::split_results(message, &results, out);
}

/// Makes a message of `parts`, which may be a single one. Also returns the parts that are results.
pub fn read_content<'a>(
    raw: &Node,
    role: Role,
    parts: Option<&'a Node>,
) -> (Message, Vec<&'a Node>) {
    let (mut message, mut results) = (fields::message(raw, role, Vec::new()), Vec::new());
    for node in parts.map_or(&[][..], Node::one_or_many) {
        message.sealed.extend(node.get_any(SIGNATURE).cloned());
        let part = read_tool_part(node).unwrap_or_else(|| read_part(node));
        match &part {
            Part::Text(text) | Part::Reasoning(text) if text.text.is_empty() => continue,
            Part::Opaque(_) if fields::extras(node, SIGNATURE).next().is_none() => continue,
            Part::Opaque(_) => {}
            Part::Result(_) => results.push(node),
            _ => message.extras.extend(fields::extras(node, PART_KEYS)),
        }
        message.parts.push(part);
    }
    (message, results)
}

fn read_tool_part(part: &Node) -> Option<Part> {
    let call = |body: &Node, name, given| {
        let call = fields::call(part, body.get("id"), name, given);
        Call { anonymous: call.id.is_none(), ..call }
    };
    // The server runs these itself, and a history may leave their results out.
    let of_server = |call| Part::Call(Call { built_in: true, may_stay_open: true, ..call });
    if let Some(body) = part.get_any(CALL) {
        Some(Part::Call(call(body, body.get("name"), body.get("args"))))
    } else if let Some(body) = part.get_any(&["toolCall", "tool_call"]) {
        Some(of_server(call(body, body.get_any(&["toolType", "tool_type"]), body.get("args"))))
    } else if let Some(body) = part.get_any(&["executableCode", "executable_code"]) {
        let arguments = Arguments::Json(body.without(&["id"]));
        Some(of_server(Call { name: CODE_TOOL.into(), arguments, ..call(body, None, None) }))
    } else if let Some(body) = part.get_any(&["codeExecutionResult", "code_execution_result"]) {
        let flag = body.str("outcome").filter(|it| *it != "OUTCOME_OK").map(|_| Flag::Failed);
        let content = body.get("output").map(fields::any_text).into_iter().collect();
        let result = fields::result(part, body.get("id"), content, flag);
        Some(Part::Result(ToolResult { anonymous: result.call_id.is_none(), ..result }))
    } else {
        read_result(part).map(Part::Result)
    }
}

/// Reads a part if it is a function's response. By convention, a failure is under `error`.
fn read_result(part: &Node) -> Option<ToolResult> {
    let body = part.get_any(RESULT).or(part.get_any(&["toolResponse", "tool_response"]))?;
    let response = body.get("response");
    let error = response.and_then(|it| it.get("error")).filter(|error| match &error.value {
        Value::Bool(flag) => *flag,
        _ => error.as_str() != Some(""),
    });
    let value = response.map(|response| match response.members() {
        [only] if ["output", "result", "content", "error"].contains(&only.key.as_str()) => {
            &only.value
        }
        _ => response,
    });
    let content = value.map(fields::any_text).into_iter();
    let content = content.chain(body.list("parts").iter().map(read_part)).collect();
    let is_running = is_set(body, "willContinue") || is_set(body, "will_continue");
    let flag = is_running.then_some(Flag::Running).or(error.map(|_| Flag::Failed));
    let result = fields::result(part, body.get("id"), content, flag);
    let tool_name = fields::text(body, "name");
    Some(ToolResult { anonymous: result.call_id.is_none(), tool_name, ..result })
}

pub(super) fn read_part(part: &Node) -> Part {
    let file = part.get_any(&["inlineData", "inline_data", "fileData", "file_data"]);
    let media = file.and_then(|file| {
        let media_type = file.get_any(&["mimeType", "mime_type"]).and_then(Node::as_str);
        let media_type = media_type.unwrap_or_default();
        // Python dumps write base64 in its URL-safe alphabet.
        let standard = |data: &str| data.replace('-', "+").replace('_', "/");
        let embedded = file.str("data").map(|data| fields::data_url(media_type, &standard(data)));
        let address = file.get_any(&["fileUri", "file_uri"]).and_then(Node::as_string).cloned();
        fields::media(file, MediaKind::of(media_type), embedded.or(address))
    });
    let said =
        |text: Text| if is_set(part, "thought") { Part::Reasoning(text) } else { Part::Text(text) };
    fields::part_or_opaque(part, media.or(fields::text(part, "text").map(said)))
}
