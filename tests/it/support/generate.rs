//! Generates sound conversations for property tests, from a fixed seed.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::make::{call, calls, result, says, user};

pub fn config(cases: u32) -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(7);
    ProptestConfig { cases, rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}

/// Short, so that messages often repeat, and with all that JSON must escape.
pub fn text() -> impl Strategy<Value = String> {
    prop_oneof![Just("ok".to_owned()), "[a-c \\n\\t\"\\\\{}\\[\\],:é配😀\u{2028}]{1,12}"]
}

/// Chat messages with no flaw: a prompt, turns of one to three calls, and an answer.
pub fn messages() -> impl Strategy<Value = Vec<Value>> {
    let turn = (prop::collection::vec((text(), text()), 1..4), prop::option::weighted(0.2, text()));
    (text(), prop::collection::vec(turn, 1..6), text()).prop_map(|(prompt, turns, answer)| {
        let mut messages = vec![user(&prompt)];
        for (turn, (steps, interjection)) in turns.iter().enumerate() {
            let id = |step: usize| format!("c{turn}_{step}");
            let each = || steps.iter().enumerate();
            let asked = each().map(|(n, (query, _))| call(&id(n), "find", json!({"query": query})));
            messages.push(calls(&asked.collect::<Vec<_>>()));
            messages.extend(each().map(|(n, (_, output))| result(&id(n), output)));
            messages.extend(interjection.as_deref().map(user));
        }
        messages.push(says(&answer));
        messages
    })
}
