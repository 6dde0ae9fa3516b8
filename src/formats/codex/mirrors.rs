//! Finds the events that have no matching item, and the user items that no person typed. A rollout
//! holds most text twice: in an item for the model, and in an event for the screen.

use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};

use super::open;
use crate::input::json::Node;

/// Sets of records, each identified by its start offset.
#[derive(Default)]
pub(super) struct Mirrors {
    pub lone_events: HashSet<u64>,
    pub injected_items: HashSet<u64>,
}

/// An item, or an event that holds a message.
struct Candidate<'a> {
    start: u64,
    is_event: bool,
    /// `None` for a call or a result.
    role: Option<&'a str>,
    texts: Vec<&'a str>,
    has_twin: bool,
}

impl<'a> Candidate<'a> {
    fn of(record: &'a Node) -> Option<Self> {
        let (kind, payload) = open(record)?;
        let said = |key| payload.str(key).into_iter().collect::<Vec<_>>();
        let (role, mut texts) = match (kind, payload.str("type").unwrap_or("message")) {
            ("event_msg", "user_message") => (Some("user"), said("message")),
            ("event_msg", "agent_message") => (Some("assistant"), said("message")),
            ("event_msg", "agent_reasoning") => (Some("reasoning"), said("text")),
            ("response_item", "reasoning") => (Some("reasoning"), Vec::new()),
            ("response_item", "message") => {
                let parts = payload.list("content").iter().filter_map(|part| part.str("text"));
                (payload.str("role"), parts.chain(payload.str("content")).collect())
            }
            ("response_item", _) if payload.get("call_id").is_some() => (None, Vec::new()),
            _ => return None,
        };
        texts.iter_mut().for_each(|text| *text = text.trim());
        let (start, is_event) = (record.span.start, kind == "event_msg");
        Some(Self { start, is_event, role, texts, has_twin: false })
    }

    /// True for text that Codex added: an XML element, or a project's instructions.
    fn seems_injected(&self) -> bool {
        let is_added = |text: &&str| {
            text.starts_with('<')
                && text.ends_with('>')
                && !text.starts_with("<image")
                && *text != "</image>"
                || text.starts_with("# AGENTS.md instructions")
        };
        self.role == Some("user") && !self.texts.is_empty() && self.texts.iter().all(is_added)
    }
}

pub(super) fn find<'a>(records: impl Iterator<Item = &'a Node>) -> Mirrors {
    let entries = records.filter_map(Candidate::of);
    let (reasoning, mut entries): (Vec<_>, Vec<_>) =
        entries.partition(|e| e.role == Some("reasoning"));
    match_by_text(&mut entries);
    let mut mirrors = Mirrors::default();
    if reasoning.iter().all(|entry| entry.is_event) {
        mirrors.lone_events.extend(reasoning.iter().map(|entry| entry.start));
    }
    entries.retain(|entry| {
        let is_injected = !entry.is_event && !entry.has_twin && entry.seems_injected();
        mirrors.injected_items.extend(is_injected.then_some(entry.start));
        !is_injected && !matches!(entry.role, Some("developer" | "system"))
    });
    // The copies may differ, as when citations are cut from one. Match those by adjacency.
    for index in 1..entries.len() {
        if let [a, b] = &mut entries[index - 1..=index]
            && a.is_event != b.is_event
            && a.role == b.role
            && !a.has_twin
            && !b.has_twin
        {
            (a.has_twin, b.has_twin) = (true, true);
        }
    }
    let lone = entries.iter().filter(|entry| entry.is_event && !entry.has_twin);
    mirrors.lone_events.extend(lone.map(|entry| entry.start));
    mirrors
}

fn match_by_text(entries: &mut [Candidate<'_>]) {
    let mut items: HashMap<(Option<&str>, &str), VecDeque<usize>> = HashMap::default();
    for (index, item) in entries.iter().enumerate().filter(|(_, entry)| !entry.is_event) {
        item.texts
            .iter()
            .for_each(|text| items.entry((item.role, text)).or_default().push_back(index));
    }
    for index in 0..entries.len() {
        let Candidate { is_event: true, role, ref texts, .. } = entries[index] else { continue };
        let twin = texts.first().and_then(|text| items.get_mut(&(role, *text))?.pop_front());
        if let Some(twin) = twin {
            (entries[index].has_twin, entries[twin].has_twin) = (true, true);
        }
    }
}
