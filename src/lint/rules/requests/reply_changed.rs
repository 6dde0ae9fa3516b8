use crate::lint::{Check, Context, Docs, Finding, Level, Rule};

pub static RULE: Rule = Rule {
    name: "reply-changed",
    level: Level::Warning,
    on_by_default: true,
    check: Check::Conversation(check),
    docs: Docs {
        what: "A request that sends back a changed version of the last reply.",
        why: "The model is told that it said something that it did not, or the file was edited in \
            one place only. Leading and trailing whitespace, the JSON formatting of arguments and \
            unknown fields are ignored.",
        bad: r#"{"kind": "header", "format": "course-session", "format_version": 1, "wire": "chat-completions", "provenance": "course-made-sample", "agent": "demo", "agent_version": "1", "agent_license": "MIT", "recorded_on": "2026-03-02", "configuration": "defaults", "response_assembled_from_stream": false, "task": "Hi.", "redactions": []}
{"kind": "exchange", "seq": 1, "request": {"messages": [{"role": "user", "content": "Hi."}]}, "response": {"choices": [{"message": {"role": "assistant", "content": "Hello."}}]}}
{"kind": "exchange", "seq": 2, "request": {"messages": [{"role": "user", "content": "Hi."}, {"role": "assistant", "content": "Good day."}, {"role": "user", "content": "Bye."}]}, "response": {"choices": [{"message": {"role": "assistant", "content": "Bye."}}]}}"#,
        good: r#"{"kind": "header", "format": "course-session", "format_version": 1, "wire": "chat-completions", "provenance": "course-made-sample", "agent": "demo", "agent_version": "1", "agent_license": "MIT", "recorded_on": "2026-03-02", "configuration": "defaults", "response_assembled_from_stream": false, "task": "Hi.", "redactions": []}
{"kind": "exchange", "seq": 1, "request": {"messages": [{"role": "user", "content": "Hi."}]}, "response": {"choices": [{"message": {"role": "assistant", "content": "Hello."}}]}}
{"kind": "exchange", "seq": 2, "request": {"messages": [{"role": "user", "content": "Hi."}, {"role": "assistant", "content": "Hello."}, {"role": "user", "content": "Bye."}]}, "response": {"choices": [{"message": {"role": "assistant", "content": "Bye."}}]}}"#,
        fix: "If you edited the reply, edit it in the response and in every later request.",
    },
};

fn check(context: &Context<'_>, findings: &mut Vec<Finding>) {
    let conversation = context.conversation;
    for request in &conversation.requests {
        let Some(change) = request.changes.reply_changed else { continue };
        let (given, sent) = (&conversation[change.before], &conversation[change.after]);
        let what = match (given.role == sent.role, given.text().trim() == sent.text().trim()) {
            (false, _) => "another role",
            (_, true) => "other calls",
            _ => "other text",
        };
        let message = format!("request {} sends the last reply back with {what}", request.number);
        let help = "if you edited the reply, edit it in its response and in every later request";
        findings.push(Finding::new(sent.span(), message, help).related(given.span(), "the reply"));
    }
}
