use crate::lint::{Check, Docs, FileContext, Finding, Level, Rule};
use crate::privacy::Kind;
use crate::text::quote;

pub static RULE: Rule = Rule {
    name: "home-path",
    level: Level::Error,
    on_by_default: true,
    check: Check::File(check),
    docs: Docs {
        what: "A home folder that names a person.",
        why: "It reveals who made the recording, and their login name. There is one finding per \
            name. Accounts such as `/home/user` and `/home/runner` are ignored.",
        bad: r#"[{"role": "user", "content": "Open /Users/ateacher/shop/cart.py"}]"#,
        good: r#"[{"role": "user", "content": "Open /home/user/shop/cart.py"}]"#,
        fix: "Run `turnlint redact`, which replaces only the name, or record in a folder outside \
            your home.",
    },
};

fn check(file: &FileContext<'_>, findings: &mut Vec<Finding>) {
    for found in file.cache.scan().distinct(Kind::HomePath) {
        let message = format!("this home folder names the user {}", quote(&found.hit.text));
        let help =
            "run `turnlint redact`, or add the name to `allow` under [privacy] in turnlint.toml";
        findings.push(Finding::new(found.span, message, help));
    }
}
