use crate::lint::{Check, Docs, Level, Rule};
use crate::model::ProblemKind;

pub static RULE: Rule = Rule {
    name: "empty-tool-calls",
    level: Level::Note,
    on_by_default: true,
    check: Check::File(|file, findings| {
        findings.extend(file.problems(ProblemKind::EmptyToolCalls).take(1));
    }),
    docs: Docs {
        what: "A message with `\"tool_calls\": []`. Only a file's first is reported.",
        why: "Some servers write it in a reply, but OpenAI's API refuses it in a request.",
        bad: r#"[{"role": "user", "content": "Hello."},
 {"role": "assistant", "content": "Hello.", "tool_calls": []}]"#,
        good: r#"[{"role": "user", "content": "Hello."},
 {"role": "assistant", "content": "Hello."}]"#,
        fix: "Leave the key out before you send the messages. `turnlint convert --normalize` does.",
    },
};
