//! Secrets planted in generated transcripts, and fixes of shuffled ones.

use proptest::prelude::*;
use proptest::sample::Index;
use serde_json::{Value, json};

use crate::support::generate::{config, messages};
use crate::support::make::{array, course, lines};
use crate::support::private::{random, shows};
use crate::support::{Folder, flaws};

const OUTPUTS: [&str; 11] = [
    "check",
    "check --format json",
    "check --format sarif",
    "check --format github",
    "check --diff --unsafe-fixes",
    "render --to html",
    "render --to markdown",
    "render --to trace",
    "show --all",
    "show --format json",
    "redact",
];

/// A text that holds a secret, and the part of it that must never be shown.
fn secret() -> impl Strategy<Value = (String, String)> {
    let key = format!("-----BEGIN PRIVATE {0}-----\n§\n-----END PRIVATE {0}-----", "KEY");
    let shapes = vec![
        (" ghp_§ ".to_owned(), 36),
        ("\nsk-proj-§\n".into(), 120),
        ("\x1b[1mglpat-§\x1b[0m ".into(), 20),
        (" Bearer § ".into(), 32),
        (" redis://app:§@cache ".into(), 16),
        (" {\"client_secret\": \"§\"} ".into(), 32),
        (key, 64),
    ];
    (prop::sample::select(shapes), any::<u64>()).prop_map(|((shape, length), seed)| {
        let value = random(length, seed);
        (shape.replace('§', &value), value)
    })
}

/// Puts `text` in one message: in its words, its arguments, a call's id, or a field or key of its own.
fn plant(messages: &mut [Value], place: Index, way: u8, text: &str) {
    let message = &mut messages[place.index(messages.len())];
    let has_calls = message.get("tool_calls").is_some();
    match way % 6 {
        0 if has_calls => {
            let arguments = json!({"query": json!({"deep": text}).to_string()});
            message["tool_calls"][0]["function"]["arguments"] = arguments.to_string().into();
        }
        1 if has_calls => message["tool_calls"][0]["id"] = text.into(),
        2 => message["extra"] = json!([{text: 1}]),
        3 => message["extra"] = json!({"note": [text]}),
        _ => {
            let old = message["content"].as_str().unwrap_or_default();
            let padding = ".".repeat(usize::from(way));
            message["content"] = format!("{padding}{old}{text}{old}").into();
        }
    }
}

fn file(messages: &[Value], layout: u8) -> String {
    match layout % 4 {
        0 => array(messages),
        1 => {
            lines(messages).replace("tool_calls", "toolCalls").replace("tool_call_id", "toolCallId")
        }
        _ => lines(&course(messages)),
    }
}

/// Each message's text, sorted.
fn contents(file: &str) -> Vec<String> {
    let messages: Vec<Value> = serde_json::from_str(file).unwrap();
    let mut all: Vec<_> = messages.iter().map(Value::to_string).collect();
    all.sort();
    all
}

proptest! {
    #![proptest_config(config(24))]

    #[test]
    fn a_planted_secret_is_found_once_and_shown_nowhere(
        mut messages in messages(), (text, value) in secret(), place: Index, way: u8, layout: u8,
    ) {
        plant(&mut messages, place, way, &text);
        let file = file(&messages, layout);
        let secrets = |file: &str| flaws(file).iter().filter(|flaw| *flaw == "secret").count();
        prop_assert_eq!(secrets(&file), 1);
        let folder = Folder::with(&file);
        for command in OUTPUTS {
            let done = folder.run(&format!("{command} input.json"));
            prop_assert!(done.code < 2 && !shows(&(done.out + &done.err), &value), "{}", command);
        }
        let copy = folder.run("redact input.json").out;
        prop_assert_eq!(secrets(&copy), 0);
        prop_assert_eq!(flaws(&copy).len(), flaws(&file).len() - 1);
        prop_assert_eq!(&Folder::with(&copy).run("redact input.json").out, &copy);
    }

    #[test]
    fn fixes_mend_any_shuffle_of_results_and_settle(
        mut messages in messages(), moves: [(Index, Index); 3], lost: Option<Index>, layout: u8,
    ) {
        let is_result = |message: &Value| message["role"] == "tool";
        let results = |all: &[Value]| Vec::from_iter((0..all.len()).filter(|&at| is_result(&all[at])));
        for (from, to) in moves {
            let result = messages.remove(*from.get(&results(&messages)));
            messages.insert(1 + to.index(messages.len() - 1), result);
        }
        if let Some(lost) = lost {
            messages.remove(*lost.get(&results(&messages)));
        }
        let safely = Folder::with(array(&messages));
        safely.run("check input.json --fix");
        prop_assert_eq!(contents(&safely.read("input.json")), contents(&array(&messages)));

        let before = file(&messages, layout);
        let folder = Folder::with(&before);
        let code = folder.run("check input.json --fix --unsafe-fixes").code;
        let after = folder.read("input.json");
        let left = flaws(&after);
        // A request that went out before a result came cannot be fixed by moving that result.
        let is_course = before.contains("course-session");
        prop_assert!(code < 2 && (left.is_empty() || is_course), "{:?}", left);
        prop_assert!(left.len() <= flaws(&before).len() && !left.contains(&"syntax".into()));
        folder.run("check input.json --fix --unsafe-fixes");
        prop_assert_eq!(folder.read("input.json"), after);
    }
}
