//! The output of `show --format json`. It is a stable interface, separate from the view types.

use serde::Serialize;

use crate::input::json::{self, Node};
use crate::model::Request;
use crate::privacy::Masked;
use crate::recording::{Analysis, Conversation, Recording};
use crate::text::printable_json;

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
    printable_json(serde_json::to_string_pretty(&summary).expect("every key is a string")) + "\n"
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
