//! The one recording that `show`, `render`, `convert` or `redact` works on.

use std::ops::RangeInclusive;
use std::path::Path;

use super::files::{Found, Walk, group_subagents, has_markdown_name, name_of};
use super::{Error, Opened, Parts, PrivateTexts, Project, Result, Warning, cannot};
use crate::input::{Offset, Position};
use crate::lint::report::{Counts, Detail, Merged, PartReport};
use crate::lint::{Cache, Level};
use crate::privacy::Kind;
use crate::recording::{Analysis, Recording};
use crate::render::view;
use crate::text::strings::Strings;

/// A recording in which at least one conversation could be read.
pub struct Input {
    pub name: String,
    pub recording: Recording,
    /// The number of the selected conversation; `None` selects all.
    pub conversation: Option<usize>,
    /// If `recording` is only one part of a data set, the damage and the number of errors of all.
    data_set: Option<(Damage, usize)>,
}

impl Project {
    /// Reads the recording at `path`, with its subagents. Fails if it has no conversation, or lacks
    /// the selected one.
    pub fn open(&self, path: &Path, conversation: Option<usize>) -> Result<Input> {
        let found = self.with_subagents(path);
        self.open_found(&found, conversation)
            .map(|input| input.expect("a named file is not skipped"))
    }

    /// Like [`Self::open`] for a file of a batch. `None` if it is skipped.
    pub fn open_found(&self, found: &Found, conversation: Option<usize>) -> Result<Option<Input>> {
        let Some(number) = conversation else {
            return Input::of_found(found, found.read(self.settings(&found.path)?)?, None);
        };
        let input = |opened| match opened {
            Opened::Whole(input) => Ok(*input),
            Opened::Parts(parts) => Input::of_part(&found.path, *parts, number),
        };
        self.open_or_split(found, conversation)?.map(input).transpose()
    }

    /// Like [`Self::open_found`], but leaves a large data set to be read in parts.
    pub fn open_or_split(
        &self,
        found: &Found,
        conversation: Option<usize>,
    ) -> Result<Option<Opened<Input>>> {
        Ok(match found.open(self.settings(&found.path)?)? {
            Opened::Whole(whole) => {
                Input::of_found(found, *whole, conversation)?.map(|it| Opened::Whole(it.into()))
            }
            Opened::Parts(parts) => Some(Opened::Parts(parts)),
        })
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
        let input = Self { name: name_of(path), recording, conversation, data_set: None };
        if !input.recording.transcript.conversations.is_empty() {
            expect_conversation(&input.name, &input.recording, conversation).map(|()| input)
        } else if has_markdown_name(path) {
            Err(Error::NotARecording(input.name))
        } else {
            input.expect_whole().and(Err(Error::NoMessages(input.name)))
        }
    }

    /// Like [`Self::new`] for a file of a batch. `None` if it is skipped.
    fn of_found(
        found: &Found,
        recording: Recording,
        conversation: Option<usize>,
    ) -> Result<Option<Self>> {
        let is_wanted = !found.is_skipped(&recording);
        is_wanted.then(|| Self::new(&found.path, recording, conversation)).transpose()
    }

    /// Reads the part of a data set that has the conversation with this `number`. The other parts
    /// are read too, for the secrets that they give away and for what is wrong with them.
    fn of_part(path: &Path, parts: Parts, number: usize) -> Result<Self> {
        const COUNT_ERRORS: Detail = Detail { lowest: Level::Error, most: 0, ..Detail::DATA };
        let (name, mut settings) = (name_of(path), parts.settings.clone());
        let (mut private, mut damage) = (PrivateTexts::default(), Damage::default());
        let (mut merged, mut wanted) = (Merged::default(), None);
        let make = |part: Recording| {
            let report = PartReport::new(&name, part.context(), part.findings(), COUNT_ERRORS);
            let found = (PrivateTexts::of(&part), Damage::of(&name, &part), report);
            (found, part.transcript.conversations.len(), part.document.source)
        };
        let end =
            parts.each(make, |((texts, own_damage, report), conversations, source), offset| {
                private.add(texts);
                damage.add(own_damage, offset);
                merged.add(report, offset, COUNT_ERRORS);
                if (1..=conversations).contains(&number.wrapping_sub(offset.conversations)) {
                    wanted = Some((source, offset));
                }
            })?;
        let Some((source, offset)) = wanted else {
            return Err(Error::NoSuchConversation { name, number, total: end.conversations });
        };
        settings.privacy =
            settings.privacy.with_known_secrets(private.hits()).unwrap_or(settings.privacy);
        let recording = Recording::read(&*source.bytes(source.whole()), None, settings);
        let recording = recording.map_err(cannot("read", path))?.at(offset);
        let data_set = Some((damage, merged.finish().counts.errors));
        Ok(Self { name, recording, conversation: Some(number), data_set })
    }

    /// The selected conversations. Step and request numbers refer to the first.
    pub fn analyses(&self) -> Vec<&Analysis> {
        self.recording.analyses(self.conversation).collect()
    }

    pub fn view(&self, strings: &Strings) -> view::Recording {
        view::Recording::new(&self.recording, self.conversation, strings)
    }

    /// The sorted step numbers in `ranges`. Fails if one does not exist.
    pub fn steps(&self, ranges: &[RangeInclusive<usize>]) -> Result<Vec<usize>> {
        let total = self.analyses()[0].run.steps.len();
        let bounds = ranges.iter().flat_map(|range| [*range.start(), *range.end()]);
        if let Some(number) = bounds.filter(|&n| n != usize::MAX).find(|&n| n > total) {
            return Err(self.out_of_range("step", number, total));
        }
        Ok((1..=total).filter(|n| ranges.iter().any(|range| range.contains(n))).collect())
    }

    /// The error for a step or request `number` that does not exist, out of `total`.
    pub fn out_of_range(&self, noun: &'static str, number: usize, total: usize) -> Error {
        let name = self.name.clone();
        match self.recording.conversations(self.conversation).len() {
            1 => Error::NoSuchItem { name, noun, number, total },
            _ => Error::NoSuchItemInFirst { name, noun, number, total },
        }
    }

    /// Fails if part of the file could not be read.
    pub fn expect_whole(&self) -> Result<()> {
        self.damage().errors().into_iter().next().map_or(Ok(()), Err)
    }

    pub fn damage(&self) -> Damage {
        self.data_set
            .as_ref()
            .map_or_else(|| Damage::of(&self.name, &self.recording), |it| it.0.clone())
    }

    /// How many errors `check` finds in the file.
    pub fn errors(&self) -> usize {
        let own = || Counts::of(self.recording.findings().iter().map(|it| it.level)).errors;
        self.data_set.as_ref().map_or_else(own, |it| it.1)
    }
}

/// The first few places of a file that could not be read, each with its file's name and the cause.
#[derive(Clone, Default)]
pub struct Damage(Vec<(String, Position, String)>);

impl Damage {
    const LIMIT: usize = 10;

    pub fn of(name: &str, recording: &Recording) -> Self {
        let problems = recording.transcript.problems.iter();
        let mut problems: Vec<_> = problems.filter(|problem| problem.loses_content()).collect();
        problems.sort_by_key(|problem| problem.span);
        problems.truncate(Self::LIMIT);
        let starts: Vec<_> = problems.iter().map(|problem| problem.span.start).collect();
        let places =
            problems.iter().zip(recording.places(name, &starts)).map(|(problem, (name, at))| {
                let message = format!("{}; {}", problem.message, problem.help);
                (name.into(), at, recording.masker().message(&message).to_string())
            });
        Self(places.collect())
    }

    /// Adds the damage of the part at `offset`.
    pub fn add(&mut self, part: Self, offset: Offset) {
        self.0.extend(part.0.into_iter().map(|(name, at, cause)| (name, offset.place(at), cause)));
        self.0.truncate(Self::LIMIT);
    }

    pub fn errors(self) -> Vec<Error> {
        self.0.into_iter().map(|(name, at, message)| Error::Damaged { name, at, message }).collect()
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
        Self::of_secret_count(name, recording.scan().distinct(Kind::Secret).count())
    }

    pub fn of_secret_count(name: &str, secrets: usize) -> Option<Self> {
        (secrets > 0).then(|| Self::UnmaskedSecrets(name.into(), secrets))
    }
}
