//! Assigns HTML ids that are unique on a page, and resolves links to them.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

/// Maps a view's anchor to its HTML id on the page.
pub type Ids = HashMap<String, String>;

#[derive(Debug, Default)]
pub struct IdAllocator {
    taken: HashSet<String>,
    last_suffix: HashMap<String, usize>,
}

impl IdAllocator {
    pub fn without(taken: &[&str]) -> Self {
        Self { taken: taken.iter().map(|&id| id.to_owned()).collect(), ..Self::default() }
    }

    /// Returns an unused id: `wanted` the first time, then `wanted--2`, `wanted--3` and so on.
    pub fn unique(&mut self, wanted: &str) -> String {
        let suffix = self.last_suffix.entry(wanted.to_owned()).or_default();
        loop {
            *suffix += 1;
            let id = if *suffix == 1 { wanted.to_owned() } else { format!("{wanted}--{suffix}") };
            if self.taken.insert(id.clone()) {
                return id;
            }
        }
    }

    pub fn ids_for<'a>(&mut self, anchors: impl Iterator<Item = &'a str>) -> Ids {
        anchors.map(|anchor| (anchor.to_owned(), self.unique(preferred_id(anchor)))).collect()
    }
}

/// The id that an anchor gets if it is free, such as `step-3`.
pub fn preferred_id(anchor: &str) -> &str {
    anchor.rsplit(':').next().unwrap_or(anchor)
}

/// The ids that one piece of a page defines (`own`), and those that it can link to.
#[derive(Debug, Default)]
pub struct Anchors {
    pub own: Ids,
    /// For each anchor of the same recording, the id of its first occurrence on the page.
    pub page: Arc<Ids>,
}

impl Anchors {
    pub fn target(&self, anchor: &str) -> Option<&str> {
        self.own.get(anchor).or_else(|| self.page.get(anchor)).map(String::as_str)
    }
}
