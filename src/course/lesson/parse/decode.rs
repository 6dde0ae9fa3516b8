//! Decodes a lesson, or a file that it links to, as text.

/// Decodes UTF-8, or UTF-16 with a byte order mark. Invalid bytes become U+FFFD; if there are any,
/// also returns the offset of the first U+FFFD in the text.
pub fn decode(bytes: &[u8]) -> (String, Option<usize>) {
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let units: Vec<u16> = bytes.as_chunks().0.iter().copied().map(unit).collect();
        (String::from_utf16_lossy(&units), String::from_utf16(&units).is_ok())
    };
    let (text, is_valid) = match bytes {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => {
            (String::from_utf8_lossy(rest).into_owned(), str::from_utf8(rest).is_ok())
        }
    };
    let first_invalid = if is_valid { None } else { text.find(char::REPLACEMENT_CHARACTER) };
    (text, first_invalid)
}
