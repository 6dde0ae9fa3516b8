//! Reads many files for `list`, and keeps a row for each conversation.

use std::path::PathBuf;

use serde::Serialize;

use super::{Batch, Rest};
use crate::project::files::{Found, Search, group_subagents, name_of};
use crate::project::{Opened, Project, Result};
use crate::render::view::Overview;

#[derive(Serialize)]
pub struct Listed {
    pub path: String,
    #[serde(flatten)]
    pub overview: Overview,
}

impl Project {
    /// The conversations of each file among `paths`, in the order of their names.
    pub fn list(&self, paths: &[PathBuf]) -> (Vec<Vec<Listed>>, Rest) {
        let mut batch = Batch::find(self, paths, Search::Recordings, false);
        group_subagents(&mut batch.files);
        batch.run(|found| self.list_file(found))
    }

    fn list_file(&self, found: &Found) -> Result<Option<Vec<Listed>>> {
        let (path, mut all) = (&found.path, Vec::new());
        match self.open_or_split(found, None)? {
            None => return Ok(None),
            Some(Opened::Whole(input)) => all = Overview::of_each(&input.recording, None),
            Some(Opened::Parts(parts)) => {
                parts.each(|part| Overview::of_each(&part, None), |rows, _| all.extend(rows))?;
            }
        }
        let row = |(overview, conversation)| Listed {
            path: name_of(path),
            overview: Overview { conversation, ..overview },
        };
        Ok(Some(all.into_iter().zip(1..).map(row).collect()))
    }
}
