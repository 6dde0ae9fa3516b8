//! Tracks what each file is known to contain, from the reads and writes of earlier steps.

use foldhash::HashMap;

use crate::analysis::{Action, Change, Outcome, Step};

/// The last known content of each file, by path. Steps must be recorded in order.
pub struct FileContents {
    files: HashMap<String, FileVersion>,
    /// Content longer than this is not stored.
    max_bytes: usize,
}

/// A file's whole text, and the number of the step that read or wrote it.
pub struct FileVersion {
    pub text: String,
    pub step: usize,
    pub was_written: bool,
}

impl FileContents {
    pub fn new(max_bytes: usize) -> Self {
        Self { files: HashMap::default(), max_bytes }
    }

    pub fn get(&self, path: &str) -> Option<&FileVersion> {
        self.files.get(key(path))
    }

    /// Forgets the files that `step` may have changed, then stores those that it wrote in full.
    pub fn record_changes(&mut self, step: &Step) {
        if !step.changes_files() {
            return;
        }
        if step.changed_unnamed {
            self.files.clear();
        }
        for path in &step.changed {
            self.files.remove(key(path));
        }
        let (Action::Edit(edits), Outcome::Ok) = (&step.action, step.outcome) else { return };
        for edit in edits {
            if let Change::Write(text) = &edit.change {
                self.store(&edit.path, text, step.number, true);
            }
        }
    }

    /// Stores the text that `step` read, unless it may be only part of the file: it starts after
    /// line 1, or the call has an argument that is not a string, such as an offset or a limit.
    pub fn record_read(&mut self, step: &Step, path: &str, text: &str, first_line: usize) {
        let has_only_strings = step.arguments.as_ref().is_some_and(|arguments| {
            arguments.members().iter().all(|m| m.value.as_str().is_some() || m.value.is_null())
        });
        if has_only_strings && first_line <= 1 {
            self.store(path, text, step.number, false);
        }
    }

    fn store(&mut self, path: &str, text: &str, step: usize, was_written: bool) {
        if text.len() <= self.max_bytes {
            self.files
                .insert(key(path).into(), FileVersion { text: text.into(), step, was_written });
        }
    }
}

fn key(path: &str) -> &str {
    path.strip_prefix("./").unwrap_or(path)
}
