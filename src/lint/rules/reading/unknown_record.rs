use crate::lint::{Check, Docs, Level, Rule};
use crate::model::ProblemKind;

pub static RULE: Rule = Rule {
    name: "unknown-record",
    level: Level::Note,
    on_by_default: true,
    check: Check::Reading(ProblemKind::UnknownRecord),
    docs: Docs {
        what: "Records of a type that turnlint does not know, counted in one note per file.",
        why: "Agents add record types with each release, most of them bookkeeping. Such a record \
            stays in the file and the privacy rules read it, but it is neither a step nor a \
            prompt.",
        bad: r#"{"type": "user", "uuid": "u1", "message": {"role": "user", "content": "List the files."}}
{"type": "weather-report", "sky": "clear"}"#,
        good: r#"{"type": "user", "uuid": "u1", "message": {"role": "user", "content": "List the files."}}"#,
        fix: "Nothing, unless a view lacks something that happened. Then report the type.",
    },
};
