use crate::lint::{Check, Docs, Level, Rule};
use crate::model::ProblemKind;

pub static RULE: Rule = Rule {
    name: "syntax",
    level: Level::Error,
    on_by_default: true,
    check: Check::Reading(ProblemKind::Syntax),
    docs: Docs {
        what: "Text that is not JSON: an empty file, a record that is truncated or corrupt, or \
            bytes that are not text.",
        why: "What does not parse cannot be checked or shown. The other records are still read, \
            and a call or result that may lie in the damage is not reported as missing. A file \
            with nothing readable fails even when this rule is off.",
        bad: r#"{"role": "user", "content": "List the files."}
{"role": "assistant", "content": "There is one fi"#,
        good: r#"{"role": "user", "content": "List the files."}
{"role": "assistant", "content": "There is one file."}"#,
        fix: "Copy or record the file again, or fix the JSON at the place shown.",
    },
};
