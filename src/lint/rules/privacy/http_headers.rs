use foldhash::HashSet;

use crate::lint::{Check, Docs, FileContext, Finding, Level, Rule};
use crate::text::quote;

pub static RULE: Rule = Rule {
    name: "http-headers",
    level: Level::Error,
    on_by_default: true,
    check: Check::File(check),
    docs: Docs {
        what: "HTTP headers that were recorded with a request or a response.",
        why: "Headers carry credentials, cookies and the ids of accounts, and teach nothing \
            about the agent. A tool's parameter, argument or output of that name is ignored.",
        bad: r#"{"headers": {"user-agent": "demo/1.0"},
 "messages": [{"role": "user", "content": "Hi."}]}"#,
        good: r#"{"messages": [{"role": "user", "content": "Hi."}]}"#,
        fix: "Run `turnlint redact`, which removes them, and have the recorder leave them out.",
    },
};

fn check(file: &FileContext<'_>, findings: &mut Vec<Finding>) {
    let mut reported = HashSet::default();
    for object in &file.cache.scan().headers {
        for (_, key, span) in &object.keys {
            if reported.insert((&object.parent, key)) {
                let message = format!("{} holds recorded HTTP headers", quote(key));
                let help = "run `turnlint redact` to remove them wherever they are";
                findings.push(Finding::new(*span, message, help));
            }
        }
    }
}
