//! Made-up private text. It is put together at run time, so that no file holds a credential.

use serde_json::Value;

use super::make::{asks, result, says, user};

pub const ADDRESS: &str = "m.osei@larkfield-tools.io";

/// Letters and digits that look generated, the same for the same arguments.
pub fn random(length: usize, seed: u64) -> String {
    let alphabet: Vec<char> = ('A'..='Z').chain('a'..='z').chain('0'..='9').collect();
    let mut state = seed.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let draw = |_| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        alphabet[(state >> 33) as usize % alphabet.len()]
    };
    (0..length).map(draw).collect()
}

pub fn token() -> String {
    format!("ghp_{}", random(36, 1))
}

/// Nothing about it says that it is one.
pub fn password() -> String {
    random(20, 2)
}

/// A run whose first step prints `text`, and that goes on for two more requests.
pub fn printing(text: &str) -> Vec<Value> {
    vec![
        user("Go."),
        asks(&["a"]),
        result("a", text),
        asks(&["b"]),
        result("b", "ok"),
        says("Done."),
    ]
}

/// Whether `output` holds ten characters in a row of `secret`.
pub fn shows(output: &str, secret: &str) -> bool {
    (0..=secret.len() - 10).any(|start| output.contains(&secret[start..start + 10]))
}

pub fn utf16(text: &str) -> Vec<u8> {
    [0xfeff].into_iter().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect()
}

pub fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    std::io::Write::write_all(&mut encoder, text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

pub fn gunzip(bytes: &[u8]) -> String {
    std::io::read_to_string(flate2::read::GzDecoder::new(bytes)).unwrap()
}
