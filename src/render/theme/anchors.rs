//! Gives ids that are unique on a page, and knows which links have somewhere to go.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

/// From a view's anchor to its id on the page.
pub type Ids = HashMap<String, String>;

#[derive(Debug, Default)]
pub struct IdMaker {
    taken: HashSet<String>,
    last_suffix: HashMap<String, usize>,
}

impl IdMaker {
    /// `wanted`, and from then on `wanted--2`, `wanted--3`.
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
        let wish = |anchor: &'a str| anchor.rsplit(':').next().unwrap_or(anchor);
        anchors.map(|anchor| (anchor.to_owned(), self.unique(wish(anchor)))).collect()
    }
}

/// What one piece of a page holds, and what it can link to.
#[derive(Debug, Default)]
pub struct Anchors {
    pub own: Ids,
    /// The first place on the page of each anchor of the same recording.
    pub page: Arc<Ids>,
}

impl Anchors {
    pub fn target(&self, anchor: &str) -> Option<&str> {
        self.own.get(anchor).or_else(|| self.page.get(anchor)).map(String::as_str)
    }
}
