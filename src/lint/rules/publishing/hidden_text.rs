use crate::lint::{Check, Docs, FileContext, Finding, Level, Rule};
use crate::privacy::Kind;

pub static RULE: Rule = Rule {
    name: "hidden-text",
    level: Level::Warning,
    on_by_default: true,
    check: Check::File(check),
    docs: Docs {
        what: "Bidirectional control characters or Unicode tag characters.",
        why: "Bidirectional controls display code in a different order from the one it runs in. \
            Tag characters are invisible to people, but a model reads them as text. There is one \
            finding per string, and none for the tags of a flag emoji.",
        bad: r#"[{"role": "user", "content": "Run notes\u202etxt.sh"}]"#,
        good: r#"[{"role": "user", "content": "Run notes.txt.sh"}]"#,
        fix: "Remove the characters. If the lesson is about them, name this rule in its `allow`.",
    },
};

fn check(file: &FileContext<'_>, findings: &mut Vec<Finding>) {
    for found in file.cache.scan().distinct(Kind::HiddenText) {
        let first = found.hit.text.chars().next().map_or(0, u32::from);
        let message = format!("this text holds {} (U+{first:04X})", found.hit.reason);
        let help = "a reader does not see what the model saw; remove them, or point them out";
        findings.push(Finding::new(found.span, message, help));
    }
}
