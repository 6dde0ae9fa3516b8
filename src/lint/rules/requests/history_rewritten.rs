use crate::lint::{Check, Context, Docs, Finding, Level, Rule};
use crate::text::{count, list};

pub static RULE: Rule = Rule {
    name: "history-rewritten",
    level: Level::Note,
    on_by_default: true,
    check: Check::Conversation(check),
    docs: Docs {
        what: "A request that changes or drops earlier messages.",
        why: "Agents clear old output and summarise, to save context. That is valid, but from then \
            on the model no longer sees what the learner has read. There is one finding per \
            request.",
        bad: r#"{"kind": "header", "format": "course-session", "format_version": 1, "wire": "chat-completions", "provenance": "course-made-sample", "agent": "demo", "agent_version": "1", "agent_license": "MIT", "recorded_on": "2026-03-02", "configuration": "defaults", "response_assembled_from_stream": false, "task": "Hi.", "redactions": []}
{"kind": "exchange", "seq": 1, "request": {"messages": [{"role": "user", "content": "Hi."}]}, "response": {"choices": [{"message": {"role": "assistant", "content": "Hello."}}]}}
{"kind": "exchange", "seq": 2, "request": {"messages": [{"role": "user", "content": "[cleared]"}, {"role": "assistant", "content": "Hello."}, {"role": "user", "content": "Bye."}]}, "response": {"choices": [{"message": {"role": "assistant", "content": "Bye."}}]}}"#,
        good: r#"{"kind": "header", "format": "course-session", "format_version": 1, "wire": "chat-completions", "provenance": "course-made-sample", "agent": "demo", "agent_version": "1", "agent_license": "MIT", "recorded_on": "2026-03-02", "configuration": "defaults", "response_assembled_from_stream": false, "task": "Hi.", "redactions": []}
{"kind": "exchange", "seq": 1, "request": {"messages": [{"role": "user", "content": "Hi."}]}, "response": {"choices": [{"message": {"role": "assistant", "content": "Hello."}}]}}
{"kind": "exchange", "seq": 2, "request": {"messages": [{"role": "user", "content": "Hi."}, {"role": "assistant", "content": "Hello."}, {"role": "user", "content": "Bye."}]}, "response": {"choices": [{"message": {"role": "assistant", "content": "Bye."}}]}}"#,
        fix: "Nothing, if the agent did it. `turnlint show --request N` prints what a request \
            sent.",
    },
};

fn check(context: &Context<'_>, findings: &mut Vec<Finding>) {
    let conversation = context.conversation;
    for request in &conversation.requests {
        let (rewritten, dropped) = (&request.changes.rewritten, &request.changes.dropped);
        let (span, earlier) = match (rewritten.first(), dropped.first()) {
            (Some(edit), _) => (conversation[edit.after].span(), edit.before),
            // The request was sent again, and got the same reply.
            (None, Some(&first)) if request.reply.contains(&first) => continue,
            (None, Some(&first)) => (request.sent.span, first),
            (None, None) => continue,
        };
        let changes = [("rewrites", rewritten.len()), ("drops", dropped.len())]
            .into_iter()
            .filter(|&(_, number)| number > 0)
            .map(|(verb, number)| format!("{verb} {}", count(number, "earlier message")));
        let message = format!("request {} {}", request.number, list(changes, "and"));
        let help = format!("see what it sent with `turnlint show --request {}`", request.number);
        let earlier = conversation[earlier].span();
        findings.push(Finding::new(span, message, help).related(earlier, "as it was sent before"));
    }
}
