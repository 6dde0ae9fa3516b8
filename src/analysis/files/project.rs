//! Infers where the project is, from where the agent ran tests and found files.

use foldhash::HashSet;

use super::kinds::{within_home, within_temporary};
use super::paths::is_absolute;

#[derive(Default)]
pub struct Project {
    /// The top folders that hold files which the agent did not make, or where it ran tests.
    tops: HashSet<String>,
    /// Whether tests ran, or such a file was edited, at an absolute path; and at a relative one.
    has_absolute_work: bool,
    has_relative_work: bool,
}

impl Project {
    /// Notes a file that was there before the agent.
    pub fn found(&mut self, location: &str) {
        if is_absolute(location) && !self.tops.contains(top(location)) {
            self.tops.insert(top(location).to_owned());
        }
    }

    /// Notes an edit of such a file, or a folder in which tests ran.
    pub fn worked_at(&mut self, location: &str) {
        self.found(location);
        self.has_absolute_work |= is_absolute(location);
        self.has_relative_work |= !is_absolute(location);
    }

    /// True if the evidence puts a new file outside the project. `in_new_folder` says that the
    /// agent made its folder too.
    pub fn excludes(&self, location: &str, in_new_folder: bool) -> bool {
        let is_temporary =
            within_temporary(location).is_some_and(|it| in_new_folder || !it.contains('/'));
        !self.includes(location)
            && (self.has_absolute_work || self.has_relative_work && is_temporary)
    }

    pub fn includes(&self, location: &str) -> bool {
        !is_absolute(location) || self.tops.contains(top(location))
    }
}

/// The first name of a path, after any temporary or home folder: `app` for `/tmp/app/a.py`.
fn top(location: &str) -> &str {
    let inside = within_temporary(location).or(within_home(location)).unwrap_or(location);
    inside.split(['/', '\\']).find(|part| !part.is_empty()).unwrap_or("")
}
