use crate::lint::{Check, Context, Docs, Finding, Level, Rule};
use crate::model::Request;

pub static RULE: Rule = Rule {
    name: "sequence",
    level: Level::Error,
    on_by_default: true,
    check: Check::Conversation(check),
    docs: Docs {
        what: "A gap, a repeat or a swap in the `seq` of a course recording's exchanges.",
        why: "An exchange was lost, copied or moved, and the course's own reader refuses the file.",
        bad: r#"{"kind": "header", "format": "course-session", "format_version": 1, "wire": "chat-completions", "provenance": "course-made-sample", "agent": "demo", "agent_version": "1", "agent_license": "MIT", "recorded_on": "2026-03-02", "configuration": "defaults", "response_assembled_from_stream": false, "task": "Hi.", "redactions": []}
{"kind": "exchange", "seq": 1, "request": {"messages": [{"role": "user", "content": "Hi."}]}, "response": {"choices": [{"message": {"role": "assistant", "content": "Hello."}}]}}
{"kind": "exchange", "seq": 3, "request": {"messages": [{"role": "user", "content": "Hi."}, {"role": "assistant", "content": "Hello."}, {"role": "user", "content": "Bye."}]}, "response": {"choices": [{"message": {"role": "assistant", "content": "Bye."}}]}}"#,
        good: r#"{"kind": "header", "format": "course-session", "format_version": 1, "wire": "chat-completions", "provenance": "course-made-sample", "agent": "demo", "agent_version": "1", "agent_license": "MIT", "recorded_on": "2026-03-02", "configuration": "defaults", "response_assembled_from_stream": false, "task": "Hi.", "redactions": []}
{"kind": "exchange", "seq": 1, "request": {"messages": [{"role": "user", "content": "Hi."}]}, "response": {"choices": [{"message": {"role": "assistant", "content": "Hello."}}]}}
{"kind": "exchange", "seq": 2, "request": {"messages": [{"role": "user", "content": "Hi."}, {"role": "assistant", "content": "Hello."}, {"role": "user", "content": "Bye."}]}, "response": {"choices": [{"message": {"role": "assistant", "content": "Bye."}}]}}"#,
        fix: "Restore the missing exchange, or put them in order and number them from 1.",
    },
};

fn check(context: &Context<'_>, findings: &mut Vec<Finding>) {
    let (requests, damaged) = (&context.conversation.requests, &context.file.document.damage);
    let number_of = |index: usize| Some(requests.get(index)?.sequence?.0);
    let (mut expected, mut index) = (1, 0);
    while let Some(request) = requests.get(index) {
        let previous: Option<&Request> = index.checked_sub(1).map(|before| &requests[before]);
        index += 1;
        let Some((number, span)) = request.sequence.filter(|&(number, _)| number != expected)
        else {
            expected = expected.saturating_add(1);
            continue;
        };
        let from = previous.map_or(0, |previous| previous.span.end);
        let next_damage = damaged.get(damaged.partition_point(|damage| damage.span.start < from));
        let follows_damage = next_damage.is_some_and(|damage| damage.span.start < span.start);
        let mut report =
            |message: String, help: &str| findings.push(Finding::new(span, message, help));
        let (next, after) = (number_of(index), expected.saturating_add(1));
        let swapped_with =
            usize::try_from(number.saturating_sub(expected)).map(|by| index - 1 + by);
        if number > expected && follows_damage {
            expected = number;
        } else if let Some(other) = swapped_with.ok().filter(|&at| number_of(at) == Some(expected))
        {
            report(format!("exchanges {expected} and {number} are swapped"), "put them in order");
            (index, expected) = (other + 1, number);
        } else if next == Some(after) || number < expected && number != expected - 1 {
            report(
                format!("expected `seq` {expected}, found {number}"),
                "number the exchanges from 1",
            );
            expected = if next == Some(after) { expected } else { number };
        } else if number < expected && previous.is_some() {
            report(
                format!("`seq` {number} is repeated"),
                "remove the copy, or renumber the exchanges",
            );
            expected = number;
        } else {
            let help = "restore what is missing, or number the exchanges from 1";
            report(format!("expected `seq` {expected}, found {number}"), help);
            expected = number;
        }
        expected = expected.saturating_add(1);
    }
}
