//! The JSON of `show` and `diff`. It is a stable interface, separate from the view types.

use serde::Serialize;
use serde_json::json;

use super::view::{Comparison, Side, Verdict};
use crate::compare::{Row, Signature};
use crate::input::json::{self, Node};
use crate::model::Request;
use crate::privacy::Masked;
use crate::recording::{Analysis, Conversation, Recording};
use crate::text::{json_report, printable_json};

const VERSION: u64 = 1;

/// Returns, as JSON, the steps and verdicts of conversation `number`, or of all if it is `None`.
pub fn steps_and_tasks(recording: &Recording, number: Option<usize>) -> String {
    #[derive(Serialize)]
    struct Summary {
        version: u64,
        format: Option<&'static str>,
        conversations: Vec<Conversation>,
    }
    let conversations = recording.analyses(number).map(Analysis::summary).collect();
    let summary = Summary { version: VERSION, format: recording.transcript.format, conversations };
    json_report(&summary)
}

/// Returns, as JSON, two runs and the alignment of their steps.
pub fn comparison(comparison: &Comparison<'_>) -> String {
    let task = |verdict: &&Verdict| {
        let Verdict { tests, claim, ending, changed, .. } = verdict;
        json!({"tests": tests, "claim": claim, "ending": ending, "changed": changed})
    };
    let run = |Side { label, conversation, verdicts, .. }: &Side<'_>| {
        let tasks: Vec<_> = verdicts.iter().map(task).collect();
        json!({"path": label, "conversation": conversation.number, "tasks": tasks})
    };
    let row = |row: &Row| {
        let mut json = json!(row);
        let [old, new] = comparison.sides.each_ref().map(|side| side.signatures);
        for (signatures, number, key) in [(old, row.old, "old_step"), (new, row.new, "new_step")] {
            json[key] = json!(number.map(|number| {
                let Signature { tool, target, outcome, .. } = &signatures[number - 1];
                json!({"tool": tool, "target": target, "outcome": outcome})
            }));
        }
        json
    };
    let [old, new] = comparison.sides.each_ref().map(run);
    let (differs, steps) = (comparison.differs(), Vec::from_iter(comparison.rows.iter().map(row)));
    let all = json!({
        "version": VERSION, "differs": differs, "old": old, "new": new, "steps": steps,
    });
    json_report(&all)
}

/// Returns a request and its response as they were recorded, with secrets masked.
pub fn exchange(recording: &Recording, request: &Request) -> Masked<Node> {
    recording.masker().node(&Node::object([
        ("version", VERSION.into()),
        ("request", request.raw_request.clone()),
        ("response", request.raw_response.clone()),
    ]))
}

pub fn pretty(node: &Masked<Node>) -> String {
    printable_json(json::write::pretty(node)) + "\n"
}
