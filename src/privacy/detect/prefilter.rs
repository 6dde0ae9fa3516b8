//! A prefilter that rules out, in one pass and before any decoding, text that has no cue.
//!
//! It uses the shift-and algorithm: each bit of a `u64` records that a prefix of some pattern has
//! just matched. The table is built at compile time, and the scan costs four instructions per byte.
//! It has false positives but no false negatives.

use super::is_word;
use super::token::MIN_WORD_LEN;

/// A lower-case fragment of every cue, and of every escape that could hide one. Fragments in a
/// group have the same length and share their bits, so any mixture of them matches too. Put a
/// new one where no mixture spells a common word: `cure` beside `dact` would match `cart`.
const GROUPS: &[&[&[u8]]] = &[
    &[b"@", b"\x1b", b"\xe2", b"\xf3"],
    &[b"\\/", b"\\x", b"\\0", b"\\e", b"\\_", b"\\-", b"q~"],
    &[b"u000", b"u001", b"u202", b"u003", b"u004", b"u005", b"u206", b"u007"],
    &[b"pwd", b"udb"],
    &[b"key"],
    &[b"oken", b"eden"],
    &[b"cret", b"dact"],
    &[b"auth", b"sers"],
    &[b"url ", b"e-li"],
    &[b"ooki", b"ooks", b"ookb", b"ook/", b"to-s"],
    &[b"pass", b"d by", b"iadb"],
    &[b"arer", b"s-cl"],
    &[b"home", b"ysql", b"hsec"],
];

struct ShiftAnd {
    /// For each byte value, a bit mask of the pattern positions that it matches.
    masks: [u64; 256],
    starts: u64,
    ends: u64,
}

/// The shift-and table. Its lowest bits match any word that is long enough to be a token.
static TABLE: ShiftAnd = {
    let mut table = ShiftAnd { masks: [0; 256], starts: 1, ends: 1 << (MIN_WORD_LEN - 1) };
    let mut byte = 0;
    while byte < 256 {
        table.masks[byte] = if is_word(byte as u8) { (1 << MIN_WORD_LEN) - 1 } else { 0 };
        byte += 1;
    }
    let (mut group, mut first) = (0, MIN_WORD_LEN);
    while group < GROUPS.len() {
        let length = GROUPS[group][0].len();
        let mut index = 0;
        while index < GROUPS[group].len() * length {
            let (byte, bit) =
                (GROUPS[group][index / length][index % length], first + index % length);
            table.masks[byte as usize] |= 1 << bit;
            table.masks[byte.to_ascii_uppercase() as usize] |= 1 << bit;
            index += 1;
        }
        table.starts |= 1 << first;
        table.ends |= 1 << (first + length - 1);
        (group, first) = (group + 1, first + length);
    }
    table
};

#[derive(Default)]
struct Matcher {
    state: u64,
    seen: u64,
}

impl Matcher {
    #[inline]
    fn read(&mut self, byte: u8) {
        self.state = (self.state << 1 | TABLE.starts) & TABLE.masks[usize::from(byte)];
        self.seen |= self.state;
    }

    fn is_clean(&self) -> bool {
        self.seen & TABLE.ends == 0
    }
}

/// False if `text` has no cue, though it may have a long word.
#[inline]
pub fn may_have_cue(text: &str) -> bool {
    let mut matcher = Matcher::default();
    text.bytes().for_each(|byte| matcher.read(byte));
    (matcher.seen & TABLE.ends) >> MIN_WORD_LEN != 0
}

/// True if `text` has neither a cue nor a word that is long enough to be a token.
pub fn is_clean(text: &str) -> bool {
    const BLOCK: usize = 128;
    let bytes = text.as_bytes();
    let (mut front, mut back) = (Matcher::default(), Matcher::default());
    if bytes.len() < 2 * MIN_WORD_LEN {
        bytes.iter().for_each(|&byte| front.read(byte));
        return front.is_clean();
    }
    // Each step depends on the previous one, so the CPU can scan two overlapping halves at once.
    let half = (bytes.len() + MIN_WORD_LEN) / 2;
    let mut blocks = bytes[..half].chunks(BLOCK).zip(bytes[bytes.len() - half..].chunks(BLOCK));
    blocks.all(|(one, other)| {
        // Fixed-size chunks let the compiler unroll the loop and drop the per-byte counter.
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
        front.is_clean() && back.is_clean()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matches_every_cue_at_every_offset() {
        let long_word = "w".repeat(MIN_WORD_LEN);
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
                assert!(!is_clean(&text), "{text}");
            }
        }
    }

    #[test]
    fn rules_out_ordinary_code() {
        assert!(is_clean(r#"{"out": "def parse_path(name):\n    return \"caf\u00e9 配送\""}"#));
        assert!(is_clean("take care of the cart, the shared parser and the client's procedure"));
    }
}
