//! Reads many files for `list`, and keeps a row for each conversation.

use std::path::PathBuf;

use serde::Serialize;

use super::parts::read_in_parts;
use super::{Batch, Rest};
use crate::project::files::{self, Found, Search, group_subagents, name_of};
use crate::project::{Input, Project, Result, cannot};
use crate::recording::Recording;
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
        let (path, settings) = (&found.path, self.settings(&found.path)?);
        let rows = |part: Recording, is_whole: bool| match is_whole {
            true if found.is_skipped(&part) => Ok(None),
            true => Ok(Some(Overview::of_each(&Input::new(path, part, None)?.recording, None))),
            false => Ok(Some(Overview::of_each(&part, None))),
        };
        let parts: Vec<Result<_>> = if found.subagents.is_empty() {
            let (reader, size) = files::open(path)?;
            let parts =
                read_in_parts(reader, size, &settings, rows).map_err(cannot("read", path))?;
            parts.into_iter().map(|part| part.made).collect()
        } else {
            vec![rows(found.read(settings)?, true)]
        };
        let row = |(overview, conversation)| Listed {
            path: name_of(path),
            overview: Overview { conversation, ..overview },
        };
        let parts: Option<Vec<_>> = parts.into_iter().collect::<Result<_>>()?;
        Ok(parts.map(|parts| parts.into_iter().flatten().zip(1..).map(row).collect()))
    }
}
