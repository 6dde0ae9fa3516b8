//! Reads items for tools that the provider ran. They have no output item, so they are not steps.

use crate::formats::read::fields;
use crate::input::json::Node;
use crate::model::Message;

/// Each item type, its label, and the pointers of the fields to show.
#[rustfmt::skip]
const HOSTED: &[(&str, &str, &[&str])] = &[
    ("web_search_call", "web search", &["/action/query", "/action/url", "/action/pattern"]),
    ("file_search_call", "file search", &["/queries"]),
    ("code_interpreter_call", "code interpreter", &["/code", "/outputs"]),
    ("image_generation_call", "image generation", &["/revised_prompt"]),
    ("mcp_call", "MCP call", &["/server_label", "/name", "/arguments", "/output", "/error"]),
    ("mcp_list_tools", "MCP tools", &["/server_label", "/tools", "/error"]),
    ("mcp_approval_request", "MCP approval request", &["/server_label", "/name", "/arguments"]),
    ("mcp_approval_response", "MCP approval", &["/approve", "/reason"]),
    ("program", "program", &["/code"]),
    ("program_output", "program output", &["/result", "/output"]),
];

pub(super) fn is_known(kind: &str) -> bool {
    HOSTED.iter().any(|(known, ..)| *known == kind)
}

pub(super) fn read(item: &Node, kind: &str) -> Message {
    let known = HOSTED.iter().find(|(known, ..)| *known == kind);
    let (label, places) = known.map_or((kind, &[][..]), |&(_, label, places)| (label, places));
    let values = places.iter().filter_map(|place| item.at(place));
    let lines: Vec<&str> = values.flat_map(Node::one_or_many).filter_map(words).collect();
    let status = item.str("status").unwrap_or("no details were recorded");
    fields::event(item, label, if lines.is_empty() { status.into() } else { lines.join("\n\n") })
}

fn words(value: &Node) -> Option<&str> {
    let verdict = value.as_bool().map(|approved| if approved { "approved" } else { "refused" });
    verdict.or(value.get_any(&["logs", "name", "message"]).unwrap_or(value).as_str())
}
