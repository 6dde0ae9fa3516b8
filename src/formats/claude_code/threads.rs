//! Sorts records into threads, the session's own and one for each subagent, and links each record
//! to its parent.

use foldhash::HashMap;

use super::{is_compaction, is_set, is_turn};
use crate::input::json::Node;

pub(super) struct Line<'a> {
    pub record: &'a Node,
    /// The index of the parent line. It is always earlier, so there are no cycles. If the chain is
    /// broken or restarts, it is the previous turn: only an explicit fork drops records.
    pub parent: Option<usize>,
}

#[derive(Default)]
pub(super) struct Thread<'a> {
    pub lines: Vec<Line<'a>>,
    pub owner: Owner<'a>,
    last_turn: Option<usize>,
    last_compaction: Option<usize>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) enum Owner<'a> {
    #[default]
    Session,
    /// The subagent that the call with this id started.
    Call(&'a str),
    Agent(&'a str),
    /// A subagent in an old log, which has no agent ids.
    Unnamed,
}

#[derive(Default)]
pub(super) struct Threads<'a> {
    /// The main session comes first.
    pub all: Vec<Thread<'a>>,
    /// The thread and the line of each uuid.
    places: HashMap<&'a str, (usize, usize)>,
    /// For each missing parent uuid, the line that is used in its place.
    substitutes: HashMap<&'a str, (usize, usize)>,
    owners: HashMap<Owner<'a>, usize>,
}

impl<'a> Threads<'a> {
    pub fn new() -> Self {
        Self { all: vec![Thread::default()], ..Self::default() }
    }

    pub fn add(&mut self, record: &'a Node) {
        let uuid = record.str("uuid");
        if let Some((number, line)) = uuid.and_then(|uuid| self.places.get_mut(uuid)) {
            // Skip a repeated record. If a compaction came between the copies, attach its children
            // to the latest turn, so that they follow the summary.
            let thread = &self.all[*number];
            if thread.last_compaction > Some(*line) {
                *line = thread.last_turn.unwrap_or(*line);
            }
            return;
        }
        let known = |uuid| self.places.get(uuid).or_else(|| self.substitutes.get(uuid)).copied();
        let place = |key| record.str(key).and_then(known);
        let (parent, logical_parent) = (place("parentUuid"), place("logicalParentUuid"));
        let number = self.thread_of(record, parent.or(logical_parent).map(|(number, _)| number));
        let thread = &mut self.all[number];
        let index = thread.lines.len();
        let parent = parent.filter(|&(own, _)| own == number).map(|(_, line)| line);
        thread.lines.push(Line { record, parent: parent.or(thread.last_turn) });
        // The children of a record that is missing are still siblings.
        if let Some((missing, line)) =
            record.str("parentUuid").zip(thread.last_turn).filter(|_| parent.is_none())
        {
            self.substitutes.entry(missing).or_insert((number, line));
        }
        if is_turn(record) {
            thread.last_turn = Some(index);
        } else if is_compaction(record) {
            thread.last_compaction = Some(index);
        }
        self.places.extend(uuid.map(|uuid| (uuid, (number, index))));
    }

    fn thread_of(&mut self, record: &'a Node, of_parent: Option<usize>) -> usize {
        let owner = match (record.str("parent_tool_use_id"), record.str("agentId")) {
            (Some(call), _) => Owner::Call(call),
            _ if !is_set(record, "isSidechain") => return 0,
            (_, Some(agent)) => Owner::Agent(agent),
            _ => Owner::Unnamed,
        };
        if owner == Owner::Unnamed {
            if let Some(number) = of_parent.filter(|&number| number > 0) {
                return number;
            }
            if record.get("parentUuid").is_none() || of_parent.is_some() {
                self.owners.remove(&owner);
            }
        }
        *self.owners.entry(owner).or_insert_with(|| {
            self.all.push(Thread { owner, ..Thread::default() });
            self.all.len() - 1
        })
    }
}
