//! What must hold for any generated conversation.

use proptest::prelude::*;
use proptest::sample::Index;
use serde_json::{Value, json};

use crate::support::generate::{config, messages};
use crate::support::make::{array, course, lines, result, user};
use crate::support::{Folder, flaws};

/// Damages one result, and gives the expected finding.
fn plant(messages: &mut Vec<Value>, kind: usize, place: Index) -> String {
    let results: Vec<_> =
        (0..messages.len()).filter(|&at| messages[at]["role"] == "tool").collect();
    let at = *place.get(&results);
    let id = messages[at]["tool_call_id"].as_str().unwrap().to_owned();
    match kind {
        0 => messages.remove(at).is_object().then(|| format!("dangling-call:{id}")).unwrap(),
        1 => {
            messages.insert(at, result("stray", "?"));
            "orphan-result:stray".into()
        }
        2 => {
            messages.insert(at, messages[at].clone());
            format!("duplicate-result:{id}")
        }
        3 => {
            messages[at]["name"] = "other".into();
            format!("tool-name-mismatch:{id}")
        }
        4 => {
            messages[at]["tool_call_id"] = Value::Null;
            format!("missing-call-id:{id}")
        }
        5 => {
            let late = messages.remove(at);
            messages.extend([late, crate::support::make::says("Late.")]);
            format!("late-result:{id}")
        }
        _ => {
            messages[at]["content"] = 7.into();
            "schema".into()
        }
    }
}

proptest! {
    #![proptest_config(config(48))]

    #[test]
    fn conversions_round_trip(messages in messages()) {
        let folder = Folder::with(array(&messages));
        folder.run("convert input.json --to camel -o camel.json --strict").exits(0);
        folder.run("convert camel.json --to course --meta recorded_on=2026-03-02 -o course.jsonl").exits(0);
        for start in ["camel.json", "course.jsonl"] {
            let back = folder.run(&format!("convert {start} --to chat")).exits(0).json();
            prop_assert_eq!(&back["messages"], &json!(messages));
        }
        prop_assert_eq!(folder.run("convert course.jsonl --to course").out, folder.read("course.jsonl"));
    }

    #[test]
    fn planted_damage_is_found_once(mut messages in messages(), kind in 0..7usize, place: Index) {
        prop_assert_eq!(flaws(lines(&course(&messages))), [""; 0]);
        let expected = [plant(&mut messages, kind, place)];
        prop_assert_eq!(&flaws(array(&messages)), &expected);
        prop_assert_eq!(&flaws(lines(&course(&messages))), &expected);
    }

    #[test]
    fn a_cut_anywhere_is_one_syntax_error(messages in messages(), cut: Index, shape in 0..3usize) {
        let text = [array(&messages), lines(&messages), lines(&course(&messages))][shape].clone();
        let kept = &text.as_bytes()[..cut.index(text.len() - 1)];
        prop_assume!(shape == 0 || !kept.ends_with(b"\n") && text.as_bytes()[kept.len()] != b'\n');
        prop_assert_eq!(flaws(kept), ["syntax"]);
    }

    /// Resends are looked for only in a file that starts like a course recording.
    #[test]
    fn skipping_resends_changes_no_finding(
        mut messages in messages(),
        kind in 0..7usize,
        [place, request, changed]: [Index; 3],
        change in 0..4usize,
    ) {
        plant(&mut messages, kind, place);
        let mut records = course(&messages);
        let request = 1 + request.index(records.len() - 1);
        let sent = records[request]["request"]["messages"].as_array_mut().unwrap();
        let at = changed.index(sent.len());
        match change {
            0 => sent[at]["content"] = "[cleared]".into(),
            1 => drop(sent.remove(at)),
            2 => sent.insert(at, user("Summary.")),
            _ => sent.swap(0, at),
        }
        let text = lines(&records).replace('😀', "\\ud83d");
        let skipping = Folder::with(format!("\n{text}")).findings("");
        let parsing = Folder::with(format!("{}\n{text}", " ".repeat(8000))).findings("");
        prop_assert_eq!(skipping, parsing);
    }
}
