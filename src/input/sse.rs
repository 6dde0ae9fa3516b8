//! Reads the JSON values of a stream of server-sent events.

use super::json::{Node, Parser};
use super::limits::Limits;

/// The data of the event that ends a stream of chat completions.
pub const DONE: &str = "[DONE]";

/// What a stream's events hold.
#[derive(Default)]
pub struct Events {
    /// The data of each event.
    pub values: Vec<Node>,
    /// True if an event's data was [`DONE`].
    pub is_done: bool,
    /// True if an event's data starts like JSON and does not parse.
    pub is_damaged: bool,
}

/// Reads the `data` fields of `text`, and lines that are bare JSON objects. Spans are offsets in
/// `text`. The blank lines between events are not required, since loggers drop them.
pub fn events(text: &str) -> Events {
    // Everything but data is blanked, so that data of several lines parses in place.
    let mut data = Vec::with_capacity(text.len());
    for line in text.split_inclusive(['\n', '\r']) {
        let bare = line.trim_start_matches('\u{feff}');
        let kept = bare.strip_prefix("data:").or(bare.starts_with('{').then_some(bare));
        let kept = kept.unwrap_or(&line[line.trim_end_matches(['\n', '\r']).len()..]);
        data.resize(data.len() + line.len() - kept.len(), b' ');
        data.extend_from_slice(kept.as_bytes());
    }
    let mut events = Events::default();
    let mut parser = Parser::new(&data, 0, Limits::default());
    while let Ok(first) = parser.next_token() {
        events.is_done |= parser.rest().starts_with(DONE.as_bytes());
        match (first == b'{').then(|| parser.value()) {
            Some(Ok(value)) => events.values.push(value),
            other => {
                events.is_damaged |= other.is_some();
                let line = memchr::memchr2(b'\n', b'\r', parser.rest());
                parser.at = line.map_or(data.len(), |length| parser.at + length);
            }
        }
    }
    events
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::input::json::write;

    #[test]
    fn data_is_read_whatever_ends_its_lines() {
        let text = ": hello\nevent: a\nid: 7\ndata: {\"a\":\ndata:1}\n\ndata: ping\n\ndata: {}\ndata: [DONE]";
        for end in ["\n", "\r\n", "\r"] {
            let text = text.replace('\n', end);
            let found = events(&text);
            let values: Vec<_> = found.values.iter().map(write::compact).collect();
            assert_eq!(values, [r#"{"a":1}"#, "{}"]);
            assert_eq!(found.values[1].span.start as usize, text.find("{}").unwrap());
            assert!(found.is_done && !found.is_damaged);
        }
    }

    #[test]
    fn an_event_that_is_cut_off_is_damage() {
        let found = events("data: {}\n\ndata: {\"a\": \"b");
        assert!(found.values.len() == 1 && found.is_damaged && !found.is_done);
    }
}
