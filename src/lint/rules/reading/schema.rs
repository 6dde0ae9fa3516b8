use crate::lint::{Check, Docs, Level, Rule};
use crate::model::ProblemKind;

pub static RULE: Rule = Rule {
    name: "schema",
    level: Level::Error,
    on_by_default: true,
    check: Check::Reading(ProblemKind::Schema),
    docs: Docs {
        what: "A value that the format's JSON Schema does not allow.",
        why: "Other tools will refuse the file, or silently skip part of it. The message is still \
            read as far as it goes.",
        bad: r#"[{"role": "User", "content": "List the files."}]"#,
        good: r#"[{"role": "user", "content": "List the files."}]"#,
        fix: "Follow the finding's advice. `turnlint schema FORMAT` prints the schema, for an \
            editor too.",
    },
};
