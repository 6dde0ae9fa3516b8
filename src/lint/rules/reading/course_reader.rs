use crate::formats::course_objections;
use crate::lint::{Check, Docs, FileContext, Finding, Level, Rule};

pub static RULE: Rule = Rule {
    name: "course-reader",
    level: Level::Note,
    on_by_default: false,
    check: Check::File(check),
    docs: Docs {
        what: "Anything else that passes here, and that the course's own reader or its `--check` \
            would refuse.",
        why: "That reader is stricter in places: it takes no file over 20,000,000 bytes, no \
            compressed file and no null token count, and it reports every address, every key \
            named `headers` and phrases such as `api_key =`. The rule is for teams that run \
            both, and is off by default.",
        bad: r#"{"kind": "header", "format": "course-session", "format_version": 1, "wire": "chat-completions", "provenance": "course-made-sample", "agent": "demo", "agent_version": "1", "agent_license": "MIT", "recorded_on": "2026-03-02", "configuration": "defaults", "response_assembled_from_stream": false, "task": "Hi.", "redactions": []}
{"kind": "exchange", "seq": 1, "request": {"messages": [{"role": "user", "content": "Use bearer authentication."}]}, "response": {"choices": [{"message": {"role": "assistant", "content": "Hello."}}]}}"#,
        good: r#"{"kind": "header", "format": "course-session", "format_version": 1, "wire": "chat-completions", "provenance": "course-made-sample", "agent": "demo", "agent_version": "1", "agent_license": "MIT", "recorded_on": "2026-03-02", "configuration": "defaults", "response_assembled_from_stream": false, "task": "Hi.", "redactions": []}
{"kind": "exchange", "seq": 1, "request": {"messages": [{"role": "user", "content": "Use a bearer token."}]}, "response": {"choices": [{"message": {"role": "assistant", "content": "Hello."}}]}}"#,
        fix: "Reword or remove what is reported. Turn the rule on with `--select course-reader`, \
            or under `[rules]`.",
    },
};

fn check(file: &FileContext<'_>, findings: &mut Vec<Finding>) {
    let (document, scan) = (file.document, file.cache.scan());
    let private = scan.matches.iter().filter(|found| found.hit.kind.is_private());
    let headers = scan.headers.iter().flat_map(|object| &object.keys);
    let mut reported: Vec<_> =
        private.map(|found| found.span).chain(headers.map(|key| key.2)).collect();
    reported.sort();
    let objections = course_objections(&document.source, &document.values, file.transcript);
    let mut seen = foldhash::HashSet::default();
    for objection in objections {
        // A label such as `api_key=` is reported as well as its value: `redact` leaves it.
        let next = reported.partition_point(|span| span.end <= objection.span.start);
        let is_reported = reported.get(next).is_some_and(|span| span.start < objection.span.end);
        if seen.insert((objection.what, objection.text)) && !is_reported {
            let message = format!("the course's reader would refuse {}", objection.what);
            findings.push(Finding::new(objection.span, message, objection.help));
        }
    }
}
