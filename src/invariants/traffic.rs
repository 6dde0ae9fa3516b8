//! Streams, containers and calls in text: each is unwrapped first, and then read as a recording.

use serde_json::json;

use super::reading::{read, spans};
use crate::formats::wire::stream::assemble;
use crate::formats::{Conversion, FORMATS};
use crate::input::json::Node;
use crate::input::{Compression, sse};

/// Every conversion that succeeds writes standard JSON.
fn conversions(bytes: &[u8]) {
    let Some(recording) = read(bytes, false) else { return };
    let meta = [("recorded_on".into(), "2026-03-02".into())];
    let normalizes = bytes.len().is_multiple_of(2);
    for to in FORMATS.iter().filter(|format| format.is_writable()) {
        let conversations = recording.conversations(None).iter().collect();
        let asked =
            Conversion { to, conversations, request: None, is_cut: false, normalizes, meta: &meta };
        let text = recording.convert(&asked).map(|it| it.text).unwrap_or_default();
        let mut values = serde_json::Deserializer::from_str(&text).into_iter();
        assert!(values.all(|it: Result<serde::de::IgnoredAny, _>| it.is_ok()), "{}", to.name);
    }
}

/// A stream that was assembled can be streamed again, and a log that holds it can be read.
pub fn streams(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    if let Some(first) = assemble(&sse::events(&text), &mut Vec::new()) {
        let again = first.api.stream(&first.response, &Node::default());
        assert!(first.api.ends_stream(&again), "{again}");
    }
    let request = json!({"model": "m", "messages": [{"role": "user", "content": "Go."}]});
    let log = json!({"request": request, "response": text}).to_string();
    spans(log.as_bytes());
    conversions(log.as_bytes());
}

/// An archive or a compressed file can be read, and has the same text once it is written again.
pub fn containers(bytes: &[u8]) {
    spans(bytes);
    conversions(bytes);
    let Some(document) = read(bytes, false).map(|recording| recording.document) else { return };
    let compression = document.source.compression.unwrap_or(Compression::Zstd);
    let written = document.to_bytes(Some(compression)).ok().filter(|_| document.is_lossless());
    if let Some(again) = written.and_then(|it| read(&it, false)) {
        assert!(again.document.is_lossless() && again.document.values == document.values);
    }
}

/// Any markup can be read as the turns of a run, which `bytes` separates by `~~~`.
pub fn calls(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let (role, said, speakers) = match bytes.len() % 4 {
        0 => ("from", "value", ["system", "function_call", "observation"]),
        _ => ("role", "content", ["system", "assistant", "user"]),
    };
    let speakers = speakers[..1].iter().chain(speakers[1..].iter().cycle());
    let turns = speakers.zip(text.split("~~~")).map(|(who, text)| json!({role: who, said: text}));
    let run = serde_json::Value::from_iter(turns).to_string();
    spans(run.as_bytes());
    conversions(run.as_bytes());
}
