//! Writes a built site into a folder that may hold other people's files too.
//!
//! Everything is written aside first and then renamed into place, so a failure leaves the old
//! site as it was, and a kill leaves no file half written. A list says which files are ours.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::fs;
use std::io;
use std::path::{Component, Path, PathBuf};

use sha2::{Digest, Sha256};

use super::FileError;

/// A JSON object: the path of each file that a build wrote, and its SHA-256.
pub const MANIFEST: &str = ".turnlint-site";
const STAGING: &str = ".turnlint-staging";

const FOREIGN: &str = "a file that no build wrote is there; move it, or replace it with --force";
const BLOCKED: &str = "a link, folder or file of that name is in the site's way; move it";

type Manifest = BTreeMap<String, String>;

#[derive(Debug, Default)]
pub struct Published {
    pub written: usize,
    pub removed: usize,
    /// Files of an earlier build that are no longer part of the site, but that someone has edited.
    pub spared: Vec<PathBuf>,
}

fn at(path: &Path) -> impl FnOnce(io::Error) -> FileError {
    move |cause| FileError::io("write", path, &cause)
}

/// Makes `out` hold `files`. Those that are there already keep their times.
pub fn publish(
    out: &Path,
    files: &BTreeMap<String, Vec<u8>>,
    force: bool,
) -> Result<Published, FileError> {
    let is_new = !out.exists();
    if out.is_file() {
        return Err(FileError::new("write", out, "it is a file; name a folder"));
    }
    fs::create_dir_all(out).map_err(at(out))?;
    // Two builds take turns, where the system can lock a folder.
    let _turn = fs::File::open(out).and_then(|folder| folder.lock().map(|()| folder));
    let staging = out.join(STAGING);
    let _ = fs::remove_dir_all(&staging);
    let result = replace(out, &staging, files, force);
    let _ = fs::remove_dir_all(&staging);
    if is_new && result.is_err() {
        let _ = fs::remove_dir(out);
    }
    result
}

fn replace(
    out: &Path,
    staging: &Path,
    files: &BTreeMap<String, Vec<u8>>,
    force: bool,
) -> Result<Published, FileError> {
    let old = read_manifest(out);
    let new: Manifest = files.iter().map(|(path, bytes)| (path.clone(), hash(bytes))).collect();
    let mut changed = Vec::new();
    for (path, bytes) in files {
        let target = reachable(out, path)?;
        match fs::read(&target) {
            Ok(present) if present == *bytes => continue,
            _ if target.exists() && !force && !old.contains_key(path) => {
                return Err(FileError::new("write", &target, FOREIGN));
            }
            _ => changed.push((target, &bytes[..])),
        }
    }
    let mut published = Published { written: changed.len(), ..Published::default() };
    if changed.is_empty() && old == new {
        return Ok(published);
    }

    // Until the stale files are gone the list holds them too, for the build after a kill.
    let both: Manifest = old.clone().into_iter().chain(new.clone()).collect();
    let (interim, last) = (manifest_bytes(&both), manifest_bytes(&new));
    changed.insert(0, (out.join(MANIFEST), &interim));
    changed.push((out.join(MANIFEST), &last));
    let mut moves = stage(out, staging, &changed)?;
    let last_move = moves.pop();
    moves.into_iter().try_for_each(move_into_place)?;
    for (path, digest) in old.iter().filter(|(path, _)| !new.contains_key(*path)) {
        remove_stale(out, path, digest, &new, &mut published)?;
    }
    last_move.into_iter().try_for_each(move_into_place)?;
    Ok(published)
}

/// Gives each file's temporary path and its target.
fn stage<'a>(
    out: &Path,
    staging: &Path,
    files: &'a [(PathBuf, &[u8])],
) -> Result<Vec<(PathBuf, &'a Path)>, FileError> {
    let existing = |(target, _): &'a (PathBuf, _)| target.ancestors().find(|path| path.is_dir());
    for folder in files.iter().filter_map(existing).collect::<BTreeSet<_>>() {
        tempfile::tempfile_in(folder).map_err(at(folder))?;
    }
    fs::create_dir(staging).map_err(at(out))?;
    let write = |(index, (target, bytes)): (usize, &'a (PathBuf, &[u8]))| {
        let staged = staging.join(index.to_string());
        fs::write(&staged, bytes).map_err(at(target))?;
        if let Ok(present) = fs::metadata(target) {
            fs::set_permissions(&staged, present.permissions()).map_err(at(target))?;
        }
        Ok((staged, target.as_path()))
    };
    files.iter().enumerate().map(write).collect()
}

fn move_into_place((staged, target): (PathBuf, &Path)) -> Result<(), FileError> {
    target.parent().map_or(Ok(()), fs::create_dir_all).map_err(at(target))?;
    fs::rename(staged, target).map_err(at(target))
}

fn remove_stale(
    out: &Path,
    path: &str,
    digest: &str,
    new: &Manifest,
    published: &mut Published,
) -> Result<(), FileError> {
    let Ok(file) = reachable(out, path) else { return Ok(()) };
    let Ok(present) = fs::read(&file) else { return Ok(()) };
    if is_listed_in_other_case(&file, path, new) {
        return Ok(());
    }
    if hash(&present) != digest {
        published.spared.push(file);
        return Ok(());
    }
    fs::remove_file(&file).map_err(at(&file))?;
    published.removed += 1;
    let mut folders = file.ancestors().skip(1).take_while(|folder| *folder != out);
    let _ = folders.try_for_each(fs::remove_dir);
    Ok(())
}

/// Where letter case makes no difference, a lesson renamed to `Intro.md` still has `intro.html`.
fn is_listed_in_other_case(file: &Path, path: &str, new: &Manifest) -> bool {
    let Some(out) = file.ancestors().nth(path.split('/').count()) else { return false };
    let mut namesakes = new.keys().filter(|listed| listed.eq_ignore_ascii_case(path));
    namesakes.any(|listed| fs::canonicalize(out.join(listed)).ok() == fs::canonicalize(file).ok())
}

/// The place of `path` in `out`, unless the way there is through a link or ends in a folder.
fn reachable(out: &Path, path: &str) -> Result<PathBuf, FileError> {
    let target = out.join(path);
    for place in target.ancestors().take_while(|place| *place != out) {
        let fits =
            |kind: fs::Metadata| if place == target { kind.is_file() } else { kind.is_dir() };
        if fs::symlink_metadata(place).is_ok_and(|kind| !fits(kind)) {
            return Err(FileError::new("write", place, BLOCKED));
        }
    }
    Ok(target)
}

/// A damaged list claims nothing, and no entry may lead out of the folder.
fn read_manifest(out: &Path) -> Manifest {
    let bytes = fs::read(out.join(MANIFEST)).unwrap_or_default();
    let mut manifest: Manifest = serde_json::from_slice(&bytes).unwrap_or_default();
    manifest
        .retain(|path, _| Path::new(path).components().all(|c| matches!(c, Component::Normal(_))));
    manifest
}

fn manifest_bytes(manifest: &Manifest) -> Vec<u8> {
    format!("{:#}\n", serde_json::json!(manifest)).into_bytes()
}

fn hash(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().fold(String::new(), |mut hex, byte| {
        let _ = write!(hex, "{byte:02x}");
        hex
    })
}
