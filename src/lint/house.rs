//! A team's own JSON Schema, on top of the format's.

use foldhash::HashSet;

use super::Finding;
use super::rules::schema::RULE;
use crate::document::Document;
use crate::settings::Settings;
use crate::validator::Validator;

/// Applies `schema` to each top-level value, and adds what is new to `findings`.
pub fn check_house_schema(
    document: &Document,
    schema: &Validator,
    settings: &Settings,
    findings: &mut Vec<Finding>,
) {
    let mut reported: HashSet<_> =
        findings.iter().map(|f| (f.span.start, f.message.clone())).collect();
    RULE.run(settings, findings, |found| {
        for value in &document.values {
            for violation in schema.violations(value, "this value") {
                let origin = value.origin_of(violation.span);
                if reported.insert((origin, violation.message.clone())) {
                    found.push(Finding::new(violation.span, violation.message, violation.help));
                }
            }
        }
    });
    findings.sort_by_key(|finding| (finding.span.start, finding.rule));
}
