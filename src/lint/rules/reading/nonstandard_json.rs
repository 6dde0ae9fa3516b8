use crate::lint::{Check, Docs, Level, Rule};
use crate::model::ProblemKind;

pub static RULE: Rule = Rule {
    name: "nonstandard-json",
    level: Level::Warning,
    on_by_default: true,
    check: Check::Reading(ProblemKind::NonstandardJson),
    docs: Docs {
        what: "`NaN`, `Infinity`, half of a surrogate pair, or a duplicate key in one object.",
        why: "Python writes and reads these, but most other JSON readers refuse them or disagree \
            on what they mean.",
        bad: r#"[{"role": "user", "content": "List the files.", "score": NaN}]"#,
        good: r#"[{"role": "user", "content": "List the files.", "score": null}]"#,
        fix: "Write `null` for a missing number, remove the half character, and keep one of the \
            two keys.",
    },
};
