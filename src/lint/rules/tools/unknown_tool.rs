use super::lookup::ToolLookup;
use crate::lint::{Check, Context, Docs, Finding, Level, Rule};
use crate::text::{nearest, quote};

pub static RULE: Rule = Rule {
    name: "unknown-tool",
    level: Level::Error,
    on_by_default: true,
    check: Check::Conversation(check),
    docs: Docs {
        what: "A call to a tool that was not offered, when the recording lists its tools.",
        why: "The model made the tool up, or the recorded tools are not those that it was sent.",
        bad: r#"{"tools": [{"type": "function", "function": {"name": "ls"}}],
 "messages": [
  {"role": "user", "content": "List the files."},
  {"role": "assistant", "tool_calls": [{"id": "c1", "function": {"name": "dir", "arguments": "{}"}}]},
  {"role": "tool", "tool_call_id": "c1", "content": "a.txt"}]}"#,
        good: r#"{"tools": [{"type": "function", "function": {"name": "ls"}}],
 "messages": [
  {"role": "user", "content": "List the files."},
  {"role": "assistant", "tool_calls": [{"id": "c1", "function": {"name": "ls", "arguments": "{}"}}]},
  {"role": "tool", "tool_call_id": "c1", "content": "a.txt"}]}"#,
        fix: "Record the tools that were really sent. If the model's mistake is the lesson, \
            allow the rule in that lesson.",
    },
};

fn check(context: &Context<'_>, findings: &mut Vec<Finding>) {
    const COMPARED: usize = 200;
    let conversation = context.conversation;
    let tools_may_be_lost = match conversation.requests[..] {
        [] => !conversation.gaps.is_empty(),
        _ => conversation.spans().any(|span| conversation.has_gap_in(span)),
    };
    if conversation.tools.is_empty() || tools_may_be_lost {
        return;
    }
    let mut lookup = ToolLookup::default();
    for placed in context.timeline.pairing.pairs.iter().map(|pair| pair.call) {
        let (call, tools) = (placed.item, context.tools_for(placed));
        let is_exempt = tools.is_empty() || call.name.is_empty() || call.built_in;
        if is_exempt || lookup.find(tools, call).is_some() {
            continue;
        }
        let help = match nearest(&call.name, tools.iter().take(COMPARED).map(|t| t.name.as_str())) {
            Some(near) => format!("the nearest available tool is {}", quote(near)),
            None => "record the tools that were really sent".into(),
        };
        let message = format!("{} was called, but not offered", quote(&call.name));
        findings.push(Finding::new(call.name_span, message, help).about_call(&call.id));
    }
}
