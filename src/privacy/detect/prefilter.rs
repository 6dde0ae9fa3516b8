//! Rules out, in one pass and before any decoding, a text in which no detector could start.
//!
//! This is the shift-and algorithm: each bit of a word says that so much of a pattern has just
//! been seen. Its table is built by the compiler, and it costs four instructions a byte. It may
//! pass a harmless text on, and never holds one back that has a hit.

use super::is_word;
use super::token::SHORTEST;

/// A piece of every cue, and of every escape that could hide one, in lower case. The pieces of one
/// group have the same length and share their bits, so any mixture of them matches too.
const GROUPS: &[&[&[u8]]] = &[
    &[b"@", b"\x1b", b"\xe2", b"\xf3"],
    &[b"\\/", b"\\x", b"\\0", b"\\e", b"\\_", b"\\-"],
    &[b"u000", b"u001", b"u202", b"u003", b"u004", b"u005", b"u206", b"u007"],
    &[b"pwd", b"udb"],
    &[b"key"],
    &[b"oken", b"eden"],
    &[b"cret", b"dact"],
    &[b"auth", b"sers"],
    &[b"url ", b"e-li"],
    &[b"ooki", b"ooks"],
    &[b"pass", b"d by"],
    &[b"arer"],
    &[b"home", b"ysql"],
];

struct Sieve {
    /// For each byte, the places in the patterns where it may stand.
    places: [u64; 256],
    starts: u64,
    ends: u64,
}

/// The lowest bits are the pattern of a word as long as a token.
static SIEVE: Sieve = {
    let mut sieve = Sieve { places: [0; 256], starts: 1, ends: 1 << (SHORTEST - 1) };
    let mut byte = 0;
    while byte < 256 {
        sieve.places[byte] = if is_word(byte as u8) { (1 << SHORTEST) - 1 } else { 0 };
        byte += 1;
    }
    let (mut group, mut first) = (0, SHORTEST);
    while group < GROUPS.len() {
        let length = GROUPS[group][0].len();
        let mut index = 0;
        while index < GROUPS[group].len() * length {
            let (byte, bit) =
                (GROUPS[group][index / length][index % length], first + index % length);
            sieve.places[byte as usize] |= 1 << bit;
            sieve.places[byte.to_ascii_uppercase() as usize] |= 1 << bit;
            index += 1;
        }
        sieve.starts |= 1 << first;
        sieve.ends |= 1 << (first + length - 1);
        (group, first) = (group + 1, first + length);
    }
    sieve
};

#[derive(Default)]
struct Progress {
    state: u64,
    seen: u64,
}

impl Progress {
    /// A whole match carries over into the next pattern, but by then the answer is known.
    #[inline]
    fn read(&mut self, byte: u8) {
        self.state = (self.state << 1).wrapping_add(SIEVE.starts) & SIEVE.places[usize::from(byte)];
        self.seen |= self.state;
    }

    fn is_quiet(&self) -> bool {
        self.seen & SIEVE.ends == 0
    }
}

pub fn is_quiet(text: &str) -> bool {
    const BLOCK: usize = 128;
    let bytes = text.as_bytes();
    let (mut front, mut back) = (Progress::default(), Progress::default());
    if bytes.len() < 2 * SHORTEST {
        bytes.iter().for_each(|&byte| front.read(byte));
        return front.is_quiet();
    }
    // Each step waits for the last, so two overlapping halves are read in the time of one.
    let half = (bytes.len() + SHORTEST) / 2;
    let mut blocks = bytes[..half].chunks(BLOCK).zip(bytes[bytes.len() - half..].chunks(BLOCK));
    blocks.all(|(one, other)| {
        // Runs of a fixed length are unrolled, which saves counting every byte.
        let ((ones, one_rest), (others, other_rest)) =
            (one.as_chunks::<8>(), other.as_chunks::<8>());
        let mut read = |one: &[u8], other: &[u8]| {
            for (&one, &other) in one.iter().zip(other) {
                front.read(one);
                back.read(other);
            }
        };
        ones.iter().zip(others).for_each(|(one, other)| read(one, other));
        read(one_rest, other_rest);
        front.is_quiet() && back.is_quiet()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn passes_on_every_cue_wherever_it_stands() {
        let long_word = "w".repeat(SHORTEST);
        let cues = super::super::CUES.iter().flat_map(|(words, _)| words.iter().copied());
        let hiding = ["\\u0067", "\\u202E", "\\u2066", "\\uDB40", "\\x1b", "\\033", "\\e[", "\\/"];
        for cue in cues.chain(hiding).chain(["\\_", "\\-"]).chain([
            &long_word,
            "@",
            "\x1b",
            "\u{202e}",
            "\u{e0041}",
        ]) {
            for (before, after) in (0..45).flat_map(|before| [0, 1, 20, 21].map(|n| (before, n))) {
                let text = format!("{}{cue}{}", ".".repeat(before), ".".repeat(after));
                assert!(!is_quiet(&text), "{text}");
            }
        }
    }

    #[test]
    fn rules_out_ordinary_code() {
        assert!(is_quiet(r#"{"out": "def parse_path(name):\n    return \"caf\u00e9 配送\""}"#));
    }
}
