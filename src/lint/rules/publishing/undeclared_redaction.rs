use crate::lint::{Check, Docs, FileContext, Finding, Level, Rule};
use crate::privacy::Kind;

pub static RULE: Rule = Rule {
    name: "undeclared-redaction",
    level: Level::Warning,
    on_by_default: true,
    check: Check::File(check),
    docs: Docs {
        what: "A `[REDACTED…]` marker in a course recording whose header lists no redactions.",
        why: "Learners rely on the header to know whether they see all that the model saw. There \
            is one finding per file.",
        bad: r#"{"kind": "header", "format": "course-session", "format_version": 1, "wire": "chat-completions", "provenance": "course-made-sample", "agent": "demo", "agent_version": "1", "agent_license": "MIT", "recorded_on": "2026-03-02", "configuration": "defaults", "response_assembled_from_stream": false, "task": "Hi.", "redactions": []}
{"kind": "exchange", "seq": 1, "request": {"messages": [{"role": "user", "content": "I am [REDACTED: name]."}]}, "response": {"choices": [{"message": {"role": "assistant", "content": "Hello."}}]}}"#,
        good: r#"{"kind": "header", "format": "course-session", "format_version": 1, "wire": "chat-completions", "provenance": "course-made-sample", "agent": "demo", "agent_version": "1", "agent_license": "MIT", "recorded_on": "2026-03-02", "configuration": "defaults", "response_assembled_from_stream": false, "task": "Hi.", "redactions": ["name"]}
{"kind": "exchange", "seq": 1, "request": {"messages": [{"role": "user", "content": "I am [REDACTED: name]."}]}, "response": {"choices": [{"message": {"role": "assistant", "content": "Hello."}}]}}"#,
        fix: "List what was removed in the header's `redactions`. `turnlint redact` does so for \
            its own markers.",
    },
};

fn check(file: &FileContext<'_>, findings: &mut Vec<Finding>) {
    let header = file.transcript.header.as_ref();
    let declared = header.and_then(|header| header.redactions.as_ref());
    let Some(list) = declared.filter(|list| list.reasons.is_empty()) else { return };
    if let Some(found) = file.cache.scan().distinct(Kind::Marker).next() {
        let message = "text was redacted here, but the header lists no redactions";
        let finding = Finding::new(found.span, message, "add the reason to the header's list");
        findings.push(finding.related(list.span, "the empty list"));
    }
}
