//! Converts tool definitions for another provider.

use foldhash::HashSet;

use super::json::strings;
use super::plan::FREE_TEXT_KEY;
use crate::formats::Losses;
use crate::input::json::{Member, Node};
use crate::model::{Conversation, Loss, Tool, ToolKind};

/// Returns the tools to write. A built-in tool that was called becomes a function, so that its
/// calls still name an available tool. `free_text` is true if the target has free-text tools.
pub fn tools(conversation: &Conversation, free_text: bool, losses: &mut Losses) -> Vec<Tool> {
    if conversation.tools.is_empty() {
        return Vec::new();
    }
    let calls = || conversation.messages().flat_map(|message| message.calls());
    let called: HashSet<&str> = calls().map(|call| call.name.as_str()).collect();
    let mut names = HashSet::default();
    let mut tools = Vec::new();
    for tool in conversation.tools.iter().filter(|tool| names.insert((&tool.namespace, &tool.name)))
    {
        match tool.kind {
            _ if tool.name.is_empty() => losses.add(Loss::UnnamedTool),
            ToolKind::BuiltIn if called.contains(tool.name.as_str()) => {
                tools.push(placeholder(&tool.name, losses));
            }
            ToolKind::BuiltIn => losses.add_named(Loss::BuiltInTool, &tool.name),
            ToolKind::FreeText if !free_text => {
                losses.add(Loss::FreeTextAsFunction);
                let text = Node::object([(FREE_TEXT_KEY, strings(&[("type", "string")]))]);
                let parameters = Some(strings(&[("type", "object")]).with("properties", text));
                tools.push(Tool { kind: ToolKind::Function, parameters, ..tool.clone() });
            }
            _ => tools.push(tool.clone()),
        }
    }
    for call in calls().filter(|call| call.built_in && names.insert((&call.namespace, &call.name)))
    {
        tools.push(placeholder(&call.name, losses));
    }
    tools
}

fn placeholder(name: &str, losses: &mut Losses) -> Tool {
    losses.add_named(Loss::BuiltInAsFunction, name);
    Tool { name: name.into(), ..Tool::default() }
}

/// Writes a tool's name and description. Records a loss for its other fields, except the schema
/// and the one that the writer `keeps`.
pub fn described(tool: &Tool, keeps: Option<&Member>, losses: &mut Losses) -> Vec<Member> {
    let body = tool.raw.values().find(|value| value.str("name").is_some());
    for Member { key, value } in body.unwrap_or(&tool.raw).members() {
        let is_carried = matches!(key.as_str(), "name" | "description" | "type")
            || keeps.is_some_and(|kept| kept.key == *key)
            || tool.parameters.as_ref().is_some_and(|schema| schema.span == value.span);
        if !is_carried && !value.is_null() {
            losses.add_named(Loss::ToolField, key);
        }
    }
    let description = tool.description.clone().map(|text| Member::new("description", text));
    [Member::new("name", tool.name.clone())].into_iter().chain(description).collect()
}
