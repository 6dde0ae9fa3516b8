//! Agents do more with their history than add to it. None of it may cost a step or raise an alarm.

use serde_json::{Value, json};

use crate::support::make::{asks, call, calls, exchange, header, lines, result, says, user};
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

/// The exchanges of an agent that takes `turns` and then answers. `edit` changes what the request
/// with the given index sends.
fn agent(turns: &[[Value; 2]], edit: impl Fn(usize, &mut Vec<Value>)) -> Vec<(Vec<Value>, Value)> {
    let exchange = |index: usize| {
        let mut sent = [&[user("Go.")], turns[..index].as_flattened()].concat();
        edit(index, &mut sent);
        (sent, turns.get(index).map_or(says("Done."), |turn| turn[0].clone()))
    };
    (0..=turns.len()).map(exchange).collect()
}

/// Checks the number of steps and the findings, in a course recording and in a log.
#[track_caller]
fn assert_reads(exchanges: &[(Vec<Value>, Value)], steps: usize, wanted: &[&str]) {
    let borrowed: Vec<_> =
        exchanges.iter().map(|(sent, reply)| (&sent[..], reply.clone())).collect();
    let logged = exchanges.iter().map(|(sent, reply)| {
        json!({"request": {"messages": sent}, "response": {"choices": [{"message": reply}]}})
    });
    for text in [recording(&borrowed), lines(&logged.collect::<Vec<_>>())] {
        assert_eq!(flaws(&text), wanted, "{text}");
        assert_eq!(shown(&text), (json!(vec!["ok"; steps]), json!(["Go."])), "{text}");
    }
}

fn lookup(id: &str, key: usize, output: usize) -> [Value; 2] {
    [calls(&[call(id, "lookup", json!({"key": key}))]), result(id, &format!("found {output}"))]
}

#[test]
fn one_id_repeated_under_a_sliding_window() {
    for (window, keys, outputs) in
        [(1, 9, 9), (1, 9, 1), (2, 9, 9), (2, 9, 1), (2, 1, 9), (2, 1, 1), (3, 2, 2)]
    {
        let turns: Vec<_> = (0..6).map(|n| lookup("call_0", n % keys, n % outputs)).collect();
        let slide = |index: usize, sent: &mut Vec<Value>| {
            sent.drain(1..1 + 2 * index.saturating_sub(window));
        };
        assert_reads(&agent(&turns, slide), 6, &[]);
    }
}

#[test]
fn ids_renamed_in_the_middle_of_a_run() {
    for keys in [9, 1] {
        let turns: Vec<_> = (0..5).map(|n| lookup(&format!("old-{n}"), n % keys, 0)).collect();
        let rename = |index: usize, sent: &mut Vec<Value>| {
            for message in sent.iter_mut().take(7).filter(|_| index >= 3) {
                *message = message.to_string().replace("old-", "new-").parse().unwrap();
            }
        };
        assert_reads(&agent(&turns, rename), 5, &[]);
    }
}

#[test]
fn a_swap_in_one_request_adds_no_step() {
    let turns: Vec<_> = (0..4).map(|n| lookup(&format!("c{n}"), n, 0)).collect();
    let swapped = |a, b| {
        agent(&turns, |index, sent| {
            if index == 3 {
                sent.swap(a, b)
            }
        })
    };
    assert_reads(&swapped(1, 2), 4, &["result-before-call:c0"]);
    assert_reads(&swapped(2, 3), 4, &["late-result:c0"]);
    assert_reads(&swapped(4, 5), 4, &["late-result:c1"]);
    assert_reads(&swapped(5, 6), 4, &["result-before-call:c2"]);
    let steps_swapped = agent(&turns, |index, sent| {
        if index == 3 {
            sent[1..5].rotate_left(2)
        }
    });
    assert_reads(&steps_swapped, 4, &[]);
}

#[test]
fn a_request_repeated_after_an_equal_call_is_a_retry() {
    let turns = [lookup("c", 0, 1), lookup("c", 0, 2), lookup("c", 0, 3)];
    let mut exchanges = agent(&turns, |_, _| ());
    exchanges.insert(2, exchanges[2].clone());
    assert_reads(&exchanges, 3, &[]);
}

#[test]
fn a_window_whose_ids_are_numbered_by_position() {
    for (keys, outputs) in [(9, 9), (9, 1), (1, 9)] {
        let turn = |id: &str, n: usize| lookup(id, n % keys, n % outputs);
        let turns: Vec<_> = (0..6).map(|n| turn(&format!("c{n}"), n)).collect();
        let renumber = |index: usize, sent: &mut Vec<Value>| {
            let window = (index.saturating_sub(2)..index).enumerate();
            sent.splice(1.., window.flat_map(|(at, n)| turn(&format!("c{at}"), n)));
        };
        assert_reads(&agent(&turns, renumber), 6, &[]);
    }
}

#[test]
fn equal_turns_that_are_dropped_and_sent_again_add_no_step() {
    let shorten = |index: usize, sent: &mut Vec<Value>| {
        sent.drain(1..if index == 4 { 5 } else { 1 });
    };
    assert_reads(&agent(&vec![lookup("call_0", 0, 0); 6], shorten), 6, &[]);
}

#[test]
fn a_discarded_call_does_not_take_the_result_of_the_next_with_its_id() {
    let (task, retried) = ([user("Go.")], lookup("call_0", 2, 2));
    let text = recording(&[
        (&task, lookup("call_0", 1, 1)[0].clone()),
        (&task, retried[0].clone()),
        (&[&task[..], &retried].concat(), says("Done.")),
    ]);
    assert_eq!(flaws(&text), ["dangling-call:call_0"]);
    assert_eq!(shown(&text).0, json!(["unanswered", "ok"]));
}
