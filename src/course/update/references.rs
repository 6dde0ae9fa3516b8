//! Finds a lesson's references to steps, and the runs that they are about.

use std::collections::BTreeMap;

use foldhash::HashMap;

use crate::analysis::Run;
use crate::compare::{Signature, digest};
use crate::course::lesson::Lesson;
use crate::course::lesson::check::selection;
use crate::course::lesson::parse::block::{Block, Subject};
use crate::course::lesson::parse::fields::Spanned;
use crate::course::lock::{Kind, LockedLesson, LockedReference, LockedRun, LockedTask};
use crate::course::{LessonRecording, paths};
use crate::input::json::{Span, Str};
use crate::privacy::without_private_text;

/// A recording's path in the course, and the number of a conversation in it.
pub type RunKey = (String, usize);

/// The lessons and recordings that references can lead to.
#[derive(Clone)]
pub struct Sources<'a> {
    pub lessons: HashMap<&'a str, &'a Lesson>,
    pub recordings: &'a BTreeMap<String, LessonRecording>,
}

/// One reference, such as the `3-5` of `steps: [1, 3-5]` or the `4` of `#step-4`.
pub struct Reference {
    pub kind: Kind,
    pub written: String,
    /// The value that holds it.
    pub span: Span,
    /// Where `written` stands. `None` if the source spells it with escapes.
    pub place: Option<Span>,
    pub run: RunKey,
    /// See [`LockedReference::text`].
    pub text: String,
    /// True for a link to a later showing of a step that its page shows several times.
    pub is_repeat: bool,
}

impl Lesson {
    /// The run that `subject` is about, which may be that of the front matter.
    pub(super) fn run_of(&self, subject: &Subject) -> Option<RunKey> {
        let (name, conversation) = self.source_of(subject)?;
        Some((paths::join(&self.path, &name.value)?, conversation.map_or(1, |number| number.value)))
    }

    /// Returns a function that counts what this shares with a locked lesson: the title, and the
    /// text of each note. By that a lesson is known after it was renamed.
    pub fn likeness(&self) -> impl Fn(&LockedLesson) -> usize {
        let notes = self.blocks.iter().flat_map(|block| &block.notes);
        let notes: Vec<String> = notes.map(|(_, note)| text_digest(&note.value)).collect();
        let title = digest(&self.title());
        move |locked| {
            let is_locked = |text: &&String| locked.references.iter().any(|it| it.text == **text);
            notes.iter().filter(is_locked).count() + usize::from(locked.title == title)
        }
    }
}

impl<'a> Sources<'a> {
    pub fn new(
        lessons: impl Iterator<Item = &'a Lesson>,
        recordings: &'a BTreeMap<String, LessonRecording>,
    ) -> Self {
        Self { lessons: lessons.map(|lesson| (lesson.path.as_str(), lesson)).collect(), recordings }
    }

    pub(super) fn run(&self, (path, number): &RunKey) -> Option<&'a Run> {
        Some(&self.recordings.get(path)?.recording.analyses(Some(*number)).next()?.run)
    }

    pub(super) fn signatures(&self, (path, number): &RunKey) -> &'a [Signature] {
        self.recordings.get(path).map_or(&[], |recording| recording.signatures(*number))
    }

    /// The runs that a lesson shows, each once.
    pub(super) fn own_runs(&self, lesson: &Lesson) -> Vec<RunKey> {
        let shown = lesson.subjects().filter_map(|subject| lesson.run_of(subject));
        distinct(shown.filter(|key| self.run(key).is_some()))
    }

    /// The references of a lesson whose runs could be read.
    pub(super) fn references(&self, lesson: &Lesson) -> Vec<Reference> {
        let mut found = Vec::new();
        let mut add = |kind, subject: &Subject, value: &Spanned<Str>, text: &str| {
            let Some(run) = lesson.run_of(subject) else { return };
            let words = selection::words(&value.value);
            found.extend(words.clone().zip(places(&lesson.text, value.span, words)).map(
                |(word, place)| {
                    let (written, run) = (word.to_owned(), run.clone());
                    Reference {
                        kind,
                        written,
                        span: value.span,
                        place,
                        run,
                        text: text_digest(text),
                        is_repeat: false,
                    }
                },
            ));
        };
        for subject in lesson.subjects() {
            for (steps, outcome) in subject.expect.iter().flat_map(|expect| &expect.outcomes) {
                add(Kind::Outcome, subject, steps, outcome.value);
            }
        }
        for block @ Block { subject, .. } in &lesson.blocks {
            let prose: String = block.prose().map(|text| text.value.as_str()).collect();
            block.steps.iter().flatten().for_each(|steps| add(Kind::Steps, subject, steps, &prose));
            block
                .notes
                .iter()
                .for_each(|(steps, note)| add(Kind::Note, subject, steps, &note.value));
            block.fold.iter().for_each(|steps| add(Kind::Fold, subject, steps, &prose));
        }
        let mut seen = foldhash::HashSet::default();
        let links = lesson.links.iter().filter_map(|link| self.link(lesson, link));
        // Several links may share one definition.
        found.extend(links.filter(|link| link.place.is_none_or(|place| seen.insert(place))));
        found.retain(|reference| self.run(&reference.run).is_some());
        found
    }

    /// True if all of the recording that `lesson` calls `name` could be read.
    pub(super) fn is_whole(&self, lesson: &Lesson, name: &str) -> bool {
        let shown = paths::join(&lesson.path, name).and_then(|path| self.recordings.get(&path));
        shown.map(|it| &it.recording.transcript).is_some_and(|transcript| {
            transcript.is_understood() && !transcript.problems.iter().any(|it| it.loses_content())
        })
    }

    /// The reference as the lock holds it. A call id may be private.
    pub(super) fn public(&self, Reference { written, run, .. }: &Reference) -> String {
        without_private_text(written, &self.recordings[&run.0].recording.settings.privacy)
    }

    /// What the lock holds for a lesson as it stands. `None` if it is about no run.
    pub fn lock(&self, lesson: &Lesson) -> Option<LockedLesson> {
        let (own, references) = (self.own_runs(lesson), self.references(lesson));
        let keys = distinct(own.iter().chain(references.iter().map(|it| &it.run)).cloned());
        let lock_reference = |reference: &Reference| {
            let steps =
                selection::resolve(&reference.written, &self.run(&reference.run)?.steps).ok()?;
            Some(LockedReference {
                kind: reference.kind,
                written: self.public(reference),
                run: keys.iter().position(|key| *key == reference.run)? + 1,
                steps: [*steps.start(), *steps.end()],
                ends: [*steps.start(), *steps.end()]
                    .map(|number| self.signatures(&reference.run)[number - 1].digest()),
                text: reference.text.clone(),
            })
        };
        let lock_run = |key: &RunKey| {
            let tasks =
                self.run(key).filter(|_| own.contains(key)).map_or(&[][..], |run| &run.tasks);
            let steps = self
                .signatures(key)
                .iter()
                .map(|it| Signature { failed_tests: None, ..it.clone() });
            LockedRun {
                recording: paths::relative(&lesson.path, &key.0),
                conversation: key.1,
                tasks: tasks.iter().map(LockedTask::of).collect(),
                steps: steps.collect(),
            }
        };
        let references = references.iter().filter_map(lock_reference).collect();
        (!keys.is_empty()).then(|| LockedLesson {
            title: digest(&lesson.title()),
            references,
            runs: keys.iter().map(lock_run).collect(),
        })
    }
}

/// Finds each of `words` in turn within `span` of `text`.
pub fn places<'a>(
    text: &str,
    span: Span,
    words: impl Iterator<Item = &'a str>,
) -> impl Iterator<Item = Option<Span>> {
    let mut start = span.start as usize;
    words.map(move |word| {
        let at = start + text.get(start..span.end as usize)?.find(word)?;
        start = at + word.len();
        Some(Span::new(at as u64, start as u64))
    })
}

/// Leaves out digits, so that the text is the same once a link in it is carried over.
pub fn text_digest(text: &str) -> String {
    digest(&text.replace(|it: char| it.is_ascii_digit() || it.is_whitespace(), ""))
}

pub fn distinct(keys: impl Iterator<Item = RunKey>) -> Vec<RunKey> {
    let mut seen = foldhash::HashSet::default();
    keys.filter(|key| seen.insert(key.clone())).collect()
}
