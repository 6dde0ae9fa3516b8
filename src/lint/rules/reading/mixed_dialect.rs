use crate::lint::{Check, Docs, Level, Rule, fix};
use crate::model::ProblemKind;

pub static RULE: Rule = Rule {
    name: "mixed-dialect",
    level: Level::Warning,
    on_by_default: true,
    check: Check::File(|file, findings| {
        findings.extend(
            file.problems(ProblemKind::MixedDialect).map(|it| it.with_fix(fix::ONE_DIALECT)),
        );
    }),
    docs: Docs {
        what: "snake_case and camelCase keys in one transcript.",
        why: "turnlint understands both. A reader of one dialect takes the other's keys for \
            unknown fields, and loses those calls or results.",
        bad: r#"[{"role": "user", "content": "List the files."},
 {"role": "assistant", "tool_calls": [{"id": "c1", "function": {"name": "ls", "arguments": "{}"}}]},
 {"role": "tool", "toolCallId": "c1", "content": "a.txt"}]"#,
        good: r#"[{"role": "user", "content": "List the files."},
 {"role": "assistant", "tool_calls": [{"id": "c1", "function": {"name": "ls", "arguments": "{}"}}]},
 {"role": "tool", "tool_call_id": "c1", "content": "a.txt"}]"#,
        fix: "Run `turnlint check --fix`, which renames the keys to the dialect of most messages.",
    },
};
