use crate::lint::{Check, Docs, FileContext, Finding, Level, Rule};
use crate::privacy::{Evidence, Kind};
use crate::text::with_article;

pub static RULE: Rule = Rule {
    name: "secret",
    level: Level::Error,
    on_by_default: true,
    check: Check::File(check),
    docs: Docs {
        what: "A credential: a provider's token, a private key, a JSON web token, a bearer value, \
            a password in a URL, or a generated value given to a name such as `API_KEY`.",
        why: "Whoever reads the recording can use it. Placeholders, references to environment \
            variables, hashes and ids are ignored. Text on the `deny` list of \
            `turnlint.toml` is reported here too.",
        bad: r#"[{"role": "user", "content": "Connect to postgres://shop:made-up-words@db.internal/shop"}]"#,
        good: r#"[{"role": "user", "content": "Connect to postgres://shop:[REDACTED: password]@db.internal/shop"}]"#,
        fix: "Revoke the credential, then run `turnlint redact`. If it is not a secret, add it to \
            `allow` under `[privacy]`.",
    },
};

fn check(file: &FileContext<'_>, findings: &mut Vec<Finding>) {
    for found in file.cache.scan().distinct(Kind::Secret) {
        let what = with_article(&found.hit.reason);
        let (message, help) = match found.hit.evidence {
            Evidence::Itself => (
                format!("this is {what}"),
                "revoke it, then run `turnlint redact` to replace every copy",
            ),
            _ => (
                format!("this looks like {what}"),
                "revoke it and run `turnlint redact`; if it is not secret, add it to `allow` under [privacy]",
            ),
        };
        findings.push(Finding::new(found.span, message, help));
    }
    for found in file.cache.scan().distinct(Kind::Denied) {
        let message = format!("this is on the deny list, as {}", found.hit.reason);
        findings.push(Finding::new(
            found.span,
            message,
            "run `turnlint redact` to replace every copy",
        ));
    }
}
