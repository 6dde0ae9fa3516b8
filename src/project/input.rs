//! The one recording that `show`, `render`, `convert` or `redact` works on.

use std::path::Path;

use super::files::{Found, Walk, group_subagents, has_markdown_name, name_of};
use super::{Error, Project, Result, Warning};
use crate::lint::Cache;
use crate::privacy::Kind;
use crate::recording::Recording;

/// A recording in which at least one conversation could be read.
pub struct Input {
    pub name: String,
    pub recording: Recording,
    /// The number of the selected conversation; `None` selects all.
    pub conversation: Option<usize>,
}

impl Project {
    /// Reads the recording at `path`, with its subagents. Fails if it has no conversation, or lacks
    /// the selected one.
    pub fn open(&self, path: &Path, conversation: Option<usize>) -> Result<Input> {
        Input::new(path, self.with_subagents(path).read(self.settings(path)?)?, conversation)
    }

    /// Like [`Self::open`] for a file of a batch. `None` if it is skipped.
    pub fn open_found(&self, found: &Found, conversation: Option<usize>) -> Result<Option<Input>> {
        let recording = found.read(self.settings(&found.path)?)?;
        let is_wanted = !found.is_skipped(&recording);
        is_wanted.then(|| Input::new(&found.path, recording, conversation)).transpose()
    }

    /// The file at `path`, with the logs of its subagents that are not excluded.
    pub fn with_subagents(&self, path: &Path) -> Found {
        let mut walk = Walk::default();
        walk.files.push(Found::new(path.to_owned(), true));
        walk.add_subagents();
        walk.files.retain(|found| found.explicit || !self.excludes(&found.path));
        group_subagents(&mut walk.files);
        walk.files.into_iter().find(|found| found.explicit).expect("grouping keeps the session")
    }
}

impl Input {
    pub fn new(path: &Path, recording: Recording, conversation: Option<usize>) -> Result<Self> {
        let input = Self { name: name_of(path), recording, conversation };
        if !input.recording.transcript.conversations.is_empty() {
            expect_conversation(&input.name, &input.recording, conversation).map(|()| input)
        } else if has_markdown_name(path) {
            Err(Error::NotARecording(input.name))
        } else {
            Err(input.damage().into_iter().next().unwrap_or(Error::NoMessages(input.name)))
        }
    }

    /// An error for each of the first few parts of the file that could not be read.
    pub fn damage(&self) -> Vec<Error> {
        const LIMIT: usize = 10;
        let Self { name, recording, .. } = self;
        let problems = recording.transcript.problems.iter();
        let mut problems: Vec<_> = problems.filter(|problem| problem.loses_content()).collect();
        problems.sort_by_key(|problem| problem.span);
        problems.truncate(LIMIT);
        let starts: Vec<_> = problems.iter().map(|problem| problem.span.start).collect();
        let places = recording.places(name, &starts);
        let errors = problems.iter().zip(places).map(|(problem, (name, at))| {
            let message = format!("{}; {}", problem.message, problem.help);
            let message = recording.masker().message(&message).to_string();
            Error::Damaged { name: name.into(), at, message }
        });
        errors.collect()
    }
}

/// Fails if the recording has conversations, but none with this number.
pub fn expect_conversation(name: &str, recording: &Recording, number: Option<usize>) -> Result<()> {
    let total = recording.transcript.conversations.len();
    let missing = number.filter(|number| total > 0 && !(1..=total).contains(number));
    missing.map_or(Ok(()), |number| {
        Err(Error::NoSuchConversation { name: name.into(), number, total })
    })
}

impl Warning {
    /// The warning to give when a recording that has secrets is written out unmasked.
    pub fn of_secrets(name: &str, recording: &Recording) -> Option<Self> {
        let secrets = recording.scan().distinct(Kind::Secret).count();
        (secrets > 0).then(|| Self::UnmaskedSecrets(name.into(), secrets))
    }
}
