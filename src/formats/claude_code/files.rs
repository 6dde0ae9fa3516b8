//! Tells a session's files apart by their first bytes.

use std::sync::LazyLock;

use regex::bytes::Regex;

/// True if a file starts as Claude Code's logs do.
pub fn is_session(head: &[u8]) -> bool {
    const KEYS: [&[u8]; 3] = [b"\"sessionId\"", b"\"leafUuid\"", b"\"messageId\""];
    KEYS.iter().any(|key| memchr::memmem::find(head, key).is_some())
}

/// `Some` for the log of a subagent, with the id of its session if that is given.
pub fn sidechain_of(head: &[u8]) -> Option<Option<&str>> {
    static RECORD: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?-u)"isSidechain":\s*true|"sessionId":\s*"([\w-]+)""#).expect("it is valid")
    });
    let ids: Vec<_> = RECORD.captures_iter(head).map(|found| found.get(1)).collect();
    // The match without an id is the mark of a sidechain.
    ids.iter().find(|id| id.is_none())?;
    Some(ids.iter().flatten().next().and_then(|id| str::from_utf8(id.as_bytes()).ok()))
}
