use serde_json::{Value, json};

use super::rule;
use crate::support::make::{asks, course, lines, result, run_of, says, user};

fn recording(edit: impl FnOnce(&mut Vec<Value>)) -> String {
    let mut records = course(&run_of(&["a", "b", "c", "d"]));
    edit(&mut records);
    lines(&records)
}

fn numbered(numbers: [i64; 5]) -> String {
    recording(|records| records[1..].iter_mut().zip(numbers).for_each(|(r, n)| r["seq"] = n.into()))
}

/// Every request from `first` on sends its messages as `edit` leaves them.
fn sending(first: usize, edit: impl Fn(&mut Vec<Value>)) -> String {
    recording(|records| {
        let sent = records[first..].iter_mut().map(|record| &mut record["request"]["messages"]);
        sent.for_each(|list| edit(list.as_array_mut().unwrap()));
    })
}

#[test]
fn sequence() {
    rule(
        "sequence",
        &[
            ("gap", numbered([1, 2, 4, 5, 6])),
            ("from-zero", numbered([0, 1, 2, 3, 4])),
            ("repeat", numbered([1, 2, 2, 3, 4])),
            ("one-wrong", numbered([1, 9, 3, 4, 5])),
            ("swap", numbered([1, 4, 3, 2, 5])),
            ("record-lost", recording(|records| drop(records.remove(2)))),
            ("record-copied", recording(|records| records.insert(2, records[2].clone()))),
            ("last-record-copied", recording(|records| records.push(records[5].clone()))),
            ("records-swapped", recording(|records| records.swap(2, 3))),
        ],
        &[("written-as-floats", recording(|records| records[2]["seq"] = json!(2.0)))],
    );
}

#[test]
fn reply_changed() {
    let arguments = |list: &mut Vec<Value>, text: &str| {
        list[1]["tool_calls"][0]["function"]["arguments"] = text.into();
    };
    rule(
        "reply-changed",
        &[
            ("text", sending(2, |list| list[1]["content"] = "Something else.".into())),
            ("arguments", sending(2, |list| arguments(list, "{\"all\": true}"))),
            (
                "ids",
                sending(2, |list| list[1..3].clone_from_slice(&[asks(&["z"]), result("z", "")])),
            ),
        ],
        &[
            ("empty-for-null", sending(2, |list| list[1]["content"] = "".into())),
            ("extra-field", sending(2, |list| list[1]["cache"] = true.into())),
            ("arguments-respaced", sending(2, |list| arguments(list, "{ }"))),
        ],
    );
}

#[test]
fn history_rewritten() {
    let repeats =
        [user("Go on."), says("ok"), user("Go on."), says("ok"), user("Go on."), says("ok")];
    rule(
        "history-rewritten",
        &[
            ("cleared", sending(4, |list| list[2]["content"] = "[cleared]".into())),
            ("summarised", sending(4, |list| drop(list.splice(1..5, [user("Summary.")])))),
        ],
        &[
            (
                "text-as-parts",
                sending(3, |list| list[0]["content"] = json!([{"type": "text", "text": "Go."}])),
            ),
            ("same-words-again", lines(&course(&repeats))),
        ],
    );
}
