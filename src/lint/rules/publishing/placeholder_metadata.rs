use crate::lint::{Check, Docs, FileContext, Finding, Level, Rule};
use crate::model::Provenance;
use crate::text::quote;

pub static RULE: Rule = Rule {
    name: "placeholder-metadata",
    level: Level::Error,
    on_by_default: true,
    check: Check::File(check),
    docs: Docs {
        what: "A teacher recording whose agent, version, licence or configuration is a \
            placeholder.",
        why: "A recording of a real product must say which one, so that learners can judge it \
            and its licence can be honoured. A made sample need not.",
        bad: r#"{"kind": "header", "format": "course-session", "format_version": 1, "wire": "chat-completions", "provenance": "teacher-recording", "agent": "demo", "agent_version": "N/A", "agent_license": "MIT", "recorded_on": "2026-03-02", "configuration": "defaults", "response_assembled_from_stream": false, "task": "Hi.", "redactions": []}
{"kind": "exchange", "seq": 1, "request": {"messages": [{"role": "user", "content": "Hi."}]}, "response": {"choices": [{"message": {"role": "assistant", "content": "Hello."}}]}}"#,
        good: r#"{"kind": "header", "format": "course-session", "format_version": 1, "wire": "chat-completions", "provenance": "teacher-recording", "agent": "demo", "agent_version": "2.4.0", "agent_license": "MIT", "recorded_on": "2026-03-02", "configuration": "defaults", "response_assembled_from_stream": false, "task": "Hi.", "redactions": []}
{"kind": "exchange", "seq": 1, "request": {"messages": [{"role": "user", "content": "Hi."}]}, "response": {"choices": [{"message": {"role": "assistant", "content": "Hello."}}]}}"#,
        fix: "Fill in the header. If no product ran, set `provenance` to `course-made-sample`.",
    },
};

fn check(file: &FileContext<'_>, findings: &mut Vec<Finding>) {
    let header = file.transcript.header.as_ref();
    let Some(header) = header.filter(|it| it.provenance == Some(Provenance::TeacherRecording))
    else {
        return;
    };
    let fields = [
        (&header.agent, "name"),
        (&header.agent_version, "version"),
        (&header.agent_license, "licence"),
        (&header.configuration, "configuration"),
    ];
    for (field, noun) in fields {
        let Some(field) = field.as_ref().filter(|field| is_placeholder(&field.text)) else {
            continue;
        };
        let written = file.document.source.text(field.span);
        // A value of another type is the schema's finding.
        if written.starts_with('"') || written == "null" {
            let message = format!("the agent's {noun} is a placeholder: {}", quote(&written));
            let help = format!("give the {noun} of the agent that was recorded");
            findings.push(Finding::new(field.span, message, help));
        }
    }
}

fn is_placeholder(text: &str) -> bool {
    const WORDS: [&str; 12] = [
        "",
        "na",
        "notapplicable",
        "notavailable",
        "unknown",
        "unspecified",
        "todo",
        "tbd",
        "fixme",
        "placeholder",
        "changeme",
        "xxx",
    ];
    let letters: String = text.chars().filter(|character| character.is_alphanumeric()).collect();
    WORDS.contains(&letters.to_lowercase().as_str()) || text.starts_with('<') && text.ends_with('>')
}
