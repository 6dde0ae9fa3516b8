//! Joins a Claude Code session with the logs of its subagents, which are files of their own:
//! `SESSION/subagents/**/agent-ID.jsonl`, or in older versions `agent-ID.jsonl` beside the session.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use super::{Found, Search, Walk, name_of, open, or_current, read_recording, real_path};
use crate::config::Settings;
use crate::formats::session_files;
use crate::input::{Limits, Window};
use crate::project::{Result, cannot};
use crate::recording::Recording;

const SUBAGENTS: &str = "subagents";
const UUID_LEN: usize = 36;

impl Walk {
    /// Adds the subagents' logs of each session that was passed explicitly.
    pub fn add_subagents(&mut self) {
        let explicit = self.files.iter().filter(|found| found.explicit);
        let sessions: BTreeSet<PathBuf> = explicit.filter_map(|it| log_stem(&it.path)).collect();
        let folders = sessions.iter().map(|it| it.join(SUBAGENTS)).filter(|it| it.is_dir());
        let within = Self::of(&Vec::from_iter(folders), Search::Recordings);
        // Only a session that has its own id for a name is worth listing a folder for.
        let by_id =
            sessions.iter().filter(|it| it.file_name().is_some_and(|it| it.len() == UUID_LEN));
        let parents: BTreeSet<&Path> = by_id.filter_map(|it| it.parent()).collect();
        let beside = parents.into_iter().flat_map(|folder| {
            let entries = fs::read_dir(or_current(folder)).into_iter().flatten().flatten();
            entries.map(|entry| folder.join(entry.file_name()))
        });
        let logs = within.files.into_iter().map(|found| found.path).chain(beside);
        let own = logs.filter(|log| session_of(log).is_some_and(|it| sessions.contains(&it)));
        let added: Vec<_> = own.map(|path| Found::new(path, false)).collect();
        self.errors.extend(within.errors);
        if !added.is_empty() {
            self.files.extend(added);
            self.sort();
        }
    }
}

/// Moves each subagent's log among `files` to [`Found::subagents`] of its session, if that is
/// among them too.
pub fn group_subagents(files: &mut Vec<Found>) {
    let owners: Vec<Option<PathBuf>> = files.iter().map(|it| session_of(&it.path)).collect();
    if owners.iter().all(Option::is_none) {
        return;
    }
    let mut sessions = BTreeMap::new();
    for (index, found) in files.iter().enumerate().filter(|(index, _)| owners[*index].is_none()) {
        if let Some(stem) = log_stem(&found.path) {
            sessions.entry(stem).or_insert(index);
        }
    }
    let wanted: BTreeSet<&PathBuf> = owners.iter().flatten().collect();
    sessions.retain(|stem, index| wanted.contains(stem) && is_session(&files[*index].path));
    let session = |owner: &Option<PathBuf>| sessions.get(owner.as_ref()?).copied();
    for (index, session) in owners.iter().map(session).enumerate() {
        if let Some(session) = session {
            let log = files[index].path.clone();
            files[session].subagents.push(log);
        }
    }
    let mut owners = owners.iter();
    files.retain(|_| owners.next().and_then(session).is_none());
}

impl Found {
    /// Reads the file, followed by the logs of its subagents.
    pub fn read(&self, settings: Settings) -> Result<Recording> {
        if self.subagents.is_empty() {
            return read_recording(&self.path, settings);
        }
        let window = |path: &PathBuf| {
            let (reader, size) = open(path)?;
            let window = Window::open(reader, size, settings.read.limits);
            let filled = window.and_then(|mut it| it.fill(usize::MAX).map(|()| it));
            filled.map_err(cannot("read", path))
        };
        let logs = self.subagents.iter().map(|path| Ok((name_of(path), window(path)?)));
        let (session, logs) = (window(&self.path)?, logs.collect::<Result<_>>()?);
        Recording::join(session, logs, settings).map_err(cannot("read", &self.path))
    }

    /// The file and the logs of its subagents.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        [&self.path].into_iter().chain(&self.subagents).map(PathBuf::as_path)
    }
}

/// The path of a JSON Lines file without its extensions, and without a leading `./`.
fn log_stem(path: &Path) -> Option<PathBuf> {
    let name = path.file_name()?.to_str()?;
    let stem = [".jsonl", ".jsonl.gz", ".jsonl.zst"].iter().find_map(|it| name.strip_suffix(it))?;
    Some(path.strip_prefix(".").unwrap_or(path).with_file_name(stem))
}

/// True if `log` is that of a subagent of `session`.
pub(super) fn is_log_of(log: &Path, session: &Path) -> bool {
    session_of(&real_path(log)).is_some_and(|it| Some(it) == log_stem(&real_path(session)))
}

fn is_session(path: &Path) -> bool {
    head(path).is_some_and(|head| session_files::is_session(&head))
}

/// If `log` is a subagent's, the [`log_stem`] of its session.
fn session_of(log: &Path) -> Option<PathBuf> {
    log.file_name()?.as_encoded_bytes().strip_prefix(b"agent-")?;
    let stem = log_stem(log).filter(|_| log.is_file())?;
    let head = head(log)?;
    let session_id = session_files::sidechain_of(&head)?;
    match stem.ancestors().find(|folder| folder.ends_with(SUBAGENTS)) {
        Some(folder) => folder.parent().map(Path::to_owned),
        None => Some(stem.with_file_name(session_id?)),
    }
}

/// The first text of a file. `None` if some of the file cannot be read or decompressed, so that it
/// is read alone, and its damage is reported as usual.
fn head(path: &Path) -> Option<Vec<u8>> {
    const LENGTH: usize = 64 << 10;
    let (reader, size) = open(path).ok()?;
    let mut window = Window::open(reader, size, Limits::default()).ok()?;
    let head = window.bytes()[..window.bytes().len().min(LENGTH)].to_vec();
    window.decompresses().then_some(head)
}
