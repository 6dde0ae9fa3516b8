//! Rescues the whole items of a list from a damaged value, so that they still get checked.

use super::json::{Member, Node, Parser, Span, Str};
use super::resync::first_key;

#[derive(Debug)]
pub struct Salvaged {
    /// The value, less what could not be read.
    pub node: Node,
    /// Where items of its list may be missing.
    pub gaps: Vec<Span>,
}

/// Each level parses its part again, and no wrapper holds its messages deeper than this.
const LEVELS: usize = 5;

pub(super) fn salvage(bytes: &[u8], base: u64, nesting: usize) -> Option<Salvaged> {
    let parser = Parser::new(bytes, base, nesting);
    let mut rescue = Rescue { bytes, base, parser, gaps: Vec::new() };
    let node = rescue.container(LEVELS)?;
    Some(Salvaged { node, gaps: rescue.gaps })
}

struct Rescue<'a> {
    bytes: &'a [u8],
    base: u64,
    parser: Parser<'a>,
    gaps: Vec<Span>,
}

impl Rescue<'_> {
    fn container(&mut self, levels: usize) -> Option<Node> {
        let opening = self.parser.next_token().ok()?;
        let span = self.span(self.parser.at, self.bytes.len());
        self.parser.at += 1;
        let node = match opening {
            b'{' => Node::from_members(self.members(levels.checked_sub(1)?)),
            b'[' => Node::array(self.items()),
            _ => return None,
        };
        Some(Node { span, ..node })
    }

    fn span(&self, start: usize, end: usize) -> Span {
        Span::new(self.base + start as u64, self.base + end as u64)
    }

    fn takes(&mut self, token: u8) -> bool {
        let found = self.parser.next_token() == Ok(token);
        self.parser.at += usize::from(found);
        found
    }

    fn members(&mut self, levels: usize) -> Vec<Member> {
        let mut members = Vec::new();
        while let Ok((key, key_span)) = self.parser.key() {
            let start = self.parser.at;
            let Ok(value) = self.parser.value() else {
                self.parser.at = start;
                members.extend(self.container(levels).map(|value| Member { key, key_span, value }));
                break;
            };
            members.push(Member { key, key_span, value });
            if !self.takes(b',') {
                break;
            }
        }
        members
    }

    /// The items before the fault, and those after it that look like them.
    fn items(&mut self) -> Vec<Node> {
        let mut items = Vec::new();
        let mut lost_from = self.parser.at;
        let mut lead = first_key(self.parser.rest().trim_ascii_start());
        while let Ok(item) = self.parser.value() {
            lead = first_key(&self.bytes[(item.span.start - self.base) as usize..]).or(lead);
            items.push(item);
            lost_from = self.parser.at;
            if !self.takes(b',') {
                break;
            }
        }
        let shared = shared_keys(&items);
        let mut search_from = lost_from;
        while let Some(found) = memchr::memchr(b'{', &self.bytes[search_from..]) {
            let start = search_from + found;
            search_from = start + 1;
            let key = first_key(&self.bytes[start..]);
            let is_shared =
                |key: &[u8]| shared.iter().any(|k| k.as_bytes() == &key[1..key.len() - 1]);
            if !key.is_some_and(|key| Some(key) == lead || is_shared(key)) {
                continue;
            }
            self.parser.at = start;
            match self.parser.value() {
                Ok(item) if shared.iter().all(|key| item.member(key).is_some()) => {
                    self.lose(lost_from, start);
                    items.push(item);
                    lost_from = self.parser.at;
                    search_from = lost_from;
                }
                Ok(_) => search_from = self.parser.at,
                // An item that lost its end swallows the next, so look inside it, but not for ever.
                Err(_) => search_from = search_from.max(self.parser.at.saturating_sub(REREAD)),
            }
        }
        self.parser.at = lost_from;
        if !self.takes(b']') {
            self.gaps.push(self.span(lost_from, self.bytes.len()));
        }
        items
    }

    fn lose(&mut self, start: usize, end: usize) {
        if !matches!(self.bytes[start..end].trim_ascii(), b"" | b",") {
            self.gaps.push(self.span(start, end));
        }
    }
}

const REREAD: usize = 256;

/// A few of the keys that every item has.
fn shared_keys(items: &[Node]) -> Vec<Str> {
    const FEW: usize = 4;
    let first = items.first().map_or(&[][..], Node::members);
    let in_all = |key: &Str| items.iter().all(|item| item.member(key).is_some());
    first.iter().take(FEW).map(|member| member.key.clone()).filter(in_all).collect()
}
