//! Recovers the intact array items from a damaged value, so that they can still be linted.

use super::Limits;
use super::json::{Member, Node, Parser, Span, Str};
use super::resync::first_key;

#[derive(Debug)]
pub struct Salvaged {
    /// The value without the parts that did not parse.
    pub node: Node,
    /// The spans where array items may be missing.
    pub gaps: Vec<Span>,
}

/// The maximum depth to salvage. Each level is parsed again, and no format nests messages deeper.
const MAX_DEPTH: usize = 5;

pub(super) fn salvage(bytes: &[u8], base: u64, limits: Limits) -> Option<Salvaged> {
    let parser = Parser::new(bytes, base, limits);
    let mut salvager = Salvager { bytes, base, parser, gaps: Vec::new() };
    let node = salvager.container(MAX_DEPTH)?;
    Some(Salvaged { node, gaps: salvager.gaps })
}

struct Salvager<'a> {
    bytes: &'a [u8],
    base: u64,
    parser: Parser<'a>,
    gaps: Vec<Span>,
}

impl Salvager<'_> {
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

    fn members(&mut self, levels: usize) -> Vec<Member> {
        let mut members = Vec::new();
        while let Ok(key) = self.parser.key() {
            let start = self.parser.at;
            let Ok(value) = self.parser.value() else {
                self.parser.at = start;
                members.extend(self.container(levels).map(|value| Member { key, value }));
                break;
            };
            members.push(Member { key, value });
            if self.parser.eat(b',') != Ok(true) {
                break;
            }
        }
        members
    }

    /// Recovers the items before the syntax error, and later objects that have the same keys.
    fn items(&mut self) -> Vec<Node> {
        let mut items = Vec::new();
        let mut lost_from = self.parser.at;
        let mut lead = first_key(self.parser.rest().trim_ascii_start());
        while let Ok(item) = self.parser.value() {
            lead = first_key(&self.bytes[(item.span.start - self.base) as usize..]).or(lead);
            items.push(item);
            lost_from = self.parser.at;
            if self.parser.eat(b',') != Ok(true) {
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
                    self.record_gap(lost_from, start);
                    items.push(item);
                    lost_from = self.parser.at;
                    search_from = lost_from;
                }
                Ok(_) => search_from = self.parser.at,
                // A truncated item can swallow the next, so back up, but by a bounded amount.
                Err(_) => {
                    search_from = search_from.max(self.parser.at.saturating_sub(MAX_BACKTRACK))
                }
            }
        }
        self.parser.at = lost_from;
        if self.parser.eat(b']') != Ok(true) {
            self.gaps.push(self.span(lost_from, self.bytes.len()));
        }
        items
    }

    fn record_gap(&mut self, start: usize, end: usize) {
        if !matches!(self.bytes[start..end].trim_ascii(), b"" | b",") {
            self.gaps.push(self.span(start, end));
        }
    }
}

const MAX_BACKTRACK: usize = 256;

/// A few of the keys that every item has.
fn shared_keys(items: &[Node]) -> Vec<Str> {
    const FEW: usize = 4;
    let first = items.first().map_or(&[][..], Node::members);
    let in_all = |key: &Str| items.iter().all(|item| item.member(key).is_some());
    first.iter().take(FEW).map(|member| member.key.text()).filter(in_all).collect()
}
