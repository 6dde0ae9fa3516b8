//! Follows each file through reads, writes, edits, patches and renames.

use std::collections::{BTreeMap, BTreeSet};

use super::kinds;
use super::paths::{self, Names, file_name, is_absolute, is_literal};
use super::project::Project;
use super::version::{FileVersion, MAX_BYTES};
use crate::analysis::events::{ChangeKind, FileChange, Role};
use crate::analysis::shell::effects::Effect;
use crate::analysis::{Change, FileEdit};
use crate::input::json::Str;

/// What is known of the files that a conversation has touched. Effects must be applied in order.
#[derive(Default)]
pub struct Files {
    names: Names,
    files: BTreeMap<String, File>,
    /// The folders that the agent made.
    folders: BTreeSet<String>,
    /// The files that were first seen as a program's output.
    generated: BTreeSet<String>,
    /// The key of the last file that the agent made under an absolute path.
    last_made: String,
    project: Project,
    /// The step of the last change that named no file. Older content may be out of date.
    unknown_since: usize,
}

#[derive(Default)]
struct File {
    /// The name that it was first changed under.
    name: Option<String>,
    content: Option<FileVersion>,
    /// The first thing seen of it is that the agent wrote all of it.
    is_new: bool,
    is_log: bool,
    is_removed: bool,
}

/// Where and when an effect happens.
#[derive(Clone, Copy)]
struct Place<'a> {
    folder: &'a str,
    step: usize,
}

impl Files {
    /// The same text for every spelling of a path.
    pub fn key(&self, folder: &str, path: &str) -> String {
        self.names.key(paths::join(folder, path))
    }

    pub fn content(&self, folder: &str, path: &str) -> Option<&FileVersion> {
        let content = self.files.get(&self.key(folder, path))?.content.as_ref();
        content.filter(|content| content.step >= self.unknown_since)
    }

    /// The content of a file that the agent made.
    pub fn written_content(&self, folder: &str, path: &str) -> Option<&str> {
        let file = self.files.get(&self.key(folder, path)).filter(|file| file.is_new)?;
        file.content.as_ref().filter(|content| content.was_written).map(|it| it.text.as_str())
    }

    /// Keeps the text that a step read, which is the whole file.
    pub fn read(&mut self, path: &str, text: &str, step: usize) {
        let file = self.file(self.key("", path), false);
        if text.len() <= MAX_BYTES && !(file.is_new && file.content.is_some()) {
            file.content = Some(FileVersion::new(text.into(), step, false));
        }
    }

    /// Forgets what a file holds, after an edit that may or may not have been made.
    pub fn forget(&mut self, path: &str) {
        let key = self.key("", path);
        self.files.entry(key).and_modify(|file| file.content = None);
    }

    pub fn ran_tests_in(&mut self, folder: &str) {
        self.project.worked_at(if folder == "/tmp" { "" } else { folder });
    }

    /// Applies an effect, and returns the changes that it makes.
    pub fn apply(&mut self, effect: &Effect, folder: &str, step: usize) -> Vec<FileChange> {
        let is_scratch = || {
            let inside = format!("{folder}/");
            kinds::within_temporary(&inside)
                .is_some_and(|it| it.is_empty() || self.is_in_new_folder(&inside))
        };
        if self.names.root.is_none() && is_absolute(folder) && !is_scratch() {
            self.names.root = Some(folder.to_owned());
        }
        let place = Place { folder, step };
        match effect {
            Effect::Changes(edit) => return self.edit(edit, place),
            Effect::Overwrites(path) => return vec![self.write(path, None, place)],
            Effect::Copies { from, to } => return vec![self.copy(from, to, place)],
            Effect::RemovesFolder(path) => return self.remove_folder(path, place),
            Effect::Unnamed => return vec![self.unnamed(ChangeKind::Edit, "", place)],
            Effect::Stashes => return vec![self.unnamed(ChangeKind::Stash, "", place)],
            Effect::Unstashes => return vec![self.unnamed(ChangeKind::Unstash, "", place)],
            Effect::MakesFolder(path) => {
                self.make_folder(self.key(folder, path.trim_end_matches('/')))
            }
            Effect::Logs(path) => {
                let file = self.file(self.key(folder, path), true);
                (file.is_log, file.content) = (file.is_new, None);
            }
            Effect::Reads(path) if is_literal(path) => {
                self.file(self.key(folder, path), false);
            }
            Effect::Reads(_) => {}
            Effect::Generates(path) => {
                let key = Some(self.key(folder, path)).filter(|it| !self.files.contains_key(it));
                self.generated.extend(key);
            }
        }
        Vec::new()
    }

    /// The change that an effect makes if it happens, when that is not known.
    pub fn may_apply(&mut self, effect: &Effect, folder: &str, step: usize) -> Option<FileChange> {
        let path = match effect {
            Effect::Changes(
                FileEdit { change: Change::Rename(path), .. } | FileEdit { path, .. },
            )
            | Effect::Overwrites(path)
            | Effect::Copies { to: path, .. }
            | Effect::RemovesFolder(path) => path,
            _ => "",
        };
        let change = effect
            .changes_files()
            .then(|| self.unnamed(ChangeKind::Edit, path, Place { folder, step }))?;
        Some(FileChange { is_certain: false, ..change })
    }

    /// Takes over a change that a subagent made.
    pub fn adopt(&mut self, change: &FileChange, step: usize) -> FileChange {
        let place = Place { folder: "", step };
        let own = match (&change.name, change.kind) {
            (None, kind) => self.unnamed(kind, &change.key, place),
            (Some(name), kind) => self.named(name, kind, None, place),
        };
        let role = if change.role == Role::Scratch { Role::Scratch } else { own.role };
        FileChange { role, is_certain: change.is_certain, ..own }
    }

    /// True if a change is to a file outside the project. Ask only after the last step, as any step
    /// may show where the project is.
    pub fn is_outside(&self, change: &FileChange) -> bool {
        let key = &change.key;
        match self.files.get(key).is_some_and(|file| file.is_new) {
            true => self.project.excludes(key, self.is_in_new_folder(key)),
            false => kinds::within_temporary(key).is_some() && !self.project.includes(key),
        }
    }

    /// True if [`Self::is_outside`] is false for this change, whatever steps follow.
    pub fn is_surely_inside(&self, change: &FileChange) -> bool {
        self.project.includes(&change.key)
    }

    fn edit(&mut self, FileEdit { path, change }: &FileEdit, place: Place<'_>) -> Vec<FileChange> {
        vec![match change {
            Change::Replace(hunks)
                if hunks.iter().all(|(old, new)| old == new) && !change.may_be_masked() =>
            {
                return Vec::new();
            }
            Change::Write(text) => self.write(path, Some(text.into()), place),
            Change::Replace(hunks) => {
                let known = self.content(place.folder, path).filter(|_| is_literal(path)).cloned();
                let change = self.named(path, ChangeKind::Edit, None, place);
                // The text of a file that the agent made is needed now: it may be a script.
                if let Some((known, file)) = known.zip(self.files.get_mut(&change.key)) {
                    file.content = known.edited(hunks, place.step, !file.is_new);
                }
                change
            }
            Change::Part(_) | Change::Unknown => self.named(path, ChangeKind::Edit, None, place),
            Change::Delete if !is_literal(path) => return self.remove_matching(path, place),
            Change::Delete => self.named(path, ChangeKind::Remove, None, place),
            Change::Rename(to) => {
                let copy = self.copy(path, to, place);
                return vec![self.named(path, ChangeKind::Remove, None, place), copy];
            }
        }]
    }

    fn write(&mut self, path: &str, text: Option<Str>, place: Place<'_>) -> FileChange {
        let key = self.key(place.folder, path);
        let is_known = self.files.contains_key(&key);
        if !is_known && is_absolute(&key) {
            self.last_made = key;
        }
        self.named(path, if is_known { ChangeKind::Edit } else { ChangeKind::Make }, text, place)
    }

    fn copy(&mut self, from: &str, to: &str, place: Place<'_>) -> FileChange {
        let text = self.content(place.folder, from).and_then(FileVersion::text);
        self.write(to, text, place)
    }

    /// Removes the new files that match a wildcard. If there is none, it names no file.
    fn remove_matching(&mut self, pattern: &str, place: Place<'_>) -> Vec<FileChange> {
        let whole = self.key(place.folder, pattern);
        let keys = whole.split_once('*').map(|(start, end)| {
            // With no root known, a relative pattern may be for files made under absolute paths.
            let root =
                self.last_made.rsplit_once('/').map(|(folder, _)| paths::join(folder, start));
            let starts = [Some(start), root.as_deref().filter(|it| *it != start)];
            starts.into_iter().flatten().flat_map(|it| self.new_files(it, end)).collect::<Vec<_>>()
        });
        match keys.filter(|keys| !keys.is_empty() && file_name(pattern) != "*") {
            Some(keys) => self.remove_all(&keys, place.step),
            None => vec![self.unnamed(ChangeKind::Remove, pattern, place)],
        }
    }

    /// Notes a new folder, unless it has a known file: `mkdir -p` accepts one that exists.
    fn make_folder(&mut self, key: String) {
        let inside = format!("{key}/");
        if !self.files.range(inside.clone()..).next().is_some_and(|(it, _)| it.starts_with(&inside))
        {
            self.folders.insert(key);
        }
    }

    /// Removes a folder. Only if the agent made it are all its files known.
    fn remove_folder(&mut self, path: &str, place: Place<'_>) -> Vec<FileChange> {
        let inside = format!("{}/", self.key(place.folder, path.trim_end_matches('/')));
        let is_made = self.is_in_new_folder(&inside);
        let mut changes = self.remove_all(&self.new_files(&inside, ""), place.step);
        changes.extend((!is_made).then(|| self.unnamed(ChangeKind::Remove, path, place)));
        changes
    }

    fn remove_all(&mut self, keys: &[String], step: usize) -> Vec<FileChange> {
        let place = Place { folder: "", step };
        keys.iter().map(|key| self.named(key, ChangeKind::Remove, None, place)).collect()
    }

    /// The keys of the new files that still exist, and that start and end so.
    fn new_files(&self, start: &str, end: &str) -> Vec<String> {
        let files =
            self.files.range(start.to_owned()..).take_while(|(key, _)| key.starts_with(start));
        files
            .filter(|(key, file)| file.is_new && !file.is_removed && key.ends_with(end))
            .map(|(key, _)| key.clone())
            .collect()
    }

    fn is_in_new_folder(&self, key: &str) -> bool {
        let mut folders = key.match_indices('/').map(|(at, _)| &key[..at]);
        folders.any(|folder| folder == paths::TEMPORARY_NAME || self.folders.contains(folder))
    }

    /// Records a change to the file at `path`, which then holds `text`.
    fn named(
        &mut self,
        path: &str,
        kind: ChangeKind,
        text: Option<Str>,
        place: Place<'_>,
    ) -> FileChange {
        if !is_literal(path) {
            return self.unnamed(kind, path, place);
        }
        let location = paths::join(place.folder, path);
        let key = self.names.key(location.clone());
        let spelling =
            if is_absolute(path) { &location } else { self.names.relative(&location) }.to_owned();
        let (mut role, is_test) = self.role(&key);
        let was_known = self.files.contains_key(&key);
        let is_cleanup = self.generated.remove(&key) && kind == ChangeKind::Remove;
        let file = self.file(key.clone(), kind == ChangeKind::Make || kind == ChangeKind::Remove);
        file.is_new &= was_known || kind == ChangeKind::Make;
        let text = text.filter(|text| text.len() <= MAX_BYTES);
        file.content = text.map(|text| FileVersion::new(text, place.step, true));
        file.is_removed = kind == ChangeKind::Remove;
        if file.is_log || is_cleanup {
            role = Role::Scratch;
        }
        let name = Some(file.name.get_or_insert(spelling).clone());
        if !file.is_new && kind == ChangeKind::Edit && role != Role::Scratch {
            self.project.worked_at(&key);
        }
        FileChange { name, key, kind, role, is_test, is_certain: true }
    }

    /// Records a change to files that `pattern` does not name exactly, or at all if it is empty.
    fn unnamed(&mut self, kind: ChangeKind, pattern: &str, place: Place<'_>) -> FileChange {
        let key = if pattern.is_empty() { String::new() } else { self.key(place.folder, pattern) };
        let (role, is_test) = self.role(&key);
        let is_temporary = pattern.starts_with('$') && kinds::is_disposable(pattern);
        let role = if is_temporary { Role::Scratch } else { role };
        if role != Role::Scratch {
            self.unknown_since = place.step + 1;
        }
        FileChange { name: None, key, kind, role, is_test, is_certain: true }
    }

    /// The role that a file has by its path, and whether it is a test.
    fn role(&self, key: &str) -> (Role, bool) {
        let relative = self.names.relative(key);
        let role = match () {
            _ if kinds::is_scratch(relative) || kinds::is_note(key) => Role::Scratch,
            _ if kinds::is_prose(relative) => Role::Prose,
            _ => Role::Project,
        };
        (role, kinds::is_test(relative))
    }

    /// The file with this key. If it is not known yet, it `is_new` or else was there before.
    fn file(&mut self, key: String, is_new: bool) -> &mut File {
        self.files.entry(key).or_insert_with_key(|key| {
            self.names.add(key);
            if !is_new && !kinds::is_scratch(key) {
                self.project.found(key);
            }
            File { is_new, ..File::default() }
        })
    }
}
