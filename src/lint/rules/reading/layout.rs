use crate::lint::{Check, Docs, Level, Rule, fix};
use crate::model::ProblemKind;

pub static RULE: Rule = Rule {
    name: "layout",
    level: Level::Note,
    on_by_default: true,
    check: Check::File(|file, findings| {
        // In a damaged file, it is not known where the records end.
        let fix = file.document.damage.is_empty().then_some(fix::ONE_RECORD_PER_LINE);
        findings.extend(file.problems(ProblemKind::Layout).map(|it| it.with_fix(fix)));
    }),
    docs: Docs {
        what: "A course recording that is not one record per line, in plain UTF-8.",
        why: "turnlint reads any layout, but readers that go line by line refuse the file.",
        bad: r#"{"kind": "header", "format": "course-session", "format_version": 1, "wire": "chat-completions", "provenance": "course-made-sample", "agent": "demo", "agent_version": "1", "agent_license": "MIT", "recorded_on": "2026-03-02", "configuration": "defaults", "response_assembled_from_stream": false, "task": "Hi.", "redactions": []} {"kind": "exchange", "seq": 1, "request": {"messages": [{"role": "user", "content": "Hi."}]}, "response": {"choices": [{"message": {"role": "assistant", "content": "Hello."}}]}}"#,
        good: r#"{"kind": "header", "format": "course-session", "format_version": 1, "wire": "chat-completions", "provenance": "course-made-sample", "agent": "demo", "agent_version": "1", "agent_license": "MIT", "recorded_on": "2026-03-02", "configuration": "defaults", "response_assembled_from_stream": false, "task": "Hi.", "redactions": []}
{"kind": "exchange", "seq": 1, "request": {"messages": [{"role": "user", "content": "Hi."}]}, "response": {"choices": [{"message": {"role": "assistant", "content": "Hello."}}]}}"#,
        fix: "Run `turnlint check --fix`.",
    },
};
