//! The invariants on the samples, on seeded damage to them, and on what fuzzing has found.

use proptest::prelude::*;
use proptest::sample::Index;

use super::*;

const SAMPLES: [&[u8]; 15] = [
    include_bytes!("seeds/calls.txt"),
    include_bytes!("seeds/lock.toml"),
    include_bytes!("seeds/selectors.txt"),
    include_bytes!("seeds/streams.txt"),
    include_bytes!("../../tests/fixtures/chat/archive.json"),
    include_bytes!("seeds/lesson.md"),
    include_bytes!("seeds/messages.jsonl"),
    include_bytes!("../../samples/fix-slug.jsonl"),
    include_bytes!("../../samples/find-timeout.chat.json"),
    include_bytes!("../../samples/flawed.camel.json"),
    include_bytes!("../../tests/fixtures/chat/cart.json"),
    include_bytes!("../../tests/fixtures/gemini/cart.json"),
    include_bytes!("../../tests/fixtures/otel/cart.jsonl"),
    include_bytes!("../../tests/fixtures/pi/cart.jsonl"),
    include_bytes!("../../tests/fixtures/sharegpt/cart.json"),
];

fn all(bytes: &[u8]) {
    splitting(bytes);
    spans(bytes);
    resends(&[b"\x08", bytes].concat());
    ansi(bytes);
    fixes(bytes);
    redaction(bytes);
    lessons(bytes);
    streams(bytes);
    containers(bytes);
    calls(bytes);
    lock(bytes);
    selectors(bytes);
}

#[test]
fn a_flaw_resent_in_requests_that_cannot_be_read() {
    let record = br#"{"kind":"exchange","request":{"history":[{"content":"\q"}]}}"#;
    resends(&[b" ", &record[..], b"\n", record].concat());
}

#[test]
fn flawed_json_in_a_damaged_archive() {
    all(b"PK\x03\x04\n{\"\x1f\":\"\"}");
}

proptest! {
    #![proptest_config(crate::seeded(84))]

    #[test]
    fn damaged_samples(sample: Index, damage: [(Index, u8, bool); 2]) {
        let mut bytes = sample.get(&SAMPLES).to_vec();
        for (place, byte, inserts) in damage {
            let at = place.index(bytes.len());
            bytes.splice(at..at + usize::from(!inserts), inserts.then_some(byte));
        }
        all(&bytes);
    }
}
