//! Orders and prunes the records of a log in which each names its parent.

use foldhash::{HashMap, HashSet};

use crate::input::json::Node;

/// A format's keys for a record's id, and for its parent's.
pub struct Tree {
    pub id: &'static str,
    pub parent: &'static str,
}

impl Tree {
    /// Moves each record that was logged ahead of its parent to just after it.
    pub fn parents_first<'a>(&self, records: &[&'a Node]) -> Vec<&'a Node> {
        let mut pending: HashSet<&str> = records.iter().filter_map(|it| it.str(self.id)).collect();
        let mut waiting: HashMap<&str, Vec<(usize, &Node)>> = HashMap::default();
        let (mut ordered, mut ready) = (Vec::with_capacity(records.len()), Vec::new());
        for (index, &record) in records.iter().enumerate() {
            match record.str(self.parent).filter(|parent| pending.contains(parent)) {
                Some(parent) => waiting.entry(parent).or_default().push((index, record)),
                None => ready.push((index, record)),
            }
            while let Some((_, next)) = ready.pop() {
                ordered.push(next);
                let id = next.str(self.id).filter(|id| pending.remove(id));
                ready.extend(id.and_then(|id| waiting.remove(id)).into_iter().flatten().rev());
            }
        }
        // Only a cycle leaves records waiting, and then the links say nothing about the order.
        if waiting.is_empty() { ordered } else { records.to_vec() }
    }

    /// Returns the records of the branch that the last turn is on, and the number of other
    /// branches that have a turn. A record whose parent is missing follows the one before it, so
    /// that only an explicit fork leaves anything out. Records that share an id stay together.
    pub fn live<'a>(
        &self,
        records: &[&'a Node],
        is_turn: fn(&Node) -> bool,
    ) -> (Vec<&'a Node>, usize) {
        let records = self.parents_first(records);
        let mut places: HashMap<&str, usize> = HashMap::default();
        // For each record, the first that has its id, and its parent.
        let (mut firsts, mut parents) = (Vec::<usize>::new(), Vec::new());
        for (index, record) in records.iter().enumerate() {
            let parent = record.str(self.parent).and_then(|parent| places.get(parent));
            parents.push(parent.or(firsts.last()).copied());
            firsts.push(record.str(self.id).map_or(index, |id| *places.entry(id).or_insert(index)));
        }
        let leaf = records.iter().rposition(|record| is_turn(record)).map(|index| firsts[index]);
        let mut is_live = vec![false; records.len()];
        std::iter::successors(leaf, |&index| parents[index]).for_each(|it| is_live[it] = true);
        // The record at which each leaves the live branch.
        let (mut forks, mut rewound, mut live) = (Vec::new(), HashSet::default(), Vec::new());
        for (index, (&record, &first)) in records.iter().zip(&firsts).enumerate() {
            let above = parents[first].filter(|&parent| !is_live[parent]);
            forks.push(above.map_or(first, |parent| forks[parent]));
            match is_live[first] || !is_turn(record) && above.is_none() {
                true => live.push(record),
                false => rewound.extend(is_turn(record).then_some(forks[index])),
            }
        }
        (live, rewound.len())
    }
}
