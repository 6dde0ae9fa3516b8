use super::lookup::ToolLookup;
use crate::lint::context::name_call;
use crate::lint::{Check, Context, Docs, Finding, Level, Rule};
use crate::text::count;

pub static RULE: Rule = Rule {
    name: "arguments-schema",
    level: Level::Warning,
    on_by_default: true,
    check: Check::Conversation(check),
    docs: Docs {
        what: "Arguments that break the schema that their tool declares.",
        why: "The tool should have refused the call, so either the model erred or the recorded \
            definition is not the real one. A schema that cannot be compiled without opening a \
            file or an address, or whose patterns need look-around, is not applied.",
        bad: r#"{"tools": [{"type": "function", "function": {"name": "ls", "parameters": {"required": ["path"]}}}],
 "messages": [
  {"role": "user", "content": "List the files."},
  {"role": "assistant", "tool_calls": [{"id": "c1", "function": {"name": "ls", "arguments": "{}"}}]},
  {"role": "tool", "tool_call_id": "c1", "content": "a.txt"}]}"#,
        good: r#"{"tools": [{"type": "function", "function": {"name": "ls", "parameters": {"required": ["path"]}}}],
 "messages": [
  {"role": "user", "content": "List the files."},
  {"role": "assistant", "tool_calls": [{"id": "c1", "function": {"name": "ls", "arguments": "{\"path\": \".\"}"}}]},
  {"role": "tool", "tool_call_id": "c1", "content": "a.txt"}]}"#,
        fix: "Record the definition that was really sent. If the model erred, keep the call: it \
            is what happened.",
    },
};

fn check(context: &Context<'_>, findings: &mut Vec<Finding>) {
    if context.conversation.tools.is_empty() {
        return;
    }
    let mut lookup = ToolLookup::default();
    for (placed, arguments) in context.calls() {
        let call = placed.item;
        let tool = lookup.find(context.tools_for(placed), call);
        let (Some(tool), Some(arguments)) = (tool, arguments) else { continue };
        let Some(validator) = lookup.validator(tool) else { continue };
        let violations = validator.violations(&arguments, "the object");
        let [first, others @ ..] = &violations[..] else { continue };
        let mut message =
            format!("the arguments of {} break its schema: {}", name_call(call), first.message);
        if !others.is_empty() {
            message += &format!(" (and {})", count(others.len(), "more violation"));
        }
        let schema = tool.parameters.as_ref().unwrap_or(&tool.raw).span;
        findings.push(
            Finding::new(call.arguments_span, message, &first.help)
                .about_call(&call.id)
                .related(schema, "the tool's schema"),
        );
    }
}
