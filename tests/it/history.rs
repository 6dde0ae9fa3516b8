//! Agents do more with their history than add to it. None of it may cost a step or raise an alarm.

use serde_json::{Value, json};

use crate::support::make::{asks, exchange, header, lines, result, says, user};
use crate::support::{Folder, flaws};

fn recording(exchanges: &[(&[Value], Value)]) -> String {
    let each = exchanges.iter().zip(1..).map(|((sent, reply), seq)| exchange(seq, sent, reply));
    lines(&[header()].into_iter().chain(each).collect::<Vec<_>>())
}

/// The outcomes of the steps, and the prompts of the tasks.
fn shown(recording: &str) -> (Value, Value) {
    let folder = Folder::with(recording);
    folder.run("render input.json").exits(0);
    let all = folder.run("show input.json --format json").json();
    let column = |list: &str, key: &str| {
        all["conversations"][0][list]
            .as_array()
            .unwrap()
            .iter()
            .map(|row| row[key].clone())
            .collect()
    };
    (column("steps", "outcome"), column("tasks", "prompt"))
}

fn step(id: &str) -> [Value; 2] {
    [asks(&[id]), result(id, "fine")]
}

#[test]
fn a_recorded_request_for_a_summary() {
    let (task, a, b) = ([user("Go.")], step("a"), step("b"));
    let text = recording(&[
        (&task, asks(&["a"])),
        (&[&task[..], &a].concat(), asks(&["b"])),
        (&[&task[..], &a, &[user("Sum this up.")]].concat(), says("Listed the files.")),
        (&[&task[..], &[user("So far: Listed the files.")], &b].concat(), says("Done.")),
    ]);
    assert_eq!(flaws(&text), [""; 0]);
    assert_eq!(shown(&text).0, json!(["ok", "ok"]));
}

#[test]
fn a_request_on_the_side_between_a_call_and_its_result() {
    let task = [user("Go.")];
    let text = recording(&[
        (&task, asks(&["a"])),
        (&[user("Give this chat a title.")], says("Files")),
        (&[&task[..], &step("a")].concat(), says("Done.")),
    ]);
    assert_eq!(flaws(&text), [""; 0]);
    assert_eq!(shown(&text).0, json!(["ok"]));
}

#[test]
fn a_prompt_after_a_cleared_history_starts_a_task_and_a_summary_does_not() {
    let prompts = |next: &str| {
        shown(&recording(&[(&[user("Go.")], says("Done.")), (&[user(next)], says("Fine."))])).1
    };
    assert_eq!(prompts("Now this."), json!(["Go.", "Now this."]));
    assert_eq!(prompts("So far: Done."), json!(["Go."]));
}

#[test]
fn a_request_sent_twice_with_one_reply_is_no_finding() {
    let task = [user("Go.")];
    let again = (&task[..], asks(&["a"]));
    let text =
        recording(&[again.clone(), again, (&[&task[..], &step("a")].concat(), says("Done."))]);
    assert_eq!(Folder::with(text).findings(""), [json!(null); 0]);
}

#[test]
fn a_call_taken_out_of_a_reply_is_one_finding() {
    let task = [user("Go.")];
    let text =
        recording(&[(&task, asks(&["a", "b"])), (&[&task[..], &step("a")].concat(), says(""))]);
    assert_eq!(flaws(&text), ["reply-changed"]);
    assert_eq!(shown(&text).0, json!(["ok", "unanswered"]));
}
