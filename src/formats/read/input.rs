//! The input to a format's reader.

use std::sync::OnceLock;

use crate::formats::detect::lists::{self, List, Lists};
use crate::formats::detect::{COUNTED, Confidence};
use crate::formats::wire::Exchange;
use crate::input::Source;
use crate::input::json::{Node, Span};

/// A top-level value.
#[derive(Clone, Copy)]
pub struct Record<'a> {
    pub node: &'a Node,
    /// False for a value salvaged from a damaged one. Any part of it may be missing.
    pub whole: bool,
}

pub struct Input<'a> {
    pub source: &'a Source,
    /// In file order.
    pub records: &'a [Record<'a>],
    /// Unreadable ranges that may hold messages, in file order.
    pub gaps: &'a [Span],
    /// The pointer of the message list, when the user names it.
    pub messages_at: Option<&'a str>,
    /// If the file is a log that was unpacked, its exchanges, in file order.
    pub exchanges: &'a [Exchange],
    lists: OnceLock<Lists<'a>>,
    /// How many records come before the first bare message, at which [`Self::match_records`] stops.
    before_message: OnceLock<usize>,
}

impl<'a> Input<'a> {
    pub fn new(
        source: &'a Source,
        records: &'a [Record<'a>],
        gaps: &'a [Span],
        messages_at: Option<&'a str>,
    ) -> Self {
        let (lists, before_message) = Default::default();
        Self { source, records, gaps, messages_at, exchanges: &[], lists, before_message }
    }

    /// The same file, with its lists given and not searched for.
    pub fn with_lists<'b>(&'b self, lists: Lists<'b>, exchanges: &'b [Exchange]) -> Input<'b> {
        Input { exchanges, lists: lists.into(), ..Input::new(self.source, &[], self.gaps, None) }
    }

    /// The unpacked exchange whose record is at `span`.
    pub fn exchange_at(&self, span: Span) -> Option<&'a Exchange> {
        let index = self.exchanges.binary_search_by_key(&span, |it| it.node.span).ok()?;
        Some(&self.exchanges[index])
    }

    /// The undamaged records, taken out of a wrapping array if there is one.
    pub fn whole_records(&self) -> impl Iterator<Item = &'a Node> + Clone + use<'a> {
        self.records.iter().flat_map(|record| match record.node {
            array if array.is_array() => array.items(),
            node if record.whole => std::slice::from_ref(node),
            _ => &[],
        })
    }

    /// Detects a format by the records that pass `test`. Stops at a bare message near the start,
    /// since these formats wrap theirs in records; a long list of messages then costs nothing.
    pub fn match_records(&self, test: fn(&Node) -> bool) -> Option<Confidence> {
        const TRIED: usize = 16;
        let count =
            || self.whole_records().take(TRIED).position(lists::is_message).unwrap_or(usize::MAX);
        self.match_any(self.whole_records().take(*self.before_message.get_or_init(count)), test)
    }

    /// Detects a format by counting the `records` and salvaged values that pass `test`.
    pub fn match_any(
        &self,
        records: impl Iterator<Item = &'a Node>,
        test: fn(&Node) -> bool,
    ) -> Option<Confidence> {
        let salvaged = self.records.iter().filter(|record| !record.whole).map(|record| record.node);
        let count = records.chain(salvaged).filter(|node| test(node)).take(COUNTED).count();
        (count > 0 && self.messages_at.is_none()).then_some(Confidence::Certain(count))
    }

    /// The lists of messages in the file, found by their shape on first use.
    pub fn lists(&self) -> &Lists<'a> {
        self.lists.get_or_init(|| lists::find(self.records, self.messages_at))
    }

    /// The lists of a file of responses without requests. Each is a conversation of one message.
    pub fn bare_responses(&self, is_response: impl Fn(&Node) -> bool) -> Option<Vec<List<'a>>> {
        let lists = self.lists();
        if !lists.found.is_empty() || lists.others.is_empty() || self.messages_at.is_some() {
            return None;
        }
        lists.others.iter().map(|&node| is_response(node).then(|| List::none_in(node))).collect()
    }

    /// The gaps that touch `span`.
    pub fn gaps_in(&self, span: Span) -> Vec<Span> {
        let first = self.gaps.partition_point(|gap| gap.end < span.start);
        self.gaps[first..].iter().copied().take_while(|gap| gap.start <= span.end).collect()
    }
}
