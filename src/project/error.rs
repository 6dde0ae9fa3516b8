//! The errors and warnings of this layer. Each message gives the file, the cause and the remedy.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::files::name_of;
use crate::config::ConfigError;
use crate::course::Unavailable;
use crate::course::lock::LockError;
use crate::input::{Position, ReadError};
use crate::lint::report::BaselineError;
use crate::privacy::Masked;
use crate::recording::EditError;
use crate::text::{count, list, quote};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a job could not be done. A `name` is a path as [`name_of`] prints it.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot {action} {}: {cause}", name_of(.path))]
    File { action: &'static str, path: PathBuf, cause: Cause },
    #[error("cannot use {}:{line}:{column}: {cause}", name_of(.path))]
    InvalidConfig { path: PathBuf, line: usize, column: usize, cause: ConfigError },
    /// A configuration file's error, which every file that it applies to shares.
    #[error(transparent)]
    Shared(#[from] Arc<Error>),
    #[error("{name}:{}:{}: {message}", .at.line, .at.column)]
    Damaged { name: String, at: Position, message: String },
    #[error("{0} is Markdown, not a recording; for a lesson, use `check` or `render`")]
    NotARecording(String),
    #[error("{0} has no messages")]
    NoMessages(String),
    #[error("{0} holds no conversation that can be read; `turnlint check {0}` says why")]
    NoConversation(String),
    #[error("there is no conversation {number}: {name} holds {}", count(*.total, "conversation"))]
    NoSuchConversation { name: String, number: usize, total: usize },
    #[error("there is no {noun} {number}: {name} has {}", count(*.total, .noun))]
    NoSuchItem { name: String, noun: &'static str, number: usize, total: usize },
    #[error("there is no {noun} {number}: the first conversation of {name} has {}; \
        choose another with --conversation", count(*.total, .noun))]
    NoSuchItemInFirst { name: String, noun: &'static str, number: usize, total: usize },
    #[error("found no transcript in {}: {}; pass a file explicitly to have it read",
        list(.paths.iter().map(|path| name_of(path)), "or"), why_none(*.skipped, *.excluded))]
    NoTranscripts { paths: Vec<PathBuf>, skipped: usize, excluded: usize },
    #[error(
        "found no lesson in {0}: a lesson is a Markdown file with front matter; \
         `turnlint init {0}` writes one"
    )]
    NoLessons(String),
    #[error("{name} is not a lesson of the course in {course}; check the path")]
    NotInCourse { name: String, course: String },
    #[error("the course's title holds private text ({0}); change it in turnlint.toml")]
    PrivateTitle(String),
    #[error("{name} holds private text ({}); make a clean copy with \
        `turnlint redact {name} -o FILE`", .rules.join(", "))]
    PrivateRecording { name: String, rules: Vec<&'static str> },
    #[error("writing over {0} would lose it; choose another -o")]
    OverwritesInput(String),
    #[error("there is no folder {0}; `turnlint templates {0}` creates one with the defaults")]
    NoTemplateFolder(String),
    #[error("{name} replaces no template; did you mean {similar}?")]
    MisnamedTemplate { name: String, similar: &'static str },
    #[error("{0} replaces no template; start its name with _ if other templates include it")]
    UnknownTemplate(String),
    /// What stopped a command's own work on one file of a batch.
    #[error("{0}")]
    Job(Box<dyn std::error::Error + Send + Sync>),
    #[error("{0}")]
    Template(crate::render::Error),
}

/// Why an action on a file failed.
#[derive(Debug, thiserror::Error)]
pub enum Cause {
    #[error("{}", explain(.0))]
    Io(#[from] io::Error),
    #[error("{0}")]
    Limit(ReadError),
    #[error(transparent)]
    Unavailable(#[from] Unavailable),
    #[error(transparent)]
    Lock(#[from] LockError),
    #[error(transparent)]
    Baseline(#[from] BaselineError),
    #[error("{0}")]
    Edit(EditError),
    #[error("{0}")]
    Convert(Masked),
    #[error("it holds many conversations, and a course recording one: add --conversation N")]
    ManyConversations,
    #[error("a file that is not a baseline is there; choose another name")]
    NotABaseline,
    #[error("its name is not UTF-8; rename it")]
    NameNotUtf8,
    #[error("it is read-only; make it writable, or write somewhere else")]
    ReadOnly,
    #[error("its owner or group could not be kept; run this as its owner, or work on a copy")]
    OtherOwner,
    #[error("one of your own files is there; give --out-dir a folder of its own")]
    IsSource,
    #[error(transparent)]
    Watch(#[from] notify::Error),
    #[error("it is not UTF-8 text; save it as UTF-8")]
    NotUtf8,
    #[error("it is not JSON: {0}")]
    NotJson(#[from] serde_json::Error),
    #[error("{0}; it must be valid and self-contained, with no look-around in its patterns")]
    InvalidSchema(String),
    #[error("it no longer exists, or is not a regular file")]
    NotAFile,
    #[error("it is a broken link; fix or remove it")]
    BrokenLink,
    #[error("its links form a loop; fix or remove them")]
    LinkLoop,
    #[error(
        "it changed after it was read, and was not overwritten; try again when nothing writes to it"
    )]
    Changed,
    #[error("it exists already; choose another name, or replace it with --force")]
    Exists,
    #[error("a file that no build wrote is there; move it, or replace it with --force")]
    NotBuiltByUs,
    #[error("a link, folder or file of that name conflicts with the site; move it")]
    Obstructed,
    #[error("the site would overlap {0}, one of its sources; give -o a folder of its own")]
    OverlapsSource(String),
}

/// Something that the user should know, but that does not stop the job.
#[derive(Debug, thiserror::Error)]
pub enum Warning {
    #[error("skipped {0}: it is a pipe or a device; pass it explicitly to read it")]
    SpecialFile(String),
    #[error("skipped {0}: it links back to its own folder")]
    LinkLoop(String),
    #[error("another hard link to {0} keeps the old content; remove it, or link it again")]
    HardLinks(String),
    #[error("{0} was not fixed: {1}")]
    NotFixed(String, EditError),
    #[error("{0}: {findings} cannot be fixed without causing another; fix by hand",
        findings = count(*.1, "finding"))]
    FixesSkipped(String, usize),
    #[error("{0} holds {secrets}, left unmasked; run `turnlint redact` before you share it",
        secrets = count(*.1, "secret"))]
    UnmaskedSecrets(String, usize),
    #[error("{0} holds private text; run `turnlint redact` on it before you build")]
    PrivateRecording(String),
    #[error(
        "there is no turnlint.lock, so a step that moves would go unnoticed; \
         `turnlint update {0}` writes one"
    )]
    NoLock(String),
    #[error("{0} has no front matter, so it is not a lesson")]
    NoFrontMatter(String),
    #[error("{0} is left out: it is in `exclude`, in `.gitignore` or in a built site")]
    ExcludedLesson(String),
    #[error(
        "turnlint.lock is behind the lessons; run `turnlint update {0}` before you record again"
    )]
    LockBehind(String),
    #[error(
        "a run was recorded again, and a reference may be on the wrong step; \
        `turnlint update {0}` says which"
    )]
    UnsureReferences(String),
    #[error("skipped what is not a recording: {}", first_few(.0))]
    NotGraded(Vec<String>),
    #[error("the draft allows {}; unless that is what you teach, fix the recording and remove `allow`",
        list(.0.iter().map(|rule| quote(rule)), "and"))]
    DraftAllows(Vec<&'static str>),
}

impl Cause {
    /// The error "cannot `action` `path`", with this cause.
    pub fn prevents(self, action: &'static str, path: &Path) -> Error {
        Error::File { action, path: path.into(), cause: self }
    }
}

/// [`Cause::prevents`] as a function for `map_err`.
pub fn cannot<C: Into<Cause>>(action: &'static str, path: &Path) -> impl FnOnce(C) -> Error {
    move |cause| cause.into().prevents(action, path)
}

impl From<ReadError> for Cause {
    fn from(error: ReadError) -> Self {
        match error {
            ReadError::Io(error) => Self::Io(error),
            limit => Self::Limit(limit),
        }
    }
}

fn explain(error: &io::Error) -> String {
    String::from(match error.kind() {
        ErrorKind::NotFound => "there is no such file or folder; check the path",
        ErrorKind::PermissionDenied => "permission is denied; check its mode and its folder's",
        ErrorKind::IsADirectory => "it is a folder; name a file",
        ErrorKind::NotADirectory => "it, or a part of its path, is a file; name a folder",
        ErrorKind::StorageFull => "the disk is full; free some space and try again",
        ErrorKind::FileTooLarge => "it would exceed the limit on a file's size; raise the limit",
        ErrorKind::ReadOnlyFilesystem => "the file system is read-only; write somewhere else",
        ErrorKind::OutOfMemory => "there is not enough memory; split the file",
        _ => return error.to_string(),
    })
}

fn first_few(names: &[String]) -> String {
    let (listed, others) = names.split_at(names.len().min(20));
    let others = (!others.is_empty()).then(|| count(others.len(), "more file"));
    list(listed.iter().cloned().chain(others), "and")
}

fn why_none(skipped: usize, excluded: usize) -> String {
    match (skipped, excluded) {
        (0, 0) => {
            "no .json, .jsonl, .ndjson, .har, .traj, .eval or .txt file is there, or .gitignore \
             hides it"
                .into()
        }
        (0, _) => "`exclude` in turnlint.toml matches every file".into(),
        _ => format!("{} showed no sign of being one", count(skipped, "file")),
    }
}
