//! SARIF 2.1.0, as code scanning services take it.

use percent_encoding::utf8_percent_encode;
use serde_json::{Value, json};

use super::{Located, Place, Report};
use crate::lint::{RuleId, manual};
use crate::text::{URL_ESCAPED, json_report};

/// `failures` say why part of the job was not done.
pub fn report(report: &Report, failures: &[String]) -> String {
    let notifications = failures.iter().map(|it| json!({"level": "error", "message": message(it)}));
    let results = report.files.iter().flat_map(|file| {
        let uri = uri(&file.path);
        file.findings.iter().map(move |finding| result(&uri, finding))
    });
    let log = json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": env!("CARGO_PKG_NAME"),
                "version": env!("CARGO_PKG_VERSION"),
                "rules": RuleId::ALL.iter().copied().map(rule).collect::<Value>(),
            }},
            "invocations": [{
                "executionSuccessful": failures.is_empty(),
                "toolExecutionNotifications": notifications.collect::<Value>(),
            }],
            "columnKind": "unicodeCodePoints",
            "results": results.collect::<Value>(),
        }],
    });
    json_report(&log)
}

fn rule(id: RuleId) -> Value {
    let (rule, docs) = (id.rule(), &id.rule().docs);
    json!({
        "id": rule.name,
        "shortDescription": {"text": docs.what},
        "fullDescription": {"text": docs.why},
        "help": {"text": docs.fix, "markdown": manual::section(rule)},
        "defaultConfiguration": {"enabled": rule.on_by_default, "level": rule.level},
        "properties": {"tags": [id.category().name()]},
    })
}

fn result(uri: &str, finding: &Located) -> Value {
    let text = match finding.help.as_str() {
        "" => finding.message.to_string(),
        help => format!("{}; {help}", *finding.message),
    };
    let related = finding.related.iter().enumerate().map(|(id, (place, label))| {
        let mut location = location(uri, place);
        location["id"] = id.into();
        location["message"] = message(label);
        location
    });
    json!({
        "ruleId": finding.rule.name(),
        "ruleIndex": finding.rule as usize,
        "level": finding.level,
        "message": message(&text),
        "locations": [location(uri, &finding.place)],
        "relatedLocations": related.collect::<Value>(),
    })
}

/// Makes a SARIF message in which recorded text stays text: `[text](target)` would be a link, and
/// `{0}` a placeholder.
fn message(text: &str) -> Value {
    json!({"text": text.replace("](", "] (").replace('{', "{{").replace('}', "}}")})
}

fn location(uri: &str, Place { start, end, pointer, .. }: &Place) -> Value {
    let mut location = json!({"physicalLocation": {
        "artifactLocation": {"uri": uri},
        "region": {
            "startLine": start.line, "startColumn": start.column,
            "endLine": end.line, "endColumn": end.column,
        },
    }});
    if let Some(pointer) = pointer.as_deref().filter(|pointer| !pointer.is_empty()) {
        location["logicalLocations"] = json!([{"fullyQualifiedName": pointer, "kind": "value"}]);
    }
    location
}

/// Turns a path with `/` separators into a URI.
fn uri(path: &str) -> String {
    // A report writes a byte that is not UTF-8 as `\xNN`.
    let encoded = |path| utf8_percent_encode(path, URL_ESCAPED).to_string().replace("%5Cx", "%");
    match path.as_bytes() {
        [b'/', ..] => format!("file://{}", encoded(path)),
        [b'a'..=b'z' | b'A'..=b'Z', b':', b'/', ..] => {
            format!("file:///{}{}", &path[..2], encoded(&path[2..]))
        }
        _ => encoded(path),
    }
}
