use crate::lint::{Check, Docs, Level, Rule};
use crate::model::ProblemKind;

pub static RULE: Rule = Rule {
    name: "unknown-format",
    level: Level::Error,
    on_by_default: true,
    check: Check::Reading(ProblemKind::UnknownFormat),
    docs: Docs {
        what: "JSON in no known transcript format, or a transcript with no messages.",
        why: "A checker that passes what it did not understand gives false confidence. In a \
            folder, JSON with no sign of being a transcript is skipped and counted instead.",
        bad: r#"{"turns": [{"speaker": "user", "text": "List the files."}]}"#,
        good: r#"{"turns": [{"role": "user", "content": "List the files."}]}"#,
        fix: "Convert it to a format that turnlint reads, or name its list of messages with \
            `--messages`.",
    },
};
