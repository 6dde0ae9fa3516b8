//! Lets the files of one session be redacted one by one, each with what the others give away.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;

use crate::config::Settings;
use crate::privacy::Policy;
use crate::project::files::{Found, group_subagents};
use crate::project::{Error, Project, Result};

type Learnt = Result<Policy, Arc<Error>>;

pub struct Sessions {
    /// Each session that has subagents, and its policy once one of its files has asked for it.
    all: Vec<(Found, OnceLock<Learnt>)>,
    by_path: HashMap<PathBuf, usize>,
}

impl Sessions {
    pub fn among(files: &[Found]) -> Self {
        let mut files = files.to_vec();
        group_subagents(&mut files);
        files.retain(|found| !found.subagents.is_empty());
        let indexed = files.iter().enumerate();
        let paths =
            indexed.flat_map(|(index, it)| it.paths().map(move |path| (path.into(), index)));
        let by_path = paths.collect();
        Self { all: files.into_iter().map(|found| (found, OnceLock::new())).collect(), by_path }
    }

    /// The settings for a file, with the secrets and user names of its whole session. Call it
    /// before the file is changed: the first call for a session reads all its files.
    pub fn settings(&self, project: &Project, path: &Path) -> Result<Settings> {
        let mut settings = project.settings(path)?;
        if let Some((session, policy)) = self.by_path.get(path).map(|&index| &self.all[index]) {
            let learn = || Ok(session.read(project.settings(&session.path)?)?.informed_policy());
            settings.privacy = policy.get_or_init(learn).clone()?;
        }
        Ok(settings)
    }
}
