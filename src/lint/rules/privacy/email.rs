use crate::lint::{Check, Docs, FileContext, Finding, Level, Rule};
use crate::privacy::Kind;
use crate::text::quote;

pub static RULE: Rule = Rule {
    name: "email",
    level: Level::Error,
    on_by_default: true,
    check: Check::File(check),
    docs: Docs {
        what: "An email address that could be a real one.",
        why: "Agents read addresses in `git log` and in configuration, and their owners did not \
            agree to be in a lesson. Addresses at `example.com`, `noreply@`, `git@host` and \
            `pkg@1.2.3` are ignored.",
        bad: r#"[{"role": "user", "content": "Send the report to a.teacher@some-college.edu"}]"#,
        good: r#"[{"role": "user", "content": "Send the report to teacher@example.com"}]"#,
        fix: "Run `turnlint redact`. To keep an address or a whole domain, add it to `allow` \
            under `[privacy]`.",
    },
};

fn check(file: &FileContext<'_>, findings: &mut Vec<Finding>) {
    for found in file.cache.scan().distinct(Kind::Email) {
        let message = format!("{} is an email address", quote(&found.hit.text));
        let help = "run `turnlint redact`, or add it to `allow` under [privacy] in turnlint.toml";
        findings.push(Finding::new(found.span, message, help));
    }
}
