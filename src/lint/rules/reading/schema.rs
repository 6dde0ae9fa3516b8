use foldhash::HashSet;

use crate::lint::{Check, Docs, FileContext, Finding, Level, Rule};
use crate::model::ProblemKind;

pub static RULE: Rule = Rule {
    name: "schema",
    level: Level::Error,
    on_by_default: true,
    check: Check::File(check),
    docs: Docs {
        what: "A value that the format's JSON Schema does not allow.",
        why: "Other tools will refuse the file, or silently skip part of it. The valid parts of \
            the message are still read.",
        bad: r#"[{"role": "User", "content": "List the files."}]"#,
        good: r#"[{"role": "user", "content": "List the files."}]"#,
        fix: "Follow the finding's advice. `turnlint schema FORMAT` prints the schema, for an \
            editor too.",
    },
};

fn check(file: &FileContext<'_>, findings: &mut Vec<Finding>) {
    findings.extend(file.problems(ProblemKind::Schema));
    let Some(schema) = &file.settings.custom_schema else { return };
    let mut reported: HashSet<_> =
        findings.iter().map(|it| (it.span.start, it.message.clone())).collect();
    for value in &file.document.values {
        for violation in schema.violations(value, "this value") {
            if reported.insert((value.origin_of(violation.span), violation.message.clone())) {
                findings.push(Finding::new(violation.span, violation.message, violation.help));
            }
        }
    }
}
