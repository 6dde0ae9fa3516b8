use crate::lint::{Check, Docs, Level, Rule};

pub static RULE: Rule = Rule {
    name: "lesson",
    level: Level::Error,
    on_by_default: true,
    check: Check::Lesson,
    docs: Docs {
        what: "A lesson with a wrong key, bad YAML, a broken link, or a missing step or recording.",
        why: "The page would be missing what its prose refers to. A recording or linked file must \
            also lie inside the course folder, so that a build publishes nothing from elsewhere.",
        bad: "---\ntitel: Fix a failing test\n---\n\nThe agent runs the tests first.",
        good: "---\ntitle: Fix a failing test\n---\n\nThe agent runs the tests first.",
        fix: "Correct the line. The finding names the nearest right key, value or file, or says \
            how many steps there are.",
    },
};
